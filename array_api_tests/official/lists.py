"""Reads skips and xfails lists. A line is an id of the official suite, or one of our result or node ids."""

import re
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from ..engine.check import Job, built_in_checks, jobs
from ..errors import plain
from ..files import read_text
from ..results.known import Cover, matching, result_ids
from ..spec import Spec
from .catalogue import CatalogueRow, catalogue, is_required
from .ids import translate

PACKAGE = "array_api_tests"
_WORDS = "FAILED|ERROR|XFAIL|XPASS|PASSED|SKIPPED"
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
# What pytest and CI logs put before an id: a time stamp, a worker, a percentage, an outcome.
_BEFORE = re.compile(rf"(?:(?:\d{{4}}-\d\d-\d\dT\S+|\[gw\d+\]|\[ *\d+%\]|{_WORDS})\s+)*[\"']?")
_AFTER = re.compile(rf"\s+(?:-\s|-$|#|(?:{_WORDS})\b)|[\"']")


@dataclass(frozen=True)
class Line:
    origin: str
    text: str
    comment: str


@dataclass(frozen=True)
class Mapped:
    ids: frozenset[str]
    dtypes: frozenset[str] | None = None
    is_required: bool = True  # false if to pass ours does not show that the official test would pass


@dataclass
class Translated:
    covers: list[Cover] = field(default_factory=list)
    unrequired: list[Cover] = field(default_factory=list)  # those of them that ask more than we do
    unmapped: list[str] = field(default_factory=list)  # a message for each line


def read_list(path: Path, spec: Spec) -> Translated:
    return translate_lines(read_lines(path), spec)


def read_lines(path: Path) -> list[Line]:
    """A comment belongs to the ids under it, up to an empty line or the next comment."""
    lines: list[Line] = []
    comment: list[str] = []
    after_id = False
    for number, raw in enumerate(read_text(path).split("\n"), 1):
        text = " ".join(_COLOUR.sub("", raw).replace("\u200b", "").split())
        if not text or (after_id and text.startswith("#")):
            comment = []
        after_id = bool(text) and not text.startswith("#")
        if after_id:
            name, own = _split(text)
            lines.append(Line(f"{plain(path.name)}, line {number}", name, own or " ".join(comment).strip()))
        elif text and not text.lstrip("# ").startswith(f"{PACKAGE}/"):  # not an id that is commented out
            comment.append(text.lstrip("# "))
    return lines


def _split(text: str) -> tuple[str, str]:
    """The id in a line, and the comment after it."""
    text = _BEFORE.sub("", text, count=1)
    base = re.match(r"[^\s\[]+ ?\[", text)
    # A parameter can hold " - ", so nothing ends an id before its bracket closes.
    end = _AFTER.search(text, text.find("]") + 1 if base else 0)
    if not end:
        return text, ""
    rest = text[end.start() :].lstrip("\"' ")
    return text[: end.start()], rest.lstrip("# ") if rest.startswith("#") else ""


def translate_lines(lines: list[Line], spec: Spec, *, run: bool = True) -> Translated:
    translated = Translated()
    resolve = cache(Resolver(spec).resolve)
    for line in lines:
        if found := resolve(line.text):
            cover = Cover(line.origin, line.text, found.ids, found.dtypes, line.comment, run, listed=True)
            translated.covers.append(cover)
            if not found.is_required:
                translated.unrequired.append(cover)
        else:
            translated.unmapped.append(
                f"Unmapped: {line.origin}: no check of {spec.version} matches {plain(line.text)}"
            )
    return translated


class Resolver:
    def __init__(self, spec: Spec) -> None:
        self.spec = spec

    def resolve(self, text: str) -> Mapped | None:
        """The narrowest set of result ids that an id stands for."""
        text = within_package(text)
        if text.startswith(f"{PACKAGE}/checks"):
            chosen = [job for job in self._jobs if covers_node(text, job)]
            found = Mapped(frozenset(clause.id for job in chosen for clause in job.declared))
        elif "/" in text and (text.partition("/")[0] in self.spec.apis or "*" in text):
            found = Mapped(matching(text, self._ids))
        else:
            ids, dtypes = translate(text.removeprefix(PACKAGE).lstrip("/"), self._catalogue)
            found = Mapped(ids, dtypes, not ids.isdisjoint(self._required))
        return found if text and found.ids else None

    @cached_property
    def _jobs(self) -> list[Job]:
        return list(jobs(self.spec, built_in_checks()))

    @cached_property
    def _ids(self) -> frozenset[str]:
        return result_ids(self.spec)

    @cached_property
    def _required(self) -> frozenset[str]:
        return frozenset(clause.id for clause in self.spec.clauses() if is_required(clause))

    @cached_property
    def _catalogue(self) -> list[CatalogueRow]:
        return catalogue(self.spec)


def within_package(text: str) -> str:
    """An id with forward slashes and no stray spaces, and without the folders above the package."""
    head, bracket, parameter = text.partition("[")
    head = re.sub(r"[\\/]+", "/", re.sub(r" ?:: ?", "::", head.strip())).removeprefix("./")
    path, separator, names = head.partition("::")
    parts = path.rstrip("/").split("/")
    start = max((index for index, part in enumerate(parts) if part == PACKAGE), default=0)
    return "/".join(parts[start:]) + separator + names + bracket + parameter


def node_id(job: Job) -> str:
    return f"{PACKAGE}/checks/{job.module}.py::{job.name}"


def covers_node(path: str, job: Job) -> bool:
    return f"{node_id(job)}/".startswith((f"{path}/", f"{path}::", f"{path}["))
