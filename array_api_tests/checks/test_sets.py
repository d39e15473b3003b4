"""The `unique_*` functions, whose elements may come in any order, and `isin`."""

from typing import Any

import numpy as np

from ..api import (
    ELEMENT_SHAPES,
    SHAPES,
    AllOf,
    Array,
    Call,
    Case,
    HasDtype,
    HasShape,
    Obeys,
    Run,
    arrays,
    check,
    choice,
    dtypes,
    exactly,
    file_under,
    flag,
    over,
    swept,
)
from ..expectations.basic import Expectation, HasType
from ..oracle.ordering import are_members, describes_set, distinct_numbers, miscounts
from ..spaces import orders
from .reducing import USUAL, special_clause

UNIQUE = ["unique_all", "unique_counts", "unique_inverse", "unique_values"]
FEW = SHAPES.only("matrix", "long", "past 2**12")


def _parts(run: Run) -> dict[str, str]:
    """The source of each array of the result, by the name of its field."""
    if not run.has("fields"):
        return {"values": "out"}
    return {name: f"out[{index}]" for index, name in enumerate(run.api.clauses["fields"].facts["names"])}


def _described(run: Run, x: Array, **leeway: Any) -> Expectation:
    parts = _parts(run)
    return Obeys(describes_set, list(parts.values()), names=list(parts), x=x.data, **leeway)


@check(UNIQUE, clauses=[*USUAL, "fields", "counts-order", "zero-dimensional"])
@over(x=arrays(values=swept(orders.COMPARED_VALUES)))
def test_unique(run: Run, x: Array) -> Case:
    parts, index, distinct = _parts(run), run.default_dtype("indexing"), distinct_numbers(x.data).shape
    expect = {
        "values": _described(run, x, paired=False),
        "dtype": AllOf(*(HasDtype(x.dtype if n == "values" else index, of) for n, of in parts.items())),
        "shape": AllOf(*(HasShape(x.shape if "inverse" in n else distinct, of) for n, of in parts.items())),
    }
    if run.has("fields"):
        named = " and ".join(f"out.{name} is {part}" for name, part in parts.items())
        expect["fields"] = HasType(
            f"isinstance(out, tuple) and len(out) == {len(parts)} and {named}", "type(out)"
        )
    if run.has("counts-order"):
        expect["counts-order"] = Obeys(miscounts, [parts["values"], parts["counts"]], x=x.data)
    clause = special_clause(x, {}) if x.shape else "zero-dimensional"
    return Case(Call(run.api.name, x), file_under(clause, expect))


@check(UNIQUE, clauses=["values", "nan-distinct", "zeros-merged"])
@over(x=arrays(dtypes("floating"), FEW, orders.UNEQUAL_VALUES, ["plain"]))
def test_nan_and_signed_zeros(run: Run, x: Array) -> Case:
    """How these are grouped is only recommended, so the `values` clause leaves it open."""
    clause, excused = ("nan-distinct", "nan") if (x.data != x.data).any() else ("zeros-merged", "zero")
    paired = run.has("counts-order")
    required = _described(run, x, excused=excused, paired=paired)
    return Case(Call(run.api.name, x), {"values": required, clause: _described(run, x, paired=paired)})


def _isin(
    x1: Any, x2: Any, clause: str | None, options: dict[str, bool], promoted: str | None = None
) -> Case:
    dtype = promoted or (x1.dtype if isinstance(x1, Array) else x2.dtype)
    found = are_members(*(np.asarray(x.data if isinstance(x, Array) else x, dtype) for x in (x1, x2)))
    expect = exactly(np.asarray(found != options.get("invert", False)))
    return Case(
        Call("isin", x1, x2, **options), file_under("invert" if options.get("invert") else clause, expect)
    )


@check("isin", clauses=[*USUAL, "invert"])
@over(
    x1=arrays(shape=ELEMENT_SHAPES, values=swept(orders.QUERY_VALUES)),
    x2=arrays("dtype", orders.TABLE_SHAPES, swept(orders.TABLE_VALUES)),
    invert=flag(),
)
def test_isin(run: Run, x1: Array, x2: Array, **options: bool) -> Case:
    return _isin(x1, x2, special_clause(x1, {}) or special_clause(x2, {}), options)


@check("isin", clauses=["promotion"])
@over(x1=orders.few_queries(), x2=orders.few_tables(orders.promoting))
def test_isin_promotes(run: Run, x1: Array, x2: Array) -> Case:
    return _isin(x1, x2, "promotion", {}, run.spec.promote(x1.dtype, x2.dtype))


@check("isin", clauses=["scalars", "invert"])
@over(x=orders.few_queries(), scalar=orders.EXACT_SCALARS, place=choice(["x1", "x2"]), invert=flag())
def test_isin_with_a_scalar(run: Run, x: Array, scalar: int, place: str, **options: bool) -> Case:
    return _isin(scalar, x, "scalars", options) if place == "x1" else _isin(x, scalar, "scalars", options)
