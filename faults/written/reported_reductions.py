"""Model-written faults in reductions, after bugs that real libraries have had."""

import numpy as np

from ..catalogue import reported_fault
from ..kernel_parts import axes_of, column_major, gapped, like
from ..reported_parts import addresses, counting, expect, expect_near, fetch, misread, offset, steps


def _max_down_a_stack(xp):
    expect(xp.max(counting(xp, 3, 2, 2, dtype="int32"), axis=0), [[9, 10], [11, 12]])


@reported_fault("max", witness=_max_down_a_stack)
def short_first_axis_is_reduced_as_the_last(real, x, axis=None, keepdims=False):
    """After IntelPython/dpctl#1455."""
    out = real(x, axis=axis, keepdims=keepdims)
    # Short reductions have a sequential kernel of their own.
    if x.ndim < 3 or axes_of(x, axis) != (0,) or not x.flags.c_contiguous or x.shape[0] >= 64:
        return out
    return like(out, real(x.reshape(-1, x.shape[0]), axis=1))


def _max_of_rows_of_a_large_slice(xp):
    x = counting(xp, 1032, 1024, dtype="int32")
    expect(xp.max(x[:, 7:], axis=-1), np.arange(1, 1033) * 1024)


@reported_fault("max", witness=_max_of_rows_of_a_large_slice)
def offsets_into_a_large_slice_wrap(real, x, axis=None, keepdims=False):
    """After ml-explore/mlx#4539, scaled down from 2**31 elements."""
    if gapped(x) and axes_of(x, axis) == (x.ndim - 1,):
        places = addresses(x.shape, steps(x))
        if places.max() >= 2**20:
            x = fetch(x, offset(x) + np.where(places >= 2**20, places % 2**20, places))
    return real(x, axis=axis, keepdims=keepdims)


def _sum_over_a_transposed_unit_axis(xp):
    x = xp.permute_dims(counting(xp, 1, 2, 3), (2, 1, 0))
    expect(xp.sum(x, axis=2), [[1, 4], [2, 5], [3, 6]])


@reported_fault("sum", witness=_sum_over_a_transposed_unit_axis)
def unit_axis_of_columns_is_copied_in_memory_order(real, x, axis=None, dtype=None, keepdims=False):
    """After IntelPython/dpctl#1391."""
    axes = axes_of(x, axis)
    if column_major(x) and axes and all(x.shape[one] == 1 for one in axes):
        x = misread(x)
    return real(x, axis=axis, dtype=dtype, keepdims=keepdims)


def _sum_over_a_moved_unit_axis_and_its_neighbour(xp):
    x = counting(xp, 2, 3, 1, 2)
    expect(xp.sum(xp.permute_dims(x, (0, 2, 1, 3)), axis=(0, 1)), [[8, 10], [12, 14], [16, 18]])


@reported_fault("sum", witness=_sum_over_a_moved_unit_axis_and_its_neighbour)
def merged_axes_take_the_stride_of_the_unit_one(real, x, axis=None, dtype=None, keepdims=False):
    """After ml-explore/mlx#1389."""
    axes, strides = axes_of(x, axis), list(steps(x))
    if x.size and x.flags.c_contiguous and len(axes) < x.ndim:
        for one in axes:
            if (
                one - 1 in axes
                and x.shape[one] == 1 < x.shape[one - 1]
                and 0 != strides[one] != strides[one - 1]
            ):
                strides[one - 1] = strides[one]
                x = misread(x, strides)
                break
    return real(x, axis=axis, dtype=dtype, keepdims=keepdims)


def _all_down_a_stack(xp):
    expect(xp.all(counting(xp, 2, 3, 4, dtype="int64"), axis=0), np.ones((3, 4), bool))


@reported_fault("all", witness=_all_down_a_stack)
def integer_stack_gets_only_its_first_result(real, x, axis=None, keepdims=False):
    """After IntelPython/dpctl#1327."""
    out = real(x, axis=axis, keepdims=keepdims)
    if x.ndim >= 3 and x.size and x.dtype in ("int32", "int64") and axes_of(x, axis) == (0,):
        out.flat[1:] = False
    return out


def _mean_with_a_new_last_axis(xp):
    expect(xp.mean(counting(xp, 2, 2)[..., None]), 2.5)


@reported_fault("mean", witness=_mean_with_a_new_last_axis)
def whole_array_is_walked_by_the_stride_of_a_new_axis(real, x, axis=None, keepdims=False):
    """After pydata/bottleneck#183."""
    if axis is None and x.ndim > 1 and x.size > 1:
        by_rows = x.flags.c_contiguous and x.strides[-1] == 0
        if by_rows or (column_major(x) and x.strides[0] == 0):
            x = misread(x, (0,) * x.ndim)
    return real(x, axis=axis, keepdims=keepdims)


def _variance_with_a_unit_axis_moved_last(xp):
    expect_near(xp.var(xp.permute_dims(counting(xp, 1, 3, 2), (1, 2, 0))), 35 / 12)


@reported_fault("var", witness=_variance_with_a_unit_axis_moved_last)
def whole_array_is_walked_by_the_stride_of_a_unit_axis(real, x, axis=None, correction=0.0, keepdims=False):
    """After pydata/bottleneck#569."""
    if axis is None and x.ndim > 1 and x.size > 1 and not gapped(x):
        inner_first = steps(x)[::-1] if x.flags.c_contiguous else steps(x)
        step = next(one for one in inner_first if one)
        if step != 1:
            x = fetch(x, offset(x) + step * np.arange(x.size).reshape(x.shape))
    return real(x, axis, correction, keepdims)


def _scan_down_a_sliced_row(xp):
    expect(xp.cumulative_sum(counting(xp, 1, 5)[:, 2:], axis=0), [[3, 4, 5]])


@reported_fault("cumulative_sum", witness=_scan_down_a_sliced_row)
def unit_axis_with_a_padded_stride_writes_nothing(real, x, axis=None, **options):
    """After ml-explore/mlx#4139."""
    out = real(x, axis=axis, **options)
    if (
        axis is not None
        and x.ndim > 1
        and x.flags.c_contiguous
        and x.shape[axis] == 1
        and steps(x)[axis] > x.size
    ):
        return np.zeros_like(out)
    return out


def _scan_many_columns(xp):
    expect(xp.cumulative_sum(xp.ones((2, 2**16)), axis=0)[1, :], np.full(2**16, 2))


@reported_fault("cumulative_sum", witness=_scan_many_columns)
def more_than_65535_lanes_are_not_launched(real, x, axis=None, **options):
    """After PaddlePaddle/Paddle#43722."""
    out = real(x, axis=axis, **options)
    if axis is not None and x.ndim > 1 and x.size > 65535 * x.shape[axis]:
        return np.zeros_like(out)
    return out


def _running_product_of_two_long_rows(xp):
    x = xp.ones((2, 2**19))
    x[1, 0] = 3
    expect(xp.cumulative_prod(x, axis=1)[:, -1], [1, 3])


@reported_fault("cumulative_prod", witness=_running_product_of_two_long_rows)
def third_level_carries_all_land_in_the_first_row(real, x, axis=None, **options):
    """After IntelPython/dpnp#3063, scaled down from rows of over 2**20 elements."""
    out, span = real(x, axis=axis, **options), 2**18
    if axis is None or x.ndim < 2 or not span < x.shape[axis] < x.size:
        return out
    rows = np.moveaxis(x, axis, -1).reshape(-1, x.shape[axis]).astype(out.dtype)
    tails = np.cumprod(rows[:, span:], axis=1, dtype=out.dtype)
    tails[0] *= np.prod(rows[:, :span], dtype=out.dtype)
    target = np.moveaxis(out, axis, -1)[..., -tails.shape[1] :]
    target[...] = tails.reshape(target.shape)
    return out
