"""Factors for the arguments of the functions that move, join and repeat elements."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import cycle, product
from typing import Any

from hypothesis import strategies as st

from ..errors import Inapplicable
from ..inputs.arrays import Shape
from ..inputs.lanes import with_side
from . import sizes
from .declaring import Declared, Offered, arrays, dtype_factor, one_array, partner_dtypes
from .factors import Classes, Factor, choice
from .keywords import HUGE_INTEGERS, OMITTED, axes, every_tuple, some_axes
from .shapes import SHAPES
from .values import MOVED_VALUES

DISTINCT, EXTREMES = (MOVED_VALUES.fitting({})[name] for name in ("distinct", "extremes"))
# Equal elements hide where each one went.
MOVED = arrays(values=replace(MOVED_VALUES, degenerate=frozenset(["constant", "mostly zero"])))
# A result that is mostly a view has few paths for large sizes.
VIEW_SHAPES = SHAPES.without(
    *SHAPES.costly.keys() - {"past 2**12", "columns past 2**12", "square past 2**16"}
)
VIEWED = replace(MOVED, shape=VIEW_SHAPES)


def first_float(run: Offered) -> Factor:
    """For a clause in which the dtype cannot matter, as is `last_real`. Baselines hold which it was."""
    return dtype_factor(*run.dtypes("real floating")[:1])


def last_real(run: Offered) -> Factor:
    return dtype_factor(*run.dtypes("real")[-1:])


@cache
def _mostly_minor(factor: Factor) -> Factor:
    return replace(factor, minor=frozenset(factor.fitting({})) - {"float64", "complex64", "uint64", "int8"})


def few_dtypes(run: Offered) -> Factor:
    """Every dtype, of which the smallest budgets meet a few."""
    return _mostly_minor(dtype_factor(*run.dtypes()))


def few_arrays(*shapes: str, dtype: Declared = few_dtypes, views: bool = False, most: int = 1031) -> arrays:
    """Distinct values in these shapes, for a secondary clause. With `views`, any of their ranks is drawn."""
    listed = SHAPES.only(*shapes)
    ranks = tuple(map(len, listed.fitting({}).values()))
    shape = replace(listed.such_that(lambda each: len(each) in ranks), draw=None)
    if not views:
        return replace(one_array(dtype), shape=shape)
    shape = replace(shape, draw=sizes.shapes(most, ranks, empty=False))
    return replace(one_array(dtype), shape=shape, layouts=["plain", "strided", "transposed"])


def _only_if(test: Callable[[Any], bool], otherwise: str, declared: Declared) -> Declared:
    def factor(run: Any) -> Factor:
        if not test(run):
            raise Inapplicable(otherwise)
        return declared if isinstance(declared, Factor) else declared(run)

    return factor


def if_defined(clause: str, declared: Declared) -> Declared:
    """A factor whose check is skipped in a version that lacks the clause."""
    return _only_if(lambda run: run.has(clause), f"this version has no {clause} clause", declared)


@cache
def _group_factor(*groups: tuple[str, ...]) -> Factor:
    return Factor({" ".join(group): group for group in groups}, role="dtype")


def dtype_groups(*groups: str) -> Declared:
    """Tuples of dtypes, each written as names or categories with spaces between, if the library has them."""

    def factor(run: Any) -> Factor:
        found = [[run.dtypes(name) for name in group.split()] for group in groups]
        return _group_factor(*(tuple(d for each in group for d in each) for group in found if all(group)))

    return factor


def _affordable(shape: Shape, growth: int) -> bool:
    """Whether a result may be this many times as large as the input."""
    return growth <= 2 or math.prod(shape) * growth < 2**17


_COUNTS = st.sampled_from([1, 2, 3, 1, 2, 3, 4, 5, 17, 0])


def _targets(shape: Shape) -> Classes:
    def widened(side: int) -> Shape:
        return tuple(side if old == 1 else old for old in shape)

    targets = {"more axes": (2, *widened(3)), "same": shape, "leading ones": (1, 1, *shape)}
    targets |= {"wider": widened(3), "emptied": widened(0)} if 1 in shape else {}
    return targets | {"empty": (0, *shape)} | ({"long": (1031, *shape)} if _affordable(shape, 1031) else {})


def _drawn_targets(shape: Shape) -> st.SearchStrategy[Shape]:
    sides = st.tuples(*(_COUNTS if side == 1 else st.just(side) for side in shape))
    targets = st.builds(lambda new, old: (*new, *old), st.lists(_COUNTS, max_size=2), sides)
    return targets.filter(lambda target: math.prod(target) <= max(2**14, 2 * math.prod(shape)))


BROADCAST_TARGETS = Factor(_targets, _drawn_targets, degenerate=frozenset(["empty", "emptied"]))
CLASHING_SHAPES = choice(
    {
        "vectors": [(3,), (4,)],
        "ranks": [(3,), (3, 4)],
        "empty": [(2,), (0,)],
        "multiple": [(2, 3, 4), (4, 1, 4)],
    }
)
# These broadcast with each other, but the first cannot become the second.
UNREACHABLE_TARGETS = CLASHING_SHAPES.plus(
    {"fewer axes": [(3, 4), (4,)], "narrower": [(3, 4), (3, 1)], "lost one": [(1, 4), (4,)]}
)


def _new_axes(shape: Shape) -> Classes:
    rank = len(shape)
    tuples = {"tuple of one": (rank,), "unordered tuple": (-1, 0), "adjacent tuple": (-2, -1)}
    tuples |= {"split tuple of three": (rank + 2, -rank - 3, 1), "empty tuple": ()}
    return {**axes(added=1).fitting({"shape": shape}), **tuples}


def _drawn_new_axes(shape: Shape) -> st.SearchStrategy[Any]:
    tuples = st.integers(0, 3).flatmap(lambda count: some_axes(len(shape) + count, count))
    return st.integers(-len(shape) - 1, len(shape)) | tuples


def _every_new_axes(rank: int) -> Iterator[Any]:
    yield from range(-rank - 1, rank + 1)
    for count in range(1, 5 - rank):
        yield from every_tuple(rank + count, [count])


# Where an array of `shape` gains axes, counted in the result.
NEW_AXES = Factor(
    _new_axes, _drawn_new_axes, minor=axes().minor, degenerate=axes().degenerate, every=_every_new_axes
)


def _moves(shape: Shape) -> Classes:
    rank, every = len(shape), tuple(range(len(shape)))
    moves: dict[str, Any] = {"last to first": (-1, 0), "first to last": (0, rank - 1)} if rank else {}
    moves |= {"in place": (0, -rank), "tuples of one": ((0,), (-1,))} if rank else {}
    moves |= {"swap": ((0, 1), (1, 0)), "unordered": ((-1, 0), (0, 1))} if rank > 1 else {}
    moves |= {"all": (every, every[1:] + every[:1])} if rank > 1 else {}
    moves |= {"from inner": (1, -1), "to inner": (-rank, -2), "apart": ((0, 1), (-1, 0))} if rank > 2 else {}
    return moves | {"empty tuples": ((), ())}


def _drawn_moves(shape: Shape) -> st.SearchStrategy[Any]:
    return st.integers(0, len(shape)).flatmap(lambda count: st.tuples(*[some_axes(len(shape), count)] * 2))


def _every_move(rank: int) -> Iterator[Any]:
    """Each tuple is a source once, and a destination once."""
    yield from product(range(-rank, rank), repeat=2)
    for count in range(2, rank + 1):
        tuples = list(every_tuple(rank, [count]))
        yield from ((each, tuples[(7 * n + 3) % len(tuples)]) for n, each in enumerate(tuples))


# A source and a destination.
MOVES = Factor(_moves, _drawn_moves, degenerate=frozenset(["empty tuples"]), every=_every_move)


def _orders(shape: Shape) -> Classes:
    rank, same = len(shape), tuple(range(len(shape)))
    orders = {"rotated": same[1:] + same[:1], "unchanged": same} if rank > 1 else {"unchanged": same}
    if rank > 2:
        orders |= {"reversed": same[::-1], "rotated back": same[-1:] + same[:-1]}
        orders |= {"first two swapped": (1, 0, *same[2:]), "last two swapped": (*same[:-2], *same[:-3:-1])}
    negative = {"negative": tuple(a - rank for a in same[1:] + same[:1])} if rank else {}
    return orders | negative | ({"mixed signs": (-1, *same[:-1])} if rank > 1 else {})


PERMUTATIONS = Factor(
    _orders,
    lambda shape: st.permutations(range(len(shape))).map(tuple) | some_axes(len(shape), len(shape)),
    degenerate=frozenset(["negative", "mixed signs"]),
    every=lambda rank: every_tuple(rank, [rank]),
)


def _reshapes(shape: Shape) -> Classes:
    size = math.prod(shape)
    shapes = {"reversed": shape[::-1], "same": shape, "flat": (size,), "added ones": (1, *shape, 1)}
    shapes |= {"only unknown": (-1,), "unknown last": (1, -1) if size % 2 else (2, -1)}
    shapes |= {"no ones": tuple(side for side in shape if side != 1)} if 1 in shape else {}
    if len(shape) > 2:
        shapes["merged"] = (shape[0] * shape[1], *shape[2:])
    # With no elements, the other sides may not settle the unknown one.
    if size and shape:
        shapes |= {"unknown first": with_side(shape[::-1], 0, -1), "unknown inner": (1, -1, shape[0])}
    return shapes


def _factorised(shape: Shape, drawn: tuple[int, list[int], int]) -> Shape:
    """The prime factors of the sides, dealt out among new axes, of which one may be left to be inferred."""
    rank, places, unknown = drawn
    sides, factors = [1] * rank, []
    for side in shape:
        for prime in (2, 3, 5, 7):
            while side and side % prime == 0:
                factors.append(prime)
                side //= prime
        factors.append(side)
    for factor, place in zip(factors, cycle(places)):
        sides[place % rank] *= factor
    return with_side(tuple(sides), unknown, -1) if unknown > 0 and 0 not in shape else tuple(sides)


_DEALS = st.tuples(
    st.integers(1, 5), st.lists(st.integers(0, 59), min_size=3, max_size=7), st.integers(-4, 5)
)
RESHAPES = Factor(_reshapes, lambda shape: _DEALS.map(partial(_factorised, shape)))


def _shifts(shape: Shape, axis: Any) -> Classes:
    first = axis[0] if isinstance(axis, tuple) else axis
    side = math.prod(shape) if first in (OMITTED, None) else shape[first]
    shifts = {"one": 1, "zero": 0, "negative": -2, "half a turn": side // 2, "whole turn": side}
    return {**shifts, "past a turn": 2 * side + 1, "below a turn": -side - 1, **HUGE_INTEGERS}


SHIFTS = Factor(
    _shifts,
    st.integers(-40, 40) | st.integers(-(2**62), 2**62),
    minor=frozenset(["half a turn", "past 2**32", "near 2**63"]),
    degenerate=frozenset(["zero", "whole turn"]),
)


def _repeats(shape: Shape) -> Classes:
    counts = {"two": 2, "one": 1, "three": 3, "zero": 0, "past 2**8": 257}
    return {name: count for name, count in counts.items() if _affordable(shape, count)}


REPEATS = Factor(
    _repeats,
    lambda shape: _COUNTS if _affordable(shape, 17) else st.integers(1, 2),
    degenerate=frozenset(["zero"]),
)
# The counts that an array cycles through. A single one is not cycled, but left to be broadcast.
REPEAT_COUNTS = choice(
    {"uneven": [2, 3, 0, 1], "constant": [2, 2], "ones": [1, 1], "zeros": [0, 0], "single": [2]},
    st.lists(st.integers(0, 5), min_size=1, max_size=7),
)


def _counts_for(run: Offered, dtype: str, counter: str) -> bool:
    counters = run.dtypes("integral")
    return bool(counters) and counter == counters[run.dtypes().index(dtype) % len(counters)]


# The integer dtypes are dealt out among the dtypes. Baselines hold these pairs.
COUNT_DTYPES = partner_dtypes(_counts_for)


def _tilings(shape: Shape) -> Classes:
    ones = (1,) * len(shape)
    tilings = {"first and last": (2, *ones[2:], 3), "last": (2,), "first": (2, *ones[1:]), "ones": ones}
    tilings |= {
        "empty tuple": (),
        "more axes": (2, 1, *ones[1:], 2),
        "leading one": (1, *ones),
        "many": (67,),
    }
    tilings |= {"zero": (0,), "zero in a new axis": (2, 0, *ones)}
    return {name: each for name, each in tilings.items() if _affordable(shape, math.prod(each))}


_TILES = st.lists(_COUNTS, max_size=5).map(tuple)
TILINGS = Factor(
    _tilings,
    lambda shape: _TILES.filter(lambda counts: _affordable(shape, math.prod(counts))),
    degenerate=frozenset(["zero", "zero in a new axis"]),
)


def _operands(shape: Shape) -> Classes:
    forms = {"three": (0, 1, 2), "two": (1, 0), "one": (0,), "same object twice": (0, 0)}
    return forms | ({"hundreds": (*(0, 1, 2) * 87, 3)} if _affordable(shape, 2**10) else {})


# A sequence of arrays, as places among four different ones. Hundreds repeat, so reproducers stay short.
OPERANDS = Factor(
    _operands,
    lambda shape: st.lists(st.integers(0, 3), min_size=1, max_size=70 if _affordable(shape, 70) else 2).map(
        tuple
    ),
)
SEQUENCES = choice({"list": list, "tuple": tuple})
