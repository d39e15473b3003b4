"""What the reports of one CI job change in a baseline's entries. The other jobs keep all that they had."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ..spec import load_spec
from .baseline import ANY_KIND, Entry
from .blocks import Block
from .evidence import Evidence
from .kinds import CRASH, ERRATIC, HANG, WRONG_DTYPE, condition_text, size_of
from .known import Cover, Known, dtype_key, gives_of, is_drawn, result_ids
from .limits import Limits
from .model import Failure, Result, combine
from .report import Report
from .tested import Tested, draws_of


class Review:
    """`comments` lends its reasons to entries that have none. New entries get the `limits`."""

    def __init__(
        self, job: int, reports: Sequence[Report], comments: Known, limits: Limits, any_draws: bool
    ) -> None:
        self._job, self._reports, self._comments, self._limits = frozenset([job]), reports, comments, limits
        self.counts: Counter[str] = Counter()
        self.facts = Tested.of(reports[0]).facts
        self._results = {each.id: each for each in combine(each for r in reports for each in r.results)}
        self.ids = result_ids(load_spec(reports[0].spec_version)).union(self._results)
        self._failing = frozenset(name for name, result in self._results.items() if result.failures)
        self.whole = replace(reports[0], results=list(self._results.values()))
        self._evidence, self._any_draws = Evidence(self.whole, map(draws_of, reports)), any_draws
        self._draws = {
            id(failure): draws_of(report)
            for report in reports
            for result in report.results
            for failure in result.failures
            if failure.drawn or is_drawn(failure.when)
        }
        self._taken: set[int] = set()  # the failures that have an entry of their own

    def changed(self, blocks: list[Block], record: Tested) -> list[Block]:
        """`record` is the job's, as it was before these reports."""
        applying = [block for block in blocks if block.entry.applies_to(self.facts)]
        exact = self._known(b for b in applying if self._job <= b.jobs and b.entry.kind != ANY_KIND)
        self._taken = {
            id(failure)
            for name in self._failing
            for failure in self._results[name].failures
            if any(cover.is_exactly(failure) for cover in exact.of(name))
        }
        blocks = [each for block in blocks for each in self._parts(block, record)]
        blocks += self._added_failures(blocks)
        return blocks + list(self._added_blocks(blocks))

    def passes(self, entry: Entry) -> bool:
        return entry.applies_to(self.facts) and self._evidence.fixed(entry.cover(self.ids)) is not None

    def _known(self, blocks: Iterable[Block], ids: frozenset[str] | None = None) -> Known:
        return Known(block.entry.cover(ids or self._failing) for block in blocks)

    def _own(self, blocks: Iterable[Block]) -> list[Block]:
        return [block for block in blocks if self._job <= block.jobs and block.entry.applies_to(self.facts)]

    def _parts(self, block: Block, record: Tested) -> Iterator[Block]:
        if not block.entry.applies_to(self.facts):
            yield block
        elif self._job <= block.jobs:
            if others := block.jobs - self._job:
                yield replace(block, jobs=others)
            yield from self._reviewed(replace(block, jobs=self._job))
        elif self._has_guarded(block.entry, record):
            yield replace(block, jobs=block.jobs | self._job)
        else:
            yield block

    def _has_guarded(self, entry: Entry, record: Tested) -> bool:
        """Another job's entry may have kept this one from calls that would crash here too."""
        ids = () if entry.run else entry.cover(self.ids).ids - record.ids
        return any(name in self._results and self._results[name].partial for name in ids)

    def _cover(self, entry: Entry) -> Cover:
        cover = entry.cover(self.ids)
        return replace(cover, draws="") if self._any_draws else cover

    def _reviewed(self, block: Block) -> Iterator[Block]:
        entry = block.entry
        fixed = self._evidence.fixed(self._cover(entry))
        self.counts["fixed"] += fixed is not None
        if fixed == []:
            return
        dtypes = [key for key in entry.dtypes if key not in (fixed or ())]
        lent = {self._reason(entry.id, key.split(" & ")) for key in dtypes or [""]}
        entry = replace(entry, dtypes=dtypes, reason=entry.reason or (lent.pop() if len(lent) == 1 else ""))
        exact = self._exact(entry)
        self.counts["rewritten"] += [*map(_symptom, exact)] != [_symptom(entry)]
        yield from (replace(block, entry=each) for each in exact)

    def _exact(self, entry: Entry) -> list[Entry]:
        """Entries for just what fails today of all that one covers, or itself if that cannot be told."""
        cover = self._cover(entry)
        untested, is_judged = self._evidence.untested(cover), bool(self._evidence.judged(cover))
        results = [self._results[name] for name in sorted(cover.ids & self._failing)]
        if entry.outcome == "crashed" and not entry.kind:
            # A crash that the entry itself stood for, with no call made, tells nothing new of it.
            crashes = [f for result in results if result.outcome == "crashed" for f in result.failures]
            is_judged = bool(crashes) and (entry.run or not any(each.expected for each in crashes))
        about = [(result, list(filter(cover.is_about, result.failures))) for result in results if is_judged]
        if entry.kind in (ANY_KIND, *ERRATIC) or untested is None or not any(found for _, found in about):
            return [entry]
        left = [
            (r, [f for f in found if id(f) not in self._taken or cover.is_exactly(f)]) for r, found in about
        ]
        # Where other entries have all its failures, it joins them, so that its reason and comments stay.
        about = left if any(found for _, found in left) else about
        self._taken |= {id(failure) for _, found in about for failure in found}
        exact = [each for result, found in about for each in self._entries(entry, result, found)]
        for each in exact:
            if (each.id, _symptom(each), each.draws) == (entry.id, _symptom(entry), entry.draws):
                each.dtypes = [key for key in entry.dtypes if key in each.dtypes + untested] or each.dtypes
                untested = []
        return [*exact, replace(entry, dtypes=sorted(untested))] if untested else exact

    def _added_failures(self, blocks: list[Block]) -> list[Block]:
        own, added = self._known(self._own(blocks)), []
        others = [b for b in blocks if not self._job <= b.jobs and b.entry.applies_to(self.facts)]
        theirs = Known(block.entry.cover(self._failing, str(index)) for index, block in enumerate(others))
        for result in (self._results[name] for name in sorted(self._failing)):
            is_guarded = any(not cover.run for cover in own.of(result.id))
            groups: dict[tuple[str, str], list[Failure]] = {}  # by the other job's entry, and by reason
            for failure in result.failures:
                what = failure.dtypes, _kind(result, failure), failure.when, failure.got_dtypes
                is_stand_in = is_guarded and failure.expected and failure.kind in (CRASH, HANG)
                if not (is_stand_in or own.expects(result.id, *what)):
                    covers = [cover for cover in theirs.of(result.id) if cover.excuses(*what)]
                    covers.sort(key=lambda cover: not cover.is_exactly(failure))
                    # An entry with a narrower condition does not excuse the failure, but still explains it.
                    alike = (
                        others[int(c.origin)].entry.reason
                        for c in theirs.of(result.id)
                        if c.is_about(failure)
                    )
                    reason = self._reason(result.id, failure.dtypes) or next(filter(None, alike), "")
                    key = (covers[0].origin, "") if covers else ("", reason)
                    groups.setdefault(key, []).append(failure)
            for (origin, reason), failures in groups.items():
                if origin:
                    added += self._shared(others[int(origin)], result, failures)
                    continue
                model = Entry("", reason=reason, **vars(self._limits))
                for entry in self._entries(model, result, failures):
                    self.counts["added"] += 1
                    added.append(Block(entry, self._job))
        return added

    def _shared(self, block: Block, result: Result, failures: list[Failure]) -> list[Block]:
        """This job's part in another's entry, whose cause, reason and limits it takes."""
        entry, failing = block.entry, {dtype_key(failure.dtypes) for failure in failures}
        if not entry.run:
            entries = [entry]
        elif entry.kind == ANY_KIND:
            entries = [replace(entry, dtypes=[key for key in entry.dtypes if key in failing])]
        else:
            entries = list(self._entries(entry, result, failures))
        return [Block(each, self._job, home=block.home) for each in entries]

    def _added_blocks(self, blocks: list[Block]) -> Iterator[Block]:
        """A blocked `must` needs an entry only if its cause has none, as when that was not selected."""
        known = self._known(self._own(blocks), self.ids)
        theirs = {
            block.entry.id: block
            for block in blocks
            if block.entry.outcome == "blocked" and block.entry.applies_to(self.facts)
        }
        for name in sorted(
            {each.id for report in self._reports for each in known.unexplained(report.results)}
        ):
            self.counts["added"] += name not in theirs
            new = Block(Entry(name, outcome="blocked", **vars(self._limits)), self._job)
            yield replace(theirs.get(name, new), jobs=self._job, sources=())

    def _reason(self, result_id: str, dtypes: Sequence[str]) -> str:
        """The comment on the narrowest line that covers a failure."""
        covers = [c for c in self._comments.of(result_id) if c.reason and c.includes(dtypes, {})]
        return min(covers, key=lambda c: (c.dtypes is None, len(c.ids))).reason if covers else ""

    def _entries(self, model: Entry, result: Result, failures: list[Failure]) -> Iterator[Entry]:
        """An entry for each kind, condition and wrong dtype, with the reason and limits of `model`."""
        groups: dict[tuple[str, str, str, tuple[str, ...]], list[Failure]] = {}
        for failure, gives in zip(failures, gives_of(failures, model.gives), strict=True):
            if failure.kind == WRONG_DTYPE and not gives:  # an older report does not say, and widens nothing
                gives = tuple(model.gives)
            key = _kind(result, failure), condition_text(failure.when), self._draws.get(id(failure), "")
            groups.setdefault((*key, gives), []).append(failure)
        for (kind, _, draws, gives), group in sorted(groups.items(), key=lambda item: -size_of(item[0][0])):
            first, crashes = group[0], kind in (CRASH, HANG)
            # A crash has its dtypes in its condition, and an erratic fault may strike any.
            dtypes = [] if crashes or kind in ERRATIC else sorted({dtype_key(f.dtypes) for f in group})
            entry = replace(model, id=result.id, dtypes=dtypes, kind=first.kind, when=first.when, draws=draws)
            yield replace(entry, gives=[*gives], outcome="crashed" if crashes else "failed", run=not crashes)


def _symptom(entry: Entry) -> tuple[object, ...]:
    return entry.kind, entry.when, entry.gives


def _kind(result: Result, failure: Failure) -> str:
    """Reports of the first release give no kinds."""
    return failure.kind or (CRASH if result.outcome == "crashed" else "")
