"""How far off an element-wise approximation may be before it is none: it has to have one correct digit."""

import math
from collections.abc import Sequence

import numpy as np

from ..inputs import dtypes as dt
from ..inputs.arrays import Data
from .answers import parts_of
from .limits import ILL_CONDITIONED, NO_DIGIT, ROUNDED_OPERAND

# The functions made of exponentials grow with one part of a complex operand, and are periodic in the other.
GROWING_PART = dict.fromkeys(("cosh", "exp", "expm1", "sinh", "tanh"), 0)
GROWING_PART |= dict.fromkeys(("cos", "sin", "tan"), 1)
# The obvious formula squares the operands: of these if they are real, and of all others if they are complex.
_SQUARING = ("acosh", "asinh", "hypot")
_NOT_SQUARING = ("add", "multiply", "square", "subtract", *GROWING_PART)
# Their pages give the formula log(w + sqrt(1 + w**2)), where w is this multiple of the operand.
_THROUGH_A_LOGARITHM = {"acos": 1j, "asin": 1j, "asinh": 1}
_HEADROOM = 4


def one_digit(name: str, columns: Sequence[Data], size: Data, condition: Data, dtype: str) -> Data:
    """The tolerance for each row, given the size of its result. It is infinite where nothing is asked."""
    if name in GROWING_PART:  # at a peak the slope is zero, yet rounding can move the operand a whole period
        angles = abs(parts_of(columns[0]).astype("float64"))[:, 1 - GROWING_PART[name] :][:, :1]
        condition = np.hstack([condition[:, None], angles]).max(axis=1)
    unit = ROUNDED_OPERAND * dt.eps(dtype)
    tolerance = size * (NO_DIGIT + unit * condition) + unit * _cancelling(name, columns[0])
    tolerance[size < _HEADROOM * dt.smallest_normal(dtype)] += math.sqrt(dt.smallest_normal(dtype))
    is_judged = (unit * condition <= ILL_CONDITIONED) & _stays_in_range(name, columns, size, dtype)
    tolerance[~is_judged] = math.inf
    return np.asarray(tolerance)


def _stays_in_range(name: str, columns: Sequence[Data], size: Data, dtype: str) -> Data:
    """Whether no step of the obvious formula overflows or underflows."""
    least, greatest = _HEADROOM * dt.smallest_normal(dtype), dt.largest(dtype) / _HEADROOM
    is_complex, stays = columns[0].dtype.kind == "c", size < greatest
    for parts in (abs(parts_of(x).astype("float64")) for x in columns):
        stays &= parts.max(axis=1) < math.inf
        if name not in _NOT_SQUARING if is_complex else name in _SQUARING:
            stays &= (parts.max(axis=1) ** 2 > least) & (parts.max(axis=1) ** 2 < greatest)
        if is_complex and name in ("tan", "tanh"):
            stays &= 2 * parts[:, GROWING_PART[name]] < math.log(greatest)
    return np.asarray(stays)


def _cancelling(name: str, x: Data) -> Data | float:
    """The absolute error, in eps, of a formula that the text gives, or only advises against."""
    if name in ("expm1", "log1p"):
        return 1.0
    if x.dtype.kind != "c" or name not in _THROUGH_A_LOGARITHM:
        return float(name == "asinh")
    w = x.astype("complex128") * _THROUGH_A_LOGARITHM[name]
    lost = 1 + abs(w) ** 2 * (w.real < 0)
    lost[lost * ROUNDED_OPERAND * dt.eps(x.dtype.name) > ILL_CONDITIONED] = math.inf
    return np.asarray(lost)
