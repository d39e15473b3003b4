"""Memory on a device, as dpnp has it: `.device` is a queue, which equals none of the listed devices.

Arrays have no buffer and cannot be indexed, and reach the host only in a versioned capsule.
DEVICES says how many devices there are. The planted fault: `ones_like` ignores `device=`.
"""

import os
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np

__array_api_version__ = "2024.12"
int32, float32 = np.dtype("int32"), np.dtype("float32")
_DEVICES = [f"card {number}" for number in range(int(os.environ["DEVICES"]))]


@dataclass(frozen=True)
class Queue:
    card: str


class Array:
    def __init__(self, values, device=None):
        self._values, self.dtype, self.shape = np.array(values), values.dtype, values.shape
        self.device = device if isinstance(device, Queue) else Queue(device or _DEVICES[0])

    def __dlpack__(self, *, dl_device=None, max_version=None, **keywords):
        if dl_device != (1, 0) or max_version is None:
            raise BufferError("the array is not on the host")
        return self._values.copy().__dlpack__()


def __array_namespace_info__():
    return SimpleNamespace(devices=lambda: list(_DEVICES))


def asarray(obj, /, *, dtype=None, device=None, copy=None):
    return Array(np.asarray(obj, dtype), device)


def zeros_like(x, /, *, dtype=None, device=None):
    return Array(np.zeros(x.shape, dtype or x.dtype), device or x.device)


def ones_like(x, /, *, dtype=None, device=None):
    return Array(np.ones(x.shape, dtype or x.dtype), x.device)
