"""Keeps a job out of the calls that a baseline forbids, and of the conditions under which it has crashed."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from ..cases.arrays import Array
from ..errors import Blocked, Inapplicable, plain
from ..results.kinds import HANG, When, meets
from ..results.known import Cover
from ..results.model import Failure, Result
from ..spaces.factors import Point, Space
from .check import Job
from .context import Context
from .crash import IN_A_SCRIPT, SEQUENCE, Crashed, Step, as_condition, blamed_clause, crash_failure, kind_of

# Each crash costs a new process, and a hang the whole time limit too. Past this the job is given up.
_ALLOWANCE, _COST_OF_HANG = 10, 5
IN_FLOAT32_TOO = "fails in the same way in float32"
_CALLED = re.compile(r"\bxp\.([\w.]+)\(")


def ban_reason(ban: Cover) -> str:
    return f"not run, by {ban.origin}" + (f": {plain(ban.reason)}" if ban.reason else "")


class Guard:
    def __init__(self, job: Job, context: Context) -> None:
        self._job, self._context = job, context
        self._ids = {clause.name: clause.id for clause in job.with_cases}
        self._crashes: list[tuple[str, Failure]] = []  # each with its result's id
        self._withheld: set[str] = set()
        self._spent = 0
        # Whether the last crash, in an extra dtype, comes in the standard's too. Asking may cost a process.
        self.is_known_crash: Callable[[], bool] = lambda: False

    @property
    def has_intervened(self) -> bool:
        return bool(self._crashes or self._withheld)

    def before(self, step: Step) -> None:
        """Raises `Inapplicable` or `Blocked` to withhold the call, or `Crashed` if it is known to crash."""
        if self._crashes or self._context.known.has_bans:
            self._admit(step)
        try:
            self._context.before_call(step)
        except Crashed as crash:
            self._spent += _COST_OF_HANG if kind_of(crash.cause) == HANG else 1
            raise

    def admits(self, step: Step) -> bool:
        try:
            self._admit(step)
        except (Blocked, Inapplicable):
            return False
        return True

    def _admit(self, step: Step) -> None:
        known, (clauses, dtypes, classes, _) = self._context.known, step.setting
        when = as_condition(classes)
        if SEQUENCE in classes or classes == IN_A_SCRIPT:
            self._admit_sequence(step)
        for result_id, failure in self._crashes:
            if meets(when, failure.when):
                raise Blocked(result_id, "crashed")
        if not clauses:  # a look at the library outside any case could be for any clause
            clauses = [clause.name for clause in self._job.declared]
            dtypes = list({x.dtype: None for x in step.program.inputs.values() if isinstance(x, Array)})
        # A crash is filed under one clause, but its condition holds for the job's others too.
        # In an extra dtype, so does that of a crash in the standard's.
        ids = dict.fromkeys([*self._ids.values(), *(f"{self._job.api.name}/{name}" for name in self._ids)])
        guards = (cover for name in ids for cover in known.of(name) if cover.kind)
        ban = next((cover for cover in guards if not cover.run and cover.includes(dtypes, when)), None)
        if ban := ban or known.withholding([self._ids[n] for n in clauses if n in self._ids], dtypes, when):
            self._withheld.update(self._ids.get(name, f"{self._job.api.name}/{name}") for name in clauses)
            raise Inapplicable(ban_reason(ban))

    def _admit_sequence(self, step: Step) -> None:
        """A sequence can come to a known crash by a way that its condition does not describe."""
        if any(result_id.endswith("/values") for result_id, _ in self._crashes):
            raise Inapplicable("a single call already crashes")
        for api in dict.fromkeys([step.program.api, *_CALLED.findall(step.program.source)]):
            if ban := next((each for each in self._context.known.of(f"{api}/values") if not each.run), None):
                raise Inapplicable(ban_reason(ban))

    def file(self, crash: Crashed, when: When) -> Blocked:
        """No call that meets the condition is made from now on."""
        context, setting = self._context, crash.step.setting
        clause = blamed_clause(self._job, setting.clauses)
        failure = crash_failure(context.target, clause, crash, when, context.timeout)
        where = as_condition(setting.classes)
        failure.expected = context.known.expects(clause.id, failure.dtypes, failure.kind, where)
        if self.is_known_crash():  # under the API's name it guards, but is in no result
            self._crashes.append((self._job.api.name, failure))
            return Blocked(self._job.api.name, IN_FLOAT32_TOO)
        self._crashes.append((clause.id, failure))
        return Blocked(clause.id, "crashed")

    def condition(self, space: Space, point: Point, survives: Callable[[Point], bool | None]) -> When:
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
                    lives = survives(varied)
                    crashing |= {each} if lives is False else set()
                    survived |= bool(lives)
            if others and (survived or crashing == {own}):
                when[name] = [each for each in dict.fromkeys([*space.classes[name], own]) if each in crashing]
        return when if self._spent <= _ALLOWANCE else {}

    def amended(self, result: Result) -> Result:
        """A result of the job, with its crashes and a mark if cases were left out."""
        if bans := self._context.known.banning(result.id):
            return not_run(result, bans[0])
        result.partial = result.id in self._withheld or bool(self._crashes)
        return with_crashes(result, [failure for name, failure in self._crashes if name == result.id])


def with_crashes(result: Result, crashes: Sequence[Failure]) -> Result:
    if not crashes:
        return result
    failures = [*crashes, *result.failures]
    expected = all(failure.expected for failure in failures)
    return replace(result, outcome="crashed", reason="", failures=failures, expected=expected, partial=True)


def not_run(result: Result, ban: Cover) -> Result:
    reason = ban_reason(ban)
    return replace(
        result, outcome="skipped", reason=reason, failures=[], details={}, partial=True, expected=False
    )
