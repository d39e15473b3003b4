"""`sort` and `argsort`: order, stability, and what is left open about NaN and the zeros."""

import math
from typing import Any

import numpy as np

from ..api import Array, Call, Case, Equals, HasDtype, HasShape, Independent, Obeys, Run, check, grid
from ..cases.arrays import Data, Shape
from ..cases.fills import neighbours, numbered, presorted, spread, sprinkled, tied
from ..cases.lanes import Sample, from_lanes, to_lanes
from ..engine.expectations import Expectation
from ..oracle.ordering import is_ordered_across_nan, keeps_zeros_in_order, sorts_indices, sorts_values
from .survey import (
    LONG,
    MATRIX,
    USUAL,
    VAST,
    VECTOR,
    Given,
    explore_unless_lean,
    filed,
    given,
    inner_axis,
    row,
    single_axes,
    special_clause,
    survey,
)

SORTS = ["argsort", "sort"]
# Lanes too long for insertion sort, which is stable by accident.
FIRST = Sample((2, 40, 2), fill=neighbours)
ORDERS: list[dict[str, bool]] = [
    {},
    {"descending": True},
    {"stable": False},
    {"descending": True, "stable": False},
    {"descending": False, "stable": True},
]


def _sorts(shape: Shape) -> list[Given]:
    if not shape:
        return []
    calls = [given(axis=inner_axis(shape), descending=True, stable=True), *(given(**o) for o in ORDERS)]
    return calls + [given(axis=axis, **ORDERS[axis % 5]) for axis in single_axes(len(shape))]


def _settings(options: dict[str, Any]) -> dict[str, Any]:
    return {"axis": -1, "descending": False, "stable": True} | options


def _stable_order(x: Data, axis: int, descending: bool) -> tuple[Data, Data]:
    """The indices of a stable sort, and the sorted values."""
    lanes = to_lanes(x, axis)
    orders = [sorted(range(len(lane)), key=lane.__getitem__, reverse=descending) for lane in lanes.tolist()]
    indices = np.array(orders, "int64").reshape(lanes.shape)
    values = lanes[np.arange(len(lanes))[:, None], indices]
    return from_lanes(indices, x.shape, axis), from_lanes(values, x.shape, axis)


@check(SORTS, clauses=[*USUAL, "stable", "descending"])
def test_sort(run: Run) -> None:
    name = run.api.name

    def case(dtype: str, array: Sample, args: tuple[()], options: dict[str, Any]) -> Case:
        settings = _settings(options)
        x = array.of(dtype, spread, settings["axis"])
        indices, values = _stable_order(x.data, settings["axis"], settings["descending"])
        expect: dict[str, Expectation] = {"values": Equals(values), "dtype": HasDtype(dtype)}
        if name == "argsort":
            expect["values"] = Obeys(sorts_indices, x=x.data, **_settings(options | {"stable": False}))
            expect["dtype"] = HasDtype(run.default_dtype("indexing"))
            expect |= {"stable": Equals(indices)} if settings["stable"] else {}
        expect["shape"] = HasShape(x.shape)
        clause = "descending" if "descending" in options else special_clause({}, x)
        return filed(Call(name, x, **options), expect, clause)

    ties = [Sample(LONG, fill=tied), Sample(MATRIX, fill=tied), Sample((2, 67), fill=neighbours, seed=1)]
    survey(run, case, _sorts, FIRST, [row(array, **order) for array in ties for order in ORDERS[:4]])
    if not run.lean:
        run.explore(case, run.dtypes(), [row(FIRST, axis=1), row((2, 0, 3), axis=1)])
    in_order = [row(Sample((20,), fill=presorted, seed=seed), **o) for seed in (0, 1) for o in ORDERS[:2]]
    explore_unless_lean(run, case, run.dtypes("int32"), row(VAST), *in_order)


def _unordered(dtype: str, shape: tuple[int, int], seed: int) -> Data:
    nan, inf = math.nan, math.inf
    groups = [[0.0, -0.0, -0.0, 0.0], [nan], [-0.0, 0.0], [inf, nan, -inf, -nan], [0.0, nan, -0.0]]
    return sprinkled(dtype, shape, seed, groups)


@check(SORTS, clauses=["unordered-values", "descending", "stable-zeros", "order-across-nan"])
def test_nan_and_signed_zeros(run: Run) -> None:
    rule = sorts_values if run.api.name == "sort" else sorts_indices

    def case(dtype: str, array: Sample, options: dict[str, Any]) -> Case:
        x = array.of(dtype, _unordered, -1)
        clause = "descending" if "descending" in options else "unordered-values"
        settings = _settings(options)
        expect = {clause: Obeys(rule, x=x.data, **settings)}
        indexed = x.data if run.api.name == "argsort" else None
        expect["order-across-nan"] = Obeys(
            is_ordered_across_nan, descending=settings["descending"], x=indexed
        )
        if settings["stable"]:
            expect["stable-zeros"] = Obeys(keeps_zeros_in_order, x=x.data, descending=settings["descending"])
        return Case(Call(run.api.name, x, **options), expect)

    arrays = [Sample((5, 7)), Sample(VECTOR), Sample((2, 67))]
    sweep = grid(array=arrays[:1], options=ORDERS[:2]) if run.lean else grid(array=arrays, options=ORDERS[:4])
    run.explore(case, run.dtypes("real floating"), sweep)


@check("sort", clauses=["copy"])
def test_sort_copies(run: Run) -> None:
    def case(dtype: str, shape: Shape) -> Case:
        return Case(Call("sort", Array(numbered(dtype, shape, 0))), {"copy": Independent()})

    dtypes = run.dtypes("float32") if run.lean else run.dtypes()
    run.explore(case, dtypes, grid(shape=[VECTOR] if run.lean else [VECTOR, MATRIX, (1,), LONG]))
