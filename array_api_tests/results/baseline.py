"""The baseline file, as a run reads it: known failures, and what was tested."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from ..errors import plain, unknown
from ..files import parse_toml, read_text
from ..inputs.dtypes import HALF_PRECISION
from ..spec import load_spec, versions
from .known import NO_DTYPE, Cover, dtype_key, is_drawn, matching, result_ids
from .limits import LISTS, Limits
from .report import require_claims
from .tested import Tested
from .validation import Malformed, build, require_format

FORMAT = 3
ANY_KIND = "any"
_KEYS = ("format", "known", "tested")
_LISTS = ("dtypes", "seen_in", *LISTS)
_OUTCOMES = ("failed", "crashed", "blocked")


@dataclass
class Entry(Limits):
    """One `[[known]]` table. In format 1 none has a kind or a condition."""

    id: str
    dtypes: list[str] = field(default_factory=list)
    kind: str = ""
    when: dict[str, list[str]] = field(default_factory=dict)
    reason: str = ""
    outcome: str = "failed"
    run: bool = True
    draws: str = ""  # those that found it, if the plan does not
    seen_in: list[str] = field(default_factory=list)  # names of `[[tested]]` tables

    def cover(self, ids: frozenset[str], origin: str = "") -> Cover:
        dtypes, kind = frozenset(self.dtypes) or None, "" if self.kind == ANY_KIND else self.kind
        known = matching(self.id, ids), dtypes, self.reason, self.run, self.outcome, kind, self.when
        return Cover(origin, self.id, *known, draws=self.draws, has_jobs=bool(self.seen_in))

    def implied_jobs(self, records: Mapping[int, Tested]) -> list[int]:
        """What no `seen_in` stands for: the jobs within its limits and, if any did, that tested its API."""
        within = [job for job, record in records.items() if self.applies_to(record.facts)]
        return [job for job in within if self.id.partition("/")[0] in records[job].apis] or within

    def is_stale(self, ids: frozenset[str]) -> bool:
        """Whether it names no result, neither among `ids` nor in any version of the standard."""
        return not matching(self.id, ids) and not matching(self.id, _ids_of_all_versions())


@dataclass
class Baseline:
    text: str = ""
    entries: dict[str, Entry] = field(default_factory=dict)  # by file and line
    tested: list[Tested] = field(default_factory=list)

    def jobs_of(self, entry: Entry) -> list[int]:
        """The positions of the records whose jobs need an entry."""
        if entry.seen_in:
            return [job for job, record in enumerate(self.tested) if record.name in entry.seen_in]
        return entry.implied_jobs(dict(enumerate(self.tested)))

    def spelled_out(self, entry: Entry) -> Entry:
        """The entry, with what the records imply: the jobs that share it, and the draws that found it."""
        records = [self.tested[job] for job in self.jobs_of(entry)]
        if len(records) > 1:
            entry = replace(entry, seen_in=[record.name for record in records])
        if records and not entry.draws and is_drawn(entry.when):
            entry = replace(entry, draws=records[0].draws)
        return entry


def read_baseline(path: Path) -> Baseline:
    text = read_text(path)
    data = parse_toml(text, path)
    require_format(data, FORMAT, "baseline", path)
    for key in data:
        if key not in _KEYS:
            raise Malformed(path, "top level", str(unknown("key", key, _KEYS)))
    baseline = Baseline(text)
    names: list[str] = []
    for place, table in _tables(text, data, "tested", path):
        record = _tested(table, f"{path}, {place}")
        if record.name in names:
            raise Malformed(path, place, f"two [[tested]] tables have the name {plain(record.name)!r}.")
        baseline.tested.append(record)
        names += [record.name] if record.name else []
    for place, table in _tables(text, data, "known", path):
        baseline.entries[f"{plain(path.name)}, {place}"] = _entry(table, f"{path}, {place}", names)
    return baseline


@cache
def _ids_of_all_versions() -> frozenset[str]:
    return frozenset(name for version in versions() for name in result_ids(load_spec(version)))


def _tables(text: str, data: dict[str, Any], name: str, path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each table with its line or, if they are not laid out under headers, its number."""
    tables = build(list[dict[str, Any]], data.get(name, []), path, name)
    header = re.compile(rf"\s*\[\[\s*{name}\s*\]\]")
    lines = [number for number, line in enumerate(text.split("\n"), 1) if header.match(line)]
    for index, table in enumerate(tables):
        yield f"line {lines[index]}" if len(lines) == len(tables) else f"entry {index + 1}", table


def _listed(table: dict[str, Any], *keys: str) -> dict[str, Any]:
    """One name may stand for a list of it."""
    return table | {key: [table[key]] for key in keys if isinstance(table.get(key), str)}


def _entry(table: dict[str, Any], place: str, jobs: list[str]) -> Entry:
    if isinstance(when := table.get("when"), dict):
        table = table | {"when": _listed(when, *when)}
    entry = build(Entry, _listed(table, *_LISTS), place, strict=True)
    for key, names in [*((key, table.get(key)) for key in _LISTS), *entry.when.items()]:
        if names == []:
            raise Malformed(place, plain(key), "the list is empty. Leave the key out to cover all.")
    entry.id, entry.kind = entry.id.strip().replace("\\", "/"), entry.kind.strip()
    if "/" not in entry.id:
        raise Malformed(place, "id", f"{entry.id!r} is not of the form API/clause or API/*.")
    if entry.outcome not in _OUTCOMES:
        raise Malformed(place, "", str(unknown("outcome", entry.outcome, _OUTCOMES)))
    for name in entry.seen_in:
        if name not in jobs:
            raise Malformed(place, "seen_in", str(unknown("name of a [[tested]] table", name, jobs)))
    entry.dtypes = [_dtype_key(key, place) for key in entry.dtypes]
    entry.validate(place)
    return entry


def _tested(table: dict[str, Any], place: str) -> Tested:
    tested = build(Tested, _listed(table, *LISTS), place, strict=True)
    tested.dtypes = [_dtype_key(key, place) for key in tested.dtypes]
    require_claims(tested.claims, place, "claims")
    for line in tested.clauses:
        if ":" not in line:
            raise Malformed(place, "clauses", f'{plain(line)!r} is not of the form "API: clause clause".')
    tested.validate(place)
    return tested


def _dtype_key(key: str, place: str) -> str:
    if "," in key or not key.strip():
        raise Malformed(place, "dtypes", f'write ["a", "b"] for two dtypes or "a & b" for a pair: {key!r}')
    names = [name.strip() for name in key.split("&")]
    for name in names:
        if name not in _dtype_names() and names != [NO_DTYPE]:
            raise Malformed(place, "dtypes", str(unknown("dtype", name, _dtype_names())))
    return dtype_key(names)


@cache
def _dtype_names() -> list[str]:
    return [*load_spec("draft").dtypes("all"), *HALF_PRECISION]
