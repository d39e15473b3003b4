"""Makes a failing case smaller, for its reproducer."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

from .case import Case
from .judge import Judge
from .records import Finding

T = TypeVar("T")
S = TypeVar("S")


def shrink(
    failing: T, smaller: Callable[[T], Iterable[S]], fails: Callable[[S], T | None], *, repeats: bool = True
) -> T:
    """Take the first smaller form that still fails, and with `repeats` go on from there."""
    while found := next(filter(None, map(fails, smaller(failing))), None):
        failing = found
        if not repeats:
            break
    return failing


def smaller_cases(finding: Finding, most: int | None = None) -> Iterator[Case]:
    smaller = finding.case.smaller
    return islice(smaller(finding.judged, finding.outcome) if smaller else (), most)


def shrunk(judge: Judge, finding: Finding) -> Finding:
    """A case lists all its smaller forms, the best first, so one round is enough."""
    return shrink(
        finding,
        lambda each: enumerate(smaller_cases(each, judge.budget.reductions)),
        lambda numbered: judge.again(finding, numbered[1], str(numbered[0])),
        repeats=False,
    )
