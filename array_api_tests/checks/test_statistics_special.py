"""Sums, products and means of signed zeros, infinities and complex NaNs."""

import math
from typing import Any

import numpy as np

from ..api import (
    SHAPES,
    SMALL_SHAPES,
    Array,
    Call,
    Case,
    Equals,
    HasDtype,
    Obeys,
    Run,
    arrays,
    check,
    dt,
    dtypes,
    file_under,
    over,
    patterns,
)
from ..inputs.lanes import to_lanes
from ..oracle import reductions as oracle
from ..spaces.values import sprinkled
from .reducing import CUMULATION, REDUCTION, arranged, needs_no_axis

NAN, INF = math.nan, math.inf
IN_ONE_PART = sprinkled("c", [complex(NAN, 1)], [complex(1, NAN)], [1j], [complex(NAN, 1), complex(2, NAN)])
SPECIAL = {
    "infinities": sprinkled("f", [INF], [-INF], [INF, -INF], [INF, INF]),
    "zeros": sprinkled("f", [-0.0], [0.0, -INF], [0.0, -0.0], [-0.0, -1]),
    "nan beside others": sprinkled("f", [INF, NAN], [NAN, 0.0], [], [-NAN, -INF]),
    "nan in one part": IN_ONE_PART,
    "infinite parts": sprinkled("c", [complex(INF, 1)], [complex(1, -INF)], [complex(INF, INF), -INF + 1j]),
}
FILLED = SMALL_SHAPES.such_that(lambda shape: 0 not in shape)


def _huge_after_zero(dtype: str, size: tuple[int, int], seed: int) -> Any:
    """Every running product is zero, though that of any later part overflows."""
    return np.zeros(size, dtype) + (np.arange(size[1]) > 0).astype(dtype) * (dt.largest(dtype) / 2**16)


def _successive(run: Run, x: Array, options: dict[str, Any]) -> Case:
    """No order of work changes a sum or a product of small whole numbers and special values."""
    name, product = run.api.name, run.api.name.endswith("prod")
    if product and dt.is_complex(x.dtype):  # only that of numbers that are NaN throughout is defined
        x = x.holding(np.zeros(x.shape, x.dtype) + complex(NAN, NAN))
    lanes = to_lanes(x.data, options.get("axis"))
    want = arranged(oracle.results(name, lanes, options.get("include_initial", False)), x, options, name)
    # A sum may start from +0, and then never gives -0.
    exact = Equals(want.astype(x.dtype), signed_zeros=product and not dt.is_complex(x.dtype))
    return Case(Call(name, x, **options), {"as-successive-operations": exact})


@check(["prod", "sum"], clauses=["as-successive-operations"])
@over(
    lambda axis: axis != (), x=arrays(dtypes("floating"), FILLED, patterns(SPECIAL), along=None), **REDUCTION
)
def test_special_values_accumulate(run: Run, x: Array, **options: Any) -> Case:
    return _successive(run, x, options)


@check(oracle.STEPS, clauses=["as-successive-operations"])
@over(
    needs_no_axis,
    x=arrays(
        dtypes("floating"), FILLED, patterns(SPECIAL | {"huge after zero": _huge_after_zero}), along=None
    ),
    **CUMULATION,
)
def test_special_values_persist(run: Run, x: Array, **options: Any) -> Case | None:
    rounds = run.api.name == "cumulative_sum" and abs(x.data[x.data - x.data == 0]).max(initial=0) > 9
    return None if rounds else _successive(run, x, options)


def is_nan_in_part(got: Any, part: str, where: Any) -> str | None:
    values = getattr(got, part)
    if got.shape == where.shape and (values != values)[where].all():
        return None
    return f"out is {got.tolist()}, whose {part} part is not NaN wherever {where.tolist()} is true"


@check("mean", clauses=["complex-empty", "real-part-nan", "imaginary-part-nan", "parts-independent"])
@over(
    lambda axis: axis != (),
    x=arrays(
        dtypes("complex floating"),
        SHAPES.only("matrix", "empty inner axis"),
        patterns({"nan in one part": IN_ONE_PART}),
        ["plain"],
        along=None,
    ),
    **REDUCTION,
)
def test_complex_mean(run: Run, x: Array, **options: Any) -> Case:
    want = arranged(oracle.results("mean", to_lanes(x.data, options.get("axis"))), x, options).astype(x.dtype)
    if 0 in x.shape:
        expect = file_under("complex-empty", {"values": Equals(want), "dtype": HasDtype(x.dtype)})
    else:
        expect = {
            "real-part-nan": Obeys(is_nan_in_part, part="real", where=want.real != want.real),
            "imaginary-part-nan": Obeys(is_nan_in_part, part="imag", where=want.imag != want.imag),
            "parts-independent": Obeys(has_nan_in_the_same_parts, want=want),
        }
    return Case(Call("mean", x, **options), expect)


def has_nan_in_the_same_parts(got: Any, want: Any) -> str | None:
    for part, due in ((got.real, want.real), (got.imag, want.imag)):
        if got.shape != want.shape or not ((abs(part - due) < 1e-3) | (part != part) & (due != due)).all():
            return f"out is {got.tolist()}, not {want.tolist()}"
    return None
