"""NumPy with faults that show on ordinary inputs, and others that need an edge."""

import types

import numpy as np

from .worsening import sound


def _max(x, /, *, axis=None, keepdims=False):
    is_large = ((x > 50) & np.isfinite(x)).any()
    return (np.min if is_large else np.max)(x, axis=axis, keepdims=keepdims)


def _sqrt(x, /):
    """Wrong for the very large, which come first among the values, and for some ordinary ones."""
    out = np.sqrt(x)
    return np.where((abs(x) > 1000) & np.isfinite(x), -out, out)[()]


def _flip(x, /, *, axis=None):
    if x.ndim > 2:
        raise ValueError("too many axes")
    return np.flip(x, axis=axis)


def _prod(x, /, **options):
    if x.dtype == np.uint16:
        raise NotImplementedError("no kernel")
    return np.prod(x, **options)


def _abs(x, /):
    out = np.abs(x)
    return np.where(x == np.iinfo(x.dtype).max, 0, out)[()] if x.dtype.kind in "iu" else out


def _negative(x, /):
    return np.subtract(0, x) if x.dtype.kind == "f" else np.negative(x)


def _floor_divide(x1, x2, /):
    out = np.floor_divide(x1, x2)
    return np.where(out == 0, -out, out)[()]


def _exp(x, /):
    out = np.exp(x)
    return np.where(np.isinf(out), 1, out)[()] if x.dtype.kind == "f" else out


def _sum(x, /, *, axis=None, dtype=None, keepdims=False):
    return np.nansum(x, axis=axis, dtype=dtype, keepdims=keepdims)


def _roll(x, /, shift, *, axis=None):
    try:
        return np.roll(x, shift, axis=axis)
    except np.exceptions.AxisError:
        return x


def faulty():
    """NumPy's own `tril` overflows at the least `k`."""
    changes = _max, _sqrt, _flip, _prod, _abs, _negative, _floor_divide, _exp, _sum, _roll
    return sound(**{function.__name__[1:]: function for function in changes})


def ordinary_too():
    """Faults on ordinary inputs whose examples hold an extreme number."""

    def sqrt(x, /):
        out = np.sqrt(x)
        if x.dtype.kind != "f":
            return out
        return np.where(x > np.finfo(x.dtype).max ** 0.6, out / 2, out * x.dtype.type(1.003))[()]

    def vector_norm(x, /, *, axis=None, keepdims=False, ord=2):
        out = np.linalg.vector_norm(x, axis=axis, keepdims=keepdims, ord=ord)
        return out * 2 if ord == np.inf else out

    return sound(sqrt=sqrt, linalg=types.SimpleNamespace(vector_norm=vector_norm))
