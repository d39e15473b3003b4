"""Extremes, sums, products and moments of lanes, and the errors that each may have.

Integers and MPFR numbers keep their own arithmetic. Floating lanes are combined in double precision, so a
result is off by at most about n * eps of its scale, a small part of the tightest limit that is applied.
"""

import math
import operator
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any

import numpy as np

from ..inputs import dtypes as dt
from ..inputs.arrays import Array, Data, dtype_name, kind_of
from ..inputs.data import complex_from
from ..inputs.lanes import Axis, for_each_lane, from_lanes, lanes_shape, to_lanes
from ..inputs.layouts import repeats
from .limits import half_significand, lapack_tolerance


def _preferring(is_better: Callable[[Data, Data], Data]) -> Callable[[Data, Data], Data]:
    def choose(a: Data, b: Data) -> Data:
        chosen = a.copy()
        np.copyto(chosen, b, where=is_better(b, a) | (b != b))
        return chosen

    return choose


# How two elements combine, and the result for none.
_FOLDS: dict[str, tuple[Callable[[Data, Data], Data], Any]] = {
    "sum": (operator.add, 0),
    "prod": (operator.mul, 1),
    "max": (_preferring(operator.gt), None),
    "min": (_preferring(operator.lt), None),
    "all": (operator.and_, True),
    "any": (operator.or_, False),
}
STEPS = {"cumulative_sum": (operator.add, 0), "cumulative_prod": (operator.mul, 1)}


def _folded(name: str, lanes: Data) -> Data:
    """Each lane's halves are combined until one element is left."""
    combine, nothing = _FOLDS[name]
    if not lanes.shape[1]:
        return np.array([nothing] * len(lanes), lanes.dtype)
    rows = lanes.T
    while len(rows) > 1:
        half = len(rows) // 2
        combined = combine(rows[:half], rows[half : 2 * half])
        if len(rows) % 2:
            combined[:1] = combine(combined[:1], rows[-1:])
        rows = combined
    return np.array(rows[0])


def results(name: str, lanes: Data, include_initial: bool = False) -> Data:
    """For each lane, the one result of a reduction, or all those of a cumulative function."""
    if name in STEPS:
        step, initial = STEPS[name]
        wide = dtype_name(_widened(lanes[:0]))
        found = for_each_lane(
            lambda lane: [*([initial] if include_initial else []), *accumulate(lane, step)], lanes, wide
        )
        return found.reshape(len(lanes), lanes.shape[1] + include_initial)
    if name != "mean":
        return _folded(name, _widened(lanes) if name in ("sum", "prod") else lanes)
    total, count = _folded("sum", _widened(lanes)), lanes.shape[1] or math.nan
    return (
        complex_from(total.real / count, total.imag / count, "complex128")
        if total.dtype.kind == "c"
        else total / count
    )


def _widened(lanes: Data) -> Data:
    return lanes.astype({"f": "float64", "c": "complex128"}.get(kind_of(lanes), lanes.dtype), copy=False)


def with_scales(name: str, lanes: Data, include_initial: bool = False) -> tuple[Data, Data]:
    """Floating results, and what the error of each is measured against: the same function of the sizes."""
    lanes = lanes if lanes.dtype.kind in "fc" else lanes.astype("float64")
    want = results(name, lanes, include_initial)
    return want, abs(want) if name.endswith("prod") else results(name, abs(lanes), include_initial)


def limits(dtype: str, n: int) -> tuple[float, float]:
    """The errors, relative to the scale of a result, beyond which it is wrong, and inaccurate.

    Adding the elements of a long lane one by one loses more than half of the significand, and is not wrong.
    """
    half = half_significand(dtype)
    return max(half, 2 * n * dt.eps(dt.worked_in(dtype))), min(half, lapack_tolerance(dtype, n))


def _is_narrower(a: str, b: str) -> bool:
    return dt.precision(a) < dt.precision(b) or dt.max_exponent(a) < dt.max_exponent(b)


def _whole_range(dtype: str) -> tuple[int, int]:
    if dt.is_integer(dtype):
        return dt.bounds(dtype)
    most = 2 ** min(24, dt.max_exponent(dtype))
    return -most, most


def within_range(name: str, x: Array, axis: Axis, result_dtypes: Sequence[str]) -> Data:
    """The values of x, made small enough that these dtypes hold them and every partial result."""
    count, length = lanes_shape(x.shape, axis)
    data, product = x.data, name.endswith("prod")
    kept: Any = True
    if product and length > 32 and not repeats(x.layout):
        places = np.zeros((count, length), bool)
        places[:, :: -(length // 4 + 1)] = True  # the others only have a sign; the last always counts
        kept, length = from_lanes(places, x.shape, axis), 4
    sign = 1 - 2 * (data.real < 0).astype("int8")
    if all(map(dt.is_floating, (x.dtype, *result_dtypes))):
        top = min(20, dt.max_exponent(result_dtypes[-1]) - 8)
        if _is_narrower(result_dtypes[-1], x.dtype) and (most := abs(data).max(initial=0)) > 2**top:
            data = (data * 2.0 ** (top - math.frexp(most)[1])).astype(x.dtype)
        if not product:
            return data
        size = abs(data).astype(dt.real_of(dt.worked_in(x.dtype)))
        scaled = data * (size + (size == 0)) ** (min(4 / max(length, 1), 1) - 1)
        return np.where(size - size == 0, np.where(kept, scaled, sign), data).astype(x.dtype)
    rooms = [*map(_whole_range, result_dtypes)]
    total = min(greatest for _, greatest in rooms)
    most = max(int(total ** (1 / max(length, 1)) * 0.99), 1) if product else total // max(length, 1)
    whole = data.astype("int64") if dt.is_floating(x.dtype) else data
    if most < dt.bounds(dtype_name(whole))[1]:
        whole = np.fmod(whole, most + 1)
    # With one sign, a long sum soon overflows a narrow accumulator.
    if any(least == 0 for least, _ in rooms) or length > 256:
        whole, sign = abs(whole + (whole < 0)), abs(sign)
    return np.asarray(
        np.where(kept & ((whole != 0) | (data == 0)), whole, sign) if product else whole
    ).astype(x.dtype)


def few_factors(x: Array, axis: Axis, result: str) -> Data:
    """The values of x that a product has room for in any order, at their own size. The others become 1."""
    lanes = to_lanes(x.data, axis).copy()
    room = math.log2(dt.bounds(result)[1]) - 0.01 if dt.is_integer(result) else dt.max_exponent(result) * 0.95
    for lane in lanes:
        left = room
        for place, value in enumerate(lane.tolist()):
            bits = abs(math.log2(abs(value)))
            if bits < left:
                left -= bits
            else:
                lane[place] = 1
    return from_lanes(lanes, x.shape, axis)


def _freedom(n: int, correction: float) -> float:
    return n - correction if n > correction else math.nan


def variance(lanes: Data, correction: float = 0) -> Data:
    wide = _widened(lanes)
    squares = _folded("sum", (wide - results("mean", wide)[:, None]) ** 2)
    return squares / _freedom(lanes.shape[1], correction)


def spread(lanes: Data, correction: float, root: bool) -> tuple[Data, Data, Data]:
    """The variance of each lane, or its root, with the errors that make it wrong, and inaccurate.

    Subtracting the squared mean from the mean square is not wrong, but on offset data it is inaccurate.
    """
    n, wide = lanes.shape[1], _widened(lanes)
    var, square = variance(wide, correction), _folded("sum", wide**2) / _freedom(n, correction)
    wrong, inaccurate = limits(dtype_name(lanes), n)
    errors = wrong * square, inaccurate * (square**0.5 * var**0.5) + inaccurate**2 * square
    if not root:
        return var, *errors
    below = [var**0.5 - ((var - e) * (var > e)) ** 0.5 for e in errors]
    above = [(var + e) ** 0.5 - var**0.5 for e in errors]
    larger = [low + (high - low) * (high > low) for low, high in zip(below, above, strict=True)]
    return var**0.5, larger[0], larger[1]


def accumulator(dtype: str, default: Callable[[str], str], widens_floats: bool) -> str:
    """The dtype of a sum or a product when none is asked for. `default` gives the default of a kind."""
    if dt.is_integer(dtype):
        wider = ("u" if dtype.startswith("u") else "") + default("integral")
    elif widens_floats:
        wider = default("complex floating" if dt.is_complex(dtype) else "real floating")
    else:
        return dtype
    return max(dtype, wider, key=lambda name: np.dtype(name).itemsize)


def differences(lanes: Data, n: int) -> tuple[Data, Data]:
    """The n-th differences in the lanes' own arithmetic, and how far other rounding could move them."""
    scale = abs(lanes).astype("float64")
    for _ in range(n):
        lanes, scale = lanes[:, 1:] - lanes[:, :-1], scale[:, 1:] + scale[:, :-1]
    dtype = dtype_name(lanes)
    return lanes, scale * (2 * n * dt.eps(dtype) if dt.is_floating(dtype) else 0)
