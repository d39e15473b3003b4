"""From a 0-d array to a Python scalar."""

import operator
from typing import Any

import numpy as np

from ..api import Array, Call, Case, Declaration, Holds, Raises, Run, check, dt, dtypes, swept
from ..inputs.layouts import AnyLayout
from ..spaces import magnitudes, scalars
from ..spaces.layouts import layouts

CONVERSIONS: dict[str, Any] = {f"__{f.__name__}__": f for f in (bool, complex, float, operator.index, int)}
SCALARS = swept(scalars.EXACT_SCALARS, magnitudes.SCALARS)
ERRORS = {error.__name__: error for error in (OverflowError, TypeError, ValueError)}


def _refusal(run: Run, api: str) -> BaseException | None:
    """The error, if a conversion raises for the plainest value of every dtype that it takes."""
    error = None
    for dtype in run.dtypes(*run.spec.apis[api].facts["accepts"]):
        if (error := run.peek(Call(api, Array(np.array(1, dtype)))).error) is None:
            break
    return error


def _is_lazy(run: Run) -> bool:
    """One conversion that always raises another error is more likely broken than lazy."""
    if not run.has("lazy") or (error := _refusal(run, run.api.name)) is None:
        return False
    return isinstance(error, ValueError) or all(_refusal(run, api) for api in CONVERSIONS)


def _conversion(run: Run, dtype: str, value: Any, layout: AnyLayout) -> Case:
    if run.api.name in ("__float__", "__complex__") and dt.is_integer(dtype):
        spare = max(abs(value).bit_length() - 53, 0)
        value = value >> spare << spare  # no rounding rule is given, so only the bits that a float holds
    special = [
        c
        for c in run.api.clauses.values()
        if "dtypes" in c.facts and dtype in run.spec.dtypes(c.facts["dtypes"])
    ]
    fitting = [c for c in special if repr(value) in c.facts.get("inputs", [repr(value)])]
    clause = min(fitting, key=lambda c: "inputs" not in c.facts) if fitting else run.api.clauses["values"]
    call = Call(run.api.name, Array(np.array(value, dtype)).viewed(layout))
    if "raises" in clause.facts:
        return Case(call, {clause.name: Raises(ERRORS[clause.facts["raises"]])})
    # The text of a scalar shows its type, the sign of a zero and a NaN.
    want = clause.facts.get("gives") or repr(CONVERSIONS[run.api.name](value))
    return Case(call, {clause.name: Holds(f"repr(out) == {want!r}")})


@check(CONVERSIONS, clauses=lambda clause: clause.name in ("values", "lazy") or "dtypes" in clause.facts)
def test_conversion_to_scalar(run: Run) -> None:
    if _is_lazy(run):
        run.verify(
            Case(Call(run.api.name, Array(np.array(1, run.dtypes()[0]))), {"lazy": Raises(ValueError)})
        )
        run.skip("the library is lazy: it refuses to give Python scalars")
        return
    special = [clause.facts["dtypes"] for clause in run.api.clauses.values() if "dtypes" in clause.facts]
    run.cover(
        Declaration(dtype=dtypes(*run.api.facts["accepts"], *special), value=SCALARS, layout=layouts()),
        _conversion,
    )
    run.skip("the library computes its scalars", "lazy")
