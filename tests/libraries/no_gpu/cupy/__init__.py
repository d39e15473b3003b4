"""A stand-in for CuPy on a machine with no GPU. Its results say nothing about CuPy.

It has what the adapter relies on: no implicit transfer, a current device, two devices, work that is only
finished by a synchronisation, and pointers. Like CuPy it takes no `device=`, and an illegal access makes
every later call raise.
"""

import os
from types import SimpleNamespace

import numpy as np

__version__ = "stand-in"
_current = [0]
_lost = []


def _require_context():
    if _lost:
        raise RuntimeError("cudaErrorIllegalAddress")


class Device:
    def __init__(self, device=None):
        self.id = _current[-1] if device is None else device

    def __eq__(self, other):
        return isinstance(other, Device) and self.id == other.id

    def __repr__(self):
        return f"<CUDA Device {self.id}>"

    def __enter__(self):
        _current.append(self.id)

    def __exit__(self, *exception):
        _current.pop()

    def synchronize(self):
        _require_context()
        _pending[self.id].clear()


_pending = {0: [], 1: []}
_runtime = SimpleNamespace(getDeviceCount=lambda: 2, getDeviceProperties=lambda _: {"name": b"Stand-in GPU"})
cuda = SimpleNamespace(Device=Device, Stream=SimpleNamespace, runtime=_runtime)


class ndarray:
    def __init__(self, values):
        _require_context()
        self._values, self.device = values, Device()
        self.dtype, self.shape = values.dtype, values.shape
        self.data = SimpleNamespace(ptr=values.ctypes.data)

    def __array__(self, *args, **kwargs):
        raise TypeError("Implicit conversion to a NumPy array is not allowed.")

    def __getitem__(self, key):
        with self.device:
            return ndarray(np.asarray(self._values[key]))

    def get(self):
        unfinished = any(array is self for array in _pending[self.device.id])
        return np.zeros_like(self._values) if unfinished else self._values.copy()

    def to_device(self, device, /, *, stream=None):
        if device == "cpu":
            return self if os.environ.get("STAND_IN_FAULT") == "cpu-stays" else self.get()
        with device:
            return ndarray(self._values.copy())

    def __dlpack_device__(self):
        return (2, self.device.id)


def asarray(a, dtype=None, *, blocking=False):
    return ndarray(np.array(a, dtype))


def zeros(shape, dtype=None):
    return ndarray(np.zeros(shape, dtype or float32))


def flip(x, /, *, axis=None):
    out = ndarray(np.array(np.flip(x._values, axis)))
    if os.environ.get("STAND_IN_FAULT") == "illegal-access" and x.dtype == int32:
        _lost.append(out)  # the call itself returns, as a kernel's launch does
    if os.environ.get("STAND_IN_FAULT") == "ignores-strides" and not x._values.flags.c_contiguous:
        out._values[...] = 0
    return out


def astype(x, dtype, /, *, copy=True):
    if x.device != Device():
        raise ValueError("The array is not on the current device.")
    if x.dtype == dtype and not copy:
        return x
    cast = ndarray(x._values.astype(dtype, copy=os.environ.get("STAND_IN_FAULT") != "view"))
    _pending[cast.device.id].append(cast)  # as if queued on another stream
    return cast


bool, int32, float32 = np.bool_, np.int32, np.float32
