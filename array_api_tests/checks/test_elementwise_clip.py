"""The ways to give `clip` its bounds. With both as positional arrays, it is judged like its neighbours."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..api import ARRAYS, Array, Blueprint, Call, Case, Equals, HasDtype, Run, check, grid
from ..cases import dtypes as dt
from ..cases.data import cycled
from ..cases.operands import beside_a_scalar
from ..oracle import tables
from ..oracle.elementwise import function_of
from .elementwise_cases import LONG, SHORT, Form, arrays_of
from .test_elementwise import ARRANGEMENTS, BROADCASTS, arranged
from .test_operators import scalar_case

# Each spelling, with the function that it comes to.
Spellings = list[tuple[str, Callable[..., Call]]]
SPELLINGS: Spellings = [
    ("clip", lambda x, low, high: Call("clip", x, min=low, max=high)),
    ("maximum", lambda x, low: Call("clip", x, min=low)),
    ("minimum", lambda x, high: Call("clip", x, max=high)),
    ("clip", lambda x, low, high: Call("clip", x, low, high)),
    ("maximum", lambda x, low: Call("clip", x, min=low, max=None)),
    ("minimum", lambda x, high: Call("clip", x, None, high)),
]
MIN_BY_POSITION: Spellings = [
    ("clip", lambda x, low, high: Call("clip", x, low, max=high)),
    ("maximum", lambda x, low: Call("clip", x, low)),
]


def _forms(run: Run, spellings: Spellings = SPELLINGS) -> list[Form]:
    return [
        Form(run.api, function_of(run.spec.apis[name]), spell, dtype_apart=True) for name, spell in spellings
    ]


@check("clip", clauses=["values", "dtype", "one-bound", "min-by-position", "no-bounds"])
def test_array_bounds(run: Run) -> None:
    def bounded(dtype: str, form: Form, clause: str = "", **arrangement: Any) -> Case:
        dtypes = (dtype,) * form.function.operands
        clause = clause or ("values" if len(dtypes) == 3 else "one-bound")
        if arrangement:
            case = arranged(form, tables.block(form.function, dtypes, dtype), **arrangement, clause=clause)
        else:
            table = tables.spanning(form.function, dtypes, dtype)
            case = form.case(table, table.every_row(LONG), clause=clause)
        case.dtypes = (dtype,) * 3
        return case

    def unbounded(dtype: str, array: Blueprint, bounds: dict[str, None]) -> Case:
        x = array.of(dtype)
        return Case(
            Call("clip", x, **bounds),
            {"no-bounds": Equals(x.data, signed_zeros=False), "dtype": HasDtype(dtype)},
        )

    forms = _forms(run)
    run.explore(bounded, run.dtypes(), grid(form=forms), every=not run.lean)
    run.explore(
        bounded, run.dtypes(), grid(form=_forms(run, MIN_BY_POSITION), clause=["min-by-position"]), every=True
    )
    shaped = [{"form": form, **how} for form in forms[:3] for how in ARRANGEMENTS + BROADCASTS]
    run.explore(bounded, run.dtypes(), [{"form": forms[0]}, *shaped[:: 5 if run.lean else 1]])
    arrays = ARRAYS[:1] if run.lean else ARRAYS
    run.explore(unbounded, run.dtypes(), grid(array=arrays, bounds=[{}, {"min": None, "max": None}]))


@check("clip", clauses=["dtype", "scalars", "scalars-extreme", "scalars-special-cases"])
def test_scalar_bounds(run: Run) -> None:
    def bounds_for(form: Form, low: float, high: float) -> tuple[float, ...]:
        return {"clip": (low, high), "maximum": (low,), "minimum": (high,)}[form.function.name]

    def everyday(dtype: str, form: Form, whole: bool) -> Case | None:
        low, high = (1, 3) if whole or dt.is_integer(dtype) else (-0.7, 1.1)
        return scalar_case(form, "scalars", dtype, (None, *bounds_for(form, low, high)))

    def extreme(dtype: str, form: Form) -> Case | None:
        least, greatest = dt.bounds(dtype)
        return scalar_case(form, "scalars-extreme", dtype, (None, *bounds_for(form, least + 1, greatest - 1)))

    def rarer(dtype: str, form: Form, bounds: tuple[int, int]) -> Case | None:
        if dt.is_integer(dtype):
            if not dt.bounds(dtype)[0] <= bounds[0] <= bounds[1] <= dt.bounds(dtype)[1]:
                return None
        elif bounds[1] > 2**24:
            return None
        scalars = bounds if dt.is_integer(dtype) else (float(bounds[0]), float(bounds[1]))
        return scalar_case(form, "scalars", dtype, (None, *bounds_for(form, *scalars)), (LONG,))

    def beside_an_array(dtype: str, position: int) -> Case:
        table = tables.with_scalars(forms[0].function, dtype, None, 1, 3)
        rows = cycled(table.binding, (SHORT,))
        operands = arrays_of(table.columns, rows, [(None, 1, None), (None, None, 3)][position])
        return forms[0].case(table, rows, operands, clause="scalars")

    def not_a_number(dtype: str, form: Form, bounds: tuple[float, float]) -> Case | None:
        given = bounds_for(form, *bounds)
        poisoned = any(math.isnan(bound) for bound in given)
        x = cycled(beside_a_scalar(dtype) if poisoned else np.array([math.nan], dtype), (SHORT,))
        want = cycled(np.array([math.nan], dtype), (SHORT,))
        return Case(form.spell(Array(x), *given), {"scalars-special-cases": Equals(want)})

    forms = _forms(run)
    run.explore(everyday, run.dtypes(), grid(form=forms, whole=[False, True]), every=not run.lean)
    run.explore(extreme, run.dtypes("integral"), grid(form=forms[:3]), every=not run.lean)
    if not run.lean:  # zero is false in Python, and a float cannot hold the last pair
        pairs = [(0, 2), (-2, 0), (2**53 + 1, 2**53 + 3)]
        run.explore(rarer, run.dtypes(), grid(form=forms[:3], bounds=pairs), every=True)
        run.explore(beside_an_array, run.dtypes(), grid(position=[0, 1]), every=True)
    bounds = [(0.0, 1.0), (math.nan, 1.0), (0.0, math.nan)]
    run.explore(not_a_number, run.dtypes("real floating"), grid(form=forms[:3], bounds=bounds))
