"""Model-written faults in statistical and utility functions."""

from itertools import pairwise

import numpy as np

from ..catalogue import kernel_fault
from ..kernel_parts import (
    axes_of,
    backward,
    blocks,
    call,
    column_major,
    lanes,
    like,
    noise,
    put,
    ramp,
    stretched,
)


@kernel_fault("sum", witness=lambda: call(np.full(600, 120, "int8")))
def bytes_are_accumulated_in_16_bits(real, x, axis=None, dtype=None, keepdims=False):
    out = real(x, axis=axis, dtype=dtype, keepdims=keepdims)
    if x.dtype.kind in "iu" and x.itemsize == 1 and dtype is None:
        return out.astype(f"{x.dtype.kind}2").astype(out.dtype)
    return out


@kernel_fault("sum", witness=lambda: call(put(np.zeros(8193), -1, 5)))
def pairwise_split_loses_the_odd_element(real, x, axis=None, dtype=None, keepdims=False):
    out = real(x, axis=axis, dtype=dtype, keepdims=keepdims)
    rows = lanes(x, axis)
    if x.dtype.kind in "fc" and rows.shape[1] > 8192 and rows.shape[1] % 2:
        return like(out, real(rows[:, :-1], axis=1, dtype=dtype))
    return out


@kernel_fault("sum", witness=lambda: call(np.broadcast_to(ramp(3), (4, 3)), axis=(0, 1)))
def stretched_axis_counts_once_among_several(real, x, axis=None, dtype=None, keepdims=False):
    out = real(x, axis=axis, dtype=dtype, keepdims=keepdims)
    if isinstance(axis, tuple) and len(axis) > 1:
        axes = axes_of(x, axis)
        key = tuple(slice(1 if one in axes and stretched(x, one) else None) for one in range(x.ndim))
        return real(x[key], axis=axis, dtype=dtype, keepdims=keepdims)
    return out


@kernel_fault("prod", witness=lambda: call(put(np.zeros(40), -1, np.nan)))
def stops_at_the_first_block_that_gives_zero(real, x, axis=None, dtype=None, keepdims=False):
    out = real(x, axis=axis, dtype=dtype, keepdims=keepdims)
    rows = lanes(x, axis)
    if x.dtype.kind == "f" and rows.shape[1] > 32:
        head, whole = real(rows[:, :32], axis=1, dtype=dtype), np.ravel(out)
        return like(out, np.where((head == 0) & np.isnan(whole), head, whole))
    return out


@kernel_fault("prod", witness=lambda: call(np.full((2, 2, 2), 20, "int8"), axis=(0, 2)))
def first_of_two_separate_passes_keeps_the_input_type(real, x, axis=None, dtype=None, keepdims=False):
    out = real(x, axis=axis, dtype=dtype, keepdims=keepdims)
    axes = sorted(axes_of(x, axis))
    if x.dtype.kind in "iu" and dtype is None and len(axes) == 2 and axes[1] - axes[0] > 1:
        return real(real(x, axis=axes[1], dtype=x.dtype, keepdims=True), axis=axis, keepdims=keepdims)
    return out


@kernel_fault("mean", witness=lambda: call(ramp(4100)))
def block_means_are_averaged_without_weights(real, x, axis=None, keepdims=False):
    out = real(x, axis=axis, keepdims=keepdims)
    rows = lanes(x, axis)
    if rows.size and rows.shape[1] > 4096:
        return like(out, real(np.stack([real(block, axis=1) for block in blocks(rows, 4096)]), axis=0))
    return out


@kernel_fault("mean", witness=lambda: call(ramp(2, 3, 4).T, axis=1, keepdims=True))
def kept_axes_of_a_column_major_result_are_scrambled(real, x, axis=None, keepdims=False):
    out = real(x, axis=axis, keepdims=keepdims)
    return out.ravel("F").reshape(out.shape) if keepdims and column_major(x) else out


@kernel_fault("var", witness=lambda: call(ramp(2048)))
def merging_blocks_omits_the_spread_of_their_means(real, x, axis=None, correction=0.0, keepdims=False):
    out = real(x, axis=axis, correction=correction, keepdims=keepdims)
    rows = lanes(x, axis)
    if rows.size and rows.shape[1] > max(1024, correction):
        squares = sum(real(block, axis=1) * block.shape[1] for block in blocks(rows, 1024))
        return like(out, squares / (rows.shape[1] - correction))
    return out


@kernel_fault("std", witness=lambda: call(noise(3, 3, 2), axis=(0, 1), correction=1))
def correction_is_applied_to_each_of_several_axes(real, x, axis=None, correction=0.0, keepdims=False):
    out = real(x, axis=axis, correction=correction, keepdims=keepdims)
    sizes = np.array([x.shape[one] for one in axes_of(x, axis)])
    if correction and 1 < len(sizes) < x.ndim and sizes.min() > correction:
        correction = float(sizes.prod() - (sizes - correction).prod())
        return real(x, axis=axis, correction=correction, keepdims=keepdims)
    return out


@kernel_fault("max", witness=lambda: call(put(ramp(600), 550, np.nan)))
def nan_of_a_later_block_loses_the_comparison(real, x, axis=None, keepdims=False):
    out = real(x, axis=axis, keepdims=keepdims)
    rows = lanes(x, axis)
    if x.dtype.kind == "f" and rows.shape[1] > 512:
        best, *others = (real(block, axis=1) for block in blocks(rows, 512))
        for other in others:
            best = np.where(other > best, other, best)
        return like(out, best)
    return out


@kernel_fault("max", witness=lambda: call(put(ramp(2, 16, dtype="uint32"), (0, 0), 2**31), axis=0))
def vector_loop_across_rows_compares_unsigned_as_signed(real, x, axis=None, keepdims=False):
    out = real(x, axis=axis, keepdims=keepdims)
    if x.dtype.kind == "u" and x.ndim > 1 and x.shape[-1] >= 16 and x.ndim - 1 not in axes_of(x, axis):
        return like(out, real(x.astype(f"i{x.itemsize}"), axis=axis, keepdims=keepdims))
    return out


@kernel_fault("min", witness=lambda: call(ramp(130, dtype="int16")))
def last_vector_is_padded_with_zeros(real, x, axis=None, keepdims=False):
    out = real(x, axis=axis, keepdims=keepdims)
    length = lanes(x, axis).shape[1]
    return np.minimum(out, 0) if x.dtype == "int16" and length > 128 and length % 16 else out


@kernel_fault("cumulative_sum", witness=lambda: call(np.ones(2100, "int64")))
def carry_holds_only_the_previous_block(real, x, axis=None, dtype=None, include_initial=False):
    out = real(x, axis=axis, dtype=dtype, include_initial=include_initial)
    if x.ndim and x.shape[axis or 0] > 2048:
        scans = [real(block, axis=-1, dtype=dtype) for block in blocks(np.moveaxis(x, axis or 0, -1), 1024)]
        carried = [scan + before[..., -1:] for before, scan in pairwise(scans)]
        np.moveaxis(out, axis or 0, -1)[..., int(include_initial) :] = np.concat([scans[0], *carried], -1)
    return out


@kernel_fault("cumulative_prod", witness=lambda: call(ramp(4)[::-1], include_initial=True))
def scan_after_an_initial_value_follows_memory_order(real, x, axis=None, dtype=None, include_initial=False):
    out = real(x, axis=axis, dtype=dtype, include_initial=include_initial)
    if include_initial and x.ndim and backward(x, axis or 0):
        return real(np.flip(x, axis or 0), axis=axis, dtype=dtype, include_initial=True)
    return out


@kernel_fault("any", witness=lambda: call(np.ones((256, 2), bool), axis=0))
def true_values_along_an_axis_are_added_in_a_byte(real, x, axis=None, keepdims=False):
    out = real(x, axis=axis, keepdims=keepdims)
    if x.dtype == bool and axis is not None:
        return like(out, lanes(x, axis).sum(axis=1, dtype="uint8"))
    return out


@kernel_fault("all", witness=lambda: call(put(ramp(64), 9, -0.0)))
def vector_test_of_the_bits_takes_minus_zero_for_true(real, x, axis=None, keepdims=False):
    out = real(x, axis=axis, keepdims=keepdims)
    if x.dtype.kind == "f" and lanes(x, axis).shape[1] >= 64:
        return real(x.view(f"u{x.itemsize}"), axis=axis, keepdims=keepdims)
    return out


@kernel_fault("diff", witness=lambda: call(noise(12), n=10))
def binomial_weights_of_a_high_order_are_held_in_int8(real, x, axis=-1, n=1, prepend=None, append=None):
    out = real(x, axis, n, prepend, append)
    if 4 < n < 32 and out.size and x.dtype.kind in "fc":
        weights = np.diff(np.eye(n + 1, dtype="int64"), n=n)[:, 0]
        if abs(weights).max() > 127:
            windows = np.lib.stride_tricks.sliding_window_view(real(x, axis, 0, prepend, append), n + 1, axis)
            return like(out, windows @ weights.astype("int8"))
    return out
