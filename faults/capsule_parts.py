"""Reads and edits DLPack capsules, for the faults in taking and giving them."""

import ctypes

from .reference import Array
from .stateful_parts import raw

HOST, READ_ONLY, COPIED = (1, 0), 1, 2
name_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device", ctypes.c_int32 * 2),
        ("ndim", ctypes.c_int32),
        ("dtype", ctypes.c_uint32),
        ("shape", ctypes.c_void_p),
        ("strides", ctypes.c_void_p),
        ("byte_offset", ctypes.c_uint64),
    )


class _Versioned(ctypes.Structure):
    _fields_ = (
        ("version", ctypes.c_uint32 * 2),
        ("context", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        ("tensor", _Tensor),
    )


def header_of(capsule):
    name = name_of(capsule)
    return _Versioned.from_address(_pointer(capsule, name)) if name == b"dltensor_versioned" else None


def tensor_of(capsule):
    header = header_of(capsule)
    return header.tensor if header else _Tensor.from_address(_pointer(capsule, b"dltensor"))


class Producer:
    """Passes on another's capsules, after `visit` has seen or edited each."""

    def __init__(self, source, visit=lambda capsule: None):
        self.source, self.visit = source, visit

    def __dlpack__(self, **kwargs):
        capsule = self.source.__dlpack__(**kwargs)
        self.visit(capsule)
        return capsule

    def __dlpack_device__(self):
        return self.source.__dlpack_device__()


def consumer(function):
    """The library's own arrays take a short cut, so only other producers meet the fault."""

    def from_dlpack(real, x, **kwargs):
        return real(x, **kwargs) if isinstance(x, Array) else function(real, x, **kwargs)

    return [raw("from_dlpack", from_dlpack)]
