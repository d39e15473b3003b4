"""What proposals change in one API: which clauses that reaches, and what no check can judge."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from ..errors import UsageError, describe
from ..inputs.dtypes import HALF_PRECISION
from ..spec import IMPLICIT, Api, Clause, Spec
from ..spec.extra import with_dtypes
from ..spec.model import Table
from . import reductions
from .agreement import agreeing
from .drafting import WITHOUT_PYTHON, drafted
from .folder import CHECKS, Proposal
from .own_checks import HANDED_OVER

LEVEL = "proposal"
# The keys that no check reads, and those of an API that have clauses of their own.
_CLAUSE_WORDS = {"says", "topic", "link", "page", "bullets", "variant", "withdrawn"}
_API_WORDS = {
    "chapter",
    "computes",
    "page",
    "lists_cases",
    "like",
    "accepts",
    "signature",
    "defaults",
    "withdrawn",
}
# The engine reads these for every job, as fields of the API.
_FIELDS = {"kind", "syntax", "mutates", "optional", "needs", "takes_no_array", "cases_from"}
_ONLY_WORDS = (
    f"Only its words change, and no check reads words. To judge them, write a check of it in {CHECKS}."
)


@dataclass(frozen=True)
class Remark:
    about: str  # an API or a clause's id
    text: str
    is_open: bool = False  # something is asked that no check judges, so no library is known to conform


@dataclass(frozen=True)
class Amendment:
    whole: Api  # with all the dtypes that it would accept
    narrow: Api  # with only those that its checks have today
    model: Api | None  # itself today, or the API that it is like
    author: Proposal | None  # of its [api] table
    tables: Mapping[str, tuple[Proposal, Table]]  # of its clauses
    notes: list[Remark] = field(default_factory=list)
    written: frozenset[str] = frozenset()
    facts: frozenset[tuple[str, str]] = frozenset()

    @property
    def is_new(self) -> bool:
        return self.model is None or self.model.name != self.whole.name

    @property
    def is_known(self) -> bool:
        """Whether the built-in checks know what it computes."""
        return self.model is not None or "formula" in self.whole.facts or self.whole.kind == "dtype"

    @property
    def inherited(self) -> Mapping[str, Clause]:
        """The clauses that it has without the proposals' tables of clauses."""
        return self.model.clauses if self.model else self.whole.clauses

    @cached_property
    def _changed(self) -> list[str]:
        """The facts of the API that change, and that a check may read."""
        table = self.author.apis[self.whole.name] if self.author else {}
        return _differing(table, self.model.facts, _API_WORDS) if self.model else []

    @property
    def _is_widened(self) -> bool:
        return self.whole.facts.get("accepts") != self.narrow.facts.get("accepts")

    def settled(self, handed: Collection[str]) -> "Amendment":
        """With whatever is new or changed at the level `proposal`. Its own checks judge those `handed`."""
        api, clauses, written, notes = self.narrow, dict[str, Clause](), set(), list(self.notes)
        facts = {(api.name, key) for key in self._changed if key not in _FIELDS}
        for name, clause in api.clauses.items():
            own = self.tables[name][1] if name in self.tables else {}
            old = self.model.clauses.get(name) if self.model else None
            keys = _differing(own, old.facts if old else {}, _CLAUSE_WORDS)
            if name in handed or self._is_resigned(name) or (own and (keys or not old or "rule" in own)):
                written.add(clause.id)
            elif old and own.get("says", old.says) != old.says and not self._follows_facts(name):
                notes.append(Remark(clause.id, _ONLY_WORDS, is_open=True))
                clauses |= {} if self.is_new else {name: old}
                continue
            is_reached = self._changed and clause.level != "convention" and name not in IMPLICIT
            if clause.id in written or is_reached or self.is_new or not old:
                clause = self._proposed(clause)
            if name in handed:
                clause = replace(clause, untestable=HANDED_OVER)
            elif old and not clause.untestable:
                facts |= {(clause.id, key) for key in keys}
            clauses[name] = clause
        notes += [Remark(api.name, text, is_open=True) for text in self._unjudged(handed)]
        return replace(
            self,
            whole=replace(self.whole, clauses={**self.whole.clauses, **clauses}),
            narrow=replace(api, clauses=clauses),
            notes=notes,
            written=frozenset(written),
            facts=frozenset(facts),
        )

    def _is_resigned(self, clause: str) -> bool:
        return (
            clause == "signature" and self.model is not None and self.model.signature != self.whole.signature
        )

    def _follows_facts(self, clause: str) -> bool:
        """Whether new words of this clause may be taken to describe a fact that changes."""
        changes = "formula" in self.whole.facts if self.is_new else bool(self._changed) or self._is_widened
        return changes and clause in ("values", "accuracy", "dtype")

    def _proposed(self, clause: Clause) -> Clause:
        proposal, own = self.tables.get(clause.name, (self.author, {}))
        link = own.get("link") or (proposal and proposal.link) or ("" if self.is_new else clause.link)
        if self._is_resigned(clause.name) and "says" not in own:
            clause = replace(clause, says=f"The signature is {self.whole.name}{self.whole.signature}.")
        return replace(clause, level=LEVEL, link=link)

    def _unjudged(self, handed: Collection[str]) -> Iterator[str]:
        """What the [api] table asks that no check can judge."""
        api, model = self.whole, self.model
        if not (self.is_known or handed):
            yield f"No check judges what it computes. {WITHOUT_PYTHON} Or give it clauses and a {CHECKS}."
        if "reduces" in api.facts:  # its checks call it with these alone
            model = replace(api, signature=reductions.FACTS["signature"])
        if model is None:
            return
        is_reworded = api.facts.get("computes") != model.facts.get("computes")
        if is_reworded and not (self._changed or self._is_widened or handed):
            yield 'computes is only words. To judge them, write a formula, such as formula = "2 ** x".'
        defaults = {name: parameter.default for name, parameter in model.parameters.items()}
        for name, parameter in () if handed else api.parameters.items():
            # A signature need not show its real defaults, and never shows what an argument does.
            is_renamed = name not in defaults and parameter.default is parameter.empty
            if not is_renamed and (name not in defaults or repr(defaults[name]) != repr(parameter.default)):
                yield f"No check judges what {parameter} does. Add a clause for it, and a check in {CHECKS}."


def _differing(table: Table, old: Mapping[str, Any], words: Collection[str]) -> list[str]:
    return [key for key, value in table.items() if key not in words and repr(old.get(key)) != repr(value)]


def amendment(name: str, proposals: list[Proposal], today: Spec) -> Amendment:
    author = next((each for each in proposals if name in each.apis), None)
    tables = {key: (each, table) for each in proposals for key, table in each.clauses.get(name, {}).items()}
    if name in HALF_PRECISION and not author:  # it is only named in `accepts`
        author = replace(proposals[0], apis={name: {"kind": "dtype"}})
    table = author.apis[name] if author else {}
    model = today.apis.get(table.get("like", name))
    if model and table.get("withdrawn"):
        gone = replace(model, clauses={})  # the name stays, as other APIs' cases may spell it
        return Amendment(gone, gone, model, None, {})
    try:
        return _drafted(name, author, tables, model, today)
    except (UsageError, LookupError, TypeError, ValueError, RecursionError) as error:
        problem = error if isinstance(error, UsageError) else f"a fact does not fit: {describe(error)}"
        blamed = author or next(each for each in proposals if name in each.clauses)
        raise blamed.error(name, problem) from None


def _drafted(
    name: str,
    author: Proposal | None,
    tables: Mapping[str, tuple[Proposal, Table]],
    model: Api | None,
    today: Spec,
) -> Amendment:
    table, clauses = author.apis[name] if author else {}, {key: each for key, (_, each) in tables.items()}
    spec = with_dtypes(today, HALF_PRECISION)
    whole, overridden = agreeing(drafted(name, table, clauses, today), table, clauses, spec)
    notes = [Remark(name, f"Its formula overrides {', '.join(overridden)}.")] if overridden else []
    if whole.like and "formula" not in whole.facts:
        remedy = " If it computes something else, write a formula." if "operands" in whole.facts else ""
        notes.append(Remark(name, f"It is judged as another name for {whole.like}.{remedy}"))
    if "reduces" in whole.facts and (lanes := reductions.left_open(whole)):
        notes.append(Remark(name, f"No special case applies to {', '.join(lanes)}, so any result will do."))
    narrow = whole
    if "accepts" in table and (model or "formula" in whole.facts):
        asked = today.dtypes(*table["accepts"])
        before = today.dtypes(*model.facts.get("accepts", ["all"])) if model else asked
        if model and not {*asked} <= {*before}:  # a clause may come with a dtype, and has no case without it
            kept = {key: c for key, c in whole.clauses.items() if key in model.clauses or key in clauses}
            narrow = replace(whole, clauses=kept)
        if asked != before or {*table["accepts"]} & {*HALF_PRECISION}:
            dropped = frozenset(before).difference(asked)
            common = [dtype for dtype in before if dtype in asked]
            accepts = model.facts.get("accepts", ["all"]) if model and not dropped else common
            facts = {**whole.facts, "accepts": accepts}
            whole, narrow = replace(whole, dropped=dropped), replace(narrow, facts=facts, dropped=dropped)
    return Amendment(whole, narrow, model, author, tables, notes)
