import numpy as np

from . import fault, freedom


def _kind(*operands):
    return np.result_type(*operands).kind


def _has_scalar(*operands):
    return not all(isinstance(x, np.ndarray) for x in operands)


def _flushed(x):
    if not isinstance(x, np.ndarray | np.generic) or x.dtype.kind != "f":
        return x
    return np.where(abs(x) < np.finfo(x.dtype).tiny, x * 0, x)


@fault("exp", "values")
def double_computed_in_single(real, x):
    return real(x.astype("float32")).astype("float64") if x.dtype == "float64" else real(x)


@fault("sin", "values")
def one_percent_off(real, x):
    return real(x) * 1.01 if x.dtype.kind == "f" else real(x)


@fault("log", "values")
def bad_tail(real, x):
    out = np.array(real(x))
    if out.size > 1000:
        out.flat[-(out.size % 8) :] = 0
    return out


@fault("atan", "values")
def ignores_strides(real, x):
    return real(x.T.reshape(x.shape) if x.ndim == 2 and x.flags.f_contiguous else x)


@fault("divide", "values")
def multiplies_by_the_reciprocal(real, x1, x2):
    return x1 * (1 / x2) if not _has_scalar(x1, x2) and x1.dtype == x2.dtype == "float32" else real(x1, x2)


@fault("subtract", "values")
def integers_through_floats(real, x1, x2):
    out = real(x1, x2)
    return real(np.float64(x1), np.float64(x2)).astype(out.dtype) if out.dtype == "int64" else out


@fault("floor_divide", "values")
def truncates_integers(real, x1, x2):
    out = real(x1, x2)
    return out + ((out < 0) & (x1 % x2 != 0)) if out.dtype.kind == "i" else out


@fault("negative", "values")
def subtracts_from_zero(real, x):
    return 0 - x


@fault("isnan", "dtype")
def gives_bytes(real, x):
    return real(x).astype("uint8")


@fault("maximum", "shape")
def empty_is_flattened(real, x1, x2):
    out = real(x1, x2)
    return out if out.size else out.reshape(0)


@fault("sqrt", "inputs-unaltered")
def works_in_place(real, x):
    return real(x, out=x).copy() if x.flags.writeable else real(x)


@fault("expm1", "accuracy")
def subtracts_one(real, x):
    return np.where(x == 0, x, np.exp(x) - 1) if x.dtype.kind == "f" else real(x)


@fault("multiply", "promotion")
def one_wrong_pair(real, x1, x2):
    odd = not _has_scalar(x1, x2) and (x1.dtype, x2.dtype) == ("uint16", "int8")
    return real(x1, x2).astype("int64") if odd else real(x1, x2)


@fault("less", "promotion")
def compares_in_the_left_dtype(real, x1, x2):
    return real(x1, x2 if _has_scalar(x1, x2) else x2.astype(x1.dtype))


@fault("add", "promotion-0d")
def zero_dimensional_is_weak(real, x1, x2):
    weak = not _has_scalar(x1, x2) and x1.ndim > x2.ndim == 0
    return real(x1, x2).astype(x1.dtype) if weak else real(x1, x2)


@fault("logical_or", "incompatible-shapes")
def recycles(real, x1, x2):
    try:
        return real(x1, x2)
    except ValueError:
        return real(x1, np.resize(x2, x1.shape))


@fault("logical_and", "numeric-operands")
def is_bitwise(real, x1, x2):
    return (x1 & x2) != 0


@fault("divide", "integer-operands")
def floors_integers(real, x1, x2):
    return x1 // x2 if _kind(x1, x2) in "iu" else real(x1, x2)


@fault("bitwise_right_shift", "wide-shifts")
def count_wraps(real, x1, x2):
    return real(x1, x2 % (8 * np.result_type(x1, x2).itemsize))


@fault("tanh", "symmetry")
def imaginary_part_is_positive(real, x):
    out = real(x)
    return np.where(np.isfinite(x) & (out.imag < 0), out.conj(), out)


@fault("tan", "minus-zero")
def loses_the_sign_of_zero(real, x):
    return real(x) + 0.0 if x.dtype.kind == "f" else real(x)


@fault("sqrt", "complex-branch-cut")
def always_above_the_cut(real, x):
    return real(np.where(np.isfinite(x) & (x != 0), x + 0, x))


@fault("cos", "as-cosh-complex-plus-inf-and-plus-zero")
def forgets_a_mirror_image(real, x):
    return np.where((x.imag == np.inf) & (x.real == 0), np.nan, real(x))


@fault("exp", "complex-mirrored-zeros")
def imaginary_zero_is_positive(real, x):
    return real(x + 0)


@fault("atan2", "minus-zero-and-negative")
def wrong_only_when_zero_dimensional(real, x1, x2):
    return real(x1 + 0 if np.ndim(x1) == 0 else x1, x2)


@fault("round", "tie")
def ties_go_up(real, x):
    return np.where(x % 1 == 0.5, np.ceil(x), real(x)) if x.dtype.kind == "f" else real(x)


@fault("copysign", "nan-and-negative")
def leaves_nan_alone(real, x1, x2):
    out = real(x1, x2)
    return np.where(out != out, abs(out), out)


@fault("hypot", "no-underflow")
def squares_first(real, x1, x2):
    return np.where(real(x1, x2) < 1e-30, np.sqrt(x1 * x1 + x2 * x2), real(x1, x2)).astype(
        np.result_type(x1, x2)
    )


@fault("minimum", "either-nan")
def raises_for_nan(real, x1, x2):
    if np.isnan(x1).any() or np.isnan(x2).any():
        raise ValueError("not a number")
    return real(x1, x2)


@fault("__rsub__", "scalars")
def is_not_reflected(real, x, other):
    return x - other


@fault("__imod__", "values")
def takes_the_sign_of_the_dividend(real, x, other):
    return np.fmod(x, other, out=x)


@fault("__iadd__", "keeps-dtype-and-shape", raw=True)
def grows(real, x, other):
    x._data = np.asarray(x._data + getattr(other, "_data", other))
    return x


@fault("__mul__", "scalars")
def scalar_is_double(real, x, other):
    return real(x, np.float64(other) if isinstance(other, float) else other)


@fault("__eq__", "scalars-extreme")
def scalar_through_float(real, x, other):
    return real(x, float(other) if type(other) is int else other)


@fault("multiply", "scalars-complex")
def complex_scalar_is_double(real, x1, x2):
    return real(
        *(np.complex128(x) if type(x) is complex and _kind(y) == "f" else x for x, y in ((x1, x2), (x2, x1)))
    )


@fault("__pow__", "scalars-special-cases")
def half_is_a_square_root(real, x, other):
    return np.sqrt(x) if type(other) is float and other == 0.5 else real(x, other)


@fault("clip", "one-bound")
def lone_max_is_ignored(real, x, min=None, max=None):
    return real(x, min, None if min is None else max)


@fault("clip", "scalars")
def scalar_bounds_are_rounded(real, x, min=None, max=None):
    return real(
        x, *(round(bound) if type(bound) is float and bound == bound else bound for bound in (min, max))
    )


@fault("clip", "max-nan")
def nan_bound_is_ignored(real, x, min=None, max=None):
    return real(
        x,
        min,
        np.where(max != max, np.inf, max) if isinstance(max, np.ndarray) and x.dtype.kind == "f" else max,
    )


def flushes_subnormals(real, *operands):
    return _flushed(real(*map(_flushed, operands)))


for _api in (
    "add",
    "divide",
    "exp",
    "floor_divide",
    "multiply",
    "nextafter",
    "pow",
    "reciprocal",
    "remainder",
):
    freedom(_api)(flushes_subnormals)


def a_few_units_off(real, *operands):
    out = real(*operands)
    if out.dtype.kind not in "fc":
        return out
    everyday = np.isfinite(out) & (abs(out) < 1e30) & (abs(out) > 1e-30) & (abs(out) != 1)
    return np.where(everyday & np.isfinite(operands[0]), out * (1 + 3 * np.finfo(out.dtype).eps), out)


for _api in ("atan2", "cos", "log2", "pow", "sinh"):
    freedom(_api)(a_few_units_off)


@freedom("floor_divide")
def is_pythons_at_infinity(real, x1, x2):
    if _kind(x1, x2) != "f":
        return real(x1, x2)
    opposed = np.isinf(x2) & np.isfinite(x1) & (np.sign(x1) * np.sign(x2) < 0)
    return np.where(np.isinf(x1) & (x2 != 0), np.nan, np.where(opposed, -1, real(x1, x2)))


@freedom("__floordiv__")
def floors_the_rounded_quotient(real, x, other):
    return np.floor(x / other) if x.dtype.kind == "f" else real(x, other)


def refuses_what_is_left_open(real, *operands):
    """Raises for overflow, a zero divisor, a negative exponent and operands of different kinds."""
    out = real(*operands)
    if out.dtype.kind in "iu":
        exact = real(*(np.array(x, object, ndmin=1) for x in operands))
        if (exact != out).any():
            raise OverflowError("unspecified")
    if len({_kind(x) in "fc" for x in operands if isinstance(x, np.ndarray)}) > 1:
        raise TypeError("unspecified")
    return out


for _api in (
    "abs",
    "add",
    "bitwise_left_shift",
    "floor_divide",
    "multiply",
    "negative",
    "remainder",
    "square",
):
    freedom(_api)(refuses_what_is_left_open)


@freedom("divide")
def refuses_integers(real, x1, x2):
    if _kind(x1, x2) in "iu":
        raise TypeError("implementation-dependent")
    return real(x1, x2)


@freedom("logical_xor")
def takes_only_booleans(real, x1, x2):
    if _kind(x1, x2) != "b":
        raise TypeError("not boolean")
    return real(x1, x2)


@freedom("maximum")
def prefers_minus_zero(real, x1, x2):
    out = real(x1, x2)
    return np.where((x1 == 0) & (x2 == 0), -abs(out), out)


@freedom("clip")
def refuses_crossed_bounds(real, x, min=None, max=None):
    if min is not None and max is not None and np.any(min > max):
        raise ValueError("unspecified")
    return real(x, min, max)


@freedom("tanh")
def follows_an_older_c(real, x):
    return (
        np.where((x.real == 0) & ~np.isfinite(x.imag), complex(np.nan, np.nan), real(x))
        if x.dtype.kind == "c"
        else real(x)
    )


@freedom("multiply")
def complex_infinity_is_nan(real, x1, x2):
    out = real(x1, x2)
    return np.where(np.isfinite(out), out, complex(np.nan, np.nan)) if out.dtype.kind == "c" else out


@freedom("log")
def cuts_the_other_way(real, x):
    """Branch cuts are provisional."""
    return np.where(np.isfinite(x) & (x.real < 0) & (x.imag == 0), real(x).conj(), real(x))


@freedom("__lshift__")
def keeps_the_left_dtype(real, x, other):
    return real(x, other).astype(x.dtype)


@freedom("__radd__")
def declines_arrays(real, x, other):
    return NotImplemented if isinstance(other, np.ndarray) else real(x, other)


@freedom("__imul__")
def makes_a_new_array(real, x, other):
    return x * other
