"""Groups gaps by what one change to the library might mend, and ranks the groups."""

import re
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ..inputs.dtypes import is_integer
from ..spec import Spec
from .conditions import Condition, is_about_data
from .gaps import Gap, gaps_of, standard
from .kinds import OF_SIGN, OF_TYPE, WRONG_RESULT, WRONG_VALUE, condition_text, size_of, unsized
from .model import Failure, Result, blocked_by
from .report import Report
from .terminal import few
from .titles import Title, is_general, is_special_case, smallest_call, title_of

Failed = tuple[Result, Failure]

_SHORT = 1500  # characters of a reproducer
_WORDS = 8  # of an error, which tell it from others
_OF_NUMBERS = ("accuracy", "scalars", "empty")
_PLAIN_CLAUSES = ("values", "dtype", "shape")


@dataclass
class Cause:
    gaps: list[Gap]
    blocked: list[Result] = field(default_factory=list)

    @cached_property
    def gap(self) -> Gap:
        """The one to show: the most harmful, and of those a plain one of a function."""

        def order(gap: Gap) -> tuple[object, ...]:
            result, failure = gap.result, gap.example
            # Calls are compared but for their names, and by more than a few characters.
            call = len(smallest_call(gap).replace(result.function, "")) // 8
            plainness = "__" in result.function, call, len(failure.when), -len(gap.failures)
            return gap.rank, result.topic == "signature", len(failure.repro) // _SHORT, plainness, result.id

        return min(self.gaps, key=order)

    @property
    def example(self) -> Failed:
        return self.gap.result, self.gap.example

    @property
    def failures(self) -> list[Failed]:
        return [(gap.result, failure) for gap in self.gaps for failure in gap.failures]

    @property
    def edge(self) -> bool:
        return self.gap.edge

    @property
    def headline(self) -> Title:
        title = title_of(self.gap)
        others = [api for api in self.failing_apis if api != title.code]
        if self.gap.result.clause_name == "present" and others:
            return title._replace(
                words=f"{title.words}, and so {'are' if others[1:] else 'is'} {few(others, 5)}"
            )
        return title

    @property
    def title(self) -> str:
        return str(self.headline)

    @property
    def failing_apis(self) -> list[str]:
        return _apis_of(gap.result for gap in self.gaps)

    @property
    def apis(self) -> list[str]:
        return _apis_of(self._results)

    @property
    def clauses(self) -> int:
        return len({result.id for result in self._results})

    @property
    def _results(self) -> list[Result]:
        return [*(gap.result for gap in self.gaps), *self.blocked]


def causes_of(results: Iterable[Result], version: str, everything: Sequence[Result] = ()) -> list[Cause]:
    """Ordinary ones first, then by harm and by extent. Each lists what it blocks of `everything`."""
    spec = standard(version)
    gaps = [gap for result in results for gap in gaps_of(result, spec)]
    causes = [Cause(group) for group in _connected(gaps, _Likeness(gaps, spec))]
    causes.sort(key=lambda cause: cause.gap.rank)
    owners = {name: c for c in causes[::-1] for g in c.gaps for name in (g.result.id, g.result.function)}
    for result, needed in blocked_by(everything):
        if cause := owners.get(f"{needed}/present") or owners.get(needed):
            cause.blocked.append(result)

    def order(cause: Cause) -> tuple[object, ...]:
        functions = {_family(api, spec) for api in cause.apis}
        return cause.gap.rank, -len(functions), -len(cause.failures), cause.gap.result.id

    return sorted(causes, key=order)


def own_and_wrapped(causes: Sequence[Cause], report: Report) -> tuple[list[Cause], list[Cause]]:
    """Those that the library can mend, and those that lie wholly in an array type that it only wraps."""
    own, wrapped = list[Cause](), list[Cause]()
    for cause in causes:
        (wrapped if all(map(report.is_of_wrapped_array, cause.failing_apis)) else own).append(cause)
    return own, wrapped


def _apis_of(results: Iterable[Result]) -> list[str]:
    return sorted({result.function for result in results}, key=lambda api: ("__" in api, api))


def _family(api: str, spec: Spec) -> str:
    return spec.apis[api].family if api in spec.apis else api


def _connected(gaps: Sequence[Gap], likeness: "_Likeness") -> list[list[Gap]]:
    """Gaps that share a key are together, and so are those that a third joins."""
    leaders = list(range(len(gaps)))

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
    """A function and its operators are a family. It takes less to join gaps within one than across."""

    def __init__(self, gaps: Iterable[Gap], spec: Spec) -> None:
        self._spec = spec
        self._plain: dict[tuple[str, str], set[str]] = {}  # the dtypes in which the plainest call fails so
        for gap in gaps:
            if gap.result.clause_name in _PLAIN_CLAUSES and not (gap.example.when or gap.edge):
                key = _family(gap.result.function, spec), unsized(gap.example.kind)
                self._plain.setdefault(key, set()).update(_dtypes(gap))

    def keys(self, gap: Gap) -> Iterator[Hashable]:
        result, failure = gap.result, gap.example
        family, api = _family(result.function, self._spec), self._spec.apis.get(result.function)
        if is_missing := result.clause_name == "present":
            yield "missing", bool(api and api.on_array)
        elif failure.keyword:
            yield "keyword", failure.keyword
        elif failure.raises:
            words = _words(failure, result.function)
            yield "error", family, words
            # A bare exception could be anything, but hardly in just the same dtypes.
            dtypes = frozenset(_dtypes(gap)) if len(words) < 3 else None
            yield "same error", result.clause_name, words, dtypes, tuple(_structure(failure))
        else:
            yield from self._of_wrong_result(gap, family)
        if not (is_general(result) or is_special_case(result) or failure.keyword or is_missing):
            yield "clause", family, result.clause_name, failure.raises
            yield "same clause", result.clause_name, result.clause, unsized(failure.kind)

    def _of_wrong_result(self, gap: Gap, family: str) -> Iterator[Hashable]:
        result, failure = gap.result, gap.example
        clause, kind, structure = result.clause_name, unsized(failure.kind), _structure(failure)
        if failure.difference == OF_TYPE and is_general(result):
            yield "type", family
        if _dtypes(gap) <= self._plain.get((family, kind), {""}) and (
            kind != WRONG_RESULT or is_general(result)
        ):
            yield "plain", family, kind
        narrowed = self._plain.get((family, "wrong dtype"), set())
        if kind == WRONG_VALUE and all(is_integer(each) and each in narrowed for each in _dtypes(gap)):
            yield "plain", family, "wrong dtype"  # it overflows in that dtype
        if failure.got:
            yield "symptom", family, kind, failure.got
        if size_of(failure.kind):
            yield "near miss", family, gap.edge
        for factor, words in Condition.of(failure).told.items():
            if factor in structure and factor != "mode":
                yield "condition", family, words, gap.edge
        if is_special_case(result):
            is_complex = any("complex" in dtype for dtype in _dtypes(gap))
            yield "special case", family, gap.edge, is_complex, failure.difference == OF_SIGN
        elif is_general(result):
            # A wrong number is the same fault under each clause that judges numbers.
            clause = (
                result.topic if result.topic == "autodiff" else "values" if clause in _OF_NUMBERS else clause
            )
            yield (
                "general",
                family,
                clause,
                kind,
                gap.edge,
                tuple(name for name in structure if name != "mode"),
            )
            if failure.when and failure.when != {"call": ["as shown"]}:
                yield "same condition", clause, kind, gap.edge, condition_text(structure or failure.when)
            if kind != WRONG_VALUE and failure.got:
                yield "same symptom", clause, kind, failure.got


def _dtypes(gap: Gap) -> set[str]:
    return {dtype for failure in gap.failures for dtype in failure.dtypes} or {"none"}


def _structure(failure: Failure) -> Mapping[str, list[str]]:
    """The part of a condition that is about layouts, arguments and modes."""
    return {name: each for name, each in failure.when.items() if not is_about_data(name) and name != "call"}


def _words(failure: Failure, api: str) -> tuple[str, ...]:
    """How an error starts, less what varies: numbers, and the names of functions, kernels and dtypes."""
    text = re.sub(r'"[^"]*"|\w*_\w*|\b(bool|int|float|complex)\d*\b', "", failure.error or failure.kind)
    words = (word for word in re.findall("[A-Za-z]+", text) if word != api.rpartition(".")[2])
    return tuple(words)[:_WORDS]
