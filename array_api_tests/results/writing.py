"""Lays entries out as tables. A table that says the same as before keeps its text."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields, replace

from .baseline import FORMAT, Baseline, Entry, Heading
from .blocks import Block
from .document import Document, Section
from .grouping import Grouping
from .limits import Limits
from .members import Values, covers_text
from .tested import Tested

HEAD = f"""\
# Known failures, by cause, for --array-api-baseline. A run is red for whatever no line of `covers` names.
# `array-api-tests baseline REPORT... -o FILE` updates this file, and keeps your titles, reasons and comments.
format = {FORMAT}"""
_TESTED = "What was tested. A run that tests less fails."
# A cause says these once, if all its entries agree.
_SHARED = ("outcome", "run", *(each.name for each in fields(Limits) if each.name != "mode"))


def baseline_text(
    old: Baseline, blocks: list[Block], grouping: Grouping, records: Mapping[int, Tested]
) -> tuple[str, int]:
    """With the number of `[[known]]` tables."""
    document = Document(old.text or HEAD)
    known = _known_sections(old, _tables(old, blocks), grouping, document.named("known"))
    tested = _tested_sections(old, records, document.named("tested"))
    return document.text(FORMAT, [*known, *tested]), len(known)


def _tables(old: Baseline, blocks: list[Block]) -> list[list[Block]]:
    """Each stands where the first of its entries did. New causes follow, the most important first."""
    tables: dict[object, list[Block]] = {}
    for index, block in enumerate(blocks):
        tables.setdefault(index if block.home is None else (block.home, block.entry.reason), []).append(block)

    def position(table: list[Block]) -> tuple[int, int]:
        home = len(old.headings) if table[0].home is None else table[0].home
        sources = [old.written[source].table for block in table for source in block.sources]
        return min(sources, default=home), home

    return sorted(tables.values(), key=position)


def _known_sections(
    old: Baseline, tables: list[list[Block]], grouping: Grouping, sections: list[Section]
) -> list[Section]:
    before: dict[int, list[Entry]] = {}
    for entry, _, index in old.written:
        before.setdefault(index, []).append(entry)
    unused, made = dict(enumerate(sections)), []
    for table in tables:
        entries, home = [block.entry for block in table], table[0].home
        sources = sorted({old.written[source].table for block in table for source in block.sources})
        # A flat table stays with the first entry that comes from it, and a cause's with the cause.
        own = next((index for index in (sources if home is None else [home]) if index in unused), None)
        heading = None if home is None else grouping.headings[home]
        values = _table_values(heading, entries)
        if own is not None and values == _table_values(heading, before.get(own, [])):
            made.append((unused.pop(own), sources))
            continue
        if heading and (own is None or not _excused(before[own]) <= _excused(entries)):
            example = grouping.example(entries, heading.example)  # the old one may have gone
            values = _table_values(replace(heading, example=example), entries)
        if own is None:
            section = Section.new("known", values, title=heading.title if heading else "")
        else:
            section = unused.pop(own)
            section.change(section.table.unwrap() if heading else _values(before[own][0]), values)
        made.append((section, sources))
    for section, sources in made:
        for index in sources:
            if index in unused:
                if "example" in section.table and not old.headings[index]:
                    unused[index].drop_first_comment(grouping.old_comments(before[index][0].id))
                section.take_place_of(unused.pop(index))
    return [section for section, _ in made]


def _excused(entries: Sequence[Entry]) -> set[tuple[str, str]]:
    """For whichever job."""
    return {(repr(replace(e, dtypes=[], seen_in=[])), dtype) for e in entries for dtype in e.dtypes or [""]}


def _table_values(heading: Heading | None, entries: Sequence[Entry]) -> Values:
    members = [_values(entry) for entry in entries]
    if not (heading and members):
        return members[0] if members else {}
    first = members[0]
    shared = {
        key: first[key]
        for key in ("reason", *_SHARED)
        if key in first and all(each.get(key) == first[key] for each in members)
    }
    covers = covers_text({key: each[key] for key in each if key not in shared} for each in members)
    return ({"example": heading.example} if heading.example else {}) | shared | {"covers": covers}


def _tested_sections(
    old: Baseline, records: Mapping[int, Tested], sections: list[Section]
) -> Iterator[Section]:
    for job, record in records.items():
        values = _values(record.with_ids(record.ids))
        if job < len(sections):
            before = _values(old.tested[job])
            # Format 2 has a list here, which is read as a text.
            before |= {key: each for key, each in sections[job].table.unwrap().items() if key == "clauses"}
            sections[job].change(before, values)
            yield sections[job]
        else:
            yield Section.new("tested", values, title=_TESTED)


def _values(table: Entry | Tested) -> Values:
    """What is written of a table: all that is not the default, the limits last, and always a reason."""
    blank, limits = Entry("") if isinstance(table, Entry) else Tested(), vars(table.limits)
    values = {each.name: getattr(table, each.name) for each in fields(table) if each.name not in limits}
    return {k: value for k, value in (values | limits).items() if value != getattr(blank, k) or k == "reason"}
