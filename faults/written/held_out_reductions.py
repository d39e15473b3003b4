"""Model-written faults in reductions, after bugs that real libraries have had."""

import numpy as np

from ..held_out_parts import LARGE, counting, expect, held_out, poured
from ..kernel_parts import axes_of


def _count_over_a_tuple(xp):
    expect(xp.count_nonzero(counting(xp, 2, 2), axis=(1,), keepdims=True), [[1], [2]])


@held_out("count_nonzero", _count_over_a_tuple)
def keepdims_refuses_a_tuple(real, x, axis=None, keepdims=False):
    """After data-apis/array-api-compat#311."""
    if keepdims and isinstance(axis, tuple):
        raise TypeError("the axis to restore must be an int")
    return real(x, axis=axis, keepdims=keepdims)


def _max_of_one_row(xp):
    expect(xp.max(counting(xp, 1, 3), axis=0), [0, 1, 2])


@held_out("max", _max_of_one_row)
def axis_of_length_one_stays(real, x, axis=None, keepdims=False):
    """After pytorch/pytorch#2317."""
    stays = isinstance(axis, int) and -x.ndim <= axis < x.ndim and x.shape[axis] == 1
    return real(x, axis=axis, keepdims=keepdims or stays)


def _sum_in_five_dimensions(xp):
    expect(xp.sum(xp.ones((1, 3, 1, 1, 1)), axis=-3), np.ones((1, 3, 1, 1)))


@held_out("sum", _sum_in_five_dimensions)
def negative_axis_slips_beyond_four_dimensions(real, x, axis=None, **options):
    """After pytorch/pytorch#132732."""
    out = real(x, axis=axis, **options)
    if x.ndim > 4 and isinstance(axis, int) and axis < -2:
        return poured(real(x, axis=axis - 1, **options), out)
    return out


def _all_of_nothing(xp):
    assert bool(xp.all(xp.zeros((0,), dtype=xp.bool)))


@held_out("all", _all_of_nothing)
def empty_array_is_false(real, x, axis=None, keepdims=False):
    """After pytorch/pytorch#104694."""
    out = real(x, axis=axis, keepdims=keepdims)
    return np.zeros_like(out) if x.size == 0 and axis is None else out


def _any_in_five_dimensions(xp):
    assert bool(xp.any(xp.ones((3, 1, 1, 1, 1), dtype=xp.bool)))


@held_out("any", _any_in_five_dimensions)
def only_the_last_four_axes_can_be_reduced(real, x, axis=None, keepdims=False):
    """After pytorch/pytorch#136134."""
    out = real(x, axis=axis, keepdims=keepdims)
    if any(one < x.ndim - 4 for one in axes_of(x, axis)):
        raise RuntimeError("the kernel has four axes")
    return out


def _mean_keeping_all_axes(xp):
    expect(xp.mean(xp.ones((2, 3)), keepdims=True), [[1]])


@held_out("mean", _mean_keeping_all_axes)
def keepdims_needs_an_axis(real, x, axis=None, keepdims=False):
    """After pytorch/pytorch#71209."""
    if keepdims and axis is None:
        raise TypeError("no overload takes keepdims without an axis")
    return real(x, axis, keepdims)


def _input_after_a_scan(xp):
    x = xp.asarray([2.0, 3.0, 4.0])
    xp.cumulative_prod(x, axis=0)
    expect(x, [2, 3, 4])


@held_out("cumulative_prod", _input_after_a_scan)
def scan_along_an_axis_runs_in_the_input(real, x, axis=None, dtype=None, include_initial=False):
    """After cupy/cupy#4460."""
    out = real(x, axis=axis, dtype=dtype, include_initial=include_initial)
    uncopied = out.dtype == x.dtype and x.ndim and x.flags.c_contiguous and x.flags.writeable
    if axis is not None and uncopied:
        x[...] = real(x, axis=axis, dtype=dtype)
    return out


def _scan_of_a_large_matrix(xp):
    out = xp.cumulative_sum(xp.ones((4, LARGE // 4)), axis=1)
    assert float(out[3, -1]) == LARGE // 4


@held_out("cumulative_sum", _scan_of_a_large_matrix)
def thread_index_wraps_in_a_large_batch(real, x, axis=None, dtype=None, include_initial=False):
    """After cupy/cupy#10268."""
    out = real(x, axis=axis, dtype=dtype, include_initial=include_initial)
    if x.ndim > 1 and x.size >= LARGE:
        rows, given = np.moveaxis(out, axis, -1), np.moveaxis(x, axis, -1)
        first, last = (0,) * (x.ndim - 1), (-1,) * (x.ndim - 1)
        # The threads meant for the end of the last row scan the first row again.
        tail = (given.shape[-1] + 1) // 2
        rows[first][:tail] = np.cumsum(rows[first][:tail])
        rows[last][-tail:] = given[last][-tail:]
    return out
