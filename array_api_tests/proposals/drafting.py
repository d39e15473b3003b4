"""Builds one API as a proposal would have it, from the version's own tables."""

from collections.abc import Mapping
from dataclasses import replace

from ..errors import UsageError
from ..oracle import formulas
from ..spec import Api, Clause, Spec
from ..spec.loader import build_spec, merge, read_version
from ..spec.model import BARE, Table
from ..spec.special import case_clause, parse_rule
from . import reductions
from .validation import with_defaults

WITHOUT_PYTHON = (
    'A new function needs no Python if its api table has like = "exp", or the function that it is most like, '
    'and for an element-wise one a formula, such as formula = "2 ** x". '
    'A reduction needs only a formula, such as "max(x) - min(x)".'
)
# These need answers for more than one call, which only the standard's own APIs have.
_NOT_INHERITED = ("autodiff", "programs")


def drafted(name: str, table: Table, clauses: Mapping[str, Table], today: Spec) -> Api:
    """`table` and `clauses` are the proposal's for this API. Its clauses keep the standard's levels."""
    if reductions.is_reduction(table, name not in today.apis):
        return _reduction(name, table, clauses, today)
    like, namespace = table.get("like", ""), name.rpartition(".")[0]
    model = today.apis.get(like or name)
    facts = _facts(name, table, model)
    # A new API is built in the place of the one that it is like, and so joins all the groups of that one.
    place, home = like or name, model.chapter if like and model else facts.get("chapter")
    home = "elementwise" if "formula" in facts and not model else home
    record = {**(model.facts if model else {}), **facts}
    written = {key: _clause(each, record) for key, each in clauses.items() if not each.get("withdrawn")}
    tables = {"api": {place: facts | ({"chapter": home} if home else {})}, "clauses": {place: written}}
    api = build_spec(today.version, merge(read_version(today.version), tables)).apis[place]
    kept = {key: c for key, c in api.clauses.items() if not clauses.get(key, {}).get("withdrawn")}
    known = dict(api.facts)
    if "signature" in facts:
        known.pop("required_signature", None)
    if name not in today.apis:
        is_known = like or "formula" in facts or api.kind == "dtype"
        kept = {
            key: replace(clause, api=name)
            for key, clause in kept.items()
            if key in clauses or key in BARE or (is_known and clause.topic not in _NOT_INHERITED)
        }
        is_new = bool(namespace) and not any(each.startswith(f"{namespace}.") for each in today.apis)
        api = replace(api, name=name, chapter=facts["chapter"], like=like, has_new_namespace=is_new)
    return with_clauses(replace(api, facts=known), kept)


def _reduction(name: str, table: Table, clauses: Mapping[str, Table], today: Spec) -> Api:
    """It is drafted as a function that no check knows, with clauses that the proposal's are laid over."""
    formula = table["formula"]
    try:
        formulas.reduction(formula)
    except UsageError as error:
        raise UsageError(f"cannot read the formula {formula!r}: {error}") from None
    cases = {key: reductions.case_table(each) for key, each in clauses.items() if "rule" in each}
    facts = reductions.FACTS | {"computes": formula} | {key: table[key] for key in table.keys() - {"formula"}}
    api = drafted(name, facts, merge(reductions.CLAUSES, {**clauses, **cases}), today)
    api = replace(api, facts={**api.facts, "formula": formula, "reduces": True})
    reductions.require_sound_cases(api)
    return api


def with_clauses(api: Api, clauses: Mapping[str, Clause]) -> Api:
    """The checks of special cases run for just those element-wise APIs that have one."""
    facts = {key: value for key, value in api.facts.items() if key != "has_cases"}
    if "operands" in facts and any("rule" in clause.facts for clause in clauses.values()):
        facts["has_cases"] = True
    return replace(api, facts=facts, clauses=clauses)


def _facts(name: str, table: Table, model: Api | None) -> Table:
    facts = {key: value for key, value in table.items() if key not in ("like", "defaults")}
    if "signature" in table or "defaults" in table:
        signature = table.get("signature") or (model.signature if model else "")
        facts["signature"] = with_defaults(signature, table.get("defaults", {}))
    if not model or model.name != name:
        namespace = name.rpartition(".")[0].replace("info", "inspection")
        home = model.chapter if model and not model.extension else "utility" if model else "data-types"
        facts["chapter"] = namespace or table.get("chapter", home)
        if formula := _formula_in_words(table, model):
            facts["formula"] = formula
    if "formula" in facts:
        record = {**(model.facts if model else {}), **facts}
        if missing := [key for key in ("operands", "accuracy", "accepts") if key not in record]:
            raise UsageError(
                f"a formula is for an element-wise function, and this one has no {missing[0]}. "
                'Write like = "exp", or the name of another element-wise function. '
                'A new reduction has no like, and a formula such as "max(x) - min(x)".'
            )
        try:
            formulas.precise(facts["formula"], record["operands"])
        except UsageError as error:
            raise UsageError(f"cannot read the formula {facts['formula']!r}: {error}") from None
        facts.setdefault("computes", facts["formula"])
    return facts


def _formula_in_words(table: Table, model: Api | None) -> str | None:
    """A new function's `computes` serves as its formula, if it is one."""
    record = {**(model.facts if model else {}), **table}
    if "formula" in table or "computes" not in table or not {"operands", "accuracy", "accepts"} <= {*record}:
        return None
    try:
        formulas.precise(table["computes"], record["operands"])
    except UsageError:
        if model:
            remedy = 'Write a formula too, such as formula = "2 ** x".'
            raise UsageError(
                f"computes is only words, so it would be judged as {model.name}. {remedy}"
            ) from None
        return None
    return str(table["computes"])


def _clause(table: Table, record: Table) -> Table:
    """A special case gets what the loader gives those of the standard."""
    if "rule" not in table:
        return table
    if "operands" not in record and "topic" in table and "says" in table:
        return table  # it is for a check of the proposal's own
    if "operands" not in record:
        raise UsageError(
            f"only an element-wise function or a new reduction has special cases. {WITHOUT_PYTHON}"
        )
    try:
        condition, result = parse_rule(table["rule"])
    except ValueError as error:
        raise UsageError(f'{error}. One reads: "-inf -> +0"') from None
    operands, widths = record["operands"], {len(way) for way in condition}
    domain = table.get("domain", "complex" if widths == {2 * operands} else "real")
    parts = 1 + (domain == "complex")
    if widths != {parts * operands} or len(result) > parts:
        raise UsageError(
            f"the {domain} special case {table['rule']!r} needs {parts * operands} "
            f"part(s) before ' -> ' and at most {parts} after it, with commas between them."
        )
    return case_clause(table, domain, record)
