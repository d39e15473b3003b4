"""Builds a `Spec` by laying each version's TOML files over those of the version before."""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from ..errors import unknown
from ..files import read_toml
from .model import Api, Clause, Spec, Table
from .special import case_clauses
from .validation import require_api, require_clause, require_known_apis

SITE = "https://data-apis.org/array-api"
_PACKAGE = Path(__file__).parent.parent
# A wheel carries the data inside the package; a checkout has it at the top.
DATA = next(path for root in (_PACKAGE, _PACKAGE.parent) if (path := root / "spec-versions").is_dir())


def releases() -> list[str]:
    return sorted(path.name for path in DATA.glob("20*"))


def versions() -> list[str]:
    return [*releases(), "draft"]


@cache
def load_spec(version: str) -> Spec:
    data = read_version(version)
    require_known_apis(data, {api for path in _files(versions()) for api in _read(path).get("api", ())})
    for name, table in data["api"].items():
        require_api(name, table, data["api"], data["categories"])
    return build_spec(version, data)


def read_version(version: str) -> Table:
    """The merged tables of a version and of the conventions."""
    known = versions()
    if version not in known:
        raise unknown("version of the standard", version, known)
    data: Table = {}
    for path in _files(known[: known.index(version) + 1]):
        data = merge(data, _read(path))
    return data


def _files(folders: list[str]) -> list[Path]:
    return [path for folder in [*folders, "conventions"] for path in sorted((DATA / folder).glob("*.toml"))]


_read = cache(read_toml)


def merge(base: Table, overlay: Mapping[str, Any]) -> Table:
    """Tables merge key by key, other values are replaced, and `withdrawn = true` removes a table."""
    merged = dict(base)
    for key, value in overlay.items():
        if not isinstance(value, dict):
            merged[key] = value
        elif value.get("withdrawn"):
            merged.pop(key, None)
        else:
            merged[key] = merge(merged.get(key, {}), value)
    return merged


def build_spec(version: str, data: Table) -> Spec:
    records = {name: _record(name, data) for name in data["api"]}
    clauses: dict[str, Table] = {name: {} for name in records}
    for group in data["shared"].values():
        for name in _members(group, records):
            clauses[name] = merge(clauses[name], group["clauses"])
    for name, record in records.items():
        if record.get("has_cases"):
            cases = case_clauses(record.get("function", name), records, data["cases"])
            listed = record.get("lists_cases", "function" not in record)
            clauses[name] |= cases if listed else {key: case | {"bullets": 0} for key, case in cases.items()}
    apis = {
        name: _api(version, name, table, merge(clauses[name], data["clauses"].get(name, {})))
        for name, table in sorted(records.items())
    }
    dtypes = [name for name in data["categories"]["all"] if name in apis]
    categories = {name: [d for d in members if d in dtypes] for name, members in data["categories"].items()}
    return Spec(version, apis, categories, data["promotion"], data.get("facts", {}))


def _record(name: str, data: Table) -> Table:
    """An API's facts. An operator has those of its function too."""
    own: Table = data["api"][name]
    function = own.get("function", name)
    record: Table = data["api"][function] | own
    has_cases = function in data.get("cases", ()) or "cases_from" in record
    return record | {"has_cases": True} if has_cases else record


def _has(table: Table, wanted: Mapping[str, list[Any]]) -> bool:
    """Whether each of these facts has one of the wanted values, or is a list that holds one."""
    for key, values in wanted.items():
        fact = table.get(key)
        if not any(item in values for item in (fact if isinstance(fact, list) else [fact])):
            return False
    return True


def _members(group: Table, apis: Mapping[str, Table]) -> Iterable[str]:
    """The APIs that share a group's clauses: by name, by chapter, by kind, or by `having` certain facts."""
    for name, table in apis.items():
        listed = (
            name in group.get("apis", ())
            or table["chapter"] in group.get("chapters", ())
            or table.get("kind", "function") in group.get("kinds", ())
            or ("having" in group and _has(table, group["having"]))
        )
        if listed and name not in group.get("except", ()) and not table.get(group.get("unless", "")):
            yield name


def _api(version: str, name: str, table: Table, clauses: Table) -> Api:
    kind = table.get("kind", "function")
    link = f"{SITE}/{version}/{table.get('page') or _page(name, kind, table['chapter'])}"
    return Api(
        name=name,
        chapter=table["chapter"],
        kind=kind,
        link=link,
        signature=table.get("signature", ""),
        syntax=table.get("syntax", ""),
        mutates=table.get("mutates", False),
        optional=table.get("optional", False),
        needs=table.get("needs", ""),
        clauses={key: _clause(version, name, key, clause, link, table) for key, clause in clauses.items()},
        facts=table,
    )


def _clause(version: str, api: str, name: str, table: Table, api_link: str, record: Table) -> Clause:
    require_clause(api, name, table)
    link = table.get("link") or (f"{SITE}/{version}/{table['page']}" if "page" in table else api_link)
    level = table.get("level", "must")
    says = table["says"].replace("{computes}", record.get("computes", ""))
    return Clause(api, name, table["topic"], level, says, link, table.get("untestable", ""), table)


def _page(name: str, kind: str, chapter: str) -> str:
    if kind == "dtype":
        return "API_specification/data_types.html"
    if name.startswith(f"{chapter}."):
        return f"extensions/generated/array_api.{name}.html"
    if kind in ("method", "attribute"):
        name = f"array.{name}"
    elif chapter == "constants" and not name.startswith("__"):
        name = f"constants.{name}"
    elif chapter == "inspection" and "." not in name:
        name = f"info.{name}"
    return f"API_specification/generated/array_api.{name}.html"
