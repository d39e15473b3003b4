"""Tells which gaps only show another gap of their API again, from a narrower clause.

They are listed with the gap that they follow from. They still fail, so a baseline hides no new fault there.
"""

from collections.abc import Sequence

from ..spec.model import PLAIN_CLAUSES
from .conditions import OMITTED, is_about_data
from .gaps import Gap
from .kinds import CRASH, ERRATIC, HANG, OF_ERROR, OF_TYPE, WRONG_RESULT, WRONG_VALUE, overlaps, size_of
from .likeness import opening_words
from .model import Failure
from .titles import is_special_case

_OF_THEIR_OWN = (CRASH, HANG, *ERRATIC)
_OPENING = 3  # words of an error, its type among them. The rest may name the operand
_OF_VALUES = {WRONG_VALUE, WRONG_RESULT}


def sources_of(gaps: Sequence[Gap]) -> dict[Gap, Gap]:
    """For each gap that follows from another: the first of the chain, which follows from none."""
    by_api: dict[str, list[Gap]] = {}
    for gap in gaps:
        by_api.setdefault(gap.result.function, []).append(gap)
    sources: dict[Gap, Gap] = {}

    def first(gap: Gap) -> Gap:
        return first(sources[gap]) if gap in sources else gap

    for gap in gaps:
        others = (other for other in by_api[gap.result.function] if first(other) is not gap)
        if source := next((other for other in others if _follows(gap, other)), None):
            sources[gap] = source
    return {gap: first(gap) for gap in sources}


def _follows(gap: Gap, other: Gap) -> bool:
    """Whether the gap's example is bound to meet the other's fault."""
    failure, source = gap.example, other.example
    if other.result.level not in ("must", gap.result.level) or failure.kind in _OF_THEIR_OWN:
        return False
    if other.edge and (not gap.edge or is_special_case(gap.result)):
        return False
    if gap.result.clause_name == "signature":
        return _is_a_stub(other)
    if other.result.clause_name == "signature":
        return failure.raises and not failure.keyword and not failure.keywords.keys().isdisjoint(other.needs)
    if _only_adds_keywords(failure, source) and gap.dtypes & other.dtypes:
        return True
    if not _is_wider(other, gap):
        return False
    if any(value == failure.keywords.get(name) == "None" for name, value in source.keywords.items()):
        return source.raises <= failure.raises  # a shrunk call spells a default out only if it has to
    if not gap.dtypes <= other.dtypes | {"none"}:
        return False
    if gap.edge > other.edge and failure.raises and source.raises and not (source.when or source.difference):
        return True  # ordinary calls of the wider clause all raise too
    if source.difference == OF_TYPE and not source.when:
        return not failure.raises  # the result is no array, so nothing is right about it
    return _is_of_one_kind(failure, source) and _meets_condition(gap, other)


def _is_a_stub(gap: Gap) -> bool:
    """No call of the main check gave an answer, even one with no keyword."""
    failure = gap.example
    is_main = gap.result.clause_name == "values" and failure.raises and failure.in_all_dtypes
    return is_main and not (failure.keywords or any(each.spares_some_calls for each in gap.failures))


def _only_adds_keywords(failure: Failure, source: Failure) -> bool:
    is_always_wrong = source.kind in (WRONG_VALUE, "wrong shape") and not source.when
    return (
        is_always_wrong and failure.kind == source.kind and failure.call.startswith(f"{source.call[:-1]}, ")
    )


def _is_wider(other: Gap, gap: Gap) -> bool:
    is_narrow = gap.result.clause_name not in (*PLAIN_CLAUSES, "present")
    return is_narrow and other.result.clause_name in (*PLAIN_CLAUSES, gap.within)


def _is_of_one_kind(failure: Failure, wider: Failure) -> bool:
    """A near miss explains no gross error, and a refusal no wrong type of error."""
    if size_of(wider.kind) or failure.difference == OF_ERROR or failure.keyword != wider.keyword:
        return False
    if wider.kind == "wrong dtype" and size_of(failure.kind):
        return True  # the values were rounded to it
    if failure.raises:
        return opening_words(failure.error, "", _OPENING) == opening_words(wider.error, "", _OPENING)
    return failure.kind == wider.kind or (wider.kind == WRONG_VALUE and failure.kind in _OF_VALUES)


def _meets_condition(gap: Gap, other: Gap) -> bool:
    failure, when = gap.example, other.example.when
    for factor, classes in when.items():
        if factor in other.keywords:
            if not (classes != [OMITTED] if factor in failure.keywords else OMITTED in classes):
                return False
        elif is_about_data(factor):
            # Its values are not known, but it would hardly fail in only those dtypes by chance.
            if is_special_case(gap.result) or failure.in_all_dtypes:
                return False
        elif factor not in failure.when:
            return False
    return overlaps(failure.when, {name: each for name, each in when.items() if not is_about_data(name)})
