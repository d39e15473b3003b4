"""Tells which gaps are alike enough to be one cause.

Each gap has keys, and gaps that share one are together. A function and its operators are a family, and it
takes less to join gaps within one than across.
"""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence

from ..inputs.dtypes import is_integer
from ..spec import Spec
from ..spec.model import PLAIN_CLAUSES
from .conditions import Condition, is_about_data
from .gaps import Gap
from .kinds import (
    OF_ERROR,
    OF_SIGN,
    OF_TYPE,
    WRONG_RESULT,
    WRONG_VALUE,
    When,
    condition_text,
    size_of,
    unsized,
)
from .model import Failure
from .titles import is_elementwise, is_general, is_special_case

_OF_NUMBERS = ("accuracy", "scalars", "empty")  # a wrong number there is one of `values`
_WRONG_DTYPE, _NEAR_MISS = "wrong dtype", "near miss"
_WORDS = 8  # of a message, which tell it from others
_WHOLE = 200  # characters, past which a message lists overloads, and says nothing of the call
# The names of kernels, functions and dtypes, and truth values.
_VARYING = re.compile(r'"[^"]*"|\w*_\w*|\b(True|False|bool|u?int|float|complex)\d*\b')


def family_of(api: str, spec: Spec) -> str:
    return spec.apis[api].family if api in spec.apis else api


def alike(gaps: Sequence[Gap], spec: Spec) -> list[list[Gap]]:
    likeness, leaders = _Likeness(gaps, spec), list(range(len(gaps)))

    def leader(number: int) -> int:
        while leaders[number] != number:
            leaders[number] = leaders[leaders[number]]
            number = leaders[number]
        return number

    first: dict[Hashable, int] = {}
    for number, gap in enumerate(gaps):
        for key in likeness.keys(gap):
            leaders[leader(number)] = leader(first.setdefault(key, number))
    groups: dict[int, list[Gap]] = {}
    for number, gap in enumerate(gaps):
        groups.setdefault(leader(number), []).append(gap)
    return list(groups.values())


class _Likeness:
    def __init__(self, gaps: Iterable[Gap], spec: Spec) -> None:
        self._spec = spec
        self._plain: dict[tuple[str, str], set[str]] = {}  # the dtypes in which the plainest call fails so
        for gap in gaps:
            failure, family = gap.example, family_of(gap.result.function, spec)
            if gap.result.clause_name in PLAIN_CLAUSES and not gap.edge:
                if size_of(failure.kind):
                    self._plain.setdefault((family, _NEAR_MISS), set()).update(gap.dtypes)
                elif not failure.when:
                    self._plain.setdefault((family, failure.kind), set()).update(gap.dtypes)

    def keys(self, gap: Gap) -> Iterator[Hashable]:
        result, failure = gap.result, gap.example
        family, api = family_of(result.function, self._spec), self._spec.apis.get(result.function)
        if result.clause_name == "present":
            yield "missing", bool(api and api.on_array)
        elif failure.keyword:
            yield from (("keyword", failure.keyword), ("keyword", failure.keyword, family))
        elif size_of(failure.kind) and (family, _NEAR_MISS) in self._plain:
            yield _NEAR_MISS, family
        elif failure.raises and failure.difference != OF_ERROR:
            yield from _of_error(gap, family)
        else:
            yield from self._of_result(gap, family)

    def _of_result(self, gap: Gap, family: str) -> Iterator[Hashable]:
        result, failure, dtypes = gap.result, gap.example, gap.dtypes
        kind, structure = unsized(failure.kind), _structure(failure)
        is_telling = kind != WRONG_RESULT or is_general(result)
        if is_telling and dtypes <= self._plain.get((family, kind), set()):
            yield "as the plainest call", family, kind
        overflows = all(map(is_integer, dtypes)) and dtypes <= self._plain.get((family, _WRONG_DTYPE), set())
        if kind == _WRONG_DTYPE or (kind == WRONG_VALUE and overflows):
            yield _WRONG_DTYPE, family
        if failure.difference == OF_TYPE and (is_general(result) or is_elementwise(result)):
            yield "type", family
        if failure.got:
            yield "symptom", family, kind, failure.got
        for factor in {*Condition.of(failure).told, *failure.keywords} & structure.keys():
            yield "condition", family, gap.edge, factor, structure[factor][0]
        if is_special_case(result):
            is_complex = any("complex" in dtype for dtype in dtypes)
            yield "special case", family, gap.edge, is_complex, failure.difference == OF_SIGN
        elif is_general(result):
            yield from _of_general_clause(gap, family)
        else:
            yield "clause", family, result.clause_name
            if gap.needs:
                yield "keywords", family, gap.needs, kind, gap.edge
            yield "same clause", result.clause_name, result.clause, kind


def _of_error(gap: Gap, family: str) -> Iterator[Hashable]:
    failure, clause = gap.example, gap.result.clause_name
    words = opening_words(failure.error or failure.kind, gap.result.function)
    # A compiled library may have one message for whatever arguments it does not take.
    arguments = (gap.edge and bool(failure.when), *gap.needs) if failure.kind == "raises TypeError" else ()
    yield "error", family, words, arguments
    if len(failure.error) < _WHOLE:
        yield "whole error", family, opening_words(failure.error, gap.result.function, None)
    if gap.needs_lazy_input:
        yield "lazy input", family
    # A bare exception could be anything, but hardly in just the same dtypes.
    dtypes = frozenset(gap.dtypes) if len(words) < 3 else None
    if clause == "signature" and gap.needs:
        # Another API may only refuse it beside certain other arguments.
        yield from (("keyword", gap.needs[0], family), ("keyword", gap.needs[0], words))
    else:
        yield "same error", clause, words, arguments, dtypes, tuple(_structure(failure))


def _of_general_clause(gap: Gap, family: str) -> Iterator[Hashable]:
    result, failure = gap.result, gap.example
    clause, kind, structure = result.clause_name, unsized(failure.kind), _structure(failure)
    if result.topic == "autodiff":
        clause = result.topic
    elif clause in _OF_NUMBERS:
        clause = "values"
    yield "general", family, clause, kind, gap.edge, tuple(structure)
    if structure or any(map(is_about_data, failure.when)):
        yield "same condition", clause, kind, gap.edge, condition_text(structure or failure.when)
    if failure.difference == OF_TYPE:
        yield "same symptom", clause, opening_words(failure.got, result.function)
    elif kind != WRONG_VALUE and failure.got:
        yield "same symptom", clause, kind, failure.got


def _structure(failure: Failure) -> When:
    """The part of a condition that is about layouts and arguments."""
    when = failure.when
    return {name: when[name] for name in when if not is_about_data(name) and name not in ("call", "mode")}


def opening_words(message: str, api: str, most: int | None = _WORDS) -> tuple[str, ...]:
    """How a message starts, less what varies."""
    words = re.findall("[A-Za-z]+", _VARYING.sub("", message))
    return tuple(word for word in words if word != api.rpartition(".")[2])[:most]
