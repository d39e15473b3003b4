"""A sound array library in which faults can be planted, one API at a time.

No API calls another, so a planted fault stays where it is put. It has two devices and no adapter.
Set PLANTED to names from `faults.written` (separated by commas) to plant them in a whole process.
"""

import os
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np

from array_api_tests.spec import load_spec, releases

from .mended import DEVICES, implementation

_SPEC = load_spec(releases()[-1])
# It claims the latest release, and also has all that the draft requires.
_APIS = {name: api for name, api in load_spec("draft").apis.items() if not api.optional} | _SPEC.apis
_this = sys.modules[__name__]
_planted = {}
_lacking = set()  # names of dtypes that the second device lacks for a while
__version__ = "1.0"
__array_api_version__ = _SPEC.version


class Array:
    __array_ufunc__ = None
    __hash__ = None

    def __init__(self, data, device):
        self._data, self._device = data, device

    def __array__(self, dtype=None, copy=None):
        return self._data

    def __repr__(self):
        return f"Array({self._data.tolist()}, {self._data.dtype})"


def _unwrap(value, arrays):
    if isinstance(value, Array):
        arrays.append(value)
        return value._data
    if type(value) in (tuple, list):
        return type(value)([_unwrap(item, arrays) for item in value])
    return value


def _wrap(value, arrays, device):
    if isinstance(value, np.ndarray | np.generic):
        same = [array for array in arrays if array._data is value and array._device == device]
        return same[0] if same else Array(np.asarray(value), device)
    if isinstance(value, tuple | list):
        items = [_wrap(item, arrays, device) for item in value]
        return type(value)(*items) if hasattr(value, "_fields") else type(value)(items)
    return value


def _dispatcher(api):
    name, sound = api.name, implementation(api)
    if name == "__array_namespace__":
        sound = _namespace

    def on_arrays(*args, **kwargs):
        arrays = []
        args, kwargs = _unwrap(args, arrays), {key: _unwrap(value, arrays) for key, value in kwargs.items()}
        if name == "device":
            return arrays[0]._device
        if name != "result_type" and len({array._device for array in arrays}) > 1:
            raise ValueError("the arrays are on different devices")
        device = args[1] if name == "to_device" else kwargs.pop("device", None)
        device = device or (arrays[0]._device if arrays else DEVICES[0])
        lacking = _lacking if device == DEVICES[1] else ()
        if lacking and str(args[1] if name == "astype" else kwargs.get("dtype")) in lacking:
            raise ValueError("the device lacks this dtype")
        plant = _planted.get(name)
        result = plant.function(sound, *args, **kwargs) if plant and not plant.raw else sound(*args, **kwargs)
        if name == "info.dtypes" and lacking:
            return {key: dtype for key, dtype in result.items() if key not in lacking}
        return _wrap(result, arrays, device)

    def call(*args, **kwargs):
        plant = _planted.get(name)
        with np.errstate(all="ignore"):
            return (
                plant.function(on_arrays, *args, **kwargs)
                if plant and plant.raw
                else on_arrays(*args, **kwargs)
            )

    if api.kind == "attribute":
        return property(call)
    # A real signature, so that wrong arguments are refused and the signature can be read.
    parameters = api.signature[1:-1]
    if api.on_array:
        parameters = f"self, {parameters}" if "/" in parameters else f"self, /, {parameters}"
    scope = {}
    exec(f"def shape_of_call({parameters}): pass", scope)

    def function(*args, **kwargs):
        if name not in _planted:
            scope["shape_of_call"](*args, **kwargs)
        return call(*args, **kwargs)

    function.__wrapped__ = scope["shape_of_call"]
    return function


def _namespace(x, api_version=None):
    if api_version not in (None, *releases()):
        raise ValueError(f"no version {api_version}")
    return _this


linalg, fft, _info = SimpleNamespace(), SimpleNamespace(), SimpleNamespace()


def _owner(name):
    prefix, _, last = name.rpartition(".")
    owner = {"linalg": linalg, "fft": fft, "info": _info, "": _this}[prefix]
    return (Array if _APIS[name].on_array else owner), last


@contextmanager
def planted(plant):
    """Plant a fault or a freedom for a while. One that `replaces` gives the name a new value, or none."""
    owner, last = _owner(plant.api)
    before = vars(owner)[last]
    if not plant.replaces:
        _planted[plant.api] = plant
    elif (value := plant.function(before)) is NotImplemented:
        delattr(owner, last)
    else:
        setattr(owner, last, value)
    _lacking.update(lacking := getattr(plant, "lacking", "").split())
    try:
        yield
    finally:
        _lacking.difference_update(lacking)
        _planted.pop(plant.api, None)
        setattr(owner, last, before)


def _build():
    members = {}
    for api in _APIS.values():
        if api.kind == "dtype":
            members[api.name] = np.dtype(api.name)
        elif api.kind == "constant":
            members[api.name] = (
                getattr(np, api.name) if api.name != "__array_api_version__" else _SPEC.version
            )
        else:
            members[api.name] = _dispatcher(api)
    members["__array_namespace_info__"] = lambda: _info
    return members


def _plant_from_environment():
    if names := os.environ.get("PLANTED"):
        from .catalogue import plants

        for name in names.split(","):
            _kept.append(planted(plants()[name]))
            _kept[-1].__enter__()


_kept = []
for _name, _member in _build().items():
    setattr(*_owner(_name), _member)
_plant_from_environment()
