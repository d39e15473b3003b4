"""Picks the planned points that are made again in a sequence of calls."""

from collections.abc import Iterator, Sequence

from .factors import Point, Space
from .planner import Budget, openings, plan

_POINTS_FOR_EACH = 20  # a sequence costs about as much as three calls
_CANDIDATES = 3


def _plain(space: Space) -> Iterator[list[Point]]:
    """The plainest call in each kind of dtype, since some sequences need one kind. Once for each `copy`."""
    by_kind: dict[tuple[str, ...], Point] = {}
    for point in openings(space):
        by_kind.setdefault(tuple(point.classes[name][0] for name in space.having("dtype")[:1]), point)
    for change in [{"copy": each} for each in space.classes.get("copy", ())] or [{}]:
        yield [varied for point in by_kind.values() if (varied := space.varied(point, change))]


def replays(
    space: Space, budget: Budget, names: Sequence[str], is_main: bool
) -> Iterator[tuple[str, list[Point]]]:
    """Sequences by name, each with points of which it takes the first that it fits.

    An API's main check meets each sequence in a plain call. Any check meets more, in step with its plan.
    """
    if is_main:
        yield from ((name, points) for points in _plain(space) for name in names)
    points = plan(space, budget)
    if names and not budget.frugal:
        for turn in range(len(points) // _POINTS_FOR_EACH):
            # Steps of a prime spread the turns over the plan, whose neighbours are much alike.
            chosen = [
                points[(turn * _CANDIDATES + number) * 7919 % len(points)] for number in range(_CANDIDATES)
            ]
            yield names[(turn + len(points)) % len(names)], chosen
