"""The points of a space beyond its plan: a strategy for any of them, and the small domains in full."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from hypothesis import reject
from hypothesis import strategies as st

from .factors import DRAWN, Factor, Point, Role, Space
from .planner import Budget, base_cases, is_costly, plan

# How often in eight a factor is plain, as fast paths need most to be, and how often its strategy is asked.
# Otherwise it is in any class.
_EIGHTHS: dict[Role, tuple[int, int]] = {
    "dtype": (0, 0), "shape": (0, 7), "layout": (2, 5), "values": (2, 3), "argument": (2, 4),
}  # fmt: skip
_FULL_SHARE, _LEAST_SHARE = 300, 40
# By rank. No two sides are equal, so that an axis in the wrong place shows.
_SHAPES = ((5,), (4, 6), (2, 3, 4), (2, 3, 4, 5))


def draws_for(space: Space, budget: Budget) -> int:
    """A space gets draws in step with its plan, up to the budget's. With no strategy it may need none."""
    free = space.names if budget.draws_calls else space.having("values")
    has_more = sum(len(space.classes[name]) > 1 for name in free) > budget.strength
    if not (has_more or any(space.factors[name].draw is not None for name in free)):
        return 0
    share = min(max(len(plan(space, budget)) / _FULL_SHARE, 1 / _LEAST_SHARE), 1)
    return -int(-budget.examples * share // 1)


def points(space: Space, budget: Budget) -> st.SearchStrategy[Point]:
    """Any point of the space or, if the budget affords no new calls, a planned call with any values."""
    calls = [] if budget.draws_calls else [p for p in plan(space, budget) if not is_costly(space, p)]
    return _point(space, calls)


@st.composite
def _point(draw: st.DrawFn, space: Space, calls: Sequence[Point]) -> Point:
    fixed = calls[draw(st.integers(0, len(calls) - 1))] if calls else None
    classes, values = dict[str, str](), dict[str, Any]()
    # Two bytes for each factor, in one draw, because every draw is dear. Zero is the plainest class.
    picks = draw(st.binary(min_size=2 * len(space.names), max_size=2 * len(space.names)))
    for (name, factor), way, pick in zip(space.factors.items(), picks[::2], picks[1::2], strict=True):
        is_free = not fixed or factor.role == "values"
        plain, drawn = _EIGHTHS[factor.role]
        pick = 0 if way % 8 < plain else pick
        if is_free and factor.draw is not None and plain <= way % 8 < plain + drawn:
            classes[name], values[name] = DRAWN, draw(factor.strategy(values))  # type: ignore[arg-type]
            if space.permits(name, values):
                continue
        fitting = factor.fitting(values)
        names = _worth_picking(factor, [*fitting], way) if is_free else [fixed.classes[name]]  # type: ignore[union-attr]
        for turn in range(len(names)):
            classes[name] = each = names[(pick + turn) % len(names)]
            if each in fitting:
                values[name] = fitting[each]
                if space.permits(name, values):
                    break
        else:
            reject()
    return Point(classes, values)


def _worth_picking(factor: Factor, names: list[str], way: int) -> list[str]:
    """Half of the draws keep out of the classes that would hide what was drawn for the other factors."""
    affordable = [each for each in names if each not in factor.costly]
    return [each for each in affordable if way < 128 or each not in factor.degenerate] or affordable


@lru_cache(maxsize=16)
def enumerated(space: Space) -> list[Point]:
    """Every value of each small domain at each rank up to 4. The dtypes take turns, and all else is plain."""
    small = {name: factor.every for name, factor in space.factors.items() if factor.every}
    bases = base_cases(space) if "shape" in space.factors else []
    found: list[Point] = []
    for shape in _SHAPES if small and bases else ():
        for name, every in small.items():
            for value in every(len(shape)):
                found += _in_any_dtype(space, bases, len(found), shape, name, value)
    return found


def _in_any_dtype(
    space: Space, bases: Sequence[Point], turn: int, shape: tuple[int, ...], name: str, value: Any
) -> Iterator[Point]:
    factor, base = space.factors["shape"], bases[turn % len(bases)]
    ranks = {len(each) for each in factor.fitting(base.values).values()}
    if factor.draw is not None and min(ranks) <= len(shape) <= max(ranks):
        yield from filter(None, [space.varied(base, {}, {"shape": shape, name: value})])
