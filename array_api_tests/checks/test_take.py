"""`take` and `take_along_axis`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from hypothesis import strategies as st

from ..api import ARRAYS, AllOf, Array, Blueprint, Call, Case, Raises, Run, check, exactly, grid
from ..cases import keys, strategies
from ..cases.arrays import VIEWS, Data, Shape
from ..cases.dtypes import bounds
from ..engine.expectations import Expectation
from ..oracle.indexing import along_axis
from .sparing import drawn, explore_precision, leading, spread

OMITTED = "omitted"
EDGES, VECTOR, MATRIX, CUBE = ARRAYS[0], Blueprint((5,)), Blueprint((3, 4)), Blueprint((2, 3, 4))
HIGH, LONG = Blueprint((2, 1, 3, 1, 2)), Blueprint((1031,))
Axis = int | str | None


def _lines(array: Blueprint, *axes: Axis, count: int = 5, **others: Any) -> list[Mapping[str, Any]]:
    return [{"array": array, "axis": axis, "count": count, **others} for axis in axes]


# `count` is the number of indices along the axis.
SWEEP = [
    *_lines(EDGES, 0, count=40),
    *_lines(CUBE, -2),
    *_lines(VECTOR, OMITTED, count=7),
    *_lines(MATRIX, 1, count=0),
    *_lines(CUBE, 0, 1, 2, -1, -3),
    *_lines(VECTOR, 0, -1, count=3),
    *_lines(VECTOR, OMITTED, 0, count=0),
    *_lines(MATRIX, 0, -1, count=1),
    *_lines(Blueprint((3, 3, 3)), 0, 1, -1, count=3),
    *_lines(Blueprint((1,)), OMITTED),
    *_lines(Blueprint((0,)), 0, count=0),
    *_lines(Blueprint((2, 0, 3)), 0, -1),
    *_lines(HIGH, 2, -5, -1),
    *_lines(LONG, OMITTED, count=1031),
    *(each for layout in VIEWS for each in _lines(Blueprint((3, 4), layout), 1, index_layout="strided")),
]


def _judged(expect: dict[str, Expectation], clause: str | None) -> dict[str, Expectation]:
    return {clause: AllOf(*expect.values())} if clause else expect


def _selection(run: Run, x: Array, indices: Array, axis: Axis, clause: str | None) -> Case:
    number = axis if isinstance(axis, int) else -1
    spread_out = indices.data.astype("int64")
    if run.api.name == "take":
        spread_out = spread_out.reshape(
            [-1 if each == number % len(x.shape) else 1 for each in range(len(x.shape))]
        )
    want = x.data.reshape(-1)[along_axis(x.shape, spread_out, number)]
    call = Call(run.api.name, x, indices, **({} if axis == OMITTED else {"axis": axis}))
    return Case(call, _judged(exactly(want), clause))


def _indices(run: Run, shape: Shape, axis: Axis, count: int, negative: bool = False) -> Data:
    number = axis if isinstance(axis, int) else -1
    sides = list(shape)
    sides[number] = count
    return keys.indices(
        (count,) if run.api.name == "take" else tuple(sides), shape[number], negative=negative
    )


@st.composite
def _draw(draw: st.DrawFn) -> Mapping[str, Any]:
    array = draw(strategies.arrays(strategies.small_shapes(min_rank=1)))
    axis = draw(strategies.axes(len(array.shape)))
    return {"array": array, "axis": axis, "count": draw(st.integers(0, 6 if array.shape[axis] else 0))}


@check(["take", "take_along_axis"], clauses=["values", "dtype", "shape", "negative-indices", "explicit-none"])
def test_take(run: Run) -> None:
    def case(
        dtype: str,
        array: Blueprint,
        axis: Axis,
        count: int,
        index_layout: str = "plain",
        negative: bool = False,
    ) -> Case:
        indices = _indices(run, array.shape, axis, count, negative).astype(run.default_dtype("indexing"))
        clause = "negative-indices" if negative else "explicit-none" if axis is None else None
        return _selection(run, array.of(dtype), Array(indices).viewed(index_layout), axis, clause)

    own = (
        _lines(VECTOR, None) if run.api.name == "take" else [*_lines(CUBE, OMITTED), *_lines(MATRIX, OMITTED)]
    )
    run.explore(case, run.dtypes(), [*leading(run, SWEEP, 4), *leading(run, own, 1)], drawn(run, _draw))
    explore_precision(run, case, SWEEP)
    if run.has("negative-indices"):
        sweep = [
            *_lines(CUBE, -2, 0, 2),
            *_lines(VECTOR, OMITTED),
            *_lines(HIGH, 2),
            *_lines(LONG, 0, count=40),
        ]
        sweep = [{**each, "negative": True} for each in leading(run, sweep, 1)]
        run.explore(case, spread(run, run.dtypes(), 1), sweep)


@check("take", clauses=["index-dtypes"])
def test_index_dtypes(run: Run) -> None:
    def case(index_dtype: str, negative: bool, array: Blueprint = LONG) -> Case | None:
        least, greatest = bounds(index_dtype)
        if negative and not (least and run.has("negative-indices")):
            return None
        # The axis is longer than the smallest dtypes can count.
        indices = keys.indices((5,), min(greatest + 1, array.shape[-1]), negative=negative).astype(
            index_dtype
        )
        return _selection(
            run, array.of(run.dtypes("real")[-1]), Array(indices), len(array.shape) - 1, "index-dtypes"
        )

    sweep = grid(negative=[False, True], array=leading(run, [LONG, MATRIX], 1))
    run.explore(case, run.dtypes("integral"), sweep, every=True)


@check("take_along_axis", clauses=["broadcasting"])
def test_indices_are_broadcast(run: Run) -> None:
    def case(dtype: str, shape: Shape, sides: Shape, axis: int) -> Case:
        indices = keys.indices(sides, shape[axis]).astype(run.default_dtype("indexing"))
        return _selection(run, Blueprint(shape).of(dtype), Array(indices), axis, "broadcasting")

    ways = [((2, 1, 4), (1, 3, 5), -1), ((3, 4), (5, 1), 0), ((1, 4), (3, 2), 1), ((2, 3, 4), (1, 2, 1), 1)]
    sweep = [{"shape": shape, "sides": sides, "axis": axis} for shape, sides, axis in ways]
    run.explore(case, spread(run, run.dtypes(), 1), leading(run, sweep, 2))


@check(["take", "take_along_axis"], clauses=["axis-required", "invalid-axis"], implicit=False)
def test_bad_axis_is_refused(run: Run) -> None:
    def case(dtype: str, array: Blueprint, keywords: dict[str, int | None]) -> Case:
        shape = (2,) if run.api.name == "take" else array.shape
        indices = Array(np.zeros(shape, run.default_dtype("indexing")))
        clause = "axis-required" if run.api.name == "take" else "invalid-axis"
        return Case(Call(run.api.name, array.of(dtype), indices, **keywords), {clause: Raises()}, ())

    if run.api.name == "take":
        sweep = grid(array=[MATRIX], keywords=[{}, {"axis": None}])
    else:
        ranks = [(array, len(array.shape)) for array in (VECTOR, CUBE)]
        sweep = [{"array": array, "keywords": {"axis": axis}} for array, n in ranks for axis in (n, -n - 1)]
    run.explore(case, run.dtypes("real")[-1:], sweep)
