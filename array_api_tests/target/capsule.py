"""Reads a DLPack capsule without consuming it. Reproducers carry this function."""

from typing import Any


def read_capsule(capsule: Any) -> dict[str, Any]:
    import ctypes
    import struct

    api = ctypes.pythonapi
    name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", api))(capsule)
    if name not in (b"dltensor", b"dltensor_versioned"):
        raise ValueError(f"a capsule named {name!r} is no DLPack capsule")
    get = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(("PyCapsule_GetPointer", api))
    header = "IIPPQ" if name == b"dltensor_versioned" else ""  # version, context, deleter, flags
    layout = header + "PiiiBBHPPQ"  # data, device, ndim, dtype, shape, strides, byte offset
    fields = struct.unpack(layout, ctypes.string_at(get(capsule, name), struct.calcsize(layout)))
    data, device_type, device_id, rank, *_, strides, offset = fields[len(header) :]
    return {
        "version": fields[:2] if header else None,
        "is_copied": bool(fields[4] & 2) if header else None,
        "device": (device_type, device_id),
        "address": data + offset,
        "strides": struct.unpack(f"{rank}q", ctypes.string_at(strides, 8 * rank)) if strides else None,
    }
