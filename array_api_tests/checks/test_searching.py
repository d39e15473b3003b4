"""The functions that find, count and choose elements."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from ..api import (
    ELEMENT_SHAPES,
    FEW_SHAPES,
    PARTNER_SHAPES,
    AllOf,
    Array,
    Call,
    Case,
    Equals,
    HasDtype,
    HasShape,
    Holds,
    Obeys,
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
    flag,
    keyword,
    over,
    partner_dtypes,
    swept,
)
from ..errors import Blocked
from ..expectations.basic import Expectation, HasType
from ..expectations.faults import Fault
from ..inputs.lanes import to_lanes
from ..oracle import movement
from ..oracle import ordering as oracle
from ..oracle.reductions import results
from ..spaces import magnitudes, orders
from ..spaces.values import MOVED_VALUES
from ..target.outcome import Outcome, Unreadable
from .reducing import REDUCTION, USUAL, arranged, has_an_answer, special_clause


@check(["argmax", "argmin"], clauses=USUAL)
@over(
    has_an_answer,
    x=arrays(values=swept(orders.COMPARED_VALUES, magnitudes.BY_SIGN_AND_DECADE), along=None),
    axis=keyword(axes(none=True)),
    keepdims=flag(),
)
def test_index_of_extreme(run: Run, x: Array, **options: Any) -> Case:
    found = oracle.first_extremes(run.api.name[3:], to_lanes(x.data, options.get("axis")))
    want = arranged(found.astype(run.default_dtype("indexing")), x, options)
    return Case(Call(run.api.name, x, **options), file_under(special_clause(x, options), exactly(want)))


@check("count_nonzero", clauses=[*USUAL, "no-axes"])
@over(x=arrays(values=swept(orders.TRUTH_VALUES), along=None), **REDUCTION)
def test_count_nonzero(run: Run, x: Array, **options: Any) -> Case:
    ones = (to_lanes(x.data, options.get("axis")) != 0).astype(run.default_dtype("indexing"))
    want = arranged(results("sum", ones), x, options)
    return Case(Call("count_nonzero", x, **options), file_under(special_clause(x, options), exactly(want)))


class _OfEachArray(AllOf):
    """The rows of one array are not the arrays of a sequence."""

    def fault(self, outcome: Outcome) -> Fault | None:
        if "out" in outcome.arrays():
            raise Blocked("nonzero/container", "fails because the result is one array")
        return super().fault(outcome)


@check("nonzero", clauses=[*USUAL, "container", "zero-dimensional"])
@over(x=arrays(values=swept(orders.TRUTH_VALUES)))
def test_nonzero(run: Run, x: Array) -> Case:
    if not x.shape:
        vector = Array(x.data.reshape(1))
        return Case(Call("nonzero", x), {"zero-dimensional": Raises(valid=Call("nonzero", vector))})
    index, count = run.default_dtype("indexing"), Holds(f"len(out) == {len(x.shape)}", "len(out)")
    parts = {f"out[{i}]": part.astype(index) for i, part in enumerate(oracle.nonzero_coordinates(x.data))}
    container = HasType(f"isinstance(out, {run.api.clauses['container'].facts['type']})", "type(out)")
    expect: dict[str, Expectation] = {
        "values": _OfEachArray(count, *(Equals(part, of) for of, part in parts.items())),
        "dtype": _OfEachArray(*(HasDtype(index, of) for of in parts)),
        "shape": _OfEachArray(count, *(HasShape(part.shape, of) for of, part in parts.items())),
    }
    if clause := special_clause(x, {}):
        return Case(Call("nonzero", x), {clause: AllOf(container, *expect.values())})
    return Case(Call("nonzero", x), expect | {"container": container})


CONDITIONS = orders.TRUTH_VALUES.only("mixed", "all true", "all false", "true last", "false last")
CHOICES = orders.starting_with(MOVED_VALUES, "extremes").without("mostly zero")
PLACES = choice({"x2": 1, "x1": -1})  # of the other operand
MATRIX, MATRIX_OR_0D = (replace(FEW_SHAPES.only("matrix", *more), draw=None) for more in ([], ["0-d"]))
EDGES = arrays(shape=MATRIX_OR_0D, values=CHOICES.only("extremes"), layouts=["plain"])
MASKS = arrays(orders.BOOLEAN, MATRIX, CONDITIONS.only("mixed", "all true", "all false"), ["plain"])


def _where(condition: Array, operands: list[Any], dtype: str, clause: str | None) -> Case:
    x1, x2 = (x.data if isinstance(x, Array) else np.array(x, dtype) for x in operands)
    want = movement.where(condition.data, x1, x2, dtype)
    clause = clause or (None if want.size else "empty")
    return Case(Call("where", condition, *operands), file_under(clause, exactly(want)))


@check("where", clauses=USUAL)
@over(
    orders.operands_broadcast,
    x=arrays(shape=ELEMENT_SHAPES, values=swept(CHOICES, magnitudes.AT_ONCE)),
    other=arrays(
        "dtype", PARTNER_SHAPES, swept(MOVED_VALUES.only("distinct", "extremes"), magnitudes.AT_ONCE)
    ),
    condition=arrays(orders.BOOLEAN, PARTNER_SHAPES, CONDITIONS),
    place=PLACES,
)
def test_where(run: Run, condition: Array, x: Array, other: Array, place: int) -> Case:
    return _where(condition, [x, other][::place], x.dtype, None)


@check("where", clauses=["promotion"])
@over(x=EDGES, other=replace(EDGES, dtype=orders.promoting), condition=MASKS, place=PLACES)
def test_where_promotes(run: Run, condition: Array, x: Array, other: Array, place: int) -> Case:
    """An operand that is 0-d, or never chosen, still has a say in the dtype."""
    case = _where(condition, [x, other][::place], str(run.spec.promote(x.dtype, other.dtype)), "promotion")
    return replace(case, dtypes=[x.dtype, other.dtype][::place])


@check("where", clauses=["scalars", "complex-scalar"])
@over(
    x=replace(EDGES, shape=FEW_SHAPES),
    condition=replace(MASKS, shape=PARTNER_SHAPES.only("same", "0-d", "crossed")),
    scalar=orders.WIDER_SCALARS,
    place=PLACES,
)
def test_where_with_a_scalar(run: Run, condition: Array, x: Array, scalar: Any, place: int) -> Case:
    dtype = dt.complex_of(x.dtype) if isinstance(scalar, complex) else x.dtype
    return _where(condition, [x, scalar][::place], dtype, "scalars" if dtype == x.dtype else "complex-scalar")


NO_ROUNDING = {"scalar-dtype": "the library has no dtype that rounds a Python float"}
SIDES = keyword(["right", "left"])
TABLES = arrays(shape=orders.TABLE_LENGTHS, values=orders.TABLE_VALUES)


def _search(run: Run, x1: Array, x2: Any, clause: str | None, options: dict[str, Any]) -> Case:
    """Unless there is a sorter, x1 is sorted first. A layout that repeats an element leaves it so."""
    if options.get("sorter") is None:
        x1 = x1.holding(np.sort(x1.data))
    dtype = run.spec.promote(x1.dtype, x2.dtype) if isinstance(x2, Array) else x1.dtype
    table, queries = (np.asarray(x.data if isinstance(x, Array) else x, dtype) for x in (x1, x2))
    found = oracle.insertion_points(np.sort(table), queries, options.get("side", "left"))
    expect = exactly(found.astype(run.default_dtype("indexing")))
    return Case(Call("searchsorted", x1, x2, **options), file_under(clause, expect))


@check("searchsorted", clauses=USUAL)
@over(
    x1=replace(TABLES, values=swept(orders.TABLE_VALUES)),
    x2=arrays("dtype", ELEMENT_SHAPES, swept(orders.QUERY_VALUES)),
    side=SIDES,
    sorter=keyword([None]),
)
def test_searchsorted(run: Run, x1: Array, x2: Array, **options: Any) -> Case:
    return _search(run, x1, x2, special_clause(x1, {}) or special_clause(x2, {}), options)


@check("searchsorted", clauses=["promotion"])
@over(x1=orders.few_tables(), x2=orders.few_queries(orders.promoting), side=SIDES)
def test_searchsorted_promotes(run: Run, x1: Array, x2: Array, **options: Any) -> Case:
    return _search(run, x1, x2, "promotion", options)


def _indexes(run: Run, dtype: str, index: str) -> bool:
    """The two dtypes hardly interact, so the integer dtypes take turns."""
    real, whole = run.dtypes(), run.dtypes("integral")
    return dtype in real and index in whole and real.index(dtype) % len(whole) == whole.index(index)


@check("searchsorted", clauses=["sorter"])
@over(
    lambda shape, index: shape[0] <= dt.bounds(index)[1],
    x1=replace(TABLES, layouts=["plain", "strided"]),
    index=partner_dtypes(_indexes),
    x2=arrays("dtype", FEW_SHAPES, "values", ["plain", "transposed"]),
    side=SIDES,
)
def test_searchsorted_with_a_sorter(run: Run, x1: Array, x2: Array, index: str, **options: Any) -> Case:
    x1, sorter = orders.with_sorter(x1, index)
    return _search(run, x1, x2, "sorter", options | {"sorter": sorter})


@check("searchsorted", clauses=["scalars", "scalar-dtype"], skips=NO_ROUNDING)
@over(x1=orders.few_tables(), scalar=orders.ORDERED_SCALARS, side=SIDES)
def test_searchsorted_with_a_scalar(run: Run, x1: Array, scalar: float, **options: Any) -> Case:
    held = np.array([scalar], x1.dtype)
    # The side matters only for a value that is there, and a rounded scalar only beside its neighbours.
    with np.errstate(all="ignore"):
        near = np.hstack([held, held - 1, held + 1])[: x1.data.size]
    x1 = x1.holding(np.concatenate([near, x1.data[near.size :]]))
    return _search(run, x1, scalar, "scalars" if held.item() == scalar else "scalar-dtype", options)


NUMBERS = [-math.inf, -1.0, 2.0, math.inf]


def _nan_comes_first(run: Run, dtype: str) -> bool:
    outcome = run.peek(Call("sort", Array(np.array([2, math.nan, math.inf, -1, -math.inf], dtype))))
    try:
        found = [] if outcome.error else outcome.host().reshape(-1).tolist()
    except Unreadable:
        found = []
    if len(found) != 5 or NUMBERS not in (found[1:], found[:-1]):
        raise Blocked("sort", "fails or does not gather NaN at one end")
    return bool(found[1:] == NUMBERS)


@check("searchsorted", clauses=["agrees-with-sort"])
@over(dtype=dtypes("real floating"), side=SIDES)
def test_searchsorted_agrees_with_sort(run: Run, dtype: str, **options: Any) -> Case:
    start = int(_nan_comes_first(run, dtype))
    x1 = Array(np.array([math.nan] * start + NUMBERS + [math.nan] * (1 - start), dtype))
    call = Call("searchsorted", x1, Array(np.array([math.nan, *NUMBERS], dtype)), **options)
    low = np.array([4 - 4 * start, *range(start, start + 4)])
    return Case(call, {"agrees-with-sort": Obeys(oracle.lies_between, low=low, high=low + 1)})
