"""Runs a case and judges it, clause by clause."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import Protocol

from ..cases.arrays import Array
from ..cases.calls import Call, Program
from ..cases.layouts import is_repeated
from ..cases.sequences import Trait
from ..errors import Blocked, Inapplicable, describe
from ..results.kinds import HISTORY, INTERMITTENT, When
from ..results.model import Result
from ..spaces.factors import Point
from ..spaces.planner import Budget
from ..spec.model import APART, ELSEWHERE, STAYS, UNALTERED
from ..target.library import Place
from ..target.outcome import Inputs, Outcome, Unreadable
from . import history
from .admission import Admission
from .case import Case
from .check import Job
from .comparisons import Unaltered
from .context import Context
from .crash import ANOTHER_DEVICE, AS_SHOWN, Crashed, Setting, Step, as_condition
from .expectations import AllOf, Expectation, Fault, OnDevice, as_fault, raising
from .findings import WHEN_READ, Dtypes, Finding, Tally, blank_result, failure_of
from .guarding import IN_FLOAT32_TOO, Guard

_CONFIRMATIONS = 3  # a fault that came again this often is taken to be steady, and is not tried twice
# By clause: what is wrong, why it could not be judged, or None.
Faults = dict[str, Fault | Blocked | Inapplicable | None]


@dataclass(frozen=True)
class Verdict:
    clauses: Collection[str] = ()  # those that the case is for
    findings: Mapping[str, Finding] = field(default_factory=dict)  # by clause
    undecided: Collection[str] = ()  # the clauses that could not be judged
    traits: Collection[Trait] = ()


class Unaffordable(Exception):
    """The case is not run now. It may be asked for again, to explain a failure."""


class Controls(Protocol):
    """For a point with an extra dtype: whether the same goes wrong in the standard's dtypes."""

    def fail_alike(self, point: Point, case: Case, clause: str, fault: Fault) -> bool: ...

    def crash_alike(self, point: Point) -> bool: ...


class Judge:
    is_eager = True

    def __init__(self, job: Job, context: Context) -> None:
        self.job, self.context = job, context
        self.tallies = {clause.name: Tally(clause) for clause in job.clauses}
        self.budget: Budget = job.check.fitted(
            context.profile.budget(context.target.adapter.call_cost, job.subject)
        )
        self.admission, self.guard = Admission(job, context), Guard(job, context)
        self.notes_traits = job.is_sequenced  # until its cases have been replayed
        self.controls: Controls | None = None
        self.is_control = False  # it makes the calls that another judge's controls ask for, and has no plan
        # A check calls the API by the name that it knows.
        self._apis = {**context.spec.apis, job.api.like: job.api} if job.api.like else context.spec.apis
        self._setting = Setting()
        self._confirmed: Counter[tuple[str, str]] = Counter()  # by clause and kind

    def excuse(self, reason: Blocked | Inapplicable, clauses: Sequence[str] = ()) -> None:
        for name, tally in self.tallies.items():
            if name in clauses or not (clauses or name == ELSEWHERE):
                tally.excuse(reason)

    def require_mode(self) -> None:
        """Raises `Inapplicable` if the job is not for this mode."""
        if self.job.subject == "programs":
            raise Inapplicable("only a compiler rewrites calls together: give --array-api-mode=compiled")

    def expect_calls(self, cases: Iterable[Case], explained: Finding) -> None:
        """These cases may soon be judged, to explain a finding."""

    def program_of(self, call: Call | Program) -> Program:
        return call if isinstance(call, Program) else Program(call, self._apis)

    def execute(self, call: Call | Program, place: Place) -> Outcome:
        self._setting = Setting()
        return self._execute(self.program_of(call), place)

    def survives(self, program: Program, place: Place) -> bool:
        try:
            self._execute(program, place)
        except (Crashed, Blocked, Inapplicable):
            return False
        return True

    def _execute(self, program: Program, place: Place, inputs: Inputs = "fresh") -> Outcome:
        self.announce(program, place)
        return Outcome(self.context.target, program, place, inputs)

    def announce(self, program: Program, place: Place) -> None:
        """Raises `Crashed` only for a point of a space, whose factors can be varied to find the condition."""
        try:
            self.guard.before(Step(self.job.name, program, place, self._setting))
        except Crashed as crash:
            for whole in (AS_SHOWN, ANOTHER_DEVICE):
                if whole.items() <= self._setting.classes.items():
                    raise self.guard.file(crash, as_condition(whole)) from None
            raise

    def file(self, finding: Finding, when: When, classes: Mapping[str, str]) -> None:
        """`classes` are those of the finding's own point, which a known failure must include to excuse it."""
        tally, known = self.tallies[finding.clause], self.context.known
        failure = tally.clause.id, finding.dtypes, finding.fault.sized_kind
        where = as_condition(classes)
        if culprits := finding.fault.culprits:
            where = {**where, **culprits.classes(finding.drawn)}
        finding.expected = known.expects(*failure, where) or (finding.drawn and known.expects(*failure, when))
        tally.file(finding, when)

    def judge_case(
        self, case: Case, dtypes: Dtypes, place: Place, point: Point | None = None, *, visiting: bool = False
    ) -> Verdict | None:
        """Run and judge a case. None if it does not apply. `visiting`: on another device than the run's."""
        expect = self._expectations(case)
        if not expect:
            return None
        try:
            program = self.program_of(case.call)
            self.admission.require_fit(program, expect, place)
            expect |= self._implicit(case.call, program, place)
            if visiting and not place.holds_data:
                expect = {
                    name: e for name, e in expect.items() if self.tallies[name].clause.topic == "device"
                }
            if not expect:
                return None
            key = tuple(case.dtypes) if case.dtypes is not None else dtypes
            classes = {**point.classes, **ANOTHER_DEVICE} if point and visiting else point and point.classes
            self._setting = Setting(list(expect), key, classes or AS_SHOWN, point.key if point else ())
            with self.context.target.on_device(place):
                outcome, faults = self._trial(case, program, expect, place)
        except (Blocked, Inapplicable) as reason:
            for name in () if visiting else expect:
                self.tallies[name].excuse(reason)
            return None
        except Crashed:
            if point and self.controls:
                self.guard.is_known_crash = partial(self.controls.crash_alike, point)
            raise
        if point and self.controls:
            faults = self._without_known(faults, point, case, self.controls)
        findings, undecided = {}, set()
        for name, fault in faults.items():
            tally = self._tally_of_visit(name) if visiting else self.tallies[name]
            if tally is None:
                continue
            if fault is None:
                tally.held += 1
            elif isinstance(fault, Exception):
                tally.excuse(fault)
                undecided.add(name)
            else:
                tally.has_faults |= not visiting
                findings[name] = Finding(case, outcome, tally.clause.name, key, expect[name], fault, name)
        return Verdict(tuple(expect), findings, undecided, set(self._traits(case.call, outcome)))

    def _without_known(self, faults: Faults, point: Point, case: Case, controls: Controls) -> Faults:
        known = [
            n for n, f in faults.items() if isinstance(f, Fault) and controls.fail_alike(point, case, n, f)
        ]
        # What such a fault blocks is blocked by the same cause.
        known += [name for name, fault in faults.items() if known and isinstance(fault, Blocked)]
        return faults | dict.fromkeys(known, Blocked(self.job.api.name, IN_FLOAT32_TOO))

    def _traits(self, call: Call | Program, outcome: Outcome) -> Iterator[Trait]:
        if isinstance(call, Program) or not self.notes_traits:
            return
        yield "anything"
        for value in (*call.args, *call.kwargs.values()):
            if type(value) is float:
                yield "a float" if value else "a zero"
            elif isinstance(value, Array) and is_repeated(value.layout):
                yield "a broadcast"
        is_watched = APART in self.tallies and self.context.target.is_mutable
        if is_watched and outcome.shares_a_start(self.job.api.mutates):
            yield "shared memory"

    def _tally_of_visit(self, name: str) -> Tally | None:
        """A fault that only another device shows has a clause of its own, so that it hides none at home."""
        tally = self.tallies[name]
        if tally.clause.topic == "device" or ELSEWHERE not in self.tallies:
            return tally
        return self.tallies[ELSEWHERE] if tally.clause.level == "must" and not tally.has_faults else None

    def _expectations(self, case: Case) -> dict[str, Expectation]:
        for name in case.expect:
            clause = self.job.api.clauses.get(name)
            if clause and not (clause.untestable or name in self.tallies or self.job.check.is_extra):
                raise AssertionError(f"{self.job.name} judges {name}, which it does not declare")
        return {name: expectation for name, expectation in case.expect.items() if name in self.tallies}

    def unaltered(self, program: Program) -> list[Expectation]:
        return [
            Unaltered(array.data, of=name)
            for name, array in list(program.inputs.items())[self.job.api.mutates :]
            if UNALTERED in self.tallies and not (isinstance(array, Array) and array.cast)
        ]

    def _implicit(self, call: Call | Program, program: Program, place: Place) -> dict[str, Expectation]:
        implicit: dict[str, Expectation] = {}
        if isinstance(call, Program):
            return implicit
        if kept := self.unaltered(program):
            implicit[UNALTERED] = AllOf(*kept)
        ours = [name for name, array in program.inputs.items() if isinstance(array, Array)]
        stays = self.tallies.get(STAYS)
        if ours and stays and place.reported is None:
            stays.excuse(Blocked("device", "is missing or does not tell where an array is"))
        elif ours and stays and call.kwargs.get("device") is None:
            # Results that stray do so to the default device, so there a few cases are enough.
            away = place.source is not None or getattr(program.inputs[ours[0]], "device", None)
            if away or stays.held < 3 or stays.has_faults:
                implicit[STAYS] = OnDevice(ours[0])
        return implicit

    def _trial(
        self, case: Case, program: Program, expect: dict[str, Expectation], place: Place
    ) -> tuple[Outcome, Faults]:
        """A fault is tried again on new inputs, and by other routes in if those do not arrive intact."""
        reusing = (
            UNALTERED in expect and not self.job.api.mutates and not any(e.writes for e in expect.values())
        )
        outcome = self._execute(program, place, "spare" if reusing else "fresh")
        faults = self._faults(outcome, expect)
        found = {name: fault for name, fault in faults.items() if isinstance(fault, Fault)}
        if not found:
            if reusing and faults[UNALTERED] is None:
                outcome.recycle_inputs()
            return outcome, faults
        doubted = any(self._confirmed[name, fault.kind] < _CONFIRMATIONS for name, fault in found.items())
        # An expectation remembers what it last found wrong, for the reproducer.
        first, as_seen = outcome, {name: copy(expect[name]) for name in found}
        if doubted or outcome.has_spare_inputs:
            outcome = self._execute(program, place)
            faults = self._faults(outcome, expect)
        if not outcome.inputs_were_sound(self.job.api.name):
            outcome = self._execute(program, place, "verified")
            return outcome, self._faults(outcome, expect)
        for name, fault in found.items():
            if not isinstance(faults[name], Fault):
                finding = Finding(case, first, name, tuple(self._setting.dtypes), as_seen[name], fault, name)
                self._file_erratic(finding, expect)
                faults[name] = Inapplicable("its answers vary")
            else:
                self._confirmed[name, fault.kind] += 1
        return outcome, faults

    def _file_erratic(self, finding: Finding, expect: dict[str, Expectation]) -> None:
        """A second try was right. The fault depends on history if an earlier call brings it back."""
        name, fault, place = finding.clause, finding.fault, finding.outcome.place
        if (finding.dtypes, HISTORY, "always") in self.tallies[name].findings:
            return
        finding.fault = Fault(f"{fault}; a second try was right", INTERMITTENT)
        for program in history.sequels(finding.outcome):
            for _ in range(2):  # once could be chance
                outcome = self._execute(program, place)
                again = self._faults(outcome, expect)[name]
                if not isinstance(again, Fault) or again.kind != fault.kind:
                    break
            else:
                finding.outcome, finding.expectation = outcome, copy(expect[name])
                finding.fault = Fault(f"{again}; the last call alone is right", HISTORY)
                break
        finding.case = replace(finding.case, smaller=None)
        self.file(finding, {}, {})

    def _faults(self, outcome: Outcome, expect: dict[str, Expectation]) -> Faults:
        self.admission.excuse_refusal(outcome, expect)
        first = next(iter(expect))
        faults: Faults = {}
        if outcome.error is not None and not outcome.holds_data:
            raise Inapplicable("the call fails on a device that holds no data")
        for name, expectation in sorted(expect.items(), key=lambda item: item[1].writes):
            try:
                if outcome.error is None or expectation.judges_errors:
                    fault = expectation.fault(outcome)
                    faults[name] = as_fault(fault, expectation.kind) if fault else None
                elif name == first:
                    faults[name] = Fault(f"raised {describe(outcome.error)}", raising(outcome.error))
                elif isinstance(faults.get(first), Fault | Blocked) or expect[first].writes:
                    faults[name] = Blocked(self.tallies[first].clause.id, "fails because the call raises")
                else:
                    faults[name] = Inapplicable("the call raises, as it may")
            except Unreadable as error:
                # A lazy library raises only now, and again for each clause that reads the result.
                earlier = next((each for each, fault in faults.items() if fault == str(error)), None)
                kind = raising(error.__cause__) + WHEN_READ if error.__cause__ else "wrong result"
                faults[name] = Fault(str(error), kind)
                if earlier and error.__cause__:
                    faults[name] = Blocked(self.tallies[earlier].clause.id, "fails because the call raises")
            except (Blocked, Inapplicable) as reason:
                faults[name] = reason
        return faults

    def result(self, tally: Tally) -> Result | None:
        """None if the clause was never reached."""
        outcome, reason = "failed" if tally.findings else "passed", ""
        if not tally.held and not tally.findings:
            outcome, reason = (
                ("blocked", tally.blocker(self.tallies.values()))
                if tally.blocked
                else ("skipped", tally.skipped)
            )
            if not reason:
                return None
        result = blank_result(self.job.api, tally.clause, outcome, reason)
        for _, filed in sorted(tally.findings.items()):
            result.failures.append(
                failure_of(tally.clause, self._reduced(filed.best), filed.when, filed.kind)
            )
        result.expected = bool(result.failures) and all(failure.expected for failure in result.failures)
        result.details = tally.details
        return result

    def _reduced(self, finding: Finding) -> Finding:
        """The first of the case's smaller forms that still fails, or the finding itself."""
        name, smaller = finding.judged, finding.case.smaller
        cases = islice(smaller(name, finding.outcome), self.budget.reductions) if smaller else ()
        for number, case in enumerate(cases):
            self._setting = Setting([finding.clause], finding.dtypes, key=["smaller", str(number)])
            program = self.program_of(case.call)
            expect = self._expectations(case) | self._implicit(case.call, program, finding.outcome.place)
            try:
                with finding.outcome.on_device():
                    outcome, faults = self._trial(case, program, expect, finding.outcome.place)
            except (Blocked, Inapplicable):
                continue
            if isinstance(fault := faults.get(name), Fault):
                return replace(finding, case=case, outcome=outcome, expectation=expect[name], fault=fault)
        return finding
