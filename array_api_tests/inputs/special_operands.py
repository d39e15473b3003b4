"""Operands from each class that special cases name."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from . import dtypes as dt
from .arrays import Data
from .data import complex_from
from .operands import Columns, crossed

_EXTREMES = (0.0, -0.0, math.inf, -math.inf, math.nan)
_X = 1.25  # with 1.5, a power of a negative number would have no real part
# Of two complex operands, every pair of real parts meets some pairs of imaginary parts, and the reverse.
# The sums of those few, and their differences, are of every class.
_PAIRS = (
    *((-_X, _X), (-_X, -_X), (0.0, 0.0), (0.0, -0.0), (-0.0, 0.0), (-0.0, -0.0)),
    *((math.inf, _X), (-math.inf, _X), (math.nan, math.nan)),
)
_REAL_PAIRS = (*_PAIRS, (_X, _X), (_X, -_X), (-_X, 0.0), (-_X, -0.0))  # a negative base meets all exponents
_IMAGINARY_PAIRS = (*_PAIRS, (_X, 0.0))


@cache
def special_operands(dtype: str, count: int) -> Columns:
    """Combinations of such values, the plainest first. All of them fit in one long array."""
    real, parts = dt.real_of(dtype), count * (2 if dt.is_complex(dtype) else 1)
    columns = crossed([np.array(_values(real, parts), real)] * parts)
    if parts == 4:
        a, b, c, d = columns
        kept = _are_among(a, c, _REAL_PAIRS) | _are_among(b, d, _IMAGINARY_PAIRS)
        columns = tuple(column[kept] for column in columns)
    if dt.is_complex(dtype):
        return tuple(complex_from(columns[i], columns[i + 1], dtype) for i in range(0, parts, 2))
    return columns


def _values(dtype: str, parts: int) -> list[float]:
    """The fewer parts there are to combine, the more values each has."""
    if parts == 4:
        return [_X, *_EXTREMES, -_X]
    eps, sizes = dt.eps(dtype), list[float]()
    if parts <= 2:
        sizes += [0.5, 1.0, 2.0, 4.5, 0.1, 1 + eps, 2.0 ** dt.precision(dtype) - 1]
        sizes += [dt.largest(dtype), dt.smallest_normal(dtype)]
    if parts == 1:
        sizes += [2.0**11 + 0.5, 0.5 / eps - 1.5]  # large ties that round towards zero
        sizes += [2.5, 3.5, 100.0, 1 - eps / 2, 0.5 / eps - 0.5, 2.0**31, 2.0**70]
    values = [1.5, *_EXTREMES, -1.5, 3.0, -3.0]
    if parts <= 2:
        values.append(-math.nan)
    return values + [sign * size for size in sizes for sign in (1, -1)]


def _are_among(first: Data, second: Data, chosen: Sequence[tuple[float, float]]) -> Data:
    """By their bits, so that zeros differ and a NaN equals itself."""
    pairs = {pair.tobytes() for pair in np.array(chosen, first.dtype)}
    return np.array([pair.tobytes() in pairs for pair in np.stack([first, second], axis=1)])
