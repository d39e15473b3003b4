"""Evenly spaced numbers, from Python's own arithmetic."""

import math
from fractions import Fraction
from functools import lru_cache

import numpy as np

from ..cases.arrays import Data


@lru_cache(maxsize=256, typed=True)
def stepped(start: float, stop: float, step: float, dtype: str) -> Data:
    """What `arange` holds. The length is exact, and so are the values if they are integers."""
    count = math.ceil((Fraction(stop) - Fraction(start)) / Fraction(step))
    return np.array([start + index * step for index in range(count)], dtype)


@lru_cache(maxsize=256, typed=True)
def spaced(start: complex, stop: complex, num: int, endpoint: bool) -> Data:
    """What `linspace` holds, in double precision and with exact ends."""
    gaps = max(num - endpoint, 1)
    return np.array([start * ((gaps - index) / gaps) + stop * (index / gaps) for index in range(num)])
