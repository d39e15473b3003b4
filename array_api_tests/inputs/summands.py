"""Operands for sums of products: integers as large as can be without overflow, and non-finite values."""

import math

import numpy as np

from . import dtypes as dt
from .arrays import Data, kind_of


def _magnitude(data: Data) -> int:
    return max(int(data.max(initial=0)), -int(data.min(initial=0)))


def at_most(data: Data, limit: int) -> Data:
    """Integers, scaled down until none has a greater magnitude than `limit`."""
    divisor = -(-_magnitude(data) // limit) if limit else 0
    return np.array(widened(data) // max(divisor, 1) * bool(limit)).astype(data.dtype)


def factors(a: Data, b: Data, result: str, terms: int) -> tuple[Data, Data]:
    """The arrays, scaled so that `result` holds any sum of `terms` products. The larger keeps most range."""
    if dt.is_floating(result):
        return a, b
    if _magnitude(a) < _magnitude(b):
        return factors(b, a, result, terms)[::-1]
    room = dt.bounds(result)[1] // max(min(terms, int((b != 0).sum())), 1)
    small = at_most(b, math.isqrt(room) if a is b else min(100, math.isqrt(room)))
    return small if a is b else at_most(a, room // max(_magnitude(small), 1)), small


def with_non_finite(data: Data, infinity: bool = True) -> Data:
    """A copy whose last element is NaN and, if it is real, whose first is infinite."""
    spoilt = data.copy()
    if data.dtype.kind == "c":
        spoilt.flat[-1] = complex(math.nan, math.nan)
    else:
        spoilt.flat[0], spoilt.flat[-1] = math.inf if infinity else data.flat[0], math.nan
    return spoilt


def widened(data: Data) -> Data:
    """The same values in the widest dtype of their kind."""
    return data.astype({"c": "complex128", "f": "float64", "u": "uint64", "i": "int64"}[kind_of(data)])
