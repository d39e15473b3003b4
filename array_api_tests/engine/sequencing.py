"""Makes cases that held again, each in a sequence of calls, and judges them by their own expectations."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import islice

from ..cases.arrays import Array, HostArray
from ..cases.calls import Call, Program
from ..cases.sequences import SEQUENCES, Inputs, Lines, Sequence
from ..errors import Inapplicable, describe
from ..spaces.factors import Point, Role, choice
from ..spaces.replays import replays
from ..spec import Clause
from ..spec.model import AFTER, APART, USABLE
from ..target.outcome import Outcome, Unreadable
from ..target.state import LIBRARY
from ..target.transfer import same_data
from . import usability
from .case import Case
from .check import built_in_checks, jobs
from .crash import SEQUENCE, Crashed
from .expectations import AllOf, Expectation, Fault, MayDecline, raising
from .judge import Verdict
from .script import Script
from .trials import Trials

_SEQUENCES = choice(SEQUENCES)
_ABOUT_THE_RESULT = ("values", "dtype", "shape", "special-cases", "host-transfer")
_NEW_MEMORY = ("forced-copy", "default-copy", "cast-copy")
_ABOUT_THE_COPY = (*_NEW_MEMORY, "no-op-identity")  # these hold however the input was made
_WRITING_TO_THE_RESULT = ("one element written", "input written afterwards")


@dataclass
class InSequence(Expectation):
    """A fault only counts if the other steps work without the call, and give it the inputs it should have."""

    right: Expectation
    may_decline: bool = False
    control: Program | None = None  # the other steps
    inputs: Inputs = field(default_factory=dict)
    judges_errors = True

    def fault(self, outcome: Outcome) -> str | None:
        fault: str | None
        if (error := outcome.error) is not None:
            # BufferError is how the standard lets any array that cannot be exported be declined.
            if self.may_decline or isinstance(error, BufferError):
                raise Inapplicable("the library declines the call")
            fault = Fault(f"raised {describe(error)}", raising(error))
        else:
            fault = self.right.judged(outcome)
        if fault and self.control and not self._is_prepared(outcome, self.control):
            raise Inapplicable("the library cannot take the other steps of a sequence")
        return fault

    def _is_prepared(self, outcome: Outcome, steps: Program) -> bool:
        changes = LIBRARY.changes
        control = Outcome(outcome.target, steps, outcome.place)
        if LIBRARY.changes != changes:  # another API has set flush-to-zero or an error state
            return False

        def is_intact(name: str, x: Array | HostArray) -> bool:
            at_home = isinstance(x, HostArray) or outcome.target.is_at_home(
                control.value(name), control.place_of(x)
            )
            has_shape = control.value(f"tuple({name}.shape)") == x.data.shape  # a lazy one may not know it
            return at_home and has_shape and same_data(control.host(name), x.data)

        try:
            return control.error is None and all(is_intact(*each) for each in self.inputs.items())
        except Unreadable:
            return False

    def assertion(self, script: Script) -> str:
        return self.right.assertion(script)


class SequenceTrials(Trials):
    """The space of other trials with one more factor. A point applies where its case holds on its own."""

    def __init__(self, alone: Trials) -> None:
        vars(self).update(vars(alone))
        self._alone, self.done, self.reached = alone, {}, set()
        self.space = alone.space.extended(SEQUENCE, _SEQUENCES)
        self._control: Program | None = None  # of the last case
        # By key. Building a case costs more than running it, and many sequences start from the same few.
        self._held: dict[tuple[str, ...], tuple[Case, Program] | None] = {}

    def replay(self) -> None:
        """Try each sequence that the planner picks, on the first of its points that it fits."""
        fitting = {name: each for name, each in SEQUENCES.items() if self._fits(each)}
        tried = [(point, verdict.traits) for point, verdict in self._alone.done.values() if verdict]
        space, budget = self._alone.space, self._judge.budget
        for name, candidates in replays(space, budget, fitting, tried, self._is_main, self.reached):
            for point in candidates:
                if self.verdict(
                    Point({**point.classes, SEQUENCE: name}, {**point.values, SEQUENCE: fitting[name]})
                ):
                    break

    def _verdict(self, point: Point, clause: str | None = None) -> Verdict | None:
        try:
            verdict = super()._verdict(point, clause)
        except Crashed:
            if self._control and self._judge.survives(self._control, self._run.place):
                raise
            return None  # the API that makes the other steps crash answers for that
        if verdict and verdict.findings:  # their expectations remember the fault, for its reproducer
            self._held.clear()
        return verdict

    @cached_property
    def _is_main(self) -> bool:
        """Any check of copies. Else the API's first one of `values`, or of another demand on the result."""
        own = self._judge.job
        if any(clause.name in _ABOUT_THE_COPY for clause in own.declared):
            return True
        ranked = [
            (clause.name == "values", job.check)
            for job in jobs(self._run.spec, built_in_checks(), [own.api.name])
            for clause in job.declared
            if job.is_sequenced and _is_about_the_result(clause)
        ]
        return not ranked or max(ranked, key=lambda each: each[0])[1] is own.check

    @cached_property
    def _siblings(self) -> list[str]:
        """The nearest APIs by name that have the chapter and parameters of this one."""
        own = self._run.api
        alike = sorted(
            api.name
            for api in self._run.spec.apis.values()
            if (api.chapter, api.kind, api.mutates) == (own.chapter, own.kind, own.mutates)
            and [*api.parameters] == [*own.parameters]
        )
        at = alike.index(own.name)
        return [name for name in alike[max(at - 2, 0) : at + 3] if name != own.name]

    def _holds(self, point: Point) -> tuple[Case, Program] | None:
        """The case and its program, if it breaks no `must`."""
        if point.key not in self._held:
            self._held[point.key], verdict = None, self._alone.verdict(point)
            levels = [self._judge.tallies[name].clause.level for name in verdict.findings] if verdict else []
            if verdict and "must" not in levels and (case := self._alone.case(point)):
                judged = set(verdict.clauses).difference(verdict.undecided)
                case = replace(case, expect={name: e for name, e in case.expect.items() if name in judged})
                self._held[point.key] = case, self._judge.program_of(case.call)
        return self._held[point.key]

    def _expected(self, case: Case, sequence: Sequence) -> dict[str, Expectation]:
        """What the case requires that no sequence may change."""
        copies = {AFTER: _ABOUT_THE_COPY, APART: _NEW_MEMORY}.get(sequence.clause, ())
        return {
            name: each
            for name, each in case.expect.items()
            if isinstance(each, MayDecline) or not each.judges_errors
            if name in copies or (_is_about_the_result(self._judge.tallies[name].clause) and not each.writes)
        }

    def _related(self, point: Point, role: Role) -> Iterator[tuple[Case, Program]]:
        """Cases that hold and differ in one factor. On a frugal budget only values may be new."""
        space, frugal = self._alone.space, self._judge.budget.frugal and role != "values"
        for name in space.having(role):
            classes, factor = space.classes[name], space.factors[name]
            start = classes.index(point.classes[name]) if point.classes[name] in classes else 0
            for each in [*classes[start + 1 :], *classes[:start]]:
                if each in factor.costly or each in factor.masking:
                    continue
                other = space.varied(point, {name: each})
                if other and (not frugal or other.key in self._alone.done) and (held := self._holds(other)):
                    yield held

    def _case(self, point: Point) -> Case | None:
        alone = Point({k: v for k, v in point.classes.items() if k != SEQUENCE}, point.values)
        sequence = point.values[SEQUENCE]
        held = self._holds(alone) if self._fits(sequence) and not self._may_crash(sequence, alone) else None
        return held and self._in_sequence(point.classes[SEQUENCE], alone, *held)

    def _may_crash(self, sequence: Sequence, point: Point) -> bool:
        """Some sequences make the call on inputs of their own, which may be those of a known crash."""
        if sequence.clause != AFTER or sequence.related:
            return False
        space = self._alone.space
        kept = space.having("dtype") if sequence.scalars else space.having("dtype", "argument")
        return self._judge.guard.may_crash({name: point.classes[name] for name in kept})

    def _lets_call(self, clause: str, program: Program) -> bool:
        return self._judge.guard.lets_call(program, self._run.place, clause)

    def _deadly_uses(self, program: Program) -> set[str]:
        return {
            source
            for source in usability.sources_of_uses()
            if not self._lets_call(USABLE, Program.of_source("", source, program.inputs))
        }

    def _smaller(self, name: str, alone: Point, case: Case, outcome: Outcome) -> Iterator[Case]:
        """The sequence around each smaller form of the case that holds on its own."""
        sequence = SEQUENCES[name]
        if case.smaller and not sequence.related:  # a related case would keep its size
            for small in case.smaller(next(iter(self._expected(case, sequence))), outcome):
                verdict = self._judge.judge_case(small, self.dtypes(alone), self._run.place)
                program = self._judge.program_of(small.call)
                if (
                    verdict
                    and not verdict.findings
                    and (whole := self._in_sequence(name, alone, small, program))
                ):
                    yield whole

    def _in_sequence(self, name: str, alone: Point, case: Case, program: Program) -> Case | None:
        sequence = SEQUENCES[name]
        if not (expected := self._expected(case, sequence)):
            return None
        # Where the text promises memory of its own, that is no mere convention.
        promised = [each for each in expected if each in _NEW_MEMORY and sequence.clause == APART]
        clause = [*promised, sequence.clause][0]
        places = [x.device for x in program.inputs.values() if isinstance(x, Array) and x.device]
        if clause not in self._judge.tallies or not all(place.holds_data for place in places):
            return None
        if not (lines := self._lines(sequence, alone, case, program)):
            return None
        inputs = {} if lines.after else program.inputs
        kept = self._judge.unaltered(program) if lines.before else []
        right: Expectation = AllOf(*(getattr(each, "otherwise", each) for each in expected.values()), *kept)
        if name in _WRITING_TO_THE_RESULT:
            right = usability.ForEachArray(usability.writes)
        elif sequence.clause == USABLE:
            right = usability.ForEachArray(partial(usability.uses, without=self._deadly_uses(program)))
        may_decline = any(isinstance(each, MayDecline) for each in expected.values())
        self._control = lines.around(program, "pass")
        judged = InSequence(right, may_decline, self._control, inputs)
        return Case(
            lines.around(program),
            {clause: judged},
            case.dtypes,
            lambda _, outcome: self._smaller(name, alone, case, outcome),
        )

    def _fits(self, sequence: Sequence) -> bool:
        clauses = [sequence.clause, *_NEW_MEMORY * (sequence.clause == APART)]
        if self._judge.tallies.keys().isdisjoint(clauses) or (
            sequence.keeps_target and self._run.api.mutates
        ):
            return False
        is_able = not sequence.needs or self._run.claims(sequence.needs)
        return is_able and (not sequence.writes or self._run.target.is_mutable)

    def _lines(self, sequence: Sequence, point: Point, case: Case, program: Program) -> Lines | None:
        if sequence.scalars:
            other = isinstance(case.call, Call) and case.call.with_floats(sequence.scalars)
            return sequence.lines(program, self._judge.program_of(other)) if other else None
        if sequence.siblings:
            # What another function does with these integers may be open, as for a division by zero.
            is_safe = all(x.data.dtype.kind not in "iu" for x in program.inputs.values())
            calls = [case.call.of(api) for api in self._siblings if is_safe and isinstance(case.call, Call)]
            programs = [p for p in map(self._judge.program_of, calls) if self._lets_call(sequence.clause, p)]
            return sequence.lines(program, *programs) if programs else None
        if not sequence.related:
            return sequence.lines(program)
        related = self._related(point, sequence.related)
        others = islice((other for each, other in related if self._expected(each, sequence)), 3)
        return next(filter(None, (sequence.lines(program, other) for other in others)), None)


def _is_about_the_result(clause: Clause) -> bool:
    return clause.level == "must" and clause.topic in _ABOUT_THE_RESULT
