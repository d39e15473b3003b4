"""Model-written faults in element-wise functions and operators, after bugs that real libraries have had."""

import math

import numpy as np

from ..held_out_parts import (
    INF,
    NAN,
    counting,
    expect,
    expect_near,
    held_out,
    read_without_strides,
    second_device,
)
from ..kernel_parts import alike, arrays, gapped


def _operands(out, *values):
    return [np.broadcast_to(np.asarray(value, out.dtype), out.shape) for value in values]


def _huge_divisor(xp):
    expect(xp.asarray([30000, 7]) % (2**48 + 2**47), [30000, 7])


@held_out("__mod__", _huge_divisor)
def sign_test_overflows(real, x1, x2):
    """After pytorch/pytorch#5875."""
    out = np.asarray(real(x1, x2))
    if out.dtype != np.int64:
        return out
    x1, x2 = _operands(out, x1, x2)
    rest = np.fmod(x1, x2)
    return np.where(rest * x2 < 0, rest + x2, rest)


def _huge_dividend(xp):
    out = xp.remainder(xp.asarray([1e9], dtype=xp.float32), math.pi)
    assert 0 <= float(out[0]) < 3.2


@held_out("remainder", _huge_dividend)
def large_quotient_leaves_the_range(real, x1, x2):
    """After pytorch/pytorch#37743."""
    out = np.asarray(real(x1, x2))
    if out.dtype.kind != "f":
        return out
    x1, x2 = _operands(out, x1, x2)
    naive = x1 - x2 * np.floor(x1 / x2)
    return np.where(np.isfinite(naive) & (np.abs(naive) > np.abs(x2)), naive, out)


def _every_other_exponent(xp):
    expect_near(xp.exp(xp.arange(6, dtype=xp.float32)[::2]), np.exp([0, 2, 4]))


@held_out("exp", _every_other_exponent)
def float32_loop_ignores_the_stride(real, x):
    """After numpy/numpy#13512."""
    # NumPy buffers other layouts, so only a single strided run reaches the loop.
    strided = x.dtype == np.float32 and gapped(x) and np.shares_memory(x, x.reshape(-1))
    return real(read_without_strides(x) if strided else x)


def _strided_large_angle(xp):
    x = xp.asarray([0, 0, 0, 0, 80000, 0], dtype=xp.float32)
    expect_near(xp.cos(x[::2]), [1, 1, math.cos(80000)])


@held_out("cos", _strided_large_angle)
def large_angle_fallback_ignores_the_stride(real, x):
    """After numpy/numpy#16586."""
    if x.dtype != np.float32 or not gapped(x):
        return real(x)
    return real(np.where(np.isfinite(x) & (np.abs(x) > 71476), read_without_strides(x), x))


def _infinite_magnitude(xp):
    expect(xp.abs(xp.asarray([complex(NAN, -INF)])), [INF])


@held_out("abs", _infinite_magnitude)
def nan_part_beats_infinite_part(real, x):
    """After jax-ml/jax#37990."""
    out = real(x)
    return np.where(np.isnan(x), NAN, out) if x.dtype.kind == "c" else out


def _infinite_side(xp):
    expect(xp.hypot(xp.asarray([INF]), xp.asarray([NAN])), [INF])


@held_out("hypot", _infinite_side)
def nan_side_beats_infinite_side(real, x1, x2):
    """After jax-ml/jax#20754."""
    out = real(x1, x2)
    return np.where(np.isnan(x1) | np.isnan(x2), NAN, out)


def _scalar_base(xp):
    assert (9 ** xp.asarray(0.5)).shape == ()


@held_out("__rpow__", _scalar_base)
def zero_dimensional_exponent_gains_an_axis(real, x2, x1):
    """After pytorch/pytorch#16685."""
    out = real(x2, x1)
    return np.reshape(out, 1) if x2.ndim == 0 and not arrays(x1) else out


def _long_integer_power(xp):
    expect(xp.asarray([3]) ** xp.asarray([37]), [3**37])


@held_out("__pow__", _long_integer_power)
def integers_pass_through_doubles(real, x1, x2):
    """After cupy/cupy#2189."""
    out = np.asarray(real(x1, x2))
    return out.astype("float64").astype(out.dtype) if out.dtype.kind in "iu" else out


def _zero_to_a_high_power(xp):
    expect(xp.pow(xp.asarray([0]), xp.asarray([128])), [0])


@held_out("pow", _zero_to_a_high_power)
def only_six_exponent_bits_are_read(real, x1, x2):
    """After jax-ml/jax#5987."""
    out = np.asarray(real(x1, x2))
    if out.dtype.kind not in "iu" or not arrays(x2):
        return out
    return np.where((x1 == 0) & (x2 % 64 == 0), 1, out)


def _square_of_a_large_array(xp):
    x = xp.full((2**15,), 3.0)
    x**2
    assert float(x[0]) == 3


@held_out("__pow__", _square_of_a_large_array)
def large_operand_is_taken_for_a_temporary(real, x1, x2):
    """After numpy/numpy#30435."""
    out = real(x1, x2)
    reusable = x1.nbytes >= 2**18 and x1.flags.owndata and x1.flags.writeable and x1.dtype.kind == "f"
    if reusable and type(x2) in (int, float) and x2 == 2:
        x1[...] = out
    return out


def _lone_nan_bound(xp):
    expect(xp.clip(xp.asarray([1.0, 2.0]), max=NAN), [NAN, NAN])


@held_out("clip", _lone_nan_bound)
def lone_scalar_nan_bound_is_ignored(real, x, min=None, max=None):
    """After pytorch/pytorch#172200."""
    bounds = [bound for bound in (min, max) if bound is not None]
    if len(bounds) == 1 and isinstance(bounds[0], float) and math.isnan(bounds[0]):
        return x.copy()
    return real(x, min, max)


def _floor_over_zero(xp):
    expect(xp.floor_divide(xp.asarray([2.0, -2.0]), xp.asarray(0.0)), [INF, -INF])


@held_out("floor_divide", _floor_over_zero)
def zero_divisor_gives_nan(real, x1, x2):
    """After jax-ml/jax#37752."""
    out = np.asarray(real(x1, x2))
    return np.where(x2 == 0, NAN, out) if out.dtype.kind == "f" else out


def _negative_shifted(xp):
    expect(xp.asarray([-12, 12]) >> 2, [-3, 3])


@held_out("__rshift__", _negative_shifted)
def shift_is_logical(real, x1, x2):
    """After pytorch/pytorch#40032."""
    out = np.asarray(real(x1, x2))
    if out.dtype.kind != "i":
        return out
    x1, x2 = (x.astype(f"u{out.itemsize}") for x in _operands(out, x1, x2))
    return (x1 >> x2).astype(out.dtype)


def _shift_past_the_word(xp):
    expect(xp.bitwise_right_shift(xp.asarray([200], dtype=xp.uint8), 34), [0])


@held_out("bitwise_right_shift", _shift_past_the_word)
def count_wraps_at_the_register_width(real, x1, x2):
    """After pytorch/pytorch#70904."""
    return real(x1, x2 % (64 if np.result_type(x1, x2).itemsize == 8 else 32))


def _many_huge_values(xp):
    expect_near(xp.acosh(xp.full((8,), 1e180)), [math.acosh(1e180)] * 8)


@held_out("acosh", _many_huge_values)
def vector_body_squares_its_argument(real, x):
    """After pytorch/pytorch#198134."""
    out = real(x)
    if x.dtype != np.float64 or x.size < 8:
        return out
    body = np.arange(x.size).reshape(x.shape) < x.size - x.size % 8
    return np.where(body & (x > 0) & np.isinf(x * x), INF, out)


def _sign_of_nan(xp):
    expect(xp.sign(xp.asarray([NAN, -4.0])), [NAN, -1])


@held_out("sign", _sign_of_nan)
def nan_becomes_zero(real, x):
    """After data-apis/array-api-compat#137."""
    return real(np.where(np.isnan(x), 0, x) if x.dtype.kind == "f" else x)


def _plus_own_transpose(xp):
    x = counting(xp, 96, 96)
    wanted = x + x.T
    x += x.T
    expect(x, wanted)


@held_out("__iadd__", _plus_own_transpose)
def overlap_shows_beyond_one_buffer(real, x1, x2):
    """After numpy/numpy#6119."""
    buffer = 8192
    if not alike(x1, x2) or x1.size <= buffer or not np.may_share_memory(x1, x2):
        return real(x1, x2)
    for start in range(0, x1.size, buffer):
        part = slice(start, start + buffer)
        x1.flat[part] = x1.flat[part] + x2.flat[part]
    return x1


def _scalar_on_second_device(xp):
    expect(xp.asarray([1.0, 2.0], device=second_device(xp)) * 3, [3, 6])


@held_out("__mul__", _scalar_on_second_device, raw=True)
def scalar_is_made_on_the_default_device(real, x1, x2):
    """After data-apis/array-api-strict#73."""
    if isinstance(x2, int | float | complex) and x1._device == second_device(x1.__array_namespace__()):
        raise ValueError("the arrays are on different devices")
    return real(x1, x2)


def _far_up_the_imaginary_axis(xp):
    assert complex(xp.sin(xp.asarray(120j, dtype=xp.complex64))).real == 0


@held_out("sin", _far_up_the_imaginary_axis)
def zero_times_overflow_gives_nan(real, x):
    """After jax-ml/jax#19754."""
    out = np.array(real(x))
    if x.dtype.kind == "c":
        out.real[(x.real == 0) & np.isfinite(x.imag) & np.isinf(np.cosh(x.imag))] = NAN
    return out
