"""Operands for sums of products: integers as large as can be without overflow, and non-finite values."""

import math
from functools import lru_cache

import numpy as np

from . import dtypes as dt
from .arrays import Data, Shape
from .data import noise, scattered


def integers_up_to(limit: int, dtype: str, shape: Shape, seed: int) -> Data:
    """Integers of either sign, if the dtype has both, and of no greater magnitude than `limit`."""
    least, greatest = dt.bounds(dtype)
    least, greatest = max(least, -limit), min(greatest, limit)
    offsets = noise(math.prod(shape), seed) % np.uint64(min(greatest - least + 1, 2**64 - 1))
    return (offsets + np.uint64(least % 2**64)).astype(dtype).reshape(shape)


@lru_cache(maxsize=1024)
def factors(
    dtypes: tuple[str, str], shapes: tuple[Shape, Shape], result: str, terms: int, seed: int
) -> list[Data] | None:
    """Two arrays such that `result` holds any sum of `terms` of their products. None if it is too narrow.

    One integer operand takes most of the range: the first if `seed` is even.
    """
    if dt.is_floating(result):
        return [scattered(dtypes[i], shapes[i], seed + i) for i in (0, 1)]
    room = dt.bounds(result)[1] // max(terms, 1)
    if not room:
        return None
    small = min(5, math.isqrt(room))
    limits = [small, room // small] if seed % 2 else [room // small, small]
    return [integers_up_to(limits[i], dtypes[i], shapes[i], seed + i) for i in (0, 1)]


def with_non_finite(data: Data, infinity: bool = True) -> Data:
    """A copy whose last element is NaN and, if it is real, whose first is infinite."""
    spoilt = data.copy()
    if data.dtype.kind == "c":
        spoilt.flat[-1] = complex(math.nan, math.nan)
    else:
        spoilt.flat[0], spoilt.flat[-1] = math.inf if infinity else data.flat[0], math.nan
    return spoilt


def with_zeros(data: Data) -> Data:
    """A copy in which about a third of the elements are zeros, of either sign."""
    return np.array(data * (noise(data.size, 7).reshape(data.shape) % np.uint64(3) != 0))


def widened(data: Data) -> Data:
    """The same values in the widest dtype of their kind."""
    return data.astype({"c": "complex128", "f": "float64", "u": "uint64", "i": "int64"}[data.dtype.kind])
