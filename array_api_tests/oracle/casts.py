"""The casts that the standard defines, worked out with Python's exact numbers."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from ..inputs import dtypes as dt
from ..inputs.arrays import Data, dtype_name
from ..inputs.data import complex_from, without_repeats
from .compare import differs


def castable(source: str, target: str) -> bool:
    return not dt.is_complex(source) or dt.is_complex(target) or target == "bool"


def cast_bounds(data: Data, target: str) -> tuple[Data, Data, Data]:
    """The two acceptable results for each element (often equal), and where the cast is defined at all.

    The standard names no rounding rule, so either neighbour passes, in a cast to an integer too.
    """
    source = dtype_name(data)
    if dt.is_complex(source) or dt.is_complex(target):
        parts = (data.real, data.imag) if dt.is_complex(source) else (data, np.zeros(data.shape, "float32"))
        real, imag = (cast_bounds(np.asarray(part), dt.real_of(target)) for part in parts)
        if target == "bool":
            either = np.asarray(real[0] | imag[0])
            return either, either, np.asarray(real[2] & imag[2])
        low, high = (complex_from(real[i], imag[i], target) for i in (0, 1))
        return low, high, np.asarray(real[2] & imag[2])
    values, places = without_repeats(data.reshape(-1))
    low, high, defined = (
        each.take(places).reshape(data.shape) for each in _real_bounds(values.tobytes(), source, target)
    )
    return low, high, defined


@lru_cache(maxsize=1024)
def _real_bounds(raw: bytes, source: str, target: str) -> tuple[Data, Data, Data]:
    tiny = dt.smallest_normal(source) if dt.is_floating(source) else 0.0
    values = np.frombuffer(raw, source).tolist()
    rows = [_neighbours(value, math.copysign(1, value), target, tiny) for value in values]
    low, high = (np.array([row[i] if row else 0 for row in rows], target) for i in (0, 1))
    return low, high, np.array([row is not None for row in rows], bool)


def is_a_neighbour(got: Any, below: Any, above: Any) -> str | None:
    if got.shape != below.shape:
        return f"out has shape {got.shape}, not {below.shape}"
    wrong = differs(got.real, below.real) & differs(got.real, above.real)
    if below.dtype.kind == "c":
        wrong |= differs(got.imag, below.imag) & differs(got.imag, above.imag)
    if not wrong.any():
        return None
    i = int(wrong.reshape(-1).argmax())
    return (
        f"element {i} is {got.flat[i]}, not {' or '.join(sorted({str(below.flat[i]), str(above.flat[i])}))}"
    )


@lru_cache(maxsize=2**14, typed=True)
def _neighbours(value: float, sign: float, target: str, tiny: float) -> tuple[float, float] | None:
    """`sign` keeps the two zeros apart in the cache."""
    if 0 < abs(value) < tiny:
        return None  # a subnormal may be read as zero
    if target == "bool":
        return (value != 0,) * 2
    if isinstance(value, float) and not math.isfinite(value):
        return (value, value) if dt.is_floating(target) else None
    if dt.is_integer(target):
        least, greatest = dt.bounds(target)
        below, above = math.floor(value), math.ceil(value)
        return (below, above) if least <= below and above <= greatest else None
    if value == 0:
        return value, value
    if not dt.smallest_normal(target) <= abs(value) <= dt.largest(target):
        return None
    numerator, denominator = value.as_integer_ratio()
    spare = max(abs(numerator).bit_length() - dt.precision(target), 0)
    return (numerator >> spare << spare) / denominator, -(-numerator >> spare << spare) / denominator
