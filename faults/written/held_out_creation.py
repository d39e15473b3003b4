"""Model-written faults in creation functions, after bugs that real libraries have had."""

import math

import numpy as np

from ..held_out_parts import counting, expect, held_out, second_device


def _long_steps(xp):
    step = 1449629115440469
    assert xp.arange(0, 100 * step, step).shape == (100,)


@held_out("arange", _long_steps)
def integer_length_is_found_in_doubles(real, start, stop=None, step=1, dtype=None):
    """After pytorch/pytorch#80589."""
    out = real(start, stop, step, dtype)
    start, stop = (0, start) if stop is None else (start, stop)
    if out.dtype != np.int64 or not all(type(number) is int for number in (start, stop, step)):
        return out
    length = max(math.ceil((float(stop) - float(start)) / float(step)), 0)
    return out if length == out.size else np.int64(start) + np.arange(length) * np.int64(step)


def _single_point(xp):
    expect(xp.linspace(2, 5, 1), [2])


@held_out("linspace", _single_point)
def single_point_needs_equal_ends(real, start, stop, num, **options):
    """After pytorch/pytorch#14748."""
    if num == 1 and start != stop:
        raise RuntimeError("one point cannot span an interval")
    return real(start, stop, num, **options)


def _stack_with_a_moved_axis_of_one(xp):
    x = xp.permute_dims(counting(xp, 1, 3, 2, 2), (1, 0, 2, 3))
    expect(xp.triu(x), np.triu(np.asarray(x)))


@held_out("triu", _stack_with_a_moved_axis_of_one)
def batch_step_comes_from_an_axis_of_one(real, x, k=0):
    """After pytorch/pytorch#22581."""
    out = real(x, k)
    if x.ndim != 4 or x.shape[1] != 1 or not x.size or not x.flags.c_contiguous:
        return out
    if x.strides[1] > x.strides[0]:
        out[1:] = np.nan if x.dtype.kind in "fc" else 0  # these lay beyond the buffer
    return out


def _matrix_indexing(xp):
    assert xp.meshgrid(xp.arange(2), xp.arange(3), indexing="ij")[0].shape == (2, 3)


@held_out("meshgrid", _matrix_indexing)
def indexing_is_not_passed_on(real, *arrays, indexing="xy"):
    """After data-apis/array-api-compat#340."""
    return real(*arrays, indexing="xy" if indexing == "ij" else indexing)


def _explicit_none(xp):
    assert xp.full((2,), 7, dtype=None).dtype == xp.int64


@held_out("full", _explicit_none)
def explicit_none_means_float(real, shape, fill_value, **options):
    """After dask/dask#8947."""
    if options.get("dtype", ...) is None and isinstance(fill_value, int):
        options["dtype"] = np.dtype("float64")
    return real(shape, fill_value, **options)


def _like_on_second_device(xp):
    x = xp.zeros((2,), device=second_device(xp))
    assert xp.full_like(x, 4.0).device == x.device


@held_out("full_like", _like_on_second_device, raw=True)
def device_is_not_inherited(real, x, fill_value, dtype=None, device=None):
    """After data-apis/array-api-strict#72."""
    default = x.__array_namespace__().__array_namespace_info__().default_device()
    return real(x, fill_value, dtype=dtype, device=device or default)
