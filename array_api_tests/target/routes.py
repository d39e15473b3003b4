"""The standard's own ways to move data and to find it in memory.

Reproducers carry these functions, so they use nothing but NumPy and the standard library.
"""

from typing import Any

import numpy as np

from ..inputs.capsules import consume, read_capsule

# Ways in. {device} is empty or a keyword argument.
PUTS = (
    "xp.asarray({data}, dtype={dtype}{device})",
    "xp.asarray({data}.tolist(), dtype={dtype}{device})",
    "xp.asarray({data}{device})",
    "xp.from_dlpack({data}{device})",
)
# Few libraries take bfloat16 from NumPy or give it back. float32 holds each of its values.
PUT_WIDENED = 'xp.asarray({data}.astype("float32"), dtype={dtype}{device})'
PUTS_BY_MOVING = ("xp.asarray({data}, dtype={dtype}).to_device({place})",)
# Ways to a dtype whose name the namespace lacks.
DTYPE_FINDERS = (
    'xp.asarray(np.ones(1, "{dtype}")).dtype',
    'xp.__array_namespace_info__().dtypes()["{dtype}"]',
)


def through_buffer(x: Any) -> Any:
    return np.asarray(x)


def through_dlpack(x: Any) -> Any:
    return consume(x.__dlpack__())


def through_versioned_dlpack(x: Any) -> Any:
    return consume(x.__dlpack__(max_version=(1, 0)))


def through_host_export(x: Any) -> Any:
    return consume(x.__dlpack__(dl_device=(1, 0)))


def through_versioned_host_export(x: Any) -> Any:
    return consume(x.__dlpack__(dl_device=(1, 0), max_version=(1, 0)))


def element_by_element(x: Any) -> Any:
    xp = x.__array_namespace__()
    names = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64 complex64 complex128"
    dtype = next(name for name in names.split() if hasattr(xp, name) and x.dtype == getattr(xp, name))
    convert = {"b": bool, "i": int, "u": int, "f": float, "c": complex}[dtype[0]]
    values = [convert(x[index] if index else x) for index in np.ndindex(*x.shape)]
    return np.array(values, dtype).reshape(tuple(x.shape))


def through_a_copy(x: Any) -> Any:
    return through_dlpack(x.__array_namespace__().asarray(x, copy=True))


# `through_float32` is copied for each library, with its namespace and its reader under these names.
xp: Any = None
read: Any = None


def through_float32(x: Any) -> Any:
    if x.dtype != xp.bfloat16:
        return read(x)
    widened = read(xp.asarray(x, dtype=xp.float32))
    try:
        import ml_dtypes
    except ImportError:  # it is optional, and the values are the same
        return widened
    return widened.astype(ml_dtypes.bfloat16)


# Ways out, the fastest first.
READERS = (
    through_buffer,
    through_versioned_dlpack,
    through_dlpack,
    through_host_export,
    through_versioned_host_export,
    element_by_element,
)
# For an array whose export is refused.
LAST_RESORTS = (through_a_copy, element_by_element)


def buffer_address(x: Any) -> tuple[int, Any]:
    view = np.asarray(x)
    return (0 if view.dtype.kind == "O" else view.ctypes.data), view


def capsule_address(x: Any) -> tuple[int, Any]:
    capsule = x.__dlpack__()
    return read_capsule(capsule)["address"], capsule


# Each gives the address of the first element, and an object that keeps that memory from being reused.
ADDRESSES = (buffer_address, capsule_address)
