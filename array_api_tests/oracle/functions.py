"""Each element-wise function on one element: in Python's exact numbers, or in MPFR and MPC.

None stands for a result that the standard leaves open, and a pair for two results that both pass.
"""

import cmath
import math
import operator
from collections.abc import Callable
from functools import cache
from typing import Any

import gmpy2
import numpy as np

from ..inputs import dtypes as dt

Function = Callable[..., Any]
EITHER_ZERO = (0.0, -0.0)
# More than twice the bits of float64, so that rounding + - * / and sqrt a second time does no harm.
PRECISION = 120


def _chosen(choose: Function) -> Function:
    def chosen(*values: Any) -> Any:
        if any(value != value for value in values):
            return None
        result = choose(*values)
        return EITHER_ZERO if result == 0 and isinstance(result, float) and values.count(0) > 1 else result

    return chosen


def _whole(to_integer: Function) -> Function:
    def whole(x: Any) -> Any:
        if isinstance(x, complex):
            return complex(*(np.ravel(whole(part))[0] for part in (x.real, x.imag)))
        if isinstance(x, int) or x == 0 or not math.isfinite(x):
            return x
        return float(to_integer(x)) or EITHER_ZERO

    return whole


# For operands of any kind.
_EXACT: dict[str, Function] = {
    "abs": abs,
    "ceil": _whole(math.ceil),
    "clip": _chosen(lambda x, low, high: min(max(x, low), high) if low <= high else None),
    "conj": lambda x: x.conjugate(),
    "copysign": math.copysign,
    "equal": operator.eq,
    "floor": _whole(math.floor),
    "greater": operator.gt,
    "greater_equal": operator.ge,
    "imag": lambda x: x.imag,
    "isfinite": cmath.isfinite,
    "isinf": cmath.isinf,
    "isnan": cmath.isnan,
    "less": operator.lt,
    "less_equal": operator.le,
    "logical_and": lambda x1, x2: bool(x1 and x2),
    "logical_not": operator.not_,
    "logical_or": lambda x1, x2: bool(x1 or x2),
    "logical_xor": lambda x1, x2: bool(x1) != bool(x2),
    "maximum": _chosen(max),
    "minimum": _chosen(min),
    "negative": operator.neg,
    "not_equal": operator.ne,
    "positive": operator.pos,
    "real": lambda x: x.real,
    "round": _whole(round),
    "sign": lambda x: (x > 0) - (x < 0) if x == x else None,
    "signbit": lambda x: math.copysign(1, x) < 0,
    "trunc": _whole(math.trunc),
}
_ARITHMETIC: dict[str, Function] = {
    "add": operator.add,
    "multiply": operator.mul,
    "square": lambda x: x * x,
    "subtract": operator.sub,
}


@cache
def exact(name: str, dtype: str) -> Function:
    """The function for operands whose result is not rounded."""
    if dt.is_floating(dtype):
        sized = {"floor_divide": _floor_divide, "nextafter": _nextafter}.get(name)
        return (lambda x1, x2: sized(x1, x2, dtype)) if sized else _EXACT[name]
    least, greatest = dt.bounds(dtype)
    width = (greatest - least).bit_length()
    integral: dict[str, Function] = {
        "bitwise_and": operator.and_,
        "bitwise_invert": lambda x: least + greatest - x,
        "bitwise_left_shift": lambda x, n: x << n if 0 <= n < width else None,
        "bitwise_or": operator.or_,
        "bitwise_right_shift": lambda x, n: x >> n if 0 <= n < width else None,
        "bitwise_xor": operator.xor,
        "floor_divide": lambda x1, x2: x1 // x2 if x2 else None,
        "pow": lambda x, n: x**n if n >= 0 and (n < width or abs(x) < 2) else None,
        "remainder": lambda x1, x2: x1 % x2 if x2 and x1 // x2 <= greatest else None,
    }
    function = integral.get(name) or _ARITHMETIC.get(name) or _EXACT[name]
    # The standard does not say what overflow does.
    return lambda *x: y if (y := function(*x)) is not None and least <= y <= greatest else None


def _floor_divide(x1: float, x2: float, dtype: str) -> tuple[float, float] | None:
    """The floor of the exact quotient, as in Python, or of the rounded one, as the standard prefers."""
    if not (math.isfinite(x1) and math.isfinite(x2) and x1 and x2):
        return None
    rounded = float(np.dtype(dtype).type(x1 / x2))
    if math.isinf(rounded):
        return rounded, rounded
    (n1, d1), (n2, d2) = x1.as_integer_ratio(), x2.as_integer_ratio()
    if abs(rounded) < dt.smallest_normal(dtype):
        return float(n1 * d2 // (d1 * n2)), math.copysign(0, rounded)
    return float(n1 * d2 // (d1 * n2)), float(math.floor(rounded))


def _nextafter(x1: float, x2: float, dtype: str) -> float | None:
    if x1 != x1 or x2 != x2 or x1 == x2:
        return x2 if x1 == x2 else None
    start = np.array(x1 or math.copysign(0, x2), dtype)
    # Floating-point numbers of one sign are ordered as their bits are.
    bits = start.view(f"i{start.itemsize}")
    bits += 1 if x1 == 0 or (x2 > x1) == (x1 > 0) else -1
    return float(start)


def _logaddexp(x1: Any, x2: Any) -> Any:
    low, high = sorted((x1, x2))
    return high if gmpy2.is_infinite(low) else high + gmpy2.log1p(gmpy2.exp(low - high))


def _remainder(x1: Any, x2: Any) -> Any:
    rest = gmpy2.fmod(x1, x2)
    if rest == 0:
        return gmpy2.copy_sign(rest, x2)
    return rest if (rest < 0) == (x2 < 0) else rest + x2


def _one_more(z: Any) -> Any:
    """In gmpy2 2.2.0, `1 + z` turns an imaginary part of -0 into +0, on the other side of a branch cut."""
    return gmpy2.mpc(1 + z.real, z.imag)


_PRECISE: dict[str, Function] = {
    **_ARITHMETIC,
    "abs": abs,
    "divide": operator.truediv,
    "logaddexp": _logaddexp,
    "pow": operator.pow,
    "reciprocal": lambda x: 1 / x,
    "remainder": _remainder,
}
# Close to zero, two terms of a series hold more bits than the formula.
_PRECISE_COMPLEX: dict[str, Function] = {
    "expm1": lambda z: gmpy2.exp(z) - 1 if abs(z) > 2**-40 else z + z * z / 2,
    "log1p": lambda z: gmpy2.log(_one_more(z)) if abs(z) > 2**-40 else z - z * z / 2,
    "log2": lambda z: gmpy2.log(z) / gmpy2.const_log2(),
    "pow": lambda z, w: gmpy2.exp(w * gmpy2.log(z)) if z != 0 else gmpy2.mpc("nan"),
    "sign": lambda z: z / abs(z),
}


def precise(name: str, dtype: str) -> Function:
    """The function on gmpy2's numbers. Call it in a context of `PRECISION` bits."""
    special = _PRECISE_COMPLEX.get(name) if dt.is_complex(dtype) else None
    function: Function = special or _PRECISE.get(name) or getattr(gmpy2, name)
    return function
