"""Picks the planned points that are made again in a sequence of calls."""

from collections.abc import Iterator, Sequence

from .factors import Point, Space
from .planner import Budget, openings, plan

_POINTS_FOR_EACH = 20  # a sequence costs about as much as three calls
_CANDIDATES = 3


def replays(
    space: Space, budget: Budget, names: Sequence[str], is_main: bool
) -> Iterator[tuple[str, list[Point]]]:
    """Sequences by name, each with points of which it takes the first that it fits.

    An API's main check meets each sequence in a plain call. Any check meets more, in step with its plan.
    """
    if is_main:
        # Some sequences need a complex dtype, or a call that is small enough to write row by row.
        by_kind = {
            tuple(point.classes[name][0] for name in space.having("dtype")[:1]): point
            for point in openings(space)[::-1]
        }
        plain = [*openings(space)[:1], *(point for point in openings(space)[1:] if point in by_kind.values())]
        yield from ((name, plain) for name in names)
    points = plan(space, budget)
    if names and not budget.frugal:
        for turn in range(len(points) // _POINTS_FOR_EACH):
            # Steps of a prime spread the turns over the plan, whose neighbours are much alike.
            chosen = [
                points[(turn * _CANDIDATES + number) * 7919 % len(points)] for number in range(_CANDIDATES)
            ]
            yield names[(turn + len(points)) % len(names)], chosen
