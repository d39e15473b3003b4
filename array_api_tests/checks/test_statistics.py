"""Extremes, sums, products and moments: their values, accuracy and accumulator dtypes."""

import math

import numpy as np

from ..api import (
    AllOf,
    Array,
    Call,
    Case,
    DType,
    Equals,
    HasDtype,
    HasShape,
    Near,
    Raises,
    Run,
    check,
    exactly,
)
from ..cases import dtypes as dt
from ..cases import fills
from ..cases.arrays import Data, Shape
from ..cases.lanes import Fill, Sample, from_lanes, reduced_shape, to_lanes, with_side
from ..engine.expectations import Expectation
from ..oracle import reductions as oracle
from .survey import (
    CUBE,
    LONG,
    MATRIX,
    RICH,
    UNUSUAL,
    USUAL,
    VAST,
    VECTOR,
    Given,
    Options,
    explore_unless_lean,
    filed,
    given,
    inner_axis,
    reduced,
    reductions,
    row,
    single_axes,
    special_clause,
    survey,
)

ACCUMULATING = ["cumulative_prod", "cumulative_sum", "prod", "sum"]
FIRST = Sample((4, 3, 2))


def arranged(name: str, results: Data, x: Array, options: Options) -> Data:
    """The results for the lanes of x, one row for each, in the shape that the call gives them."""
    axis = options.get("axis")
    if name in oracle.STEPS:
        side = x.shape[axis or 0] + options.get("include_initial", False)
        return from_lanes(results, with_side(x.shape, axis or 0, side), axis)
    return results.reshape(reduced_shape(x.shape, axis, options.get("keepdims", False)))


def _approximate(call: Call, expect: dict[str, Expectation], accuracy: Options, clause: str | None) -> Case:
    """Accuracy is only recommended, so it is never filed under another clause."""
    return Case(call, {**filed(call, expect, clause).expect, **accuracy})


@check(["max", "min"], clauses=[*USUAL, "no-axes"])
def test_extreme(run: Run) -> None:
    def case(dtype: str, array: Sample, args: tuple[()], options: Options) -> Case | None:
        x = array.of(dtype, fills.spread, options.get("axis"))
        want = reduced(max if run.api.name == "max" else min, x, options, dtype)
        if want is None:
            return None
        expect = exactly(want) | {"values": Equals(want, signed_zeros=False)}
        return filed(Call(run.api.name, x, **options), expect, special_clause(options, x))

    extra = [row(Sample(LONG, fill=fills.late_extremes, seed=seed)) for seed in (0, 1)]
    survey(run, case, reductions, Sample(RICH, fill=fills.neighbours), extra)
    if not run.lean:
        run.explore(
            case, run.dtypes("real floating"), [row(Sample(RICH, "plain", fills.neighbours, 1), axis=1)]
        )
    explore_unless_lean(run, case, run.dtypes()[-1:], row(Sample(VAST, fill=fills.late_extremes)))


def _cumulations(shape: Shape) -> list[Given]:
    if not shape:
        return []
    initial: list[Options] = [{}, {"include_initial": False}, {"include_initial": True}]
    calls = [given(axis=inner_axis(shape), include_initial=True)]
    calls += [given(), given(include_initial=True), given(axis=None)] if len(shape) == 1 else [given(axis=0)]
    return calls + [given(axis=axis, **initial[axis % 3]) for axis in single_axes(len(shape))]


def _operands(run: Run, dtype: str, result: str) -> Fill:
    """Values that both dtypes hold, and whose partial results stay in the range of the result's dtype."""
    product = run.api.name.endswith("prod")
    if dt.is_floating(dtype) and dt.is_floating(result):
        return fills.balanced if product else fills.summands

    def room(name: str) -> tuple[int, int]:
        return dt.bounds(name) if dt.is_integer(name) else (-(2**24), 2**24)

    both = max(room(dtype)[0], room(result)[0]), min(room(dtype)[1], room(result)[1])
    # Casting first is only recommended, so they also stay exact if the cast comes last.
    total = min(room(result)[1], room(default_result(run, dtype) if dt.is_integer(dtype) else dtype)[1])
    whole = fills.whole_factors if product else fills.whole_summands
    return lambda _, shape, seed: np.array(whole(both, total, shape, seed), dtype).reshape(shape)


def _could_overflow(name: str, lanes: Data, result: str) -> bool:
    combine = math.prod if name.endswith("prod") else sum
    return any(combine(abs(v) or 1 for v in lane) > dt.bounds(result)[1] for lane in lanes.tolist())


def _combination(run: Run, dtype: str, result: str, array: Sample, options: Options) -> Case | None:
    """The case for a sum, product or mean whose result has the given dtype."""
    name, initial = run.api.name, options.get("include_initial", False)
    x = array.of(dtype, _operands(run, dtype, result), options.get("axis"))
    call, lanes = Call(name, x, **options), to_lanes(x.data, options.get("axis"))
    clause = "dtype-keyword" if options.get("dtype") else special_clause(options, x)
    if dt.is_integer(result):
        lanes = lanes.astype(result)
        if x.layout == "broadcast" and _could_overflow(name, lanes, result):
            return None
        want = arranged(name, np.array(oracle.results(name, lanes, initial), result), x, options)
        return filed(call, exactly(want), clause)
    if name == "mean" and dt.is_complex(dtype) and not lanes.shape[1]:
        return None  # it has a clause of its own
    lanes = lanes.astype("complex128" if dt.is_complex(dtype) else "float64")
    results = np.array(oracle.results(name, lanes, initial), lanes.dtype)
    want = arranged(name, results, x, options)
    scale = arranged(name, oracle.scales(name, lanes, results, initial), x, options)
    # Casting before computing is only recommended, so the coarser of the two dtypes sets what is required.
    coarser = min(filter(dt.is_floating, (dtype, result)), key=dt.precision)
    wrong, inaccurate = oracle.limits(coarser, lanes.shape[1])
    expect = {"values": Near(want, wrong * scale), "dtype": HasDtype(result), "shape": HasShape(want.shape)}
    accuracy = {"accuracy": Near(want, inaccurate * scale)}
    if dt.precision(coarser) < dt.precision(result):
        accuracy["cast-first"] = Near(want, oracle.limits(result, lanes.shape[1])[1] * scale)
    return _approximate(call, expect, accuracy, clause)


def default_result(run: Run, dtype: str) -> str:
    return oracle.accumulator(dtype, run.default_dtype, run.api.facts.get("widens_floats", False))


@check([*ACCUMULATING, "mean"], clauses=[*USUAL, "no-axes", "accuracy", "dtype-keyword", "cast-first"])
def test_combination(run: Run) -> None:
    name = run.api.name
    cumulative = name in oracle.STEPS
    calls = _cumulations if cumulative else reductions

    def case(dtype: str, array: Sample, args: tuple[()], options: Options) -> Case | None:
        if array.fill is fills.large and not dt.is_floating(dtype):
            return None
        return _combination(run, dtype, default_result(run, dtype), array, options)

    def cast(pair: tuple[str, str], array: Sample, args: tuple[()], options: Options) -> Case | None:
        return _combination(run, *pair, array, options | {"dtype": DType(pair[1])})

    extra = [row(Sample(MATRIX, fill=fill), axis=0) for fill in (fills.large, _with_zeros)]
    extra += [] if name == "mean" else [row(MATRIX, axis=1, dtype=None)]
    survey(run, case, calls, FIRST, extra)
    explore_unless_lean(run, case, run.dtypes("float64"), row(VAST))
    if name == "mean":
        return
    if name.endswith("sum"):
        narrow = run.dtypes("int8", "uint8", "int16", "uint16")
        explore_unless_lean(run, case, narrow, row(Sample((300,), fill=fills.greatest)))
    dtypes = run.dtypes()
    pairs = [(a, b) for a in dtypes for b in dtypes if dt.is_complex(b) or not dt.is_complex(a)]
    wider = [pair for pair in pairs if pair in [("int8", "int32"), ("float32", "float64")]]
    others = [row(array, **call.options) for array in UNUSUAL for call in calls(array.shape)[:1]]
    run.explore(cast, wider + pairs[5::29] if run.lean else pairs, [row(VECTOR)])
    if not run.lean:
        run.explore(cast, wider, others + ([] if cumulative else [row(CUBE, axis=(2, 0))]))
    run.skip("the library has no floating dtype wider than another", "cast-first")


def _with_zeros(dtype: str, shape: tuple[int, int], seed: int) -> Data:
    return np.asarray(abs(fills.sprinkled("int8", shape, seed, [[0], [3], [3, 3]])).astype(dtype))


def _spreads(shape: Shape) -> list[Given]:
    corrections: list[Options] = [{}, {"correction": 0}, {"correction": 1}, {}, {"correction": 1.0}]
    first, *others = reductions(shape)
    calls = [given(**first.options, correction=1), *([first] if len(shape) != 3 and 1 in shape else [])]
    calls += [given(**call.options, **corrections[turn % 5]) for turn, call in enumerate(others)]
    return calls + [given(correction=correction) for correction in (0.0, 2, 0.5, 1.5)]


@check(["std", "var"], clauses=[*USUAL, "no-axes", "accuracy", "fractional-correction"])
def test_spread(run: Run) -> None:
    name = run.api.name

    def case(dtype: str, array: Sample, args: tuple[()], options: Options) -> Case | None:
        x, correction = array.of(dtype, fills.balanced, options.get("axis")), options.get("correction", 0)
        lanes = to_lanes(x.data, options.get("axis"))
        if 0 < lanes.shape[1] <= correction:
            return None  # it has a clause of its own
        found = oracle.spread(lanes, correction, root=name == "std")
        want, wrong, inaccurate = (arranged(name, part, x, options) for part in found)
        call, accuracy = Call(name, x, **options), {"accuracy": Near(want, inaccurate)}
        if array.fill is fills.offset:
            return Case(call, accuracy)
        expect = {"values": Near(want, wrong), "dtype": HasDtype(dtype), "shape": HasShape(want.shape)}
        clause = "fractional-correction" if correction % 1 else special_clause(options, x)
        return _approximate(call, expect, accuracy, clause)

    extra = [row(Sample(MATRIX, fill=fill), axis=1) for fill in (fills.large, fills.summands, fills.offset)]
    survey(run, case, _spreads, FIRST, [*extra, row((), keepdims=True), row(MATRIX, axis=())])
    combined = [
        row(CUBE, axis=axis, correction=c, keepdims=c > 2) for axis in (1, (2, 0)) for c in (0.5, 2.5)
    ]
    explore_unless_lean(
        run, case, run.dtypes()[-1:], *combined, row(VAST), row(Sample(VECTOR, fill=fills.constant))
    )


@check(["mean", "std", "var"], clauses=["integer-input"])
def test_integers_give_the_default_floating_dtype(run: Run) -> None:
    def case(dtype: str) -> Case:
        x = Sample(VECTOR).of(dtype, fills.numbered)
        default = AllOf(HasDtype(run.default_dtype("real floating")), HasShape(()))
        return Case(Call(run.api.name, x), {"integer-input": Raises(unless=default)})

    run.explore(case, run.dtypes("int32", "uint8") if run.lean else run.dtypes("integral"))
