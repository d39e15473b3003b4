"""`take` and `take_along_axis`."""

from typing import Any

from ..api import (
    SHAPES,
    Array,
    Call,
    Case,
    Raises,
    Run,
    arrays,
    axes,
    check,
    choice,
    dt,
    dtypes,
    exactly,
    file_under,
    filled,
    keyword,
    over,
)
from ..inputs.arrays import Shape
from ..inputs.lanes import with_side
from ..inputs.layouts import AnyLayout
from ..oracle.indexing import along_axis
from ..spaces import keys, moving
from ..spaces.values import MOVED_VALUES
from .reducing import needs_no_axis

INDEXED = arrays(shape=SHAPES.such_that(bool), values=MOVED_VALUES.only("distinct", "extremes"))
INDICES: dict[str, Any] = {"order": keys.INDEX_ORDERS, "view": keys.operand_layouts}


def index_array(run: Run, order: keys.Order, shape: Shape, side: int, axis: int = 0, seed: int = 0) -> Array:
    return keys.held_in(run.default_dtype("indexing"), keys.indices(order, shape, side, axis, seed))


def _selection(run: Run, x: Array, indices: Array, clause: str | None = None, **options: Any) -> Case:
    axis = -1 if options.get("axis") is None else options["axis"]
    spread = indices.data.astype("int64")
    if run.api.name == "take":
        spread = spread.reshape(with_side((1,) * len(x.shape), axis, spread.size))
    want = x.data.reshape(-1)[along_axis(x.shape, spread, axis)]
    if not clause and (spread < 0).any():
        clause = "negative-indices"
    expect = file_under(clause or ("explicit-none" if None in options.values() else None), exactly(want))
    return Case(Call(run.api.name, x, indices, **options), expect)


@check("take", clauses=["values", "dtype", "shape", "negative-indices", "explicit-none"])
@over(needs_no_axis, x=INDEXED, axis=keyword(axes(none=True)), count=keys.INDEX_COUNTS, **INDICES)
def test_take(run: Run, x: Array, count: int, order: keys.Order, view: AnyLayout, **options: Any) -> Case:
    indices = index_array(run, order, (count,), x.shape[options.get("axis") or 0])
    return _selection(run, x, indices.viewed(view), **options)


@check("take_along_axis", clauses=["values", "dtype", "shape", "negative-indices"])
@over(x=INDEXED, axis=keyword(axes()), count=keys.INDEX_COUNTS, **INDICES)
def test_take_along_axis(run: Run, x: Array, count: int, order: Any, view: AnyLayout, **options: Any) -> Case:
    axis = options.get("axis", -1)
    indices = index_array(run, order, with_side(x.shape, axis, count), x.shape[axis], axis)
    return _selection(run, x, indices.viewed(view), **options)


@check("take", clauses=["index-dtypes"])
@over(
    x=moving.few_arrays("long", "matrix", "past 2**16", dtype=dtypes("integral")),
    signed=choice([True, False]),
)
def test_index_dtypes(run: Run, dtype: str, shape: Shape, signed: bool) -> Case:
    least, greatest = dt.bounds(dtype)
    reach = min(greatest + 1, shape[-1])  # the axis is longer than the smallest dtypes can count
    indices = keys.scattered(
        (1, 7), reach, 0, -reach * bool(signed and least and run.has("negative-indices"))
    )
    x = filled(run.dtypes("real")[-1], shape, moving.DISTINCT)
    return _selection(run, x, keys.held_in(dtype, indices[0]), "index-dtypes", axis=len(shape) - 1)


@check("take_along_axis", clauses=["broadcasting"])
@over(
    x=moving.few_arrays("rank 3", "rows past 2**12"),
    axis=axes(),
    narrow=choice(["x and indices", "x", "indices"]),
)
def test_indices_are_broadcast(run: Run, dtype: str, shape: Shape, axis: int, narrow: str) -> Case:
    sides, names = {"x": list(shape), "indices": list(with_side(shape, axis, 5))}, narrow.split(" and ")
    for turn in range(1, len(shape)):
        sides[names[turn % len(names)]][(axis + turn) % len(shape)] = 1
    indices = index_array(run, keys.scattered, tuple(sides["indices"]), shape[axis], axis)
    return _selection(
        run, filled(dtype, tuple(sides["x"]), moving.DISTINCT), indices, "broadcasting", axis=axis
    )


BAD_AXES = {
    "take": keyword([None]),
    "take_along_axis": keyword(lambda shape: {"above": len(shape), "below": -len(shape) - 1}).without(
        "omitted"
    ),
}


@check(BAD_AXES, clauses=["axis-required", "invalid-axis"], implicit=False)
@over(
    x=moving.few_arrays("matrix", "rank 3", dtype=moving.last_real), axis=lambda run: BAD_AXES[run.api.name]
)
def test_bad_axis_is_refused(run: Run, x: Array, **options: Any) -> Case:
    shape, clause = ((2,), "axis-required") if run.api.name == "take" else (x.shape, "invalid-axis")
    call = Call(run.api.name, x, index_array(run, keys.scattered, shape, 1), **options)
    return Case(call, {clause: Raises()}, ())
