"""Lays proposals over a version of the standard."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..engine.check import Check, built_in_checks, jobs
from ..errors import UsageError
from ..inputs.dtypes import HALF_PRECISION
from ..spec import Api, Clause, Spec, load_spec
from ..spec.extra import with_dtypes
from ..spec.model import BARE
from .amendment import LEVEL, Amendment, Remark, amendment
from .drafting import WITHOUT_PYTHON
from .folder import CHECKS, Proposal, find_folder, read_proposal
from .new_dtypes import NewDtype, checks_for, new_dtypes
from .own_checks import HANDED_OVER, own_checks
from .reduction_checks import checks_of
from .validation import validate

PromotedPair = tuple[str, str]


@dataclass(frozen=True)
class Proposed:
    # Today's clauses keep today's dtypes and promotions here, less those that the proposals take away.
    spec: Spec
    checks: list[Check]  # to run beside the built-in ones
    proposals: list[Proposal]
    written: frozenset[str] = frozenset()  # the ids of the clauses that they spell out, and do not inherit
    facts: frozenset[tuple[str, str]] = frozenset()  # that they change: an API or a clause's id, and a key
    notes: list[Remark] = field(default_factory=list)
    changes_promotion: bool = False  # of a pair that has one today

    @property
    def names(self) -> list[str]:
        return [proposal.name for proposal in self.proposals]

    @property
    def clauses(self) -> list[Clause]:
        """Those that the proposals add or change."""
        return [clause for clause in self.spec.clauses() if clause.level == LEVEL]

    @property
    def testable(self) -> list[Clause]:
        return [clause for clause in self.clauses if clause.untestable in ("", HANDED_OVER)]

    @property
    def replaced(self) -> list[Clause]:
        """Today's clauses that the proposals change or withdraw."""
        kept = {clause.id for clause in self.spec.clauses() if clause.level != LEVEL}
        return [clause for clause in load_spec(self.spec.version).clauses() if clause.id not in kept]

    @property
    def only_adds(self) -> bool:
        return not self.changes_promotion and all(clause.level == "convention" for clause in self.replaced)

    def binds(self, clause: Clause) -> bool:
        """An inherited recommendation or convention stays one."""
        return clause.id in self.written or clause.facts.get("level", "must") == "must"


def apply_proposals(version: str, names_or_paths: list[str], folder: Path) -> Proposed:
    """Relative paths start at `folder`. Each proposal's Python file is run."""
    today = load_spec(version)
    found = {(path := find_folder(name, folder)).resolve(): path for name in names_or_paths}
    proposals = [read_proposal(path) for path in found.values()]
    if not proposals:
        return Proposed(today, [], [])
    for proposal in proposals:
        validate(proposal, today)
    _refuse_conflicts(proposals)
    # Today's other APIs are kept as they are, so that a change to one never reaches another unannounced.
    names = {name: None for proposal in proposals for name in (*proposal.apis, *proposal.clauses)}
    halves = [dtype for dtype in HALF_PRECISION if dtype in names or _accepting(dtype, proposals)]
    grown = with_dtypes(today, [dtype for dtype in halves if dtype in names])
    amended = [amendment(name, proposals, today) for name in [*names, *(d for d in halves if d not in names)]]
    rules = _promotions(proposals)
    wide = _laid(with_dtypes(grown, halves), [each.whole for each in amended], rules)
    own = [check for proposal in proposals for check in own_checks(proposal, wide, today)]
    settled = [each.settled({c.name for o in own for c in o.declared(each.whole)}) for each in amended]
    wide = _laid(wide, [each.whole for each in settled], {})
    changed = {pair: None for pair, result in rules.items() if today.promote(*pair) not in (None, result)}
    spec = _laid(today, [each.narrow for each in settled], changed)
    spec, derived = _with_new_dtypes(spec, wide, _new_dtypes(settled, today, grown, wide), proposals)
    checks: list[Check] = [
        *(replace(each, wide=wide) for each in own),
        *derived,
        *checks_of(spec.apis.values()),
    ]
    proposed = Proposed(
        spec,
        checks,
        proposals,
        frozenset(name for each in settled for name in each.written),
        frozenset(fact for each in settled for fact in each.facts),
        [note for each in settled for note in each.notes],
        bool(changed),
    )
    _require_checks(proposed, settled)
    return proposed


def _accepting(dtype: str, proposals: Iterable[Proposal]) -> bool:
    return any(dtype in table.get("accepts", ()) for each in proposals for table in each.apis.values())


def _rules(proposal: Proposal) -> dict[PromotedPair, str]:
    return {(a, b): result for a, row in proposal.promotion.items() for b, result in row.items() if a != b}


def _promotions(proposals: Iterable[Proposal]) -> dict[PromotedPair, str]:
    return {pair: result for proposal in proposals for pair, result in _rules(proposal).items()}


def _laid(spec: Spec, apis: Iterable[Api], rules: Mapping[PromotedPair, str | None]) -> Spec:
    """A rule holds in both orders, and one of None leaves its pair undefined."""
    promotion = {dtype: dict(row) for dtype, row in spec.promotion.items()}
    for (a, b), result in rules.items():
        for first, second in ((a, b), (b, a)):
            promotion[first].pop(second, None)
            promotion[first] |= {second: result} if result else {}
    named = {**spec.apis, **{api.name: api for api in apis}}
    return replace(spec, apis=dict(sorted(named.items())), promotion=promotion)


def _refuse_conflicts(proposals: Iterable[Proposal]) -> None:
    owners: dict[str, Proposal] = {}
    for proposal in proposals:
        parts = [f"the name {proposal.name}", *(f"api.{name}" for name in proposal.apis)]
        parts += [f"clauses.{api}.{name}" for api, tables in proposal.clauses.items() for name in tables]
        parts += [f"promotion.{min(pair)}.{max(pair)}" for pair in _rules(proposal)]
        for part in parts:
            if (other := owners.setdefault(part, proposal)) is not proposal:
                raise UsageError(f"{other.name} and {proposal.name} cannot be combined: both have {part}.")


def _new_dtypes(
    settled: Iterable[Amendment], today: Spec, grown: Spec, wide: Spec
) -> Iterator[tuple[str, NewDtype, list[str]]]:
    """Each API with each thing that is new to it, and the dtypes that it has without that.

    `grown` has the dtypes that join their categories. One that is only named in `accepts` does not.
    """
    narrow = {each.narrow.name: each.narrow for each in settled}
    dtypes = wide.dtypes("all")
    implied = with_dtypes(today, [dtype for dtype in dtypes if dtype in HALF_PRECISION])
    pairs = [
        NewDtype((a, b), result)
        for index, a in enumerate(dtypes)
        for b in dtypes[index + 1 :]
        if (result := wide.promote(a, b)) and result != implied.promote(a, b)
    ]
    for name, api in wide.apis.items():
        named = api.facts.get("accepts", ["all"])
        old = today.dtypes(*narrow.get(name, api).facts.get("accepts", ["all"]), *api.dropped)
        accepted = wide.dtypes(*grown.dtypes(*named), *(each for each in named if each in dtypes))
        fitting = [pair for pair in pairs if {*pair.dtypes, pair.control} <= {*accepted}]
        for new_dtype in (
            (*new_dtypes(old, accepted), *fitting) if api.kind not in ("constant", "dtype") else ()
        ):
            yield name, new_dtype, old


def _with_new_dtypes(
    spec: Spec, wide: Spec, added: Iterable[tuple[str, NewDtype, list[str]]], proposals: list[Proposal]
) -> tuple[Spec, list[Check]]:
    apis, checks = dict(spec.apis), []
    for name, new_dtype, old in added:
        api = apis[name]
        is_judged_by_its_own = HANDED_OVER in (
            c.untestable for c in api.clauses.values() if c.name == "values"
        )
        if api.clauses and not is_judged_by_its_own and (found := checks_for(api, wide, new_dtype, old)):
            link = next((proposal.link for proposal in proposals if proposal.link), found[0].link)
            clause = replace(found[0], level=LEVEL, link=link, facts={"derived": True})
            apis[name] = replace(api, clauses={**api.clauses, clause.name: clause})
            checks += found[1]
    return replace(spec, apis=apis), checks


def _require_checks(proposed: Proposed, settled: Iterable[Amendment]) -> None:
    for each in settled:
        api = each.narrow
        found = jobs(proposed.spec, [*built_in_checks(), *checks_of([api])], [api.name])
        built_in = {clause.name for job in found for clause in job.clauses}
        for name, (proposal, table) in each.tables.items():
            is_known = name in BARE or (each.is_known and (name in each.inherited or "rule" in table))
            if name in api.clauses and not (api.clauses[name].untestable or (is_known and name in built_in)):
                remedy = f'Give {CHECKS} a @check("{api.name}", clauses=["{name}"]), or set untestable.'
                remedy += "" if each.is_known else f" {WITHOUT_PYTHON}"
                raise proposal.error(f"clauses.{api.name}.{name}", f"no check judges this clause. {remedy}")
