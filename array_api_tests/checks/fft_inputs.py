"""The signals that Fourier transforms meet, and the axes and lengths that they are taken over."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from hypothesis import strategies as st

from ..inputs.arrays import Data, Shape
from ..spaces import sizes
from ..spaces.factors import Classes, Factor
from ..spaces.keywords import OMITTED, axes, every_tuple, keyword, some_axes
from ..spaces.values import MODERATE_VALUES, Pattern, Size, distinct

_SMALL: dict[str, Shape] = {
    "rank 3": (3, 5, 6),
    "prime": (7,),
    "empty batch": (0, 4),
    "power of two": (2, 64),  # it often has a kernel of its own
    "rank 5": (2, 1, 3, 2, 4),
    "odd": (9, 15),
    "even": (12,),
    "two": (2,),
    "one": (3, 1),
    "long rank 3": (9, 16, 8),
    "256": (256,),
    "2**11": (2048,),
}
_LARGE: dict[str, Shape] = {
    "long prime": (1031,),
    "2**12": (2, 4096),
    "columns past 2**12": (4099, 3),
    "2**16": (65536,),
}
SIGNAL_SHAPES = Factor(
    _SMALL | _LARGE,
    sizes.shapes(600, (1, 1, 2, 2, 2, 3, 3, 4), empty=False),
    "shape",
    costly=dict.fromkeys(_LARGE, 0) | {"2**16": 2},
    minor=frozenset(list(_SMALL)[5:]),
    degenerate=frozenset(["empty batch", "one"]),
    smaller=sizes.smaller_shapes,
)


def impulses(dtype: str, size: Size, seed: int) -> Data:
    lanes, count = np.zeros(size, dtype), math.prod(size)
    if count:
        lanes.flat[[1 % count, count // 5, count // 3, count * 7 // 8, -1]] = distinct(dtype, (1, 5), seed)[0]
    return lanes


_IMPULSES = Pattern(impulses)
SIGNAL_VALUES = MODERATE_VALUES.only("distinct", "constant", "small").plus({"impulses": _IMPULSES})


def is_cheap(shape: Shape, values: Pattern) -> bool:
    """A rule: of a very long signal, only a few impulses have a transform that is quick to sum."""
    return max(shape) < 2048 or values is _IMPULSES


def transformed(shape: Shape, axis: Any, many: bool) -> list[int]:
    """The axes that `axis=`, or if `many` then `axes=`, names."""
    if axis in (OMITTED, None):
        return list(range(len(shape))) if many else [-1]
    return list(axis) if many else [axis]


def _lengths(shape: Shape, axis: Any) -> Classes:
    side = shape[transformed(shape, axis, False)[0]]
    lengths = {"longer": side + 3, "shorter": side - 1, "same": side, "twice": 2 * side, "None": None}
    lengths |= {"half": side // 2, "one": 1, "next power of two": 1 << side.bit_length()}
    return {name: n for name, n in lengths.items() if n != 0}


def _many_axes(shape: Shape) -> Classes:
    rank = len(shape)
    named: dict[str, Any] = {"first": (0,), "None": None, "list of all": list(range(rank))}
    named |= {"unordered": (-1, 0), "last two": (-2, -1), "last": (rank - 1,)} if rank > 1 else {}
    return named | ({"inner": (-2,), "rotated": (1, 2, 0)} if rank > 2 else {})


def _many_lengths(shape: Shape, axis: Any) -> Classes:
    if axis in (OMITTED, None):
        return {"None": None}
    sides = [shape[each] for each in axis]
    lengths = {
        "shorter and longer": tuple(max(side + (3 if i % 2 else -1), 1) for i, side in enumerate(sides)),
        "longer list": [side + 1 for side in sides],
        "None": None,
        "same": tuple(sides),
        "half": tuple(side // 2 or 1 for side in sides),
    }
    whole = {
        "whole first": (-1, *(side + 1 for side in sides[1:])),
        "whole last": (*[4] * len(sides[1:]), -1),
    }
    return lengths | (whole if 0 not in shape and max(shape) < 2048 else {})


def _drawn_lengths(axis: Any) -> st.SearchStrategy[Any]:
    return st.none() if axis in (OMITTED, None) else st.tuples(*[st.integers(1, 12)] * len(axis))


def _drawn_axes(shape: Shape) -> st.SearchStrategy[Any]:
    return st.integers(1, len(shape)).flatmap(partial(some_axes, len(shape)))


# The keywords n, axes and s. Whichever keyword names the axes, its factor is `axis`.
LENGTH = replace(
    keyword(_lengths, st.integers(1, 12) | sizes.long_sides(130)),
    minor=frozenset(["same", "twice", "half", "next power of two"]),
)
MANY_AXES = replace(
    keyword(_many_axes, _drawn_axes, "axes"),
    minor=frozenset(["list of all", "rotated"]),
    every=lambda rank: every_tuple(rank, range(1, rank + 1)),
)
MANY_LENGTHS = replace(
    keyword(_many_lengths, _drawn_lengths), minor=frozenset(["same", "half", "whole last"])
)
NORMS = keyword(["ortho", "forward", "backward"])

# A shift by half is its own inverse along an even axis, so the plainest shape has odd ones.
SHIFTED_SHAPES = replace(
    SIGNAL_SHAPES.without("2**12", "2**11", "256", "even").plus({"0-d": ()}),
    degenerate=SIGNAL_SHAPES.degenerate | {"0-d"},
)
SHIFTED_AXES = replace(
    keyword(axes(tuples=True, none=True).such_that(lambda axis: axis != ()), name="axes").changed(
        lambda classes: {**classes, **({"list": [0]} if "first" in classes else {})}
    ),
    minor=axes(tuples=True).minor | {"negative last", "inner", "list"},
)
WINDOWS = Factor(
    {"odd": 11, "even": 14, "one": 1, "two": 2, "power of two": 64, "long": 1031, "past 2**16": 65539},
    st.integers(1, 9) | sizes.long_sides(2**12),
    costly={"past 2**16": 2},
    minor=frozenset(["two", "power of two", "long"]),
)
SPACINGS = replace(
    keyword(
        {"ordinary": 0.3, "one": 1.0, "large": 250.0, "negative": -0.7, "tiny": 1e-9}, st.floats(1e-3, 1e3)
    ),
    minor=frozenset(["large", "tiny"]),
)
