"""What half precision has to get right beyond the other checks' cases: accumulating, and rounding once.

These run only with extra dtypes, since no other run has their clauses.
"""

from typing import Any

import numpy as np

from ..api import (
    OMITTED,
    Array,
    Call,
    Case,
    DType,
    Equals,
    HostArray,
    Near,
    Run,
    check,
    choice,
    dt,
    dtypes,
    filled,
    over,
)
from ..inputs import summands
from ..inputs.arrays import Data, Shape
from ..inputs.data import cycled
from ..inputs.lanes import to_lanes
from ..inputs.layouts import AnyLayout
from ..oracle import products
from ..oracle import reductions as oracle
from ..spaces.layouts import layouts
from ..spaces.values import Pattern
from . import half_precision_inputs as space
from .half_precision_inputs import around_ties
from .reducing import arranged

RIGHT, ACCURATE = CLAUSES = "half-precision", "half-precision-accuracy"
REAL = dtypes("real floating")  # the standard's are the control
NORMS = ("linalg.vector_norm", "linalg.matrix_norm")
ONE_AXIS = space.LANES.without("whole matrix", "two axes")
LANES = {"cumulative_sum": ONE_AXIS, "linalg.matrix_norm": space.LANES.without("vector", "past 2**16")}


def _graded(call: Call, want: Data, wrong: Data, inaccurate: Data) -> Case:
    return Case(call, {RIGHT: Near(want, wrong), ACCURATE: Near(want, inaccurate)})


def _reduced(name: str, lanes: Data, dtype: str) -> tuple[Data, ...]:
    """The results, and the errors that make them wrong, and inaccurate."""
    if name in ("std", "var"):
        return oracle.spread(lanes, 0, name == "std")
    if name in NORMS:
        want = scale = oracle.results("sum", summands.widened(lanes) ** 2) ** 0.5
    else:
        want, scale = oracle.with_scales(name, lanes)
    return want, *(limit * scale for limit in oracle.limits(dtype, lanes.shape[1]))


@check(["cumulative_sum", "mean", "std", "sum", "var", *NORMS], clauses=CLAUSES)
@over(
    dtype=REAL,
    lanes=lambda run: LANES.get(run.api.name, space.LANES),
    values=space.VALUES,
    layout=layouts("strided", writable=True),
)
def test_accumulation_in_half_precision(
    run: Run, dtype: str, lanes: space.Lanes, values: Pattern, layout: AnyLayout
) -> Case:
    name, is_matrix = run.api.name, run.api.name == "linalg.matrix_norm"
    options: dict[str, Any] = {} if lanes.axis is OMITTED else {"axis": lanes.axis}
    along = {"axis": (-2, -1)} if is_matrix else options
    x = filled(dtype, lanes.shape, values, layout, along.get("axis"))
    found = _reduced(name, to_lanes(x.data, along.get("axis")), dtype)
    call = Call(name, x) if is_matrix else Call(name, x, **options)
    return _graded(call, *(arranged(part, x, along, name) for part in found))


@check(["__matmul__", "matmul", "tensordot", "vecdot"], clauses=CLAUSES)
@over(dtype=REAL, shapes=space.FACTORS, values=space.VALUES, layout=layouts("strided", writable=True))
def test_contraction_in_half_precision(
    run: Run, dtype: str, shapes: tuple[Shape, Shape], values: Pattern, layout: AnyLayout
) -> Case:
    """The second operand makes some single products too large as well."""
    first, second = shapes
    letters = ["mk"[-len(first) :], "kn"[: len(second)], "m" * (len(first) - 1) + "n" * (len(second) - 1)]
    options: dict[str, Any] = {"axes": 1} if run.api.name == "tensordot" else {}
    if run.api.name == "vecdot":
        first = second = max(first, second[::-1], key=len)
        letters = ["mk"[-len(first) :]] * 2 + ["m" * (len(first) - 1)]
    x1, x2 = filled(dtype, first, values, layout, -1), Array(np.full(second, 4, dtype))
    want, scale = products.contracted(summands.widened(x1.data), summands.widened(x2.data), letters)
    limits = oracle.limits(dtype, first[-1])
    return _graded(Call(run.api.name, x1, x2, **options), want, *(limit * scale for limit in limits))


def _is_narrowing(dtype: str, target: str) -> bool:
    return dt.is_integer(dtype) or dt.precision(dtype) > dt.precision(target)


# Python's floats, for `asarray`.
SOURCES = {"astype": dtypes("real floating", "int32", "int64"), "asarray": dtypes("float64")}


@check(SOURCES, clauses=[ACCURATE], implicit=False)
@over(
    _is_narrowing,
    dtype=lambda run: SOURCES[run.api.name](run),  # type: ignore[operator]
    target=dtypes("float32", *dt.HALF_PRECISION),
    values=choice({"above a tie": 1, "below a tie": -1, "ties": 0}, role="values"),
)
def test_rounding_in_half_precision(run: Run, dtype: str, target: str, values: int) -> Case:
    def case(given: Data, nearest: Data) -> Case:
        call = Call("astype", Array(given), DType(target))
        if run.api.name == "asarray":
            call = Call(
                "asarray", HostArray(given), dtype=DType(target), **run.target.keywords_for(run.device)
            )
            call = call.written("{api}({0}.tolist(), {rest})")
        singles = lambda *_: map(case, given[:, None], nearest[:, None])  # noqa: E731
        return Case(call, {ACCURATE: Equals(nearest)}, smaller=singles)

    return case(*(cycled(each, (74,)) for each in around_ties(dtype, target, values)))
