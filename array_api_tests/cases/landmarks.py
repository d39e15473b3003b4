"""A few Python scalars for each dtype, for APIs that take or give one value to a call."""

import math
from functools import cache
from typing import Any

import numpy as np

from . import dtypes as dt


@cache
def landmarks(dtype: str) -> list[Any]:
    """Values that the dtype holds exactly, the plainest first. None is subnormal."""
    if dtype == "bool":
        return [True, False]
    if dt.is_integer(dtype):
        least, greatest = dt.bounds(dtype)
        wanted = dict.fromkeys([7, 0, -3, greatest, least, 2**24 + 1, 2**53 + 1])
        return [value for value in wanted if least <= value <= greatest]
    inexact = np.array(2.7, dt.real_of(dtype)).item()
    largest, tiny = dt.largest(dtype), dt.smallest_normal(dtype)
    if not dt.is_complex(dtype):
        return [inexact, 0.0, -0.0, -inexact, math.nan, math.inf, -math.inf, largest, -tiny]
    parts = [(inexact, -1.5), (0.0, 0.0), (-0.0, -0.0), (0.0, inexact), (-tiny, 0.0), (0.0, math.nan)]
    return [complex(*pair) for pair in [*parts, (math.inf, 0.0), (-largest, -math.inf), (math.nan, 1.0)]]


MOST_LANDMARKS = 9


def narrower_scalars(dtype: str) -> list[Any]:
    """Python scalars of a lesser kind that the standard lets stand for a value of this dtype."""
    if not dt.is_floating(dtype):
        return []
    return [-3, 2 ** dt.precision(dtype) - 1, *([2.5] if dt.is_complex(dtype) else [])]


def default_kind(*values: Any) -> str | None:
    """The kind of default dtype that Python scalars call for. Booleans call for "bool" itself."""
    kinds = {complex: "complex floating", float: "real floating", int: "integral", bool: "bool"}
    present = set(map(type, values))
    return next((kind for python_type, kind in kinds.items() if python_type in present), None)
