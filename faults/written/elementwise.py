import numpy as np

from ..catalogue import fault


def kind_of(*operands):
    return np.result_type(*operands).kind


def _has_scalar(*operands):
    return not all(isinstance(x, np.ndarray) for x in operands)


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


@fault("logical_not", "numeric-operands")
def negative_is_false(real, x):
    return real(x > 0)


@fault("divide", "integer-operands")
def floors_integers(real, x1, x2):
    return x1 // x2 if kind_of(x1, x2) in "iu" else real(x1, x2)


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
        *(
            np.complex128(x) if type(x) is complex and kind_of(y) == "f" else x
            for x, y in ((x1, x2), (x2, x1))
        )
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


@fault("clip", "scalars-special-cases")
def scalar_nan_is_no_bound(real, x, min=None, max=None):
    return real(x, *(None if type(bound) is float and bound != bound else bound for bound in (min, max)))


@fault("clip", "max-nan")
def nan_bound_is_ignored(real, x, min=None, max=None):
    return real(
        x,
        min,
        np.where(max != max, np.inf, max) if isinstance(max, np.ndarray) and x.dtype.kind == "f" else max,
    )


@fault("add", "accuracy")
def rounds_ties_away(real, x1, x2):
    out = real(x1, x2)
    if out.dtype != "float32":
        return out
    exact = real(*(np.asarray(x, "float32").astype("float64") for x in (x1, x2)))
    away = np.nextafter(out, np.copysign(np.float32("inf"), out))
    return np.where(np.isfinite(away) & (away - exact == exact - out), away, out)


@fault("sin", "as-sinh-complex-plus-inf-and-plus-zero")
def is_the_formula_as_written(real, x):
    return -1j * np.sinh(x * 1j) if x.dtype.kind == "c" else real(x)


@fault("clip", "dtype", version="2023.12")
def scalar_bounds_widen(real, x, min=None, max=None):
    out = real(x, min, max)
    return out.astype("float64") if float in (type(min), type(max)) else out
