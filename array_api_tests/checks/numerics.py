"""What the checks of linear algebra and Fourier transforms share: two grades of limit, and their sweeps."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from hypothesis import strategies as st

from ..api import AllOf, Case, Equals, HasDtype, HasShape, Near, Obeys, Raises, Run
from ..cases import dtypes as dt
from ..cases.arrays import Data, Shape
from ..engine.expectations import Expectation
from ..oracle.limits import half_significand, lapack_tolerance
from ..spaces.sweeps import Parameters

Expect = dict[str, Expectation]
Options = Mapping[str, Any]  # keyword arguments
GRADED = ["values", "accuracy", "dtype", "shape"]


def limits(dtype: str, n: int, condition: float = 1, slack: float = 1) -> dict[str, float]:
    """The relative error that each grade allows, for a problem of order `n`."""
    return {"values": slack * half_significand(dtype), "accuracy": condition * lapack_tolerance(dtype, n)}


def near(want: Data, scale: Any, grades: Mapping[str, float], of: str = "out") -> Expect:
    return {clause: Near(want, limit * scale, of) for clause, limit in grades.items()}


def obeying(
    rule: Callable[..., str | None], of: Sequence[str], grades: Mapping[str, float], **values: Any
) -> Expect:
    return {clause: Obeys(rule, of, **values, limit=limit) for clause, limit in grades.items()}


def typed(dtype: str, shape: Shape, of: str = "out") -> Expect:
    return {"dtype": HasDtype(dtype, of), "shape": HasShape(shape, of)}


def together(*expects: Expect) -> Expect:
    """For each clause, all that any of these expects of it."""
    clauses = dict.fromkeys(clause for expect in expects for clause in expect)
    return {clause: AllOf(*(e[clause] for e in expects if clause in e)) for clause in clauses}


def sum_of(terms: Data, dtype: str) -> Expect:
    """Integers are exact. A floating sum is judged on the scale of its own terms, in whatever order."""
    want = np.array(terms.sum(-1))
    if dt.is_integer(dtype):
        return {"values": Equals(want.astype(dtype)), **typed(dtype, want.shape)}
    scale = (abs(terms) ** 2).sum(-1) ** 0.5
    return near(want, scale, limits(dtype, terms.shape[-1])) | typed(dtype, want.shape)


def in_turn(sweep: Iterable[Parameters], options: Sequence[Options]) -> list[Parameters]:
    """Give each entry of a sweep the next of some keyword arguments."""
    return [{"options": chosen, **entry} for entry, chosen in zip(sweep, cycle(options))]


def survey(
    run: Run,
    build: Callable[..., Case | None],
    dtypes: Iterable[Any],
    core: Sequence[Parameters],
    wider: Sequence[Parameters] = (),
    draw: st.SearchStrategy[Parameters] | None = None,
) -> None:
    """`run.explore`, where a lean run stops after the `core` of the sweep.

    An entry may name a "clause", which then answers for the values and the shape of its case.
    """

    def filed(dtype: Any, clause: str = "values", **parameters: Any) -> Case | None:
        case = build(dtype, **parameters)
        if case and clause != "values":
            judged: Expectation = AllOf(
                case.expect["shape"], case.expect.get(clause) or case.expect["values"]
            )
            if run.api.clauses[clause].facts.get("may_raise"):
                judged = Raises(unless=judged)
            case.expect = {clause: judged, "dtype": case.expect["dtype"]}
        return case

    sweep = [
        entry for entry in [*core, *(() if run.lean else wider)] if run.has(entry.get("clause", "values"))
    ]
    # In this order, the two floating dtypes that an entry meets differ in both kind and precision.
    ordered = sorted(dtypes, key=lambda dtype: "complex64" in dtype)
    if sweep:
        run.explore(filed, ordered, sweep, None if run.lean else draw)
