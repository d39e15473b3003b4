"""A library on its first day: one array class with no operators, three dtypes and ten functions."""

import numpy as _np

bool, int32, float32 = map(_np.dtype, ("bool", "int32", "float32"))


class Array:
    def __init__(self, values):
        self._values = _np.asarray(values)
        self.shape, self.dtype, self.ndim = self._values.shape, self._values.dtype, self._values.ndim

    def __array__(self, dtype=None, copy=None):
        return self._values


def asarray(obj, /, *, dtype=None, device=None, copy=None):
    values = _np.array(obj, dtype=dtype)
    return Array(values.astype({"f": float32, "i": int32}.get(values.dtype.kind, values.dtype)))


def zeros(shape, *, dtype=None, device=None):
    return Array(_np.zeros(shape, dtype or float32))


def reshape(x, /, shape, *, copy=None):
    return Array(x._values.reshape(shape))


def sum(x, /, *, axis=None, dtype=None, keepdims=False):
    return Array(x._values.sum(axis=axis, dtype=dtype or x.dtype, keepdims=keepdims))


def _elementwise(function):
    return lambda *arrays: Array(function(*(x._values for x in arrays)))


add, multiply, equal = map(_elementwise, (_np.add, _np.multiply, _np.equal))
negative, sin, exp = map(_elementwise, (_np.negative, _np.sin, _np.exp))
