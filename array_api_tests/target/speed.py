"""Notices a slow library whose adapter does not say so. Times differ between runs, so they change no plan."""

import time
from contextlib import suppress

from ..errors import LIBRARY_ERRORS
from ..inputs.arrays import Array
from ..inputs.data import positions
from .adapters.base import GUIDE
from .library import Device, Target
from .state import IN_LIBRARY

# Seconds for one small call with its transfers. NumPy takes a fiftieth of the first, and Dask 5 times it.
_SLOW, _VERY_SLOW, _COMPILING = 0.0002, 0.005, 0.005
_LENGTHS = (7, 9, 11, 13, 15)


def slowness(target: Target, device: Device) -> str:
    """What to tell the user, if anything. Only the quickest call counts: a busy machine delays just some."""
    if target.adapter.cost or not (device.holds_data and device.dtypes):
        return ""
    with suppress(*LIBRARY_ERRORS), target.on_device(device):
        # The same calls are made whatever they take, since a library may remember them.
        new, again = (min(_seconds(target, device, length) for length in _LENGTHS) for _ in range(2))
        if again > _SLOW:
            return _notice("A small call", again, "very slow" if again > _VERY_SLOW else "slow")
        if new > _COMPILING:
            return _notice("A small call on a new shape", new, "compiles")
    return ""


def _seconds(target: Target, device: Device, length: int) -> float:
    array = Array(positions("float32" if "float32" in device.dtypes else device.dtypes[-1], (length,)))
    start = time.perf_counter()
    x = target.put(array, device).value
    with IN_LIBRARY:
        total = target.xp.add(x, x)
    target.transfer.get(total)
    return time.perf_counter() - start


def _notice(call: str, seconds: float, cost: str) -> str:
    return (
        f"{call} takes {1000 * seconds:.1f} ms, and this run plans for calls that cost next to nothing.\n"
        f'For a smaller plan, give --array-api-adapter an adapter with cost="{cost}". {GUIDE}'
    )
