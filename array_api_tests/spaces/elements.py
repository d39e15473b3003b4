"""The domains of single numbers. One is drawn for no dtype, so that a failure can be tried in every dtype."""

import math
from collections.abc import Mapping
from typing import Literal

from hypothesis import strategies as st

from ..inputs import dtypes as dt

# "ordered" has no NaN and one zero. "moderate" is also far from overflow, underflow and the ends of a dtype.
Domain = Literal["any", "ordered", "moderate"]

_MODERATE = st.integers(-100, 100) | st.floats(-100, 100)
_POWERS = [sign * 2**bits + step for bits in range(65) for sign in (1, -1) for step in (0, -1, 1)]
_FINITE = (
    st.integers(-9, 9)
    | st.floats(-100, 100)
    | st.sampled_from(_POWERS)
    | st.integers(-(2**63), 2**64)
    | st.floats(allow_nan=False, allow_infinity=False)
)
ELEMENTS: Mapping[Domain, st.SearchStrategy[float]] = {
    "any": _FINITE | st.sampled_from([0.0, -0.0, math.inf, -math.inf, math.nan]),
    "ordered": _FINITE | st.sampled_from([0.0, math.inf, -math.inf]),
    "moderate": _MODERATE,
}


def fitted(value: float, dtype: str, domain: Domain = "any") -> float:
    """What a real dtype has no room for wraps around, so that every dtype meets each of its own binades."""
    if dtype == "bool":
        return value > 0
    if dt.is_integer(dtype):
        least, greatest = dt.bounds(dtype)
        if not math.isfinite(value):
            return greatest if value > 0 else least
        whole = int(abs(value) if domain == "moderate" and not least else value)
        return (whole - least) % (greatest - least + 1) + least
    if not value or (domain == "moderate" and abs(value) < 2.0**-10):
        return value if domain == "any" else 0
    if not math.isfinite(value):
        return value
    fraction, exponent = math.frexp(value)
    low, high = math.frexp(dt.smallest_normal(dtype))[1], math.frexp(dt.largest(dtype))[1]
    size = math.ldexp(abs(fraction), (exponent - low) % (high - low + 1) + low)
    return math.copysign(min(size, dt.largest(dtype)), value)
