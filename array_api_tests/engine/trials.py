"""The cases of one property, each built and run at most once."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from typing import Any

from ..errors import Blocked, Inapplicable
from ..programs.calls import Call
from ..programs.program import Program
from ..results.kinds import When
from ..spaces.declaring import Declaration
from ..spaces.factors import Point, Space, parameters
from ..spaces.keywords import OMITTED
from ..spec.model import IMPLICIT
from ..target.library import Device
from .case import Case
from .compiling import Unaffordable
from .crashes import OPTIONAL_STEP, Crashed, Purpose
from .judge import Judge, Verdict
from .records import Dtypes, Finding
from .smaller_crashes import smaller_crash

Body = Callable[..., Case | None]
_BATCH = 12
Builder = Callable[[Point], Case | None]


@cache
def _takes_options(body: Body) -> bool:
    return any(p.kind is p.VAR_KEYWORD for p in inspect.signature(body).parameters.values())


def builder(run: Any, declaration: Declaration, space: Space, body: Body) -> Builder:
    """Gives a check's function the run, the factors and arrays that it names, and the other keywords."""
    asked = parameters(body)[1:]
    readers = [declaration.reader(name) for name in asked]
    keywords = {
        name: name if factor.keyword is True else factor.keyword
        for name, factor in space.factors.items()
        if factor.keyword and name not in asked and _takes_options(body)
    }

    def build(point: Point) -> Case | None:
        values = point.values
        options = {key: values[name] for name, key in keywords.items() if values[name] is not OMITTED}
        return body(run, *[read(values) for read in readers], **options)

    return build


class Trials:
    def __init__(self, judge: Judge, space: Space, build: Builder) -> None:
        self.judge, self.space, self._build = judge, space, build
        self._dtypes = space.having("dtype")
        self.done: dict[tuple[str, ...], tuple[Point, Verdict | None]] = {}
        self._built: dict[tuple[str, ...], Case | None] = {}  # those whose call was made ahead
        self.reached: set[str] = set()  # the clauses that some case was for
        # With extra dtypes: whether a point crashes in the standard's too.
        self.crashes_anyway: Callable[[Point], bool] = lambda point: False

    def together(self, points: Iterable[Point]) -> Iterator[Point]:
        """The same points. If the library reads many results at once, their calls are made a batch ahead."""
        judge, points = self.judge, iter(points)
        if not (judge.context.target.adapter.to_host_together and judge.executor.is_eager):
            yield from points
            return
        while batch := list(islice(points, _BATCH)):
            calls = {}
            for point in (point for point in batch if point.key not in self.done):
                case = self._built[point.key] = self.case(point)
                with suppress(Blocked, Inapplicable):
                    trial = case and judge.trial(case, self.dtypes(point), judge.context.device, point)
                    if trial and isinstance(trial.case.call, Call):
                        calls[trial.case.call] = trial.program, trial.purpose
            judge.executor.run_ahead(calls)
            yield from batch

    def quiet_case(self, point: Point) -> Case | None:
        """Why there is none is no reason to skip a clause."""
        with suppress(Blocked, Inapplicable):
            return self._build(point)
        return None

    def case(self, point: Point) -> Case | None:
        if self._built and point.key in self._built:
            return self._built.pop(point.key)
        try:
            return self._build(point)
        except (Blocked, Inapplicable) as reason:
            self.judge.record.skip(reason)
            return None

    def expect(self, points: Iterable[Point | None], explained: Finding) -> None:
        """Say which points may be tried to explain a finding, so that a compiler can take them together."""
        cases = (self.case(point) for point in points if point and point.key not in self.done)
        programs = (self.judge.program_of(case.call) for case in cases if case)
        self.judge.executor.expect(programs, explained.fault.only_compiled)

    def judged(self, point: Point) -> Verdict | None:
        """A verdict that is not kept. Raises `Crashed` and `Unaffordable`."""
        case = self.case(point)
        return (
            self.judge.verdict(case, self.dtypes(point), self.judge.context.device, point) if case else None
        )

    def verdict(self, point: Point, clause: str | None = None) -> Verdict | None:
        """None if the case does not apply. One that is not for `clause` is not run, and nothing fails it."""
        try:
            return self._verdict(point, clause)
        except Crashed as crash:
            crashes = [(point, crash)]

        def survives(varied: Point) -> bool | None:
            try:
                return True if self._verdict(varied) else None
            except Crashed as another:
                crashes.append((varied, another))
                return False

        survivors = [each for each, verdict in self.done.values() if verdict]
        when = self.judge.guard.condition(self.space, point, survives, survivors)
        smallest = min((crash for _, crash in crashes), key=lambda crash: crash.call.size)
        # Another check may have crashed in a peek, and would again if its case were built.
        if self.judge.job.subject == "programs" and (case := self.case(point)):
            smallest = smaller_crash(self.judge, case, smallest)
        self.record_crash(crashes[-1][0], smallest, when)
        return None

    def record_crash(self, point: Point, crash: Crashed, when: When) -> None:
        self.judge.record.skip(self.judge.guard.record(crash, when, self.crashes_anyway(point)))

    def _verdict(self, point: Point, clause: str | None = None) -> Verdict | None:
        if point.key in self.done:
            return self.done[point.key][1]
        case, verdict = self.case(point), None
        if case:
            if clause and clause not in case.expect and clause not in IMPLICIT:
                return Verdict()
            self.reached.update(case.expect)
            try:
                verdict = self.judge.verdict(case, self.dtypes(point), self.judge.context.device, point)
            except Unaffordable:
                return None
            except Crashed:
                if case.control and not self._survives(case.control()):
                    return None  # the API that makes the other steps crash answers for that
                raise
        self.done[point.key] = point, verdict
        return verdict

    def _survives(self, program: Program) -> bool:
        try:
            self.judge.executor.run(program, self.judge.context.device, Purpose(classes=OPTIONAL_STEP))
        except (Crashed, Blocked, Inapplicable):
            return False
        return True

    def on_another_device(self, point: Point, device: Device) -> Verdict | None:
        case = self.quiet_case(point)
        return self.judge.verdict(case, self.dtypes(point), device, point) if case else None

    def dtypes(self, point: Point) -> Dtypes:
        """Those of a failure here. A factor of dtypes may hold several, or a keyword's `DType`."""
        found: list[str] = []
        for name in self._dtypes:
            value = point.values[name]
            for each in value if isinstance(value, tuple) else (value,):
                if each is not OMITTED and each is not None:
                    found.append(each if isinstance(each, str) else each.name)
        return tuple(found)
