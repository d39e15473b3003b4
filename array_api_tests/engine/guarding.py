"""Keeps a job out of the calls that a baseline forbids, and of the conditions under which it has crashed."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import combinations

from ..errors import Blocked, FailsInFloat32, Inapplicable
from ..programs.program import Program
from ..results.kinds import HANG, When, meets, overlaps
from ..results.known import Cover
from ..results.model import Failure, Result
from ..spaces.factors import Point, Space
from ..target.library import Device
from .check import Job
from .context import Context
from .crashes import (
    IN_A_DRAWN_SEQUENCE,
    OPTIONAL_STEP,
    SEQUENCE,
    Crashed,
    PendingCall,
    Purpose,
    as_condition,
    blamed_clause,
    crash_failure,
    with_crashes,
)
from .not_run import is_crash, known_crash, not_run, reaches, reaches_dtypes, why_not_run

# Each crash costs a new process, and a hang the whole time limit too. This much may go to finding conditions.
_ALLOWANCE, _COST_OF_HANG = 10, 5
_LAST_CRASH = 20  # past this, or a hang past the allowance, the job is given up


def _inferred(point: Point, survivors: Sequence[Point]) -> When:
    """The condition of a crashing point: the fewest of its classes that no survivor has together."""
    for count in range(1, len(point.classes) + 1):
        unmet = [
            names
            for names in combinations(point.classes, count)
            if not any(all(each.classes[n] == point.classes[n] for n in names) for each in survivors)
        ]
        if unmet:
            return {name: [point.classes[name]] for name in unmet[0]}
    return as_condition(point.classes)


class Guard:
    def __init__(self, job: Job, context: Context) -> None:
        self._job, self._context = job, context
        self._ids = {clause.name: clause.id for clause in job.with_cases}
        self._crashes: list[tuple[str, Failure]] = []  # each with its result's id
        self._known_crashes: dict[tuple[str, int], list[Failure]] = {}  # by result's id and entry
        self._withheld: set[str] = set()
        self._shortened: set[str | None] = set()  # results that go without a sequence, or a step of one
        self._spent, self._has_hung = 0, False

    @property
    def has_intervened(self) -> bool:
        return bool(self._crashes or self._known_crashes or self._withheld)

    def has_met_known_crash(self, result_id: str) -> bool:
        return any(name == result_id for name, _ in self._known_crashes)

    def before(self, call: PendingCall) -> None:
        """Raises `Inapplicable` or `Blocked` to withhold the call, or `Crashed` if it is known to crash."""
        try:
            if self._crashes or self._context.known.withholds_calls:
                self._admit(call)
            self._context.before_call(call)
        except Inapplicable:
            if call.purpose.is_sequence:
                self._shortened.update(map(self._ids.get, call.purpose.clauses))
            raise
        except Crashed as crash:
            if crash.is_total:
                raise self.record(crash, {}, self._job.check.is_extra) from None
            self._has_hung |= crash.death.way == HANG
            self._spent += _COST_OF_HANG if crash.death.way == HANG else 1
            raise

    def admits(self, call: PendingCall) -> bool:
        try:
            self._admit(call)
        except (Blocked, Inapplicable):
            return False
        return True

    def lets_call(self, program: Program, device: Device, clause: str) -> bool:
        """Whether a sequence for this clause may take a step that it can do without."""
        purpose = Purpose([clause], classes=OPTIONAL_STEP)
        try:
            self.before(PendingCall(self._job.name, program, device, purpose, is_made=False))
        except (Blocked, Inapplicable):
            return False
        return True

    def may_crash(self, classes: Mapping[str, str]) -> bool:
        """Whether a single call with these classes may crash, for some classes of its other factors."""
        own = f"{self._job.api.name}/values"
        conditions = [failure.when for result_id, failure in self._crashes if result_id == own]
        if any(overlaps(when, as_condition(classes)) for when in conditions):
            return True
        return any(reaches(entry, classes) for entry in self._context.known.of(own))

    def _admit(self, call: PendingCall) -> None:
        known, (clauses, dtypes, classes, _) = self._context.known, call.purpose
        when = as_condition(classes)
        if call.purpose.is_sequence:
            self._admit_sequence(call)
        if classes == OPTIONAL_STEP:
            return
        for result_id, failure in self._crashes:
            if meets(when, failure.when):
                raise Blocked(result_id, "crashed")
        if not clauses:  # a look at the library outside any case could be for any clause
            clauses, dtypes = [clause.name for clause in self._job.declared], call.input_dtypes
        if noted := self._note_known_crashes(call, dtypes, clauses):
            raise Blocked(noted, "crashed")
        entry = next((cover for cover in self._guards if cover.includes(dtypes, when)), None)
        if entry := entry or known.withholding(
            [self._ids[n] for n in clauses if n in self._ids], dtypes, when
        ):
            self._withheld.update(self._ids.get(name, f"{self._job.api.name}/{name}") for name in clauses)
            raise Inapplicable(why_not_run(entry))

    @cached_property
    def _guards(self) -> list[Cover]:
        """A crash is recorded under one clause, but its condition holds for the job's others too.

        In an extra dtype, so does that of a crash in the standard's.
        """
        ids = dict.fromkeys([*self._ids.values(), *(f"{self._job.api.name}/{name}" for name in self._ids)])
        return [
            cover for name in ids for cover in self._context.known.of(name) if cover.kind and not cover.run
        ]

    def _note_known_crashes(
        self, call: PendingCall, dtypes: Sequence[str], clauses: Sequence[str]
    ) -> str | None:
        """The baseline's crashes that this call would meet count as met. Gives the id of one."""
        context, when, noted = self._context, as_condition(call.purpose.classes), None
        for clause in self._job.with_cases:
            for entry in filter(is_crash, context.known.of(clause.id)):
                if (entry.kind or clause.name in clauses) and entry.includes(dtypes, when):
                    noted = noted or clause.id
                    if (key := (clause.id, id(entry))) not in self._known_crashes:
                        self._known_crashes[key] = known_crash(self._job, context, clause, entry, call)
        return noted

    def _admit_sequence(self, call: PendingCall) -> None:
        """The condition of a crash says nothing of a call by another check, but for its dtypes."""
        is_drawn = call.purpose.classes == IN_A_DRAWN_SEQUENCE
        for api in call.callees(self._context.spec.version):
            if is_drawn or api != self._job.api.name:
                for entry in self._context.known.of(f"{api}/values"):
                    if reaches_dtypes(entry, call.dtypes_in_use):
                        raise Inapplicable(why_not_run(entry))

    def record(self, crash: Crashed, when: When, in_float32_too: bool = False) -> Blocked:
        """No call that meets the condition is made from now on."""
        context, purpose = self._context, crash.call.purpose
        clause = blamed_clause(self._job, purpose.clauses)
        failure = crash_failure(context.target, clause, crash, when, context.timeout)
        where = as_condition(purpose.classes)
        failure.expected = context.known.expects(clause.id, failure.dtypes, failure.kind, where)
        if in_float32_too:  # under the API's name it guards, but is in no result
            self._crashes.append((self._job.api.name, failure))
            return FailsInFloat32(self._job.api.name)
        self._crashes.append((clause.id, failure))
        return Blocked(clause.id, "crashed")

    def condition(
        self, space: Space, point: Point, survives: Callable[[Point], bool | None], survivors: Sequence[Point]
    ) -> When:
        """That of a crashing point: by trying others while there is allowance, then from those that ran."""
        if self._spent <= _ALLOWANCE:
            return self._varied(space, point, survives)
        if self._spent <= _LAST_CRASH and not self._has_hung:
            return _inferred(point, survivors)
        # Giving up on sequences leaves the single calls on.
        return {SEQUENCE: list(space.classes[SEQUENCE])} if SEQUENCE in space.names else {}

    def _varied(self, space: Space, point: Point, survives: Callable[[Point], bool | None]) -> When:
        """Vary one factor of a crashing point at a time. What there was no allowance to try may crash."""
        when = {}
        for name in sorted(space.names, key=lambda name: space.factors[name].role != "dtype"):
            own, is_dtype = point.classes[name], space.factors[name].role == "dtype"
            others = [each for each in space.classes[name] if each != own]
            # Other kinds of dtype come first, being the likeliest to survive.
            others.sort(key=lambda each: is_dtype and each[0] == own[0])
            crashing, survived = {own}, False
            for each in others:
                if self._spent >= _ALLOWANCE or len(crashing) > (4 if survived else 1 + is_dtype):
                    crashing.add(each)
                elif each not in space.factors[name].costly and (varied := space.varied(point, {name: each})):
                    lived = survives(varied)
                    crashing |= {each} if lived is False else set()
                    survived |= bool(lived)
            if others and (survived or crashing == {own}):
                when[name] = [each for each in dict.fromkeys([*space.classes[name], own]) if each in crashing]
        return when

    def amended(self, result: Result) -> Result:
        """A result of the job, with its crashes and a mark if cases were left out."""
        entries = self._context.known.not_running(result.id)
        if entries and not any(map(is_crash, entries)):
            return not_run(result, entries[0])
        is_short = result.id in self._withheld or result.id in self._shortened
        result.partial = is_short or bool(self._crashes or self._known_crashes)
        crashes = [failure for name, failure in self._crashes if name == result.id]
        crashes += [f for (name, _), known in self._known_crashes.items() if name == result.id for f in known]
        return with_crashes(result, crashes)
