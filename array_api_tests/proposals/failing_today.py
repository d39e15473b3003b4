"""Tells what a library fails because of a proposal from what it fails anyway."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace

from ..errors import Blocked
from ..results.model import Failure, Result

_GAP = "gap "  # starts a key of a result's details
# For a failure: the API or clause of today that is its cause, if there is one.
Attribution = Callable[[Failure], str | None]


def set_apart(result: Result, cause: Attribution) -> Result:
    """The result without the failures that today's version has too. If none is left, it is blocked."""
    causes = [cause(failure) for failure in result.failures]
    if not (gaps := sorted(filter(None, causes))):
        return result
    own = [failure for failure, gap in zip(result.failures, causes, strict=True) if not gap]
    result = with_gaps(replace(result, failures=own), gaps)
    return result if own else result.blocked(Blocked(gaps[0], "fails today"))


def with_gaps(result: Result, gaps: Iterable[str]) -> Result:
    return replace(result, details=result.details | {_GAP + gap: True for gap in gaps})


def gaps_of(result: Result) -> Iterator[str]:
    """What was set apart, or blocks it."""
    yield from (key.removeprefix(_GAP) for key in result.details if key.startswith(_GAP))
    if result.outcome == "blocked":
        yield result.blocked_by


def _failures(results: Iterable[Result], result_id: str) -> list[Failure]:
    return [failure for each in results if each.id == result_id for failure in each.failures]


def same_as_today(result: Result, today: Iterable[Result]) -> Attribution:
    """A changed clause fails in the very same words without the change."""

    def key(failure: Failure) -> object:
        return failure.dtypes, failure.kind, failure.when, failure.got

    known = [key(failure) for failure in _failures(today, result.id)]
    return lambda failure: result.id if key(failure) in known else None


def alike_in_other_dtypes(result: Result, today: Iterable[Result], result_id: str = "") -> Attribution:
    """The clause, or the one of that id, fails today in the same way and under the same condition."""
    result_id = result_id or result.id
    known = _failures(today, result_id)

    def covers(old: Failure, new: Failure) -> bool:
        when = {factor: {*classes} for factor, classes in old.when.items() if "dtype" not in factor}
        is_within = all(factor in new.when and {*new.when[factor]} <= when[factor] for factor in when)
        return old.kind == new.kind and is_within

    return lambda failure: result_id if any(covers(old, failure) for old in known) else None


def same_error(today: Callable[[], Iterable[Result]]) -> Attribution:
    """The call raises just what it does under another clause."""

    def cause(failure: Failure) -> str | None:
        for result in today() if failure.raises else ():
            if failure.got in (other.got for other in result.failures):
                return result.id
        return None

    return cause


def lacks_a_name(missing: Collection[str]) -> Attribution:
    """A check used a name of today's version that the library does not have."""

    def cause(failure: Failure) -> str | None:
        named = re.search(r"has no attribute '(\w+)'", failure.error)  # in Python's words
        return named[1] if named and named[1] in missing else None

    return cause
