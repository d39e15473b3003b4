"""What a run finds."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..errors import Blocked
from .kinds import condition_text

# From the outcome that prevails when two checks judge one clause, to the one that yields.
OUTCOMES = ("crashed", "failed", "passed", "blocked", "skipped")
EDGE_TOPICS = ("special-cases", "errors")  # their clauses are about little else
_REFUSED_KEYWORD = re.compile(r"unexpected keyword argument '(\w+)'|'(\w+)' is an invalid keyword")


@dataclass
class InputSummary:
    dtype: str
    shape: list[int]


@dataclass
class Failure:
    dtypes: list[str]
    message: str
    repro: str
    expected: bool = False
    kind: str = ""  # how it fails; reports of the first release have none of these three
    when: dict[str, list[str]] = field(default_factory=dict)  # for each factor that matters, what fails
    keyword: str = ""  # the one that is refused outright, if that is why it fails
    drawn: bool = False  # only this run's draws led to it, so another seed may miss it
    call: str = ""  # its source, on one line
    keywords: dict[str, str] = field(default_factory=dict)  # of the call, each with its value as source
    inputs: list[InputSummary] = field(default_factory=list)
    values: dict[str, str] = field(default_factory=dict)  # of the inputs by name, if they are few
    contrast: str = ""  # a call or an input, nearly the same, that lacks the fault
    got: str = ""  # what came back, in words
    got_dtypes: list[str] = field(default_factory=list)  # each wrong dtype that came back
    error: str = ""  # the exception that the library raised, if it did
    difference: str = ""  # all that is wrong, if that is OF_SIGN, NOT_FINITE, OF_TYPE or OF_ERROR
    edge: bool = False  # it needs an input that is not ordinary, or an invalid call
    in_all_dtypes: bool = False  # its check saw no dtypes without it
    spares_some_calls: bool = False  # its check saw a call in these dtypes that did not raise

    @property
    def raises(self) -> bool:
        # The first release had no kinds.
        return self.kind.startswith("raises ") if self.kind else bool(self.error)

    def plainness(self) -> tuple[bool, bool, int, int]:
        """The lowest makes the best example."""
        size = max((math.prod(each.shape) for each in self.inputs), default=0)
        return self.edge, not self.contrast, size, len(self.repro)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Failure":
        return cls(**{**data, "inputs": [InputSummary(**each) for each in data["inputs"]]})


@dataclass
class Result:
    """The verdict on one clause of one API."""

    id: str
    function: str
    chapter: str
    topic: str
    level: str
    clause: str
    link: str
    outcome: str
    expected: bool = False
    reason: str = ""  # why it was skipped or blocked
    failures: list[Failure] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)  # figures, such as "accuracy"
    partial: bool = False  # some of its checks or cases did not run, so it may hide a failure
    lost: bool = False  # it has no verdict, and that fails the run
    blocked_by: str = ""  # the id, or the API, that it needs
    keyword: str = ""  # the one whose refusal blocks it, if that is why

    def ending(self, outcome: str, reason: str = "") -> "Result":
        return replace(self, outcome=outcome, reason=reason, blocked_by="", keyword="")

    def blocked(self, by: Blocked) -> "Result":
        return replace(self, outcome="blocked", reason=str(by), blocked_by=by.needs, keyword=by.keyword)

    @property
    def is_failure(self) -> bool:
        return self.outcome in ("failed", "crashed")

    @property
    def is_verdict(self) -> bool:
        return self.outcome not in ("blocked", "skipped")

    @property
    def clause_name(self) -> str:
        return self.id.partition("/")[2]

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Result":
        return cls(
            **{**data, "failures": [Failure.from_json(failure) for failure in data.get("failures", [])]}
        )


@dataclass(frozen=True, order=True)
class Observation:
    """What a library does where no answer is wrong."""

    function: str
    name: str
    value: str


def keyword_in(error: str) -> str:
    """The keyword that Python's own words in an error say is refused, if they do."""
    found = _REFUSED_KEYWORD.search(error)
    return found[1] or found[2] if found else ""


def combine(results: Iterable[Result]) -> list[Result]:
    """One result for each id, the same in whatever order they arrive."""
    groups: dict[str, list[Result]] = {}
    for result in results:
        groups.setdefault(result.id, []).append(result)
    return [_combine(group) for _, group in sorted(groups.items())]


def _combine(group: list[Result]) -> Result:
    first = min(group, key=lambda result: (OUTCOMES.index(result.outcome), result.reason))
    failures: dict[tuple[tuple[str, ...], str, str], Failure] = {}
    ranked = [((f.expected, f.plainness(), f.repro), f) for r in group for f in r.failures]
    for _, failure in sorted(ranked, key=lambda pair: pair[0]):
        key = tuple(failure.dtypes), failure.kind, condition_text(failure.when)
        kept = failures.setdefault(key, failure)
        if failure.got_dtypes != kept.got_dtypes:
            failures[key] = replace(kept, got_dtypes=sorted({*kept.got_dtypes, *failure.got_dtypes}))
    failing = [result for result in group if result.is_failure]
    return replace(
        first,
        expected=all(result.expected for result in failing) if failing else first.expected,
        failures=[failures[key] for key in sorted(failures)],
        details={key: value for result in group for key, value in sorted(result.details.items())},
        lost=any(result.lost for result in group),
        partial=any(result.partial for result in group),
    )


def blocked_by(results: Sequence[Result]) -> Iterator[tuple[Result, str]]:
    """Each blocked result, with the id or the API that it needs."""
    # A clause whose own failure was blamed on a third stands for its API.
    sound = {result.id for result in results if not result.is_failure}
    for result in results:
        if result.outcome == "blocked":
            needed = result.blocked_by
            yield result, needed.partition("/")[0] if needed in sound else needed
