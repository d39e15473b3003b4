"""The baseline file, as a run reads it: known failures, and what was tested."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import plain, unknown
from ..files import parse_toml, read_text
from ..inputs.dtypes import HALF_PRECISION
from ..spec import load_spec, versions
from .catalogue import LATEST, ids_text
from .kinds import WRONG_DTYPE
from .known import GIVES, NO_DTYPE, Cover, dtype_key, is_drawn, matching, result_ids
from .limits import Limits
from .members import LISTS, Values, entries_in, lines_of
from .report import EAGER, require_claims
from .tested import Tested
from .validation import Malformed, build, require_format

FORMAT = 3
ANY_KIND = "any"
_KEYS = ("format", "known", "tested")
_COVERS = re.compile(r"""^[ \t]*covers[ \t]*=[ \t]*["']*\n?""", re.MULTILINE)
_CONFLICT = re.compile(r"^<{7} ", re.MULTILINE)
_OUTCOMES = ("failed", "crashed", "blocked")


@dataclass
class Entry(Limits):
    """What is known of one id: a flat `[[known]]` table, or part of a cause. In format 1 none has a kind."""

    id: str
    dtypes: list[str] = field(default_factory=list)
    kind: str = ""
    when: dict[str, list[str]] = field(default_factory=dict)
    gives: list[str] = field(default_factory=list)  # of a wrong dtype: which
    reason: str = ""
    outcome: str = "failed"
    run: bool = True
    draws: str = ""  # those that found it, if the plan does not
    seen_in: list[str] = field(default_factory=list)  # names of `[[tested]]` tables

    def cover(self, ids: frozenset[str], origin: str = "") -> Cover:
        dtypes, kind = frozenset(self.dtypes) or None, "" if self.kind == ANY_KIND else self.kind
        known = matching(self.id, ids), dtypes, self.reason, self.run, self.outcome, kind, self.when
        gives = frozenset(self.gives)
        return Cover(origin, self.id, *known, draws=self.draws, has_jobs=bool(self.seen_in), gives=gives)

    def implied_jobs(self, records: Mapping[int, Tested]) -> list[int]:
        """What no `seen_in` stands for: the jobs within its limits and, if any did, that tested its API."""
        within = [job for job, record in records.items() if self.applies_to(record.facts)]
        return [job for job in within if self.id.partition("/")[0] in records[job].apis] or within

    def is_stale(self, ids: frozenset[str]) -> bool:
        """Whether it names no result, neither among `ids` nor in any version of the standard."""
        return not matching(self.id, ids) and not matching(self.id, _ids_of_all_versions())


@dataclass
class Heading:
    """What the `[[known]]` table of a cause says besides its entries."""

    title: str = ""  # the comment on its header
    example: str = ""
    reason: str = ""


class Written(NamedTuple):
    entry: Entry
    origin: str  # the file and line
    table: int  # its position among the `[[known]]` tables


@dataclass
class Baseline:
    text: str = ""
    written: list[Written] = field(default_factory=list)
    headings: list[Heading | None] = field(default_factory=list)  # for each table; a flat one has none
    tested: list[Tested] = field(default_factory=list)

    @property
    def entries(self) -> list[Entry]:
        return [each.entry for each in self.written]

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
    if conflict := _CONFLICT.search(text):
        advice = "Keep both sides' reasons and new causes, and either side of the rest. Then update the file."
        raise Malformed(
            path, _place(text.count("\n", 0, conflict.start()) + 1, 0), f"a merge conflict. {advice}"
        )
    data = parse_toml(text, path)
    require_format(data, FORMAT, "baseline", path)
    for key in data:
        if key not in _KEYS:
            raise Malformed(path, "top level", str(unknown("key", key, _KEYS)))
    baseline = Baseline(text)
    names: list[str] = []
    for line, _, table in _tables(text, data, "tested", path):
        place = _place(line, len(baseline.tested))
        record = _tested(table, f"{path}, {place}")
        if record.name in names:
            raise Malformed(path, place, f"two [[tested]] tables have the name {plain(record.name)!r}.")
        baseline.tested.append(record)
        names += [record.name] if record.name else []
    for index, (line, source, table) in enumerate(_tables(text, data, "known", path)):
        baseline.headings.append(_heading(table, source, f"{path}, {_place(line, index)}"))
        for place, values in _members(table, source, line, index, path):
            entry = _entry(values, f"{path}, {place}", names)
            baseline.written.append(Written(entry, f"{plain(path.name)}, {place}", index))
    return baseline


@cache
def _ids_of_all_versions() -> frozenset[str]:
    return frozenset(name for version in versions() for name in result_ids(load_spec(version)))


def _tables(text: str, data: Values, name: str, path: Path) -> Iterator[tuple[int, str, Values]]:
    """Each table with its line and the text up to the next. The line is 0 if they are not under headers."""
    tables = build(list[Values], data.get(name, []), path, name)
    before, *sources = re.split(rf"(?m)^[ \t]*\[\[[ \t]*{name}[ \t]*\]\]", text)
    if len(sources) != len(tables):
        yield from ((0, "", table) for table in tables)
        return
    line = before.count("\n") + 1
    for source, table in zip(sources, tables, strict=True):
        yield line, source, table
        line += source.count("\n")


def _place(line: int, index: int) -> str:
    return f"line {line}" if line else f"entry {index + 1}"


def _heading(table: Values, source: str, place: str) -> Heading | None:
    if "covers" not in table:
        return None
    return build(Heading, table | {"title": source.partition("\n")[0].strip("# \t")}, place)


def _members(table: Values, source: str, line: int, index: int, path: Path) -> Iterator[tuple[str, Values]]:
    """The keys of each entry of a table, and its place."""
    if "covers" not in table:
        if "example" in table and "id" not in table:
            raise Malformed(path, _place(line, index), "the key 'covers' is missing.")
        yield _place(line, index), table
        return
    shared = {key: value for key, value in table.items() if key not in ("example", "covers")}
    key = _COVERS.search(source)
    covers = build(str, table["covers"], path, f"{_place(line, index)}, covers")
    if not covers.strip():
        raise Malformed(path, f"{_place(line, index)}, covers", "it is empty. Remove the table.")
    for row, text in lines_of(covers):
        place = _place(line + source.count("\n", 0, key.end()) + row if key else line, index)
        try:
            yield from ((place, values) for values in entries_in(text, shared))
        except ValueError as error:
            raise Malformed(path, place, plain(str(error))) from None


def _listed(table: dict[str, Any], *keys: str) -> dict[str, Any]:
    """One name may stand for a list of it."""
    return table | {key: [table[key]] for key in keys if isinstance(table.get(key), str)}


def _entry(table: dict[str, Any], place: str, jobs: list[str]) -> Entry:
    if isinstance(when := table.get("when"), dict):
        table = table | {"when": _listed(when, *when)}
    entry = build(Entry, _listed(table, *LISTS), place, strict=True)
    for key, names in [*((key, table.get(key)) for key in LISTS), *entry.when.items()]:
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
    for name in entry.gives:
        if name not in GIVES:
            raise Malformed(place, "gives", str(unknown("dtype", name, GIVES)))
        if entry.kind != WRONG_DTYPE:
            raise Malformed(place, "gives", f"only an entry of the kind {WRONG_DTYPE!r} can have this key.")
    entry.gives = sorted(set(entry.gives))
    entry.dtypes = sorted({_dtype_key(key, place) for key in entry.dtypes})
    entry.validate(place)
    entry.mode = "" if entry.mode == EAGER else entry.mode
    return entry


def _tested(table: dict[str, Any], place: str) -> Tested:
    if isinstance(table.get("clauses"), list):
        table = table | {"clauses": _clauses_of_format_2(table["clauses"], place)}
    tested = build(Tested, _listed(table, *LISTS), place, strict=True)
    tested.dtypes = [_dtype_key(key, place) for key in tested.dtypes]
    require_claims(tested.claims, place, "claims")
    if not 0 <= tested.catalogue <= LATEST:
        raise Malformed(place, "catalogue", f"{tested.catalogue} is unknown. Upgrade array-api-conformance.")
    tested.validate(place)
    try:
        _ = tested.ids
    except ValueError as error:
        raise Malformed(place, "", plain(str(error))) from None
    return tested


def _clauses_of_format_2(lines: list[Any], place: str) -> str:
    ids = []
    for line in build(list[str], lines, place, "clauses"):
        api, colon, names = line.partition(":")
        if not colon:
            raise Malformed(place, "clauses", f'{plain(line)!r} is not of the form "API: clause clause".')
        ids += [f"{api.strip()}/{name}" for name in names.split()]
    return ids_text(ids)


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
