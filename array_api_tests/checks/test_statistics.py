"""Extremes, sums, products and moments: their values, accuracy and accumulator dtypes."""

import math
from typing import Any

from ..api import (
    FEW_SHAPES,
    OMITTED,
    ORDERED_VALUES,
    SHAPES,
    AllOf,
    Array,
    Call,
    Case,
    Equals,
    HasDtype,
    HasShape,
    IfAccepted,
    Near,
    Obeys,
    Run,
    arrays,
    check,
    dt,
    dtype_keyword,
    dtypes,
    exactly,
    file_under,
    keyword,
    over,
    swept,
)
from ..expectations.basic import Expectation
from ..inputs.arrays import Shape
from ..inputs.lanes import lanes_shape, to_lanes
from ..inputs.layouts import repeats
from ..oracle import reductions as oracle
from ..spaces import magnitudes
from ..spaces.values import NON_FINITE_VALUES, SUMMAND_VALUES, Pattern
from .reducing import CUMULATION, REDUCTION, USUAL, arranged, has_an_answer, needs_no_axis, special_clause

# A product has room for only a few values of a decade.
_SUMMED, _MULTIPLIED = swept(SUMMAND_VALUES), swept(SUMMAND_VALUES, magnitudes.BY_SIGN_AND_DECADE)
SUMMANDS = arrays(values=lambda run: _MULTIPLIED if run.api.name.endswith("prod") else _SUMMED, along=None)
COMPARED = arrays(values=swept(ORDERED_VALUES, magnitudes.BY_SIGN_AND_DECADE), along=None)
NAN_SHAPES = SHAPES.only("matrix", "0-d", "rank 3", "long", "past 32", "columns past 2**12", "past 2**16")
NON_FINITE = arrays(dtypes("real floating"), NAN_SHAPES, NON_FINITE_VALUES, along=None)
# Casting a complex number to a real dtype is not defined.
RESULT_DTYPES = dtype_keyword(lambda run, a, b: dt.is_complex(b) or not dt.is_complex(a))


@check(["max", "min"], clauses=[*USUAL, "no-axes"])
@over(has_an_answer, x=COMPARED, **REDUCTION)
def test_extreme(run: Run, x: Array, **options: Any) -> Case:
    """Each result is the greatest, or least, element along the axes."""
    want = arranged(oracle.results(run.api.name, to_lanes(x.data, options.get("axis"))), x, options)
    expect = exactly(want) | {"values": Equals(want, signed_zeros=False)}
    return Case(Call(run.api.name, x, **options), file_under(special_clause(x, options), expect))


def default_result(run: Run, dtype: str) -> str:
    return oracle.accumulator(dtype, run.default_dtype, run.api.facts.get("widens_floats", False))


def _combination(
    run: Run, x: Array, options: dict[str, Any], clause: str | None = None, is_swept: bool = False
) -> Case | None:
    """A sum, product or mean, of x made small enough that no order of work overflows."""
    name, axis, initial = run.api.name, options.get("axis"), options.get("include_initial", False)
    default = default_result(run, x.dtype)
    result = options["dtype"].name if options.get("dtype") else default
    if is_swept and name.endswith("prod") and not repeats(x.layout):  # which would repeat the few factors
        x = x.holding(oracle.few_factors(x, axis, result))
    else:
        x = x.holding(oracle.within_range(name, x, axis, [default, result]))
    if result in dt.HALF_PRECISION and dt.is_floating(x.dtype):  # a long product would compound the cast
        x = x.holding(x.data.astype(result).astype(x.dtype))
    call, lanes = Call(name, x, **options), to_lanes(x.data, axis)
    clause = clause or ("dtype-keyword" if options.get("dtype") else special_clause(x, options))
    if dt.is_integer(result):
        want = arranged(oracle.results(name, lanes.astype(result), initial), x, options, name)
        return Case(call, file_under(clause, exactly(want)))
    if name == "mean" and dt.is_complex(x.dtype) and not lanes.shape[1]:
        return None  # it has a clause of its own
    want, scale = (arranged(part, x, options, name) for part in oracle.with_scales(name, lanes, initial))
    # Casting before computing is only recommended, so the coarser of the two dtypes sets what is required.
    coarser = min(filter(dt.is_floating, (x.dtype, result)), key=dt.precision)
    wrong, inaccurate = oracle.limits(coarser, lanes.shape[1])
    expect = {"values": Near(want, wrong * scale), "dtype": HasDtype(result), "shape": HasShape(want.shape)}
    advised = {"accuracy": Near(want, inaccurate * scale)}
    if dt.precision(coarser) < dt.precision(result) and options.get("dtype"):
        advised["cast-first"] = Near(want, oracle.limits(result, lanes.shape[1])[1] * scale)
    return Case(
        call, file_under(clause, expect) | ({} if clause in ("nan", "as-successive-operations") else advised)
    )


@check(["mean", "prod", "sum"], clauses=[*USUAL, "no-axes", "accuracy"])
@over(x=SUMMANDS, **REDUCTION)
def test_combination(run: Run, x: Array, values: Pattern, **options: Any) -> Case | None:
    return _combination(run, x, options, is_swept=magnitudes.is_swept(values))


@check(oracle.STEPS, clauses=[*USUAL, "accuracy"])
@over(needs_no_axis, x=SUMMANDS, **CUMULATION)
def test_cumulation(run: Run, x: Array, values: Pattern, **options: Any) -> Case | None:
    return _combination(run, x, options, is_swept=magnitudes.is_swept(values))


@check(["prod", "sum"], clauses=["dtype-keyword", "cast-first", *USUAL, "no-axes", "accuracy"])
@over(x=arrays(shape=FEW_SHAPES, values=SUMMAND_VALUES, along=None), result=RESULT_DTYPES, **REDUCTION)
def test_combination_in_a_dtype(run: Run, x: Array, **options: Any) -> Case | None:
    return _combination(run, x, options)


@check(oracle.STEPS, clauses=["dtype-keyword", "cast-first", *USUAL, "accuracy"])
@over(
    needs_no_axis,
    x=arrays(shape=FEW_SHAPES, values=SUMMAND_VALUES, along=None),
    result=RESULT_DTYPES,
    **CUMULATION,
)
def test_cumulation_in_a_dtype(run: Run, x: Array, **options: Any) -> Case | None:
    return _combination(run, x, options)


def _corrections(shape: Shape, axis: Any) -> dict[str, float]:
    count = lanes_shape(shape, None if axis is OMITTED else axis)[1]
    return {"one": 1, "zero": 0, "two": 2.0, "half": 0.5, "the count": count, "past the count": count + 1.5}


def _moment(name: str, x: Array, options: dict[str, Any]) -> tuple[Near, Near]:
    """What is required of a variance or its root, and what is recommended."""
    found = oracle.spread(to_lanes(x.data, options.get("axis")), options.get("correction", 0), name == "std")
    want, wrong, inaccurate = (arranged(part, x, options) for part in found)
    return Near(want, wrong), Near(want, inaccurate)


@check(
    ["std", "var"], clauses=[*USUAL, "no-axes", "accuracy", "fractional-correction", "no-degrees-of-freedom"]
)
@over(x=SUMMANDS, **REDUCTION, correction=keyword(_corrections))
def test_spread(run: Run, x: Array, **options: Any) -> Case:
    correction, (values, accuracy) = options.get("correction", 0), _moment(run.api.name, x, options)
    expect = {"values": values, "dtype": HasDtype(x.dtype), "shape": HasShape(values.want.shape)}
    if 0 < to_lanes(x.data, options.get("axis")).shape[1] <= correction and options.get("axis") != ():
        return Case(Call(run.api.name, x, **options), file_under("no-degrees-of-freedom", expect))
    clause = special_clause(x, options) or ("fractional-correction" if correction % 1 else None)
    advised = {"accuracy": accuracy} if values.want.size and not math.isnan(values.want.flat[0]) else {}
    return Case(Call(run.api.name, x, **options), file_under(clause, expect) | advised)


@check(["mean", "std", "var"], clauses=["integer-input"])
@over(x=arrays(dtypes("integral"), FEW_SHAPES.only("matrix"), SUMMAND_VALUES.only("distinct"), ["plain"]))
def test_integers_give_the_default_floating_dtype(run: Run, x: Array) -> Case:
    default = AllOf(HasDtype(run.default_dtype("real floating")), HasShape(()))
    return Case(Call(run.api.name, x), {"integer-input": IfAccepted(default)})


def is_not_finite(got: Any, positions: Any) -> str | None:
    finite = [i for i in positions if got.flat[i] - got.flat[i] == 0]
    return f"element {finite[0]} is {got.flat[finite[0]]}, though x holds an infinity" if finite else None


@check(["max", "mean", "min", "prod", "std", "sum", "var"], clauses=["nan", "infinite-input"])
@over(has_an_answer, lambda axis: axis != (), x=NON_FINITE, **REDUCTION)
def test_nan_propagates(run: Run, x: Array, **options: Any) -> Case | None:
    name, lanes = run.api.name, to_lanes(x.data, options.get("axis"))
    call, has_nan = Call(name, x, **options), bool((lanes != lanes).any())
    if name in ("prod", "sum") or (has_nan and name == "mean"):
        return _combination(run, x, options, "nan")
    if name in ("max", "min"):
        want = arranged(oracle.results(name, lanes), x, options)
        return Case(call, {"nan": Equals(want, signed_zeros=False)})
    # An infinity makes a moment infinite or NaN, depending on the algorithm.
    infinite = (abs(lanes) == math.inf).any(1).nonzero()[0].tolist()
    rule: Expectation = Obeys(is_not_finite, positions=infinite)
    return Case(call, {"nan": _moment(name, x, options)[0]} if has_nan else {"infinite-input": rule})


@check(oracle.STEPS, clauses=["nan"])
@over(needs_no_axis, x=NON_FINITE, **CUMULATION)
def test_nan_persists(run: Run, x: Array, **options: Any) -> Case | None:
    return _combination(run, x, options, "nan")
