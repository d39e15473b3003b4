"""Faults that the suite must catch and freedoms that it must allow, one module for each chapter.

Each is a function `(real, *args, **kwargs)` that stands in for one API of the reference library.
It works on NumPy arrays, and `real` is the sound behaviour.

- `raw=True`: it works on the library's own arrays, which have `._data` and `._device`, and sees `device=`.
- `replaces=True`: it is given the API's present value and returns a new one, or NotImplemented for none.
- `lacking="float64"`: meanwhile the second device neither lists that dtype nor makes it on request.
"""

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass

_PLANTS = {}


@dataclass(frozen=True)
class Plant:
    api: str
    function: Callable
    clause: str | None = None  # the one that must fail; None for a freedom
    raw: bool = False
    replaces: bool = False
    lacking: str = ""
    version: str | None = None  # of the standard; by default the latest release


def _register(api, **fields):
    def register(function):
        name = f"{api}:{function.__name__}"
        assert name not in _PLANTS, name
        _PLANTS[name] = Plant(api, function, **fields)
        return function

    return register


def fault(api, clause, **options):
    return _register(api, clause=clause, **options)


def freedom(api, **options):
    return _register(api, **options)


def plants():
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    return _PLANTS
