"""Makes cases that held again, each in a sequence of calls, and judges them by their own expectations."""

from collections.abc import Iterator
from functools import cached_property

from ..cases.arrays import Array
from ..cases.calls import Program
from ..cases.sequences import SEQUENCES, Inputs, Lines, Sequence
from ..errors import LIBRARY_ERRORS, Inapplicable, describe, plain
from ..spaces.factors import Point, choice
from ..spaces.replays import replays
from ..target.outcome import Outcome, Unreadable
from ..target.transfer import same_data
from . import usability
from .case import Case
from .check import Job, built_in_checks, jobs
from .expectations import AllOf, Expectation, Fault, MayDecline, as_fault
from .script import Script
from .trials import Trials

FACTOR = "sequence"
_SEQUENCES = choice(SEQUENCES)
_ABOUT_THE_RESULT = ("values", "dtype", "shape", "special-cases", "host-transfer")
_OF_THE_RESULT = {"result used": usability.uses, "one element written": usability.writes}


class InSequence(Expectation):
    """A fault only counts if the other steps work without the call, and give it the inputs it should have."""

    judges_errors = True

    def __init__(
        self,
        right: Expectation,
        may_decline: bool = False,
        control: Program | None = None,
        inputs: Inputs = {},
    ) -> None:
        self._right, self._may_decline, self._control, self._inputs = right, may_decline, control, inputs

    def fault(self, outcome: Outcome) -> str | None:
        fault: str | None
        if (error := outcome.error) is not None:
            if self._may_decline:
                raise Inapplicable("the library declines the call")
            fault = Fault(f"raised {describe(error)}", f"raises {plain(type(error).__name__)}")
        else:
            try:
                fault = (fault := self._right.fault(outcome)) and as_fault(fault, self._right.kind)
            except Unreadable as unreadable:
                fault = Fault(str(unreadable), "wrong result")
        if fault and self._control and not self._is_prepared(outcome, self._control):
            raise Inapplicable("the library cannot take the other steps of a sequence")
        return fault

    def _is_prepared(self, outcome: Outcome, steps: Program) -> bool:
        target = outcome.target
        control = Outcome(target, steps, outcome.place)
        try:
            for name, array in self._inputs.items():
                x = control.value(name)
                if not same_data(control.host(name), array.data) or (
                    isinstance(array, Array)
                    and not (
                        isinstance(x, target.transfer.array_type)
                        and target.ask(
                            f"bool(x.device != {outcome.place_of(array).reported or 'x.device'})", x=x
                        )
                        is not True
                    )
                ):
                    return False
        except LIBRARY_ERRORS:
            return False
        return control.error is None

    def assertion(self, script: Script) -> str:
        return self._right.assertion(script)


class SequenceTrials(Trials):
    """The space of other trials with one more factor. A point applies where its case holds on its own."""

    def __init__(self, alone: Trials) -> None:
        vars(self).update(vars(alone))
        self._alone, self.done, self.reached = alone, {}, set()
        self.space = alone.space.extended(FACTOR, _SEQUENCES)
        self._cases: dict[tuple[str, ...], Case | None] = {}

    def plan(self) -> Iterator[Point]:
        """Every sequence in the API's main check, and a share of any check's planned points."""
        names = [name for name, each in SEQUENCES.items() if self._fits(each)]
        for name, candidates in replays(self._alone.space, self._judge.budget, names, self._is_main):
            for point in candidates:
                sequenced = Point({**point.classes, FACTOR: name}, {**point.values, FACTOR: SEQUENCES[name]})
                if self.case(sequenced):
                    yield sequenced
                    break

    @cached_property
    def _is_main(self) -> bool:
        own: Job = self._judge.job
        siblings = [
            job for job in jobs(self._run.spec, built_in_checks(), [own.api.name]) if job.check.implicit
        ]
        ranked = [
            job
            for wanted in ("values", None)
            for job in siblings
            if any(
                c.level == "must" and c.topic in _ABOUT_THE_RESULT and wanted in (c.name, None)
                for c in job.declared
            )
        ]
        return not ranked or ranked[0].check is own.check

    def _held(self, point: Point) -> tuple[Program, list[Expectation]] | None:
        """The program of a case that holds, and what a `must` expects of its result."""
        verdict = self._alone.verdict(point)
        if verdict is None or any(
            each.clause in verdict.clauses and self._judge.tallies[each.clause].clause.level == "must"
            for each in verdict.findings.values()
        ):
            return None
        case, right = self._alone.case(point), []
        for name, each in case.expect.items() if case else ():
            clause = self._judge.tallies[name].clause if name in self._judge.tallies else None
            if clause and clause.level == "must" and clause.topic in _ABOUT_THE_RESULT:
                if (
                    name not in verdict.undecided
                    and not each.writes
                    and (isinstance(each, MayDecline) or not each.judges_errors)
                ):
                    right.append(each)
        return (self._judge.program_of(case), right) if case and right else None

    def _related(self, point: Point, role: str) -> Iterator[Program]:
        space, frugal = self._alone.space, self._judge.budget.frugal and role != "values"
        for name in space.having(role):
            classes, factor = space.classes[name], space.factors[name]
            start = classes.index(point.classes[name]) if point.classes[name] in classes else 0
            for each in [*classes[start + 1 :], *classes[:start]]:
                other = (
                    None
                    if each in factor.costly or each in factor.masking
                    else space.varied(point, {name: each})
                )
                if (
                    other
                    and not (frugal and other.key not in self._alone.done)
                    and (held := self._held(other))
                ):
                    yield held[0]

    def _case(self, point: Point) -> Case | None:
        if point.key not in self._cases:
            self._cases[point.key] = self._made(point)
        return self._cases[point.key]

    def _made(self, point: Point) -> Case | None:
        name, sequence = point.classes[FACTOR], point.values[FACTOR]
        alone = Point({k: v for k, v in point.classes.items() if k != FACTOR}, point.values)
        if not self._fits(sequence) or not (held := self._held(alone)):
            return None
        (program, expected), lines = held, self._lines(sequence, alone, held[0])
        if lines is None or any(
            getattr(x, "device", None) and not x.device.holds_data for x in program.inputs.values()
        ):
            return None
        right: Expectation = AllOf(*(getattr(each, "otherwise", each) for each in expected))
        if name in _OF_THE_RESULT:
            right = usability.ForEachArray(_OF_THE_RESULT[name])
        may_decline = any(isinstance(each, MayDecline) for each in expected)
        inputs = {} if lines.after else program.inputs
        judged = InSequence(right, may_decline, lines.around(program, "pass"), inputs)
        return Case(lines.around(program), {sequence.clause: judged})

    def _fits(self, sequence: Sequence) -> bool:
        run = self._run
        is_barred = (sequence.writes and not run.target.is_mutable) or (
            sequence.keeps_target and run.api.mutates
        )
        return sequence.clause in self._judge.tallies and not is_barred

    def _lines(self, sequence: Sequence, point: Point, program: Program) -> Lines | None:
        if not sequence.related:
            return sequence.lines(program)
        for _, other in zip(range(3), self._related(point, sequence.related), strict=False):
            if lines := sequence.lines(program, other):
                return lines
        return None
