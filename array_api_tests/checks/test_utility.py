"""`all`, `any` and `diff`."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..api import (
    SHAPES,
    Array,
    Call,
    Case,
    Equals,
    HasDtype,
    HasShape,
    Near,
    Run,
    arrays,
    axes,
    check,
    choice,
    dt,
    dtypes,
    exactly,
    file_under,
    keyword,
    one_array,
    over,
    swept,
)
from ..inputs.lanes import from_lanes, to_lanes, with_side
from ..oracle.reductions import differences, results
from ..spaces import magnitudes, orders
from ..spaces.values import Pattern
from . import diff_inputs as differencing
from .reducing import REDUCTION, USUAL, arranged, special_clause

ENDS, SMALL = ["prepend", "append"], differencing.VALUES.only("small")
# With this the plainest call has an end, which then meets every magnitude too.
LONG_END = replace(differencing.LENGTHS.only("longer than x", "omitted"), draw=None)
SWEPT_MATRIX = arrays(shape=replace(SHAPES.only("matrix"), draw=None), values=swept(SMALL), layouts=["plain"])
# The plainest point has one lane, so it must be one in which every element counts.
TRUTHS = {
    "all": swept(orders.starting_with(orders.TRUTH_VALUES, "all true")),
    "any": swept(orders.starting_with(orders.TRUTH_VALUES, "true last"), magnitudes.BY_SIGN_AND_DECADE),
}


@check(TRUTHS, clauses=[*USUAL, "no-axes"])
@over(x=arrays(values=lambda run: TRUTHS[run.api.name], along=None), **REDUCTION)
def test_truth(run: Run, x: Array, **options: Any) -> Case:
    want = arranged(results(run.api.name, to_lanes(x.data, options.get("axis")) != 0), x, options)
    return Case(Call(run.api.name, x, **options), file_under(special_clause(x, options), exactly(want)))


@check(TRUTHS, clauses=["no-axes"])
@over(x=one_array(dtypes("float64", "int64", "complex128"), orders.TRUTH_VALUES))
def test_no_axes_only_converts(run: Run, x: Array) -> Case:
    return Case(Call(run.api.name, x, axis=()), file_under("no-axes", exactly(x.data != 0)))


@check("diff", clauses=[*USUAL, "order-zero"])
@over(
    differencing.can_keep_rising,
    x=arrays(shape=SHAPES.such_that(bool), values=swept(differencing.VALUES)),
    axis=keyword(axes()),
    n=differencing.ORDERS,
    prepend=differencing.LENGTHS,
    append=differencing.LENGTHS,
)
def test_diff(run: Run, x: Array, values: Pattern, **options: Any) -> Case | None:
    return _diff(x, values, options)


def _diff(x: Array, values: Pattern, options: dict[str, Any]) -> Case | None:
    axis, n = options.get("axis", -1), options.get("n", 1)
    if n > x.shape[axis] + options.get("prepend", 0) + options.get("append", 0):
        return None
    before, x, after = differencing.operands(x, values, options)
    options |= {name: end for name, end in zip(ENDS, (before, after), strict=True) if name in options}
    found = differences(np.concatenate([to_lanes(each.data, axis) for each in (before, x, after)], 1), n)
    want, tolerance = (from_lanes(part, with_side(x.shape, axis, part.shape[1]), axis) for part in found)
    expect = {"values": Near(want, tolerance) if dt.is_floating(x.dtype) else Equals(want)}
    clause = "order-zero" if n == 0 else "empty" if 0 in (*x.shape, *want.shape) else None
    # The dtype is only recommended, so it is never recorded under another clause.
    required = file_under(clause, {**expect, "shape": HasShape(want.shape)})
    return Case(Call("diff", x, **options), required | {"dtype": HasDtype(x.dtype)})


@check("diff", clauses=["values", "dtype", "shape"])
@over(x=SWEPT_MATRIX, prepend=LONG_END)
def test_prepended_magnitudes(run: Run, x: Array, values: Pattern, **options: int) -> Case | None:
    return _diff(x, values, options)


@check("diff", clauses=["values", "dtype", "shape"])
@over(x=SWEPT_MATRIX, append=LONG_END)
def test_appended_magnitudes(run: Run, x: Array, values: Pattern, **options: int) -> Case | None:
    return _diff(x, values, options)


@check("diff", clauses=["order-zero", "dtype"])
@over(x=one_array(values=SMALL), prepend=differencing.LENGTHS, append=differencing.LENGTHS)
def test_order_zero_still_joins(run: Run, x: Array, values: Pattern, **options: int) -> Case:
    return test_diff.function(run, x, values, n=0, **options)  # type: ignore[no-any-return]


@check("diff", clauses=["explicit-none"])
@over(x=one_array(values=SMALL), given=choice({"both": ENDS, "prepend": ENDS[:1], "append": ENDS[1:]}))
def test_diff_with_none(run: Run, x: Array, values: Pattern, given: list[str]) -> Case:
    x = differencing.operands(x, values, {})[1]
    want = Equals(differences(x.data, 1)[0], signed_zeros=False)
    return Case(Call("diff", x, **dict.fromkeys(given)), {"explicit-none": want})
