"""Factors, the spaces that they span, and points in those."""

import copy
import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, Final, Literal

from hypothesis import strategies as st

from .covering import Allowed, Row

Classes = Mapping[str, Any]
Swept = Mapping[str, Sequence[Any]]  # a class of a sweep may take several calls
# A library that compiles does so anew for each dtype, shape, layout or argument, but not for new values.
Role = Literal["dtype", "shape", "layout", "values", "argument"]
Rule = Callable[..., bool]
DRAWN = "drawn"  # the class of any value of a domain that has no class of its own


@lru_cache(maxsize=1024)
def parameters(function: Callable[..., Any]) -> tuple[str, ...]:
    """The factors that a function asks for: its parameters that have no default."""
    found = inspect.signature(function).parameters.values()
    return tuple(p.name for p in found if p.default is p.empty and p.kind is p.POSITIONAL_OR_KEYWORD)


def apply(function: Callable[..., Any], values: Mapping[str, Any]) -> Any:
    return function(*[values[name] for name in parameters(function)])


def asking(names: Sequence[str], function: Callable[..., Any]) -> Callable[..., Any]:
    """`function`, asking for these factors whatever its own parameters are called."""

    def renamed(*values: Any) -> Any:
        return function(*values)

    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    renamed.__signature__ = inspect.Signature([inspect.Parameter(n, kind) for n in names])  # type: ignore[attr-defined]
    return renamed


@dataclass(frozen=True)
class Sweep:
    """More classes of a factor, which only the plainest call of each dtype meets, and on every plan."""

    classes: Callable[..., Swept]  # a function of other factors
    name: str = "magnitude"  # of the factor, in the condition of a failure


@dataclass(frozen=True, eq=False)
class Factor:
    """One thing that may vary: named classes, the plainest first, and a strategy over its whole domain.

    Either may be a function of earlier factors, whose names its parameters have. `classes` then gives the
    classes that fit. Reports hold the names of factors and classes, so they are as permanent as result ids.
    """

    classes: Classes | Callable[..., Classes]
    draw: st.SearchStrategy[Any] | Callable[..., st.SearchStrategy[Any]] | None = None
    role: Role = "argument"
    keyword: str | bool = False  # it is passed by its own name, or by this one
    costly: Mapping[str, int] = field(default_factory=dict)  # by class: 0, 1, 2 for past 2**12, 2**16, 2**18
    minor: frozenset[str] = frozenset()  # classes that the smallest budgets go without
    degenerate: frozenset[str] = frozenset()  # classes, such as an empty shape, that hide what others do
    roomy: tuple[str, ...] = ()  # classes, such as shapes with room for vector code, that show what others do
    describes: bool = (
        False  # it has one class at each point, which names what the factors that it needs come to
    )
    is_device: bool = False  # its classes are devices, or routes between them
    sweep: Sweep | None = None
    # Given a value: smaller ones of the strategy's domain, the boldest first. Without it Hypothesis shrinks.
    smaller: Callable[[Any], Iterable[Any]] | None = None
    every: Callable[[int], Iterable[Any]] | None = None  # a small domain in full, given the rank of `shape`

    @cached_property
    def needs(self) -> tuple[str, ...]:
        return parameters(self.classes) if callable(self.classes) else ()

    def fitting(self, values: Mapping[str, Any]) -> Classes:
        classes = self.classes
        return classes(*[values[name] for name in self.needs]) if callable(classes) else classes

    def strategy(self, values: Mapping[str, Any]) -> st.SearchStrategy[Any] | None:
        return apply(self.draw, values) if callable(self.draw) else self.draw

    def changed(self, change: Callable[[Classes], Classes]) -> "Factor":
        classes = self.classes
        if callable(classes):
            return replace(self, classes=asking(self.needs, lambda *values: change(classes(*values))))
        return replace(self, classes=change(classes))

    def plus(self, more: Classes) -> "Factor":
        return self.changed(lambda classes: {**classes, **more})

    def without(self, *names: str) -> "Factor":
        return self.changed(lambda classes: {k: v for k, v in classes.items() if k not in names})

    def only(self, *names: str) -> "Factor":
        """These classes, in this order. Draws still cover the whole domain."""
        return self.changed(lambda classes: {name: classes[name] for name in names if name in classes})

    def such_that(self, test: Callable[[Any], bool]) -> "Factor":
        """Only the classes, and the part of the domain, whose values pass."""
        kept = self.changed(lambda classes: {k: v for k, v in classes.items() if test(v)})
        draw, smaller, every = self.draw, self.smaller, self.every
        filtered = lru_cache(maxsize=16)(lambda strategy: strategy.filter(test))
        return replace(
            kept,
            draw=asking(parameters(draw), lambda *values: filtered(draw(*values)))
            if callable(draw)
            else None
            if draw is None
            else filtered(draw),
            smaller=smaller and (lambda value: filter(test, smaller(value))),
            every=every and (lambda rank: filter(test, every(rank))),
        )


def choice(
    classes: Classes | Callable[..., Classes] | Iterable[Any], draw: Any = None, role: Role = "argument"
) -> Factor:
    """A factor. Classes that are only listed are named as they print."""
    if not (callable(classes) or isinstance(classes, Mapping)):
        classes = {str(value): value for value in classes}
    return Factor(classes, draw, role)


class Point:
    """A class of each factor, and the value that it has here."""

    __slots__ = ("classes", "key", "values")

    def __init__(self, classes: Mapping[str, str], values: Mapping[str, Any]) -> None:
        key = tuple(classes.values())
        if DRAWN in key:
            key = tuple([repr(values[name]) if each == DRAWN else each for name, each in classes.items()])
        self.classes: Final = classes
        self.values: Final = values
        self.key: Final = key


class Space:
    """Factors, and rules: functions of some factors that say whether their values may occur together."""

    def __init__(self, factors: Mapping[str, Factor], rules: Sequence[Rule] = ()) -> None:
        self.factors, self.names = factors, list(factors)
        # Each rule is asked as soon as its last factor has a value.
        self.rules: dict[str, list[Rule]] = {name: [] for name in factors}
        for rule in rules:
            self.rules[max(parameters(rule), key=self.names.index)].append(rule)
        self.classes: dict[str, list[str]] = {}
        self.constraints: list[Allowed] = []
        for name, factor in factors.items():
            if not factor.needs:
                self.classes[name] = list(factor.fitting({}))
                continue
            found = list(self._assignments(scope := self._scope([name])))
            self.classes[name] = list(dict.fromkeys(classes[name] for classes, _ in found))
            self._allow(scope, (classes for classes, _ in found))
        for rule in rules:
            scope = self._scope(parameters(rule))
            self._allow(
                scope, (classes for classes, values in self._assignments(scope) if apply(rule, values))
            )

    def extended(self, name: str, factor: Factor) -> "Space":
        """The space with a last factor, which fits every point."""
        space = copy.copy(self)
        space.factors, space.names = {**self.factors, name: factor}, [*self.names, name]
        space.rules, space.classes = (
            {**self.rules, name: []},
            {**self.classes, name: list(factor.fitting({}))},
        )
        return space

    @property
    def sweeps(self) -> list[str]:
        return list({factor.sweep.name: None for factor in self.factors.values() if factor.sweep})

    def swept(self, point: Point, sweep: str) -> list[Point]:
        """The point in each class of a sweep."""
        moved = {n: f.sweep for n, f in self.factors.items() if f.sweep and f.sweep.name == sweep}
        classes = apply(next(iter(moved.values())).classes, point.values)
        return [
            Point(
                {**point.classes, **dict.fromkeys(moved, f"{each}, call {number}"), sweep: each},
                {**point.values, **dict.fromkeys(moved, value)},
            )
            for each, values in classes.items()
            for number, value in enumerate(values, 1)
        ]

    def call_of(self, point: Point) -> tuple[str, ...]:
        """A point's key, but for its values."""
        keys = zip(point.key, self.factors.values(), strict=False)  # a sweep adds a last class
        return tuple(key for key, factor in keys if factor.role != "values")

    def having(self, *roles: Role) -> list[str]:
        return [name for name, factor in self.factors.items() if factor.role in roles]

    def _scope(self, names: Iterable[str]) -> list[str]:
        """These factors and all that they depend on."""
        found = {each for name in names for each in (name, *self._scope(self.factors[name].needs))}
        return sorted(found, key=self.names.index)

    def _assignments(self, scope: Sequence[str]) -> Iterator[tuple[dict[str, str], dict[str, Any]]]:
        if not scope:
            yield {}, {}
            return
        *earlier, name = scope
        for classes, values in self._assignments(earlier):
            for each, value in self.factors[name].fitting(values).items():
                yield {**classes, name: each}, {**values, name: value}

    def _allow(self, scope: Sequence[str], combinations: Iterable[Mapping[str, str]]) -> None:
        numbers = [(name, {each: i for i, each in enumerate(self.classes[name])}) for name in scope]
        rows = (tuple([number[classes[name]] for name, number in numbers]) for classes in combinations)
        self.constraints.append(Allowed(tuple(map(self.names.index, scope)), rows))

    def permits(self, name: str, values: Mapping[str, Any]) -> bool:
        """Whether the rules allow this factor's value beside those of the earlier ones."""
        for rule in self.rules[name]:  # noqa: SIM110 - a generator would double the cost of a draw
            if not apply(rule, values):
                return False
        return True

    def point(self, row: Row) -> Point:
        classes: dict[str, str] = {}
        values: dict[str, Any] = {}
        for (name, factor), index in zip(self.factors.items(), row, strict=True):
            classes[name] = each = self.classes[name][index]
            values[name] = factor.fitting(values)[each]
        return Point(classes, values)

    def row(self, point: Point) -> Row:
        return tuple(self.classes[name].index(each) for name, each in point.classes.items())

    def varied(
        self, point: Point, changes: Mapping[str, str], given: Mapping[str, Any] | None = None
    ) -> Point | None:
        """The point with some factors in other classes, or `given` values. None if the rest does not fit."""
        given = given or {}
        classes, values = {**point.classes, **changes, **dict.fromkeys(given, DRAWN)}, dict[str, Any]()
        for name, factor in self.factors.items():
            if name in given:
                values[name] = given[name]
            elif classes[name] == DRAWN:
                if not _has_same_domain(factor, values, point.values):
                    return None
                values[name] = point.values[name]
            elif classes[name] in (fitting := factor.fitting(values)):
                values[name] = fitting[classes[name]]
            elif (
                len(fitting) == 1 and name not in changes and factor.role != "dtype"
            ):  # it follows the others
                ((classes[name], values[name]),) = fitting.items()
            else:
                return None
            if not self.permits(name, values):
                return None
        return Point(classes, values)


def _has_same_domain(factor: Factor, one: Mapping[str, Any], other: Mapping[str, Any]) -> bool:
    needs = parameters(factor.draw) if callable(factor.draw) else factor.needs if factor.draw is None else ()
    if all(one[name] == other[name] for name in needs):
        return True
    return factor.draw is not None and factor.strategy(one) is factor.strategy(other)
