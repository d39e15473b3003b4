"""Writes a baseline from reports, changing no more of an existing one than they prove."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from ..errors import UsageError, plain
from .baseline import Baseline, Written
from .blocks import Block, regrouped
from .ci_jobs import is_same_job, name_for, own_record, release
from .grouping import Grouping
from .known import Known
from .limits import limits_to
from .report import EAGER, Report
from .reviewing import Review
from .tested import Tested
from .writing import baseline_text


class Update:
    """`comments` gives, for a version of the standard, the lists that lend their reasons.

    With `retire`, the reports are of all the jobs that still run.
    """

    def __init__(
        self,
        old: Baseline,
        reports: Sequence[Report],
        comments: Callable[[str], Known] = lambda version: Known(),
        limits: Sequence[str] = (),
        *,
        prune: bool = False,
        retire: bool = False,
    ) -> None:
        self._old, self._prune = old, prune
        self.counts: Counter[str] = Counter()
        self.dropped_reasons: list[str] = []
        _require_one_library([*old.tested, *map(Tested.of, reports)])
        self._records = dict(enumerate(old.tested))
        self._reviews: dict[int, tuple[Review, list[Report]]] = {}
        for group in _by_job(reports):
            now = Tested.of(group[0])
            chosen, own = limits_to(now.facts, list(limits)), own_record(old.tested, now)
            job = next((index for index, record in enumerate(old.tested) if record is own), None)
            if job is None or job in self._reviews:
                job = len(self._records)
                self._records[job] = Tested(**vars(chosen))
            self._reviews[job] = Review(job, group, comments(now.version), chosen, retire), group
        for job, record in enumerate(old.tested):
            is_rival = any(record.applies_to(review.facts) for review, _ in self._reviews.values())
            if retire and is_rival and job not in self._reviews:
                del self._records[job]
                self.counts["retired"] += 1

    def text(self) -> str:
        read = [self._block(index, each) for index, each in enumerate(self._old.written)]
        ids = frozenset().union(*(review.ids for review, _ in self._reviews.values()))
        stale = {block.sources for block in read if block.entry.is_stale(ids)}
        blocks = [block for block in read if not (self._prune and block.sources in stale)]
        grouping = Grouping(self._old.headings)
        for job, (review, reports) in self._reviews.items():
            before = self._records[job]
            blocks, self._records[job] = review.changed(blocks, before), before.after(reports)
            blocks = grouping.placed(blocks, review.whole, job)
            self.counts += review.counts
            self.counts["untested"] += len(before.ids - self._records[job].ids)
        blocks = list(regrouped(blocks, read))
        self.counts["fixed"] += sum(map(self._is_retired, blocks))
        blocks = [block for block in blocks if not self._is_retired(block)]
        kept = {"", *(block.entry.reason for block in blocks)}
        self.dropped_reasons = [*dict.fromkeys(b.entry.reason for b in read if b.entry.reason not in kept)]
        self.counts["stale"], self.counts["entries"] = len(stale), len(blocks)
        self.counts["wide"] = sum(not b.entry.kind and b.entry.outcome != "blocked" for b in blocks)
        self.counts["elsewhere"] = sum(map(self._is_for_other_jobs, blocks))
        blocks = [
            replace(block, entry=replace(block.entry, seen_in=self._seen_in(block))) for block in blocks
        ]
        text, self.counts["causes"] = baseline_text(self._old, blocks, grouping, self._records)
        return text

    def _block(self, index: int, written: Written) -> Block:
        """An entry that no recorded job needs is about those that report now, unless they went without it."""
        old, entry = self._old, written.entry
        api, home = entry.id.partition("/")[0], written.table if old.headings[written.table] else None
        jobs = [job for job in old.jobs_of(entry) if job in self._records]
        jobs = jobs or [
            job
            for job, (review, _) in self._reviews.items()
            if entry.applies_to(review.facts) and not (entry.seen_in and api in self._records[job].apis)
        ]
        return Block(old.spelled_out(entry), frozenset(jobs), (index,), home)

    def _is_retired(self, block: Block) -> bool:
        return not block.jobs and any(
            block.entry.applies_to(each.facts) for each, _ in self._reviews.values()
        )

    def _is_for_other_jobs(self, block: Block) -> bool:
        reviews = (review for review, _ in self._reviews.values())
        return block.jobs.isdisjoint(self._reviews) and any(each.passes(block.entry) for each in reviews)

    def _seen_in(self, block: Block) -> list[str]:
        """Nothing, where that means the same."""
        records = self._records
        jobs = [job for job in sorted(block.jobs) if block.entry.applies_to(records[job].facts)]
        if jobs == block.entry.implied_jobs(records):
            return []
        jobs = jobs or sorted(block.jobs)
        for job in jobs:
            if not records[job].name:
                records[job] = replace(records[job], name=name_for(records[job], list(records.values())))
        return [records[job].name for job in jobs]


def _require_one_library(records: Sequence[Tested]) -> None:
    names = [*dict.fromkeys(record.setup["library"] for record in records if "library" in record.setup)]
    if len(names) > 1:
        raise UsageError(
            f"a baseline is for one library, here {plain(names[0])}, so a report of {plain(names[1])} is"
            " refused. Give it a file of its own or, after a renaming, change `library` in [[tested]]."
        )


def _by_job(reports: Sequence[Report]) -> list[list[Report]]:
    """Older releases first, so that a job keeps its record from a later release that reports beside it."""
    groups: list[list[Report]] = []
    for report in sorted(reports, key=lambda report: (release(Tested.of(report)), report.mode != EAGER)):
        alike = (group for group in groups if is_same_job(Tested.of(group[0]), Tested.of(report)))
        if group := next(alike, None):
            group.append(report)
        else:
            groups.append([report])
    return groups
