"""What is known about each clause, and how that becomes a result with messages and reproducers."""

import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from ..cases.arrays import Array
from ..cases.literals import preview
from ..errors import Blocked, Inapplicable, plain
from ..results.kinds import ERRATIC, INTERMITTENT, When, condition_text, size_of
from ..results.model import Failure, Result
from ..spec import Api, Clause
from ..target.outcome import Outcome
from .case import Case
from .expectations import Expectation, Fault
from .script import Script

Dtypes = tuple[str, ...]
WHEN_READ = " when read"
_TRIES = 2000  # that the reproducer of an intermittent fault makes


@dataclass
class Finding:
    """One case that failed one clause."""

    case: Case
    outcome: Outcome
    clause: str
    dtypes: Dtypes
    expectation: Expectation
    fault: Fault
    judged: str  # the clause as the case names it, which differs on another device
    complexity: int = 0  # how many factors of its point are not in their plainest class
    drawn: bool = False  # only this seed's draws led to it
    expected: bool = False
    keyword: str = ""  # the one that is refused outright, if that is why it fails
    only_compiled: bool = False  # the same call holds when it is made eagerly

    @property
    def raised(self) -> bool:
        """Whether the call, or the computing of its result, raised where it should not."""
        at_once = self.outcome.error is not None and not self.expectation.judges_errors
        return at_once or self.fault.kind.endswith(WHEN_READ)

    @property
    def rank(self) -> tuple[int, ...]:
        """The lowest is shown: of those that are planned, new, gross and small enough, the plainest."""
        # An empty input counts as larger than a tiny one, which shows a fault better.
        size = sum(array.data.size or 3 for array in self.outcome.program.inputs.values())
        is_near = size_of(self.fault.sized_kind) < 0
        return self.drawn, self.expected, is_near, max(size, 64), self.complexity, size


@dataclass
class Filed:
    """The findings of one kind and condition in one combination of dtypes."""

    best: Finding
    when: When
    kind: str  # with the size of the largest error


@dataclass
class Tally:
    clause: Clause
    held: int = 0  # how many cases
    has_faults: bool = False  # on the run's own device, whichever clause they were blamed on
    blocked: str = ""
    skipped: str = ""
    findings: dict[tuple[Dtypes, str, str], Filed] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)

    def excuse(self, reason: Blocked | Inapplicable) -> None:
        if isinstance(reason, Blocked):
            self.blocked = self.blocked or str(reason)
        else:
            self.skipped = self.skipped or str(reason)

    def blocker(self, tallies: Iterable["Tally"]) -> str:
        """A clause whose call raised may since have been blocked by another, which is the one to name."""
        by_words = {f"needs {each.clause.id}": each for each in tallies}
        chain = [self]
        while (named := by_words.get(chain[-1].blocked.partition(",")[0])) and named.blocked:
            if any(named is each for each in chain):
                return chain[max(len(chain) - 2, 0)].blocked  # the last one fails in another job
            if any(filed.best.raised for filed in named.findings.values()):
                break
            chain.append(named)
        return chain[-1].blocked

    def file(self, finding: Finding, when: When) -> None:
        """Keep the best finding of each kind and condition, for each combination of dtypes."""
        key = finding.dtypes, finding.fault.kind, condition_text(when)
        filed = self.findings.setdefault(key, Filed(finding, when, finding.fault.sized_kind))
        # The plan comes before the draws, and alone sets the size, so that no seed changes it.
        if filed.best.drawn or not finding.drawn:
            filed.kind = max(filed.kind, finding.fault.sized_kind, key=size_of)
        filed.best = min(filed.best, finding, key=lambda each: each.rank)


def blank_result(api: Api, clause: Clause, outcome: str, reason: str = "") -> Result:
    where = api.name, api.chapter, clause.topic
    return Result(clause.id, *where, clause.level, clause.says, clause.link, outcome, reason=reason)


def failure_of(clause: Clause, finding: Finding, when: When, kind: str) -> Failure:
    outcome = finding.outcome
    lines = [
        f"kind:     {kind}",
        f"when:     {'not on every try' if kind in ERRATIC else condition_text(when)}",
    ]
    lines.append(f"called:   {plain(outcome.program.line)}")
    for name, array in list(outcome.program.inputs.items())[:6]:
        notes = [f"{array.data.dtype} NumPy array", f"shape {array.data.shape}"]
        if isinstance(array, Array):
            notes[0] = array.dtype
            notes += [layout] if (layout := outcome.inputs[name].layout) != "plain" else []
            notes += [f"on {outcome.place_of(array).label}"] if outcome.place_of(array).source else []
        lines.append(f"          {name} = {preview(array.data)}  ({', '.join(notes)})")
    lines.append(f"got:      {finding.fault}")
    script = Script(outcome)
    repro = script.text(clause, finding.expectation.body(script))
    if kind == INTERMITTENT:
        head, _, steps = repro.rpartition("\n\n")
        repro = f"{head}\n\nfor attempt in range({_TRIES}):\n{textwrap.indent(steps, '    ')}"
    condition = {factor: list(classes) for factor, classes in when.items()}
    message = "\n".join(lines)
    return Failure(
        list(finding.dtypes),
        message,
        repro,
        finding.expected,
        kind,
        condition,
        finding.keyword,
        finding.drawn,
    )
