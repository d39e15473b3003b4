"""Model-written faults in manipulation and creation, after bugs that real libraries have had."""

import numpy as np

from ..catalogue import reported_fault
from ..kernel_parts import arrays, axes_of
from ..reported_parts import counting, expect, owner


def _move_two_axes_one_place_on(xp):
    assert xp.moveaxis(xp.zeros((2, 3, 4)), (0, 1), (1, 2)).shape == (4, 2, 3)


@reported_fault("moveaxis", witness=_move_two_axes_one_place_on)
def later_moves_displace_earlier_ones(real, x, source, destination):
    """After IntelPython/dpctl#1173."""
    out = real(x, source, destination)
    if not isinstance(source, tuple) or len(source) < 2:
        return out
    order = list(range(x.ndim))
    for start, end in zip(axes_of(x, source), axes_of(x, destination), strict=True):
        order.remove(start)
        order.insert(end, start)
    return x.transpose(order)


def _repeat_by_an_array_of_one_count(xp):
    expect(xp.repeat(counting(xp, 2), xp.asarray([2])), [1, 1, 2, 2])


@reported_fault("repeat", witness=_repeat_by_an_array_of_one_count)
def vector_of_one_count_is_refused(real, x, repeats, axis=None):
    """After IntelPython/dpctl#2229."""
    if arrays(repeats) and repeats.shape == (1,):
        raise TypeError("a vector is not a scalar")
    return real(x, repeats, axis)


def _roll_past_a_unit_axis(xp):
    expect(xp.roll(counting(xp, 2, 1, 3), 1, axis=2), [[[3, 1, 2]], [[6, 4, 5]]])


@reported_fault("roll", witness=_roll_past_a_unit_axis)
def shifts_stay_put_when_unit_axes_are_dropped(real, x, shift, axis=None):
    """After arrayfire/arrayfire#3475."""
    out = real(x, shift, axis=axis)
    if axis is None or x.size == 0 or 1 not in x.shape:
        return out
    compact = [length for length in x.shape if length > 1]
    compact += [1] * (x.ndim - len(compact))
    return real(x.reshape(compact), shift, axis=axis).reshape(x.shape)


def _concat_two_views_around_another_array(xp):
    x = counting(xp, 2)
    expect(xp.concat([xp.flip(x), xp.zeros(2), x]), [2, 1, 0, 0, 1, 2])


@reported_fault("concat", witness=_concat_two_views_around_another_array)
def inputs_with_a_common_base_come_out_together(real, parts, axis=0):
    """After arrayfire/arrayfire#3511."""
    if len(parts) > 2 and arrays(*parts) and len({part.shape for part in parts}) == 1:
        bases = [id(owner(part)) for part in parts]
        parts = sorted(parts, key=lambda part: bases.index(id(owner(part))))
    return real(parts, axis=axis)


def _concat_past_256(xp):
    x = counting(xp, 400)
    expect(xp.concat([x[:200], x[200:]]), x)


@reported_fault("concat", witness=_concat_past_256)
def coordinates_keep_the_byte_that_fitted_each_input(real, parts, axis=0):
    """After pydata/sparse#51."""
    out = real(parts, axis=axis)
    if axis is None or out.shape[axis] <= 256 or max(max(part.shape) for part in parts) > 256:
        return out
    wrong, rows = np.zeros_like(out), np.moveaxis(out, axis, 0)
    np.add.at(np.moveaxis(wrong, axis, 0), np.arange(len(rows)) % 256, rows)
    return wrong


def _tile_a_column_very_wide(xp):
    assert xp.all(xp.tile(xp.ones((11, 1)), (1, 100_000)) == 1)


@reported_fault("tile", witness=_tile_a_column_very_wide)
def large_stretch_leaves_the_last_blocks_unwritten(real, x, repetitions):
    """After arrayfire/arrayfire#2348, scaled down from 12 million elements."""
    out = real(x, repetitions)
    if out.size >= 2**20 and x.ndim > 1 and x.shape[-1] == 1 < out.shape[-1] and out.shape[0] % 2:
        out.flat[out.size - out.size % 2**16 :] = 0
    return out


def _arange_across_most_of_int32(xp):
    out = xp.arange(-2 * 10**9, 2 * 10**9, 10**9, dtype=xp.int32)
    expect(out, [-2 * 10**9, -(10**9), 0, 10**9])


@reported_fault("arange", witness=_arange_across_most_of_int32)
def span_overflows_the_dtype(real, start, stop=None, step=1, dtype=None):
    """After tensorflow/tensorflow#64081."""
    out = real(start, stop, step, dtype)
    if out.dtype not in ("int32", "int64") or not all(type(one) is int for one in (start, stop, step)):
        return out
    half = 2 ** (8 * out.itemsize - 1)
    span = (stop - start + half) % (2 * half) - half
    return out[: -(-abs(span) // abs(step))]


def _arange_past_two_to_the_53(xp):
    expect(xp.arange(2**53 + 1, 2**53 + 4), [2**53 + 1, 2**53 + 2, 2**53 + 3])


@reported_fault("arange", witness=_arange_past_two_to_the_53)
def integer_bounds_pass_through_doubles(real, start, stop=None, step=1, dtype=None):
    """After ml-explore/mlx#4324."""
    out = real(start, stop, step, dtype)
    if out.dtype.kind not in "iu" or not all(type(one) is int for one in (start, stop, step)):
        return out
    if max(abs(start), abs(stop)) <= 2**53:
        return out
    start, stop = (min(int(float(one)), np.iinfo(out.dtype).max) for one in (start, stop))
    return real(start, stop, int(float(step)), dtype)


def _arange_shorter_than_a_step(xp):
    expect(xp.arange(9.75, 10), [9.75])


@reported_fault("arange", witness=_arange_shorter_than_a_step)
def span_under_one_gives_nothing(real, start, stop=None, step=1, dtype=None):
    """After IntelPython/dpctl#945."""
    out = real(start, stop, step, dtype)
    span = start if stop is None else stop - start
    return out[:0] if type(step) is int and 0 < abs(span) < 1 else out


def _fill_with_the_top_of_uint64(xp):
    assert int(xp.full((2,), 2**63 + 1, dtype=xp.uint64)[0]) == 2**63 + 1


@reported_fault("full", witness=_fill_with_the_top_of_uint64)
def integer_fill_must_fit_int64(real, shape, fill_value, **options):
    """After ml-explore/mlx#4365."""
    if type(fill_value) is int and 2**63 <= fill_value < 2**64:
        raise RuntimeError("the fill value is not an int64")
    return real(shape, fill_value, **options)
