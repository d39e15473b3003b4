"""The baseline file: known failures as TOML."""

import re
import tomllib
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from ..errors import plain, unknown
from ..files import parse_toml, read_text
from ..spec import load_spec, versions
from .known import Cover, dtype_key, matching, result_ids
from .report import Report
from .validation import Malformed, build, require_format

FORMAT = 1
SYSTEMS = ("linux", "darwin", "windows", "freebsd", "openbsd", "netbsd", "sunos", "aix", "emscripten")
_SYSTEM_ALIASES = {"macos": "darwin", "win32": "windows"}
_HEADER = re.compile(r"\s*\[\[\s*known\s*\]\]")
_LAST_VERSION = "9999"  # where "draft" stands in a range


@dataclass
class Entry:
    """One `[[known]]` table. An empty limit is no limit."""

    id: str
    dtypes: list[str] = field(default_factory=list)
    reason: str = ""
    outcome: str = "failed"
    run: bool = True
    platform: list[str] = field(default_factory=list)
    library_version: str = ""
    spec_version: str = ""

    @property
    def limits(self) -> tuple[list[str], str, str]:
        return self.platform, self.library_version, self.spec_version

    def applies_to(self, report: Report) -> bool:
        system, machine = (report.environment.get(key, "") for key in ("platform", "machine"))
        return (
            (not self.platform or not {system, f"{system}-{machine}"}.isdisjoint(self.platform))
            and _within(report.library["version"], self.library_version)
            and _within(report.spec_version, self.spec_version)
        )


@dataclass
class Block:
    """An entry with the text that it was read from, comments included, so that an update can keep that."""

    entry: Entry
    origin: str = ""
    text: str = ""

    def cover(self, ids: Collection[str]) -> Cover:
        entry = self.entry
        dtypes = frozenset(entry.dtypes) or None
        crashes = entry.outcome == "crashed"
        return Cover(self.origin, entry.id, matching(entry.id, ids), dtypes, entry.reason, entry.run, crashes)


@dataclass
class Baseline:
    head: str  # the text before the first entry
    blocks: list[Block]


def read_baseline(path: Path) -> Baseline:
    text = read_text(path)
    data = parse_toml(text, path)
    require_format(data, FORMAT, "baseline", path)
    for key in data:
        if key not in ("format", "known"):
            raise Malformed(path, "top level", str(unknown("key", key, ("format", "known"))))
    tables = build(list[dict[str, Any]], data.get("known", []), path, "known")
    head, pieces = _split(text, tables)
    blocks = []
    for index, table in enumerate(tables):
        line, piece = pieces[index] if pieces else (0, "")
        place = f"line {line}" if line else f"entry {index + 1}"
        blocks.append(Block(_entry(table, f"{path}, {place}"), f"{plain(path.name)}, {place}", piece))
    return Baseline(head, blocks)


def is_stale(block: Block, ids: Collection[str]) -> bool:
    """Whether an entry names no result, neither among `ids` nor in any version of the standard."""
    return not matching(block.entry.id, ids) and not matching(block.entry.id, _ids_of_all_versions())


@cache
def _ids_of_all_versions() -> set[str]:
    return {name for version in versions() for name in result_ids(load_spec(version))}


def _split(text: str, tables: list[dict[str, Any]]) -> tuple[str, list[tuple[int, str]]]:
    """The text before the entries, and the line and text of each. Nothing if they are not laid out so."""
    lines = text.split("\n")
    headers = [number for number, line in enumerate(lines) if _HEADER.match(line)]
    starts = []
    for start in headers:
        while start and lines[start - 1].lstrip().startswith("#"):
            start -= 1
        starts.append(start)
    ends = [*starts, len(lines)]
    pieces = ["\n".join(lines[start:end]).strip() for start, end in zip(starts, ends[1:], strict=True)]
    try:
        same = [tomllib.loads(piece) for piece in pieces] == [{"known": [table]} for table in tables]
    except ValueError:
        same = False
    head = "\n".join(lines[: ends[0]]).strip()
    if not same or "known" in tomllib.loads(head):
        return "", []
    return head, [(number + 1, piece) for number, piece in zip(headers, pieces, strict=True)]


def _entry(table: dict[str, Any], place: str) -> Entry:
    for key in ("dtypes", "platform"):
        if table.get(key) == []:
            raise Malformed(place, key, "the list is empty. Leave the key out to cover all.")
    lists = {key: [table[key]] for key in ("dtypes", "platform") if isinstance(table.get(key), str)}
    entry = build(Entry, table | lists, place, strict=True)
    entry.id = entry.id.strip().replace("\\", "/")
    if "/" not in entry.id:
        raise Malformed(place, "id", f"{entry.id!r} is not of the form API/clause or API/*.")
    if entry.outcome not in ("failed", "crashed"):
        raise Malformed(place, "", str(unknown("outcome", entry.outcome, ("failed", "crashed"))))
    for key in entry.dtypes:
        if "," in key or not key.strip():
            raise Malformed(
                place, "dtypes", f'write ["a", "b"] for two dtypes or "a & b" for a pair: {key!r}'
            )
    entry.dtypes = [dtype_key([name.strip() for name in key.split("&")]) for key in entry.dtypes]
    entry.platform = [_platform(name, place) for name in entry.platform]
    for key in ("library_version", "spec_version"):
        try:
            _within("0", getattr(entry, key))
        except ValueError:
            problem = f'{getattr(entry, key)!r} is not a version or a range such as ">=2.1,<2.4".'
            raise Malformed(place, key, problem) from None
    return entry


def _platform(name: str, place: str) -> str:
    system, dash, machine = name.strip().lower().partition("-")
    system = _SYSTEM_ALIASES.get(system, system)
    if system not in SYSTEMS:
        raise Malformed(place, "", str(unknown("platform", name, SYSTEMS)))
    return system + dash + machine


def _within(version: str, wanted: str) -> bool:
    """Raises `ValueError` if `wanted` is no range. A version that cannot be read is in no range."""
    if not wanted.strip():
        return True
    from packaging.specifiers import SpecifierSet  # few baselines need it, and it is slow to import
    from packaging.version import InvalidVersion, Version

    text = wanted.strip().replace("draft", _LAST_VERSION)
    allowed = SpecifierSet(f"=={text}" if text[0].isdigit() else text)
    try:
        return allowed.contains(Version(version.replace("draft", _LAST_VERSION)), prereleases=True)
    except InvalidVersion:
        return False
