"""Inputs for the functions that compare elements, look them up, or test them for truth."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from ..inputs import dtypes as dt
from ..inputs.arrays import Array, Data, Shape
from ..inputs.data import PERIOD, complex_from, cycled, landmarks
from .declaring import PROMOTING, Declared, Offered, arrays, dtypes
from .factors import Classes, Factor, choice
from .keywords import SCALARS, scalar_classes
from .shapes import SHAPES
from .sizes import shapes
from .values import (
    NON_FINITE_VALUES,
    ORDERED_VALUES,
    Pattern,
    Size,
    choices,
    distinct,
    marked,
    patterns,
    spread,
    sprinkled,
)

NAN, INF = math.nan, math.inf


def starting_with(factor: Factor, *names: str) -> Factor:
    """The factor with these classes first: the plainest, and then those that the largest arrays meet."""
    return factor.changed(lambda classes: {**{name: classes[name] for name in names}, **classes})


def _late(length: int) -> int:
    return length * 7 // 8 - 1


# Order


def _close(dtype: str, size: Size, seed: int) -> Data:
    """Ties, among values that rounding would merge. The extremes come after their neighbours."""
    if dtype == "bool":
        return distinct(dtype, size, seed)
    if dt.is_complex(dtype):
        real, imag = (_close(dt.real_of(dtype), size, seed + part) for part in (0, 1))
        return complex_from(real, imag, dtype)
    if dt.is_integer(dtype):
        least, greatest = dt.bounds(dtype)
        pool = np.array([greatest - 1, least + 1, greatest, least], dtype)
    else:
        pool = np.array([1, -1, 1 + dt.eps(dtype), -1 - dt.eps(dtype)], dtype)
    return cycled(pool[[0, 1, 2, 3, *choices(4, PERIOD - 4, seed)]], size)


def _late_extremes(dtype: str, size: Size, seed: int) -> Data:
    """Each extreme is first met in a late block, and again at the end."""
    lanes, late = distinct(dtype, size, seed), _late(size[1])
    for place in (late, -1):
        marked(marked(lanes, 121, place), 0 if dtype[0] == "u" else -111, place - 1)
    return lanes


def _nearly_sorted(dtype: str, size: Size, seed: int) -> Data:
    """Steps that rise until the last element, which is the least."""
    steps = 1 + np.arange(size[1]) * 20 // max(size[1], 1)
    return marked(cycled(steps.astype(dtype), size), 0, -1)


def _falling_steps(dtype: str, size: Size, seed: int) -> Data:
    return cycled((20 - np.arange(size[1]) * 20 // max(size[1], 2) // 2).astype(dtype), size)


def _stepping(step: int) -> Pattern:
    """As many different integers as the dtype has room for, with gaps. They wrap around at its end."""
    return Pattern(
        lambda dtype, size, seed: (np.arange(math.prod(size)) * step).astype(dtype).reshape(size), "iu"
    )


def _with_one_zero(pattern: Pattern) -> Pattern:
    """Not even a part of a complex number is -0."""
    return replace(pattern, fill=lambda *arguments: pattern.fill(*arguments) + 0)


# Any two of these values are equal in every bit, or else unequal.
COMPARED_VALUES = starting_with(
    ORDERED_VALUES.without("positive").plus(
        {
            "close": Pattern(_close),
            "extremes": _with_one_zero(ORDERED_VALUES.fitting({})["extremes"]),
            "extremes in a late block": Pattern(_late_extremes, "iuf"),
            "nearly sorted": Pattern(_nearly_sorted, "iuf"),
            "falling steps": Pattern(_falling_steps, "iuf"),
            "every third": _stepping(3),
            "far apart": _stepping(0x3C6EF373),
        }
    ),
    "close",
    "distinct",
    "ascending",
    "far apart",
)


def _unseeded(pattern: Pattern) -> Pattern:
    return replace(pattern, fill=lambda dtype, size, seed: pattern.fill(dtype, size, 0))


# What is searched, and what is sought. They draw on the same values, so that some are found.
TABLE_VALUES = COMPARED_VALUES.changed(lambda classes: {k: _unseeded(v) for k, v in classes.items()}).without(
    "extremes in a late block", "nearly sorted", "falling steps", "negative"
)
QUERY_VALUES = starting_with(TABLE_VALUES.without("infinities", "small"), "extremes")

_NANS, _ZEROS = [NAN, INF, NAN, -NAN], [0.0, -0.0, 0.0, 0.0]  # neither in order nor the same backwards


def _among_numbers(*values: float) -> Pattern:
    return Pattern(lambda dtype, size, seed: spread(np.array([*values, 1, -2], dtype), size, seed), "fc")


_NAN_PLACES = NON_FINITE_VALUES.without("infinities", "nan after zero").fitting({})
_UNEQUAL = {
    "nans": sprinkled("fc", _NANS),
    "zeros": sprinkled("fc", _ZEROS),
    "zeros throughout": _among_numbers(0.0, -0.0),
    **_NAN_PLACES,
}
# Values that have no place in the order, and values that are equal though their bits differ.
UNORDERED_VALUES = patterns(
    {
        "nans and zeros": sprinkled(
            "f", _ZEROS, [NAN], [-0.0, 0.0], [INF, NAN, -INF, -NAN], [0.0, NAN, -0.0]
        ),
        "nans throughout": _among_numbers(NAN, -NAN, INF),
        **_UNEQUAL,
    }
)
# Likewise, but an array has only one of the two kinds.
UNEQUAL_VALUES = patterns(
    {
        **_UNEQUAL,
        "nan parts": sprinkled("c", [complex(NAN, 1), complex(1, NAN), complex(NAN, NAN), NAN]),
        "zero parts": sprinkled("c", [0j, complex(-0.0, 0), complex(0, -0.0), -0j]),
    }
)

# Truth


@cache
def _truthy(dtype: str) -> Data:
    """Values that a careless test takes for zero: one bit set, tiny, NaN, or purely imaginary."""
    values: list[complex] = [True]
    if dt.is_integer(dtype):
        least, greatest = dt.bounds(dtype)
        bits = [v for v in landmarks(dtype).tolist() if abs(v).bit_count() == 1]
        values = [least or greatest // 2 + 1, math.isqrt(greatest - least + 1), greatest, *bits]
    elif dt.is_complex(dtype):
        parts = (dt.smallest_normal(dtype), NAN, -0.1, INF)
        values = [*(complex(0, p) for p in parts[:2]), 1 - 1j, *parts, *(complex(0, p) for p in parts[2:])]
    elif dtype != "bool":
        values = [dt.smallest_normal(dtype), NAN, -0.1, *filter(None, landmarks(dtype).tolist())]
    return cycled(np.array(values, dtype), (PERIOD,))


def _false(dtype: str, size: Size, seed: int) -> Data:
    return spread(np.array([0.0, -0.0]).astype(dtype), size, seed)


def _true(dtype: str, size: Size, seed: int) -> Data:
    return cycled(_truthy(dtype), size)


def _mixed(dtype: str, size: Size, seed: int) -> Data:
    period, false = _truthy(dtype).copy(), choices(2, PERIOD, seed) == 1
    period[false] = _false(dtype, (1, PERIOD), seed + 1)[0, false]
    return cycled(period, size)


def _cancelling(dtype: str, size: Size, seed: int) -> Data:
    """A power of two of 1 and -1: both their sum and, in a narrow counter, their number are zero."""
    lanes = np.zeros(size, dtype)
    count = 2 ** size[1].bit_length() // 2
    lanes[:, :count] = cycled(np.array([1, -1]).astype(dtype), (count,))
    return lanes


def _one_true(place: Callable[[int], int], which: int) -> Pattern:
    return Pattern(
        lambda dtype, size, seed: marked(_false(dtype, size, seed), _truthy(dtype)[which], place(size[1]))
    )


def _one_false(place: Callable[[int], int], zero: float) -> Pattern:
    return Pattern(lambda dtype, size, seed: marked(_true(dtype, size, seed), zero, place(size[1])))


_PLACES: dict[str, Callable[[int], int]] = {
    "last": lambda n: -1,
    "first": lambda n: 0,
    "in a late block": _late,
}
TRUTH_VALUES = patterns(
    {
        "mixed": _mixed,
        "all true": _true,
        "cancelling": _cancelling,
        **{f"true {name}": _one_true(place, which) for which, (name, place) in enumerate(_PLACES.items())},
        **{f"false {name}": _one_false(_PLACES[name], 0.0 if name == "first" else -0.0) for name in _PLACES},
        "all false": _false,
    },
    "any",
)

# Shapes and scalars

# Lanes too long for insertion sort, which is stable by accident.
SORTED_SHAPES = starting_with(SHAPES.such_that(bool).plus({"rows of 40": (5, 40)}), "rows of 40")
TABLE_LENGTHS = replace(
    starting_with(SHAPES.such_that(lambda shape: len(shape) == 1).plus({"forty": (40,)}), "forty"),
    draw=shapes(2**12, (1,)),
)
_TABLES = SHAPES.only(
    "matrix", "vector", "0-d", "rank 5", "empty inner axis", "long", "past 2**12", "past 2**16", "past 2**18"
)
# Two large arrays meet only as "same". Some libraries compare every pair, so that stops short of the largest.
TABLE_SHAPES = replace(
    _TABLES,
    draw=shapes(2**10),
    classes=lambda shape: {**_TABLES.fitting({}), **({"same": shape} if math.prod(shape) <= 2**13 else {})},
)
# For `arrays`: an operand that is always boolean has no place among the dtypes of a failure.
BOOLEAN = choice(["bool"])


def _exact_scalars(dtype: str) -> Classes:
    """Also integers that a trip through a float would change, and not to a bound that they are clamped to."""
    odd: dict[str, Any] = {"complex infinity": complex(INF, -0.0)} if dt.is_complex(dtype) else {}
    if dt.is_integer(dtype):
        greatest = dt.bounds(dtype)[1]
        odd = {"large and odd": greatest // 8 + 2, "near the greatest": greatest - greatest // 8 - 1}
    return {**scalar_classes(dtype), **odd}


EXACT_SCALARS = replace(SCALARS, classes=_exact_scalars)
ORDERED_SCALARS = EXACT_SCALARS.such_that(lambda value: repr(value) not in ("nan", "-0.0"))
# Also a complex scalar beside a real floating array.
WIDER_SCALARS = replace(
    SCALARS,
    classes=lambda dtype: {
        **_exact_scalars(dtype),
        **({"complex": 0.1 - 2j} if dtype in ("float32", "float64") else {}),
    },
)


def operands_broadcast(other_shape: Shape, condition_shape: Shape) -> bool:
    """A rule: two shapes that broadcast with a third need not do so with each other."""
    return all(a == b or 1 in (a, b) for a, b in zip(other_shape[::-1], condition_shape[::-1], strict=False))


def with_sorter(x: Array, dtype: str) -> tuple[Array, Array]:
    """A vector like x, and indices that sort it. A long one descends, so that they are short to write."""
    if x.data.size <= 300:
        return x, Array(x.data.argsort(kind="stable").astype(dtype)).viewed(x.layout)
    return x.holding(np.sort(x.data)[::-1].copy()), Array(np.arange(x.data.size)[::-1].astype(dtype))


@cache
def _mostly_minor(partners: Factor) -> Factor:
    minor = ("int8", "int32", "int64", "uint16", "uint32", "uint64", "float64", "complex64", "complex128")
    return replace(partners, minor=frozenset(minor))


def promoting(run: Offered) -> Factor:
    """`PROMOTING`, of which the smallest budgets meet a signed, an unsigned and a floating dtype."""
    return _mostly_minor(PROMOTING(run) if callable(PROMOTING) else PROMOTING)


def few_queries(dtype: Declared | None = None) -> arrays:
    """For a clause about dtypes, in which the ends of their ranges matter most."""
    return arrays(dtype or dtypes(), _FEW_QUERIES, _EDGE_QUERIES, ["plain"])


def few_tables(dtype: Declared | None = None) -> arrays:
    return arrays(dtype or dtypes(), _FEW_TABLES, _EDGE_TABLES, ["plain"])


_FEW_QUERIES, _EDGE_QUERIES = (
    replace(SHAPES.only("long", "0-d"), draw=None),
    QUERY_VALUES.only("extremes", "close"),
)
_FEW_TABLES, _EDGE_TABLES = TABLE_LENGTHS.only("forty"), TABLE_VALUES.only("close", "extremes")
