"""A compiled run, or one on a GPU, beside the plain run of the same library."""

from collections.abc import Sequence
from dataclasses import replace

from .kinds import CRASH, HANG, ONLY_COMPILED, overlaps, unsized
from .model import OUTCOMES, Failure, Result


def is_shown_by(failure: Failure, others: Sequence[Failure]) -> bool:
    """Whether another run's failures of the clause have this fault, in whatever dtype."""
    return any(
        unsized(failure.kind) == unsized(other.kind)
        and _says_compiled(failure) == _says_compiled(other)
        and overlaps(failure.when, other.when)
        for other in others
    )


def _says_compiled(failure: Failure) -> bool:
    return all(mode in failure.when.get(factor, ()) for factor, mode in ONLY_COMPILED.items())


def needs_compiler(failure: Failure, eager: Result | None) -> bool:
    """A compiled run makes each failing call eagerly too, unless it crashed. Then the eager run tells."""
    if failure.kind in (CRASH, HANG):
        return eager is None or eager.outcome != "crashed"
    return _says_compiled(failure)


def with_eager_gaps(compiled: Sequence[Result], eager: Sequence[Result]) -> list[Result]:
    """A compiled run makes a small part of the eager calls, so its passes do not show that a gap is gone."""
    by_id = {result.id: result for result in eager}
    return [_joined(result, by_id[result.id]) if result.id in by_id else result for result in compiled]


def _joined(compiled: Result, eager: Result) -> Result:
    if eager.outcome == "blocked" and not compiled.is_failure:
        return eager
    if not eager.is_failure:
        return compiled
    added = [
        failure
        for failure in compiled.failures
        if not is_shown_by(failure, [each for each in eager.failures if each.dtypes == failure.dtypes])
    ]
    outcome = min(compiled.outcome, eager.outcome, key=OUTCOMES.index)
    return replace(compiled.ending(outcome), failures=[*eager.failures, *added], expected=eager.expected)
