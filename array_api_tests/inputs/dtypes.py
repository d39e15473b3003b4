"""What a dtype's name says about it."""

from functools import cache

import numpy as np

STANDARD = (
    "bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64",
    "float32", "float64", "complex64", "complex128",
)  # fmt: skip
# What each default dtype may be.
DEFAULTS = {
    "real floating": ("float32", "float64"),
    "complex floating": ("complex64", "complex128"),
    "integral": ("int32", "int64"),
    "indexing": ("int32", "int64"),
}
HALF_PRECISION = ("float16", "bfloat16")  # outside the standard
# The bits of the significand, and the greatest exponent.
_FORMATS = {"float16": (11, 15), "bfloat16": (8, 127), "float32": (24, 127), "float64": (53, 1023)}


def kind(dtype: str) -> str:
    """NumPy's letter for the kind, had it bfloat16."""
    return "f" if dtype == "bfloat16" else dtype[0]


def worked_in(dtype: str) -> str:
    """The dtype in which the steps of a computation may be rounded."""
    return "float32" if dtype in HALF_PRECISION else dtype


def is_integer(dtype: str) -> bool:
    return "int" in dtype


def is_real_floating(dtype: str) -> bool:
    return "float" in dtype


def is_complex(dtype: str) -> bool:
    return dtype.startswith("complex")


def is_floating(dtype: str) -> bool:
    return is_real_floating(dtype) or is_complex(dtype)


def real_of(dtype: str) -> str:
    return {"complex64": "float32", "complex128": "float64"}.get(dtype, dtype)


def complex_of(dtype: str) -> str:
    """Libraries do not agree on one for half precision, so that gets a name which no case can use."""
    if dtype in HALF_PRECISION:
        return f"a complex dtype for {dtype}"
    return {"float32": "complex64", "float64": "complex128"}.get(dtype, dtype)


@cache
def bounds(dtype: str) -> tuple[int, int]:
    """The least and greatest value of an integer or boolean dtype."""
    if dtype == "bool":
        return 0, 1
    bits = 8 * np.dtype(dtype).itemsize
    return (0, 2**bits - 1) if dtype.startswith("u") else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)


def precision(dtype: str) -> int:
    """Bits in the significand of a floating dtype."""
    return _FORMATS[real_of(dtype)][0]


def max_exponent(dtype: str) -> int:
    return _FORMATS[real_of(dtype)][1]


def eps(dtype: str) -> float:
    return 2.0 ** (1 - precision(dtype))


def largest(dtype: str) -> float:
    return (2 - eps(dtype)) * 2.0 ** max_exponent(dtype)


def smallest_normal(dtype: str) -> float:
    return 2.0 ** (1 - max_exponent(dtype))
