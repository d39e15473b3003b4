"""Whether a library still works at all. After an illegal access on a GPU, nothing in the process does."""

from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..errors import LIBRARY_ERRORS, Blocked, describe
from ..inputs.arrays import Array
from ..inputs.literals import array_literal
from .library import Target
from .transfer import compiled


class Witness(NamedTuple):
    array: Array
    source: str


@lru_cache(maxsize=1)
def witness(target: Target) -> Witness | None:
    """A way to make an array that reads back intact. First asked while the library is fresh."""
    device = target.default_device
    if device.holds_data and device.dtypes:
        array = Array(np.array([1, 0], "float32" if "float32" in device.dtypes else device.dtypes[-1]))
        with suppress(Blocked):
            source = target.put(array, device, careful=True).source
            return Witness(array, source.replace("{data}", array_literal(array.data)))
    return None


def complaint(target: Target) -> str | None:
    """What no longer works. A failure that does not repeat is a fault like any other, for the checks."""
    return _complaint(target) and _complaint(target)


def _complaint(target: Target) -> str | None:
    try:
        if target.adapter.synchronize:
            target.adapter.synchronize()
        found = witness(target)
        if found and not target.transfer.holds(eval(compiled(found.source), target.scope), found.array):
            return "a new array has wrong values"
    except LIBRARY_ERRORS as error:
        return describe(error)
    return None
