"""Controls: a failing case is run again with one thing changed, to tell what its fault is due to."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

from ..errors import Blocked, FailsInFloat32, Inapplicable
from ..expectations.basic import Expectation
from ..expectations.faults import Fault
from ..inputs.arrays import Array
from ..inputs.dtypes import HALF_PRECISION, worked_in
from ..programs.calls import DType
from ..programs.program import CompiledCall
from ..results.kinds import WRONG_VALUE
from ..spaces.factors import DRAWN, Point
from ..target.outcome import Outcome
from .case import Case
from .compiling import CompilingExecutor
from .crashes import Crashed, Purpose
from .judge import Faults, Judge, Trial
from .records import Finding
from .shrinking import shrink, smaller_cases
from .trials import Trials

# By how many decades an error may be larger than its control's.
_ROUNDING, _HALF_PRECISION = 1, 6
# How many smaller programs are compiled. Once a job has had its share, a failure gets only the boldest.
_TRIES, _TRIES_IN_A_JOB = 12, 20
_SINGLE = dict.fromkeys(HALF_PRECISION, "float32")


def _fault(faults: Faults, clause: str) -> Fault | None:
    fault = faults.get(clause)
    return fault if isinstance(fault, Fault) else None


class WithoutCompiler:
    """Tells which faults only compiling brings about, and confirms those in a graph of their own."""

    def __init__(self, judge: Judge, executor: CompilingExecutor) -> None:
        self._judge, self._executor = judge, executor
        self._tries_left = _TRIES_IN_A_JOB

    def reviewed(self, trial: Trial, faults: Faults, point: Point | None) -> Faults:
        call, found = trial.program.compiled, {name: f for name, f in faults.items() if isinstance(f, Fault)}
        if not (call and found):
            return faults
        eagerly: Faults = {}
        with suppress(Blocked, Crashed, Inapplicable):
            eagerly = self._judge.tried(trial._replace(program=call.eager))[1]
        for name, fault in found.items():
            found[name] = replace(fault, only_compiled=not fault.is_like(_fault(eagerly, name), _ROUNDING))
        if self._judge.job.subject == "programs":
            ((name, fault),) = found.items()
            self._require_sound_calls(trial, name, fault)
        return {**faults, **found}

    def _require_sound_calls(self, trial: Trial, name: str, fault: Fault) -> None:
        """A program is no news if it fails eagerly too, or if another API in it fails when compiled alone."""
        others = (case for case in trial.case.parts() if case.call.api != self._judge.job.api.name)
        if not fault.only_compiled or any(
            self._alone(self._call_of(c), name, c.expect[name], fault) for c in others
        ):
            raise Inapplicable("each of its programs has a call that fails by itself")

    def _call_of(self, case: Case) -> CompiledCall:
        return self._executor.compiled_call(self._judge.program_of(case.call))

    def _alone(
        self, call: CompiledCall, name: str, expectation: Expectation, like: Fault
    ) -> tuple[Outcome, Fault] | None:
        try:
            outcome = self._executor.run_alone(call, Purpose([name]))
            fault = _fault(self._judge.faults(outcome, {name: expectation}), name)
        except (Blocked, Crashed, Inapplicable):
            return None
        return (outcome, fault) if fault and fault.kind == like.kind else None

    def _again(self, finding: Finding, call: CompiledCall, case: Case | None = None) -> Finding | None:
        expectation = case.expect.get(finding.judged) if case else finding.expectation
        found = expectation and self._alone(call, finding.judged, expectation, finding.fault)
        if not (expectation and found):
            return None
        return replace(
            finding, case=case or finding.case, outcome=found[0], expectation=expectation, fault=found[1]
        )

    def _smallest(self, finding: Finding) -> Finding:
        is_program = self._judge.job.subject == "programs"
        tries = iter(range(max(min(_TRIES, self._tries_left), 1) if is_program else 1))

        def smaller(failing: Finding) -> Iterator[Case]:
            return (case for case, _ in zip(smaller_cases(failing), tries, strict=False))

        def fails(case: Case) -> Finding | None:
            self._tries_left -= 1
            found = self._again(finding, self._call_of(case), case)
            # A smaller program must not slip to a fault that needs no compiler.
            return None if found and is_program and self._fails_eagerly(found) else found

        return shrink(finding, smaller, fails)

    def _fails_eagerly(self, finding: Finding) -> bool:
        with suppress(Blocked, Crashed, Inapplicable):
            outcome = self._judge.peek(finding.case.call, finding.outcome.device)
            return bool(self._judge.faults(outcome, {finding.judged: finding.expectation}))
        return True

    def shrunk(self, finding: Finding) -> Finding:
        """Confirm the failure alone, in its smallest form if that fails too, unless the eager call has."""
        call = finding.outcome.program.compiled
        if not (finding.fault.only_compiled and call and (graph := self._executor.graph_of(call))):
            return finding
        if (smallest := self._smallest(finding)) is not finding:
            return smallest
        if alone := (finding if len(graph.calls) == 1 else self._again(finding, call)):
            return alone

        def halves(among: Finding) -> Iterator[CompiledCall]:
            calls = among.outcome.program.compiled.graph  # type: ignore[union-attr]
            others = [each for each in calls if each is not call]
            for half in (others[: len(others) // 2], others[len(others) // 2 :]) if len(others) > 1 else ():
                yield call.among([each for each in calls if each not in half])

        whole = call.among([call if each.signature == call.signature else each for each in graph.calls])
        if not (found := self._again(finding, whole)):
            return replace(finding, fault=finding.fault.noting("; it was right when compiled again"))
        found = shrink(found, halves, lambda fewer: self._again(finding, fewer))
        return replace(found, fault=found.fault.noting("; it is right in a graph of its own"))


class WithoutExtraDtypes:
    """Tells whether a fault in half precision is only one that the library has in the standard's dtypes too.

    `standard` gives the same cases in those dtypes. Nothing that they find is reported.
    """

    def __init__(self, standard: Callable[[], Trials]) -> None:
        self._make = standard

    @cached_property
    def _standard(self) -> Trials:
        return self._make()

    def reviewed(self, trial: Trial, faults: Faults, point: Point | None) -> Faults:
        known = [
            name
            for name, fault in faults.items()
            if point and isinstance(fault, Fault) and self._fails_alike(trial, point, name, fault)
        ]
        if not known:
            return faults
        # What such a fault blocks is blocked by the same cause.
        known += [name for name, fault in faults.items() if isinstance(fault, Blocked)]
        return faults | dict.fromkeys(known, FailsInFloat32(self._standard.judge.job.api.name))

    def _fails_alike(self, trial: Trial, point: Point, clause: str, fault: Fault) -> bool:
        if trial.case.is_controlled:
            return False
        return self._fails_promoted(trial.case, clause, fault) or any(
            (name == clause or other.fault.is_refusal) and fault.is_like(other.fault, _HALF_PRECISION)
            for control in self._controls(point)
            if (verdict := self._standard.verdict(control, clause))
            for name, other in verdict.findings.items()
        )

    def _fails_promoted(self, case: Case, clause: str, fault: Fault) -> bool:
        """Beside a wider operand the work is done in that one's dtype, and may go wrong without promotion."""
        judge = self._standard.judge
        program = judge.program_of(case.call)
        arrays = {name: x for name, x in program.inputs.items() if isinstance(x, Array)}
        is_promoted = {x.dtype for x in arrays.values()} & {"float32", "float64"} and not program.dtypes
        if not (is_promoted and fault.kind == WRONG_VALUE and clause in case.expect):
            return False
        wider = {name: x.holding(x.data.astype(worked_in(x.dtype))) for name, x in arrays.items()}
        with suppress(Blocked, Inapplicable):
            outcome = judge.peek(program.on(wider), judge.context.device)
            control = case.expect[clause].judged(outcome) if outcome.error is None else None
            return control is not None and control.text == fault.text
        return False

    def crashes_alike(self, point: Point) -> bool:
        """A call that the baseline withholds is known to crash."""
        control = next(self._controls(point), None)
        try:
            if control:
                self._standard.judged(control)
        except Crashed:
            return True
        return self._standard.judge.guard.has_intervened

    def _controls(self, point: Point) -> Iterator[Point]:
        """The same call, then other values and plain layouts: what shows a fault depends on the dtype."""
        space, dtypes = self._standard.space, set(self._standard.dtypes(point))
        renamings = [_SINGLE]
        # Two dtypes stay two, if the library has float64.
        if len(narrow := dtypes & {"float32", *HALF_PRECISION}) > 1:
            renamings.insert(0, _SINGLE | {max(narrow): "float64"})
        changes = [{name: each} for name in space.having("values") for each in space.classes[name]]
        plain = {name: "plain" for name in space.having("layout") if point.classes[name] != "plain"}
        for change in ({}, *changes, *(each | plain for each in changes if plain)):
            yield from filter(None, (self._renamed(point, names, change) for names in renamings))

    def _renamed(self, point: Point, names: Mapping[str, str], change: Mapping[str, str]) -> Point | None:
        """It need not be a point of the standard's space, which may have only a few dtypes."""
        space, classes, values = self._standard.space, dict[str, str](), dict[str, Any]()
        for name, factor in space.factors.items():
            classes[name] = each = change.get(name) or _with_names(point.classes[name], names)
            if factor.role == "dtype" or each == DRAWN:
                values[name] = _with_names(point.values[name], names)
            elif each in (fitting := factor.fitting(values)):
                values[name] = fitting[each]
            elif fitting and name not in change:  # as for another dtype that has become the same
                classes[name], values[name] = next(iter(fitting.items()))
            else:
                return None
            if not space.permits(name, values):
                return None
        return Point(classes, values)


def _with_names(value: Any, names: Mapping[str, str]) -> Any:
    if type(value) is tuple:
        return tuple(_with_names(each, names) for each in value)
    if isinstance(value, DType):
        return DType(_with_names(value.name, names))
    return re.sub(r"\w+", lambda word: names.get(word[0], word[0]), value) if type(value) is str else value
