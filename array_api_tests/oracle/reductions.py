"""Sums, products and moments of lanes, in Python numbers, and the errors that each may have.

Integers are exact, and floating sums are rounded once. A running sum or a product of n doubles is off by at
most about n * eps of its scale, a small part of the tightest limit that is applied.
"""

import math
import operator
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any

import numpy as np

from ..cases import dtypes as dt
from ..cases.arrays import Data, dtype_name
from .limits import half_significand, lapack_tolerance

Lane = Sequence[Any]


def total(lane: Lane) -> Any:
    if lane and isinstance(lane[0], complex):
        return complex(total([z.real for z in lane]), total([z.imag for z in lane]))
    rough = sum(lane)
    return math.fsum(lane) if isinstance(rough, float) and math.isfinite(rough) else rough


def mean(lane: Lane) -> Any:
    whole, count = total(lane), len(lane) or math.nan
    return complex(whole.real / count, whole.imag / count) if isinstance(whole, complex) else whole / count


def squared_deviations(lane: Lane) -> Any:
    centre = mean(lane)
    return total([(value - centre) ** 2 for value in lane])


REDUCERS: dict[str, Callable[[Lane], Any]] = {"sum": total, "prod": math.prod, "mean": mean}
STEPS = {"cumulative_sum": (operator.add, 0), "cumulative_prod": (operator.mul, 1)}


def results(name: str, lanes: Data, include_initial: bool = False) -> list[list[Any]]:
    """For each lane, the one result of a reduction, or all those of a cumulative function."""
    if name in REDUCERS:
        return [[REDUCERS[name](lane)] for lane in lanes.tolist()]
    step, initial = STEPS[name]
    return [[initial] * include_initial + list(accumulate(lane, step)) for lane in lanes.tolist()]


def limits(dtype: str, n: int) -> tuple[float, float]:
    """The errors, relative to the scale of a result, beyond which it is wrong, and inaccurate."""
    return half_significand(dtype), min(half_significand(dtype), lapack_tolerance(dtype, n))


def scales(name: str, lanes: Data, want: Data, include_initial: bool = False) -> Data:
    """What the error of each result is measured against: the same function of the magnitudes."""
    if name.endswith("prod"):
        return np.asarray(abs(want))
    return np.array(results(name, abs(lanes), include_initial), "float64").reshape(want.shape)


def spread(lanes: Data, correction: float, root: bool) -> tuple[Data, Data, Data]:
    """The variance of each lane, or its root, with the errors that make it wrong, and inaccurate.

    Subtracting the squared mean from the mean square is not wrong, but on offset data it is inaccurate.
    """
    n = lanes.shape[1]
    divisor = n - correction if n > correction else math.nan
    variance = np.array([squared_deviations(lane) / divisor for lane in lanes.tolist()], "float64")
    square = np.array([total(lane) / divisor for lane in (lanes.astype("float64") ** 2).tolist()], "float64")
    wrong, inaccurate = limits(dtype_name(lanes), n)
    errors = wrong * square, inaccurate * (square**0.5 * variance**0.5) + inaccurate**2 * square
    if not root:
        return variance, *errors
    below = [variance**0.5 - ((variance - e) * (variance > e)) ** 0.5 for e in errors]
    above = [(variance + e) ** 0.5 - variance**0.5 for e in errors]
    larger = [low + (high - low) * (high > low) for low, high in zip(below, above, strict=True)]
    return variance**0.5, larger[0], larger[1]


def accumulator(dtype: str, default: Callable[[str], str], widens_floats: bool) -> str:
    """The dtype of a sum or a product when none is asked for. `default` gives the default of a kind."""
    if dt.is_integer(dtype):
        wider = "u" * dtype.startswith("u") + default("integral")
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
