"""Factors for the layout of an operand: the named ones, and any view of the kinds that the library has."""

from collections.abc import Callable, Collection, Iterable
from functools import cache
from itertools import product
from typing import Any

from hypothesis import strategies as st

from ..inputs.layouts import LAYOUTS, AnyLayout, repeats
from ..inputs.views import Slicing, View
from .factors import Factor

# The steps that a library can take if it has this layout. Repeats are weights.
_STEPS = {"strided": (1, 1, 1, 2, 2, 3), "reversed": (-1, -1, -2), "broadcast": (0, 0)}
_MARGINS = ((0, 0), (0, 0), (1, 0), (0, 1), (2, 1))
_ORDERS = st.integers(-1, 5038)


@cache
def views(names: frozenset[str]) -> st.SearchStrategy[View] | None:
    """Any order of axes, step, sign, offset and repetition that these layouts have."""
    steps = [step for name, own in _STEPS.items() if name in names for step in own]
    if not (steps or "transposed" in names):
        return None
    can_slice = "strided" in names
    choices = product((-1, 0, -2, 1), steps or [1], _MARGINS if can_slice else _MARGINS[:1])
    slicings = st.sampled_from([Slicing(axis, step, *margins) for axis, step, margins in choices])
    orders = _ORDERS if "transposed" in names else st.just(0)
    units = st.sampled_from([1, 1, 0, 7] if can_slice else [1])
    # Fast paths ask for almost plain layouts, so most views differ from the plain one in a single way.
    return st.one_of(
        st.builds(View, order=orders, unit_step=units),
        st.builds(View, st.tuples(slicings)),
        st.builds(
            View,
            st.lists(slicings, max_size=3).map(tuple),
            st.just(0) | orders,
            st.sampled_from([False, False, can_slice]),
            units,
        ),
    )


def _plainer(layout: AnyLayout) -> Iterable[AnyLayout]:
    return layout.plainer() if isinstance(layout, View) else ()


@cache
def _factor(names: tuple[str, ...], drawn: frozenset[str]) -> Factor:
    minor = frozenset(name for name in names if name in LAYOUTS) - {"plain", "strided", "transposed"}
    return Factor({name: name for name in names}, views(drawn), "layout", minor=minor, smaller=_plainer)


def layout_factor(run: Any, planned: Collection[str] | None = None, *, writable: bool = False) -> Factor:
    """Those of these names that the library has, by default all. Draws are from all its views."""
    usable = [name for name in run.layouts if not (writable and repeats(name))]
    return _factor(tuple(name for name in usable if planned is None or name in planned), frozenset(usable))


def only_layouts(run: Any, names: Collection[str], *, writable: bool = False) -> Factor:
    """As `layout_factor`, but draws too have only what these layouts have."""
    kept = tuple(layout_factor(run, names, writable=writable).fitting({}))
    return _factor(kept, frozenset(kept))


def layouts(*planned: str, writable: bool = False) -> Callable[[Any], Factor]:
    """For an operand whose shape the check works out. The plan has the plain layout and these."""
    return lambda run: layout_factor(run, ("plain", *planned), writable=writable)
