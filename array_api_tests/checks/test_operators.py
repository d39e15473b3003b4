"""What operators add to their functions: Python scalars, which functions later took too, and assignment."""

from typing import Any

import numpy as np

from ..api import (
    AllOf,
    Array,
    Call,
    Case,
    HasDtype,
    HasShape,
    MayDecline,
    Obeys,
    Raises,
    Run,
    check,
    choice,
    dt,
    over,
)
from ..errors import Inapplicable
from ..inputs import arrangements as arr
from ..inputs.arrays import Shape
from ..inputs.layouts import AnyLayout
from ..oracle import tables
from ..spaces import operands as op
from ..spaces.factors import Factor
from ..spaces.layouts import layouts
from ..target.outcome import Unreadable
from .elementwise_cases import case_of, cycling, forms, is_binary, spelling
from .numerics import GRADED

_OPERANDS = choice(["array", "scalar", "0-d target"])
_ARRAY_OPERAND = _OPERANDS.only("array")


def _beside(run: Run, dtype: str, how: arr.Arrangement, scalar: complex, clause: str) -> Case | None:
    table, is_scalar = (
        tables.with_scalars(spelling(run).function, dtype, *how.form.placed(scalar)),
        how.form.has_scalar,
    )
    if not is_scalar:
        return case_of(run, cycling(table, table.binding, how), dtypes=(dtype, dtype))
    how = arr.Arrangement(how.shape, how.form, how.layouts, how.form.placed(scalar))
    return case_of(run, cycling(table, table.binding, how), clause, dtypes=(dtype,))


def _beside_any(run: Run, dtype: str, how: arr.Arrangement, scalar: complex) -> Case | None:
    if not dt.is_integer(dtype) or abs(scalar) < 100:
        return _beside(run, dtype, how, scalar, "scalars")
    # The largest shift or power that has a result stands in for a bound that has none.
    stand_in = dt.bounds(dtype)[1].bit_length() - 1
    return next(
        filter(None, (_beside(run, dtype, how, x, "scalars-extreme") for x in (scalar, stand_in))), None
    )


@check(is_binary, clauses=["scalars", "scalars-extreme"])
@over(
    *op.LAYOUT_RULES,
    dtype=op.some_dtypes(),
    form=forms(*op.SCALAR_FORMS),
    scalar=op.SCALAR_OPERANDS,
    shape=op.SCALAR_SHAPES,
    layout=layouts("strided", writable=True),
)
def test_scalars(
    run: Run, dtype: str, shape: Shape, form: arr.Form, scalar: complex, layout: AnyLayout
) -> Case | None:
    return _beside_any(run, dtype, arr.Arrangement(shape, form, (layout,)), scalar)


@check(is_binary, clauses=GRADED, skips=dict.fromkeys(GRADED, "no array of one value was tried"))
@over(dtype=op.one_of_each_kind, form=forms(*op.SINGLE_FORMS), scalar=op.SINGLE_OPERANDS)
def test_arrays_of_one_value(run: Run, dtype: str, form: arr.Form, scalar: complex) -> Case | None:
    """Such an array may take the same short cuts as a scalar."""
    return _beside_any(run, dtype, arr.Arrangement((74,), form), scalar)


@check(is_binary, clauses=["scalars-extreme"])
@over(dtype=op.widest_integer, form=forms(*op.SCALAR_FORMS))
def test_greatest_scalar(run: Run, dtype: str, form: arr.Form) -> Case | None:
    """On either side and on every budget, because it may be the only one that a C long cannot hold."""
    return _beside_any(run, dtype, arr.Arrangement((74,), form), dt.bounds(dtype)[1])


@check(clauses=["scalars-complex"])
@over(dtype=op.some_dtypes("real floating"), form=forms(*op.SCALAR_FORMS))
def test_complex_scalars(run: Run, dtype: str, form: arr.Form) -> Case | None:
    has_partner, how = run.dtypes(dt.complex_of(dtype)), arr.Arrangement((74,), form)
    return _beside(run, dtype, how, complex(0.1, -1.3), "scalars-complex") if has_partner else None


@check(clauses=["keeps-dtype-and-shape"], implicit=False)
@over(pair=op.widening_pairs, shape=choice({"same": (4, 4), "larger": (3, 4, 4)}, role="shape"))
def test_target_keeps_dtype_and_shape(run: Run, pair: tuple[str, str], shape: Shape) -> Case:
    """Where arrays are immutable, Python binds the name to a new array, and the target is still unchanged."""
    call = Call(run.api.name, Array(np.ones((4, 4), pair[0])), Array(np.ones(shape, pair[1])))
    kept = Raises(unless=AllOf(HasDtype(pair[0]), HasShape((4, 4))))
    return Case(call.written("target = {0}\n{call}\ntarget"), {"keeps-dtype-and-shape": kept})


def holds_the_result(result: Any, target: Any) -> str | None:
    same = target.shape == result.shape and (target == result).all()
    return None if same else "the name was bound to a new array, and the target does not hold the result"


def _can_be_altered(run: Run, x: Array) -> bool:
    outcome = run.peek(Call("__setitem__", x, ..., Array(np.zeros_like(x.data))))
    try:
        return outcome.error is None and not outcome.host().any()
    except Unreadable:
        return False


def _operands(run: Run) -> Factor:
    return _OPERANDS if run.has("scalars") else _ARRAY_OPERAND


@check(clauses=["alters-target"], implicit=False)
@over(lambda dtype: dtype != "bool", dtype=op.one_of_each_kind, operand=_operands)
def test_target_is_altered(run: Run, dtype: str, operand: str) -> Case:
    """No operator gives 5 for 5 and 2. A call that raises, or a wrong result, fails other clauses."""
    shape = () if operand == "0-d target" else (4, 4)
    x = Array(np.full(shape, 5, dtype))
    if not _can_be_altered(run, x):
        raise Inapplicable("item assignment does not alter the library's arrays")
    call = Call(run.api.name, x, 2 if operand == "scalar" else Array(np.full(shape, 2, dtype)))
    altered = MayDecline(Exception, Obeys(holds_the_result, ["out[0]", "out[1]"]))
    return Case(call.written("target = {0}\n{call}, target"), {"alters-target": altered})
