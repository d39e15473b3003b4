"""Rows of element-wise operands in which each operand, and each part of one, meets every binade.

There are few enough for one long array. The partners are such that any function is defined, in range and
well-conditioned for some of them.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from . import dtypes as dt
from .arrays import Data
from .data import uniform
from .magnitudes import every_binade

# Their counts have no factor in common with the four values of a decade, or with each other.
_ORDINARY, _LIKE = (0.7, -1.3, 0.45, 1.6, -0.6), (0.8, -1.15, 1.3)
_FAR_LIKE = (0.8, -0.9, 1.0, 0.6, -1.0)
_FAR_ROWS = 960  # a long array has room for these and a tail


def _turn(choices: Sequence[Any], number: int) -> Any:
    return choices[number % len(choices)]


def _complex_values(dtype: str) -> Iterator[complex]:
    for number, x in enumerate(every_binade(dt.real_of(dtype))):
        other = _turn(_ORDINARY, number)
        yield from (complex(x, other), complex(other, x), complex(x, x * _turn(_LIKE, number)))


def _near_one(x: complex, step: complex) -> complex:
    """A base whose power of x is of ordinary size."""
    return 1 + step / max(abs(x), 2)


def _pairs(dtype: str) -> Iterator[tuple[Any, Any]]:
    if dt.is_complex(dtype):
        for number, z in enumerate(_complex_values(dtype)):
            partners = [0.7 - 1.3j, _near_one(z, 0.6 + 0.3j), z * (0.8 + 0.5j), z]
            yield from ((z, _turn(partners, number)), (_turn(partners, number + 1), z))
        return
    for number, x in enumerate(every_binade(dtype)):
        if dt.is_integer(dtype):
            yield from ((x, 1), (x, 3), (1, x), (3, x), (x, x), (x, x - x // 4))
        else:
            other, whole = _turn(_ORDINARY, number), _turn((2, -1, 3), number)
            yield from ((x, other), (x, whole), (other, x), (_near_one(x, 0.6), x))
            yield from ((x, x), (x, x * _turn(_LIKE, number)))


def _triples(dtype: str) -> Iterator[tuple[Any, Any, Any]]:
    """A value, and bounds in order. Each of the three is the result in its turn."""
    for x in every_binade(dtype):
        less, more = (x - 1, x + 1) if dt.is_integer(dtype) else sorted((x * 0.99, x * 1.01))
        yield from ((x, less, more), (less, x, more), (more, less, x))


@cache
def rows(dtype: str, operands: int) -> tuple[Data, ...]:
    """The column of each operand."""
    found: list[tuple[Any, ...]]
    if operands == 1:
        found = [(x,) for x in (_complex_values if dt.is_complex(dtype) else every_binade)(dtype)]
    else:
        found = list((_pairs if operands == 2 else _triples)(dtype))
    return tuple(np.array(column, dtype) for column in zip(*found, strict=True))


@cache
def _far(dtype: str) -> list[float]:
    """One value of each sign in each binade that is not ordinary."""
    if dt.kind(dtype) != "f":
        return []
    low, high = (math.frexp(end)[1] for end in (dt.smallest_normal(dtype), dt.largest(dtype)))
    exponents = [exponent for exponent in range(low + 1, high + 1) if not 1e-7 < 2.0 ** (exponent - 1) < 1e8]
    sizes = [
        math.ldexp(0.5 + 0.49 * part, e)
        for part, e in zip(uniform(len(exponents), 3).tolist(), exponents, strict=True)
    ]
    return [sign * size for size in sizes for sign in (1, -1)]


def far_arrays(dtype: str) -> int:
    """How many long arrays it takes to hold those."""
    return -(-len(_far(dtype)) // _FAR_ROWS)


@cache
def far_rows(dtype: str, operands: int, number: int) -> tuple[Data, ...]:
    """The columns of one of those arrays. Any other operand is of like size."""
    own = _far(dtype)[number :: far_arrays(dtype)]
    like = [[x * _turn(_FAR_LIKE, row + k) for row, x in enumerate(own)] for k in range(1, operands)]
    columns = [own, *like] if operands < 3 else [own, list(map(min, *like)), list(map(max, *like))]
    return tuple(np.array(column, dtype) for column in columns)
