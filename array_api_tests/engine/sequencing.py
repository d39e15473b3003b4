"""Makes cases that held again, each in a sequence of calls, and judges them by their own expectations."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import islice

from ..errors import Blocked, Inapplicable
from ..expectations import usability
from ..expectations.aliasing import is_view_of_an_input
from ..expectations.basic import AllOf, Expectation, MayDecline
from ..expectations.faults import Fault, raised
from ..expectations.script import Script
from ..inputs.arrays import Array, HostArray
from ..programs.calls import Call
from ..programs.program import Inputs, Program, Statement
from ..programs.sequences import SEQUENCES, CallSequence, Surrounding
from ..spaces.factors import Point, Role, choice
from ..spaces.replays import replays
from ..spec.model import AFTER, APART, OWN, USABLE, Clause
from ..target.outcome import Outcome, Unreadable
from ..target.state import LIBRARY
from ..target.transfer import same_data
from .blaming import Blame
from .case import Case
from .check import built_in_checks, jobs
from .crashes import SEQUENCE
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
    control: Callable[[], Program] | None = None  # gives the other steps
    inputs: Inputs = field(default_factory=dict)
    may_view: Program | None = None  # the call alone, if its result may be a view of an input
    answering: usability.Answering = lambda api, error: None
    judges_errors = True

    def fault(self, outcome: Outcome) -> Fault | None:
        fault: Fault | None
        if (error := outcome.error) is not None:
            # BufferError is how the standard lets any array that cannot be exported be declined.
            if self.may_decline or isinstance(error, BufferError):
                raise Inapplicable("the library declines the call")
            fault = raised(error)
        else:
            fault = self.right.judged(outcome)
        if fault and self.control and not self._is_prepared(outcome, self.control()):
            raise Inapplicable("the library cannot take the other steps of a sequence")
        alone = Outcome(outcome.target, self.may_view, outcome.device) if fault and self.may_view else None
        if alone and is_view_of_an_input(alone):
            raise Inapplicable("the result is a view of an input, as the standard allows")
        if error is not None and (owner := self.answering(outcome.program.api, error)):
            raise Blocked(owner, "raises the same error on a single call")
        return fault

    def _is_prepared(self, outcome: Outcome, steps: Program) -> bool:
        changes = LIBRARY.changes
        control = Outcome(outcome.target, steps, outcome.device)
        if LIBRARY.changes != changes:  # another API has set flush-to-zero or an error state
            return False

        def is_intact(name: str, x: Array | HostArray) -> bool:
            is_there = isinstance(x, HostArray) or outcome.target.is_on(
                control.value(name), control.device_of(x)
            )
            has_shape = control.value(f"tuple({name}.shape)") == x.data.shape  # a lazy one may not know it
            return is_there and has_shape and same_data(control.host(name), x.data)

        try:
            return control.error is None and all(is_intact(*each) for each in self.inputs.items())
        except Unreadable:
            return False

    def assertion(self, script: Script) -> str:
        return self.right.assertion(script)


def in_sequences(alone: Trials, blame: Blame) -> Trials:
    """Try each sequence that the planner picks, on the first of its points that it fits.

    The trials have one more factor than those `alone`. A point applies where its case holds on its own.
    """
    sequencer, judge = _Sequencer(alone, blame), alone.judge
    trials = Trials(judge, alone.space.extended(SEQUENCE, _SEQUENCES), sequencer.case)
    fitting = {name: each for name, each in SEQUENCES.items() if sequencer.fits(each)}
    tried = [(point, verdict.traits) for point, verdict in alone.done.values() if verdict]
    for name, points in replays(alone.space, judge.budget, fitting, tried, sequencer.is_main, trials.reached):
        for point in points:
            if trials.verdict(
                Point({**point.classes, SEQUENCE: name}, {**point.values, SEQUENCE: fitting[name]})
            ):
                break
    return trials


class _Sequencer:
    """From the case of a point to the same case in a sequence."""

    def __init__(self, alone: Trials, blame: Blame) -> None:
        self._answering = blame.for_error
        self._alone, self._judge, self._counts = alone, alone.judge, alone.judge.record.counts
        context = alone.judge.context
        self._api, self._spec, self._device = alone.judge.job.api.as_checked, context.spec, context.device
        # By key. Building a case costs more than running it, and many sequences start from the same few.
        self._held: dict[tuple[str, ...], tuple[Case, Program] | None] = {}

    @cached_property
    def is_main(self) -> bool:
        """Any check of copies. Else the API's first one of `values`, or of another demand on the result."""
        own = self._judge.job
        if any(clause.name in _ABOUT_THE_COPY for clause in own.declared):
            return True
        ranked = [
            (clause.name == "values", job.check)
            for job in jobs(self._spec, built_in_checks(), [own.api.name])
            for clause in job.declared
            if job.is_sequenced and _is_about_the_result(clause)
        ]
        return not ranked or max(ranked, key=lambda each: each[0])[1] is own.check

    @cached_property
    def _siblings(self) -> list[str]:
        """The nearest APIs by name that have the chapter and parameters of this one."""
        own = self._api
        alike = sorted(
            api.name
            for api in self._spec.apis.values()
            if (api.chapter, api.kind, api.mutates) == (own.chapter, own.kind, own.mutates)
            and [*api.parameters] == [*own.parameters]
        )
        at = alike.index(own.name)
        return [name for name in alike[max(at - 2, 0) : at + 3] if name != own.name]

    def _holds(self, point: Point) -> tuple[Case, Program] | None:
        """The case and its program, if it breaks no `must`. The type of its result does not matter here."""
        if point.key not in self._held:
            self._held[point.key], verdict = None, self._alone.verdict(point)
            failed = verdict.findings.keys() - {OWN} if verdict else ()
            levels = [self._counts[name].clause.level for name in failed]
            if verdict and "must" not in levels and (case := self._alone.case(point)):
                judged = set(verdict.clauses).difference(verdict.undecided)
                case = replace(case, expect={name: e for name, e in case.expect.items() if name in judged})
                self._held[point.key] = case, self._judge.program_of(case.call)
        return self._held[point.key]

    def _expected(self, case: Case, sequence: CallSequence) -> dict[str, Expectation]:
        """What the case requires that no sequence may change."""
        copies = {AFTER: _ABOUT_THE_COPY, APART: _NEW_MEMORY}.get(sequence.clause, ())
        return {
            name: each
            for name, each in case.expect.items()
            if isinstance(each, MayDecline) or not each.judges_errors
            if name in copies or (_is_about_the_result(self._counts[name].clause) and not each.writes)
        }

    def _related(self, point: Point, role: Role) -> Iterator[tuple[Case, Program]]:
        """Cases that hold and differ in one factor. Where new calls are avoided, only values may be new."""
        space, avoids_new_calls = self._alone.space, self._judge.budget.avoids_new_calls and role != "values"
        for name in space.having(role):
            classes, factor = space.classes[name], space.factors[name]
            start = classes.index(point.classes[name]) if point.classes[name] in classes else 0
            for each in [*classes[start + 1 :], *classes[:start]]:
                if each in factor.costly or each in factor.degenerate:
                    continue
                other = space.varied(point, {name: each})
                if (
                    other
                    and (not avoids_new_calls or other.key in self._alone.done)
                    and (held := self._holds(other))
                ):
                    yield held

    def case(self, point: Point) -> Case | None:
        alone = Point({k: v for k, v in point.classes.items() if k != SEQUENCE}, point.values)
        sequence = point.values[SEQUENCE]
        held = self._holds(alone) if self.fits(sequence) and not self._may_crash(sequence, alone) else None
        verdict = self._alone.verdict(alone) if held and sequence.clause == USABLE else None
        if verdict and OWN in verdict.findings:
            reason = Blocked(self._counts[OWN].clause.id, "fails because the result is another library's")
            self._judge.record.block(USABLE, reason)
            return None
        return held and self._in_sequence(point.classes[SEQUENCE], alone, *held)

    def _may_crash(self, sequence: CallSequence, point: Point) -> bool:
        """Some sequences make the call on inputs of their own, which may be those of a known crash."""
        if sequence.clause != AFTER or sequence.related:
            return False
        space = self._alone.space
        kept = space.having("dtype") if sequence.scalars else space.having("dtype", "argument")
        return self._judge.guard.may_crash({name: point.classes[name] for name in kept})

    def _lets_call(self, clause: str, program: Program) -> bool:
        return self._judge.guard.lets_call(program, self._device, clause)

    def _deadly_uses(self, program: Program) -> set[str]:
        uses = {source: Program.of("", [Statement(source)], program.inputs) for source in usability.SOURCES}
        return {source for source, use in uses.items() if not self._lets_call(USABLE, use)}

    def _smaller(self, name: str, alone: Point, case: Case, outcome: Outcome) -> Iterator[Case]:
        """The sequence around each smaller form of the case that holds on its own."""
        sequence = SEQUENCES[name]
        if case.smaller and not sequence.related:  # a related case would keep its size
            for small in case.smaller(next(iter(self._expected(case, sequence))), outcome):
                verdict = self._judge.verdict(small, self._alone.dtypes(alone), self._device)
                if verdict and not verdict.findings:
                    program = self._judge.program_of(small.call)
                    yield from filter(None, [self._in_sequence(name, alone, small, program)])

    def _in_sequence(self, name: str, alone: Point, case: Case, program: Program) -> Case | None:
        sequence = SEQUENCES[name]
        if not (expected := self._expected(case, sequence)):
            return None
        # Where the text promises memory of its own, that is no mere convention.
        promised = [each for each in expected if each in _NEW_MEMORY and sequence.clause == APART]
        clause = [*promised, sequence.clause][0]
        devices = [x.device for x in program.inputs.values() if isinstance(x, Array) and x.device]
        if clause not in self._counts or not all(device.holds_data for device in devices):
            return None
        if not (steps := self._surrounding(sequence, alone, case, program)):
            return None
        right: Expectation
        if name in _WRITING_TO_THE_RESULT:
            right = usability.ForEachArray(usability.writes, self._answering)
        elif sequence.clause == USABLE:
            uses = partial(usability.uses, without=self._deadly_uses(program))
            right = usability.ForEachArray(uses, self._answering)
        else:
            parts = [each.otherwise if isinstance(each, MayDecline) else each for each in expected.values()]
            right = AllOf(*parts, *filter(None, [self._judge.unaltered(program) if steps.before else None]))
        may_decline = any(isinstance(each, MayDecline) for each in expected.values())
        control = partial(steps.without, program)
        may_view = program if clause == APART and not self._api.mutates else None
        intact = {} if steps.after else program.inputs
        return Case(
            steps.around(program),
            {clause: InSequence(right, may_decline, control, intact, may_view, self._answering)},
            case.dtypes,
            lambda _, outcome: self._smaller(name, alone, case, outcome),
            control=control,
        )

    def fits(self, sequence: CallSequence) -> bool:
        clauses = [sequence.clause, *(_NEW_MEMORY if sequence.clause == APART else ())]
        if self._counts.keys().isdisjoint(clauses) or (sequence.keeps_target and self._api.mutates):
            return False
        is_able = not sequence.needs or self._judge.conditions.claims(sequence.needs)
        return is_able and (not sequence.writes or self._judge.context.target.is_mutable)

    def _surrounding(
        self, sequence: CallSequence, point: Point, case: Case, program: Program
    ) -> Surrounding | None:
        if sequence.scalars:
            other = isinstance(case.call, Call) and case.call.with_floats(sequence.scalars)
            return sequence.surrounding(program, self._judge.program_of(other)) if other else None
        if sequence.siblings:
            # What another function does with these integers may be open, as for a division by zero.
            is_safe = all(x.data.dtype.kind not in "iu" for x in program.inputs.values())
            calls = [case.call.of(api) for api in self._siblings if is_safe and isinstance(case.call, Call)]
            programs = [p for p in map(self._judge.program_of, calls) if self._lets_call(sequence.clause, p)]
            return sequence.surrounding(program, *programs) if programs else None
        if not sequence.related:
            return sequence.surrounding(program)
        related = self._related(point, sequence.related)
        others = islice((other for each, other in related if self._expected(each, sequence)), 3)
        return next(filter(None, (sequence.surrounding(program, other) for other in others)), None)


def _is_about_the_result(clause: Clause) -> bool:
    return clause.level == "must" and clause.topic in _ABOUT_THE_RESULT
