"""Hypothesis strategies for the host values that checks draw. Each shrinks toward its simplest value."""

from collections.abc import Sequence

from hypothesis import strategies as st

from ..spaces.sweeps import SHAPES, Blueprint
from .arrays import VIEWS, Shape

seeds = st.integers(0, 2**32 - 1)
layouts = st.sampled_from(["plain", *VIEWS])
copy_values = st.sampled_from([{}, {"copy": True}, {"copy": False}, {"copy": None}])


def shapes(min_rank: int = 0, max_rank: int = 5, *, empty: bool = True) -> st.SearchStrategy[Shape]:
    """Shapes from the shared pool, which a compiling library has already seen."""
    return st.sampled_from([s for s in SHAPES if min_rank <= len(s) <= max_rank and (empty or 0 not in s)])


def small_shapes(min_rank: int = 0, max_rank: int = 5, *, empty: bool = True) -> st.SearchStrategy[Shape]:
    """Any shape with short sides, for functions whose logic depends on the shape."""
    sides = st.sampled_from([1, 2, 3, 4, 0] if empty else [1, 2, 3, 4])
    return st.lists(sides, min_size=min_rank, max_size=max_rank).map(tuple)


def axes(rank: int) -> st.SearchStrategy[int]:
    return st.integers(-rank, rank - 1)


def arrays(
    shape: st.SearchStrategy[Shape] | None = None, fills: Sequence[str] = ("positions", "anything")
) -> st.SearchStrategy[Blueprint]:
    parts = st.tuples(shapes() if shape is None else shape, layouts, st.sampled_from(fills), seeds)
    return parts.map(lambda drawn: Blueprint(*drawn))
