"""Writes a baseline from a report, changing no more of an existing one than the report proves."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..errors import plain
from .baseline import ANY_KIND, FORMAT, Baseline, Entry
from .document import Document, Section
from .kinds import CRASH, ERRATIC, HANG, condition_text, size_of
from .known import Cover, Evidence, Known, dtype_key
from .limits import Limits
from .model import Failure, Result
from .report import EAGER, Report
from .tested import Tested

LIMITS = ("platform", "library-version", "spec-version")
HEAD = f"""\
# Known failures, for --array-api-baseline. `array-api-tests baseline REPORT -o FILE` updates this file
# and keeps your reasons and comments. An entry excuses only the dtypes, kind and condition that it names.
format = {FORMAT}"""
_TESTED = "What was tested. A run that tests less fails."


@dataclass
class Block:
    entry: Entry
    section: Section

    @classmethod
    def new(cls, entry: Entry, comment: str) -> "Block":
        return cls(entry, Section.new("known", _values(entry), comment))

    def change(self, entry: Entry) -> None:
        self.section.change(_values(self.entry), _values(entry))
        self.entry = entry


class Update:
    """`comments` lends its reasons to entries that have none. New tables get the chosen `limits`."""

    def __init__(self, report: Report, ids: Collection[str], comments: Known, limits: Sequence[str]) -> None:
        self.report, self.ids, self.comments = report, ids, comments
        self.counts: Counter[str] = Counter()
        self._evidence = Evidence(report)
        self._results = {result.id: result for result in report.results}
        self._taken: set[int] = set()  # the failures that have an entry of their own
        self._limits = Limits(
            platform=[report.environment.get("platform", "")] * ("platform" in limits),
            library_version=report.library["version"] * ("library-version" in limits),
            spec_version=report.spec_version * ("spec-version" in limits),
            mode=report.mode * (report.mode != EAGER),
        )

    def text(self, old: Baseline, prune: bool) -> str:
        document = Document(old.text or HEAD)
        read = [Block(*pair) for pair in zip(old.entries.values(), document.named("known"), strict=True)]
        in_order = [block.entry.id for block in read] == sorted(block.entry.id for block in read)
        exact = self._known(block for block in read if block.entry.kind != ANY_KIND)
        self._taken = {
            id(failure)
            for result in self.report.results
            for failure in result.failures
            if any(_is_exactly(cover, failure) for cover in exact.of(result.id))
        }
        blocks = [kept for block in read for kept in self._reviewed(block, prune)]
        blocks += self._added_failures(blocks)
        blocks += [*self._added_blocks(self._known(blocks))]
        if in_order:
            blocks.sort(key=lambda block: block.entry.id)
        self.counts["entries"] = len(blocks)
        self.counts["wide"] = sum(not b.entry.kind and b.entry.outcome != "blocked" for b in blocks)
        tested = self._tested(old.tested, document.named("tested"))
        return document.text(FORMAT, [*(block.section for block in blocks), *tested])

    def _known(self, blocks: Iterable[Block]) -> Known:
        return Known(block.entry.cover(self.ids) for block in blocks if block.entry.applies_to(self.report))

    def _reviewed(self, block: Block, prune: bool) -> list[Block]:
        entry = block.entry
        if entry.is_stale(self.ids):
            self.counts["stale"] += 1
            return [] if prune else [block]
        if not entry.applies_to(self.report):
            return [block]
        cover = entry.cover(self.ids)
        fixed = self._evidence.fixed(cover)
        self.counts["fixed"] += fixed is not None
        if fixed == []:
            return []
        dtypes = [key for key in entry.dtypes if key not in (fixed or ())]
        lent = {self._reason(entry.id, key.split(" & ")) for key in dtypes or [""]}
        entry = replace(entry, dtypes=dtypes, reason=entry.reason or (lent.pop() if len(lent) == 1 else ""))
        if not (exact := self._exact(entry)):
            self.counts["rewritten"] += 1
            return []
        (first, _), *others = exact
        self.counts["rewritten"] += bool(others) or (first.kind, first.when) != (entry.kind, entry.when)
        block.change(first)
        return [block, *(Block.new(*other) for other in others)]

    def _exact(self, entry: Entry) -> list[tuple[Entry, str]]:
        """Entries for just what fails today of all that one covers, or itself if that cannot be told."""
        cover = entry.cover(self.ids)
        untested, results = self._evidence.untested(cover), self._evidence.judged(cover)
        if entry.outcome == "crashed" and not entry.kind:
            results = [self._results[name] for name in sorted(cover.ids) if name in self._results]
            results = results if any(result.outcome == "crashed" for result in results) else []
        about = [(result, list(filter(cover.is_about, result.failures))) for result in results]
        if entry.kind in (ANY_KIND, *ERRATIC) or untested is None or not any(found for _, found in about):
            return [(entry, "")]
        left = [
            (r, [f for f in found if id(f) not in self._taken or _is_exactly(cover, f)]) for r, found in about
        ]
        # Where other entries have all its failures, it goes, unless a reason would go with it.
        about = left if any(found for _, found in left) or not entry.reason else about
        self._taken |= {id(failure) for _, found in about for failure in found}
        exact = [each for result, found in about for each in _entries(entry, result, found)]
        for each, _ in exact:
            if (each.id, each.kind, each.when) == (entry.id, entry.kind, entry.when):
                each.dtypes = [key for key in entry.dtypes if key in each.dtypes + untested] or each.dtypes
                untested = []
        return exact + [(replace(entry, dtypes=sorted(untested)), "")] * bool(untested)

    def _added_failures(self, blocks: list[Block]) -> list[Block]:
        known, added = self._known(blocks), []
        # A reason was written about the dtypes that were there, so only an entry without one can grow.
        growing = {
            repr(replace(b.entry, dtypes=[])): b for b in blocks if b.entry.dtypes and not b.entry.reason
        }
        for result in self.report.results:
            by_reason: dict[str, list[Failure]] = {}
            for failure in result.failures:
                if not known.expects(result.id, failure.dtypes, _kind(result, failure), failure.when):
                    by_reason.setdefault(self._reason(result.id, failure.dtypes), []).append(failure)
            for reason, failures in by_reason.items():
                for entry, comment in _entries(
                    Entry("", reason=reason, **vars(self._limits)), result, failures
                ):
                    self.counts["added"] += 1
                    if entry.dtypes and (block := growing.get(repr(replace(entry, dtypes=[])))):
                        block.change(replace(entry, dtypes=sorted(block.entry.dtypes + entry.dtypes)))
                    else:
                        added.append(Block.new(entry, comment))
        return added

    def _added_blocks(self, known: Known) -> Iterator[Block]:
        """A blocked `must` needs an entry only if its cause has none, as when that was not selected."""
        for result in known.unexplained(self.report.results):
            self.counts["added"] += 1
            entry = Entry(result.id, outcome="blocked", **vars(self._limits))
            yield Block.new(entry, plain(f"{result.level}: {result.reason}", 108))

    def _reason(self, result_id: str, dtypes: Sequence[str]) -> str:
        """The comment on the narrowest line that covers a failure."""
        covers: list[Cover] = [c for c in self.comments.of(result_id) if c.reason and c.includes(dtypes, {})]
        return min(covers, key=lambda c: (c.dtypes is None, len(c.ids))).reason if covers else ""

    def _tested(self, records: list[Tested], sections: list[Section]) -> list[Section]:
        now = replace(Tested.of(self.report), **vars(self._limits))
        alike = [
            (record, section)
            for record, section in zip(records, sections, strict=True)
            if record.options == now.options and record.applies_to(self.report)
        ]
        for record, section in alike:
            new = now.after(record, self.report).with_results(self.report.results)
            self.counts["untested"] += len(record.ids - new.ids)
            section.change(_values(record), _values(new))
        if alike:
            return sections
        return [*sections, Section.new("tested", _values(now.with_results(self.report.results)), _TESTED)]


def _is_exactly(cover: Cover, failure: Failure) -> bool:
    return cover.is_about(failure) and (cover.kind, cover.when) == (failure.kind, failure.when)


def _kind(result: Result, failure: Failure) -> str:
    """Reports of the first release give no kinds."""
    return failure.kind or CRASH * (result.outcome == "crashed")


def _entries(model: Entry, result: Result, failures: Iterable[Failure]) -> Iterator[tuple[Entry, str]]:
    """An entry for each kind and condition, with the reason and limits of `model`, and a comment."""
    groups: dict[tuple[str, str], list[Failure]] = {}
    for failure in failures:
        groups.setdefault((_kind(result, failure), condition_text(failure.when)), []).append(failure)
    for (kind, _), group in sorted(groups.items(), key=lambda item: size_of(item[0][0]), reverse=True):
        first, crashes = group[0], kind in (CRASH, HANG)
        # A crash has its dtypes in its condition, and an erratic fault may strike any.
        dtypes = [] if crashes or kind in ERRATIC else [*dict.fromkeys(dtype_key(f.dtypes) for f in group)]
        entry = replace(model, id=result.id, dtypes=dtypes, kind=first.kind, when=first.when)
        got = first.message.rpartition("\n")[2].removeprefix("got:")
        yield (
            replace(entry, outcome="crashed" if crashes else "failed", run=not crashes),
            plain(f"{result.level}: {got}", 108),
        )


def _values(table: Entry | Tested) -> dict[str, Any]:
    """What is written of a table: all that is not the default, the limits last, and always a reason."""
    blank, limits = vars(Entry("") if isinstance(table, Entry) else Tested()), vars(table.limits)
    values = {key: value for key, value in vars(table).items() if key not in limits} | limits
    return {key: value for key, value in values.items() if value != blank[key] or key == "reason"}
