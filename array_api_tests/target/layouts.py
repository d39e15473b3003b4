"""Which layouts and representations really arrive in a library."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from ..errors import LIBRARY_ERRORS, Blocked
from ..inputs.arrays import Array, Shape
from ..inputs.capsules import read_capsule
from ..inputs.data import positions
from ..inputs.layouts import BASE_MAKERS, LAYOUTS
from .attempts import attempting
from .transfer import Transfer

CONFIRMED, UNCONFIRMED, IMPOSSIBLE = "confirmed", "unconfirmed", "cannot be made"
_PROBE = (4, 6)  # a row is no whole number of 16 bytes
_CONTIGUOUS = (_PROBE[1], 1)
# The strides in elements, and how far the first element is past a 16-byte boundary.
Memory = tuple[Shape, int]


def probe_layouts(transfer: Transfer, device: str | None, dtypes: list[str]) -> dict[str, str]:
    """For each layout and representation, one of the three words above."""
    found = {}
    for name in [*list(LAYOUTS)[1:] * transfer.adapter.has_views, *transfer.adapter.representations]:
        found[name] = IMPOSSIBLE
        kinds = LAYOUTS[name].kinds if name in LAYOUTS else "fi"
        dtype = next((d for d in ("float32", "complex64", "int32") if d in dtypes and d[0] in kinds), None)
        if dtype is None:
            continue
        try:
            with attempting(LAYOUTS[name].view if name in LAYOUTS else name), suppress(*LIBRARY_ERRORS):
                found[name] = _probe(transfer, name, Array(positions(dtype, _PROBE)).viewed(name), device)
        except Blocked:
            transfer.deadly_layouts.add(name)
    return found


def _probe(transfer: Transfer, name: str, array: Array, device: str | None) -> str:
    made = transfer.put(array, device)
    if made.layout != name or not transfer.holds(made.value, array):
        return IMPOSSIBLE
    return _arrival(transfer, name, array, made.value, transfer.put(Array(array.data), device).value)


def fitting(transfer: Transfer, name: str) -> Callable[[Shape], bool]:
    return (LAYOUTS.get(name) or transfer.adapter.representations[name]).fits


def _arrival(transfer: Transfer, name: str, array: Array, value: Any, plain: Any) -> str:
    if name not in LAYOUTS:
        return CONFIRMED if transfer.adapter.representations[name].arrived(value) else IMPOSSIBLE
    if isinstance(value, np.ndarray) and not issubclass(transfer.array_type, np.ndarray):
        return IMPOSSIBLE  # calls on it would test NumPy
    if not transfer.adapter.has_buffers or "conjugate" in LAYOUTS[name].view:  # a flag shows in no stride
        return UNCONFIRMED
    source = LAYOUTS[name].source("{data}", array.shape, "{}").replace("{data}", "data")
    scope = {"np": np, "xp": _HostViews, "data": array.data.copy()} | {f.__name__: f for f in BASE_MAKERS}
    wanted, seen = _host_memory(eval(source, scope)), _buffer_memory(value)
    for read in (_buffer_memory, _capsule_memory):
        if (memory := read(value)) and memory[0] == wanted[0]:
            # Other strides prove a view. An offset counts from where the library's own arrays start.
            origin = read(plain) or memory
            if wanted[0] != _CONTIGUOUS or wanted[1] in (memory[1], (memory[1] - origin[1]) % 16):
                return CONFIRMED
    return IMPOSSIBLE if seen else UNCONFIRMED  # a capsule alone may be the one that is wrong


class _HostViews:
    """The views that the layouts take, by other names, since NumPy may be the library under test."""

    permute_dims = staticmethod(np.ndarray.transpose)

    @staticmethod
    def broadcast_to(base: Any, shape: Shape) -> Any:
        strides = (0, base.itemsize * (base.ndim == 2))
        return np.lib.stride_tricks.as_strided(base, shape, strides)


def _capsule_memory(value: Any) -> Memory | None:
    with suppress(*LIBRARY_ERRORS), attempting("__dlpack__"):
        found = read_capsule(value.__dlpack__())
        return found["strides"] or _CONTIGUOUS, found["address"] % 16
    return None


def _buffer_memory(value: Any) -> Memory | None:
    with suppress(*LIBRARY_ERRORS):
        if (view := np.asarray(value)).dtype.kind != "O":
            return _host_memory(view)
    return None


def _host_memory(view: Any) -> Memory:
    return tuple(stride // view.itemsize for stride in view.strides), view.ctypes.data % 16
