"""What the creation functions make, worked out without NumPy's own."""

import math
from fractions import Fraction

import numpy as np

from ..inputs import dtypes as dt
from ..inputs.arrays import Data, Shape


def constant(shape: Shape, value: complex | Data, dtype: str) -> Data:
    data = np.ndarray(shape, dtype)
    data[...] = value
    return data


def indices(count: int) -> Data:
    return np.asarray(constant((count,), 1, "int64").cumsum() - 1)


def diagonal_numbers(shape: Shape) -> Data:
    """For each element of a matrix, the `k` of the diagonal that it is on."""
    return np.asarray(indices(shape[-1]) - indices(shape[-2])[:, None])


def stepped(start: float, stop: float, step: float, dtype: str) -> Data:
    """What `arange` holds. The length is exact, and so are the values if they are integers."""
    steps = indices(max(math.ceil((Fraction(stop) - Fraction(start)) / Fraction(step)), 0))
    if not dt.is_integer(dtype):
        return start + steps * float(step)
    # Every result fits the dtype, so arithmetic that wraps around is exact.
    wrapped: Data = steps.astype("uint64") * np.uint64(step % 2**64) + np.uint64(start % 2**64)
    return wrapped.astype(dtype)


def spaced(start: complex, stop: complex, num: int, endpoint: bool) -> Data:
    """What `linspace` holds, in double precision and with exact ends."""
    gaps, steps = max(num - endpoint, 1), indices(num)
    return np.asarray(start * ((gaps - steps) / gaps) + stop * (steps / gaps))
