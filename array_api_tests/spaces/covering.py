"""A greedy search for covering arrays with constraints.

Factors and classes are numbers here, and a set of classes is a bit mask. `covertable` finds arrays of the
same size, but takes 0.3 s for each, and a run needs hundreds.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from typing import Any, Protocol

Row = tuple[int, ...]
Partial = list[Any]  # None where a factor has no class yet
Group = tuple[int, ...]
# For each group that a factor is in: the classes of that factor that each choice of the others has met.
Tables = dict[Group, tuple[Any, dict[Any, int]]]
# How often the greedy search may go back for one row. Conditions of failures can leave it a maze.
_PATIENCE = 200


class Constraint(Protocol):
    scope: Group

    def options(self, factor: int, row: Partial) -> int:
        """The classes of `factor` that the rest of the row still permits."""


class Allowed:
    """Only the listed combinations may occur."""

    def __init__(self, scope: Group, combinations: Iterable[Row]) -> None:
        self.scope, self._read = scope, itemgetter(*scope, scope[0])  # never one item, so always a tuple
        self._options: dict[tuple[int, Row], int] = {}
        # For each factor and class: the combinations that have it, as a mask.
        self._having: dict[int, dict[int, int]] = {factor: defaultdict(int) for factor in scope}
        for number, each in enumerate(combinations):
            for having, choice in zip(self._having.values(), each, strict=True):
                having[choice] |= 1 << number

    def options(self, factor: int, row: Partial) -> int:
        key = factor, self._read(row)
        if (found := self._options.get(key)) is None:
            left = -1
            for other, having in self._having.items():
                left &= -1 if row[other] is None else having[row[other]]
            found = sum([1 << c for c, has in self._having[factor].items() if has & left])
            self._options[key] = found
        return found


class Forbidden:
    """No row may have a class from every one of these sets."""

    def __init__(self, classes: Mapping[int, int]) -> None:
        self.scope, self._classes = tuple(classes), classes

    def options(self, factor: int, row: Partial) -> int:
        for other, mask in self._classes.items():
            if other != factor and (row[other] is None or not mask >> row[other] & 1):
                return -1
        return ~self._classes[factor]


def members(mask: int) -> list[int]:
    return [index for index in range(mask.bit_length()) if mask >> index & 1]


def _tables(groups: Iterable[Group], count: int) -> list[Tables]:
    tables: list[Tables] = [{} for _ in range(count)]
    for group in groups:
        for factor in group:
            others = [f for f in group if f != factor]
            tables[factor][group] = itemgetter(*others) if others else len, defaultdict(int)
    return tables


def _gaining_most(options: int, row: Partial, tables: Tables) -> int:
    gaining = [options]  # item n: the classes that would make at least n new combinations
    for read, met in tables.values() if options & options - 1 else ():
        key = read(row)
        if key is not None and (type(key) is int or None not in key):
            new = ~met.get(key, 0)
            if top := gaining[-1] & new:
                gaining.append(0)
            for count in range(len(gaining) - 1 - bool(top), 0, -1):
                gaining[count] |= gaining[count - 1] & new
            gaining[-1] |= top
    return gaining[-1]


class Search:
    """Finds rows until each group of factors has met every combination of its classes that can occur.

    Where classes do equally well it takes those that do most for the `secondary` groups, which get no rows
    of their own. Then it takes them in turn or, without `rotate`, takes the first.
    """

    def __init__(
        self,
        domains: Sequence[int],
        constraints: Sequence[Constraint],
        groups: Iterable[Group],
        rotate: bool,
        secondary: Iterable[Group] = (),
    ) -> None:
        self._domains, self._rotate = domains, rotate
        factors = range(len(domains))
        self._constraints = [[each for each in constraints if f in each.scope] for f in factors]
        self._order = sorted(factors, key=lambda f: -domains[f].bit_count()) if rotate else list(factors)
        self._groups = sorted(groups, key=lambda g: sorted(-domains[f].bit_count() for f in g))
        self._turn, self._dead_ends, self._setbacks = [0] * len(domains), [0] * len(domains), 0
        self._met, self._secondary = _tables(self._groups, len(domains)), _tables(secondary, len(domains))

    def take_over(self, other: "Search") -> None:
        """Count as met what another search of the same groups has, and will."""
        self._met, self._secondary = other._met, other._secondary

    def mark(self, row: Sequence[Any]) -> None:
        for choice, own, secondary in zip(row, self._met, self._secondary, strict=True):
            bit = 1 << choice
            for read, met in (*own.values(), *secondary.values()):
                met[read(row)] |= bit

    def rows(self) -> Iterator[Row]:
        for group in self._groups:
            *leading, last = group
            read, met = self._met[last][group]
            for seed in self._seeds(leading, [None] * len(self._domains)):
                for choice in members(self._options(last, seed)):
                    if not met.get(read(seed), 0) >> choice & 1:
                        yield from self.row([*seed[:last], choice, *seed[last + 1 :]])

    def row(self, seed: Partial) -> list[Row]:
        """The best row that extends `seed`, if there is one."""
        open_factors = [factor for factor in self._order if seed[factor] is None]
        self._setbacks = 0
        if not self._extend(seed, open_factors):
            if self._setbacks <= _PATIENCE:
                return []
            self._setbacks = 0
            if not self._solve(seed, open_factors):
                return []
        self.mark(seed)
        return [tuple(seed)]

    def _seeds(self, factors: Sequence[int], row: Partial) -> Iterator[Partial]:
        if not factors:
            yield row
            return
        first = factors[0]
        for choice in members(self._options(first, row)):
            yield from self._seeds(factors[1:], [*row[:first], choice, *row[first + 1 :]])

    def _options(self, factor: int, row: Partial) -> int:
        options = self._domains[factor]
        for constraint in self._constraints[factor]:
            options &= constraint.options(factor, row)
        return options

    def _extend(self, row: Partial, open_factors: Sequence[int]) -> bool:
        if not open_factors:
            return True
        factor, rest = open_factors[0], open_factors[1:]
        options = self._options(factor, row)
        while options:
            row[factor] = choice = self._best(factor, options, row)
            if self._extend(row, rest):
                return True
            row[factor] = None
            options &= ~(1 << choice)
            self._setbacks += 1
            if self._setbacks > _PATIENCE or not all(self._options(other, row) for other in rest):
                break  # the dead end is not of this factor's making
        return False

    def _solve(self, row: Partial, open_factors: Sequence[int]) -> bool:
        """Any row at all. Factors that often meet a dead end go first, so unrelated ones are not retried."""
        if not open_factors:
            return True
        options = {factor: self._options(factor, row) for factor in open_factors}
        factor = min(options, key=lambda f: options[f].bit_count() / (1 + self._dead_ends[f]))
        for choice in members(options[factor]):
            row[factor] = choice
            if self._solve(row, [other for other in open_factors if other != factor]):
                return True
            row[factor] = None
            self._setbacks += 1
            if self._setbacks > 20 * _PATIENCE:
                return False
        self._dead_ends[factor] += 1
        return False

    def _best(self, factor: int, options: int, row: Partial) -> int:
        options = _gaining_most(_gaining_most(options, row, self._met[factor]), row, self._secondary[factor])
        turn = self._turn[factor]
        best = options >> turn << turn or options
        choice = (best & -best).bit_length() - 1
        self._turn[factor] = (choice + 1) * self._rotate
        return choice
