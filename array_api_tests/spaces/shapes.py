"""Shapes and sizes, and the shapes that an operand may have beside another."""

import math
from dataclasses import replace

from hypothesis import strategies as st

from ..inputs.arrays import Shape
from . import sizes
from .factors import Classes, Factor

# Few shapes, and the same for every check, because some libraries compile for each one.
_SMALL: dict[str, Shape] = {
    "matrix": (4, 6),
    "vector": (5,),
    "0-d": (),
    "rank 3": (2, 3, 4),
    "rank 5": (2, 3, 2, 1, 3),
    "empty inner axis": (2, 0, 3),
    "empty leading axis": (0, 2),
    "long": (1031,),  # prime, and past a vector's width and most block sizes
    "empty vector": (0,),
    "one element": (1,),
    "axis of one": (3, 1),
    "2x2": (2, 2),
    "equal sides": (3, 3, 3),
    "rank 7": (2, 1, 2, 2, 1, 2, 3),
    "long rank 3": (4, 2, 128),
    "past 32": (37, 37),  # a tile or a vector fits along either axis, with some left over
}
_LARGE: dict[str, Shape] = {
    "past 2**12": (4099,),
    "2**13": (8192,),
    "rows past 2**12": (3, 4099),
    "columns past 2**12": (4099, 3),
    "past 2**16": (65539,),
    "rows past 2**16": (2, 65539),
    "columns past 2**16": (65539, 2),
    "square past 2**16": (260, 256),
    "past 2**18": (262147,),
    "columns past 2**18": (262147, 2),
}

SHAPES = Factor(
    {**_SMALL, **_LARGE},
    sizes.shapes(),
    "shape",
    costly={name: (max(shape) > 2**18) + (math.prod(shape) > 2**16) for name, shape in _LARGE.items()},
    minor=frozenset([*list(_SMALL)[8:], *_LARGE]) - {"past 2**12", "past 2**16"},
    degenerate=frozenset(name for name, shape in _SMALL.items() if math.prod(shape) < 2),
    roomy=("past 32", "long"),
    smaller=sizes.smaller_shapes,
)
# For a function that treats every element alike. Its plainest shape has room for many values.
ELEMENT_SHAPES = SHAPES.only(
    "long", "vector", "matrix", "0-d", "rank 5", "empty inner axis", "one element", "axis of one",
    "long rank 3", "past 32", "past 2**12", "past 2**16", "square past 2**16", "past 2**18",
)  # fmt: skip
SMALL_SHAPES = replace(SHAPES.without(*_LARGE), draw=sizes.shapes(1031))
# For a clause that has little to do with the shape.
FEW_SHAPES = SMALL_SHAPES.only("matrix", "0-d", "empty inner axis", "long", "rank 7", "long rank 3")


def _partners(shape: Shape) -> Classes:
    partners: dict[str, Shape] = {"same": shape}
    if shape:
        partners |= {"0-d": (), "one element": (1,) * len(shape)}
    if len(shape) > 1:
        partners |= {"row": shape[-1:], "column": (*shape[:-1], 1)}
    if len(shape) < 7 and math.prod(shape) <= 2**13:
        partners["crossed"] = (2, *(3 if side == 1 else 1 for side in shape))
    return partners


_PICKS = st.tuples(st.integers(0, 4**8 - 1), st.integers(-3, 4))


def _drawn_partners(shape: Shape) -> st.SearchStrategy[Shape]:
    """One number picks for all the axes, so that no strategy has to be built for each."""

    def partner(drawn: tuple[int, int]) -> Shape:
        wider = (1, 2, 3, 0) if math.prod(shape) <= 2**10 else (1,) * 4
        picks = [drawn[0] >> 2 * axis & 3 for axis in range(len(shape))]
        sides = [wider[n] if side == 1 else side if n else 1 for n, side in zip(picks, shape, strict=True)]
        return tuple(sides[max(drawn[1], 0) :])

    return _PICKS.map(partner)


# The shapes that broadcast with `shape`.
PARTNER_SHAPES = Factor(_partners, _drawn_partners, "shape", minor=frozenset(["one element", "column"]))
