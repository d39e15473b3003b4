"""What the faults of history, aliasing and DLPack are built from."""

import numpy as np

from .catalogue import Plant

_OPERATORS = "add sub mul truediv floordiv mod pow matmul and or xor lshift rshift"
IN_PLACE = tuple(f"__i{name}__" for name in _OPERATORS.split())


def plant(api, function):
    return Plant(api, function)


def raw(api, function):
    return Plant(api, function, raw=True)


def forget(attribute, *apis):
    """Plants that drop a note from an array when one of these APIs writes to it."""

    def write(real, x, *args):
        vars(x).pop(attribute, None)
        return real(x, *args)

    return [raw(api, write) for api in apis]


def remember(cache, key, value):
    """Like `setdefault`, on a cache that keeps its 16 newest entries."""
    if key not in cache and len(cache) >= 16:
        del cache[next(iter(cache))]
    return cache.setdefault(key, value)


def garbage(data):
    """What reading the wrong memory might give."""
    return np.full(data.shape, 93).astype(data.dtype)


def values(x):
    return np.asarray(x).tolist()
