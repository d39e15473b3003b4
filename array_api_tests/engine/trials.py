"""The cases of one property, each built and run at most once."""

import inspect
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from ..errors import Blocked, Inapplicable
from ..spaces.declaring import Declaration
from ..spaces.factors import Point, Space, parameters
from ..spaces.keywords import OMITTED
from ..spec import IMPLICIT
from ..target.library import Place
from .case import Case
from .crash import Crashed
from .findings import Dtypes, Finding
from .judge import Judge, Unaffordable, Verdict

Body = Callable[..., Case | None]


@cache
def _takes_options(body: Body) -> bool:
    return any(p.kind is p.VAR_KEYWORD for p in inspect.signature(body).parameters.values())


class Trials:
    def __init__(self, run: Any, judge: Judge, declaration: Declaration, body: Body) -> None:
        self._run, self._judge, self._declaration, self._body = run, judge, declaration, body
        self.space: Space = declaration.space(run)
        self._asked = parameters(body)[1:]
        self._options = {
            name: name if factor.keyword is True else factor.keyword
            for name, factor in self.space.factors.items()
            if factor.keyword and name not in self._asked and _takes_options(body)
        }
        self._dtypes = self.space.having("dtype")
        self.done: dict[tuple[str, ...], tuple[Point, Verdict | None]] = {}
        self.reached: set[str] = set()  # the clauses that some case was for

    @property
    def judge(self) -> Judge:
        return self._judge

    def _case(self, point: Point) -> Case | None:
        values = point.values
        arguments = [self._declaration.argument(name, values) for name in self._asked]
        options = {key: values[name] for name, key in self._options.items() if values[name] is not OMITTED}
        return self._body(self._run, *arguments, **options)

    def case(self, point: Point) -> Case | None:
        try:
            return self._case(point)
        except (Blocked, Inapplicable) as reason:
            self._judge.excuse(reason)
            return None

    def expect(self, points: Iterable[Point | None], explained: Finding) -> None:
        """Say which points may be tried to explain a finding, so that a compiler can take them together."""
        cases = (self.case(point) for point in points if point and point.key not in self.done)
        self._judge.expect_calls(filter(None, cases), explained)

    def verdict(self, point: Point, clause: str | None = None) -> Verdict | None:
        """None if the case does not apply. One that is not for `clause` is not run, and nothing fails it."""
        try:
            return self._verdict(point, clause)
        except Crashed as crash:
            crashes = [crash]

        def survives(varied: Point) -> bool | None:
            try:
                return True if self._verdict(varied) else None
            except Crashed as another:
                crashes.append(another)
                return False

        survivors = [each for each, verdict in self.done.values() if verdict]
        when = self._judge.guard.condition(self.space, point, survives, survivors)
        self._judge.excuse(self._judge.guard.file(min(crashes, key=lambda each: each.step.size), when))
        return None

    def _verdict(self, point: Point, clause: str | None = None) -> Verdict | None:
        if point.key in self.done:
            return self.done[point.key][1]
        case, place = self.case(point), self._run.place
        if case and clause and clause not in case.expect and clause not in IMPLICIT:
            return Verdict()
        self.reached.update(case.expect if case else ())
        try:
            verdict = self._judge.judge_case(case, self.dtypes(point), place, point) if case else None
        except Unaffordable:
            return None
        self.done[point.key] = point, verdict
        return verdict

    def visit(self, point: Point, place: Place) -> Verdict | None:
        """Run a point on another device than the run's."""
        home, self._run.place = self._run.place, place
        try:
            case = self._case(point)
        except (Blocked, Inapplicable):
            return None  # which says nothing about the run's own device
        finally:
            self._run.place = home
        return self._judge.judge_case(case, self.dtypes(point), place, point, visiting=True) if case else None

    def dtypes(self, point: Point) -> Dtypes:
        """What a failure here is filed under. A factor of dtypes may hold several, or a keyword's `DType`."""
        values = (point.values[name] for name in self._dtypes)
        listed = (each for value in values for each in (value if isinstance(value, tuple) else (value,)))
        return tuple(getattr(each, "name", each) for each in listed if each not in (OMITTED, None))
