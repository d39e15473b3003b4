"""Results as terminal text."""

import textwrap
from collections.abc import Iterable, Sequence

from ..spec import LEVELS
from .model import Failure, Result, Score, condition_text

_LISTED = 6


def dtype_list(failures: Sequence[Failure], limit: int = _LISTED) -> str:
    names = list(dict.fromkeys(" & ".join(failure.dtypes) for failure in failures if failure.dtypes))
    return ", ".join(names[:limit]) + (f" and {len(names) - limit} more" if len(names) > limit else "")


def by_cause(failures: Iterable[Failure]) -> list[list[Failure]]:
    """The failures of one kind and condition together. Near misses are one kind, whatever their size."""
    groups: dict[tuple[str, str], list[Failure]] = {}
    for failure in failures:
        groups.setdefault((failure.kind.partition(" of about")[0], condition_text(failure.when)), []).append(
            failure
        )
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


def score_lines(results: Sequence[Result]) -> Iterable[str]:
    for level in LEVELS:
        if of_level := [result for result in results if result.level == level]:
            score = Score.of(of_level)
            known = f" ({score.expected} known)" if score.expected else ""
            rest = f"{score.failed} failed{known}, {score.blocked} blocked; {score.skipped} skipped"
            yield f"{level:<10} {score.passed:>4} of {score.applicable:<4} hold   {rest}"


def failure_lines(results: Sequence[Result]) -> Iterable[str]:
    """One line for each API with failures that were not expected."""
    by_api: dict[str, list[str]] = {}
    for result in results:
        if result.is_failure and not result.expected:
            notes = [note for note in (result.level, result.outcome) if note not in ("must", "failed")]
            name = result.id.removeprefix(f"{result.function}/")
            by_api.setdefault(result.function, []).append(name + (f" ({', '.join(notes)})" if notes else ""))
    width = max(map(len, by_api), default=0)
    for api, names in by_api.items():
        more = f" and {len(names) - _LISTED} more" if len(names) > _LISTED else ""
        yield f"  {api:<{width}}  {', '.join(names[:_LISTED])}{more}"
