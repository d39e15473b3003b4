"""How many APIs, and how many clauses, hold."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from ..spec.model import USABLE
from .model import EDGE_TOPICS, Result, blocked_by
from .report import Report


@dataclass(frozen=True)
class ApiScore:
    """The two counts that every summary leads with."""

    ordinary: int  # APIs whose every `must` holds on ordinary inputs
    full: int  # and on all
    total: int  # those that have a `must` that applies
    untested: int = 0  # others, of which only the name and signature were seen, as of `finfo` when compiled

    @classmethod
    def of(cls, results: Sequence[Result], among: Callable[[str], bool] = lambda api: True) -> "ApiScore":
        results = [result for result in results if not _is_for_another_api(result)]
        musts = [result for result in results if result.level == "must" and among(result.function)]
        judged = [result for result in musts if result.outcome != "skipped"]
        faulty = {result.function for result in judged if result.outcome != "passed"}
        tried = {result.function for result in judged if result.topic != "signature"}
        apis = {result.function for result in judged}
        untested = apis & {r.function for r in musts if r.topic != "signature"} - tried - faulty
        apis -= untested
        failing = failing_on_ordinary_inputs(results)
        return cls(len(apis - failing), len(apis - faulty), len(apis), len(untested))


@dataclass(frozen=True)
class WrapperScore:
    """A wrapper's counts in two parts, since it cannot mend the array type that it wraps."""

    own: ApiScore  # its functions
    wrapped: ApiScore  # the array's methods, operators and attributes

    @classmethod
    def of(cls, report: Report) -> "WrapperScore | None":
        """None unless the library is a wrapper, and members of the array were tested."""
        members = set(filter(report.is_of_wrapped_array, {result.function for result in report.results}))
        if not members:
            return None
        own = ApiScore.of(report.results, lambda api: api not in members)
        return cls(own, ApiScore.of(report.results, lambda api: api in members))


def _is_for_another_api(result: Result) -> bool:
    """Its results lack something, such as `size`, and that API is the one that counts as failing."""
    needed = result.blocked_by.partition("/")[0]
    return result.id.endswith(f"/{USABLE}") and needed not in ("", result.function)


def only_at_edges(results: Sequence[Result]) -> set[str]:
    """The ids of the results that fail, or are blocked, with no bearing on ordinary inputs."""
    failing = {r.id for r in results if r.is_failure and all(failure.edge for failure in r.failures)}
    return failing | {
        r.id for r, needed in blocked_by(results) if needed in failing or r.topic in EDGE_TOPICS
    }


def failing_on_ordinary_inputs(results: Sequence[Result]) -> set[str]:
    """The APIs with a `must` that fails there, or that is about them and could not be judged."""
    at_edges = only_at_edges(results)
    unmet = [result for result in results if result.is_failure or result.outcome == "blocked"]
    unmet = [result for result in unmet if not _is_for_another_api(result)]
    return {result.function for result in unmet if result.level == "must" and result.id not in at_edges}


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
