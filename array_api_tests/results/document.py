"""A baseline's text as tables that can be changed, added and removed, each with the comments around it."""

import re
import textwrap
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import tomlkit
from tomlkit.container import Container
from tomlkit.items import AoT, Array, Table

from ..files import comments_in
from .shorthand import WIDTH

_ROWS = ("covers", "without", "clauses")  # texts in shorthand, which need no escapes
# Comments under a table's last key, free-standing ones, and those right above the next table.
_BETWEEN = re.compile(r"((?:[ \t]*#.*\n)+(?=[ \t]*\n))?((?s:.*?))((?:^[ \t]*#.*\n)*)", re.MULTILINE)


@dataclass
class Section:
    name: str
    table: Table
    above: str = ""  # its own comments, which go when it does
    below: str = ""
    apart: str = ""  # free-standing comments before it, which stay
    heir: "Section | None" = None

    @classmethod
    def new(cls, name: str, values: Mapping[str, Any], title: str = "") -> "Section":
        section = cls(name, tomlkit.table())
        if title:
            section.table.comment(_storable(title))
        section.change({}, values)
        return section

    def change(self, old: Mapping[str, Any], new: Mapping[str, Any]) -> None:
        """Whatever has the same value keeps its spelling, and no comment is lost."""
        if old == new:
            return
        comments = self._comments()
        for key in {**old, **new}:
            if key not in new:
                self.table.pop(key, None)
            elif key not in old or old[key] != new[key]:
                self._set(key, new[key])
        left = self._comments()
        self.below += "".join(f"{comment}\n" for comment in comments if comment not in left)

    def drop_first_comment(self, if_among: Collection[str]) -> None:
        first, _, rest = self.above.partition("\n")
        if first in if_among:
            self.above = rest

    def take_place_of(self, other: "Section") -> None:
        """Of a table that becomes part of this one."""
        other.heir = self
        self.above += other.above
        self.below += "".join(f"{comment}\n" for comment in other._comments()) + other.below

    def _set(self, key: str, value: Any) -> None:
        there = self.table.get(key)
        if isinstance(there, Array) and "#" in there.as_string() and set(value) <= set(there):
            for index in reversed([index for index, each in enumerate(there) if each not in value]):
                del there[index]
        else:
            self.table[key] = _item(key, value)

    def _comments(self) -> list[str]:
        """Those on its header and between, in or after its values."""
        return comments_in(self._source)

    @property
    def _source(self) -> str:
        return tomlkit.dumps({self.name: AoT([self.table])}).strip()

    @property
    def text(self) -> str:
        return f"{self.above}{self._source}\n{self.below}"


class Document:
    def __init__(self, text: str) -> None:
        self._head = tomlkit.parse(text + "\n")
        self.sections: list[Section] = []
        for name in [name for name in self._head if name != "format"]:
            tables = self._head.pop(name)
            self.sections += [
                Section(name, each) if isinstance(each, Table) else Section.new(name, each.unwrap())
                for each in tables
            ]
        self._footer = ""
        between = _trailing(self._head)
        for before, section in zip([None, *self.sections], [*self.sections, None], strict=True):
            match = _BETWEEN.fullmatch(between)
            assert match
            below, apart, above = match.groups("")
            if before:
                before.below, below = below, ""
            if section:
                section.apart, section.above = below + apart, above
                between = _trailing(section.table.value)
            else:
                self._footer = below + apart + above

    def named(self, name: str) -> list[Section]:
        return [section for section in self.sections if section.name == name]

    def text(self, format_number: int, sections: Iterable[Section]) -> str:
        """With these sections in place of those that were read."""
        self._head["format"], kept = format_number, list(sections)
        orphans, apart = "", {id(section): "" for section in kept}
        for section in self.sections:
            orphans += f"\n{section.apart.strip()}\n" if section.apart.strip() else ""
            if (holder := id(section.heir or section)) in apart:
                apart[holder], orphans = apart[holder] + orphans, ""
        parts = [self._head.as_string(), *(part for each in kept for part in (apart[id(each)], each.text))]
        return "\n\n".join(part.strip() for part in (*parts, orphans, self._footer) if part.strip()) + "\n"


def _trailing(container: Container) -> str:
    """Take away the comments and empty lines after the last key, which tomlkit gives to the table before."""
    text = ""
    while container.body and container.body[-1][0] is None:
        text = container.body.pop()[1].as_string() + text
    return text


def _item(key: str, value: Any) -> Any:
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({_storable(name): _item("", each) for name, each in value.items()})
        return table
    if key in _ROWS and "\n" in value:
        return tomlkit.value(f'"""{_storable(value)}"""')
    if not isinstance(value, list):
        return _storable(value) if isinstance(value, str) else value
    array = tomlkit.item([_storable(each) for each in value])
    if not key or len(f"{key} = {array.as_string()}") <= WIDTH:
        return array
    # NUL stands in for the spaces inside an item, where a line must not break.
    words = " ".join(each.as_string().replace(" ", "\0") + "," for each in array)
    rows = textwrap.wrap(words, WIDTH - 4, break_long_words=False, break_on_hyphens=False)
    return tomlkit.array("[\n" + "".join(f"    {row}\n" for row in rows).replace("\0", " ") + "]")


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()
