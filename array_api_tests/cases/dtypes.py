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
# Outside the standard. Only the dtype and shape of such arrays are judged, so float32 can carry their data.
HALF_PRECISION = ("float16", "bfloat16")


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
    return {"float32": 24, "float64": 53}[real_of(dtype)]


def max_exponent(dtype: str) -> int:
    return {"float32": 127, "float64": 1023}[real_of(dtype)]


def eps(dtype: str) -> float:
    return 2.0 ** (1 - precision(dtype))


def largest(dtype: str) -> float:
    return (2 - eps(dtype)) * 2.0 ** max_exponent(dtype)


def smallest_normal(dtype: str) -> float:
    return 2.0 ** (1 - max_exponent(dtype))
