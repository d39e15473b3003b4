"""A library that the suite has never seen: no buffer, no DLPack, no inspection, no complex numbers.

Its arrays are immutable and can only be read one element at a time.
"""

import sys

import numpy as np

bool, int32, float32 = np.dtype("bool"), np.dtype("int32"), np.dtype("float32")


class Array:
    def __init__(self, values):
        self._values, self.dtype, self.shape = np.array(values), values.dtype, values.shape

    def __array_namespace__(self, *, api_version=None):
        return sys.modules[__name__]

    def __getitem__(self, key):
        return Array(self._values[key])

    def __bool__(self):
        return self._values.__bool__()

    def __int__(self):
        return int(self._values)

    def __float__(self):
        return float(self._values)


def asarray(obj, /, *, dtype=None, device=None, copy=None):
    return Array(np.asarray(obj, dtype))


def astype(x, dtype, /, *, copy=True, device=None):
    return x if not copy and dtype == x.dtype else Array(x._values.astype(dtype))


def flip(x, /, *, axis=None):
    return Array(x._values)  # the planted fault: nothing moves
