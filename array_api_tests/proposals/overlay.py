"""Lays proposals over a version of the standard."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from ..engine.check import Check, built_in_checks, jobs
from ..errors import UsageError, describe, unknown
from ..spec import IMPLICIT, Api, Clause, Spec, load_spec
from ..spec.loader import Table, build_spec, merge, read_version
from .folder import CHECKS, Proposal, find_folder, load_checks, read_proposal
from .validation import validate, with_defaults

LEVEL = "proposal"
# Built-in checks pass over a clause with an `untestable` reason, so this one keeps the old behaviour out.
HANDED_OVER = "The proposal's own checks judge it."
# All that a new API inherits: a built-in check knows nothing else about it.
_INHERITED = ("present", "signature", *IMPLICIT)


@dataclass(frozen=True)
class Proposed:
    spec: Spec
    checks: list[Check]  # to run beside the built-in ones
    proposals: list[Proposal]

    @property
    def names(self) -> list[str]:
        return [proposal.name for proposal in self.proposals]

    @property
    def clauses(self) -> list[Clause]:
        """Those that the proposals add or change."""
        return [clause for clause in self.spec.clauses() if clause.level == LEVEL]

    @property
    def replaced(self) -> list[Clause]:
        """Today's clauses that the proposals change or withdraw."""
        kept = {clause.id for clause in self.spec.clauses() if clause.level != LEVEL}
        return [clause for clause in load_spec(self.spec.version).clauses() if clause.id not in kept]


class _OwnCheck(Check):
    """A proposal's check, narrowed to one API and to the clauses that were handed over to it."""

    def declared(self, api: Api) -> list[Clause]:
        assert isinstance(self.apis, frozenset) and isinstance(self.clauses, frozenset)
        return [c for c in api.clauses.values() if c.name in self.clauses] if api.name in self.apis else []


def apply_proposals(version: str, names_or_paths: list[str], folder: Path) -> Proposed:
    """Relative paths start at `folder`. Each proposal's Python file is run."""
    today = load_spec(version)
    found = {(path := find_folder(name, folder)).resolve(): path for name in names_or_paths}
    proposals = [read_proposal(path) for path in found.values()]
    if not proposals:
        return Proposed(today, [], [])
    data = read_version(version)
    for proposal in proposals:
        validate(proposal, today)
        data = merge(data, _tables(proposal, today))
    _refuse_conflicts(proposals)
    try:
        spec = build_spec(version, data)
    except (LookupError, TypeError, ValueError, RecursionError) as error:
        names = ", ".join(proposal.name for proposal in proposals)
        raise UsageError(f"{names}: a fact does not fit version {version}: {describe(error)}") from None
    # Today's APIs are kept as they are, so that a change to one never reaches another unannounced.
    apis, checks = dict(today.apis), []
    for proposal in proposals:
        for name in _touched(proposal):
            apis[name] = _settled(spec.apis[name], today.apis.get(name), proposals)
    for proposal in proposals:
        checks += _own_checks(proposal, apis, today)
    for check in checks:
        for api in list(apis.values()):
            if handed := {c.name: replace(c, untestable=HANDED_OVER) for c in check.declared(api)}:
                apis[api.name] = replace(api, clauses={**api.clauses, **handed})
    proposed = Proposed(replace(today, apis=dict(sorted(apis.items()))), checks, proposals)
    _require_checks(proposed, today)
    return proposed


def _touched(proposal: Proposal) -> list[str]:
    return [*{**proposal.apis, **proposal.clauses}]


def _tables(proposal: Proposal, today: Spec) -> Table:
    """What the proposal adds and changes, in the form of a version's files."""
    apis = {name: dict(table) for name, table in proposal.apis.items() if not table.get("withdrawn")}
    for name, table in apis.items():
        if "signature" in table or "defaults" in table:
            signature = table.get("signature") or today.apis[name].signature
            table["signature"] = with_defaults(signature, table.pop("defaults", {}))
    clauses = {
        api: {name: table for name, table in tables.items() if not table.get("withdrawn")}
        for api, tables in proposal.clauses.items()
    }
    return {"api": apis, "clauses": clauses}


def _refuse_conflicts(proposals: Iterable[Proposal]) -> None:
    owners: dict[str, Proposal] = {}
    for proposal in proposals:
        parts = [f"the name {proposal.name}", *(f"api.{name}" for name in proposal.apis)]
        parts += [f"clauses.{api}.{name}" for api, tables in proposal.clauses.items() for name in tables]
        for part in parts:
            if (other := owners.setdefault(part, proposal)) is not proposal:
                raise UsageError(f"{other.name} and {proposal.name} cannot be combined: both have {part}.")


def _settled(api: Api, before: Api | None, proposals: list[Proposal]) -> Api:
    """The API without its withdrawn clauses, and with whatever is new or changed at the level `proposal`."""
    author = next((p for p in proposals if api.name in p.apis), None)
    if author and author.apis[api.name].get("withdrawn"):
        return replace(api, clauses={})  # the name stays, as other APIs' cases may spell it
    written = {name: (p, table) for p in proposals for name, table in p.clauses.get(api.name, {}).items()}
    clauses = {}
    for name, clause in api.clauses.items():
        proposal, table = written.get(name, (author, {}))
        if table.get("withdrawn") or not (before or name in written or name in _INHERITED):
            continue
        resigned = name == "signature" and before is not None and before.signature != api.signature
        if proposal and (name in written or resigned or before is None or name not in before.clauses):
            link = table.get("link") or proposal.link or (clause.link if before else "")
            clause = replace(clause, level=LEVEL, link=link)
            if resigned and "says" not in table:
                clause = replace(clause, says=f"The signature is {api.name}{api.signature}.")
        clauses[name] = clause
    return replace(api, clauses=clauses)


def _own_checks(proposal: Proposal, apis: dict[str, Api], today: Spec) -> list[Check]:
    narrowed: list[Check] = []
    for check in load_checks(proposal):
        where = f"{proposal.folder / CHECKS}: {check.name}"
        for name in () if callable(check.apis) else sorted(check.apis - set(apis)):
            raise UsageError(f"{where}: {unknown('API', name, apis)}")
        own = {
            api: {c.name for c in check.declared(apis[api]) if c.name in tables}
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
                _OwnCheck(**vars(check)),
                apis=frozenset([api]),
                clauses=frozenset(names),
                implicit=check.implicit and api not in today.apis,
            )
            for api, names in own.items()
            if names
        ]
    return narrowed


def _require_checks(proposed: Proposed, today: Spec) -> None:
    for proposal in proposed.proposals:
        for api, tables in proposal.clauses.items():
            built_in = {c.name for job in jobs(proposed.spec, built_in_checks(), [api]) for c in job.clauses}
            for name, clause in proposed.spec.apis[api].clauses.items():
                covered = name in built_in and (api in today.apis or name in _INHERITED)
                if name in tables and not (clause.untestable or covered):
                    remedy = f'Give {CHECKS} a @check("{api}", clauses=["{name}"]), or set untestable.'
                    raise proposal.error(f"clauses.{api}.{name}", f"no check judges this clause. {remedy}")
