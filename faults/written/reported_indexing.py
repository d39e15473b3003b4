"""Model-written faults in indexing, after bugs that real libraries have had."""

import numpy as np

from ..catalogue import reported_fault
from ..kernel_parts import arrays, backward, gapped
from ..reported_parts import counting, expect, misread, offset, steps


def _parts(key):
    return key if isinstance(key, tuple) else (key,)


def _with_axes(x, key):
    """The place, axis and value of each integer or slice of a key. Nothing if the key has an array."""
    parts = _parts(key)
    if not all(part is None or part is ... or type(part) in (int, slice) for part in parts):
        return
    axis, named = 0, sum(type(part) in (int, slice) for part in parts)
    if named > x.ndim or sum(part is ... for part in parts) > 1:
        return
    for place, part in enumerate(parts):
        if part is ...:
            axis += x.ndim - named
        elif part is not None:
            yield place, axis, part
            axis += 1


def _set_the_last_row_after_a_new_axis(xp):
    x = xp.zeros((2, 3))
    x[None, -1, :] = 9
    expect(x, [[0, 0, 0], [9, 9, 9]])


@reported_fault("__setitem__", witness=_set_the_last_row_after_a_new_axis)
def negative_index_after_none_wraps_by_the_wrong_axis(real, x, key, value):
    """After ml-explore/mlx#4414."""
    parts = list(_parts(key))
    for place, axis, part in _with_axes(x, key):
        if type(part) is int and -x.shape[axis] <= part < 0 and axis < place < x.ndim:
            parts[place] = part + x.shape[place]
            if not 0 <= parts[place] < x.shape[axis]:
                return None
    return real(x, tuple(parts) if isinstance(key, tuple) else key, value)


def _set_through_an_empty_mask(xp):
    x = xp.ones((2, 3))
    x[xp.zeros((0,), dtype=xp.bool)] = 5
    expect(x, np.ones((2, 3)))


@reported_fault("__setitem__", witness=_set_through_an_empty_mask)
def empty_mask_on_a_full_array_is_refused(real, x, key, value):
    """After IntelPython/dpctl#1913."""
    if arrays(key) and key.dtype == bool and key.size == 0 < x.size:
        raise ValueError("the mask does not fit the array")
    return real(x, key, value)


def _reverse_the_rows_twice(xp):
    x = counting(xp, 5, 3)
    expect(x[::-1, :][::-1, :], x)


@reported_fault("__getitem__", witness=_reverse_the_rows_twice)
def reversing_a_reversed_axis_starts_from_the_wrong_end(real, x, key):
    """After ml-explore/mlx#2755."""
    out = real(x, key)
    for _, axis, part in _with_axes(x, key):
        if type(part) is slice and (part.step or 1) < 0 and backward(x, axis) and out.size:
            first = part.indices(x.shape[axis])[0]
            return misread(out, steps(out), offset(out) - first * steps(x)[axis])
    return out


def _gather_by_a_block_of_indices(xp):
    indices = xp.asarray([[0, 1, 3], [2, 0, 3]])[:, :2]
    expect(counting(xp, 4)[indices], [[1, 2], [3, 1]])


@reported_fault("__getitem__", witness=_gather_by_a_block_of_indices)
def index_matrix_with_gaps_is_read_as_packed(real, x, key):
    """After PaddlePaddle/Paddle#75546."""
    out, parts = real(x, key), _parts(key)
    if len(parts) == 1 and gapped(parts[0]) and parts[0].dtype.kind in "iu" and parts[0].ndim > 1:
        return real(x, misread(parts[0]).astype("int64") % x.shape[0])
    return out


def _slice_with_a_huge_step(xp):
    expect(counting(xp, 2, 3)[:: 10**9, :], [[1, 2, 3]])


@reported_fault("__getitem__", witness=_slice_with_a_huge_step)
def huge_step_times_the_pitch_overflows(real, x, key):
    """After microsoft/onnxruntime#9376."""
    out = real(x, key)
    for _, axis, part in _with_axes(x, key):
        if type(part) is slice and out.size and abs((part.step or 1) * steps(x)[axis]) >= 2**31:
            raise OverflowError("the stride does not fit in 32 bits")
    return out


def _take_along_a_transposed_matrix(xp):
    out = xp.take_along_axis(counting(xp, 2, 3).T, xp.asarray([[1], [0], [1]]), axis=1)
    expect(out, [[4], [2], [6]])


@reported_fault("take_along_axis", witness=_take_along_a_transposed_matrix)
def source_is_read_as_packed(real, x, indices, axis=-1):
    """After huggingface/candle#3711."""
    return real(x if x.flags.c_contiguous else misread(x), indices, axis=axis)


def _float_of_a_view_of_one_element(xp):
    assert float(xp.reshape(counting(xp, 4)[2:3], ())) == 3


@reported_fault("__float__", witness=_float_of_a_view_of_one_element)
def scalar_view_forgets_its_offset(real, x):
    """After huggingface/candle#73."""
    return real(misread(x, start=0) if x.ndim == 0 and offset(x) else x)
