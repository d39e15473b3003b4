"""array-api-strict with a fault that no planned call meets, so that only a draw finds it."""

import array_api_strict


def flip(x, /, *, axis=None):
    out = array_api_strict.flip(x, axis=axis)
    return array_api_strict.zeros_like(out) if x.ndim == 6 else out


def __getattr__(name):
    return getattr(array_api_strict, name)
