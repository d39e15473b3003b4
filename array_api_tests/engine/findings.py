"""What is known about each clause, and how that becomes a result with messages and reproducers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..cases.arrays import Array
from ..cases.literals import preview
from ..errors import Blocked, Inapplicable, plain
from ..results.model import Failure, Result, condition_text
from ..spec import Api, Clause
from ..target.outcome import Outcome
from .case import Case
from .expectations import Expectation, Fault
from .script import Script

Dtypes = tuple[str, ...]
When = Mapping[str, Sequence[str]]
WHEN_READ = " when read"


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

    @property
    def raised(self) -> bool:
        """Whether the call, or the computing of its result, raised where it should not."""
        at_once = self.outcome.error is not None and not self.expectation.judges_errors
        return at_once or self.fault.kind.endswith(WHEN_READ)

    @property
    def rank(self) -> tuple[int, int, int]:
        """The lowest makes the best reproducer: of those that are small enough to read, the plainest."""
        # An empty input counts as larger than a tiny one, which shows a fault better.
        size = sum(array.data.size or 3 for array in self.outcome.program.inputs.values())
        return max(size, 64), self.complexity, size


@dataclass
class Tally:
    clause: Clause
    held: int = 0  # how many cases
    has_faults: bool = False  # on the run's own device, whichever clause they were blamed on
    blocked: str = ""
    skipped: str = ""
    findings: dict[tuple[Dtypes, str, str], tuple[Finding, When]] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)

    def excuse(self, reason: Blocked | Inapplicable) -> None:
        if isinstance(reason, Blocked):
            self.blocked = self.blocked or str(reason)
        else:
            self.skipped = self.skipped or str(reason)

    def file(self, finding: Finding, when: When) -> None:
        """Keep the best finding of each kind and condition, for each combination of dtypes."""
        key = finding.dtypes, finding.fault.kind, condition_text(when)
        if key not in self.findings or finding.rank < self.findings[key][0].rank:
            self.findings[key] = finding, when


def blank_result(api: Api, clause: Clause, outcome: str, reason: str = "") -> Result:
    where = api.name, api.chapter, clause.topic
    return Result(clause.id, *where, clause.level, clause.says, clause.link, outcome, reason=reason)


def failure_of(clause: Clause, finding: Finding, when: When, expected: bool) -> Failure:
    outcome, kind = finding.outcome, finding.fault.sized_kind
    lines = [f"kind:     {kind}", f"when:     {condition_text(when)}"]
    lines.append(f"called:   {plain('; '.join(outcome.program.source.splitlines()))}")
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
    condition = {factor: list(classes) for factor, classes in when.items()}
    return Failure(list(finding.dtypes), "\n".join(lines), repro, expected, kind, condition)
