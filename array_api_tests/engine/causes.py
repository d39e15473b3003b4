"""Joins the failures that shrink to one example, and words their condition by what that example needs."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from ..inputs.arrays import Data, kind_of
from ..inputs.layouts import repeats
from ..results.kinds import When, at_least
from ..spaces.factors import DRAWN, Point, Space
from ..spaces.listed import largest_of
from ..spaces.values import Pattern
from .records import Dtypes, Finding
from .shrinking import NOTABLE, Example, Shrinker, is_same_fault

Found = list[tuple[Point, Finding]]
LARGEST = "largest_element"
_SPECIAL: dict[str, Callable[[Data], Data]] = {
    "count_of_nans": lambda x: x != x,
    "count_of_infinities": lambda x: abs(x) == math.inf,
    "count_of_purely_imaginary": lambda x: (x.real == 0) & (x.imag != 0),
}
_FEW = 24  # a size above this is worth telling even beside a list of shapes


@dataclass
class Cause:
    """Findings that seem to have one cause."""

    when: When
    simplest: tuple[Point, Finding]
    planned: Found
    drawn: Found = field(default_factory=list)
    passing: Mapping[str, Collection[str]] = field(default_factory=dict)  # the classes of each factor

    def planned_dtypes(self, finding: Finding) -> Iterator[Dtypes]:
        """For a drawn call that raises: the dtypes in which the plan met the same exception.

        A wrong value has no message to tell one fault from another by.
        """
        if finding.drawn and finding.fault.is_refusal:
            alike = (each for _, each in self.planned if each.clause == finding.clause)
            yield from (each.dtypes for each in alike if is_same_fault(each.fault, finding.fault))


def _shapes(space: Space, point: Point) -> dict[str, tuple[int, ...]]:
    """By the prefix of their factors."""
    found = {name: point.values[name] for name in space.having("shape") if name.endswith("shape")}
    return {name.removesuffix("shape"): shape for name, shape in found.items() if isinstance(shape, tuple)}


def measures(space: Space, point: Point, finding: Finding) -> dict[str, float]:
    """What a condition can give a threshold for."""
    inputs = [x.data for x in finding.outcome.program.inputs.values()]
    found = {LARGEST: max(map(largest_of, inputs), default=0)}
    floating = [x.astype(complex) for x in inputs if kind_of(x) in "fc"]
    found |= {name: sum(int(test(x).any()) for x in floating) for name, test in _SPECIAL.items()}
    for prefix, shape in _shapes(space, point).items():
        found |= {f"{prefix}size": math.prod(shape), f"{prefix}rank": len(shape)}
    return found


def joined(causes: Sequence[Cause], space: Space, shrinker: Shrinker) -> list[tuple[Cause, When, Example]]:
    """Each cause with its smallest example, and the condition that it shares with those that shrink alike."""
    examples = [shrinker.smallest(*cause.simplest) for cause in causes]
    groups: dict[object, list[int]] = {}
    for number, example in enumerate(examples):
        groups.setdefault(example.key, []).append(number)
    found = []
    for numbers in groups.values():
        when = _condition([causes[number] for number in numbers], examples[numbers[0]], space, shrinker)
        found += [(causes[number], when, examples[number]) for number in numbers]
    return found


def _condition(causes: Sequence[Cause], example: Example, space: Space, shrinker: Shrinker) -> When:
    """The plan alone words it, if that meets the fault, so that no seed changes it."""
    causes = [cause for cause in causes if cause.planned] or causes
    when = {}
    for name in dict.fromkeys(name for cause in causes for name in cause.when):
        classes = list(dict.fromkeys(each for cause in causes for each in cause.when.get(name, ())))
        # A cause that was explained without varying an argument may still have failed only in these classes.
        others = [
            point for cause in causes if name not in cause.when for point, _ in cause.planned or cause.drawn
        ]
        is_argument = name in space.having("argument")
        if all(is_argument and point.classes[name] in classes for point in others):
            when[name] = classes
    mattering = list(dict.fromkeys(name for cause in causes for name in cause.when if name in space.factors))
    if not (mattering and example.is_shrunk):
        return when
    seen = [measures(space, *each) for cause in causes for each in [*cause.planned, example[:2]]]
    wording = _Wording(space, shrinker, example, {name: min(each[name] for each in seen) for name in seen[0]})
    for name in mattering:
        passing = {each for cause in causes for each in cause.passing.get(name, ())}
        failing = when.pop(name, [])
        when |= wording.of(
            name, failing, [each for each in space.classes[name] if each in passing - {*failing}]
        )
    return when


@dataclass
class _Wording:
    """What a factor adds to a condition, given its classes that fail and those that pass."""

    space: Space
    shrinker: Shrinker
    example: Example
    least: Mapping[str, float]  # of each measure, among the failing cases

    def of(self, name: str, failing: list[str], passing: list[str]) -> dict[str, list[str]]:
        value, factor = self.example.point.values[name], self.space.factors[name]
        listed = {name: failing} if failing else {}
        unless_plain = {} if self.space.classes[name][0] in failing else listed
        if isinstance(value, Pattern):
            return self._of_elements() or unless_plain
        if name.removesuffix("shape") in _shapes(self.space, self.example.point):
            return self._of_shape(name, unless_plain, passing)
        # Such classes only leave a fault no room, or change the values.
        telling = (each for each in passing if each not in factor.degenerate and not repeats(each))
        return unless_plain or (listed if any(self._fails(name, each) is False for each in telling) else {})

    def _fails(self, name: str, each: str) -> bool | None:
        """Whether the example does in another class. None if that does not fit it."""
        point = self.space.varied(self.example.point, {name: each})
        return None if point is None else self.shrinker.shows(point, self.example.finding) is not None

    def _of_elements(self) -> dict[str, list[str]]:
        """What is left of the example's elements that is not ordinary, if every failing case has it too."""
        if not self.example.has_least_elements:
            return {}
        needed = max(each.largest for each in self.example.listed.values())
        if NOTABLE <= min(needed, self.least[LARGEST]) < math.inf:
            return {LARGEST: [at_least(self.least[LARGEST])]}
        return {name: [at_least(1)] for name in _SPECIAL if self.least[name]}

    def _of_shape(self, name: str, listed: dict[str, list[str]], passing: list[str]) -> dict[str, list[str]]:
        """The least size and rank. They stand for the list of shapes if they tell why the others pass."""
        size, rank = (name.removesuffix("shape") + word for word in ("size", "rank"))
        classes = self.space.factors[name].fitting(self.example.point.values)
        shapes = {each: classes[each] for each in passing if each in classes}
        too_small = {each for each, shape in shapes.items() if math.prod(shape) < self.least[size]}
        too_flat = {each for each, shape in shapes.items() if len(shape) < self.least[rank]} - too_small
        bounds = {size: [at_least(self.least[size])]} if too_small and self.least[size] > 1 else {}
        bounds |= {rank: [at_least(self.least[rank])]} if too_flat else {}
        # A shape may only have passed because its pattern lacked the elements that the fault needs.
        others = (each for each in shapes if each not in too_small | too_flat)
        if not listed or (bounds and all(self.example.listed and self._fails(name, each) for each in others)):
            return bounds
        if listed == {name: [DRAWN]} and 0 in self.example.point.values[name]:
            return listed | {size: ["0"]}
        return listed | ({size: bounds[size]} if size in bounds and self.least[size] > _FEW else {})
