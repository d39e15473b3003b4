"""Runs a case and judges it, clause by clause. Only a case that does not hold meets the careful path."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from operator import attrgetter
from typing import NamedTuple, Protocol

from ..errors import Blocked, Inapplicable
from ..expectations.basic import Expectation, HasShape, IsOwn, OnDevice
from ..expectations.comparisons import Unaltered
from ..expectations.faults import Fault, raised, raising, unreadable
from ..inputs.arrays import Array
from ..inputs.layouts import repeats
from ..programs.calls import Call
from ..programs.program import Program
from ..programs.sequences import Trait, after_another
from ..results.kinds import HISTORY, INTERMITTENT
from ..spaces.factors import Point
from ..spec.model import APART, ELSEWHERE, OWN, STAYS, UNALTERED
from ..target.library import Device
from ..target.outcome import Outcome, Unreadable
from .case import Case
from .check import Job
from .compiling import Unaffordable
from .context import Context
from .crashes import ANOTHER_DEVICE, AS_SHOWN, Purpose
from .executor import executor_for
from .records import Counts, Dtypes, Finding, JobRecord
from .skipping import Expect, SkipConditions

_CONFIRMATIONS = 3  # a fault that came again this often is taken to be steady, and is not tried twice
_DEVICE_CHECKS = 3  # results that stray do so to the default device, so there a few cases are enough
_WRITES = attrgetter("writes")
_IS_OWN = IsOwn()
RAISES = "fails because the call raises"
# For each clause that does not hold: what is wrong, or why it could not be judged.
Faults = dict[str, Fault | Blocked | Inapplicable]


class Verdict(NamedTuple):
    clauses: Collection[str] = ()  # those that the case is for
    traits: Collection[Trait] = ()
    findings: Mapping[str, Finding] = {}  # by clause
    undecided: Collection[str] = ()  # the clauses that could not be judged


class Trial(NamedTuple):
    """A case, ready to run."""

    case: Case
    program: Program
    expect: Expect  # with the clauses that are judged on every case
    device: Device
    purpose: Purpose


class Control(Protocol):
    """Runs a failing case again with one thing changed, to see whether the fault needs that."""

    def reviewed(self, trial: Trial, faults: Faults, point: Point | None) -> Faults: ...


class Judge:
    def __init__(self, job: Job, context: Context) -> None:
        self.job, self.context = job, context
        self.executor = executor_for(job, context)
        self.budget, self.guard = self.executor.budget, self.executor.guard
        self.conditions = SkipConditions(job, context)
        self.record = JobRecord(job, context.known, self.executor.is_eager)
        self.controls: list[Control] = []
        self.notes_traits = job.is_sequenced and self.executor.is_eager  # until its sequences have been run
        self._counts, self._may_peek = self.record.counts, True
        # A check calls the API by the name that it knows.
        self._apis = {**context.spec.apis, job.api.like: job.api} if job.api.like else context.spec.apis
        self._confirmed: Counter[tuple[str, str]] = Counter()  # by clause and kind

    def program_of(self, call: Call | Program) -> Program:
        return call if isinstance(call, Program) else Program.of_call(call, self._apis)

    def peek(self, call: Call | Program, device: Device) -> Outcome:
        """Make a call eagerly, and judge nothing."""
        if not self._may_peek:
            raise Unaffordable
        return self.executor.run(self.program_of(call), device, Purpose())

    @contextmanager
    def without_peeking(self) -> Iterator[None]:
        self._may_peek = False
        try:
            yield
        finally:
            self._may_peek = True

    def trial(self, case: Case, dtypes: Dtypes, device: Device, point: Point | None) -> Trial | None:
        """None if the case is for no clause or is not run. May raise `Blocked` or `Inapplicable`."""
        expect, is_own_device = self._declared(case), device is self.context.device
        if not expect:
            return None
        classes, key = (point.classes, point.key) if point else (AS_SHOWN, ())
        classes = classes if is_own_device else {**classes, **ANOTHER_DEVICE}
        dtypes, program = dtypes if case.dtypes is None else tuple(case.dtypes), self.program_of(case.call)
        if not (is_own_device and self._has_plain_dtypes(program, expect)):
            self.conditions.require_case(program, expect, device)
        prepared: Program | None = program
        if not self.executor.is_eager:
            prepared = self.executor.prepared(program, Purpose([*expect], dtypes, classes))
        self._add_implicit(case, program, expect, device)
        if not (prepared and expect):
            return None
        return Trial(case, prepared, expect, device, Purpose(tuple(expect), dtypes, classes, key))

    def verdict(
        self, case: Case, dtypes: Dtypes, device: Device, point: Point | None = None
    ) -> Verdict | None:
        """Run and judge a case, and count the clauses that hold. None if it does not apply."""
        is_own_device, trial = device is self.context.device, None
        try:
            if not (trial := self.trial(case, dtypes, device, point)):
                return None
            outcome, faults = self.tried(trial)
            for control in self.controls if faults else ():
                faults = control.reviewed(trial, faults, point)
        except (Blocked, Inapplicable) as reason:
            if is_own_device and (expect := trial.expect if trial else self._declared(case)):
                self.record.skip(reason, expect)
            return None
        self.record.note(tuple(trial.purpose.clauses), dtypes, outcome.error, faults.values())
        traits = self._traits(case.call, outcome) if self.notes_traits else ()
        if faults or not (is_own_device and self.executor.is_eager):
            return self._counted(trial, outcome, faults)._replace(traits=traits)
        for name in trial.expect:
            self._counts[name].held += 1
        return Verdict(trial.purpose.clauses, traits)

    def _declared(self, case: Case) -> dict[str, Expectation]:
        """What the case expects, less the clauses that the tested version lacks."""
        if case.expect.keys() <= self._counts.keys():
            return dict(case.expect)
        for name in case.expect.keys() - self._counts.keys():
            clause = self.job.api.clauses.get(name)
            if clause and not (clause.untestable or self.job.check.is_extra):
                raise AssertionError(f"{self.job.name} judges {name}, which it does not declare")
        return {name: expectation for name, expectation in case.expect.items() if name in self._counts}

    def _has_plain_dtypes(self, program: Program, expect: Expect) -> bool:
        plain = self.conditions.plain_dtypes
        for x in program.inputs.values():
            if not isinstance(x, Array) or x.device or x.dtype not in plain:
                return False
        for expectation in expect.values():
            if expectation.dtypes_needed and not plain.issuperset(expectation.dtypes_needed):
                return False
        return bool(plain) and plain.issuperset(program.dtypes)

    def unaltered(self, program: Program) -> Unaltered | None:
        kept = dict(program.inputs) if UNALTERED in self._counts else {}
        is_target = self.job.api.mutates
        for name, x in program.inputs.items() if kept else ():
            if is_target or (type(x) is Array and x.cast):
                del kept[name]
            is_target = False
        return Unaltered(kept) if kept else None

    def _add_implicit(
        self, case: Case, program: Program, expect: dict[str, Expectation], device: Device
    ) -> None:
        """Add the clauses that every single call is judged for. A device with no data has only its own."""
        if isinstance(case.call, Call) and OWN in self._counts and not case.call.form:
            expect[OWN] = _IS_OWN
        if isinstance(case.call, Call) and program.inputs:
            if unaltered := self.unaltered(program):
                expect[UNALTERED] = unaltered
            if STAYS in self._counts and (stays := self._stays(case.call, program, device)):
                expect[STAYS] = stays
        if not device.holds_data and device is not self.context.device:
            for name in [name for name in expect if self._counts[name].clause.topic != "device"]:
                del expect[name]

    def _stays(self, call: Call, program: Program, device: Device) -> OnDevice | None:
        counts = self._counts[STAYS]
        for name, x in program.inputs.items():
            if not isinstance(x, Array):
                continue
            if device.reported is None:
                counts.skip(Blocked("device", "is missing or does not tell where an array is"))
                return None
            is_due = (
                device.source is not None or x.device or counts.held < _DEVICE_CHECKS or counts.has_faults
            )
            return OnDevice(name) if is_due and call.kwargs.get("device") is None else None
        return None

    def _traits(self, call: Call | Program, outcome: Outcome) -> Collection[Trait]:
        if isinstance(call, Program):
            return ()
        traits: list[Trait] = ["anything"]
        for value in (*call.args, *call.kwargs.values()):
            if type(value) is float:
                traits.append("a float" if value else "a zero")
            elif type(value) is Array and repeats(value.layout):
                traits.append("a broadcast")
        is_watched = APART in self._counts and self.context.target.is_mutable
        if is_watched and outcome.shares_a_start(self.job.api.mutates):
            traits.append("shared memory")
        return traits

    def _counted(self, trial: Trial, outcome: Outcome, faults: Faults) -> Verdict:
        is_own_device, findings, undecided = trial.device is self.context.device, {}, set()
        # In compiled mode, an eager call only serves to explain.
        does_count = self.executor.is_eager or trial.program.compiled is not None
        for name, expectation in sorted(trial.expect.items(), key=_writes):
            counts = self._counts[name] if is_own_device else self._counts_elsewhere(name)
            if counts is None:
                continue
            counts, fault = counts if does_count else Counts(counts.clause), faults.get(name)
            if fault is None:
                counts.held += 1
            elif isinstance(fault, Fault):
                counts.has_faults |= is_own_device
                about = counts.clause.name, tuple(trial.purpose.dtypes)
                findings[name] = Finding(trial.case, outcome, *about, expectation, fault, name)
            else:
                counts.skip(fault)
                undecided.add(name)
        return Verdict(trial.purpose.clauses, (), findings, undecided)

    def _counts_elsewhere(self, name: str) -> Counts | None:
        """A fault that only another device shows has a clause of its own, so that it hides no other."""
        counts = self._counts[name]
        if counts.clause.topic == "device" or ELSEWHERE not in self._counts:
            return counts
        return self._counts[ELSEWHERE] if counts.clause.level == "must" and not counts.has_faults else None

    def tried(self, trial: Trial) -> tuple[Outcome, Faults]:
        """The outcome that counts, and what does not hold of it."""
        _, program, expect, device, purpose = trial
        writes = True in map(_WRITES, expect.values())
        reuses = UNALTERED in expect and not (writes or self.job.api.mutates)
        outcome = self.executor.run(program, device, purpose, "cached" if reuses else "fresh")
        faults = self.faults(outcome, expect, writes)
        if faults and any(isinstance(fault, Fault) for fault in faults.values()):
            return self._confirmed_faults(trial, outcome, faults)
        if reuses and UNALTERED not in faults:
            outcome.recycle_inputs()
        return outcome, faults

    def faults(self, outcome: Outcome, expect: Expect, writes: bool = True) -> Faults:
        """`writes`: some of the expectations may alter the arrays, and have to come last."""
        if self.conditions.may_excuse:
            self.conditions.require_answer(outcome, expect)
        if outcome.error is not None and not outcome.holds_data:
            raise Inapplicable("the call fails on a device that holds no data")
        faults: Faults = {}
        for name, expectation in sorted(expect.items(), key=_writes) if writes else expect.items():
            try:
                if outcome.error is not None and not expectation.judges_errors:
                    faults[name] = self._after_error(name, outcome.error, expect, faults)
                elif fault := expectation.fault(outcome):
                    faults[name] = fault
            except Unreadable as problem:
                faults[name] = self._after_reading(problem, faults)
            except (Blocked, Inapplicable) as reason:
                faults[name] = reason.with_traceback(None)
        return self._once(faults) if len(faults) > 1 else faults

    def _once(self, faults: Faults) -> Faults:
        """The values of a result are not wrong as well, if they only show its wrong shape or dtype."""
        for name, fault in faults.items():
            if not isinstance(fault, Fault) or self._counts[name].clause.topic in ("dtype", "shape"):
                continue
            cause = "shape" if fault.kind == HasShape.kind else "dtype" if fault.follows_from_dtype else ""
            if isinstance(faults.get(cause), Fault):
                own, other = self._counts[name].clause, self._counts[cause].clause
                if other.answers_for(own):
                    faults[name] = Blocked(other.id, f"fails because the result has another {cause}")
                    self.record.handed_over.add((own.id, other.id))
        return faults

    def _after_error(
        self, name: str, error: BaseException, expect: Expect, faults: Faults
    ) -> Fault | Blocked | Inapplicable:
        """The first clause of a case answers for a call that raises."""
        if name == (first := next(iter(expect))):
            return raised(error, is_refusal=True)
        if isinstance(faults.get(first), Fault | Blocked) or expect[first].writes:
            return Blocked(self._counts[first].clause.id, RAISES)
        return Inapplicable("the call raises, as it may")

    def _after_reading(self, problem: Unreadable, faults: Faults) -> Fault | Blocked:
        """A lazy library raises only now, and again for each clause that reads the result."""
        if problem.__cause__ is None:
            return unreadable(problem)
        fault = replace(unreadable(problem, f"{raising(problem.__cause__)} when read"), is_refusal=True)
        for name, earlier in faults.items():
            if isinstance(earlier, Fault) and earlier.text == fault.text:
                return Blocked(self._counts[name].clause.id, RAISES)
        return fault

    def _confirmed_faults(self, trial: Trial, first: Outcome, faults: Faults) -> tuple[Outcome, Faults]:
        """A fault is tried again on new inputs, and by other routes in if those do not arrive intact."""
        _, program, expect, device, purpose = trial
        if first.is_read_together:  # the other calls in its graph are no part of the case
            first = self.executor.run(program, device, purpose)
            faults = self.faults(first, expect)
        outcome, found = first, {name: fault for name, fault in faults.items() if isinstance(fault, Fault)}
        is_doubted = any(self._confirmed[name, fault.kind] < _CONFIRMATIONS for name, fault in found.items())
        if is_doubted or first.has_cached_inputs:
            outcome = self.executor.run(program, device, purpose)
            faults = self.faults(outcome, expect)
        if not outcome.inputs_were_sound(self.job.api.name):
            outcome = self.executor.run(program, device, purpose, "verified")
            return outcome, self.faults(outcome, expect)
        for name, fault in found.items():
            if isinstance(faults.get(name), Fault):
                self._confirmed[name, fault.kind] += 1
            else:
                self._record_erratic(trial, first, name, fault)
                faults[name] = Inapplicable("its answers vary")
        return outcome, faults

    def _record_erratic(self, trial: Trial, outcome: Outcome, name: str, fault: Fault) -> None:
        """A second try was right. The fault depends on history if an earlier call brings it back."""
        dtypes, case = tuple(trial.purpose.dtypes), replace(trial.case, smaller=None)
        if (dtypes, HISTORY, "always") in self._counts[name].findings:
            return
        erratic = fault.noting("; a second try was right", INTERMITTENT)
        for program in _after_earlier_calls(outcome):
            for _ in range(2):  # once could be chance
                again = self.executor.run(program, trial.device, trial.purpose)
                found = self.faults(again, trial.expect).get(name)
                if not isinstance(found, Fault) or found.kind != fault.kind:
                    break
            else:
                assert isinstance(found, Fault)
                outcome, erratic = again, found.noting("; the last call alone is right", HISTORY)
                break
        self.record.add(Finding(case, outcome, name, dtypes, trial.expect[name], erratic, name), {}, {})

    def again(
        self, finding: Finding, case: Case, label: str, classes: Mapping[str, str] = AS_SHOWN
    ) -> Finding | None:
        """The finding, if a like case fails that clause too. Nothing is counted."""
        if not (trial := self._like(finding, case, label, classes)) or finding.judged not in trial.expect:
            return None
        outcome, faults = self._tried_quietly(trial)
        if not (outcome and isinstance(fault := faults.get(finding.judged), Fault)):
            return None
        return replace(
            finding, case=case, outcome=outcome, expectation=trial.expect[finding.judged], fault=fault
        )

    def lacks_fault(self, finding: Finding, case: Case, label: str, classes: Mapping[str, str]) -> bool:
        """Whether a like case is judged, and neither fails in that way nor raises. Nothing is counted."""
        trial = self._like(finding, case, label, classes)
        outcome, faults = self._tried_quietly(trial) if trial else (None, {})
        others = (fault for fault in faults.values() if isinstance(fault, Fault))
        is_alike = any(fault.is_refusal or fault.kind == finding.fault.kind for fault in others)
        is_declined = outcome is None or (outcome.error is not None and bool(faults))
        return not (is_alike or is_declined or finding.judged in faults)

    def _like(self, finding: Finding, case: Case, label: str, classes: Mapping[str, str]) -> Trial | None:
        program, device, expect = self.program_of(case.call), finding.outcome.device, self._declared(case)
        self._add_implicit(case, program, expect, device)
        clauses = [finding.clause] if finding.judged in expect else [*expect]
        purpose = Purpose(clauses, finding.dtypes, classes, ("smaller", label))
        return Trial(case, program, expect, device, purpose) if expect else None

    def _tried_quietly(self, trial: Trial) -> tuple[Outcome | None, Faults]:
        try:
            with self.context.target.on_device(trial.device):
                return self.tried(trial)
        except (Blocked, Inapplicable):
            return None, {}


def _writes(item: tuple[str, Expectation]) -> bool:
    return item[1].writes


def _after_earlier_calls(outcome: Outcome) -> Iterator[Program]:
    """The call, after each of the last few that were given one of its inputs."""
    for cached in outcome.cached:
        yield from (after_another(earlier, outcome.program) for earlier in reversed(cached.users))
