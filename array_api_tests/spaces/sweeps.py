"""The released way to list cases by hand, as a thin layer over spaces. New checks declare a space."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from hypothesis import strategies as st

from ..cases.arrays import Array, Shape
from ..cases.data import anything, cycled, edges, positions, scattered
from .declaring import Declaration
from .factors import Factor

Parameters = Mapping[str, Any]


def grid(**axes: Iterable[Any]) -> list[Parameters]:
    """Every combination of some parameters."""
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def swept(
    dtypes: Iterable[str | tuple[str, ...]], rows: Sequence[Parameters], draw: st.SearchStrategy[Any] | None
) -> Declaration:
    named = {each if isinstance(each, str) else " & ".join(each): each for each in dtypes}
    numbered = {str(index): row for index, row in enumerate(rows, 1)}
    return Declaration(dtype=Factor(named, role="dtype"), row=Factor(numbered, draw))


@dataclass(frozen=True)
class Blueprint:
    """An array that still lacks its dtype, so that one failing input can be tried in every dtype."""

    shape: Shape
    layout: str = "plain"
    fill: str = "positions"  # or "scattered", "anything", "edges"
    seed: int = 0

    def of(self, dtype: str) -> Array:
        if self.fill == "positions":
            data = positions(dtype, self.shape, 1 + self.seed % 1000)
        elif self.fill == "edges":
            data = cycled(edges(dtype), self.shape)
        else:
            data = {"scattered": scattered, "anything": anything}[self.fill](dtype, self.shape, self.seed)
        return Array(data).viewed(self.layout)


# Few shapes, because some libraries compile for each one. 1031 is prime and past common block sizes.
SHAPES: list[Shape] = [(), (1,), (5,), (0,), (3, 4), (2, 0, 3), (2, 3, 4), (2, 1, 3, 1, 2), (1031,)]

# The sweep for a function that takes any array. Every dtype meets the first entry.
ARRAYS = [
    Blueprint((8, 8), fill="edges"),
    *(Blueprint(shape) for shape in SHAPES),
    Blueprint((5,), "strided"),
    Blueprint((5,), "reversed"),
    Blueprint((3, 4), "transposed"),
    Blueprint((3, 4), "broadcast"),
]
