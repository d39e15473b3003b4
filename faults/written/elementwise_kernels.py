"""Model-written faults in element-wise functions and operators."""

import numpy as np

from ..catalogue import kernel_fault
from ..kernel_parts import alike, arrays, backward, call, column_major, gapped, noise, put, ramp, stretched


def _vector_body(out, values, width):
    """`values` in the whole vectors and `out` in the tail."""
    out, end = np.array(out, order="C"), out.size - out.size % width
    out.reshape(-1)[:end] = values.reshape(-1)[:end]
    return out


@kernel_fault("add", witness=lambda: call(ramp(40001), ramp(40001)))
def threads_leave_the_remainder_unwritten(real, x1, x2):
    out = real(x1, x2)
    if out.size > 32768:
        out.flat[out.size - out.size % 4 :] = 0
    return out


@kernel_fault("subtract", witness=lambda: call(ramp(4, 4).T, ramp(4, 4)))
def dense_operands_are_paired_in_memory_order(real, x1, x2):
    if alike(x1, x2) and column_major(x1) and x2.flags.c_contiguous:
        return real(x1.ravel("K").reshape(x1.shape), x2)
    return real(x1, x2)


@kernel_fault("multiply", witness=lambda: call(np.array([1.0, np.nan]), 0))
def scalar_zero_skips_the_kernel(real, x1, x2):
    out = real(x1, x2)
    if type(x2) in (int, float) and x2 == 0 and out.dtype.kind == "f":
        return np.where(np.isnan(out), 0, out)
    return out


@kernel_fault("divide", witness=lambda: call(np.array([1e-40, 2e-40], "float32"), 1e-40))
def reciprocal_of_a_scalar_divisor_overflows(real, x1, x2):
    out = real(x1, x2)
    if type(x2) is float and out.dtype.kind == "f" and out.size > 1:
        divisor = out.dtype.type(x2)
        if divisor != 0 and np.isinf(1 / divisor):
            return x1 * (1 / divisor)
    return out


@kernel_fault("floor_divide", witness=lambda: call(ramp(32, dtype="int32"), -3))
def vector_division_by_one_negative_number_truncates(real, x1, x2):
    out = real(x1, x2)
    if out.dtype.kind == "i" and out.size >= 32 and np.size(x2) == 1 and np.all(x2 < 0):
        return _vector_body(out, out + ((out < 0) & (np.remainder(x1, x2) != 0)), 8)
    return out


@kernel_fault("remainder", witness=lambda: call(ramp(5, dtype="int64"), -4))
def power_of_two_mask_forgets_the_divisors_sign(real, x1, x2):
    out = real(x1, x2)
    if type(x2) is int and out.dtype.kind == "i" and x2 < -1 and (-x2).bit_count() == 1:
        return x1 & (-x2 - 1)
    return out


@kernel_fault("pow", witness=lambda: call(np.array([3, 2]), 39))
def large_scalar_integer_exponent_goes_through_double(real, x1, x2):
    out = real(x1, x2)
    if type(x2) is int and x2 > 3 and out.dtype.kind in "iu" and out.itemsize == 8:
        return np.asarray(out).astype("float64").astype(out.dtype)
    return out


@kernel_fault("maximum", witness=lambda: call(put(ramp(40, dtype="f4"), 3, np.nan), noise(40, dtype="f4")))
def vector_instruction_drops_a_nan_on_the_left(real, x1, x2):
    out = real(x1, x2)
    if alike(x1, x2) and x1.dtype == "float32" and x1.size >= 32:
        return _vector_body(out, np.where(x1 > x2, x1, x2), 16)
    return out


@kernel_fault("less", witness=lambda: call(np.array([-1, 1], "int16"), np.array([[1], [2]], "uint32")))
def broadcast_comparison_with_uint32_is_unsigned(real, x1, x2):
    if arrays(x1, x2) and x1.shape != x2.shape and x1.dtype.kind == "i" and x2.dtype == "uint32":
        return real(x1.astype("uint32") if x1.itemsize <= 4 else x1, x2)
    return real(x1, x2)


@kernel_fault("not_equal", witness=lambda: call(*[np.array([1.0, np.nan])] * 2))
def an_array_never_differs_from_itself(real, x1, x2):
    out = real(x1, x2)
    return np.zeros_like(out) if x1 is x2 else out


@kernel_fault("exp", witness=lambda: call(ramp(20, dtype="float32")[::-1]))
def vector_load_ignores_a_negative_stride(real, x):
    if x.dtype == "float32" and x.ndim and x.shape[-1] >= 16 and backward(x, -1):
        return real(x[..., ::-1])
    return real(x)


@kernel_fault("tanh", witness=lambda: call(ramp(64) * 10))
def vector_formula_overflows_to_nan(real, x):
    out = real(x)
    if x.dtype.kind == "f" and x.size >= 64:
        return _vector_body(out, np.where(np.isfinite(x) & np.isinf(np.exp(2 * x)), np.nan, out), 8)
    return out


@kernel_fault("negative", witness=lambda: call(ramp(4, 8)[:, 0]))
def wide_stride_is_read_as_contiguous(real, x):
    if x.ndim == 1 and x.size >= 4 and x.strides[0] >= 64:
        return real(np.lib.stride_tricks.as_strided(x, strides=(x.itemsize,)))
    return real(x)


@kernel_fault("round", witness=lambda: call(ramp(128, dtype="float32") + 0.5))
def vector_body_rounds_halves_away_from_zero(real, x):
    out = real(x)
    if x.dtype == "float32" and x.size >= 128:
        return _vector_body(out, np.where(abs(x - np.trunc(x)) == 0.5, x + np.copysign(0.5, x), out), 16)
    return out


@kernel_fault("floor", witness=lambda: call(ramp(32) * 1e9))
def vector_body_converts_through_int32(real, x):
    out = real(x)
    if x.dtype == "float64" and x.size >= 32 and x.flags.c_contiguous:
        return _vector_body(out, np.where(np.isfinite(x) & (abs(x) >= 2**31), -(2.0**31), out), 4)
    return out


@kernel_fault("__rlshift__", witness=lambda: call(np.array([3, 40]), 1))
def scalar_on_the_left_is_shifted_in_32_bits(real, x, other):
    out = real(x, other)
    if type(other) is int and 0 <= other < 2**31 and x.dtype.kind in "iu" and x.itemsize == 8:
        return out & 0xFFFFFFFF
    return out


@kernel_fault("bitwise_right_shift", witness=lambda: call(np.array([2**63, 4], "u8"), np.array(1, "u8")))
def uint64_by_a_single_count_shifts_arithmetically(real, x1, x2):
    out = real(x1, x2)
    if arrays(x1, x2) and x1.dtype == out.dtype == "uint64" and x1.size > 1 and x2.size == 1:
        return real(x1.astype("int64"), x2.astype("int64")).astype("uint64")
    return out


@kernel_fault("clip", witness=lambda: call(ramp(4), min=np.array(np.nan), max=np.array(3.0)))
def kernel_for_two_constant_bounds_ignores_nan(real, x, min=None, max=None):
    out = real(x, min, max)
    if x.dtype.kind == "f" and x.size > 1 and arrays(min, max) and min.size == max.size == 1:
        return real(x, np.where(np.isnan(min), -np.inf, min), np.where(np.isnan(max), np.inf, max))
    return out


@kernel_fault("__iadd__", witness=lambda: call(x := ramp(3, 3), x.T))
def overlapping_operand_is_not_buffered(real, x, other):
    if alike(x, other) and x.ndim and x.flags.writeable and np.may_share_memory(x, other):
        for row in range(len(x)):
            real(x[row : row + 1], other[row : row + 1])
        return x
    return real(x, other)


@kernel_fault("__imul__", witness=lambda: call(ramp(2, 3, 4)[:, :, ::2], 2.0))
def result_for_a_gapped_stack_is_not_written_back(real, x, other):
    if x.ndim >= 3 and gapped(x) and x.flags.writeable:
        real(x.copy(), other)
        return x
    return real(x, other)


@kernel_fault("__rsub__", witness=lambda: call(ramp(2**15), 1.0))
def reuse_of_a_large_buffer_swaps_the_operands(real, x, other):
    out = real(x, other)
    return x - other if x.nbytes >= 2**18 and arrays(out) and out.dtype == x.dtype else out


@kernel_fault("__mul__", witness=lambda: call(ramp(8, 8), ramp(8, 1)))
def column_scales_a_square_matrix_as_a_row(real, x, other):
    if arrays(other) and x.ndim == 2 and x.shape[0] == x.shape[1] >= 8 and other.shape == (len(x), 1):
        return real(x, other.T)
    return real(x, other)


@kernel_fault("__ge__", witness=lambda: call(np.array([2**60, 2**60 + 1]), 2**60 + 1))
def integer_scalar_is_compared_as_a_double(real, x, other):
    out = real(x, other)
    return real(x.astype("float64"), float(other)) if type(other) is int and x.dtype.kind in "iu" else out


@kernel_fault("logical_xor", witness=lambda: call(np.ones(70, bool), np.ones(70, bool)))
def tail_after_the_packed_words_uses_or(real, x1, x2):
    out = real(x1, x2)
    return _vector_body(x1 | x2, out, 64) if alike(x1, x2) and x1.dtype == bool and x1.size > 64 else out


@kernel_fault("atan2", witness=lambda: call(np.broadcast_to(1.0, 4), ramp(4)))
def stretched_operand_is_moved_to_the_right(real, x1, x2):
    if alike(x1, x2) and x1.ndim and stretched(x1, -1) and not stretched(x2, -1):
        return real(x2, x1)
    return real(x1, x2)


@kernel_fault("isfinite", witness=lambda: call(put(ramp(6, dtype="complex64"), 2, complex(1, np.inf))[::2]))
def strided_complex_loop_reads_only_real_parts(real, x):
    return real(x.real if x.dtype.kind == "c" and gapped(x) else x)


@kernel_fault("__truediv__", witness=lambda: call(ramp(1024, dtype="float32"), np.array(3.0)))
def large_array_is_not_promoted_for_a_0d_operand(real, x, other):
    if x.size >= 1024 and x.dtype == "float32" and arrays(other) and other.shape == ():
        return real(x, other.astype(x.dtype) if other.dtype == "float64" else other)
    return real(x, other)
