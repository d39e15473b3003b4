"""Ways for the stand-in to go wrong, chosen by STAND_IN_FAULT. Each takes a call's result and its input."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from ._array import ndarray
from .cuda.device import lost, queued


def _view(out: ndarray, x: ndarray) -> ndarray:
    return x[...] if out.dtype == x.dtype and out is not x else out


def _other_stream(out: ndarray, x: ndarray) -> ndarray:
    """No fault of the library's: a reader has to wait for the device."""
    queued.extend([out] * (out is not x))
    return out


def _illegal_access(out: ndarray, x: ndarray) -> ndarray:
    lost.extend(["cudaErrorIllegalAddress"] * (x.dtype == "bool"))
    return out  # as a kernel's launch does


def _ignores_strides(out: ndarray, x: ndarray) -> ndarray:
    return out if x._values.flags.c_contiguous else out * False


_FAULTS = {
    "view": ("astype", _view),
    "other-stream": ("astype", _other_stream),
    "illegal-access": ("flip", _illegal_access),
    "ignores-strides": ("flip", _ignores_strides),
}


def planted(fault: str, namespace: dict[str, Any]) -> dict[str, Callable[..., Any]]:
    name, spoil = _FAULTS[fault]
    sound = namespace[name]
    return {name: wraps(sound)(lambda x, *args, **keywords: spoil(sound(x, *args, **keywords), x))}
