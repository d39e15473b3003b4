"""The functions that find, count and choose elements."""

import math
from bisect import bisect_left, bisect_right
from typing import Any

import numpy as np

from ..api import Array, Call, Case, Obeys, Raises, Run, check, exactly, grid
from ..cases import dtypes as dt
from ..cases.arrays import Data, Shape
from ..cases.fills import (
    cancelling,
    half_true,
    ladder,
    late_extremes,
    neighbours,
    numbered,
    one_false,
    one_true,
    spread,
    tied,
    varied,
)
from ..cases.lanes import Sample
from ..errors import Blocked
from ..oracle import movement
from ..oracle.ordering import lies_between
from ..target.outcome import Unreadable
from .survey import (
    LONG,
    MATRIX,
    RICH,
    UNUSUAL,
    USUAL,
    VAST,
    VECTOR,
    WRAPPING,
    Dtypes,
    Given,
    Options,
    both,
    each_exactly,
    explore_unless_lean,
    filed,
    given,
    in_container,
    mixed_pairs,
    reduced,
    reductions,
    row,
    special_clause,
    survey,
)


@check(["argmax", "argmin"], clauses=USUAL)
def test_index_of_extreme(run: Run) -> None:
    extreme = max if run.api.name == "argmax" else min

    def case(dtype: str, array: Sample, args: tuple[()], options: Options) -> Case | None:
        x = array.of(dtype, spread, options.get("axis"))
        want = reduced(lambda lane: lane.index(extreme(lane)), x, options, run.default_dtype("indexing"))
        if want is None:
            return None
        return filed(Call(run.api.name, x, **options), exactly(want), special_clause({}, x))

    extra = [row(Sample(LONG, fill=fill, seed=seed)) for fill in (late_extremes, tied) for seed in (0, 1)]
    extra += [row(Sample(MATRIX, fill=tied)), row(Sample(RICH, fill=neighbours, seed=1), axis=1)]
    survey(run, case, lambda shape: reductions(shape, tuples=False), Sample(RICH, fill=neighbours), extra)
    if not run.lean:
        run.explore(case, run.dtypes("real floating"), extra[-1:])
    late = [
        row(Sample((300, 2), fill=late_extremes), axis=0),
        row(Sample((2, 300), fill=late_extremes), axis=1),
    ]
    explore_unless_lean(run, case, run.dtypes()[-1:], *late, row(Sample(VAST, fill=late_extremes)))


@check("count_nonzero", clauses=[*USUAL, "no-axes"])
def test_count_nonzero(run: Run) -> None:
    def case(dtype: str, array: Sample, args: tuple[()], options: Options) -> Case:
        x = array.of(dtype, half_true, options.get("axis"))
        want = reduced(lambda lane: sum(map(bool, lane)), x, options, run.default_dtype("indexing"), empty=0)
        assert want is not None
        return filed(Call("count_nonzero", x, **options), exactly(want), special_clause(options, x))

    extra = [row(Sample(shape, fill=fill, seed=1)) for shape in ((), LONG) for fill in (one_true, one_false)]
    survey(run, case, reductions, Sample(RICH), extra)
    explore_unless_lean(run, case, run.dtypes(), row(Sample(WRAPPING, fill=cancelling), axis=1))
    explore_unless_lean(run, case, run.dtypes()[:1], row(VAST))


@check("nonzero", clauses=[*USUAL, "container", "zero-dimensional"])
def test_nonzero(run: Run) -> None:
    def case(dtype: str, array: Sample, args: tuple[()], options: Options) -> Case:
        x = array.of(dtype, half_true)
        if not x.shape:
            return Case(Call("nonzero", x), {"zero-dimensional": Raises()})
        found = np.array([bool(value) for value in x.data.reshape(-1).tolist()], bool)
        want = [along[found].astype(run.default_dtype("indexing")) for along in movement.coordinates(x.shape)]
        return filed(Call("nonzero", x), each_exactly(want) | in_container(run), special_clause({}, x))

    extra = [row(Sample(MATRIX, fill=fill, seed=seed)) for fill in (one_true, one_false) for seed in (0, 1)]
    survey(run, case, lambda shape: [given()], Sample(RICH), extra)


def _selections(shape: Shape) -> list[Given]:
    """The shapes of the condition and of x2, given that of x1."""
    crossed = tuple(3 if side == 1 else 1 for side in shape)
    pairs = [(shape, shape), ((2, *crossed), shape[1:]), ((), shape), (shape, ()), (shape[1:], (2, *crossed))]
    return [given(*pair) for pair in [*pairs, ((0, *crossed), ())]]


@check("where", clauses=[*USUAL, "promotion"])
def test_where(run: Run) -> None:
    def case(
        dtypes: Dtypes, array: Sample, args: tuple[Shape, Shape], options: Options, always: bool | None = None
    ) -> Case:
        first, second = both(dtypes)
        condition = Sample(args[0], array.layout, seed=array.seed).of("bool", numbered)
        condition = condition if always is None else Array(np.zeros(args[0], bool) | always)
        x1, x2 = array.of(first, numbered), array.sibling(args[1], 1).of(second, numbered)
        want = movement.where(
            condition.data, *(x.data.astype(run.spec.promote(first, second)) for x in (x1, x2))
        )
        clause = "promotion" if first != second else special_clause({}, want)
        return filed(Call("where", condition, x1, x2), exactly(want), clause)

    first = Sample((2, 8, 12), fill=varied)
    survey(run, case, _selections, first, [row(Sample((), seed=seed), (), ()) for seed in (1, 2)])
    run.explore(
        case, mixed_pairs(run), [row(first, *[first.shape] * 2), row(VECTOR, (), ()), row((), VECTOR, VECTOR)]
    )
    # An operand that is never chosen still has a say in the dtype and the shape.
    one_sided = [{**row((3, 1), (4,), (2, 1, 1)), "always": always} for always in (True, False)]
    explore_unless_lean(run, case, mixed_pairs(run)[::-7], *one_sided)


def _scalars(dtype: str) -> list[Any]:
    """The Python scalars that can stand beside an array of this dtype."""
    if dtype == "bool":
        return [True, False]
    if dt.is_integer(dtype):
        return [7, *dt.bounds(dtype), 0]
    real = [0.1, 3, -0.0, math.nan, -math.inf, -(2**20)]
    return [0.1 - 2j, *real, complex(math.inf, -0.0)] if dt.is_complex(dtype) else real


@check("where", clauses=["scalars", "complex-scalar"])
def test_where_with_a_scalar(run: Run) -> None:
    def chosen(dtype: str, shape: Shape, scalar: Any, way: int, clause: str) -> Case:
        result = dt.complex_of(dtype) if isinstance(scalar, complex) else dtype
        condition, x = Sample(MATRIX).of("bool", numbered), Sample(shape).of(dtype, numbered)
        want = movement.where(condition.data, *[x.data.astype(result), np.array(scalar, result)][::way])
        return filed(Call("where", condition, *[x, scalar][::way]), exactly(want), clause)

    def same_kind(dtype: str, shape: Shape, which: int, way: int) -> Case | None:
        scalars = _scalars(dtype)
        return chosen(dtype, shape, scalars[which], way, "scalars") if which < len(scalars) else None

    sweep = grid(shape=[MATRIX], which=range(8), way=[1, -1])
    run.explore(same_kind, run.dtypes(), sweep[::3] if run.lean else sweep, every=not run.lean)
    # Not a bound of the dtype, to which a trip through a float might be clamped back.
    for dtype in run.dtypes("int64", "uint64"):
        odd = [2**60 + 1, dt.bounds(dtype)[1] - 2**60]
        run.explore(chosen, [dtype], grid(shape=[MATRIX], scalar=odd, way=[1, -1], clause=["scalars"]))
    if not run.lean:
        run.explore(same_kind, run.dtypes(), grid(shape=[(), (2, 1, 4), (0, 1, 1)], which=[0], way=[1, -1]))
    complex_scalar = grid(shape=[MATRIX], scalar=[0.1 - 2j], way=[1, -1], clause=["complex-scalar"])
    run.explore(chosen, run.dtypes("real floating"), complex_scalar)


def _ascending(dtype: str, length: int, seed: int) -> Data:
    """A sorted array with ties, and with no zero, whose sign could matter."""
    pool = ladder(dtype)[1:-1] if length == 40 else spread(dtype, (max(length * 2 // 3, 1),), seed)
    values = [value for value in pool.tolist() if value != 0] or [1]
    return np.array(sorted((values * length)[:length]), dtype)


def _searched(x1: Data, x2: Data, dtype: str, side: str = "left") -> Data:
    bisect, ascending = bisect_left if side == "left" else bisect_right, x1.tolist()
    return np.array([bisect(ascending, v) for v in x2.reshape(-1).tolist()], dtype).reshape(x2.shape)


def _searches(shape: Shape) -> list[Given]:
    """The argument is the length of x1."""
    others = [given(length, side=side) for length in (1031, 1, 0) for side in ("left", "right")]
    return [given(40, side="right"), given(5), given(40, side="left", sorter=None), *others]


def _shuffled(x: Data) -> tuple[Data, Data]:
    """x out of order, and the indices that sort that. They are not their own inverse."""
    sorter = (np.arange(len(x)) * 3 + 1) % max(len(x), 1)
    shuffled = x.copy()
    shuffled[sorter] = x
    return shuffled, sorter


def _all_rungs(dtype: str, shape: tuple[int, int], seed: int) -> Data:
    rungs = ladder(dtype, "-0.0")
    return rungs[np.arange(math.prod(shape)) % len(rungs)].reshape(shape)


@check("searchsorted", clauses=[*USUAL, "sorter", "promotion"])
def test_searchsorted(run: Run) -> None:
    def case(
        dtypes: Dtypes, array: Sample, args: tuple[int], options: Options, sorter: str = ""
    ) -> Case | None:
        first, second = both(dtypes)
        ascending, x2 = _ascending(first, args[0], array.seed), array.of(second, spread)
        if first == second and array.fill is None and args[0] and x2.shape[:1] != (0,):
            x2 = _with_hits(x2, ascending)
        want = _searched(ascending, x2.data, run.default_dtype("indexing"), options.get("side", "left"))
        x1 = Array(ascending).viewed("plain" if array.layout == "plain" else "strided")
        clause = "promotion" if first != second else special_clause({}, x1, x2)
        if sorter:
            shuffled, order = _shuffled(ascending)
            if len(order) > dt.bounds(sorter)[1]:
                return None
            x1, clause = Array(shuffled), "sorter"
            options = options | {"sorter": Array(order.astype(sorter))}
        return filed(Call("searchsorted", x1, x2, **options), exactly(want), clause)

    def sorted_by(pair: tuple[str, str], **parameters: Any) -> Case | None:
        return case(pair[0], sorter=pair[1], **parameters)

    first = Sample((6, 8), fill=_all_rungs)
    survey(run, case, _searches, first)
    run.explore(case, mixed_pairs(run), [row(first, 40, side="right"), row(first, 40)][: 2 - run.lean])
    kinds = run.dtypes("integral")
    pairs = [(dtype, kinds[turn % len(kinds)]) for turn, dtype in enumerate(run.dtypes()) if kinds]
    sweep = [row(first, 40, side="right"), row(MATRIX, 1031), *(row(array, 5) for array in UNUSUAL)]
    run.explore(sorted_by, pairs[:: 1 + 2 * run.lean], sweep[:1] if run.lean else sweep)


def _with_hits(x: Array, targets: Data) -> Array:
    """x with every other element, from the last on, equal to one of the targets: there the side matters."""
    data = x.data.copy()
    every_other = data.reshape(-1)[::-2]
    every_other[:] = targets[(-1 - np.arange(len(every_other)) * 3) % len(targets)]
    return Array(data).viewed(x.layout)


@check("searchsorted", clauses=["scalars", "scalar-dtype"])
def test_searchsorted_with_a_scalar(run: Run) -> None:
    def case(dtype: str, scalar: Any, side: dict[str, str]) -> Case | None:
        x1 = _ascending(dtype, 40, 0)
        scalar = x1[-3].item() if scalar is None else scalar
        if isinstance(scalar, float) and dt.is_integer(dtype):
            return None
        want = _searched(x1, np.array(scalar, dtype), run.default_dtype("indexing"), **side)
        clause = "scalars" if np.array(scalar, dtype).item() == scalar else "scalar-dtype"
        return filed(Call("searchsorted", Array(x1), scalar, **side), exactly(want), clause)

    sides = [{"side": "right"}, {}]
    run.explore(case, run.dtypes()[:: 1 + 2 * run.lean], grid(scalar=[None, 1, 0], side=sides))
    run.explore(case, run.dtypes("real floating"), grid(scalar=[0.1, -1.5, math.inf], side=sides), every=True)
    run.skip("the library has no dtype that rounds a Python float", "scalar-dtype")


@check("searchsorted", clauses=["agrees-with-sort"])
def test_searchsorted_agrees_with_sort(run: Run) -> None:
    numbers = [-math.inf, -1.0, 2.0, math.inf]

    def nan_comes_first(dtype: str) -> bool:
        outcome = run.peek(Call("sort", Array(np.array([2, math.nan, math.inf, -1, -math.inf], dtype))))
        try:
            found = [] if outcome.error else outcome.host().reshape(-1).tolist()
        except Unreadable:
            found = []
        if len(found) != 5 or numbers not in (found[1:], found[:-1]):
            raise Blocked("sort", "fails or does not gather NaN at one end")
        return bool(found[1:] == numbers)

    def case(dtype: str, side: dict[str, str]) -> Case:
        start = int(nan_comes_first(dtype))
        x1 = Array(np.array([math.nan] * start + numbers + [math.nan] * (1 - start), dtype))
        x2 = Array(np.array([math.nan, *numbers], dtype))
        low = np.array([4 - 4 * start, *range(start, start + 4)])
        expect = {"agrees-with-sort": Obeys(lies_between, low=low, high=low + 1)}
        return Case(Call("searchsorted", x1, x2, **side), expect)

    run.explore(case, run.dtypes("real floating"), grid(side=[{}, {"side": "right"}]))
