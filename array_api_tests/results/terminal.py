"""Results as terminal text."""

import textwrap
from collections.abc import Iterable, Sequence

from ..spec import LEVELS
from .kinds import condition_text, unsized
from .model import Failure, Result
from .scores import ApiScore, Score

_LISTED = 6


def few(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def dtype_list(failures: Sequence[Failure], limit: int = _LISTED) -> str:
    return few(
        list(dict.fromkeys(" & ".join(failure.dtypes) for failure in failures if failure.dtypes)), limit
    )


def by_cause(failures: Iterable[Failure]) -> list[list[Failure]]:
    """The failures of one kind and condition together. Near misses are one kind, whatever their size."""
    groups: dict[tuple[str, str], list[Failure]] = {}
    for failure in failures:
        groups.setdefault((unsized(failure.kind), condition_text(failure.when)), []).append(failure)
    return list(groups.values())


def failure_text(result: Result) -> str:
    """A failed result in full, with one reproducer. Its other kinds and conditions get a line each."""
    groups = by_cause([failure for failure in result.failures if not failure.expected] or result.failures)
    failures, *others = sorted(groups, key=lambda group: min(len(failure.repro) for failure in group))
    shown = min(failures, key=lambda failure: len(failure.repro))
    lines = [
        f"{result.id} {result.outcome} ({result.level})",
        *textwrap.indent(shown.message, "  ").splitlines(),
    ]
    lines += [f"  required: {result.clause}", f"  see:      {result.link}"]
    if dtypes := dtype_list(failures, 24):
        lines.append(f"  dtypes:   {dtypes}")
    for group in others:
        dtypes = f" ({dtype_list(group)})" if group[0].dtypes else ""
        lines.append(
            f"  also:     {group[0].kind}, when {condition_text(group[0].when)}{dtypes}".replace(
                "when always", "always"
            )
        )
    return "\n".join([*lines, "  reproducer:", "", textwrap.indent(shown.repro, "    ")])


def score_lines(results: Sequence[Result], is_whole: bool = True) -> Iterable[str]:
    """Without `is_whole` some checks gave no result, so no API is known to conform."""
    apis = ApiScore.of(results)
    if apis.total and is_whole:
        yield f"{'APIs':<10} {apis.ordinary:>4} of {apis.total:<4} work on ordinary inputs"
        yield f"{'':<10} {apis.full:>4} of {apis.total:<4} conform in full"
    for level in LEVELS:
        if of_level := [result for result in results if result.level == level]:
            score = Score.of(of_level)
            known = f" ({score.expected} known)" if score.expected else ""
            rest = f"{score.failed} failed{known}, {score.blocked} blocked; {score.skipped} skipped"
            yield f"{level:<10} {score.passed:>4} of {score.applicable:<4} hold   {rest}"
