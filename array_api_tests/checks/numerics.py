"""What the checks of linear algebra and Fourier transforms share: two grades of limit, and their clauses."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ..api import AllOf, Equals, HasDtype, HasShape, IfAccepted, Near, Obeys, Run, dt
from ..expectations.basic import Expectation
from ..inputs.arrays import Data, Shape
from ..oracle.limits import half_significand, lapack_tolerance

ByClause = dict[str, Expectation]
GRADED = ["values", "accuracy", "dtype", "shape"]


def limits(dtype: str, n: int, condition: float = 1, slack: float = 1) -> dict[str, float]:
    """The relative error that each grade allows, for a problem of order `n` worked in any order."""
    required = slack * half_significand(dtype) + n * dt.eps(dt.worked_in(dtype))
    return {"values": required, "accuracy": condition * lapack_tolerance(dtype, n)}


def near(want: Data, scale: Any, grades: Mapping[str, float], of: str = "out") -> ByClause:
    return {clause: Near(want, limit * scale, of) for clause, limit in grades.items()}


def obeying(
    rule: Callable[..., str | None], of: Sequence[str], grades: Mapping[str, float], **values: Any
) -> ByClause:
    return {clause: Obeys(rule, of, **values, limit=limit) for clause, limit in grades.items()}


def typed(dtype: str, shape: Shape, of: str = "out") -> ByClause:
    return {"dtype": HasDtype(dtype, of), "shape": HasShape(shape, of)}


def together(*expects: ByClause) -> ByClause:
    """For each clause, all that any of these expects of it."""
    clauses = dict.fromkeys(clause for expect in expects for clause in expect)
    return {clause: AllOf(*(e[clause] for e in expects if clause in e)) for clause in clauses}


def sums(want: Data, size: Data, terms: int, dtype: str) -> ByClause:
    """Integers are exact. A floating sum is judged against `size`, the sum of its terms' magnitudes."""
    if dt.is_integer(dtype):
        return {"values": Equals(want.astype(dtype)), **typed(dtype, want.shape)}
    return near(want, size, limits(dtype, terms)) | typed(dtype, want.shape)


def under(run: Run, clause: str | None, expect: ByClause) -> ByClause:
    """A call with a clause of its own has that answer for its values and its shape."""
    if clause is None:
        return expect
    judged = AllOf(expect["shape"], expect.get(clause) or expect["values"])
    may_raise = run.api.clauses[clause].facts.get("may_raise")
    return {clause: IfAccepted(judged) if may_raise else judged, "dtype": expect["dtype"]}
