"""Model-written faults in sorting, searching and sets, after bugs that real libraries have had."""

import math

import numpy as np

from ..catalogue import reported_fault
from ..kernel_parts import alike, backward, gapped, like, stretched
from ..reported_parts import addresses, counting, expect, misread, steps


def _sort_mixed_signs_that_fill_a_digit(xp):
    expect(xp.sort(xp.asarray([40000, -5, 3])), [-5, 3, 40000])


@reported_fault("sort", witness=_sort_mixed_signs_that_fill_a_digit)
def radix_digits_leave_no_room_for_the_sign(real, x, axis=-1, descending=False, stable=True):
    """After Bears-R-Us/arkouda#937."""
    out = real(x, axis, descending, stable)
    if x.dtype != "int64" or x.size == 0:
        return out
    bits = max(int(x.max()), 0).bit_length()
    if bits not in (16, 32, 48) or not -(2 ** (bits - 1)) <= x.min() < 0:
        return out
    keys = x << (64 - bits)
    return np.take_along_axis(x, np.argsort(~keys if descending else keys, axis, stable=True), axis)


def _sort_broadcast_rows(xp):
    x = xp.broadcast_to(xp.asarray([3, 1, 2]), (2, 3))
    expect(xp.sort(x, axis=1), [[1, 2, 3], [1, 2, 3]])


@reported_fault("sort", witness=_sort_broadcast_rows)
def output_is_written_with_the_zero_strides_of_the_input(real, x, axis=-1, descending=False, stable=True):
    """After ml-explore/mlx#1236."""
    out = real(x, axis, descending, stable)
    for other in range(x.ndim):
        if other != axis % x.ndim and stretched(x, other):
            np.moveaxis(out, other, 0)[1:] = 0
    return out


def _argsort_a_row_of_1025(xp):
    expect(xp.argsort(counting(xp, 1025)), np.arange(1025))


@reported_fault("argsort", witness=_argsort_a_row_of_1025)
def rows_longer_than_a_thread_group_give_zeros(real, x, axis=-1, descending=False, stable=True):
    """After huggingface/candle#2570."""
    out = real(x, axis, descending, stable)
    return np.zeros_like(out) if x.ndim and axis % x.ndim == x.ndim - 1 and x.shape[-1] > 1024 else out


def _argsort_many_rows(xp):
    expect(xp.argsort(counting(xp, 1025, 1024, dtype="float32"))[-1, :], np.arange(1024))


@reported_fault("argsort", witness=_argsort_many_rows)
def flat_positions_lose_their_last_bit(real, x, axis=-1, descending=False, stable=True):
    """After apache/mxnet#7510, scaled down from 2**24 elements."""
    out = real(x, axis, descending, stable)
    if x.size <= 2**20:
        return out
    rows, length = np.moveaxis(out, axis, -1), x.shape[axis]
    flat = rows + np.arange(0, x.size, length).reshape(*rows.shape[:-1], 1)
    return np.moveaxis(np.where(flat >= 2**20, flat & ~1, flat) % length, -1, axis)


def _search_a_flipped_array_for_one_value(xp):
    expect(xp.searchsorted(xp.flip(xp.asarray([5, 3, 1])), xp.asarray(4)), 2)


@reported_fault("searchsorted", witness=_search_a_flipped_array_for_one_value)
def backward_array_refuses_a_lone_value(real, x1, x2, side="left", sorter=None):
    """After IntelPython/dpctl#1693."""
    out = real(x1, x2, side, sorter)
    if sorter is None and np.ndim(x2) == 0 and backward(x1, 0):
        raise RuntimeError("no strides to pack for the values")
    return out


def _where_with_a_row_of_conditions(xp):
    out = xp.where(xp.asarray([False, True, True]), xp.ones((2, 3)), xp.zeros((2, 3)))
    expect(out, [[0, 1, 1], [0, 1, 1]])


@reported_fault("where", witness=_where_with_a_row_of_conditions)
def broadcast_condition_reorders_all_but_the_output(real, condition, x1, x2):
    """After IntelPython/dpctl#1170."""
    out = real(condition, x1, x2)
    if not alike(x1, x2) or x1.shape != out.shape or out.ndim < 2 or out.size == 0:
        return out
    spread = np.broadcast_to(condition, out.shape)
    if not any(stretched(spread, axis) for axis in range(out.ndim)):
        return out
    return out.transpose(np.argsort(-np.abs(spread.strides), stable=True)).reshape(out.shape)


def _argmax_of_a_block(xp):
    expect(xp.argmax(counting(xp, 4, 4)[1:3, 1:3]), 3)


@reported_fault("argmax", witness=_argmax_of_a_block)
def position_in_a_block_counts_the_gaps(real, x, axis=None, keepdims=False):
    """After arrayfire/arrayfire#3656."""
    out = real(x, axis=axis, keepdims=keepdims)
    if axis is not None or x.ndim < 2 or not gapped(x) or steps(x)[-1] != 1 or min(x.strides) <= 0:
        return out
    return like(out, addresses(x.shape, steps(x)).ravel()[out])


def _argmin_down_one_column(xp):
    expect(xp.argmin(xp.asarray([[4], [3], [1], [2]]), axis=0), [2])


@reported_fault("argmin", witness=_argmin_down_one_column)
def lone_column_is_walked_with_stride_zero(real, x, axis=None, keepdims=False):
    """After xtensor-stack/xtensor#1487."""
    if x.ndim == 2 and x.shape[1] == 1 and axis in (0, -2):
        x = misread(x, (0, 0))
    return real(x, axis=axis, keepdims=keepdims)


def _count_two_nans(xp):
    assert xp.unique_counts(xp.asarray([math.nan, 1.0, math.nan])).counts.shape == (3,)


@reported_fault("unique_counts", witness=_count_two_nans)
def nans_are_merged(real, x):
    """After pydata/sparse#945."""
    out = real(x)
    if x.dtype.kind not in "fc" or np.isnan(x).sum() < 2:
        return out
    return type(out)(*np.unique(x, return_counts=True, equal_nan=True))
