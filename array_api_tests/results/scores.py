"""How many APIs, and how many clauses, hold."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .model import EDGE_TOPICS, Result, blocked_by


@dataclass(frozen=True)
class ApiScore:
    """The two counts that every summary leads with."""

    ordinary: int  # APIs whose every `must` holds on ordinary inputs
    full: int  # and on all
    total: int  # those that have a `must` that applies

    @classmethod
    def of(cls, results: Sequence[Result]) -> "ApiScore":
        musts = [result for result in results if result.level == "must" and result.outcome != "skipped"]
        apis = {result.function for result in musts}
        faulty = {result.function for result in musts if result.outcome != "passed"}
        return cls(len(apis - failing_on_ordinary_inputs(results)), len(apis - faulty), len(apis))


def failing_on_ordinary_inputs(results: Sequence[Result]) -> set[str]:
    """The APIs with a `must` that fails there, or that is about them and could not be judged."""
    at_edges = {r.id for r in results if r.is_failure and all(failure.edge for failure in r.failures)}
    failing = [result for result in results if result.is_failure and result.id not in at_edges]
    blocked = [
        r for r, needed in blocked_by(results) if needed not in at_edges and r.topic not in EDGE_TOPICS
    ]
    return {result.function for result in (*failing, *blocked) if result.level == "must"}


@dataclass(frozen=True)
class Score:
    passed: int
    failed: int
    expected: int  # of the failed ones
    blocked: int
    skipped: int

    @classmethod
    def of(cls, results: Iterable[Result]) -> "Score":
        results = list(results)
        count = Counter(result.outcome for result in results)
        expected = sum(result.expected for result in results if result.is_failure)
        return cls(
            count["passed"], count["failed"] + count["crashed"], expected, count["blocked"], count["skipped"]
        )

    @property
    def applicable(self) -> int:
        """The denominator. A blocked clause applies and was not seen to hold; a skipped one does not."""
        return self.passed + self.failed + self.blocked
