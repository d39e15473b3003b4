"""Model-written variants of the reference library, each with another sound model of memory or execution.

All four reuse memory where the standard asks for that, so writes from outside the library show there.
"""

import functools
import weakref
from contextlib import ExitStack, contextmanager

import numpy as np

from faults import reference
from faults.catalogue import Plant
from faults.reference import Array

_OPERATORS = "add sub mul truediv floordiv mod pow matmul and or xor lshift rshift"
_WRITES = ("__setitem__", *(f"__i{name}__" for name in _OPERATORS.split()))
_METADATA = ("shape", "dtype", "ndim", "size", "device")
_READS = [
    api.name
    for api in reference._SPEC.apis.values()
    if api.kind not in ("dtype", "constant") and api.name not in (*_WRITES, *_METADATA)
]


def _around(name, function):
    """A plant that keeps the API's signature, and its refusal of wrong arguments."""

    def replace(real):
        if isinstance(real, property):
            return property(lambda x: function(name, real.fget, x))
        return functools.wraps(real)(lambda *args, **kwargs: function(name, real, *args, **kwargs))

    return Plant(name, replace, replaces=True)


@contextmanager
def _planted(plants):
    with ExitStack() as stack:
        for plant in plants:
            stack.enter_context(reference.planted(plant))
        yield


def _map(function, value):
    if isinstance(value, Array):
        return function(value)
    if isinstance(value, tuple | list):
        items = [_map(function, item) for item in value]
        return type(value)(*items) if hasattr(value, "_fields") else type(value)(items)
    return value


def _arrays(value):
    found = []
    _map(found.append, value)
    return found


def _copy(x):
    return Array(x._data.copy(), x._device)


def _must_reuse(name, kwargs):
    if name == "astype":
        return not kwargs.get("copy", True)
    return name in ("asarray", "from_dlpack", "reshape") and not kwargs.get("copy")


def copy_on_write():
    """Results share buffers, and an array moves to a buffer of its own when it is written."""

    def read(name, real, *args, **kwargs):
        out = real(*args, **kwargs)
        if name in ("asarray", "astype"):
            return out
        # A new object, since a write would show through one that is returned as it came.
        return _map(lambda x: Array(x._data, x._device), out)

    def write(name, real, x, *args, **kwargs):
        # Sharers are not counted, so every write takes it that there may be one.
        x._data = x._data.copy()
        return real(x, *args, **kwargs)

    return _planted([*(_around(name, read) for name in _READS), *(_around(name, write) for name in _WRITES)])


def never_views():
    """Every result has its own memory, unless the standard asks for the input or its buffer."""

    def read(name, real, *args, **kwargs):
        out = real(*args, **kwargs)
        return out if _must_reuse(name, kwargs) else _map(_copy, out)

    return _planted([_around(name, read) for name in _READS])


def immutable():
    """Nothing writes to an array: there is no item assignment, and `+=` rebinds."""
    return _planted([Plant(name, lambda real: NotImplemented, replaces=True) for name in _WRITES])


@contextmanager
def lazy():
    """A result gets its values when it is first read or used, from a snapshot of its inputs."""
    pending = weakref.WeakValueDictionary()

    def read(name, real, *args, **kwargs):
        # Memory from outside cannot be watched, so it is taken in at once.
        if name in ("asarray", "from_dlpack") or _must_reuse(name, kwargs):
            return real(*args, **kwargs)
        # A trial run stands in for inferring shapes and checking arguments. Its values are thrown away.
        trial = real(*args, **kwargs)
        if not _arrays(trial):
            return trial
        args, kwargs = _map(_copy, args), {key: _map(_copy, value) for key, value in kwargs.items()}
        compute = functools.cache(lambda: _arrays(real(*args, **kwargs)))
        positions = iter(range(len(_arrays(trial))))

        def defer(x):
            node, position = Array.__new__(Array), next(positions)
            node._device = x._device
            node._outline = Array(np.broadcast_to(np.zeros((), x._data.dtype), x._data.shape), x._device)
            node._compute = lambda: compute()[position]._data.copy()
            pending[id(node)] = node
            return node

        return _map(defer, trial)

    def describe(name, real, x):
        return real(vars(x).get("_outline", x))

    def force(x, attribute):
        if attribute != "_data" or "_compute" not in vars(x):
            raise AttributeError(attribute)
        x._data = x._compute()
        del x._compute, x._outline
        return x._data

    plants = [*(_around(name, read) for name in _READS), *(_around(name, describe) for name in _METADATA)]
    Array.__getattr__ = force
    try:
        with _planted(plants):
            yield
    finally:
        # Arrays may outlive the variant.
        for node in list(pending.values()):
            np.asarray(node)
        del Array.__getattr__


VARIANTS = {variant.__name__: variant for variant in (copy_on_write, never_views, immutable, lazy)}
