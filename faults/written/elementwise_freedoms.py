import math

import numpy as np

from ..catalogue import freedom
from .elementwise import kind_of, rounds_ties_away


def _flushed(x):
    if not isinstance(x, np.ndarray | np.generic) or x.dtype.kind != "f":
        return x
    return np.where(abs(x) < np.finfo(x.dtype).tiny, x * 0, x)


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
    if kind_of(x1, x2) != "f":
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
    if len({kind_of(x) in "fc" for x in operands if isinstance(x, np.ndarray)}) > 1:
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
    if kind_of(x1, x2) in "iu":
        raise TypeError("implementation-dependent")
    return real(x1, x2)


@freedom("logical_xor")
def takes_only_booleans(real, x1, x2):
    if kind_of(x1, x2) != "b":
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


@freedom("add")
def has_another_rounding_mode(real, x1, x2):
    return rounds_ties_away(real, x1, x2)


_AS_WRITTEN = {
    "asin": lambda x: -1j * np.asinh(x * 1j),
    "atan": lambda x: -1j * np.atanh(x * 1j),
    "cos": lambda x: np.cosh(x * 1j),
    "log2": lambda x: np.log(x) / math.log(2),
    "log10": lambda x: np.log(x) / math.log(10),
    "sin": lambda x: -1j * np.sinh(x * 1j),
    "tan": lambda x: -1j * np.tanh(x * 1j),
}
for _api, _formula in _AS_WRITTEN.items():

    @freedom(_api)
    def is_its_formula_as_written(real, x, formula=_formula):
        return formula(x) if x.dtype.kind == "c" else real(x)


_TEXTBOOK = {
    "acos": lambda x: math.pi / 2 + 1j * np.log(1j * x + np.sqrt(1 - x * x)),
    # Through its symmetry: for a large negative x the plain formula cancels to nothing, which is a fault.
    "asinh": lambda x: np.sign(x.real) * np.log(np.sign(x.real) * x + np.sqrt(1 + x * x)),
    "expm1": lambda x: np.exp(x) - 1,
    "log1p": lambda x: np.log(1 + x),
    "tanh": lambda x: np.sinh(x) / np.cosh(x),
}
for _api, _formula in _TEXTBOOK.items():

    @freedom(_api)
    def is_the_textbook_formula(real, x, formula=_formula):
        out, naive = real(x), formula(x)
        naive = naive if x.dtype.kind == "c" else naive.real
        return np.where(np.isfinite(x) & np.isfinite(naive) & (x.real != 0) & (out != 0), naive, out)


@freedom("hypot")
def overflows_on_the_way(real, x1, x2):
    out = real(x1, x2)
    return np.where((out * out == np.inf) & (x1 != 0) & (x2 != 0), np.inf, out)


@freedom("abs")
def complex_magnitude_overflows_on_the_way(real, x):
    out = real(x)
    return np.where((x.real != 0) & (x.imag != 0), np.sqrt(out * out), out) if x.dtype.kind == "c" else out


@freedom("pow")
def refuses_negative_integer_exponents(real, x1, x2):
    if kind_of(x1, x2) in "iu" and np.any(x2 < 0):
        raise ValueError("unspecified")
    return real(x1, x2)


@freedom("equal")
@freedom("less")
def refuses_mixed_kinds(real, x1, x2):
    kinds = {"f" if x.dtype.kind == "c" else x.dtype.kind for x in (x1, x2) if isinstance(x, np.ndarray)}
    if (len(kinds) > 1 and kind_of(x1, x2) != "i") or kinds == {"b", "i"}:
        raise TypeError("unspecified")
    return real(x1, x2)


@freedom("__add__", version="2023.12")
def refuses_a_complex_scalar_beside_reals(real, x, other):
    if isinstance(other, complex) and x.dtype.kind != "c":
        raise TypeError("unspecified")
    return real(x, other)


@freedom("conj", version="2023.12")
@freedom("real", version="2023.12")
def takes_only_complex_numbers(real, x):
    if x.dtype.kind != "c":
        raise TypeError("not complex")
    return real(x)


@freedom("conj")
@freedom("real")
def shares_memory(real, x):
    return real(x) if x.dtype.kind == "c" else x


@freedom("sign", version="2021.12")
def nan_has_no_sign(real, x):
    return np.nan_to_num(real(x))


@freedom("isnan")
def answers_in_bytes(real, x):
    return real(x).astype("uint8")


@freedom("clip")
def widens_its_result(real, x, min=None, max=None):
    out = real(x, min, max)
    return out.astype("float64") if x.dtype.kind == "f" else out


@freedom("clip")
def crossed_bounds_give_min(real, x, min=None, max=None):
    out = real(x, min, max)
    return out if min is None or max is None else np.where(min > max, min, out).astype(x.dtype)
