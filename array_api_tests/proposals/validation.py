"""Refuses a proposal whose tables do not fit the version that it is laid over."""

import ast
import inspect
import re
from collections.abc import Iterable, Mapping
from typing import Any

from ..errors import UsageError, unknown
from ..spec import TOPICS, Spec, load_spec, versions
from ..spec.model import parse_signature
from .folder import NAME, OVERLAY, Proposal, require_keys

Types = dict[str, set[type[Any]]]

_API_KEYS = {"signature": str, "defaults": dict, "chapter": str, "kind": str, "withdrawn": bool}
_CLAUSE_KEYS = {"topic": str, "says": str, "link": str, "untestable": str, "variant": str, "withdrawn": bool}
_NEW_API = re.compile(r"((linalg|fft|info)\.)?[A-Za-z_][A-Za-z0-9_]*")
_KINDS = ("function", "method", "attribute", "constant")


def validate(proposal: Proposal, spec: Spec) -> None:
    # Any other key is a fact for a built-in check, so the standard's own data shows which exist.
    api_keys = _types(_API_KEYS, (api.facts for api in spec.apis.values()))
    clause_keys = _types(_CLAUSE_KEYS, (clause.facts for clause in spec.clauses()))
    path = proposal.folder / OVERLAY
    for name, table in proposal.apis.items():
        _require_quotes(proposal, "api", name, spec)
        require_keys(table, api_keys, f"{path}: api.{name}")
        if problem := _api_problem(name, table, spec):
            raise proposal.error(f"api.{name}", problem)
    for api, clauses in proposal.clauses.items():
        _require_quotes(proposal, "clauses", api, spec)
        if api not in spec.apis and api not in proposal.apis:
            raise proposal.error(f"clauses.{api}", _absent_api(api, spec))
        if proposal.apis.get(api, {}).get("withdrawn"):
            raise proposal.error(f"clauses.{api}", f"the proposal withdraws {api}, so it has no clauses.")
        for name, table in clauses.items():
            require_keys(table, clause_keys, f"{path}: clauses.{api}.{name}")
            if problem := _clause_problem(api, name, table, spec):
                raise proposal.error(f"clauses.{api}.{name}", problem)


def _types(fixed: Mapping[str, type[Any]], tables: Iterable[Mapping[str, Any]]) -> Types:
    types: Types = {}
    for table in tables:
        for key, value in table.items():
            types.setdefault(key, set()).add(type(value))
    return types | {key: {kind} for key, kind in fixed.items()}


def _require_quotes(proposal: Proposal, section: str, name: str, spec: Spec) -> None:
    if name not in spec.apis and name in ("linalg", "fft", "info"):
        raise proposal.error(f"{section}.{name}", f'quote a name with a dot: [{section}."{name}.NAME"].')


def _absent_api(name: str, spec: Spec) -> str:
    if having := [version for version in versions() if name in load_spec(version).apis]:
        return f"{name} is not in version {spec.version}. Use version {having[0]}."
    return f"{unknown('API', name, spec.apis)} A new one needs [api.NAME] with a chapter and a signature."


def _api_problem(name: str, table: Mapping[str, Any], spec: Spec) -> str | UsageError | None:
    known = spec.apis.get(name)
    chapters = sorted({api.chapter for api in spec.apis.values()})
    if known is None:
        if "chapter" not in table or table.get("withdrawn"):
            return _absent_api(name, spec)
        if not _NEW_API.fullmatch(name):
            return "the name must be a Python name, alone or after linalg., fft. or info."
        if table.get("kind", "function") in ("function", "method") and "signature" not in table:
            return 'a new function needs a signature, such as "(x, /, *, axis=None)".'
    elif known.kind == "dtype":
        return "a proposal cannot change a dtype."
    for key, choices in (("chapter", chapters), ("kind", _KINDS)):
        if key in table and table[key] not in choices:
            return unknown(key, table[key], choices)
    for category in table.get("accepts", ()):
        if category not in (categories := [*spec.categories, *spec.dtypes("all")]):
            return unknown("dtype category", str(category), categories)
    if "signature" in table or "defaults" in table:
        try:
            with_defaults(table.get("signature", known.signature if known else ""), table.get("defaults", {}))
        except UsageError as error:
            return error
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


def _clause_problem(api: str, name: str, table: Mapping[str, Any], spec: Spec) -> str | UsageError | None:
    known = spec.apis[api].clauses if api in spec.apis else {}
    if "level" in table:
        return "leave out level: every clause that a proposal adds or changes has the level proposal."
    if "topic" in table and table["topic"] not in TOPICS:
        return unknown("topic", table["topic"], TOPICS)
    if name in known:
        facts = [key for key in table if key not in _CLAUSE_KEYS]
        return f"it changes {facts[0]}, so give says as well." if facts and "says" not in table else None
    if table.get("withdrawn"):
        # Withdrawing what only another version has is harmless, and lets one proposal fit them all.
        others = (load_spec(version).apis.get(api) for version in versions())
        return (
            None
            if any(other and name in other.clauses for other in others)
            else unknown("clause", name, known)
        )
    if missing := [key for key in ("topic", "says") if not table.get(key, "").strip()]:
        return f"{unknown('clause', name, known)} A new clause needs {' and '.join(missing)}."
    if not NAME.fullmatch(name):
        return "a clause's name is lower-case words and numbers joined by hyphens."
    return None
