"""Runs cases and keeps, for each clause, what was compared and the smallest failure of each dtype."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ..cases.arrays import Array
from ..cases.calls import Call, Program
from ..cases.dtypes import HALF_PRECISION
from ..cases.literals import preview
from ..errors import Blocked, Inapplicable, describe, plain
from ..results.model import Failure, Result
from ..spec import Clause
from ..target.library import Place
from ..target.outcome import Inputs, Outcome, Unreadable
from .case import Case
from .check import ELSEWHERE, STAYS, UNALTERED, Job
from .context import Context
from .expectations import AllOf, Expectation, OnDevice, Unaltered
from .script import Script

_HIGHEST_RANK = 32  # no case comes near it
Dtypes = tuple[str, ...]
# By clause: what is wrong, why it could not be judged, or None.
Faults = dict[str, str | Blocked | Inapplicable | None]


@dataclass
class Finding:
    case: Case
    outcome: Outcome
    clause: str  # as the case names it
    expectation: Expectation
    fault: str

    @property
    def size(self) -> int:
        # An empty input counts as larger than a tiny one, which shows a fault better.
        return sum(array.data.size or 3 for array in self.outcome.program.inputs.values())


@dataclass
class Tally:
    """What is known about one clause."""

    clause: Clause
    compared: int = 0
    blocked: str = ""
    skipped: str = ""
    findings: dict[Dtypes, Finding] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)

    def excuse(self, reason: Blocked | Inapplicable) -> None:
        if isinstance(reason, Blocked):
            self.blocked = self.blocked or str(reason)
        else:
            self.skipped = self.skipped or str(reason)


@dataclass(frozen=True)
class Verdict:
    """The clauses that a case failed, and those of them that had not yet failed for its dtypes."""

    failed: frozenset[str] = frozenset()
    new: frozenset[str] = frozenset()


class Judge:
    def __init__(self, job: Job, context: Context) -> None:
        self.job, self.context = job, context
        self.tallies = {clause.name: Tally(clause) for clause in job.clauses}
        self._hearing: tuple[Sequence[str], Sequence[str]] = (
            (),
            (),
        )  # the clauses and dtypes of the case in hand

    def supports(self, dtype: str, place: Place) -> bool:
        if dtype in HALF_PRECISION:
            return dtype in self.context.target.half_precision_dtypes
        return dtype in place.dtypes and dtype not in self.context.skipped_dtypes

    def execute(self, call: Call, place: Place) -> Outcome:
        self._hearing = (), ()
        return self._execute(Program(call, self.context.spec.apis), place)

    def _execute(self, program: Program, place: Place, inputs: Inputs = "fresh") -> Outcome:
        self.context.before_call(program, place, *self._hearing)
        return Outcome(self.context.target, program, place, inputs)

    def hear(self, case: Case, dtypes: Dtypes, place: Place, *, visiting: bool = False) -> Verdict | None:
        """Run and judge a case. None if it does not apply. `visiting`: on another device than the run's."""
        expect = self._expectations(case)
        if not expect:
            return None
        try:
            program = Program(case.call, self.context.spec.apis)
            self._admit(program, expect, place)
            expect |= self._implicit(case.call, program, place)
            if visiting and not place.holds_data:
                expect = {
                    name: e for name, e in expect.items() if self.tallies[name].clause.topic == "device"
                }
            if not expect:
                return None
            key = tuple(case.dtypes) if case.dtypes is not None else dtypes
            self._hearing = list(expect), key
            outcome, faults = self._trial(program, expect, place)
        except (Blocked, Inapplicable) as reason:
            for name in () if visiting else expect:
                self.tallies[name].excuse(reason)
            return None
        failed, new = set(), set()
        for name, fault in faults.items():
            tally = self._tally_of_visit(name) if visiting else self.tallies[name]
            if tally is None:
                continue
            if isinstance(fault, Exception):
                tally.excuse(fault)
                continue
            tally.compared += 1
            if fault:
                finding, known = Finding(case, outcome, name, expect[name], fault), tally.findings.get(key)
                failed.add(name)
                if known is None:
                    new.add(name)
                if known is None or finding.size < known.size:
                    tally.findings[key] = finding
        return Verdict(frozenset(failed), frozenset(new))

    def _tally_of_visit(self, name: str) -> Tally | None:
        """A fault that only another device shows has a clause of its own, so that it hides none at home."""
        tally = self.tallies[name]
        if tally.clause.topic == "device" or ELSEWHERE not in self.tallies:
            return tally
        return self.tallies[ELSEWHERE] if tally.clause.level == "must" and not tally.findings else None

    def _expectations(self, case: Case) -> dict[str, Expectation]:
        for name in case.expect:
            clause = self.job.api.clauses.get(name)
            if clause and not clause.untestable and name not in self.tallies:
                raise AssertionError(f"{self.job.name} judges {name}, which it does not declare")
        return {name: expectation for name, expectation in case.expect.items() if name in self.tallies}

    def _admit(self, program: Program, expect: dict[str, Expectation], place: Place) -> None:
        needed = [(d, place) for e in expect.values() for d in e.dtypes_needed()]
        needed += [(dtype, place) for dtype in program.dtypes]
        for array in program.inputs.values():
            if isinstance(array, Array):
                needed.append((array.dtype, array.device or place))
            if self.context.max_size is not None and array.data.size > self.context.max_size:
                raise Inapplicable("its inputs are larger than the size limit")
        limit = self.context.target.max_rank
        if limit is not None and limit < _HIGHEST_RANK:
            ranks = [array.data.ndim for array in program.inputs.values()] + [e.rank for e in expect.values()]
            if max(ranks) > limit:
                raise Inapplicable(f"the library has at most {limit} dimensions")
        for dtype, where in needed:
            if not self.supports(dtype, where):
                raise Inapplicable(f"{dtype} is not available")

    def _implicit(self, call: Call, program: Program, place: Place) -> dict[str, Expectation]:
        implicit: dict[str, Expectation] = {}
        inputs = list(program.inputs.items())
        kept = [
            Unaltered(array.data, of=name)
            for name, array in inputs[self.job.api.mutates :]
            if not (isinstance(array, Array) and array.cast)
        ]
        if kept and UNALTERED in self.tallies:
            implicit[UNALTERED] = AllOf(*kept)
        ours = [name for name, array in inputs if isinstance(array, Array)]
        stays = self.tallies.get(STAYS)
        if ours and stays and call.kwargs.get("device") is None:
            # Results that stray do so to the default device, so there a few cases are enough.
            away = place.source is not None or getattr(program.inputs[ours[0]], "device", None)
            if away or stays.compared < 3 or stays.findings:
                implicit[STAYS] = OnDevice(ours[0])
        return implicit

    def _trial(
        self, program: Program, expect: dict[str, Expectation], place: Place
    ) -> tuple[Outcome, Faults]:
        """A fault only counts with new inputs that reached the library intact; else try other routes in."""
        reusing = (
            UNALTERED in expect and not self.job.api.mutates and not any(e.writes for e in expect.values())
        )
        outcome = self._execute(program, place, "spare" if reusing else "fresh")
        faults = self._faults(outcome, expect)
        if _any_fault(faults) and outcome.has_spare_inputs:
            outcome = self._execute(program, place)
            faults = self._faults(outcome, expect)
        if not _any_fault(faults):
            if reusing and faults[UNALTERED] is None:
                outcome.recycle_inputs()
        elif not outcome.inputs_were_sound(self.job.api.name):
            outcome = self._execute(program, place, "verified")
            faults = self._faults(outcome, expect)
        return outcome, faults

    def _faults(self, outcome: Outcome, expect: dict[str, Expectation]) -> Faults:
        first = next(iter(expect))
        faults: Faults = {}
        if outcome.error is not None and not outcome.holds_data:
            raise Inapplicable("the call fails on a device that holds no data")
        for name, expectation in sorted(expect.items(), key=lambda item: item[1].writes):
            try:
                if outcome.error is None or expectation.judges_errors:
                    faults[name] = expectation.fault(outcome)
                elif name == first:
                    faults[name] = f"raised {describe(outcome.error)}"
                elif faults.get(first) or expect[first].writes:
                    faults[name] = Blocked(self.tallies[first].clause.id, "fails because the call raises")
                else:
                    faults[name] = Inapplicable("the call raises, as it may")
            except Unreadable as error:
                faults[name] = str(error)
            except (Blocked, Inapplicable) as reason:
                faults[name] = reason
        return faults

    def result(self, tally: Tally) -> Result | None:
        """None if the clause was never reached."""
        outcome, reason = "failed" if tally.findings else "passed", ""
        if not tally.compared:
            outcome, reason = ("blocked", tally.blocked) if tally.blocked else ("skipped", tally.skipped)
            if not reason:
                return None
        result = blank_result(self.job, tally.clause, outcome, reason)
        result.failures = [self._failure(tally.clause, *item) for item in sorted(tally.findings.items())]
        result.expected = bool(result.failures) and all(failure.expected for failure in result.failures)
        result.details = tally.details
        return result

    def _failure(self, clause: Clause, dtypes: Dtypes, finding: Finding) -> Failure:
        self._hearing = [clause.name], dtypes
        expected = self.context.is_expected(clause.id, dtypes)
        finding = self._reduced(finding)
        outcome, lines = finding.outcome, []
        lines.append(f"called:   {plain('; '.join(outcome.program.source.splitlines()))}")
        for name, array in outcome.program.inputs.items():
            notes = [f"{array.data.dtype} NumPy array", f"shape {array.data.shape}"]
            if isinstance(array, Array):
                notes[0] = array.dtype
                notes += [layout] if (layout := outcome.inputs[name].layout) != "plain" else []
                notes += [f"on {outcome.place_of(array).label}"] if outcome.place_of(array).source else []
            lines.append(f"          {name} = {preview(array.data)}  ({', '.join(notes)})")
        lines.append(f"got:      {finding.fault}")
        script = Script(outcome)
        repro = script.text(clause, finding.expectation.body(script))
        return Failure(list(dtypes), "\n".join(lines), repro, expected)

    def _reduced(self, finding: Finding) -> Finding:
        """The first of the case's smaller forms that still fails, or the finding itself."""
        name = finding.clause
        for case in finding.case.smaller(name, finding.outcome) if finding.case.smaller else ():
            program = Program(case.call, self.context.spec.apis)
            expect = self._expectations(case) | self._implicit(case.call, program, finding.outcome.place)
            try:
                outcome, faults = self._trial(program, expect, finding.outcome.place)
            except (Blocked, Inapplicable):
                continue
            if isinstance(fault := faults.get(name), str):
                return Finding(case, outcome, name, expect[name], fault)
        return finding


def _any_fault(faults: Faults) -> bool:
    return any(isinstance(fault, str) for fault in faults.values())


def blank_result(job: Job, clause: Clause, outcome: str, reason: str = "") -> Result:
    api = job.api
    return Result(
        clause.id,
        api.name,
        api.chapter,
        clause.topic,
        clause.level,
        clause.says,
        clause.link,
        outcome,
        reason=reason,
    )
