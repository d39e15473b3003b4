"""The `covers` of a cause: a line for the entries that differ only in id, or in mode and dtypes.

    {sum prod}/values: wrong value; in signed|float; axis is first | last; compiled in float32

A line is another spelling of the keys of a flat `[[known]]` table.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from urllib.parse import unquote

from ..errors import plain
from .limits import LISTS as LISTED_LIMITS
from .report import COMPILED, EAGER
from .shorthand import LAST_ID, dtypes_in, dtypes_text, escaped, id_groups, ids_in, wrapped

Values = dict[str, Any]

LISTS = ("dtypes", "gives", "seen_in", *LISTED_LIMITS)
_BOTH, _COMPILED_IN = f"{EAGER} and {COMPILED}", f"{COMPILED} in "
_ONLY = f"only {COMPILED}"  # in compiled runs, and not in their eager calls
_NEEDS_COMPILING = "mode is compiled"
_TRUTH = {"true": True, "false": False}


def covers_text(entries: Iterable[Values]) -> str:
    modes: dict[tuple[str, str, tuple[str, ...], bool], dict[str, set[str]]] = {}
    for entry in entries:
        key = entry["id"], entry.get("kind", ""), tuple(_other_fields(entry)), "dtypes" in entry
        dtypes = modes.setdefault(key, {}).setdefault(entry.get("mode", EAGER), set())
        dtypes.update(entry.get("dtypes", ()))
    ids: dict[tuple[str, tuple[str, ...]], list[str]] = {}
    for (name, kind, others, _), found in modes.items():
        ids.setdefault((kind, tuple(_fields(found, others))), []).append(name)
    # By the commas, ids that lose the row with their kind are an error, and do not excuse everything.
    lines = [
        (", ".join(id_groups(names)) + (f": {escaped(kind)}" if kind else ""), *fields)
        for (kind, fields), names in ids.items()
    ]
    lines.sort(key=lambda line: (line[0].lstrip("{"), line))
    return wrapped(lines)


def _fields(dtypes: dict[str, set[str]], others: Sequence[str]) -> Iterator[str]:
    """`dtypes` are by mode."""
    if first := dtypes.get(EAGER, dtypes.get(COMPILED)):
        yield f"in {dtypes_text(first)}"
    if EAGER not in dtypes:
        yield from (field for field in others if field != _NEEDS_COMPILING)
        yield _ONLY if _NEEDS_COMPILING in others else COMPILED
        return
    yield from others
    if COMPILED in dtypes:
        yield _BOTH if dtypes[COMPILED] == first else _COMPILED_IN + dtypes_text(dtypes[COMPILED])


def _other_fields(entry: Values) -> Iterator[str]:
    for factor, classes in entry.get("when", {}).items():
        yield f"{escaped(factor, ' ')} is {_listed(classes)}"
    for key, value in entry.items():
        if key not in ("id", "kind", "dtypes", "when", "mode"):
            text = str(value).lower() if isinstance(value, bool) else value
            yield f"{key} = {_listed(text if key in LISTS else [text])}"


def _listed(items: Iterable[str]) -> str:
    return " | ".join(map(escaped, items))


def lines_of(covers: str) -> Iterator[tuple[int, str]]:
    """Each with the number of rows before it. A row that is indented further goes on with the line above."""
    rows = [(number, row) for number, row in enumerate(covers.split("\n")) if row.strip()]
    indents = [len(row) - len(row.lstrip()) for _, row in rows]
    starts = [index for index, indent in enumerate(indents) if indent <= indents[0]]
    for start, end in zip(starts, [*starts[1:], len(rows)], strict=False):
        yield rows[start][0], " ".join(word for _, row in rows[start:end] for word in row.split())


def entries_in(line: str, shared: Values) -> list[Values]:
    """`shared` are the keys of the line's table. Raises `ValueError` for what cannot be read."""
    _require_one_whole(line)
    head, *fields = (field.strip() for field in line.split(";"))
    names, colon, kind = head.partition(":")
    if not names.strip() or (colon and not kind):
        raise ValueError(f"a line starts with ids, or with 'ids: kind': {plain(head)!r}")
    values = dict(shared)
    when: Values = {}

    def put(into: Values, key: str, value: Any) -> None:
        if key in into:
            raise ValueError(f"{plain(key)!r} is given twice.")
        into[key] = value

    put(values, "id", ids_in(names))
    if kind:
        put(values, "kind", unquote(kind.strip()))
    modes: list[Values] = [{}]
    if _ONLY in fields:
        fields = [_NEEDS_COMPILING, *(COMPILED if field == _ONLY else field for field in fields)]
    for field in fields:
        if field == _BOTH or field.startswith(_COMPILED_IN):
            put(values, "mode", EAGER)
            dtypes = {} if field == _BOTH else {"dtypes": dtypes_in(field.removeprefix(_COMPILED_IN))}
            modes = [{}, {"mode": COMPILED} | dtypes]
        elif match := re.fullmatch(r"(\S+) is (.+)", field):
            put(when, unquote(match[1]), _items(match[2]))
        else:
            put(values, *_field(field))
    if when:
        put(values, "when", when)
    if "dtypes" in modes[-1] and "dtypes" not in values:
        raise ValueError(
            "'compiled in' needs the eager dtypes too. For compiled runs alone: 'in A; compiled'."
        )
    return [values | mode | {"id": name} for mode in modes for name in values["id"]]


def _require_one_whole(line: str) -> None:
    if "#" in line:
        raise ValueError("`covers` cannot hold a comment. Write it above the table, or as its reason.")
    if line.endswith((";", ",", "|")):
        raise ValueError(
            f"the line ends in {line[-1]!r}. Indent the row that continues it, or remove that sign."
        )
    if len(re.findall(LAST_ID, line)) > 1:
        raise ValueError("two lines run together. Indent a row only to continue the line above.")


def _field(text: str) -> tuple[str, Any]:
    if text in (EAGER, COMPILED):
        return "mode", text
    if match := re.fullmatch(r"(\w+) ?= ?(.+)", text):
        key, value = match.groups()
        if key == "reason":
            raise ValueError("a reason belongs to the table. Move the line to a table of its own.")
        return key, _items(value) if key in LISTS else _TRUTH.get(value, unquote(value))
    if text.startswith("in "):
        return "dtypes", dtypes_in(text.removeprefix("in "))
    raise ValueError(f"expected 'in DTYPES', 'FACTOR is CLASS', 'KEY = VALUE' or a mode: {plain(text)!r}")


def _items(text: str) -> list[str]:
    return [unquote(each.strip()) for each in text.split("|")]
