"""Factors for the arguments beside an array: keywords, axes and scalars."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from enum import Enum
from functools import cache, partial
from itertools import permutations, product
from typing import Any

import numpy as np
from hypothesis import strategies as st

from ..inputs import dtypes as dt
from ..inputs.arrays import Shape
from ..inputs.data import rounded
from .elements import ELEMENTS, fitted
from .factors import Classes, Factor, choice


class Omitted(Enum):
    OMITTED = "omitted"


OMITTED = Omitted.OMITTED


def keyword(
    classes: Factor | Classes | Callable[..., Classes] | Iterable[Any], draw: Any = None, name: str = ""
) -> Factor:
    """A keyword argument: omitted, or in one of these classes. It is passed as `name`, if given."""
    factor = classes if isinstance(classes, Factor) else choice(classes, draw)
    return replace(factor.changed(lambda given: {"omitted": OMITTED, **given}), keyword=name or True)


@cache
def flag() -> Factor:
    return keyword([True, False])


def _axes(rank: int, tuples: bool) -> dict[str, Any]:
    axes: dict[str, Any] = {"first": 0, "negative last": -1} if rank else {}
    if rank > 1:
        axes |= {"last": rank - 1, "negative first": -rank}
    if rank > 2:
        axes |= {"inner": 1, "negative inner": -2}
    if tuples:
        axes |= {"tuple of one": (rank - 1,)} if rank else {}
        axes |= {"unordered tuple": (-1, 0)} if rank > 1 else {}
        axes |= {"tuple of all": tuple(range(rank))} if rank > 1 else {}
        axes |= {"adjacent tuple": (-2, -1)} if rank > 2 else {}
        axes |= {"split tuple of three": (-1, 0, 2)} if rank > 3 else {}
        axes |= {"empty tuple": ()}
    return axes


def in_every_sign(order: Sequence[int], rank: int) -> Iterator[Shape]:
    return product(*((axis, axis - rank) for axis in order))


def every_tuple(rank: int, counts: Iterable[int] | None = None) -> Iterator[Shape]:
    """Of distinct axes, in every order and sign."""
    for count in range(rank + 1) if counts is None else counts:
        for order in permutations(range(rank), count):
            yield from in_every_sign(order, rank)


@cache
def some_axes(rank: int, count: int) -> st.SearchStrategy[Shape]:
    def signed(drawn: tuple[list[int], int]) -> Shape:
        return tuple(axis - rank * (drawn[1] >> axis & 1) for axis in drawn[0][:count])

    return st.tuples(st.permutations(range(rank)), st.integers(0, 2**rank - 1)).map(signed)


@cache
def _drawn_axes(rank: int, tuples: bool) -> st.SearchStrategy[Any]:
    single = st.integers(-rank, rank - 1)
    return single | st.integers(1, rank).flatmap(partial(some_axes, rank)) if tuples else single


@cache
def axes(*, tuples: bool = False, none: bool = False, added: int = 0) -> Factor:
    """The axes of `shape`, or of an array with `added` more. `keyword(axes())` is the usual `axis=`."""

    def classes(shape: Shape) -> Classes:
        return {**_axes(len(shape) + added, tuples), **({"None": None} if none else {})}

    def draw(shape: Shape) -> st.SearchStrategy[Any]:
        if rank := len(shape) + added:
            return _drawn_axes(rank, tuples)
        return st.sampled_from([*classes(shape).values()]) if tuples or none else st.nothing()

    def every(rank: int) -> Iterator[Any]:
        yield from range(-rank - added, rank + added)
        yield from every_tuple(rank + added) if tuples else ()

    minor = frozenset(
        ["last", "negative first", "tuple of one", "tuple of all", "adjacent tuple", "split tuple of three"]
    )
    return Factor(classes, draw, minor=minor, degenerate=frozenset(["empty tuple"]), every=every)


# For a shift, an offset or a bound, which may have any size: where a C int, and then a long, runs out.
HUGE_INTEGERS: Mapping[str, int] = {
    "past 2**31": 2**31 + 1,
    "below -2**31": -(2**31) - 2,
    "past 2**32": 2**32 + 1,
    "near 2**63": 2**63 - 2,
}


def as_scalar(value: float, dtype: str) -> float:
    """One that a half-precision dtype holds, because a library may round a scalar to that or keep it."""
    if dtype not in dt.HALF_PRECISION or not isinstance(value, float):
        return value
    held = float(rounded(np.array(value), dtype))
    return held if not abs(held) < dt.smallest_normal(dtype) else math.copysign(0, held)


@cache
def scalar_classes(dtype: str) -> Classes:
    """Python scalars that an array of this dtype can hold. Libraries have short cuts for most of them."""
    if dtype == "bool":
        return {"ordinary": True, "zero": False}
    if dt.is_integer(dtype):
        least, greatest = dt.bounds(dtype)
        signed = {"minus one": -1, "negative": -2, "least": least} if least else {}
        return {
            "ordinary": 3,
            "zero": 0,
            "one": 1,
            "two": 2,
            "power of two": 4,
            "greatest": greatest,
            **signed,
        }
    real = {
        "ordinary": as_scalar(0.7, dtype),
        "zero": 0.0,
        "one": 1.0,
        "two": 2,
        "half": 0.5,
        "minus one": -1,
        "negative": -1.5,
    }
    real |= {
        "minus zero": -0.0,
        "whole": 3.0,
        "large integer": 2 ** min(40, dt.max_exponent(dtype)),
        "greatest": dt.largest(dtype),
    }
    real |= {"infinity": math.inf, "minus infinity": -math.inf, "nan": math.nan}
    return {**real, "ordinary": complex(0.1, -1.3), "real": 0.7} if dt.is_complex(dtype) else real


@cache
def _drawn_scalars(dtype: str) -> st.SearchStrategy[Any]:
    real = dt.real_of(dtype)
    if dt.is_integer(dtype):
        return ELEMENTS["any"].map(lambda value: fitted(value, dtype))
    floats = ELEMENTS["any"].map(lambda value: float(np.array(fitted(value, real), real)))
    return st.booleans() if dtype == "bool" else floats


SCALARS = Factor(scalar_classes, _drawn_scalars, "values")
