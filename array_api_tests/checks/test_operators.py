"""What operators add to their functions: Python scalars, which functions later took too, and assignment."""

from dataclasses import replace

import numpy as np

from ..api import AllOf, Array, Call, Case, HasDtype, HasShape, Raises, Run, Shape, check, choice, dt, over
from ..api import operands as op
from ..oracle import tables
from .elementwise_cases import case_of, cycling, forms, spelling


def _beside(run: Run, dtype: str, shape: Shape, form: op.Form, scalar: complex, clause: str) -> Case | None:
    table = tables.with_scalars(spelling(run).function, dtype, *form.placed(scalar))
    how = op.Arrangement(shape, form, scalars=form.placed(scalar) if form.has_scalar else ())
    case = case_of(run, cycling(table, table.binding, how), clause if form.has_scalar else "")
    return case and replace(case, dtypes=(dtype,) * (2 - form.has_scalar))


@check(
    lambda api: api.facts.get("operands") == 2,
    clauses=["values", "dtype", "shape", "accuracy", "scalars", "scalars-extreme"],
    skips=dict.fromkeys(["values", "dtype", "shape", "accuracy"], "no array of one value was tried"),
)
@over(
    op.has_room,
    dtype=op.some_dtypes(),
    form=forms(*op.SCALAR_FORMS, *op.SINGLE_FORMS),
    scalar=op.SCALAR_OPERANDS,
    shape=op.SCALAR_SHAPES,
)
def test_scalars(run: Run, dtype: str, shape: Shape, form: op.Form, scalar: complex) -> Case | None:
    """One operand is a Python scalar, or an array of one value, which may take the same short cuts."""
    if not dt.is_integer(dtype) or abs(scalar) < 100:
        return _beside(run, dtype, shape, form, scalar, "scalars")
    # The largest shift or power that has a result stands in for a bound that has none.
    stand_in = dt.bounds(dtype)[1].bit_length() - 1
    cases = (_beside(run, dtype, shape, form, each, "scalars-extreme") for each in (scalar, stand_in))
    return next(filter(None, cases), None)


@check(lambda api: api.facts.get("operands") == 2, clauses=["scalars-extreme"])
@over(dtype=op.widest_integer, form=forms(*op.SCALAR_FORMS))
def test_greatest_scalar(run: Run, dtype: str, form: op.Form) -> Case | None:
    """On either side and on every budget, because it may be the only one that a C long cannot hold."""
    return test_scalars.function(run, dtype, (74,), form, dt.bounds(dtype)[1])  # type: ignore[no-any-return]


@check(clauses=["scalars-complex"])
@over(dtype=op.some_dtypes("real floating"), form=forms(*op.SCALAR_FORMS))
def test_complex_scalars(run: Run, dtype: str, form: op.Form) -> Case | None:
    has_partner = run.dtypes(dt.complex_of(dtype))
    return _beside(run, dtype, (74,), form, complex(0.1, -1.3), "scalars-complex") if has_partner else None


@check(clauses=["keeps-dtype-and-shape"], implicit=False)
@over(pair=op.widening_pairs, shape=choice({"same": (4, 4), "larger": (3, 4, 4)}, role="shape"))
def test_target_keeps_dtype_and_shape(run: Run, pair: tuple[str, str], shape: Shape) -> Case:
    """Where arrays are immutable, Python binds the name to a new array, and the target is still unchanged."""
    call = Call(run.api.name, Array(np.ones((4, 4), pair[0])), Array(np.ones(shape, pair[1])))
    kept = Raises(unless=AllOf(HasDtype(pair[0]), HasShape((4, 4))))
    return Case(call.written("target = {0}\n{call}\ntarget"), {"keeps-dtype-and-shape": kept})
