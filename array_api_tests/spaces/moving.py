"""Factors for the arguments of the functions that move, join and repeat elements."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from hypothesis import strategies as st

from ..errors import Inapplicable
from ..inputs.arrays import Shape
from ..inputs.lanes import with_side
from .declaring import Declared, Offered, arrays, dtype_factor, one_array, partner_dtypes
from .factors import Classes, Factor, choice
from .keywords import HUGE_INTEGERS, OMITTED, axes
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


def few_arrays(*shapes: str, dtype: Declared = few_dtypes, views: bool = False) -> arrays:
    """Distinct values in only these shapes, for a secondary clause."""
    layouts = ["plain", *(["strided", "transposed"] if views else [])]
    return replace(one_array(dtype), shape=replace(SHAPES.only(*shapes), draw=None), layouts=layouts)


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


def _signed(order: Sequence[int], rank: int) -> st.SearchStrategy[Shape]:
    return st.tuples(*(st.sampled_from([axis, axis - rank]) for axis in order))


def _some_axes(rank: int, count: int) -> st.SearchStrategy[Shape]:
    return st.permutations(range(rank)).flatmap(lambda order: _signed(order[:count], rank))


def _targets(shape: Shape) -> Classes:
    def widened(side: int) -> Shape:
        return tuple(side if old == 1 else old for old in shape)

    targets = {"more axes": (2, *widened(3)), "same": shape, "leading ones": (1, 1, *shape)}
    targets |= {"wider": widened(3), "emptied": widened(0)} if 1 in shape else {}
    return targets | {"empty": (0, *shape)} | ({"long": (1031, *shape)} if _affordable(shape, 1031) else {})


def _drawn_targets(shape: Shape) -> st.SearchStrategy[Shape]:
    sides = st.tuples(*(st.integers(0, 3) if side == 1 else st.just(side) for side in shape))
    return st.builds(lambda new, old: (*new, *old), st.lists(st.integers(0, 3), max_size=2), sides)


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
    tuples = st.integers(0, 3).flatmap(lambda count: _some_axes(len(shape) + count, count))
    return st.integers(-len(shape) - 1, len(shape)) | tuples


# Where an array of `shape` gains axes, counted in the result.
NEW_AXES = Factor(_new_axes, _drawn_new_axes, minor=axes().minor, degenerate=axes().degenerate)


def _moves(shape: Shape) -> Classes:
    rank, every = len(shape), tuple(range(len(shape)))
    moves: dict[str, Any] = {"last to first": (-1, 0), "first to last": (0, rank - 1)} if rank else {}
    moves |= {"in place": (0, -rank), "tuples of one": ((0,), (-1,))} if rank else {}
    moves |= {"swap": ((0, 1), (1, 0)), "unordered": ((-1, 0), (0, 1))} if rank > 1 else {}
    moves |= {"all": (every, every[1:] + every[:1])} if rank > 1 else {}
    moves |= {"from inner": (1, -1), "to inner": (-rank, -2), "apart": ((0, 1), (-1, 0))} if rank > 2 else {}
    return moves | {"empty tuples": ((), ())}


def _drawn_moves(shape: Shape) -> st.SearchStrategy[Any]:
    return st.integers(0, len(shape)).flatmap(lambda count: st.tuples(*[_some_axes(len(shape), count)] * 2))


# A source and a destination.
MOVES = Factor(_moves, _drawn_moves, degenerate=frozenset(["empty tuples"]))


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
    lambda shape: st.permutations(range(len(shape))).map(tuple) | _some_axes(len(shape), len(shape)),
    degenerate=frozenset(["negative", "mixed signs"]),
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


RESHAPES = Factor(_reshapes, lambda shape: st.permutations((*shape, 1)).map(tuple))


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


REPEATS = Factor(_repeats, st.integers(0, 9), degenerate=frozenset(["zero"]))
# The counts that an array cycles through. A single one is not cycled, but left to be broadcast.
REPEAT_COUNTS = choice(
    {"uneven": [2, 3, 0, 1], "constant": [2, 2], "ones": [1, 1], "zeros": [0, 0], "single": [2]}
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


TILINGS = Factor(
    _tilings,
    st.lists(st.integers(0, 3), max_size=4).map(tuple),
    degenerate=frozenset(["zero", "zero in a new axis"]),
)


def _operands(shape: Shape) -> Classes:
    forms = {"three": (0, 1, 2), "two": (1, 0), "one": (0,), "same object twice": (0, 0)}
    return forms | ({"hundreds": (*(0, 1, 2) * 87, 3)} if _affordable(shape, 2**10) else {})


# A sequence of arrays, as places among four different ones. Hundreds repeat, so reproducers stay short.
OPERANDS = Factor(_operands, st.lists(st.integers(0, 3), min_size=1, max_size=20).map(tuple))
SEQUENCES = choice({"list": list, "tuple": tuple})
