"""Which numbers are ordinary: finite, no negative zero, and far from the limits of their dtype."""

import numpy as np

from . import dtypes as dt
from .arrays import Data, dtype_name

_EXACT = 2**53  # past this, float64 cannot hold every integer


def are_ordinary(x: Data, dtype: str = "") -> Data:
    """For each element. `dtype` gives the limits, if that is not the array's own."""
    dtype = dtype or dtype_name(x)
    if x.dtype.kind == "c":
        return np.asarray(are_ordinary(x.real, dtype) & are_ordinary(x.imag, dtype))
    if not (dt.is_floating(dtype) or dt.is_integer(dtype)):
        return np.full(x.shape, True)
    values = x.astype("float64")
    if dt.is_integer(dtype):
        greatest = dt.bounds(dtype)[1]
        return np.asarray(abs(values) < min(greatest - greatest // 64, _EXACT))
    # The square of an ordinary number is in range. float16 has too little range for that.
    largest = dt.largest(dtype) / 8 if dtype == "float16" else dt.largest(dtype) ** 0.5
    is_plus_zero = (values == 0) & ~np.signbit(values)
    return np.asarray(is_plus_zero | ((abs(values) < largest) & (abs(values) > 1 / largest)))
