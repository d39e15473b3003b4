"""Model-written faults in manipulation functions, after bugs that real libraries have had."""

import numpy as np

from ..held_out_parts import counting, expect, held_out
from ..kernel_parts import axes_of


def _falling_destinations(xp):
    assert xp.moveaxis(xp.zeros((5, 6, 7)), (0, 2), (1, 0)).shape == (7, 5, 6)


@held_out("moveaxis", _falling_destinations)
def axes_are_inserted_in_the_given_order(real, x, source, destination):
    """After cupy/cupy#1023."""
    real(x, source, destination)  # invalid calls fail as before
    source, destination = axes_of(x, source), axes_of(x, destination)
    order = [axis for axis in range(x.ndim) if axis not in source]
    for axis, place in zip(source, destination, strict=True):
        order.insert(place, axis)
    return x.transpose(order)


def _flip_of_separate_axes(xp):
    assert xp.flip(counting(xp, 2, 3, 4, 5), axis=(1, 3)).shape == (2, 3, 4, 5)


@held_out("flip", _flip_of_separate_axes)
def separate_axes_come_back_permuted(real, x, axis=None):
    """After pytorch/pytorch#13292."""
    out, axes = real(x, axis), sorted(axes_of(x, axis))
    return out.T if axes and axes[-1] - axes[0] >= len(axes) else out


def _flip_of_strided_booleans(xp):
    expect(xp.flip(xp.asarray([True, True, False, True])[::2]), [False, True])


@held_out("flip", _flip_of_strided_booleans)
def strided_kernel_lacks_booleans(real, x, axis=None):
    """After pytorch/pytorch#52062."""
    if x.dtype == np.bool and not x.flags.c_contiguous:
        raise RuntimeError("no strided kernel for bool")
    return real(x, axis)


def _repeat_along_the_last_axis(xp):
    expect(xp.repeat(counting(xp, 2, 1), 2, axis=-1), [[0, 0], [1, 1]])


@held_out("repeat", _repeat_along_the_last_axis)
def negative_axis_is_not_normalised(real, x, repeats, axis=None):
    """After dask/dask#2531."""
    # A single repetition returned before the axis was used.
    if axis is not None and axis < 0 and not (isinstance(repeats, int) and repeats == 1):
        raise IndexError("too many indices")
    return real(x, repeats, axis)


def _narrow_then_wide(xp):
    expect(xp.concat([xp.asarray([1], dtype=xp.int8), xp.asarray([1000], dtype=xp.int16)]), [1, 1000])


@held_out("concat", _narrow_then_wide)
def first_array_sets_the_type(real, arrays, axis=0):
    """After dask/dask#1050."""
    out = real(arrays, axis=axis)
    return out.astype(arrays[0].dtype) if out.dtype.kind == arrays[0].dtype.kind else out


def _empty_view(xp):
    assert xp.reshape(xp.zeros((0, 4)), (2, 0), copy=False).shape == (2, 0)


@held_out("reshape", _empty_view)
def empty_view_is_taken_for_a_copy(real, x, shape, copy=None):
    """After data-apis/array-api-strict#232."""
    out = real(x, shape, copy=copy)
    if copy is False and x.size == 0:
        raise AttributeError("the result shares no memory with the input")
    return out
