"""Unified memory, as MLX has it on Metal: a capsule holds a handle, or on request the same memory's address.

With EXPORTS=later, a consumer that takes versions gets one that nobody knows. With EXPORTS=null, it gets
version 1.2 and null strides.
"""

import ctypes
import os

import numpy as np

from array_api_tests.inputs.capsules import read_capsule
from array_api_tests.inputs.producers import make_capsule

__array_api_version__ = "2024.12"
int32, float32 = np.dtype("int32"), np.dtype("float32")
_METAL = 8
_VERSION = {"later": (2, 0), "null": (1, 2)}.get(os.environ.get("EXPORTS"), (1, 0))


class Array:
    device = "gpu"

    def __init__(self, values):
        self._values, self.dtype, self.shape = np.array(values, order="C"), values.dtype, values.shape

    def __dlpack_device__(self):
        return _METAL, 0

    def __dlpack__(self, *, stream=None, max_version=None, dl_device=None, copy=None):
        if dl_device not in (None, (1, 0), (_METAL, 0)):
            raise BufferError("no such device")
        owner = Array(self._values) if copy else self
        version = _VERSION if max_version and max_version[0] else None
        capsule = make_capsule(owner._values, version, 2 if copy else 0, 0, version != (1, 2), True)
        if version != (2, 0) and dl_device != (1, 0):
            tensor = read_capsule(capsule)["deleter"][1] + (32 if version else 0)
            ctypes.c_void_p.from_address(tensor).value = id(owner._values)
            ctypes.c_int.from_address(tensor + 8).value = _METAL
        return capsule


def asarray(obj, /, *, dtype=None, device=None, copy=None):
    return Array(np.asarray(obj, dtype))
