"""Picks the planned points that are made again in a sequence of calls."""

from collections.abc import Collection, Iterator, Mapping
from itertools import product

from ..programs.sequences import CallSequence, Trait
from .factors import Point, Space
from .planner import Budget, base_cases, is_costly

_POINTS_FOR_EACH = 100  # a sequence costs about as much as three calls
_CANDIDATES, _MOST_SHARED = 3, 8
Tried = list[tuple[Point, Collection[Trait]]]


def _plain(space: Space) -> Iterator[list[Point]]:
    """The plainest call in each kind of dtype, since some sequences need one kind. Once for each `copy`."""
    by_kind: dict[tuple[str, ...], Point] = {}
    for point in base_cases(space):
        by_kind.setdefault(tuple(point.classes[name][0] for name in space.having("dtype")[:1]), point)
    for change in [{"copy": each} for each in space.classes.get("copy", ())] or [{}]:
        yield [varied for point in by_kind.values() if (varied := space.varied(point, change))]


def _is_telling(space: Space, point: Point) -> bool:
    masked = any(point.classes[name] in factor.degenerate for name, factor in space.factors.items())
    return not masked and not is_costly(space, point)


def _each_argument(space: Space, points: list[Point]) -> Iterator[Point]:
    met: set[tuple[str, str]] = set()
    for point in points:
        if not met >= (classes := {(name, point.classes[name]) for name in space.having("argument")}):
            met |= classes
            yield point


def _having(trait: Trait, tried: Tried, telling: Tried) -> list[list[Point]]:
    if trait == "shared memory":  # it is rare, and all but a failure
        return [[point] for point, traits in tried if trait in traits][:_MOST_SHARED]
    having = [point for point, traits in telling if trait in traits]
    # Dtypes differ in what a scalar does to them.
    turns = [having, having[::-1]] if trait in ("a float", "a zero") else [having]
    return [points[:_CANDIDATES] for points in turns]


def replays(
    space: Space,
    budget: Budget,
    sequences: Mapping[str, CallSequence],
    tried: Tried,
    is_main: bool,
    judged: Collection[str],
) -> Iterator[tuple[str, list[Point]]]:
    """Sequences by name, each with points of which it takes the first that it fits.

    An API's main check meets each sequence in a plain call. Any check meets more, in step with its plan.
    `judged` holds the clauses that the sequences so far were for, and grows as they are tried.
    """
    names = [name for name, each in sequences.items() if not (budget.avoids_new_calls and each.new_calls)]
    if is_main:
        for points, name in product(_plain(space), names):
            if not (budget.single_dtypes and sequences[name].clause in judged):
                yield name, points
    telling = [
        (point, traits)
        for point, traits in tried
        if not budget.avoids_new_calls and _is_telling(space, point)
    ]
    for name in names:
        for trait in sequences[name].traits:
            yield from ((name, points) for points in _having(trait, tried, telling))
        if is_main and sequences[name].meets_arguments:
            yield from ((name, [point]) for point in _each_argument(space, [point for point, _ in telling]))
    for turn in range(0 if budget.avoids_new_calls or not names else len(tried) // _POINTS_FOR_EACH):
        # Steps of a prime spread the turns over the plan, whose neighbours are much alike.
        numbers = range(turn * _CANDIDATES, (turn + 1) * _CANDIDATES)
        yield names[(turn + len(tried)) % len(names)], [tried[n * 7919 % len(tried)][0] for n in numbers]
