"""Results as terminal text."""

import textwrap
from collections.abc import Iterable, Sequence

from ..spec import LEVELS
from .conditions import Condition
from .kinds import condition_text, unsized
from .model import Failure, Result
from .scores import ApiScore, Score

_LISTED = 6


def few(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def dtype_list(failures: Sequence[Failure], limit: int = _LISTED) -> str:
    return few(
        list(dict.fromkeys(" & ".join(failure.dtypes) for failure in failures if failure.dtypes)), limit
    )


def _by_condition(failures: Iterable[Failure]) -> list[list[Failure]]:
    """The failures of one kind and condition together. Near misses are one kind, whatever their size."""
    groups: dict[tuple[str, str], list[Failure]] = {}
    for failure in failures:
        groups.setdefault((unsized(failure.kind), condition_text(failure.when)), []).append(failure)
    return list(groups.values())


def kind_and_condition(failure: Failure) -> str:
    return f"{failure.kind}, {Condition.of(failure).phrase or 'with no condition found'}"


def failure_text(result: Result) -> str:
    """A failed result in full, with one reproducer. Its other kinds and conditions get a line each."""
    groups = _by_condition(
        [failure for failure in result.failures if not failure.expected] or result.failures
    )
    failures, *others = sorted(groups, key=lambda group: min(map(Failure.plainness, group)))
    shown = min(failures, key=Failure.plainness)
    lines = [
        f"{result.id} {result.outcome} ({result.level}){', at an edge' if shown.edge else ''}",
        *textwrap.indent(shown.message, "  ").splitlines(),
    ]
    lines += [f"  required: {result.clause}", f"  see:      {result.link} (the line above is in our words)"]
    if dtypes := dtype_list(failures, 24):
        lines.append(f"  dtypes:   {dtypes}")
    for group in others:
        dtypes = f" ({dtype_list(group)})" if group[0].dtypes else ""
        lines.append(f"  also:     {kind_and_condition(group[0])}{dtypes}")
    return "\n".join([*lines, "  reproducer:", "", textwrap.indent(shown.repro, "    ")])


def score_lines(results: Sequence[Result], is_whole: bool = True) -> Iterable[str]:
    """Without `is_whole` some checks gave no result, so no API is known to conform."""
    apis = ApiScore.of(results)
    if apis.total and is_whole:
        yield f"{'APIs':<10} {apis.ordinary:>4} of {apis.total:<4} work on ordinary inputs"
        yield f"{'APIs':<10} {apis.full:>4} of {apis.total:<4} conform in full"
        if apis.untested:
            yield f"{'APIs':<10} {apis.untested:>4} more are not tested beyond their signature"
    for level in LEVELS:
        if of_level := [result for result in results if result.level == level]:
            score = Score.of(of_level)
            known = f" ({score.expected} known)" if score.expected else ""
            rest = f"{score.failed} failed{known}, {score.blocked} blocked; {score.skipped} skipped"
            yield f"{level:<10} {score.passed:>4} of {score.applicable:<4} hold   {rest}"
