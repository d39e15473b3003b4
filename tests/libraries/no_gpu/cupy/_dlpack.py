"""NumPy's capsules, relabelled as being in a GPU's memory."""

import ctypes
from types import SimpleNamespace
from typing import Any

import numpy as np

CPU, CUDA = 1, 2
_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
_DEVICE_OFFSETS = {b"dltensor": 8, b"dltensor_versioned": 40}


def _device_field(capsule: Any) -> Any:
    name = _name(capsule) if type(capsule).__name__ == "PyCapsule" else None
    if name not in _DEVICE_OFFSETS:
        raise ValueError(f"{capsule!r} is spent, or is not a DLPack capsule")
    return (ctypes.c_int32 * 2).from_address(_pointer(capsule, name) + _DEVICE_OFFSETS[name])


def export(values: Any, own: tuple[int, int], stream: Any, max_version: Any, to: Any, copy: Any) -> Any:
    version = (1, 0) if max_version is not None and max_version[0] >= 1 else None
    if to == (CPU, 0):
        if copy is False:
            raise ValueError("the host cannot have this memory without copy")
        return values.__dlpack__(max_version=version, copy=True)
    if to not in (None, own):
        raise BufferError(f"{to} is an unsupported device")
    if copy is True:
        raise BufferError("copy=True needs the host as its destination")
    if stream is not None and not (isinstance(stream, int) and stream >= -1):
        raise ValueError(f"{stream} is no valid stream")
    capsule = values.__dlpack__(max_version=version)
    _device_field(capsule)[:] = own
    return capsule


def capsule_of(producer: Any, device: Any, copy: Any) -> Any:
    if not hasattr(producer, "__dlpack_device__"):
        return producer
    kind, _ = producer.__dlpack_device__()
    if device is not None:
        raise NotImplementedError("from_dlpack takes no device yet")
    if kind != CUDA:
        raise TypeError("from_dlpack takes neither CPU arrays nor any others outside CUDA")
    try:
        return producer.__dlpack__(stream=1, max_version=(1, 0), copy=copy)
    except TypeError:
        if copy is not None:
            raise
    return producer.__dlpack__(stream=1)


def consume(capsule: Any) -> tuple[Any, int]:
    """The values, and the number of their device."""
    field = _device_field(capsule)
    number, field[:] = field[1], (CPU, 0)
    return np.from_dlpack(SimpleNamespace(__dlpack__=lambda **_: capsule)), number
