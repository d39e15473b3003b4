"""Coverage: every clause of a version, with the checks that enforce it or the reason that none can."""

from dataclasses import dataclass

from ..spec import Clause, Spec
from .check import built_in_checks, jobs


@dataclass(frozen=True)
class CoveredClause:
    clause: Clause
    checks: list[str]

    @property
    def status(self) -> str:
        return "untestable" if self.clause.untestable else "enforced" if self.checks else "uncovered"


def coverage_of(spec: Spec) -> list[CoveredClause]:
    enforcing: dict[str, list[str]] = {}
    for job in jobs(spec, built_in_checks()):
        for clause in job.clauses:
            enforcing.setdefault(clause.id, []).append(job.check.name)
    return [CoveredClause(clause, enforcing.get(clause.id, [])) for clause in spec.clauses()]
