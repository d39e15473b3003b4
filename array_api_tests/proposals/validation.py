"""Refuses a proposal whose tables do not fit the version that it is laid over."""

import ast
import inspect
import keyword
import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from ..errors import UsageError, unknown
from ..inputs.dtypes import HALF_PRECISION
from ..oracle import formulas
from ..spec import TOPICS, Api, Spec, load_spec, versions
from ..spec.model import KINDS, Table, parse_signature
from . import reductions
from .folder import CHECKS, NAME, OVERLAY, Proposal, require_keys

Types = dict[str, set[type[Any]]]

_API_KEYS = {"signature": str, "defaults": dict, "chapter": str, "kind": str, "withdrawn": bool}
_API_KEYS |= {"like": str, "formula": str}
_CLAUSE_KEYS = {"topic": str, "says": str, "link": str, "untestable": str, "variant": str, "withdrawn": bool}
_NEW_API = re.compile(r"([a-z_][a-z0-9_]*\.)?[A-Za-z_][A-Za-z0-9_]*")
_ACCURACIES = ("exact", "rounded", "approximate")
_SYMMETRIES = ("conjugate", "odd", "even")
# The facts that the checks know only some values of.
_CHOICES: dict[str, tuple[object, ...]] = {
    "kind": KINDS,
    "operands": (1, 2, 3),
    "accuracy": _ACCURACIES,
    "complex_accuracy": _ACCURACIES,
    "result": ("promoted", "bool", "real"),
    "symmetries": _SYMMETRIES,
    "real_symmetries": ("odd", "even", "swap", "even-in-x2"),
}


def validate(proposal: Proposal, spec: Spec) -> None:
    # Any other key is a fact for a built-in check, so the standard's own data shows which exist.
    api_keys = _types(_API_KEYS, (api.facts for api in spec.apis.values()))
    clause_keys = _types(_CLAUSE_KEYS, (clause.facts for clause in spec.clauses()))
    path = proposal.folder / OVERLAY
    for name, table in proposal.apis.items():
        _require_quotes(proposal, name, table, api_keys)
        require_keys(table, api_keys, f"{path}: api.{name}")
        if problem := _api_problem(name, table, spec):
            raise proposal.error(f"api.{name}", problem)
    for api, clauses in proposal.clauses.items():
        if api not in spec.apis and api not in proposal.apis:
            dotted = [name for name in (*spec.apis, *proposal.apis) if name.startswith(f"{api}.")]
            remedy = f'quote a name with a dot: [clauses."{api}.NAME"].'
            raise proposal.error(f"clauses.{api}", remedy if dotted else _absent_api(api, spec))
        if proposal.apis.get(api, {}).get("withdrawn"):
            raise proposal.error(f"clauses.{api}", f"the proposal withdraws {api}, so it has no clauses.")
        own = proposal.apis.get(api, {})
        model = own.get("like", api)
        known = spec.apis[model].clauses if model in spec.apis else {}
        for name, table in clauses.items():
            require_keys(table, clause_keys, f"{path}: clauses.{api}.{name}")
            if problem := _clause_problem(
                model,
                name,
                table,
                reductions.CLAUSES if reductions.is_reduction(own, api not in spec.apis) else known,
            ):
                raise proposal.error(f"clauses.{api}.{name}", problem)
    for first, row in proposal.promotion.items():
        for second in row:
            if problem := _promotion_problem(proposal, first, second, spec):
                raise proposal.error(f"promotion.{first}.{second}", problem)


def _types(fixed: Mapping[str, type[Any]], tables: Iterable[Mapping[str, Any]]) -> Types:
    types: Types = {}
    for table in tables:
        for key, value in table.items():
            types.setdefault(key, set()).add(type(value))
    return types | {key: {kind} for key, kind in fixed.items()}


def _require_quotes(proposal: Proposal, name: str, table: Table, keys: Types) -> None:
    """TOML reads [api.special.erf] as a table inside [api.special]."""
    for key, value in table.items():
        if key not in keys and isinstance(value, dict) and value.keys() <= keys.keys():
            raise proposal.error(f"api.{name}", f'quote a name with a dot: [api."{name}.{key}"].')


def _absent_api(name: str, spec: Spec) -> str:
    if having := [version for version in versions() if name in load_spec(version).apis]:
        return f"{name} is not in version {spec.version}. Use version {having[0]}."
    remedy = 'A new one needs [api.NAME] with like = "AN_API", or with a chapter and a signature.'
    return f"{unknown('API', name, spec.apis)} {remedy}"


def _api_problem(name: str, table: Table, spec: Spec) -> str | UsageError | None:
    known = spec.apis.get(name)
    if known and known.kind == "dtype":
        return "a proposal cannot change a dtype. To change how it promotes, write [promotion]."
    if known and "like" in table:
        return f"like is for a new API, and version {spec.version} has {name}."
    if name in HALF_PRECISION and (table.get("kind") != "dtype" or table.keys() - {"kind", "chapter"}):
        return 'a new dtype has only kind = "dtype".'
    if table.get("kind") == "dtype":
        limit = f"the suite can judge only these new dtypes: {', '.join(HALF_PRECISION)}."
        return None if name in HALF_PRECISION else limit
    if reductions.is_reduction(table, not known):
        if problem := _fact_problem(name, table, spec) or _reduction_problem(name, table, spec):
            return problem
        table = reductions.FACTS | table
    if problem := _fact_problem(name, table, spec) or (
        None if known else _new_api_problem(name, table, spec)
    ):
        return problem
    model = spec.apis.get(table.get("like", name))
    for key in ("operands", "function", "form"):
        if model and key in table and table[key] != model.facts.get(key):
            return f"leave out {key}: the checks of {model.name} hold only for its own."
    if "signature" in table or "defaults" in table:
        try:
            text = table.get("signature", model.signature if model else "")
            parameters = parse_signature(with_defaults(text, table.get("defaults", {})))
        except UsageError as error:
            return error
        if model and "like" in table and not _takes_calls_of(model, parameters):
            return (
                f"the checks of {model.name} call it as {model.name}{model.signature}. Keep those parameters "
                f"and defaults, and add only optional ones; or leave out like, and write {CHECKS}."
            )
    return None


def _reduction_problem(name: str, table: Table, spec: Spec) -> str | UsageError | None:
    if name in spec.apis:
        return (
            f"only a new function can have the formula of a reduction, and version {spec.version} has {name}."
        )
    if extra := sorted(table.keys() - {"formula", "computes", *reductions.FACTS}):
        if not formulas.reduces(table["formula"]):
            return 'a formula is for an element-wise function, with like = "exp", or for a reduction.'
        return f"leave out {extra[0]}: a reduction takes its clauses and checks from its formula."
    facts, floats = reductions.FACTS | table, spec.dtypes("real floating")
    if not facts["accepts"] or not {*facts["accepts"]} <= {"real floating", *floats}:
        return f"a formula can define a reduction only for {' and '.join(floats)}. Leave out accepts."
    try:
        if _takes_calls_of(spec.apis["max"], parse_signature(with_defaults(facts["signature"], {}))):
            return None
    except UsageError as error:
        return error
    return f"a reduction's signature is {reductions.FACTS['signature']}, with any optional parameters."


def _takes_calls_of(model: Api, parameters: Mapping[str, inspect.Parameter]) -> bool:
    def by_place(each: Mapping[str, inspect.Parameter]) -> dict[object, tuple[object, object]]:
        rows = enumerate(each.values())
        return {i if p.kind is p.POSITIONAL_ONLY else p.name: (p.kind, p.default) for i, p in rows}

    theirs, ours = by_place(model.parameters), by_place(parameters)
    added = [default for key, (_, default) in ours.items() if key not in theirs]
    return all(ours.get(key) == theirs[key] for key in theirs) and inspect.Parameter.empty not in added


def _fact_problem(name: str, table: Table, spec: Spec) -> UsageError | None:
    chapters = {api.chapter for api in spec.apis.values()} | {*name.split(".")[:-1]}
    categories = (*spec.categories, *spec.dtypes("all"), *HALF_PRECISION)
    for key, choices in (_CHOICES | {"chapter": tuple(sorted(chapters)), "accepts": categories}).items():
        given = table.get(key, [])
        for value in given if isinstance(given, list) else [given]:
            if value not in choices:
                return unknown("dtype category" if key == "accepts" else key, str(value), map(str, choices))
    return None


def _new_api_problem(name: str, table: Table, spec: Spec) -> str | None:
    if table.get("withdrawn") or not ({"chapter", "like"} & table.keys() or "." in name):
        return _absent_api(name, spec)
    if not _NEW_API.fullmatch(name) or any(map(keyword.iskeyword, name.split("."))):
        return "the name must be a Python name, alone or after that of a namespace and a dot."
    kind = table.get("kind", "function")
    if "like" not in table:
        remedy = 'a new function needs a signature, such as "(x, /, *, axis=None)", or like = "AN_API".'
        return remedy if kind in ("function", "method") and "signature" not in table else None
    if table["like"] not in spec.apis:
        return f"like: {unknown('API', table['like'], spec.apis)} It names one of version {spec.version}."
    if {kind, spec.apis[table["like"]].kind} != {"function"}:
        return f"like is for functions. A method, attribute or constant needs its own {CHECKS}."
    return None


def _promotion_problem(proposal: Proposal, first: str, second: str, spec: Spec) -> str | None:
    result = proposal.promotion[first][second]
    dtypes = [*spec.dtypes("all"), *(name for name in HALF_PRECISION if name in proposal.apis)]
    for name in (first, second, result):
        if name in HALF_PRECISION and name not in dtypes:
            return f'add the dtype first: [api.{name}] with kind = "dtype".'
        if name not in dtypes:
            return f'{unknown("dtype", str(name), dtypes)} A rule reads: int32 = {{ float32 = "float64" }}'
    if first == second != result:
        return "a dtype promotes with itself to itself."
    if (mirrored := proposal.promotion.get(second, {}).get(first, result)) != result:
        return f"it gives {result}, and {mirrored} in the other order. Write the rule once."
    return None


def with_defaults(signature: str, defaults: Mapping[str, Any]) -> str:
    """A signature with other defaults, each given as Python source."""
    try:
        if not re.fullmatch(r"\([^#]*\)", signature.strip()):
            raise SyntaxError("it must be a list of parameters in brackets")
        parameters = parse_signature(signature.strip())
    except (SyntaxError, ValueError) as error:
        cause = error.msg if isinstance(error, SyntaxError) else "defaults must be literals"
        raise UsageError(f"cannot read the signature {signature!r}: {cause}.") from None
    for name, source in defaults.items():
        if name not in parameters:
            raise unknown("parameter", name, parameters)
        if not isinstance(source, str):
            raise UsageError(f'give the default of {name} as Python source in a string, such as "None".')
        try:
            parameters[name] = parameters[name].replace(default=ast.literal_eval(source))
        except (SyntaxError, ValueError, TypeError):
            raise UsageError(f"the default of {name} must be a Python literal, not {source!r}.") from None
    try:
        return str(inspect.Signature(list(parameters.values())))
    except ValueError as error:
        raise UsageError(f"the signature would not be valid: {error}.") from None


def _clause_problem(
    api: str, name: str, table: Mapping[str, Any], known: Collection[str]
) -> str | UsageError | None:
    if "level" in table:
        return "leave out level: every clause that a proposal adds or changes has the level proposal."
    if "topic" in table and table["topic"] not in TOPICS:
        return unknown("topic", table["topic"], TOPICS)
    if name in known:
        facts = [key for key in table if key not in _CLAUSE_KEYS and "domain" not in table]
        return f"it changes {facts[0]}, so give says as well." if facts and "says" not in table else None
    if table.get("withdrawn"):
        # Withdrawing what only another version has is harmless, and lets one proposal fit them all.
        others = (load_spec(version).apis.get(api) for version in versions())
        return (
            None
            if any(other and name in other.clauses for other in others)
            else unknown("clause", name, known)
        )
    needed = ["rule"] if "domain" in table or "rule" in table else ["topic", "says"]
    if missing := [key for key in needed if not table.get(key, "").strip()]:
        return f"{unknown('clause', name, known)} A new clause needs {' and '.join(missing)}."
    if not NAME.fullmatch(name):
        return "a clause's name is lower-case words and numbers joined by hyphens."
    return None
