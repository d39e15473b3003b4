"""From a 0-d array to a Python scalar."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from ..api import Array, Call, Case, Holds, Raises, Run, check, grid
from ..cases import dtypes as dt
from ..cases.landmarks import MOST_LANDMARKS, landmarks
from ..engine.expectations import Expectation
from ..spec import Clause

CONVERSIONS: dict[str, Callable[[Any], Any]] = {
    "__bool__": bool,
    "__complex__": complex,
    "__float__": float,
    "__index__": operator.index,
    "__int__": int,
}


ERRORS = {error.__name__: error for error in (OverflowError, TypeError, ValueError)}


def _special(run: Run) -> list[Clause]:
    """The clauses that govern some inputs only, the narrowest first."""
    clauses = [clause for clause in run.api.clauses.values() if "dtypes" in clause.facts]
    return sorted(clauses, key=lambda clause: "inputs" not in clause.facts)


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


def _rarer_values(dtype: str) -> list[Any]:
    """Integers whose low bits are all zero, and floats close to a whole number or beyond int32."""
    if dt.is_integer(dtype):
        return [(dt.bounds(dtype)[1] + 1) // 2]
    return [1 - dt.eps(dtype), -0.5, -(2.0**40)] if dt.is_real_floating(dtype) else []


def _values(api: str, dtype: str) -> list[Any]:
    if api in ("__float__", "__complex__") and dt.is_integer(dtype):
        # No rounding rule is given, so integers are cut to the 53 bits that a float holds.
        spare = [max(abs(value).bit_length() - 53, 0) for value in landmarks(dtype)]
        return [value >> bits << bits for value, bits in zip(landmarks(dtype), spare, strict=True)]
    return landmarks(dtype)


@check(CONVERSIONS, clauses=lambda clause: clause.name in ("values", "lazy") or "dtypes" in clause.facts)
def test_conversion_to_scalar(run: Run) -> None:
    special = [(clause, run.spec.dtypes(clause.facts["dtypes"])) for clause in _special(run)]

    def case(dtype: str, which: int, rarer: bool = False) -> Case | None:
        values = _rarer_values(dtype) if rarer else _values(run.api.name, dtype)
        if which >= len(values):
            return None
        value, name, facts = values[which], "values", dict[str, Any]()
        for clause, dtypes in special:
            if dtype in dtypes and repr(value) in clause.facts.get("inputs", [repr(value)]):
                name, facts = clause.name, dict(clause.facts)
                break
        expectation: Expectation
        if "raises" in facts:
            expectation = Raises(ERRORS[facts["raises"]])
        else:  # the text of a scalar shows its type, the sign of a zero and a NaN
            want = facts.get("gives") or repr(CONVERSIONS[run.api.name](value))
            expectation = Holds(f"repr(out) == {want!r}")
        return Case(Call(run.api.name, Array(np.array(value, dtype))), {name: expectation})

    if _is_lazy(run):
        x = Array(np.array(1, run.dtypes()[0]))
        run.verify(Case(Call(run.api.name, x), {"lazy": Raises(ValueError)}))
        run.skip("the library is lazy: it refuses to give Python scalars")
        return
    dtypes = run.dtypes(*run.api.facts["accepts"], *(dtype for _, each in special for dtype in each))
    run.explore(case, dtypes, grid(which=range(MOST_LANDMARKS)), every=True)
    if not run.lean:
        run.explore(case, dtypes, grid(which=range(3), rarer=[True]), every=True)
    run.skip("the library computes its scalars", "lazy")
    run.skip("the library has none of the dtypes that this needs")
