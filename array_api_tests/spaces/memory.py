"""Factors for calls that copy, borrow or move an array's memory without reading it."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from ..inputs import dtypes as dt
from ..inputs.arrays import Array, Shape
from ..inputs.layouts import AnyLayout
from ..inputs.views import View
from ..programs.calls import DType
from .declaring import arrays, filled, partner_dtypes
from .factors import Classes, Factor, Rule
from .keywords import keyword
from .shapes import SHAPES
from .values import ANY_VALUES, Pattern, distinct, patterns

# An axis of one may have any stride, so libraries disagree on whether such arrays are contiguous.
MEMORY_SHAPES = SHAPES.only(
    "matrix", "0-d", "empty inner axis", "long", "empty leading axis", "axis of one", "rank 7", "long rank 3",
    "past 2**12", "square past 2**16", "past 2**18",
)  # fmt: skip
_MATRIX = (4, 6)
_LAZY = ("conjugated", "negated")
_USUAL_VIEWS = ("strided", "reversed", "transposed", "broadcast", *_LAZY)


def _is_telling(dtype: str, shape: Shape, layout: AnyLayout) -> bool:
    usual = layout == "plain" or (shape == _MATRIX and layout in _USUAL_VIEWS)
    return usual or isinstance(layout, View) or dtype in ("uint8", "float32", "complex128")


class _views(arrays):
    """These checks meet every triple of classes, so the rarer views are left to three widths of element."""

    def rules(self, prefix: str, fits: Any) -> list[Rule]:
        return [*super().rules(prefix, fits), _is_telling]


DISTINCT = patterns({"distinct": distinct})
COPIED = _views(shape=MEMORY_SHAPES, values=DISTINCT)
EXACT = ANY_VALUES.only("extremes", "distinct")  # they show a lost range, sign or bit
MOVED = _views(shape=MEMORY_SHAPES, values=EXACT)
# For a clause that has little to do with the array.
SOME = _views(shape=replace(SHAPES.only("matrix", "0-d", "empty inner axis"), draw=None), values=DISTINCT)

# No library compiles anew for it, so even a small budget tries each value on every call.
COPY = replace(keyword([True, False, None]), role="values")
SAME_DTYPE = keyword(lambda dtype: {"same": DType(dtype), "None": None}, name="dtype")
WIDER = partner_dtypes(lambda run, a, b: a != b == run.spec.promote(a, b))
# Some libraries only borrow memory that starts on a 64-byte boundary.
OFFSETS = Factor({"aligned": 0, "unaligned": 16}, role="values")


@dataclass(frozen=True)
class Route:
    start: Any  # a device that holds data
    end: Any
    is_main: bool  # the first route, or one to the host


@cache
def _routes(*listed: Any) -> Factor:
    numbers = range(len(listed))
    pairs = [(a, b) for a in numbers for b in numbers if listed[a].holds_data]
    # A real move comes first, because the plainest calls take the first class.
    pairs.sort(key=lambda pair: (not listed[pair[1]].holds_data, pair[0] == pair[1]))
    main = {*pairs[:1], *((a, b) for a, b in pairs if a != b == pairs[0][0])}
    classes = {f"device {a} to {b}": Route(listed[a], listed[b], (a, b) in main) for a, b in pairs}
    return Factor(classes, is_device=True)


def routes(run: Any) -> Factor:
    return _routes(*run.target.devices)


@cache
def _main_routes(*listed: Any) -> Factor:
    moves = _routes(*listed).such_that(lambda route: route.is_main and route.start is not route.end)
    return moves.changed(
        lambda classes: dict(sorted(classes.items(), key=lambda each: each[1].end is not listed[0]))
    )


def main_routes(run: Any) -> Factor:
    """To the first device that holds data, which is the host where that is listed, and one way from it."""
    return _main_routes(*run.target.devices)


@cache
def _casts(dtypes: tuple[str, ...], ways: int) -> Factor:
    def classes(dtype: str) -> Classes:
        alike = sorted(
            (d for d in dtypes if dt.kind(d) == dt.kind(dtype)), key=lambda d: np.dtype(d).itemsize
        )
        at = alike.index(dtype)
        found = {"none": [dtype], "to a wider dtype": alike[at + 1 :], "to a narrower dtype": alike[:at]}
        return {name: each[-1] for name, each in list(found.items())[:ways] if each}

    return Factor(classes)


def casts(run: Any) -> Factor:
    """The dtype in which an array arrives, as far as the API can cast."""
    return _casts(tuple(run.dtypes()), {"astype": 3, "asarray": 2}.get(run.api.name, 1))


def is_open(dtype: str, route: Route) -> bool:
    return dtype in route.start.dtypes and dtype in route.end.dtypes


def is_worth_moving(shape: Shape, layout: AnyLayout, route: Route) -> bool:
    """Every kind of array takes the main routes, and a plain matrix takes them all."""
    return route.is_main or isinstance(layout, View) or (shape, layout) == (_MATRIX, "plain")


def matrix(dtype: str = "float32") -> Array:
    """For a call in which the array does not matter."""
    return filled(dtype, _MATRIX, Pattern(distinct))


def is_importable(layout: AnyLayout, foreign: bool) -> bool:
    """Foreign memory meets its layouts in `exchange`, so that a crash on one costs a single check.

    An export that forgets a lazy conjugate or sign is the producer's fault, and is found there.
    """
    return layout == "plain" if foreign else layout not in _LAZY
