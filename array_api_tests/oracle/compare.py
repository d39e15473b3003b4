"""Comparisons of host arrays. Reproducers carry these functions, so they use nothing but NumPy.

They prefer operators and methods to NumPy's functions, because NumPy may be the library under test.
"""

from typing import Any

import numpy as np


def differs(got: Any, want: Any, signed_zeros: bool = True) -> Any:
    """Where two arrays differ. NaN equals NaN, and a subnormal may be flushed to zero."""
    if want.dtype.kind == "V":  # bfloat16
        return differs(got.astype("float64"), want.astype("float32"), signed_zeros)
    if want.dtype.kind == "c":
        return differs(got.real, want.real, signed_zeros) | differs(got.imag, want.imag, signed_zeros)
    wrong = (got != want) & ((got == got) | (want == want))
    if want.dtype.kind == "f" and got.dtype.kind in "fV":
        wrong &= (got != 0) | ~(abs(want) < np.finfo(want.dtype).tiny)
        if signed_zeros:
            wrong |= (want == 0) & (np.signbit(got) != np.signbit(want))
    return wrong


def strays(got: Any, want: Any, tolerance: Any) -> Any:
    """Where `got` is further than `tolerance` from `want`. NaN and infinities have to match."""
    same = (got == want) | ((got != got) & (want != want))
    return ~(same | (abs(got - want) <= tolerance) & (want - want == 0))


def strays_in_range(got: Any, want: Any, tolerance: Any, tiny: float, largest: float) -> Any:
    """The same, but a result below `tiny` may be flushed, and one that reaches `largest` may be infinite."""
    got, want = got.astype("float64"), want.astype("float64")
    overflows = (abs(got) > largest) & (got * want > 0) & (abs(want) + tolerance > largest)
    return strays(got, want, tolerance + tiny * (abs(want) < tiny + tolerance)) & ~overflows
