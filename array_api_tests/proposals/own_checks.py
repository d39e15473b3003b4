"""The checks in a proposal's Python file."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from ..engine.check import Check, Job
from ..engine.context import Context
from ..engine.running import JobResult, run_job
from ..errors import UsageError, unknown
from ..spec import Api, Clause, Spec
from .folder import CHECKS, Proposal, load_checks

# Built-in checks pass over a clause with an `untestable` reason, so this one keeps the old behaviour out.
HANDED_OVER = "The proposal's own checks judge it."


@dataclass(frozen=True)
class OwnCheck(Check):
    """A proposal's check, narrowed to one API and to the clauses that were handed over to it."""

    wide: Spec | None = None  # with every proposed dtype and promotion, which it is to see

    def declared(self, api: Api) -> list[Clause]:
        assert isinstance(self.apis, frozenset) and isinstance(self.clauses, frozenset)
        return [c for c in api.clauses.values() if c.name in self.clauses] if api.name in self.apis else []

    def stand_in(self) -> Callable[[Job, Context], JobResult] | None:
        return self._run if self.wide else None

    def _run(self, job: Job, context: Context) -> JobResult:
        assert self.wide
        api = replace(self.wide.apis[job.api.name], like="", dropped=frozenset())
        return run_job(Job(replace(self, wide=None), api, job.declared), replace(context, spec=self.wide))


def own_checks(proposal: Proposal, spec: Spec, today: Spec) -> list[OwnCheck]:
    narrowed = []
    for check in load_checks(proposal):
        where = f"{proposal.folder / CHECKS}: {check.name}"
        for name in () if callable(check.apis) else sorted(check.apis - set(spec.apis)):
            raise UsageError(f"{where}: {unknown('API', name, spec.apis)}")
        own = {
            api: {c.name for c in check.declared(replace(spec.apis[api], like="")) if c.name in tables}
            for api, tables in proposal.clauses.items()
        }
        judged = set().union(*own.values())
        for name in () if callable(check.clauses) else sorted(check.clauses - judged):
            written = [n for t in proposal.clauses.values() for n in t if not t[n].get("withdrawn")]
            rule = "A proposal's check judges only the clauses that it adds or changes for that API."
            raise UsageError(f"{where}: {unknown('clause', name, [n for n in written if n != name])} {rule}")
        # On an API of today, the implicit clauses are today's, and a proposed call must not decide them.
        narrowed += [
            replace(
                OwnCheck(**vars(check)),
                apis=frozenset([api]),
                clauses=frozenset(names),
                implicit=check.implicit and api not in today.apis,
            )
            for api, names in own.items()
            if names
        ]
    return narrowed
