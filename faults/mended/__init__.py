"""What the reference library does for each API: NumPy's function, mended where NumPy departs.

Each module has a table `MENDED`. Its functions take and return NumPy arrays; the caller deals with `device=`.
"""

import importlib
import operator
import pkgutil

import numpy as np

DEVICES = ("first", "second")
_MENDED = {
    name: function
    for module in pkgutil.iter_modules(__path__)
    for name, function in importlib.import_module(f"{__name__}.{module.name}").MENDED.items()
}


def implementation(api):
    if api.name in _MENDED:
        return _MENDED[api.name]
    if api.kind == "attribute":
        return operator.attrgetter(api.name)
    return getattr(np.ndarray, api.name) if api.on_array else operator.attrgetter(api.name)(np)
