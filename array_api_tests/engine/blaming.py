"""Tells whether a fault only repeats the failure of another clause, even of another check or API."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache

from ..errors import Blocked, Inapplicable, describe
from ..expectations.basic import HasDtype, HasShape
from ..results.kinds import WRONG_VALUE, unsized
from ..results.model import Failure, Result
from ..spaces.factors import Point
from ..spec import IMPLICIT, Clause
from ..spec.model import PLAIN_CLAUSES
from ..target.library import Device, Target
from .check import Job, built_in_checks, jobs
from .judge import RAISES, Judge
from .plainer_calls import (
    fails_without,
    is_ever_taken,
    is_repeated,
    most_like,
    plainest_points,
    refused_keywords,
)
from .records import Finding
from .trials import Trials

# No plain call asks what clauses of these topics do.
_OF_THEIR_OWN = ("special-cases", "accuracy", "autodiff", "programs")
_OF_A_KEYWORD = ("copy", "device")  # topics whose clauses are about the keyword of that name
_OF_PLAIN_CALLS = (*PLAIN_CLAUSES, "host-transfer")
_OF_THE_RESULT = (WRONG_VALUE, HasDtype.kind, HasShape.kind)


def wider_clauses(clause: Clause) -> list[str]:
    """The names of those whose calls include this one's, the widest first."""
    return ["values", *filter(None, [clause.facts.get("within")])]


@lru_cache(maxsize=1)
def _of_main_checks(target: Target, device: Device, version: str, seed: int) -> dict[str, list[Result]]:
    """Results by job. Many APIs ask about the same few."""
    return {}


def _findings(trials: Trials, point: Point) -> Collection[Finding]:
    verdict = trials.verdict(point)
    return verdict.findings.values() if verdict else ()


class Blame:
    """A clause is only ever named after it was seen to fail, so that no fault is blocked away.

    `results_of` runs another job, and `trials_of` gives the cases of one.
    """

    def __init__(
        self, judge: Judge, results_of: Callable[[Job], list[Result]], trials_of: Callable[[Job], Trials]
    ) -> None:
        self._judge, self._job, self._spec = judge, judge.job, judge.context.spec
        self._results_of, self._trials_of = results_of, trials_of
        self._results: dict[str, list[Result]] = {}  # by job
        self._trials: dict[str, Trials] = {}
        self._found: dict[tuple[object, ...], Blocked | None] = {}
        self._taken: dict[str, bool] = {}  # by keyword

    def for_keyword(self, finding: Finding, keyword: str, met: Collection[str]) -> Blocked | None:
        """A keyword is refused outright, in cases of the clauses `met`. Its own clause answers for that."""
        clauses = self._job.api.clauses
        own = [each for each in clauses.values() if each.facts.get("keyword") == keyword]
        names = ["signature"] if own else [keyword, "signature"]
        for clause in [*own, *(clauses[name] for name in names if name in clauses)]:
            if clause.name == finding.clause:
                return None
            if clause.name in met or self._fails_for(clause, keyword):
                return Blocked(clause.id, f"fails because {keyword}= is refused", keyword)
        return None

    def for_plainer_call(self, finding: Finding, simplest: Point) -> Blocked | None:
        """The fault does not need what its clause is about. `simplest` is the point that explains it."""
        own, fault = self._job.api.clauses[finding.clause], finding.fault
        if fault.error is None and (own.name in IMPLICIT or own.topic in _OF_THEIR_OWN):
            return None
        key = own.name, finding.dtypes, simplest.key, fault.text
        if key not in self._found:
            self._found[key] = None
            with suppress(Blocked, Inapplicable):  # a check that cannot be run answers for nothing
                self._found[key] = (
                    self._for_other_keyword(finding, own)
                    or self._for_wider_clause(finding, own, simplest)
                    or self._for_call_without_keyword(finding, own)
                )
        return self._found[key]

    def for_error(self, api: str, error: BaseException) -> str | None:
        """The id, if there is one, under which an API raises this very error in its main check.

        Another API's check may have crashed before it could get so far, and then that crash answers.
        """
        context = self._judge.context
        job = self._main_job(api) if api in self._spec.apis else None
        known = _of_main_checks(context.target, context.device, self._spec.version, context.seed)
        musts = [each for each in self._results_in(job, known) if each.level == "must"] if job else []
        raising = [each for each in musts if describe(error) in (failure.error for failure in each.failures)]
        crashed = [each for each in musts if each.outcome == "crashed" and api != self._job.api.name]
        return next((each.id for each in (*raising, *crashed)), None)

    def as_planned(self, finding: Finding) -> list[Failure] | None:
        """Another check's planned failures of this clause, kind and dtype. None if no plan knows the fault.

        There are none if a plan has traced why the call raises to another clause.
        """
        own, is_refusal = self._job.api.clauses[finding.clause], finding.fault.is_refusal
        for job in jobs(self._spec, built_in_checks(), [self._job.api.name]):
            if job.module == self._job.module or not (is_refusal or own in job.clauses):
                continue
            for result in (each for each in self._results_in(job) if is_refusal or each.id == own.id):
                alike = [
                    each
                    for each in result.failures
                    if unsized(each.kind) == finding.fault.kind and not each.drawn
                    if finding.dtypes[0] in each.dtypes or not each.dtypes
                ]
                if alike or (is_refusal and result.id == own.id and result.outcome == "blocked"):
                    return alike if result.id == own.id else []
        return None

    def _is_for_a_keyword(self, clause: Clause) -> bool:
        """Other checks hand a refused keyword to such a clause, so it must not hand that back."""
        return "keyword" in clause.facts or clause.name in (*self._job.api.parameters, "signature")

    def _for_other_keyword(self, finding: Finding, own: Clause) -> Blocked | None:
        keywords = () if self._is_for_a_keyword(own) else refused_keywords(self._judge, finding)
        return next(filter(None, (self.for_keyword(finding, keyword, ()) for keyword in keywords)), None)

    def _for_wider_clause(self, finding: Finding, own: Clause, simplest: Point) -> Blocked | None:
        for job, other, is_plainest in self._controls(finding, own, simplest):
            clause, fault, control = self._job.api.clauses[other.clause], finding.fault, other.fault
            raise_alike = fault.is_refusal and control.is_refusal and fault.kind == control.kind
            if not (
                clause.answers_for(own) and ((is_plainest and raise_alike) or is_repeated(fault, control))
            ):
                continue
            # Only the plainest calls are sure to be in that check's plan.
            if is_plainest or any(unsized(each.kind) == control.kind for each in self._failures(job, clause)):
                return Blocked(clause.id, RAISES if control.is_refusal else "fails alike on a plainer call")
        return None

    def _controls(
        self, finding: Finding, own: Clause, simplest: Point
    ) -> Iterator[tuple[Job, Finding, bool]]:
        """What wider checks find in their plainest calls (True), and in those most like `simplest`."""
        if self._main and self._main.check is self._job.check:
            # It yields to no other check, so that no two hand a fault to each other.
            trials = self._trials_in(self._main)
            # Within one check, the explanation of an exception says which clause has it.
            may_yield = own.name not in PLAIN_CLAUSES and not finding.fault.is_refusal
            for point in plainest_points(trials, finding) if may_yield else ():
                yield from (
                    (self._main, f, True) for f in _findings(trials, point) if f.clause in PLAIN_CLAUSES
                )
            return
        for job in (self._main, self._other_job_for(own.facts.get("within", ""))):
            if job and job.check.space:
                trials = self._trials_in(job)
                plainest = plainest_points(trials, finding)
                # A fault that needs `copy` stays with a clause of that topic.
                alike = [most_like(trials, each, simplest, but=own.topic) for each in plainest]
                for point in plainest if self._is_for_a_keyword(own) else (*plainest, *alike):
                    yield from ((job, other, point in plainest) for other in _findings(trials, point))

    def _for_call_without_keyword(self, finding: Finding, own: Clause) -> Blocked | None:
        """The result is as wrong without `copy` or `device`, and a clause of plain calls fails so."""
        fault, keyword = finding.fault, own.topic
        is_of_the_result = fault.is_refusal or fault.kind in _OF_THE_RESULT
        if not (
            is_of_the_result and keyword in _OF_A_KEYWORD and fails_without(self._judge, finding, keyword)
        ):
            return None
        kinds = {fault.kind, HasDtype.kind} if fault.follows_from_dtype else {fault.kind}
        alike = [
            (each.got == fault.text, clause.id)
            for job in self._siblings
            for clause in (job.declared if job.check is not self._job.check else ())
            if clause.topic in _OF_PLAIN_CALLS and clause.answers_for(own)
            for each in self._failures(job, clause)
            if unsized(each.kind) in kinds and not each.keyword and {*each.dtypes} & {*finding.dtypes}
        ]
        if not alike:
            return None
        return Blocked(max(alike, key=lambda each: each[0])[1], f"fails alike without {keyword}=")

    @cached_property
    def _main(self) -> Job | None:
        return self._main_job(self._job.api.name)

    def _main_job(self, api: str) -> Job | None:
        """The first check of the API's `values`, or else of another `must` of that topic."""
        ranked = [
            (clause.name == "values", job)
            for job in jobs(self._spec, built_in_checks(), [api])
            for clause in (job.declared if job.check.space else ())
            if clause.name == "values" or (clause.topic, clause.level) == ("values", "must")
        ]
        return max(ranked, key=lambda each: each[0])[1] if ranked else None

    @cached_property
    def _siblings(self) -> list[Job]:
        return list(jobs(self._spec, built_in_checks(), [self._job.api.name]))

    def _trials_in(self, job: Job) -> Trials:
        if job.name not in self._trials:
            self._trials[job.name] = self._trials_of(job)
        return self._trials[job.name]

    def _other_job_for(self, clause: str) -> Job | None:
        job = next((job for job in self._siblings if any(each.name == clause for each in job.declared)), None)
        return job if job and job.check is not self._job.check else None

    def _results_in(self, job: Job, known: dict[str, list[Result]] | None = None) -> list[Result]:
        known = self._results if known is None else known
        if job.name not in known:
            known[job.name] = self._results_of(job)
        return known[job.name]

    def _failures(self, job: Job, clause: Clause) -> list[Failure]:
        return [
            each for result in self._results_in(job) if result.id == clause.id for each in result.failures
        ]

    def _fails_for(self, clause: Clause, keyword: str) -> bool:
        """A failure shows one keyword. It stands for another only if no dtype takes that one."""
        job = self._other_job_for(clause.name)
        if not (failures := self._failures(job, clause) if job else []):
            return False
        if any(keyword in (each.keyword, *each.keywords) for each in failures):
            return True
        if keyword not in self._taken:
            self._taken[keyword] = bool(self._main and is_ever_taken(self._trials_in(self._main), keyword))
        return not self._taken[keyword]
