"""The one format of a planted fault, and the collections of those in `faults.written`.

A plant is a function `(real, *args, **kwargs)` that stands in for one API of the reference library.
It works on NumPy arrays, and `real` is the sound behaviour.

| Collection | Decorator | What it holds |
|---|---|---|
| clauses | `@fault` | For each check, faults that a named clause must fail |
| freedoms | `@freedom` | Unusual behaviour that the standard allows, which must fail no `must` |
| kernels | `@kernel_fault` | Faults of fast paths, layouts and short cuts |
| stateful | `@stateful_fault` | Faults of history, aliasing and DLPack, which one plain call does not show |
| reported, held-out | `@reported_fault` | Faults modelled on bugs that real libraries have had |

All but the first two are model-written without sight of the checks.
"""

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from . import written

Function = Callable[..., Any]


@dataclass(frozen=True)
class Plant:
    api: str
    function: Function
    clause: str | None = None  # the one that must fail, if one is named
    raw: bool = False  # it works on the library's own arrays (`._data`, `._device`), and sees `device=`
    replaces: bool = False  # it is given the API's value and returns a new one, or NotImplemented for none
    lacking: str = ""  # a dtype that the second device meanwhile neither lists nor makes
    version: str | None = None  # of the standard; by default the latest release


@dataclass(frozen=True)
class PlantedFault:
    subject: str  # the module that it is written in
    api: str  # the one most to blame
    plants: Callable[[], list[Plant]]  # with fresh state each time
    witness: Function | None = None  # shows the fault without the suite


_FAULTS: dict[tuple[str, str], PlantedFault] = {}


def _registering(
    collection: str, api: str, plants_of: Callable[[Function], list[Plant]], witness: Function | None = None
) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        key, subject = (collection, f"{api}:{function.__name__}"), function.__module__.rpartition(".")[2]
        assert key not in _FAULTS, key
        _FAULTS[key] = PlantedFault(subject, api, lambda: plants_of(function), witness)
        return function

    return register


def fault(api: str, clause: str, **options: Any) -> Callable[[Function], Function]:
    return _registering("clauses", api, lambda function: [Plant(api, function, clause, **options)])


def freedom(api: str, **options: Any) -> Callable[[Function], Function]:
    return _registering("freedoms", api, lambda function: [Plant(api, function, **options)])


def kernel_fault(api: str, witness: Function) -> Callable[[Function], Function]:
    """`witness()` gives fresh `(args, kwargs)` for a valid call on which the function goes wrong."""
    return _registering("kernels", api, lambda function: [Plant(api, function)], witness)


def reported_fault(
    api: str, witness: Function, *, held_out: bool = False, raw: bool = False
) -> Callable[[Function], Function]:
    """The docstring names the report. `witness(xp)` is a short program that raises only with the fault."""
    name = "held-out" if held_out else "reported"
    return _registering(name, api, lambda function: [Plant(api, function, raw=raw)], witness)


def stateful_fault(api: str, witness: Function) -> Callable[[Function], Function]:
    """For a function that gives the plants. `witness(xp)` is a short program that raises only with them."""
    return _registering("stateful", api, lambda function: function(), witness)


def collection(name: str) -> dict[str, PlantedFault]:
    for module in pkgutil.iter_modules(written.__path__):
        importlib.import_module(f"{written.__name__}.{module.name}")
    return {key: each for (own, key), each in sorted(_FAULTS.items()) if own == name}


def plants() -> dict[str, Plant]:
    """Those of the clauses and the freedoms, each of which is a single plant."""
    return {name: each.plants()[0] for name, each in (collection("clauses") | collection("freedoms")).items()}
