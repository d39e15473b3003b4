"""Makes a failing case smaller: in its keywords, sizes, layouts and elements, toward ordinary values."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import islice, takewhile
from typing import Any, NamedTuple, TypeVar

from ..expectations.faults import Fault
from ..spaces.factors import DRAWN, Point
from ..spaces.listed import PARTS, Listed, Recorder
from ..spaces.values import Pattern
from .case import Case
from .crashes import Crashed, as_condition
from .drawing import smallest_failing
from .judge import Judge
from .records import Finding
from .trials import Trials

T = TypeVar("T")
S = TypeVar("S")
NOTABLE = 10  # a smaller element may only have to differ from the others
_ONE_BY_ONE = 24  # so many elements are few enough to shrink each
_DRAWS = 30  # in which Hypothesis has to meet a failing argument again, to shrink it


def shrink(
    failing: T, smaller: Callable[[T], Iterable[S]], fails: Callable[[S], T | None], *, repeats: bool = True
) -> T:
    """Take the first smaller form that still fails, and with `repeats` go on from there."""
    while found := next(filter(None, map(fails, smaller(failing))), None):
        failing = found
        if not repeats:
            break
    return failing


def smaller_cases(finding: Finding, most: int | None = None) -> Iterator[Case]:
    smaller = finding.case.smaller
    return islice(smaller(finding.judged, finding.outcome) if smaller else (), most)


def shrunk(judge: Judge, finding: Finding, most: int | None = None) -> Finding:
    """To a form that its case offers. That lists them all, the best first, so one round is enough."""
    return shrink(
        finding,
        lambda each: enumerate(smaller_cases(each, most or judge.budget.reductions)),
        lambda numbered: judge.again(finding, numbered[1], str(numbered[0])),
        repeats=False,
    )


class Example(NamedTuple):
    point: Point
    finding: Finding
    is_shrunk: bool = False  # the point is that of the finding, and as small as it goes
    has_least_elements: bool = False  # each was shrunk as far as it goes

    @property
    def key(self) -> tuple[Any, ...]:
        """The same for examples that differ only in dtypes, and in which few ordinary elements they have."""
        program, inputs = self.finding.outcome.program, []
        for x in program.inputs.values():
            elements = x.data.flat[:99].astype(complex).tolist()
            if self.has_least_elements:
                elements = [each for each in elements if not (each == 0 or 0.5 <= abs(each) < NOTABLE)]
            shape = x.data.ndim if 0 < x.data.size <= _ONE_BY_ONE else x.data.shape
            inputs.append((shape, getattr(x, "layout", ""), sorted(set(map(repr, elements)))))
        return self.finding.clause, self.finding.fault.kind, program.source, repr(inputs)

    @property
    def listed(self) -> dict[str, Listed]:
        fills = {name: getattr(value, "fill", None) for name, value in self.point.values.items()}
        return {name: fill for name, fill in fills.items() if isinstance(fill, Listed)}


def is_same_fault(one: Fault, other: Fault) -> bool:
    """A gross error must not dwindle to a near miss, nor harm vanish, nor one exception turn into another."""
    words = [re.findall("[A-Za-z]{4,}", str(each.error))[:3] for each in (one, other)]
    is_as_bad = one.size >= other.size and one.is_harmless <= other.is_harmless
    return one.kind == other.kind and is_as_bad and words[0] == words[1]


class Shrinker:
    """Every smaller point is in its space's domain, so its case is as valid as any. Nothing is counted."""

    def __init__(self, trials: Trials) -> None:
        self._trials, self._space, self._judge = trials, trials.space, trials.judge
        self._tried: set[tuple[str, ...]] = set()  # for the present example
        self._calls: set[tuple[Any, ...]] = set()

    def smallest(self, point: Point, finding: Finding) -> Example:
        example = Example(self._in_space(point), finding)
        if not self._judge.executor.is_eager:  # each smaller call would need a graph of its own
            return example
        if (alone := shrunk(self._judge, finding, 1)) is not finding:
            return example._replace(finding=alone)
        self._tried, self._calls, fails = {example.point.key}, set(), partial(self._fails, finding)
        others = partial(self._plainer_classes, most=1 if self._judge.budget.avoids_new_calls else None)
        for _ in range(2):  # plainer elements may make way for a smaller shape
            for smaller in (partial(self._plainer_classes, most=1), self._smaller_values, others):
                example = shrink(example, smaller, fails)
            if not (finding.case.smaller or example.has_least_elements):
                example = self._with_ordinary_elements(example, fails)
        for name in self._space.names:
            example = self._by_hypothesis(example, name)
        return example._replace(is_shrunk=True)

    def like(self, smallest: Example, point: Point, finding: Finding) -> Finding:
        """The smallest example of a finding, which is mostly that of its cause in other dtypes."""
        if (smallest.finding.clause, smallest.finding.dtypes) == (finding.clause, finding.dtypes):
            return smallest.finding
        dtypes = {name: point.classes[name] for name in self._space.having("dtype")}
        is_alike = self._judge.executor.is_eager and not finding.case.smaller
        found = self.shows(self._space.varied(smallest.point, dtypes), finding) if is_alike else None
        return (found or self.smallest(point, finding)).finding

    def shows(self, point: Point | None, finding: Finding) -> Example | None:
        found = self._asked(self._judge.again, point, finding)
        return (
            Example(point, found) if point and found and is_same_fault(found.fault, finding.fault) else None
        )

    def spares(self, point: Point, finding: Finding) -> bool:
        return bool(self._asked(self._judge.lacks_fault, point, finding))

    def _asked(self, question: Callable[..., T], point: Point | None, finding: Finding) -> T | None:
        if not (point and (case := self._trials.quiet_case(point))):
            return None
        try:
            return question(finding, case, repr(point.key), point.classes)
        except Crashed as crash:
            self._trials.record_crash(point, crash, as_condition(point.classes))
            return None

    def _is_spent(self) -> bool:
        budget = self._judge.budget
        return len(self._tried) > budget.shrinks or len(self._calls) > budget.shrunk_calls

    def _fails(self, finding: Finding, point: Point | None) -> Example | None:
        if point is None or point.key in self._tried or self._is_spent():
            return None
        self._tried.add(point.key)
        self._calls.add(self._space.call_of(point))
        return self.shows(point, finding)

    def _in_space(self, point: Point) -> Point:
        """A sweep has classes of its own, and one more factor."""
        known = self._space.classes
        return Point(
            {n: point.classes[n] if point.classes[n] in known[n] else DRAWN for n in known}, point.values
        )

    def _plainer_classes(self, example: Example, most: int | None = None) -> Iterator[Point | None]:
        """Each factor in the first of its classes that come before its own."""
        point = example.point
        for name, factor in [*self._space.factors.items()][::-1]:
            has_sizes = factor.role == "shape" and factor.smaller and factor.draw is not None
            if not (factor.role == "dtype" or has_sizes or name in example.listed):
                classes = [each for each in factor.fitting(point.values) if each not in factor.costly]
                plainer = islice(
                    takewhile(point.classes[name].__ne__, classes), 1 if factor.role == "values" else most
                )
                yield from (self._space.varied(point, {name: each}) for each in plainer)

    def _smaller_values(self, example: Example) -> Iterator[Point | None]:
        """A smaller shape is filled anew, or else with a part of the elements that failed."""
        point, listed = example.point, self._listed(example)
        if not all(each.is_free for each in listed.values()):
            if example.listed:
                return
            listed = {}
        parts = [
            _as_values(point, {n: replace(each, kept=kept) for n, each in listed.items()}) for kept in PARTS
        ]
        for name, factor in self._space.factors.items():
            for value in (
                factor.smaller(point.values[name]) if factor.smaller and factor.draw is not None else ()
            ):
                if self._is_spent():
                    return
                if not (example.listed and factor.role == "shape"):
                    yield self._space.varied(point, {}, {name: value})
                for elements in parts if listed and factor.role == "shape" else ():
                    yield self._space.varied(point, {}, {name: value, **elements})

    def _listed(self, example: Example) -> dict[str, Listed]:
        """What each pattern gives the case, seen by building that once more."""
        values = example.point.values
        recorders = {name: Recorder(each.fill) for name, each in values.items() if isinstance(each, Pattern)}
        if recorders and not example.finding.case.smaller:
            self._trials.quiet_case(
                Point(example.point.classes, {**values, **_as_values(example.point, recorders)})
            )
        return {
            name: Listed(each.lanes, self._space.factors[name].draw is not None)
            for name, each in recorders.items()
            if each.lanes
        }

    def _by_hypothesis(self, example: Example, name: str) -> Example:
        """For a drawn value whose factor has no smaller ones to offer: only its strategy knows its domain."""
        factor, point, found = self._space.factors[name], example.point, [example]
        is_drawn = point.classes[name] == DRAWN and not isinstance(point.values[name], Pattern)
        strategy = factor.strategy(point.values) if is_drawn and not factor.smaller else None

        def fails(value: Any) -> bool:
            shown = self.shows(self._space.varied(point, {}, {name: value}), example.finding)
            found.extend(filter(None, [shown]))
            return shown is not None

        if strategy is not None and not self._judge.budget.avoids_new_calls:
            smallest_failing(strategy, fails, _DRAWS)
        return found[-1]

    def _with_ordinary_elements(self, example: Example, fails: Callable[[Point | None], Any]) -> Example:
        listed = self._listed(example)
        point = self._space.varied(example.point, {}, _as_values(example.point, listed))
        if not (listed and (frozen := self.shows(point, example.finding))):
            return example

        def changed(name: str, ways: Callable[[Listed], Iterable[Listed]], each: Example) -> Iterator[Any]:
            for plainer in ways(each.listed[name]):
                yield self._space.varied(each.point, {}, _as_values(each.point, {name: plainer}))

        for name in listed:
            frozen = shrink(frozen, partial(changed, name, Listed.plainer), fails, repeats=False)
        few = {name: each for name, each in frozen.listed.items() if each.size <= _ONE_BY_ONE}
        places = [
            (name, place) for name, each in few.items() if not each.is_all_ones for place in each.places
        ]
        for name, place in [
            *places[::-1],
            *places,
        ]:  # a second round, as one element may have held back another
            frozen = shrink(frozen, partial(changed, name, partial(Listed.plainer_at, place=place)), fails)
        return frozen._replace(has_least_elements=len(few) == len(listed) and not self._is_spent())


def _as_values(point: Point, fills: Mapping[str, Any]) -> dict[str, Pattern]:
    return {name: replace(point.values[name], fill=fill) for name, fill in fills.items()}
