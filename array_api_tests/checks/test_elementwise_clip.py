"""The ways to give `clip` its bounds. With both as positional arrays, it is judged like its neighbours."""

import math
from typing import Any

import numpy as np

from ..api import Array, Call, Case, Equals, Run, check, choice, over
from ..inputs import arrangements as arr
from ..inputs.arrays import Shape
from ..inputs.data import cycled
from ..inputs.operands import beside_a_scalar
from ..oracle import tables
from ..oracle.elementwise import function_of
from ..spaces import operands as op
from .elementwise_cases import Spelling, arranged, case_of, cycling, forms

WAYS = choice(["keyword", "position", "omitted", "None", "None by position"])
_GIVEN = ("keyword", "position")


def _spelling(run: Run, **ways: str) -> Spelling:
    """The call, with the function that it comes to."""
    given = [name for name, way in ways.items() if way in _GIVEN]
    function = {"min max": "clip", "min": "maximum", "max": "minimum", "": "positive"}[" ".join(given)]

    def call(x: Array, *bounds: Any) -> Call:
        values = {name: None for name in ways if ways[name] != "omitted"} | dict(
            zip(given, bounds, strict=True)
        )
        positional = [values.pop(name) for name in ways if "position" in ways[name]]
        return Call("clip", x, *positional, **values)

    return Spelling(function_of(run.spec.apis[function]), call)


@check("clip", clauses=["values", "dtype", "one-bound", "min-by-position", "no-bounds"])
@over(
    op.has_room,
    lambda min, max: "position" in min or "position" not in max,
    dtype=op.some_dtypes(),
    min=WAYS,
    max=WAYS,
    shape=op.OPERATOR_SHAPES,
    form=forms("distinct arrays", "0-d second", "row second"),
)
def test_array_bounds(run: Run, dtype: str, min: str, max: str, shape: Shape, form: arr.Form) -> Case | None:
    by, how = _spelling(run, min=min, max=max), arr.Arrangement(shape, form)
    count = by.function.operands
    clause = ("no-bounds", "one-bound", "values")[count - 1]
    clause = "min-by-position" if "position" in min and "position" not in max else clause
    values = op.EVERYDAY if form.broadcasts or count == 1 else op.WHOLE_RANGE
    filed = (dtype,) * (1 if clause == "no-bounds" else 3)
    return case_of(run, arranged(by.function, (dtype,) * count, dtype, values, how), clause, by, filed)


@check("clip", clauses=["dtype", "scalars", "scalars-extreme", "scalars-special-cases"])
@over(
    lambda min, max: ("position" in min) == ("position" in max) and (min in _GIVEN or max in _GIVEN),
    lambda min, max, as_array: not as_array or (min in _GIVEN and max in _GIVEN),
    dtype=op.some_dtypes(),
    min=WAYS,
    max=WAYS,
    limits=op.SCALAR_BOUNDS,
    shape=op.ROOMY_SHAPES,
    as_array=choice({"neither": 0, "min": 1, "max": 2}),
)
def test_scalar_bounds(
    run: Run, dtype: str, min: str, max: str, limits: Any, shape: Shape, as_array: int
) -> Case | None:
    by, (kind, *both) = _spelling(run, min=min, max=max), limits
    bounds = [bound for bound, way in zip(both, (min, max), strict=True) if way in _GIVEN]
    if kind == "special-cases":
        nan = np.full(shape, math.nan, dtype)
        x = cycled(beside_a_scalar(dtype), shape) if any(map(math.isnan, bounds)) else nan
        return Case(by.call(Array(x), *bounds), {"scalars-special-cases": Equals(nan)})
    table = tables.with_scalars(by.function, dtype, None, *bounds)
    how = arr.Arrangement(
        shape, scalars=(None, *(None if i == as_array else x for i, x in enumerate(bounds, 1)))
    )
    return case_of(run, cycling(table, table.binding, how), "scalars-extreme" if kind else "scalars", by)
