"""Sweeps that take an operand through every binade of ordinary values, a decade or less to a call."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from hypothesis import strategies as st

from ..inputs import dtypes as dt
from ..inputs import magnitudes
from ..inputs.arrays import Data
from ..inputs.magnitudes import decade_name, decades, signs, sizes
from ..inputs.matrices import Kind
from .factors import Factor, Sweep, Swept
from .values import Pattern, Size, distinct


@dataclass(frozen=True)
class Decade:
    """The fill of an array whose values are all of one decade and, unless `sign` is 0, of one sign."""

    decade: int
    sign: int = 0

    def __call__(self, dtype: str, size: Size, seed: int) -> Data:
        if not (held := decades(dtype)):
            return distinct(dtype, size, seed)
        decade = held[(self.decade - held[0]) % len(held)]  # a drawn one is for no dtype
        return magnitudes.in_decade(dtype, decade, self.sign if self.sign in signs(dtype) else 0, size, seed)


MIXED = Pattern(magnitudes.in_every_decade)


def is_swept(values: Pattern) -> bool:
    return values is MIXED or isinstance(values.fill, Decade)


def _mixed(dtype: str) -> Swept:
    return {"mixed": [MIXED]} if decades(dtype) else {}


@cache
def _both_signs(dtype: str) -> Swept:
    return {**{decade_name(d): [Pattern(Decade(d))] for d in decades(dtype)}, **_mixed(dtype)}


def by_sign_and_decade(dtype: str, make: Callable[[int, int], Sequence[Any]]) -> Swept:
    return {decade_name(d, sign): make(d, sign) for sign in signs(dtype) for d in decades(dtype)}


@cache
def _one_sign(dtype: str) -> Swept:
    return {**by_sign_and_decade(dtype, lambda d, sign: [Pattern(Decade(d, sign))]), **_mixed(dtype)}


@cache
def _matrices(dtype: str) -> Swept:
    """One matrix at four sizes to a decade, so that each of its elements passes through every binade."""
    return {decade_name(d): [Kind(size=size) for size in sizes(dtype, d)] for d in decades(dtype)}


@cache
def scalars_by_decade(dtype: str) -> Swept:
    def scalars(decade: int, sign: int) -> list[Any]:
        held = np.array([sign * size for size in sizes(dtype, decade)], dt.real_of(dtype)).tolist()
        return [*map(complex, held, held[::-1])] if dt.is_complex(dtype) else list(held)

    return by_sign_and_decade(dtype, scalars)


BY_DECADE = Sweep(_both_signs)
# For a result that one element decides, or that has room for only a few.
BY_SIGN_AND_DECADE = Sweep(_one_sign)
# For a long array whose elements have nothing to do with each other.
AT_ONCE = Sweep(_mixed)
MATRICES = Sweep(_matrices)
SCALARS = Sweep(scalars_by_decade)
FLOATS = Sweep(lambda: scalars_by_decade("float32"))  # for a space with no dtype
_DRAWN_SIGNS = {BY_DECADE: [0], BY_SIGN_AND_DECADE: [1, -1]}


@cache
def _or_a_decade(values: st.SearchStrategy[Any], sweep: Sweep) -> st.SearchStrategy[Any]:
    decade = st.integers(magnitudes.DECADES[0], magnitudes.DECADES[-1])
    return values | st.builds(Decade, decade, st.sampled_from(_DRAWN_SIGNS[sweep])).map(Pattern)


def swept(factor: Factor, sweep: Sweep = BY_DECADE, name: str = "magnitude") -> Factor:
    """The factor with a sweep, and draws from each decade. Sweeps of one name move together."""
    draw = factor.draw
    if isinstance(draw, st.SearchStrategy) and sweep in _DRAWN_SIGNS:
        draw = _or_a_decade(draw, sweep)
    return replace(factor, draw=draw, sweep=replace(sweep, name=name))
