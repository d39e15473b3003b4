"""What a job has found out about each of its clauses, and the results that this comes to."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any

from ..errors import Blocked, Inapplicable, describe
from ..expectations.basic import Expectation
from ..expectations.faults import Fault
from ..expectations.script import Script
from ..results.kinds import INTERMITTENT, ONLY_COMPILED, When, condition_text, size_of
from ..results.known import Known
from ..results.model import Failure, Result, keyword_in
from ..spec.model import ELSEWHERE, Clause
from ..target.outcome import Outcome
from .case import Case
from .check import Job
from .crashes import as_condition
from .edges import has_edge_inputs, is_invalid
from .failures import blank_result, failure_of

Dtypes = tuple[str, ...]
_TRIES = 2000  # that the reproducer of an intermittent fault makes


@dataclass(frozen=True)
class Finding:
    """One case that failed one clause."""

    case: Case
    outcome: Outcome
    clause: str
    dtypes: Dtypes
    expectation: Expectation
    fault: Fault
    judged: str  # the clause as the case names it, which differs on another device
    complexity: int = 0  # how many factors of its point are not in their plainest class
    drawn: bool = False  # only this seed's draws led to it
    expected: bool = False
    keyword: str = ""  # the one that is refused outright, if that is why it fails
    contrast: str = ""  # as in a report
    smallest: Callable[[], "Finding"] | None = None  # gives a smaller case with the same fault

    @cached_property
    def is_edge(self) -> bool:
        is_edge = self.fault.is_edge
        return has_edge_inputs(self.outcome.program, self.dtypes) if is_edge is None else is_edge

    @cached_property
    def rank(self) -> tuple[int, ...]:
        """The lowest is shown: of those that are planned, new, gross, ordinary and small, the plainest."""
        # An empty input counts as larger than a tiny one, which shows a fault better.
        size = sum(array.data.size or 3 for array in self.outcome.program.inputs.values())
        return (
            self.drawn,
            self.expected,
            self.fault.size < 0,
            self.is_edge,
            max(size, 64),
            self.complexity,
            size,
        )


@dataclass
class _Alike:
    """The findings of one kind and condition in one combination of dtypes."""

    best: Finding
    when: When
    kind: str  # with the size of the largest error
    got_dtypes: set[str] = field(default_factory=set)
    is_partly_known: bool = False
    is_ordinary: bool = False  # some finding is, though a gross error at an edge may be the one shown

    def example(self) -> Finding:
        """What is new in a known failure is shown as it was found, or it would shrink to what is known."""
        best = self.best
        if best.smallest is None or (self.is_partly_known and not best.expected):
            return best
        small = best.smallest()
        if small.is_edge and not best.is_edge:
            return best
        return replace(
            best,
            case=small.case,
            outcome=small.outcome,
            expectation=small.expectation,
            fault=small.fault,
            contrast=small.contrast,
        )


@dataclass
class Counts:
    clause: Clause
    held: int = 0  # how many cases
    has_faults: bool = False  # on the run's own device, whichever clause they were blamed on
    blocked: Blocked | None = None
    skipped: str = ""
    findings: dict[tuple[Dtypes, str, str], _Alike] = field(default_factory=dict)
    repeated: list[Failure] = field(default_factory=list)  # of another job, which this one has met too
    details: dict[str, Any] = field(default_factory=dict)

    def skip(self, reason: Blocked | Inapplicable) -> None:
        """The first reason of each kind is kept. It only shows if no case is compared."""
        if isinstance(reason, Blocked):
            self.blocked = self.blocked or reason.with_traceback(None)
        else:
            self.skipped = self.skipped or str(reason)


class JobRecord:
    def __init__(self, job: Job, known: Known, is_eager: bool) -> None:
        self._api, self._known, self._is_eager = job.api, known, is_eager
        self.counts = {clause.name: Counts(clause) for clause in job.clauses}
        self._tried: set[tuple[tuple[str, ...], Dtypes]] = set()  # the clauses and dtypes of each case
        self._answered: set[Dtypes] = set()  # those in which some call did not raise
        self.handed_over: set[tuple[str, str]] = set()  # ids, each with the one that a fault of it went to

    def note(
        self,
        clauses: tuple[str, ...],
        dtypes: Dtypes,
        error: BaseException | None,
        faults: Collection[object],
    ) -> None:
        self._tried.add((clauses, dtypes))
        if error is None and not (
            faults and any(isinstance(fault, Fault) and fault.is_refusal for fault in faults)
        ):
            self._answered.add(dtypes)

    def skip(self, reason: Blocked | Inapplicable, clauses: Collection[str] = ()) -> None:
        """For these clauses, or by default for all that are about the run's own device."""
        for name in clauses or self.counts.keys() - {ELSEWHERE}:
            if name in self.counts:
                self.counts[name].skip(reason)

    def block(self, clause: str, reason: Blocked) -> None:
        """With a cause that has been traced, which is better than any that a single case gave."""
        self.counts[clause].blocked = reason
        self.handed_over.add((self.counts[clause].clause.id, reason.needs))

    def add(
        self, finding: Finding, when: When, classes: Mapping[str, str], also_in: Iterable[Dtypes] = ()
    ) -> None:
        """Keep the best finding of each kind and condition, for each combination of dtypes.

        `classes` are those of the finding's own point, which a known failure must include to excuse it.
        That may have the finding's dtypes, or those that the same fault is `also_in`.
        """
        fault, counts = finding.fault, self.counts[finding.clause]
        if not (self._is_eager or finding.outcome.program.compiled):
            return  # an eager call that only served to explain
        if fault.only_compiled:
            when, classes = {**as_condition(ONLY_COMPILED), **when}, {**ONLY_COMPILED, **classes}
        got_dtypes = [fault.got_dtype] if fault.got_dtype else []
        if self._known.of(counts.clause.id):
            where = {
                **as_condition(classes),
                **(fault.culprits.classes(finding.drawn) if fault.culprits else {}),
            }
            is_expected = any(
                self._known.expects(counts.clause.id, dtypes, fault.sized_kind, condition, got_dtypes)
                for dtypes in chain([finding.dtypes], also_in)
                for condition in ((where, when) if finding.drawn else (where,))
            )
            finding = replace(finding, expected=is_expected)
        key = finding.dtypes, fault.kind, condition_text(when)
        alike = counts.findings.setdefault(key, _Alike(finding, when, fault.sized_kind))
        # The plan comes before the draws, and alone sets the size and dtypes, so that no seed changes them.
        if alike.best.drawn or not finding.drawn:
            alike.kind = max(alike.kind, fault.sized_kind, key=size_of)
            alike.got_dtypes.update(got_dtypes)
        alike.is_partly_known |= finding.expected
        alike.is_ordinary |= finding.fault.has_ordinary_element or not finding.is_edge
        alike.best = min(alike.best, finding, key=lambda each: each.rank)

    def result(self, name: str, shrunk: Callable[[Finding], Finding]) -> Result | None:
        """None if the clause was never reached."""
        counts = self.counts[name]
        if counts.held or counts.findings or counts.repeated:
            outcome = "failed" if counts.findings or counts.repeated else "passed"
            result = replace(blank_result(self._api, counts.clause, outcome), failures=[*counts.repeated])
        elif counts.blocked:
            result = blank_result(self._api, counts.clause, "blocked").blocked(self._blocker(counts))
        elif counts.skipped:
            result = blank_result(self._api, counts.clause, "skipped", counts.skipped)
        else:
            return None
        found = {
            key: _failure(counts.clause, shrunk(alike.example()), alike)
            for key, alike in sorted(counts.findings.items())
        }
        # In some dtypes the example of a fault may keep an extreme that it does not need.
        ordinary = {key[1:] for key, failure in found.items() if not failure.edge}
        tried = {dtypes for clauses, dtypes in self._tried if name in clauses} if found else ()
        for key, failure in found.items():
            failure.edge = key[1:] not in ordinary
            failure.in_all_dtypes = bool(tried) and all((dtypes, *key[1:]) in found for dtypes in tried)
            failure.spares_some_calls = key[0] in self._answered
            result.failures.append(failure)
        result.expected = bool(result.failures) and all(failure.expected for failure in result.failures)
        result.details = counts.details
        return result

    def _blocker(self, counts: Counts) -> Blocked:
        """A clause whose call raised may since have been blocked by another, which is the one to name."""
        by_id, chain = {each.clause.id: each for each in self.counts.values()}, [counts]
        while (last := chain[-1].blocked) and (named := by_id.get(last.needs)) and named.blocked:
            if any(named is each for each in chain):
                last = chain[max(len(chain) - 2, 0)].blocked  # the last one fails in another job
                break
            if any(alike.best.fault.is_refusal for alike in named.findings.values()):
                break
            chain.append(named)
        assert last
        return last


def _failure(clause: Clause, finding: Finding, alike: _Alike) -> Failure:
    fault, script, when, kind = finding.fault, Script(finding.outcome), alike.when, alike.kind
    if finding.is_edge and alike.is_ordinary:
        fault = fault.noting("; ordinary inputs fail too")
    body = finding.expectation.body(script, fault.assertion or finding.expectation.assertion)
    repro = script.text(clause, body, _TRIES if kind == INTERMITTENT else 1)
    return replace(
        failure_of(finding.outcome, finding.dtypes, kind, when, fault.text, repro, finding.contrast),
        expected=finding.expected,
        keyword=keyword_in(fault.text) or finding.keyword,
        drawn=finding.drawn,
        got_dtypes=sorted(alike.got_dtypes),
        error=describe(fault.error) if fault.error else "",
        difference=fault.difference,
        edge=(finding.is_edge and not alike.is_ordinary) or is_invalid(clause, finding.expectation),
    )
