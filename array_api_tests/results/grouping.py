"""Gives the entries of a baseline to the `[[known]]` tables of their causes. None leaves the cause it has."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import mode

from ..errors import plain
from .baseline import Entry, Heading
from .blocks import Block
from .causes import Cause, causes_of
from .gaps import Gap
from .kinds import ONLY_COMPILED, When
from .model import Failure, Result
from .report import Report
from .titles import smallest_call

Found = tuple[int, Gap, Failure]  # with the position of its cause
_LONGEST = 150  # characters of an example, as of a title
_OLD_COMMENT = 108  # characters


class Grouping:
    def __init__(self, headings: Iterable[Heading | None]) -> None:
        self.headings = list(headings)  # of the tables that were read, and then of the new ones
        self._causes: list[Cause] = []
        self._found: dict[str, list[Found]] = {}

    def placed(self, blocks: list[Block], report: Report, job: int) -> list[Block]:
        """Houses each block that has no cause yet, and is for just what fails in the job's report."""
        found = self._grouped(report)
        votes: dict[int, Counter[int]] = defaultdict(Counter)  # for each cause, the tables with some of it
        waiting = []
        for index, block in enumerate(blocks):
            about = found.get(block.entry.id, [])
            exact = _exact(block.entry, about)
            if block.home is not None:
                # Another job sees the same fault in its own conditions.
                for cause, _, _ in exact or ([] if job in block.jobs else _alike(block.entry, about)):
                    votes[cause][block.home] += 1
            elif exact:
                waiting.append((mode(cause for cause, _, _ in exact), index))
        blocks = list(blocks)
        for cause, index in sorted(waiting):
            blocks[index] = self._housed(blocks[index], self._causes[cause].title, votes[cause])
        return [self._with_blocker(block, report.results) for block in blocks]

    def _grouped(self, report: Report) -> dict[str, list[Found]]:
        found: dict[str, list[Found]] = {}
        for cause in causes_of(report.results, report.spec_version):
            for gap in cause.gaps:
                found.setdefault(gap.result.id, []).extend((len(self._causes), gap, f) for f in gap.failures)
            self._causes.append(cause)
        for name, each in found.items():
            self._found.setdefault(name, []).extend(each)
        return found

    def _housed(self, block: Block, title: str, tables: Counter[int]) -> Block:
        """A new failure of a known cause takes its reason. An old entry gets none that it did not have."""
        reason = block.entry.reason
        reasons = {home: self._reason(home) for home, _ in tables.most_common()}
        if not (reason or block.sources):
            reason = next(iter(reasons.values()), "")
        home = next((home for home, each in reasons.items() if each == reason), None)
        if home is None:
            home = self._home(Heading(plain(title), reason=reason))
        if block.sources:
            tables[home] += 1
        return replace(block, entry=replace(block.entry, reason=reason), home=home)

    def _with_blocker(self, block: Block, results: Sequence[Result]) -> Block:
        """Blocked clauses go together if they need the same."""
        if block.home is not None or block.sources or block.entry.outcome != "blocked":
            return block
        needs = next(result.reason for result in results if result.id == block.entry.id)
        return replace(block, home=self._home(Heading(plain(f"Blocked: {needs}"), reason=block.entry.reason)))

    def _reason(self, home: int) -> str:
        heading = self.headings[home]
        return heading.reason if heading else ""

    def _home(self, heading: Heading) -> int:
        for home, each in enumerate(self.headings):
            if each and (each.title, each.reason) == (heading.title, heading.reason):
                return home
        self.headings.append(heading)
        return len(self.headings) - 1

    def old_comments(self, result_id: str) -> set[str]:
        """What formats 1 and 2 would write above an entry for one of today's failures, word for word."""
        found = self._found.get(result_id, [])
        return {"# " + plain(f"{gap.result.level}: {each.got}", _OLD_COMMENT) for _, gap, each in found}

    def example(self, entries: Iterable[Entry], old: str) -> str:
        """The smallest failure among the entries, unless the old example still fails or none is in sight."""
        found = [each for entry in entries for each in _exact(entry, self._found.get(entry.id, []))]
        if not found or (old and any(_example_text(gap, failure) == old for _, gap, failure in found)):
            return old

        def order(each: Found) -> tuple[int, ...]:
            cause, _, failure = each
            return cause, failure is not self._causes[cause].example[1], *failure.plainness()

        return _example_text(*min(found, key=order)[1:])


def _exact(entry: Entry, found: list[Found]) -> list[Found]:
    cover = entry.cover(frozenset())
    return [each for each in found if cover.is_exactly(each[2])]


def _alike(entry: Entry, found: list[Found]) -> list[Found]:
    cover, is_compiled = entry.cover(frozenset()), _needs_compiling(entry.when)
    return [
        each for each in found if cover.is_about(each[2]) and _needs_compiling(each[2].when) == is_compiled
    ]


def _needs_compiling(when: When) -> bool:
    return any(name in when.get(factor, ()) for factor, name in ONLY_COMPILED.items())


def _example_text(gap: Gap, failure: Failure) -> str:
    call = smallest_call(replace(gap, failures=[failure]))
    inputs = ", ".join(f"{each.dtype}{each.shape}".replace(" ", "") for each in failure.inputs)
    return plain(f"{call} on {inputs}: {failure.got}" if inputs else f"{call}: {failure.got}", _LONGEST)
