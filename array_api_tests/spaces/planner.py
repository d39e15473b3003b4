"""Turns a profile and what a call costs into a budget, and picks the points of a space that it affords."""

import math
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import combinations, product
from typing import Literal

from ..spec import Api
from .covering import Constraint, Forbidden, Group, Partial, Row, Search
from .factors import Point, Space

# "slow": every call takes milliseconds. "compiles": a new dtype, shape or argument does, but not new values.
# "kernels": a new dtype, rank or contiguity does, which only the quick profile cannot afford.
Cost = Literal["cheap", "slow", "compiles", "kernels", "very slow"]
# The properties at the heart of the suite get more than the others. "side": the values have another check.
# "operators" mostly share the loops of their functions.
Subject = Literal["copies", "derivatives", "dtypes", "programs", "side", "operators", "other"]
Condition = Mapping[
    str, Collection[str]
]  # a point meets it if each of these factors has one of these classes


@dataclass(frozen=True)
class Budget:
    strength: int  # every allowed combination of the classes of this many factors is met
    repeats: tuple[int, int, int]  # how many points each costly class gets, by its size
    crosses_dtypes: bool = True  # if false, dtypes are met one by one whatever the strength
    minor: bool = True  # whether the minor classes are met
    crosses_values: bool = False  # every class of values goes through every call that is planned
    # Draws and explanations stay with the calls of the plan, as far as they can.
    avoids_new_calls: bool = False
    covers_other_devices: bool = False  # every class is met on each other device too
    examples: int = 0  # draws for a space with a large plan
    drawn_share: float = 1  # of those, as far as their cost or the subject allows
    draws_calls: bool = True  # if false, only values are drawn
    screens: bool = False  # what the plan leaves out is asked abstractly, if the library can answer so
    most_screened: int | None = None  # of one space's points, where even that costs much
    sees_values: bool = True  # if false, each factor of values is met in just some class
    enumerates: bool = False  # the small domains are met in full
    small: int = 0  # a space of at most this many points gets every triple, whatever the rest says
    crosses_devices: bool = False  # each device or route meets every dtype, layout and value of `copy`
    # Each dtype is met, but not each pair of them; one sequence of calls for each clause.
    single_dtypes: bool = False
    calls: int = 0  # in compiled mode: how many of the planned calls are compiled
    drawn_calls: int = 0  # and how many drawn programs
    includes: "Budget | None" = None  # a lesser one, whose plan comes first

    @property
    def reductions(self) -> int:
        """How many of the smaller forms that a failing case offers are tried."""
        return 4 if self.avoids_new_calls else 200

    @property
    def shrinks(self) -> int:
        """How many smaller points are tried for one failure."""
        return 150 if self.avoids_new_calls else 400

    @property
    def shrunk_calls(self) -> int:
        """How many of those may differ in more than their values. It leaves room to bisect one size."""
        return 32 if self.avoids_new_calls else self.shrinks


@dataclass(frozen=True)
class CompileBudget:
    """How many calls a compiler can afford, as a multiple of the profile's number."""

    single: float = 1
    fused: float = 1  # programs, and element-wise calls whose second operand is cast or broadcast
    loops: float = 1  # drawn programs around a reduction, a product or a write, besides `fused`
    together: int = 64  # how many drawn programs may share a graph


@dataclass(frozen=True)
class Profile:
    name: str
    budgets: Mapping[Cost, Budget] = field(compare=False)
    examples: int  # the most draws for one property
    compiled_calls: int  # for the main check of an API
    families_kept: int = 20  # bounds the memory of a library that keeps what it compiles
    includes: str = ""  # a lesser profile, all of whose calls it makes too

    def with_examples(self, count: int) -> "Profile":
        return replace(self, examples=count)

    def budget(self, cost: Cost, subject: Subject) -> Budget:
        budget = self.budgets["slow" if (cost, subject) == ("very slow", "copies") else cost]
        if subject == "copies" and budget.strength == 2 and not budget.avoids_new_calls:
            budget = replace(budget, strength=3)
        elif subject == "copies" and budget.strength == 1:
            budget = replace(budget, crosses_values=True)  # `copy` counts among the values
        budget = replace(
            budget, crosses_devices=subject == "copies" and not (cost == "cheap" and budget.strength == 1)
        )
        budget = replace(budget, single_dtypes=budget.single_dtypes and subject not in ("copies", "dtypes"))
        budget = replace(budget, small=100 if subject == "copies" else 0)
        is_screened = self.name != "quick" and budget.avoids_new_calls and subject != "derivatives"
        budget = replace(budget, screens=is_screened)
        budget = replace(
            budget, drawn_share=budget.drawn_share / (2 if subject in ("side", "operators") else 1)
        )
        lesser = PROFILES[self.includes].budget(cost, subject) if self.includes else None
        return replace(budget, examples=self.examples, includes=lesser)

    def in_graphs(self, subject: Subject, api: Api, budget_share: CompileBudget) -> Budget:
        """The budget in compiled mode."""
        share = {"copies": 1.5, "programs": 0.75, "side": 0.2}.get(subject, 1)
        if api.family != api.name:  # an operator compiles to what its function does
            share /= 4
        share *= (
            budget_share.fused
            if subject == "programs" or api.facts.get("operands", 1) > 1
            else budget_share.single
        )
        budget = self.budget("compiles", subject)
        calls = max(int(self.compiled_calls * share), 1)
        if subject != "programs":
            return replace(budget, calls=calls)
        # Element-wise steps are fused into the loops of a reduction, a product or a write, and each of those
        # has kernels of its own for some shapes.
        is_loop = api.mutates or api.chapter in ("statistics", "linear-algebra")
        drawn = math.ceil(min(calls // 3 + 1, 24) * (22 * budget_share.loops if is_loop else 1))
        if "copy" in api.parameters:  # a forced copy meets every pair of overlapping views
            calls = math.ceil(calls * 2.5)
        # Each class is a call of its own, and so is each draw.
        plan = Budget(2, (0, 0, 0), minor=budget.minor, crosses_values=True, examples=budget.examples)
        return replace(plan, calls=calls, drawn_calls=drawn)


_LEAST = Budget(1, (0, 0, 0), minor=False, avoids_new_calls=True, draws_calls=False)
_PAIRS = Budget(2, (2, 2, 1), enumerates=True)
WITHOUT_VALUES = Budget(2, (1, 0, 0), sees_values=False)
_TRIPLES = Budget(3, (12, 8, 4), covers_other_devices=True, enumerates=True)
_DEFAULT: dict[Cost, Budget] = {
    "cheap": _PAIRS,
    "slow": Budget(2, (1, 0, 0), crosses_dtypes=False, minor=False, avoids_new_calls=True, drawn_share=0.5),
    "compiles": replace(_LEAST, repeats=(0, 1, 0), crosses_values=True),
    "kernels": _PAIRS,
    "very slow": replace(_LEAST, most_screened=12),
}
_QUICK = dict.fromkeys(_DEFAULT, _LEAST)
_QUICK["cheap"] = replace(_LEAST, minor=True, single_dtypes=True)
_THOROUGH: dict[Cost, Budget] = {
    "cheap": _TRIPLES,
    "slow": _TRIPLES,
    "compiles": Budget(
        2, (2, 2, 1), crosses_dtypes=False, minor=False, crosses_values=True, avoids_new_calls=True
    ),
    "kernels": _TRIPLES,
    "very slow": Budget(2, (1, 1, 0), avoids_new_calls=True),
}
PROFILES = {
    profile.name: profile
    for profile in (
        Profile("quick", _QUICK, 0, 4),
        Profile("default", _DEFAULT, 200, 12),
        Profile("thorough", _THOROUGH, 1000, 160, families_kept=1, includes="default"),
    )
}


def _mask(space: Space, name: str, classes: Collection[str]) -> int:
    return sum(1 << index for index, each in enumerate(space.classes[name]) if each in classes)


def _domains(space: Space, *left_out: str) -> list[int]:
    """The classes of each factor but those that these attributes of it list, unless it has no others."""
    domains = []
    for name, factor in space.factors.items():
        every = (1 << len(space.classes[name])) - 1
        for attribute in left_out:
            every = every & ~_mask(space, name, getattr(factor, attribute)) or every
        domains.append(every)
    return domains


def _numbers(space: Space, names: Iterable[str]) -> Group:
    return tuple(map(space.names.index, names))


def _groups(space: Space, budget: Budget) -> list[Group]:
    apart = space.having("values") if budget.crosses_values or not budget.sees_values else []
    apart += [] if budget.crosses_dtypes else space.having("dtype")
    crossed = _numbers(space, (name for name in space.names if name not in apart))
    singles = [(number,) for number in _numbers(space, space.having("dtype")) if number not in crossed]
    return [*combinations(crossed, max(min(budget.strength, len(crossed)), 1)), *singles]


def _base_rows(space: Space, names: Sequence[str], *left_out: str) -> list[Row]:
    groups = [_numbers(space, names)] if names else []
    search = Search(_domains(space, "costly", *left_out), space.constraints, groups, rotate=False)
    return list(search.rows()) if names else search.row([None] * len(space.names))


def _covering(space: Space, budget: Budget, constraints: Sequence[Constraint], done: list[Row]) -> list[Row]:
    left_out = ["costly"] if budget.minor else ["costly", "minor"]
    rows: list[Row] = []
    # Pairs leave much of a row free. Kernels are chosen by all but the values, so their triples take it up.
    choosing = [name for name in space.names if space.factors[name].role != "values"]
    varying = _numbers(space, (name for name in choosing if len(space.classes[name]) > 1))
    secondary = list(combinations(varying, 3)) if budget.strength == 2 else []
    # Classes that met only beside an empty shape, say, have not really met. Nor have two degenerate classes.
    clear, every = _domains(space, *left_out, "degenerate"), _domains(space, *left_out)
    masked = [n for n, each in enumerate(every) if each != clear[n] and budget.strength == 1]
    earlier: Search | None = None
    for domains in [clear, *([*clear[:n], every[n], *clear[n + 1 :]] for n in masked), every]:
        rotate = budget.strength > 1 or budget.minor
        search = Search(domains, constraints, _groups(space, budget), rotate, secondary)
        if earlier:
            search.take_over(earlier)
        for row in () if earlier else done:
            search.mark(row)
        rows += search.rows()
        earlier = search
    return rows


def _at_roomy_sizes(space: Space, budget: Budget) -> Iterator[Row]:
    """Each class of values in the plain call there, and at the first size with each dtype and argument."""
    values = _numbers(space, space.having("values"))
    partners = _numbers(space, space.having("dtype", "argument"))
    for number, (name, factor) in enumerate(
        space.factors.items() if budget.minor and budget.strength == 2 else ()
    ):
        for each in (each for each in factor.roomy if each in space.classes[name]):
            domains = _domains(space, "costly", "degenerate")
            domains[number] = _mask(space, name, [each])
            yield from Search(domains, space.constraints, list(product(values)), rotate=False).rows()
            pairs = list(product(values, partners)) if each == factor.roomy[0] else []
            yield from Search(domains, space.constraints, pairs, rotate=True).rows()


def _at_extremes(space: Space, budget: Budget) -> list[Row]:
    """A budget that does not cross dtypes with values still takes each dtype to the ends of its range."""
    domains, of_values = _domains(space, "costly", "degenerate"), space.having("values")
    ends = {space.names.index(name): _mask(space, name, ["extremes"]) for name in of_values}
    if budget.crosses_values or (budget.strength > 1 and budget.crosses_dtypes) or not any(ends.values()):
        return []
    domains = [ends.get(number) or each for number, each in enumerate(domains)]
    singles = [(number,) for number in _numbers(space, space.having("dtype"))]
    return list(Search(domains, space.constraints, singles, rotate=False).rows())


def _transfers(space: Space, budget: Budget, done: list[Row]) -> list[Row]:
    """A transfer has code of its own for each device, so the whole product of what chooses that code is met.

    Where new calls are dear, each device still meets each dtype, layout, cast and value of `copy`.
    """
    devices = _numbers(space, (name for name, factor in space.factors.items() if factor.is_device))
    if not (budget.crosses_devices and devices):
        return []
    partners = _numbers(space, [*space.having("layout"), *(n for n in ("copy", "cast") if n in space.names)])
    groups: list[Group] = [*product((*_numbers(space, space.having("dtype")), *partners), devices)]
    groups += [] if budget.avoids_new_calls else [(*partners, *devices)]
    domains = _domains(space, "costly", "degenerate")
    search = Search(domains, space.constraints, groups, rotate=False)
    for row in done:
        if all(domain >> choice & 1 for domain, choice in zip(domains, row, strict=True)):
            search.mark(row)
    return list(search.rows())


def _large(space: Space, budget: Budget) -> Iterator[Row]:
    """The costly classes share out the other classes among them, the largest choosing first."""
    count, constraints = len(space.names), space.constraints
    search = Search(_domains(space, "costly", "degenerate"), constraints, [(f,) for f in range(count)], True)
    costly = [
        (size, number, space.classes[name].index(each))
        for number, (name, factor) in enumerate(space.factors.items())
        for each, size in factor.costly.items()
        if each in space.classes[name] and (budget.minor or each not in factor.minor)
    ]
    for size, number, index in sorted(costly, key=lambda each: -each[0]):
        for turn in range(budget.repeats[size]):
            seed: Partial = [None] * count
            seed[number] = index
            for layout in _numbers(space, space.having("layout")) if turn % 2 == 0 else ():
                seed[layout] = 0  # most fast paths are for contiguous memory
            if all(each.options(number, [*seed[:number], None, *seed[number + 1 :]]) >> index & 1
                   for each in constraints if number in each.scope):  # fmt: skip
                yield from search.row(seed)


def _crossed_with_values(space: Space, points: list[Point]) -> Iterator[Point | None]:
    for point in points:
        yield point
        if not any(point.classes[name] in factor.degenerate for name, factor in space.factors.items()):
            for name in space.having("values"):
                yield from (space.varied(point, {name: each}) for each in space.classes[name])


def _points(space: Space, budget: Budget, rows: Iterable[Row]) -> list[Point]:
    points = [space.point(row) for row in dict.fromkeys(rows)]
    return (
        list({p.key: p for p in _crossed_with_values(space, points) if p}.values())
        if budget.crosses_values
        else points
    )


@lru_cache(maxsize=512)
def base_cases(space: Space) -> list[Point]:
    """The plainest point in every dtype, or combination of dtypes."""
    return [space.point(row) for row in _base_rows(space, space.having("dtype"))]


def plan(space: Space, budget: Budget) -> list[Point]:
    if math.prod(map(len, space.classes.values())) <= budget.small:
        return _plan(space, _TRIPLES)
    return _plan(space, replace(budget, examples=0))


@lru_cache(maxsize=128)
def _plan(space: Space, budget: Budget) -> list[Point]:
    of_arrays = [name for name in space.having("dtype") if not space.factors[name].keyword]
    of_arrays = of_arrays[: 1 if budget.single_dtypes else None]
    rows = _base_rows(space, of_arrays, *(["minor"] if budget.strength == 1 and not budget.minor else []))
    rows += [*_at_roomy_sizes(space, budget), *_at_extremes(space, budget)]
    rows += _covering(space, budget, space.constraints, rows)
    rows += _transfers(space, budget, rows)
    rows += _large(space, budget)
    points = [*(plan(space, budget.includes) if budget.includes else ()), *_points(space, budget, rows)]
    return list({point.key: point for point in points}.values())


def plan_around(
    space: Space, budget: Budget, avoided: Iterable[Condition], done: Iterable[Point]
) -> list[Point]:
    """Points that meet none of these conditions, for whatever the points in `done` leave uncovered."""
    masks = [{space.names.index(name): _mask(space, name, each[name]) for name in each} for each in avoided]
    constraints: list[Constraint] = [*space.constraints, *map(Forbidden, masks)]
    rows = _covering(space, budget, constraints, [space.row(point) for point in done])
    return _points(space, budget, rows)


def fallback_plan(space: Space, budget: Budget) -> list[Point]:
    """Where to look for a clause that a small budget's plan did not reach."""
    return plan(space, Budget(2, (1, 0, 0))) if budget.strength == 1 or not budget.minor else []


def affordable(clauses: Sequence[Collection[str]], budget: Budget, label: str) -> list[int]:
    """Which calls to compile, given each one's clauses: some from all over, and one for each clause.

    `label` shifts the choice, so that APIs with one plan meet different parts of it.
    """
    count, shift = len(clauses), zlib.crc32(label.encode())
    steps = min(budget.calls, count)
    chosen = {(step * count + shift % count) // steps for step in range(1, steps)} | set(range(count)[:1])
    met = {name for number in chosen for name in clauses[number]}
    for number, names in enumerate(clauses):
        if not met.issuperset(names):
            met.update(names)
            chosen.add(number)
    return sorted(chosen)


def for_another_device(space: Space, budget: Budget, holds_data: bool) -> tuple[list[Point], int]:
    """The points for another device than the run's, and after how many that pass it is left."""
    if budget.covers_other_devices and holds_data:
        points = plan(space, replace(_LEAST, minor=True))
        return points, len(points)
    points = base_cases(space)
    return points[::2] + points[1::2], 1 + holds_data


def is_costly(space: Space, point: Point) -> bool:
    return any(point.classes[name] in factor.costly for name, factor in space.factors.items())
