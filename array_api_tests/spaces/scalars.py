"""Python scalars that a dtype holds exactly, for APIs that take or give one value."""

import math
from functools import cache
from typing import Any

import numpy as np

from ..inputs import dtypes as dt
from .factors import Classes, Factor
from .keywords import SCALARS, scalar_classes


def _held(value: Any, dtype: str) -> Any:
    return np.array(value, dtype).item()


@cache
def exact_scalars(dtype: str) -> Classes:
    """Each has the Python type of the dtype's own kind. None is subnormal."""
    more: dict[str, Any] = {}
    if dt.is_integer(dtype):
        greatest = dt.bounds(dtype)[1]
        more = {f"past 2**{bits}": 2**bits + 1 for bits in (24, 53) if 2**bits < greatest}
        more["low bits zero"] = (greatest + 1) // 2
    elif dt.is_floating(dtype):
        more = {
            "least": -dt.largest(dtype),
            "tiny": -dt.smallest_normal(dtype),
            "under one": 1 - dt.eps(dtype),
        }
    if dt.is_complex(dtype):
        more |= {"minus zero": complex(-0.0, -0.0), "imaginary": 2.7j, "imaginary nan": complex(0, math.nan)}
        more["imaginary infinity"] = complex(1, -math.inf)
    return {name: _held(value, dtype) for name, value in {**scalar_classes(dtype), **more}.items()}


@cache
def suited_scalars(dtype: str) -> Classes:
    """Also those of a lesser kind, which the standard lets stand for a value of this dtype."""
    if not dt.is_floating(dtype):
        return exact_scalars(dtype)
    lesser = {"an int": -3, "a wide int": 2 ** dt.precision(dtype) - 1}
    return {**exact_scalars(dtype), **lesser, **({"a float": 2.5} if dt.is_complex(dtype) else {})}


def _drawn(dtype: str) -> Any:
    return SCALARS.draw(dtype).map(lambda value: _held(value, dtype))  # type: ignore[misc, operator]


EXACT_SCALARS = Factor(exact_scalars, _drawn, "values")
SUITED_SCALARS = Factor(suited_scalars, _drawn, "values")
