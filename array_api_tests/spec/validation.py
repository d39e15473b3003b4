"""Refuses data of the standard that cannot be loaded, or that would be passed over in silence."""

from collections.abc import Collection, Mapping

from ..errors import UsageError, unknown
from .model import CHAPTERS, KINDS, LEVELS, TOPICS, Table, parse_signature


def _error(table: str, problem: object) -> UsageError:
    return UsageError(f"spec-versions, [{table}]: {problem} See docs/spec-data.md.")


def _require(name: str, table: object, texts: list[str], choices: Mapping[str, Collection[str]]) -> None:
    if not isinstance(table, dict):
        raise _error(name, "it must be a table.")
    if missing := [key for key in texts if not isinstance(table.get(key), str)]:
        raise _error(name, f"it needs {' and '.join(missing)}, as text.")
    for key, known in choices.items():
        if key in table and table[key] not in known:
            raise _error(name, unknown(key, str(table[key]), known))


def require_api(name: str, table: Table, apis: Collection[str], categories: Table) -> None:
    is_called = isinstance(table, dict) and table.get("kind", "function") == "function"
    choices = {"chapter": CHAPTERS, "kind": KINDS, "function": apis}
    _require(f"api.{name}", table, ["chapter", "signature"] if is_called else ["chapter"], choices)
    for category in table.get("accepts", ()):
        if category not in categories and category not in categories["all"]:
            raise _error(f"api.{name}", unknown("dtype category", str(category), categories))
    try:
        parse_signature(table.get("signature", "()"))
    except (SyntaxError, ValueError):
        raise _error(f"api.{name}", 'the signature must read as "(x, /, *, axis=None)" does.') from None


def require_clause(api: str, name: str, table: Table) -> None:
    _require(f"clauses.{api}.{name}", table, ["topic", "says"], {"topic": TOPICS, "level": LEVELS})


def require_known_apis(data: Table, known: Collection[str]) -> None:
    """`known` has the APIs of all versions: a clause may be given before its API exists."""
    named = [(f"clauses.{api}", api) for api in data["clauses"]]
    for name, group in data["shared"].items():
        if "clauses" not in group:
            raise _error(f"shared.{name}", "it needs clauses.")
        named += [(f"shared.{name}", api) for api in (*group.get("apis", ()), *group.get("except", ()))]
    for table, api in named:
        if api not in known:
            raise _error(table, f"{unknown('API', api, known)} A new one needs [api.{api}].")
