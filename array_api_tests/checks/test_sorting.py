"""`sort` and `argsort`: order, stability, and what is left open about NaN and the zeros."""

from typing import Any

from ..api import (
    Array,
    Call,
    Case,
    HasDtype,
    HasShape,
    Independent,
    Obeys,
    Run,
    arrays,
    axes,
    check,
    dtypes,
    exactly,
    file_under,
    flag,
    keyword,
    over,
    swept,
)
from ..expectations.basic import AllOf, Expectation
from ..expectations.script import Script
from ..inputs.lanes import from_lanes, to_lanes
from ..inputs.ordinary import are_ordinary
from ..oracle import ordering as oracle
from ..results.kinds import OF_SIGN
from ..spaces import orders
from .reducing import USUAL, special_clause

_SHORT = 40
SORTS = ["argsort", "sort"]
ORDER = {"axis": keyword(axes()), "descending": flag(), "stable": flag()}
FEW = orders.SORTED_SHAPES.only(
    "rows of 40", "vector", "one element", "long", "past 2**12", "past 2**16"
).such_that(all)
IN_ORDER = orders.COMPARED_VALUES.only(
    "ascending", "descending", "constant", "nearly sorted", "falling steps"
)


class _OfSigns(Obeys):
    difference = OF_SIGN


class _IsStable(Obeys):
    def assertion(self, script: Script) -> str:
        """A short vector of ordinary numbers has just one right answer, which is shorter than the rule."""
        x = self.values["x"]
        if x.ndim != 1 or x.size > _SHORT or not are_ordinary(x).all():
            return super().assertion(script)
        want = sorted(range(x.size), key=x.tolist().__getitem__, reverse=self.values["descending"])
        return f"got = {script.host('out')}.tolist()\nassert got == {want}, got"


def _order(options: dict[str, Any]) -> dict[str, Any]:
    return {"axis": options.get("axis", -1), "descending": options.get("descending", False)}


@check(SORTS, clauses=[*USUAL, "stable", "descending"])
@over(x=arrays(shape=orders.SORTED_SHAPES, values=swept(orders.COMPARED_VALUES), along=-1), **ORDER)
def test_sort(run: Run, x: Array, **options: Any) -> Case:
    order = _order(options)
    if run.api.name == "sort":
        lanes = oracle.sorted_lanes(to_lanes(x.data, order["axis"]))
        expect = exactly(from_lanes(lanes[:, :: -1 if order["descending"] else 1], x.shape, order["axis"]))
    else:
        expect = {"values": Obeys(oracle.sorts_indices, x=x.data, stable=False, **order)}
        expect |= {"dtype": HasDtype(run.default_dtype("indexing")), "shape": HasShape(x.shape)}
        if options.get("stable", True):
            expect["stable"] = _IsStable(oracle.sorts_indices, x=x.data, stable=True, **order)
    clause = "descending" if "descending" in options else special_clause(x, options)
    return Case(Call(run.api.name, x, **options), file_under(clause, expect))


@check(SORTS, clauses=["unordered-values", "descending", "stable", "stable-zeros", "order-across-nan"])
@over(
    x=arrays(dtypes("real floating"), FEW, orders.UNORDERED_VALUES, ["plain", "strided"], along=-1), **ORDER
)
def test_nan_and_signed_zeros(run: Run, x: Array, **options: Any) -> Case:
    order, stable = _order(options), options.get("stable", True)
    if run.api.name == "sort":
        signs = [_OfSigns(oracle.keeps_signs_of_zeros, x=x.data, axis=order["axis"])] if stable else []
        right, indexed = AllOf(Obeys(oracle.sorts_values, x=x.data, **order), *signs), None
    else:
        is_judged_here = stable and "descending" in options  # else stability has its own clause
        right, indexed = AllOf(Obeys(oracle.sorts_indices, x=x.data, stable=is_judged_here, **order)), x.data
    clause = "descending" if "descending" in options else "unordered-values"
    expect: dict[str, Expectation] = {clause: right}
    if stable and indexed is not None and clause != "descending":
        expect["stable"] = _IsStable(oracle.sorts_indices, x=x.data, stable=True, **order)
    expect["order-across-nan"] = Obeys(oracle.is_ordered_across_nan, x=indexed, **order)
    expect |= {"stable-zeros": _OfSigns(oracle.keeps_zeros_in_order, x=x.data, **order)} if stable else {}
    return Case(Call(run.api.name, x, **options), expect)


@check("sort", clauses=["copy"])
@over(x=arrays(shape=FEW, values=IN_ORDER, layouts=["plain"]))
def test_sort_copies(run: Run, x: Array) -> Case:
    return Case(Call("sort", x), {"copy": Independent()})
