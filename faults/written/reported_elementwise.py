"""Model-written faults in element-wise functions and operators, after bugs that real libraries have had."""

import math

import numpy as np

from ..catalogue import reported_fault
from ..kernel_parts import alike, arrays, like
from ..reported_parts import counting, expect, expect_near, misread, permuted


def _clip_near_two_to_the_31(xp):
    expect(xp.clip(xp.asarray([2**31 + 5, 7]), min=0), [2**31 + 5, 7])


def _less_by_halves(a, b):
    return np.where(a >> 32 == b >> 32, a.astype("int32") < b.astype("int32"), a < b)


@reported_fault("clip", witness=_clip_near_two_to_the_31)
def int64_pairs_compare_low_halves_as_signed(real, x, min=None, max=None):
    """After microsoft/onnxruntime#25280."""
    out = real(x, min, max)
    if x.dtype != "int64" or out.size < 2:
        return out
    wrong = x
    if min is not None:
        low = np.asarray(min).astype("int64")
        wrong = np.where(_less_by_halves(wrong, low), low, wrong)
    if max is not None:
        high = np.asarray(max).astype("int64")
        wrong = np.where(_less_by_halves(high, wrong), high, wrong)
    # An odd last element goes through the scalar loop.
    in_a_pair = np.arange(out.size).reshape(out.shape) < out.size // 2 * 2
    return np.where(in_a_pair, wrong, out)


def _floor_divide_at_the_limit(xp):
    x1, x2 = xp.asarray([2**31 - 1], dtype=xp.int32), xp.asarray([-2], dtype=xp.int32)
    expect(xp.floor_divide(x1, x2), [-(2**30)])


@reported_fault("floor_divide", witness=_floor_divide_at_the_limit)
def taking_off_the_remainder_overflows(real, x1, x2):
    """After ml-explore/mlx#4302."""
    out = real(x1, x2)
    if out.dtype.kind != "i":
        return out
    x1, x2 = np.asarray(x1, out.dtype), np.asarray(x2, out.dtype)
    return real(x1 - x1 % x2, x2)


def _remainder_of_a_multiple(xp):
    expect(xp.asarray([110], dtype=xp.int32) % xp.asarray([55], dtype=xp.int32), [0])


@reported_fault("__mod__", witness=_remainder_of_a_multiple)
def multiple_falls_short_through_the_reciprocal(real, x1, x2):
    """After tinygrad/tinygrad#10425."""
    out = real(x1, x2)
    if not alike(x1, x2) or x1.dtype != "int32":
        return out
    quotient = np.floor(x1.astype("float32") * (1 / x2.astype("float32")))
    return like(out, np.where((out == 0) & (x2 != 0) & (quotient == x1 // x2 - 1), x2, out))


def _huge_scalar_modulo_an_array(xp):
    expect(2.0**64 % xp.asarray([3.0, 7.0]), [1.0, 2.0])


@reported_fault("__rmod__", witness=_huge_scalar_modulo_an_array)
def huge_scalar_goes_through_the_quotient(real, x2, x1):
    """After Bears-R-Us/arkouda#2520."""
    out = real(x2, x1)
    if arrays(x1) or x2.dtype != "float64" or not 2**63 < abs(x1) < math.inf:
        return out
    return like(out, np.where(np.isfinite(x2), x1 - np.floor(x1 / x2) * x2, out))


def _log_of_a_large_complex_among_four(xp):
    x = xp.asarray([2, 3, 1e20, 5], dtype=xp.complex64)
    expect_near(xp.log(x), np.log([2, 3, 1e20, 5]))


@reported_fault("log", witness=_log_of_a_large_complex_among_four)
def vector_loop_squares_a_large_complex(real, x):
    """After tensorflow/tensorflow#118034."""
    out = real(x)
    if x.dtype.kind != "c" or x.size < 4:
        return out
    in_a_vector = np.arange(x.size).reshape(x.shape) < x.size // 4 * 4
    out[in_a_vector & np.isfinite(x) & np.isinf(x.real**2 + x.imag**2)] = math.nan
    return out


def _hypot_of_large_sides(xp):
    expect_near(xp.hypot(xp.asarray([3e200]), xp.asarray([4e200])), [5e200])


@reported_fault("hypot", witness=_hypot_of_large_sides)
def squares_of_large_sides_overflow(real, x1, x2):
    """After tensorflow/tensorflow#124774."""
    out = real(x1, x2)
    if out.dtype != "float64":
        return out
    squares = np.asarray(x1, "float64") ** 2 + np.asarray(x2, "float64") ** 2
    return like(out, np.where(np.isinf(squares), math.inf, out))


def _atan_of_a_large_number(xp):
    expect_near(xp.atan(xp.asarray([1e25], dtype=xp.float32)), [math.pi / 2])


@reported_fault("atan", witness=_atan_of_a_large_number)
def zero_once_the_square_overflows(real, x):
    """After tinygrad/tinygrad#17882."""
    out = real(x)
    if x.dtype.kind != "f":
        return out
    return like(out, np.where(np.isinf(x * x), x / np.sqrt(1 + x * x), out))


def _trunc_beyond_int32(xp):
    expect(xp.trunc(xp.asarray([1e12 + 0.5])), [1e12])


@reported_fault("trunc", witness=_trunc_beyond_int32)
def goes_through_int32(real, x):
    """After tinygrad/tinygrad#11655."""
    out = real(x)
    if x.dtype.kind != "f":
        return out
    return like(out, np.where(np.isfinite(x), np.clip(out, -(2.0**31), 2.0**31 - 1), out))


def _add_own_transpose(xp):
    x = counting(xp, 2, 2)
    x += x.T
    expect(x, [[2, 5], [5, 8]])


@reported_fault("__iadd__", witness=_add_own_transpose)
def reads_what_it_has_just_written(real, x1, x2):
    """After numba/numba#6949."""
    if not alike(x1, x2) or not np.may_share_memory(x1, x2):
        return real(x1, x2)
    for index in np.ndindex(x1.shape):
        x1[index] += x2[index]
    return x1


def _column_times_row(xp):
    expect(xp.multiply(counting(xp, 2, 1), counting(xp, 1, 2)), [[1, 2], [2, 4]])


@reported_fault("multiply", witness=_column_times_row)
def equal_sizes_are_taken_for_equal_shapes(real, x1, x2):
    """After IntelPython/dpctl#1222."""
    out = real(x1, x2)
    if arrays(x1, x2) and x1.size == x2.size and out.size != x1.size:
        raise ValueError("the output has the wrong shape")
    return out


def _add_scalar_after_two_transposes(xp):
    x = xp.permute_dims(xp.permute_dims(counting(xp, 2, 3, 4), (2, 1, 0)), (2, 0, 1))
    expect(x + 1, np.asarray(x) + 1)


@reported_fault("__add__", witness=_add_scalar_after_two_transposes)
def permuted_axes_pass_for_packed_beside_a_scalar(real, x1, x2):
    """After numba/numba#4708."""
    return real(misread(x1) if permuted(x1) and not arrays(x2) else x1, x2)
