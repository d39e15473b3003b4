"""Model-written faults of the kind that array kernels have: fast paths, layouts, narrow integers, short cuts.

They were written from the standard alone, without sight of the suite. Each is a stateless function
`(real, *args, **kwargs)` on NumPy arrays, as in `tests.faults`, and is sound outside its own condition.
Its witness makes fresh arguments for one valid call on which it goes wrong.
"""

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass

from tests.faults import Plant

_FAULTS = {}


@dataclass(frozen=True)
class Fault:
    plant: Plant
    witness: Callable  # () -> (args, kwargs)


def fault(api, witness):
    def register(function):
        name = f"{api}:{function.__name__}"
        assert name not in _FAULTS, name
        # No clause is named: a failure of any clause counts.
        _FAULTS[name] = Fault(Plant(api, function, clause="any"), witness)
        return function

    return register


def faults() -> dict[str, Fault]:
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    return dict(sorted(_FAULTS.items()))
