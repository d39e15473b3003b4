"""Model-written faults that one plain call does not show: history, aliasing and DLPack.

They were written from the standard alone, without sight of the suite. Each is a factory of plants, so that
its state is fresh every time. Its docstring says what it breaks. Its witness is a short user program.
"""

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tests.faults import Plant

_FAULTS = {}
_OPERATORS = "add sub mul truediv floordiv mod pow matmul and or xor lshift rshift"
IN_PLACE = tuple(f"__i{name}__" for name in _OPERATORS.split())


@dataclass(frozen=True)
class Fault:
    plants: Callable[[], list[Plant]]
    api: str  # the one most to blame
    family: str
    witness: Callable  # (xp) -> None; raises only when the plants are in place


def fault(api, witness):
    def register(factory):
        name = f"{api}:{factory.__name__}"
        assert name not in _FAULTS, name
        _FAULTS[name] = Fault(factory, api, factory.__module__.rpartition(".")[2], witness)
        return factory

    return register


def plant(api, function):
    # No clause is named: a failure of any clause counts.
    return Plant(api, function, clause="any")


def raw(api, function):
    return Plant(api, function, clause="any", raw=True)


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


def faults() -> dict[str, Fault]:
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    return dict(sorted(_FAULTS.items()))
