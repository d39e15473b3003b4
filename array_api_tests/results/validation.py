"""Builds dataclasses from parsed JSON or TOML, and names the place of whatever does not fit."""

import dataclasses
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from ..errors import UsageError, show, unknown

T = TypeVar("T")
_KINDS = {str: "text", int: "a whole number", bool: "true or false", list: "a list", dict: "a table"}


class Malformed(UsageError):
    def __init__(self, path: Path | str, place: str, problem: str) -> None:
        super().__init__(f"{path}{', ' if place else ''}{place}: {problem}")


def require_format(data: Any, newest: int, what: str, path: Path | str) -> None:
    found = data.get("format") if isinstance(data, dict) else None
    if found is None:
        raise Malformed(path, "", f"not a {what}: it has no top-level key 'format'.")
    if type(found) is not int or found < 1:
        raise Malformed(path, "format", f"expected {newest}, found {show(found)}.")
    if found > newest:
        raise Malformed(path, "format", f"{found} is newer than {newest}. Upgrade array-api-conformance.")


def build(kind: type[T], data: Any, path: Path | str, place: str = "", *, strict: bool = False) -> T:
    """Unknown keys are passed over, or with `strict` refused."""
    built: T = _convert(kind, data, path, place, strict)
    return built


def _convert(kind: Any, data: Any, path: Path | str, place: str, strict: bool) -> Any:
    if kind is Any:
        return data
    is_record, plain_kind = _form(kind)
    if type(data) is not plain_kind:
        raise Malformed(path, place, f"expected {_KINDS[plain_kind]}, found {show(data, 60)}.")
    if plain_kind is list:
        return [_convert(get_args(kind)[0], v, path, f"{place}[{i}]", strict) for i, v in enumerate(data)]
    if plain_kind is not dict:
        return data
    prefix = f"{place}." if place else ""
    if not is_record:
        return {k: _convert(get_args(kind)[1], v, path, prefix + show(k), strict) for k, v in data.items()}
    kinds, required = _fields(kind)
    if strict and (strays := [key for key in data if key not in kinds]):
        raise Malformed(path, place, str(unknown("key", strays[0], kinds)))
    if missing := [key for key in required if key not in data]:
        raise Malformed(path, place, f"the key {missing[0]!r} is missing.")
    known = {k: _convert(kinds[k], v, path, prefix + k, strict) for k, v in data.items() if k in kinds}
    return kind(**known)


@cache
def _form(kind: Any) -> tuple[bool, Any]:
    """Whether it is a dataclass, and the type that its data has."""
    is_record = bool(dataclasses.is_dataclass(kind))
    return is_record, dict if is_record else get_origin(kind) or kind


@cache
def _fields(kind: Any) -> tuple[dict[str, Any], list[str]]:
    fields = dataclasses.fields(kind)
    required = [f.name for f in fields if f.default is f.default_factory is dataclasses.MISSING]
    return get_type_hints(kind), required
