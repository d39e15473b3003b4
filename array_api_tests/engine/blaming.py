"""Tells whether a call that raises only repeats the failure of another clause, even of another check's."""

from collections.abc import Callable, Collection
from functools import cached_property

from ..errors import Blocked
from ..results.kinds import unsized
from ..results.model import Failure, Result
from ..spaces.planner import base_cases
from ..spec import Clause, Spec
from .check import Job, built_in_checks, jobs
from .judge import RAISES
from .records import Finding
from .trials import Trials


class Blame:
    """A clause is only ever named after it was seen to fail, so that no fault is blocked away.

    `results_of` runs another job of the API, and `trials_of` gives the cases of one.
    """

    def __init__(
        self,
        job: Job,
        spec: Spec,
        results_of: Callable[[Job], list[Result]],
        trials_of: Callable[[Job], Trials],
    ) -> None:
        self._job, self._spec, self._results_of, self._trials_of = job, spec, results_of, trials_of
        self._failing: dict[str, bool] = {}
        self._results: dict[str, list[Result]] = {}  # by job

    def for_keyword(self, finding: Finding, keyword: str, met: Collection[str]) -> Blocked | None:
        """A keyword is refused outright, in cases of the clauses `met`. Its own clause answers for that."""
        clauses = self._job.api.clauses
        own = [each for each in clauses.values() if each.facts.get("keyword") == keyword]
        names = ["signature"] if own else [keyword, "signature"]
        for clause in [*own, *(clauses[name] for name in names if name in clauses)]:
            if clause.name == finding.clause:
                return None
            if clause.name in met or self._fails(clause):
                return Blocked(clause.id, f"fails because {keyword}= is refused", keyword)
        return None

    def for_dtypes(self, finding: Finding) -> Blocked | None:
        """The plainest call in the same dtypes raises the same error."""
        for point in base_cases(self._main.space) if self._main else ():
            assert self._main
            dtypes = set(self._main.dtypes(point))
            verdict = self._main.verdict(point) if dtypes and dtypes <= set(finding.dtypes) else None
            for other in verdict.findings.values() if verdict else ():
                if (
                    other.fault.is_refusal
                    and other.fault.kind == finding.fault.kind
                    and other.clause != finding.clause
                ):
                    return Blocked(self._job.api.clauses[other.clause].id, RAISES)
        return None

    def as_planned(self, finding: Finding) -> list[Failure] | None:
        """Another check's planned failures of this clause, kind and dtype. None if no plan knows the fault.

        There are none if a plan has traced why the call raises to another clause.
        """
        own, is_refusal = self._job.api.clauses[finding.clause], finding.fault.is_refusal
        for job in jobs(self._spec, built_in_checks(), [self._job.api.name]):
            if job.module == self._job.module or not (is_refusal or own in job.clauses):
                continue
            if job.name not in self._results:
                self._results[job.name] = self._results_of(job)
            for result in (each for each in self._results[job.name] if is_refusal or each.id == own.id):
                alike = [
                    each
                    for each in result.failures
                    if unsized(each.kind) == finding.fault.kind and not each.drawn
                    if finding.dtypes[0] in each.dtypes or not each.dtypes
                ]
                if alike or (is_refusal and result.id == own.id and result.outcome == "blocked"):
                    return alike if result.id == own.id else []
        return None

    def _other_job_for(self, clause: str) -> Job | None:
        siblings = jobs(self._spec, built_in_checks(), [self._job.api.name])
        job = next((job for job in siblings if any(each.name == clause for each in job.declared)), None)
        return job if job and job.check is not self._job.check else None

    def _fails(self, clause: Clause) -> bool:
        if clause.name not in self._failing:
            job = self._other_job_for(clause.name)
            results = self._results_of(job) if job else []
            self._failing[clause.name] = any(r.id == clause.id and r.is_failure for r in results)
        return self._failing[clause.name]

    @cached_property
    def _main(self) -> Trials | None:
        job = self._other_job_for("values")
        return self._trials_of(job) if job and job.check.space else None
