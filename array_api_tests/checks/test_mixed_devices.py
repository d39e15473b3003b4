"""Calls whose arrays are on different devices."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..api import Array, Call, Case, Holds, Raises, Run, check, choice, over
from ..errors import Inapplicable
from ..spaces.factors import Factor
from ..target.library import Device

_MATRIX = np.array([[2, 1, 1], [1, 2, 1], [1, 1, 2]])
_PARTNERS = choice({"matrix": _MATRIX, "0-d": np.array(2)}, role="shape")
_MATRIX_PARTNER = _PARTNERS.only("matrix")
# Makes the next array of a call, by default in the tested dtype.
Maker = Callable[..., Array]


def _usable(device: Device) -> bool:
    """Only a device that is named: an array that the library placed may be free to follow its partner."""
    return bool(device.source and device.reported and device.holds_data and device.dtypes)


def _two_devices(run: Run) -> tuple[Device, Device]:
    devices = sorted(run.target.devices, key=lambda device: device is not run.device)
    for home in (device for device in devices if _usable(device)):
        for away in run.target.others(home):
            if _usable(away):
                return home, away
    raise Inapplicable("the library does not list two devices that hold data")


def _call(run: Run, array: Maker, second: Any) -> Call:
    """A valid call with two arrays or more. `second` is the data of an element-wise partner."""
    name, row, order = run.api.name, _MATRIX[0], np.arange(3)

    def index(data: Any) -> Array:
        return array(data, run.default_dtype("indexing"))

    def mask(data: Any) -> Array:
        return array(data > 1, "bool")

    special: dict[str, Callable[[], Call]] = {
        "__getitem__": lambda: Call(name, array(row), (index if run.has("integer-arrays") else mask)(order)),
        "__setitem__": lambda: Call(name, array(), ..., array(second)),
        "clip": lambda: Call(name, array(), array(second), array(second)),
        "concat": lambda: Call(name, [array(), array(), array()]),
        "diff": lambda: Call(name, array(), prepend=array(), append=array()),
        "linalg.matrix_rank": lambda: Call(name, array(), rtol=array(0.125)),
        "linalg.outer": lambda: Call(name, array(row), array(row)),
        "meshgrid": lambda: Call(name, array(row), array(row)),
        "repeat": lambda: Call(name, array(row), index(row)),
        "searchsorted": lambda: Call(name, array(order), array(second)),
        "take": lambda: Call(name, array(row), index(order), axis=0),
        "where": lambda: Call(name, mask(_MATRIX), array(), array(second)),
    }
    like = {"stack": "concat", "linalg.pinv": "linalg.matrix_rank", "take_along_axis": "take"}
    return special.get(like.get(name, name), lambda: Call(name, array(), array(second)))()


def _partners(run: Run) -> Factor:
    """Libraries often let a 0-d array cross, as if it were a Python scalar."""
    broadcasts = "operands" in run.api.facts or run.api.name in ("__setitem__", "searchsorted", "where")
    return _PARTNERS if broadcasts else _MATRIX_PARTNER


@check(clauses=["mixed-devices"], implicit=False)
@over(partner=_partners, elsewhere=choice({"after the first": {1, 2}, "first": {0}, "third": {2}}))
def test_mixed_devices(run: Run, partner: Any, elsewhere: set[int]) -> Case | None:
    home, away = _two_devices(run)
    dtype = next((d for d in ("float32", "int32", "bool") if d in run.dtypes() and d in away.dtypes), None)
    if dtype is None:
        raise Inapplicable("the two devices share no dtype that this takes")

    def placed(moved: set[int]) -> tuple[Call, list[Array]]:
        made: list[Array] = []

        def array(data: Any = _MATRIX, own: str = dtype) -> Array:
            made.append(Array(np.array(data, own)).on(away if len(made) in moved else home))
            return made[-1]

        return _call(run, array, partner), made

    call, arrays = placed(elsewhere)
    if min(elsewhere) >= len(arrays):
        return None
    # Else an error would say nothing about devices.
    if not all(x.dtype in home.dtypes for x in arrays) or run.peek(placed(set())[0]).error is not None:
        raise Inapplicable("the call does not work on one device")
    # Where each result comes from one input, it can stay beside that one, and nothing is transferred.
    apart = Holds("out[0].device == x1.device and out[1].device == x2.device", "[x.device for x in out]")
    refused = Raises(unless=apart if run.api.name in ("broadcast_arrays", "meshgrid") else None)
    return Case(call, {"mixed-devices": refused}, [dtype])
