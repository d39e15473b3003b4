"""Reads DLPack capsules by their C layout, so that no other library has a say. Reproducers carry this."""

from typing import Any

import numpy as np

CPU = (1, 0)


def is_host_memory(device_type: int) -> bool:
    """Plain, pinned by CUDA or ROCm, or managed."""
    return device_type in (1, 3, 11, 13)


def location(device_type: int, data: int, offset: int) -> int:
    """An address. Where `data` is a handle, as on Metal, a number past all addresses."""
    is_pointer = is_host_memory(device_type) or device_type in (2, 10, 14)  # CUDA, ROCm, oneAPI
    return data + offset if is_pointer or not data else device_type << 128 | data << 64 | offset


def are_comparable(first: int, second: int) -> bool:
    """Whether two locations tell if memory is shared. A handle says nothing of another type of device."""
    return bool(first and second) and first >> 128 == second >> 128


def read_capsule(capsule: Any) -> dict[str, Any]:
    """Of a capsule of a later major version, whose layout is unknown, only the version."""
    import ctypes
    import struct

    # Indexing gives functions of our own, to set types on. PYFUNCTYPE would make a class each time.
    get_name, get = ctypes.pythonapi["PyCapsule_GetName"], ctypes.pythonapi["PyCapsule_GetPointer"]
    get_name.restype, get.restype = ctypes.c_char_p, ctypes.c_void_p
    name = get_name(ctypes.py_object(capsule))
    if name not in (b"dltensor", b"dltensor_versioned"):
        raise ValueError(f"a capsule named {name!r} is no unused DLPack capsule")
    versioned, pointer = name == b"dltensor_versioned", get(ctypes.py_object(capsule), name)
    if versioned and (version := struct.unpack("II", ctypes.string_at(pointer, 8)))[0] > 1:
        return {"version": version}
    layout = "IIPPQ" + "PiiiBBHPPQ" if versioned else "PiiiBBHPPQ" + "PP"
    fields = struct.unpack(layout, ctypes.string_at(pointer, struct.calcsize(layout)))
    data, kind, number, rank, code, bits, lanes, shape, strides, offset = fields[5 * versioned :][:10]
    family = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex"}.get(code)
    dtype = "bool" if code == 6 else family and f"{family}{bits}"
    is_standard = dtype and lanes == 1 and (code != 6 or bits == 8)
    return {
        "version": fields[:2] if versioned else None,
        "is_read_only": bool(fields[4] & 1) if versioned else None,
        "is_copied": bool(fields[4] & 2) if versioned else None,
        "device": (kind, number),
        "dtype": dtype if is_standard else f"code {code}, {bits} bits, {lanes} lanes",
        "address": location(kind, data, offset),
        "shape": struct.unpack(f"{rank}q", ctypes.string_at(shape, 8 * rank)),
        "strides": struct.unpack(f"{rank}q", ctypes.string_at(strides, 8 * rank)) if strides else None,
        "deleter": (fields[3 if versioned else -1], pointer),
    }


def consume(capsule: Any) -> Any:
    """A NumPy copy of what a capsule in host memory describes. The capsule is used up."""
    import ctypes

    found = read_capsule(capsule)
    if "device" not in found:
        raise ValueError(f"the capsule has version {found['version']}")
    if not is_host_memory(found["device"][0]):
        raise ValueError(f"the capsule is on DLPack device {found['device']}")
    values = np.empty(found["shape"], found["dtype"])
    if values.size:
        strides = [stride * values.itemsize for stride in found["strides"] or ()] or values.strides
        spans = [(side - 1) * stride for side, stride in zip(values.shape, strides, strict=True)]
        before, length = -sum(min(span, 0) for span in spans), sum(map(abs, spans)) + values.itemsize
        memory = ctypes.string_at(found["address"] - before, length)
        values[...] = np.ndarray(values.shape, values.dtype, memory, before, strides)
    name = b"used_dltensor_versioned" if found["version"] else b"used_dltensor"
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(name))  # the capsule does not copy its name
    ctypes.pythonapi.PyCapsule_SetName(ctypes.py_object(capsule), name)
    deleter, pointer = found["deleter"]
    if deleter:
        holding_the_gil: Any = type(ctypes.pythonapi.Py_IncRef)
        holding_the_gil(deleter)(ctypes.c_void_p(pointer))
    return values
