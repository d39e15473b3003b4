"""Writes a baseline from a report, changing no more of an existing one than the report proves."""

import textwrap
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

import tomli_w

from ..errors import plain
from .baseline import FORMAT, Baseline, Block, Entry, is_stale
from .known import Cover, Evidence, Known, dtype_key
from .model import Result
from .report import Report

LIMITS = ("platform", "library-version", "spec-version")
HEAD = f"""\
# Known failures, for --array-api-baseline. `array-api-tests baseline REPORT -o FILE` updates this file
# and keeps your reasons and comments. An entry covers only the dtypes that it names, or all if it has none.
format = {FORMAT}"""


class Update:
    """`comments` lends its reasons to entries that have none. New entries get the chosen `limits`."""

    def __init__(self, report: Report, ids: Collection[str], comments: Known, limits: Sequence[str]) -> None:
        self.report, self.ids, self.comments = report, ids, comments
        self.counts: Counter[str] = Counter()
        self._blank = Entry(
            "",
            platform=[report.environment.get("platform", "")] * ("platform" in limits),
            library_version=report.library["version"] * ("library-version" in limits),
            spec_version=report.spec_version * ("spec-version" in limits),
        )

    def text(self, old: Baseline, prune: bool) -> str:
        evidence = Evidence(self.report)
        blocks = [kept for block in old.blocks if (kept := self._reviewed(block, evidence, prune))]
        in_order = [block.entry.id for block in blocks] == sorted(block.entry.id for block in blocks)
        known = Known(block.cover(self.ids) for block in blocks if block.entry.applies_to(self.report))
        # A reason was written about the dtypes that were there, so only an entry without one can grow.
        growing = {
            block.entry.id: block
            for block in blocks
            if block.entry.dtypes and replace(block.entry, id="", dtypes=[]) == self._blank
        }
        for result in self.report.results:
            for entry, comment in self._new_entries(result, known):
                self.counts["added"] += 1
                if entry.dtypes and not entry.reason and (block := growing.get(entry.id)):
                    _rewrite(block, replace(block.entry, dtypes=sorted(block.entry.dtypes + entry.dtypes)))
                else:
                    blocks.append(Block(entry, text=f"# {comment}\n{_table(entry)}"))
        if in_order:
            blocks.sort(key=lambda block: block.entry.id)
        self.counts["entries"] = len(blocks)
        return (
            "\n\n".join([old.head or HEAD, *(block.text or _table(block.entry) for block in blocks)]) + "\n"
        )

    def _reviewed(self, block: Block, evidence: Evidence, prune: bool) -> Block | None:
        entry = block.entry
        if is_stale(block, self.ids):
            self.counts["stale"] += 1
            return None if prune else block
        if not entry.applies_to(self.report):
            return block
        cover = block.cover(self.ids)
        fixed = evidence.fixed(cover)
        self.counts["fixed"] += fixed is not None
        if fixed == []:
            return None
        dtypes = [key for key in entry.dtypes if key not in (fixed or ())]
        lent = {self._reason(entry.id, key.split(" & ")) for key in dtypes or [""]}
        reason = entry.reason or (lent.pop() if len(lent) == 1 else "")
        if (dtypes, reason) != (entry.dtypes, entry.reason):
            _rewrite(block, replace(entry, dtypes=dtypes, reason=reason))
        return block

    def _new_entries(self, result: Result, known: Known) -> list[tuple[Entry, str]]:
        """Entries for the failures that are not covered yet, one for each reason, with a comment."""
        crashed = result.outcome == "crashed"
        by_reason: dict[str, list[str]] = {}
        comments: dict[str, str] = {}
        for failure in result.failures:
            covers = known.covering(result.id, failure.dtypes)
            if not any(cover.crashes or not crashed for cover in covers):
                reason = self._reason(result.id, failure.dtypes)
                by_reason.setdefault(reason, []).append(dtype_key(failure.dtypes))
                got = failure.message.rpartition("\n")[2].removeprefix("got:")
                comments.setdefault(reason, plain(f"{result.level}: {got}", 108))
        entries = [
            replace(self._blank, id=result.id, dtypes=[*dict.fromkeys(d)], reason=r)
            for r, d in by_reason.items()
        ]
        if crashed:  # the dtypes after the first that crashed were never tried
            entries = [replace(entry, dtypes=[], outcome="crashed", run=False) for entry in entries[:1]]
        return [(entry, comments[entry.reason]) for entry in entries]

    def _reason(self, result_id: str, dtypes: Sequence[str]) -> str:
        """The comment on the narrowest line that covers a failure."""
        covers: list[Cover] = [cover for cover in self.comments.covering(result_id, dtypes) if cover.reason]
        return min(covers, key=lambda c: (c.dtypes is None, len(c.ids))).reason if covers else ""


def _rewrite(block: Block, entry: Entry) -> None:
    lines = block.text.splitlines()
    comments = [line for line in lines if line.lstrip().startswith("#") and line not in block.entry.reason]
    block.entry, block.text = entry, "\n".join([*comments, _table(entry)])


def _table(entry: Entry) -> str:
    defaults = vars(Entry(""))
    lines = [
        _line(key, value) for key, value in vars(entry).items() if value != defaults[key] or key == "reason"
    ]
    return "\n".join(["[[known]]", *lines])


def _line(key: str, value: str | bool | list[str]) -> str:
    if not isinstance(value, list):
        text = value.encode(errors="replace").decode() if isinstance(value, str) else value
        return tomli_w.dumps({key: text}).rstrip("\n")
    items = [_line("k", item).removeprefix("k = ") for item in value]
    if len(line := f"{key} = [{', '.join(items)}]") <= 110:
        return line
    # NUL stands in for the spaces inside an item, where a line must not break.
    rows = textwrap.wrap(
        " ".join(item.replace(" ", "\0") + "," for item in items),
        106,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return "\n".join([f"{key} = [", *("    " + row.replace("\0", " ") for row in rows), "]"])
