"""The points of a space beyond its plan: draws from each whole domain, and the small domains in full."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, islice
from random import Random
from typing import Any

from .examples import example
from .factors import DRAWN, Factor, Point, Role, Space
from .planner import Budget, base_cases, is_costly, plan

# How often a factor that is not plain has its strategy asked. Otherwise it is in any class.
_DRAWN: dict[Role, float] = {"dtype": 0.75, "shape": 0.875, "layout": 0.875, "values": 0.5, "argument": 0.75}
# Fast paths need most factors plain, and other faults need several that are not. So points differ in how
# often a layout or an argument is plain.
_PLAINNESS = (0.125, 0.25, 0.375, 0.75)
_TRIES = 3  # for each point, since the rules of a space reject some
_FULL_SHARE, _LEAST_SHARE = 250, 20
# By rank. No two sides are equal, so that an axis in the wrong place shows.
_SHAPES = ((5,), (4, 6), (2, 3, 4), (2, 3, 4, 5))


def draws_for(space: Space, budget: Budget) -> int:
    """A space gets draws in step with its plan, up to the budget's. With no strategy it may need none."""
    free = space.names if budget.draws_calls else space.having("values")
    has_more = sum(len(space.classes[name]) > 1 for name in free) > budget.strength
    if not (has_more or any(space.factors[name].draw is not None for name in free)):
        return 0
    if budget.drawn_calls:  # some draws give no program
        return min(budget.drawn_calls * 3 // 2 + 1, budget.examples)
    share = min(max(len(plan(space, budget)) / _FULL_SHARE, 1 / _LEAST_SHARE), 1)
    return math.ceil(budget.examples * budget.drawn_share * share)


@lru_cache(maxsize=256)
def drawn(space: Space, budget: Budget, seed: int, label: str) -> list[Point]:
    """Any points of the space or, if the budget affords no new calls, planned calls with any values."""
    count, drawer = draws_for(space, budget), _Drawer(space, budget, seed, label)
    own = list(islice(filter(None, (drawer.point() for _ in range(_TRIES * count))), count))
    if budget.includes is None:
        return own
    lesser = replace(budget.includes, examples=min(budget.includes.examples, budget.examples))
    return [*drawn(space, lesser, seed, label), *own]


class _Drawer:
    def __init__(self, space: Space, budget: Budget, seed: int, label: str) -> None:
        self._space, self._seed, self._random = space, seed, Random(f"{seed} {label}")
        self._examples = 2 * budget.examples  # of each strategy
        self._calls = (
            [] if budget.draws_calls else [p for p in plan(space, budget) if not is_costly(space, p)]
        )

    def point(self) -> Point | None:
        random, classes, values = self._random, dict[str, str](), dict[str, Any]()
        call = random.choice(self._calls) if self._calls else None
        plainness = {
            "layout": random.choice(_PLAINNESS),
            "argument": random.choice(_PLAINNESS),
            "values": 0.25,
        }
        for name, factor in self._space.factors.items():
            if call and factor.role != "values":
                options = self._of_classes(factor, values, call.classes[name])
            elif random.random() < plainness.get(factor.role, 0):
                options = iter(factor.fitting(values).items())
            else:
                options = chain(self._of_strategy(factor, values), self._of_classes(factor, values))
            for each, value in options:
                classes[name], values[name] = each, value
                if each not in factor.costly and self._space.permits(name, values):
                    break
            else:
                return None
        return Point(classes, values)

    def _of_strategy(self, factor: Factor, values: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
        if factor.draw is not None and self._random.random() < _DRAWN[factor.role]:
            for value in example(factor.strategy(values), self._seed, self._random.randrange(self._examples)):
                yield DRAWN, value

    def _of_classes(
        self, factor: Factor, values: Mapping[str, Any], only: str = ""
    ) -> Iterator[tuple[str, Any]]:
        """In any order. Half of the time, those that would hide what the other factors do come last."""
        classes = [each for each in factor.fitting(values).items() if only in ("", each[0])]
        self._random.shuffle(classes)
        if self._random.random() < 0.5:
            classes.sort(key=lambda each: each[0] in factor.degenerate)
        yield from classes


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
