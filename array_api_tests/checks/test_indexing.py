"""`x[key]` and `x[key] = value`."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..api import (
    PARTNER_SHAPES,
    SHAPES,
    AllOf,
    Array,
    Call,
    Case,
    Equals,
    HasDtype,
    HasShape,
    Holds,
    Raises,
    Run,
    arrays,
    check,
    choice,
    dtypes,
    filled,
    over,
    partner_dtypes,
)
from ..expectations.basic import Expectation, HasType
from ..inputs.arrays import Data, Shape, dtype_name
from ..inputs.layouts import AnyLayout
from ..oracle.indexing import clause_of, picked
from ..spaces import keys, moving
from ..spaces.values import MOVED_VALUES, Pattern
from .test_take import INDEXED, INDICES, index_array

BOUNDED = ["integers", "slices", "negative-steps", "stop-before-first", "dtype"]
BASIC = [*BOUNDED, "index-objects", "ellipsis", "zero-dimensional"]
MASKS = ["masks", "zero-dimensional-masks", "empty-masks", "dtype"]
REFUSALS = ["two-ellipses", "too-many-indices", "too-few-indices", "mask-rank", "mask-shape"]
READ, WRITTEN = replace(INDEXED, shape=SHAPES), replace(INDEXED, shape=SHAPES, writable=True)
KEY: dict[str, Any] = {"axis": keys.KEY_AXES, "part": keys.PARTS, "others": keys.OTHERS}
NARROWER = partner_dtypes(lambda run, a, b: b != a == run.spec.promote(a, b))
MASK = arrays(dtypes("bool"), keys.MASK_SHAPES, keys.MASK_VALUES)
TELLING_MASKS = keys.MASK_SHAPES.without(*keys.MASK_SHAPES.degenerate)


def _holds(want: Data, clause: str) -> dict[str, Expectation]:
    return {clause: AllOf(HasShape(want.shape), Equals(want)), "dtype": HasDtype(dtype_name(want))}


def _read(x: Array, key: Any) -> Case:
    want = np.array(x.data.reshape(-1)[picked(x.shape, key)])
    expect = _holds(want, clause_of(x.shape, key))
    if want.ndim == 0:
        expect["no-numpy-scalars"] = HasType("not isinstance(out, np.generic)", "type(out)")
    return Case(Call("__getitem__", x, keys.spelled(key)), expect, (x.dtype,))


def _written(x: Array, key: Any, value: Any, clause: str | None = None) -> Case:
    want = x.data.copy()
    want.reshape(-1)[picked(x.shape, key)] = value.data if isinstance(value, Array) else value
    call, names = (
        Call("__setitem__", x, keys.spelled(key), value),
        [x.dtype, getattr(value, "dtype", x.dtype)],
    )
    return Case(call, _holds(want, clause or clause_of(x.shape, key)), [*dict.fromkeys(names)])


def _new_values(x: Array, key: Any, values: Pattern = moving.DISTINCT) -> Array:
    """Values of the selection's shape that differ from those which they replace."""
    old = x.data.reshape(-1)[picked(x.shape, key)]
    return Array(np.array(~old)) if x.dtype == "bool" else filled(x.dtype, old.shape, values, seed=4)


@check("__getitem__", clauses=[*BASIC, "newaxis", "no-numpy-scalars"])
@over(x=READ, **KEY, newaxis=keys.new_axes)
def test_getitem(run: Run, x: Array, axis: int | None, part: Any, others: Any, newaxis: Shape) -> Case:
    return _read(x, keys.basic_key(x.shape, others, axis, part, newaxis))


@check("__setitem__", clauses=BASIC)
@over(x=WRITTEN, **KEY, new=MOVED_VALUES, view=keys.operand_layouts)
def test_setitem(
    run: Run, x: Array, axis: int | None, part: Any, others: Any, new: Any, view: AnyLayout
) -> Case:
    key = keys.basic_key(x.shape, others, axis, part)
    return _written(x, key, _new_values(x, key, new).viewed(view))


@check(["__getitem__", "__setitem__"], clauses=[*BOUNDED, "no-numpy-scalars"])
@over(x=moving.few_arrays("vector", dtype=moving.last_real), **keys.EVERY_INDEX)
def test_bounds(run: Run, x: Array, step: Any, start: int | None, stop: int | None) -> Case:
    key = start if step == "integer" else slice(start, stop, step)
    return _written(x, key, _new_values(x, key)) if run.api.mutates else _read(x, key)


@check("__getitem__", clauses=MASKS)
@over(x=READ, mask=MASK)
def test_mask_is_read(run: Run, x: Array, mask: Array) -> Case:
    return _read(x, mask)


@check("__setitem__", clauses=MASKS)
@over(x=WRITTEN, mask=MASK)
def test_mask_is_written(run: Run, x: Array, mask: Array) -> Case:
    """Many lazy libraries can only put one value through a mask, so an array of them has its own clause."""
    return _written(x, mask, np.zeros((), x.dtype).item())


@check("__setitem__", clauses=["values-by-mask", "dtype"])
@over(
    x=moving.few_arrays("matrix", "rank 3", "long", "past 32", "past 2**16", views=True),
    mask=replace(MASK, shape=TELLING_MASKS, layouts=["plain", "transposed"]),
    form=choice({"whole": slice(None), "one for all": 0}, role="shape"),
)
def test_values_are_written_by_mask(run: Run, x: Array, mask: Array, form: Any) -> Case:
    new = _new_values(x, mask).data
    return _written(x, mask, Array(np.array(new[form] if len(new) else new)), "values-by-mask")


@check("__getitem__", clauses=["integer-arrays", "zero-dimensional-integers", "dtype", "no-numpy-scalars"])
@over(x=INDEXED, form=moving.if_defined("integer-arrays", keys.INDEX_SHAPES), **INDICES)
def test_integer_arrays(run: Run, x: Array, form: list[Shape | None], order: Any, view: AnyLayout) -> Case:
    made = [index_array(run, order, shape or (), x.shape[a], seed=a) for a, shape in enumerate(form)]
    key = [int(each.data) if form[a] is None else each.viewed(view) for a, each in enumerate(made)]
    bare = len(form) == 1 and form != [(2, 3)]  # a vector meets a tuple of one too
    return _read(x, key[0] if bare else tuple(key))


@check("__getitem__", clauses=["iteration"])
@over(x=moving.few_arrays("vector", "empty vector", "one element", views=True, most=17))
def test_iteration(run: Run, x: Array) -> Case:
    count = len(x.data)
    # Without bounds checks, iteration might never end.
    call = Call("__getitem__", x).written(f"[item for _, item in zip(range({count + 1}), {{0}})]")
    items = [AllOf(HasDtype(x.dtype, f"out[{i}]"), Equals(x.data[i], f"out[{i}]")) for i in range(count)]
    return Case(call, {"iteration": AllOf(Holds(f"len(out) == {count}", "len(out)"), *items)})


@check(["__getitem__", "__setitem__"], clauses=[*REFUSALS, "unbroadcastable"], implicit=False)
@over(x=moving.few_arrays("matrix", "vector", "0-d", dtype=moving.last_real), invalid=keys.INVALID_KEYS)
def test_invalid_key_is_refused(run: Run, x: Array, invalid: tuple[str, Any]) -> Case:
    clause, key = invalid
    if clause == "unbroadcastable" and run.has(clause):
        key = tuple(index_array(run, keys.scattered, shape, 1) for shape in key)
    value = [1] if run.api.mutates else []
    valid = Call(run.api.name, x, Array(np.ones(x.shape, bool)), *value) if isinstance(key, Array) else None
    refused = Raises() if clause == "unbroadcastable" else Raises(IndexError, valid=valid)
    return Case(Call(run.api.name, x, key, *value), {clause: refused}, ())


@check("__setitem__", clauses=["scalars", "dtype"])
@over(
    x=moving.few_arrays("matrix", "0-d", "empty vector", "long", "past 32", "past 2**16", views=True),
    others=replace(keys.OTHERS.without("reversed"), draw=None),  # a refused key is for the clauses of keys
    value=keys.STORED_SCALARS,
)
def test_assigned_value_is_converted(run: Run, x: Array, others: Any, value: complex) -> Case:
    return _written(x, keys.basic_key(x.shape, others), value, "scalars")


@check("__setitem__", clauses=["broadcasting", "dtype"])
@over(
    x=moving.few_arrays("rank 3", "empty inner axis", "square past 2**16", views=True),
    others=keys.OTHERS.only("whole", "slices", "inner ellipsis", "reversed"),
    form=choice(["column", "0-d", "row", "one element"]),
)
def test_assigned_value_is_broadcast(run: Run, x: Array, others: Any, form: str) -> Case | None:
    key = keys.basic_key(x.shape, others)
    if clause_of(x.shape, key) == "stop-before-first":
        return None  # a refusal is for that clause
    shape = PARTNER_SHAPES.fitting({"shape": picked(x.shape, key).shape}).get(form, ())
    return _written(x, key, filled(x.dtype, shape, moving.DISTINCT, seed=4), "broadcasting")


@check("__setitem__", clauses=["promotion", "dtype"])
@over(x=moving.few_arrays("matrix", "0-d", "long"), source=moving.if_defined("promotion", NARROWER))
def test_assigned_value_is_promoted(run: Run, x: Array, source: str) -> Case:
    return _written(
        x, keys.basic_key(x.shape, "whole"), filled(source, x.shape, moving.EXTREMES), "promotion"
    )


@check("__setitem__", clauses=["keeps-shape"], implicit=False)
@over(x=moving.few_arrays("matrix", "one element", "0-d", dtype=moving.last_real))
def test_assignment_keeps_the_shape(run: Run, x: Array) -> Case:
    value = filled(x.dtype, {(): (1,), (1,): (5,)}.get(x.shape, (2, *x.shape)), moving.DISTINCT)
    return Case(Call("__setitem__", x, ..., value), {"keeps-shape": Raises(unless=HasShape(x.shape))})
