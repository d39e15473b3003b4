"""Puts functions of ours in the tables through which Cython modules call CUDA's."""

import ctypes
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from typing import Any

from .usage import usage

# A routine takes each argument as an int, addresses included. It gives a status, or None for success.
Routine = Callable[..., int | None]

_signature_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, *[ctypes.c_void_p] * 3)(
    ("PyCapsule_New", ctypes.pythonapi)
)
_WIDE = ("*", "Handle_t", "Stream_t", "Info_t", "Params_t", "int64_t", "size_t", "PY_LONG_LONG")


def redirect(module: str, find: Callable[[str, list[str]], Any], refusal: int) -> None:
    """`find(name, parameters)` gives a C function, or None for one that is to give the status `refusal`.

    It holds for the Cython modules that are imported later.
    """
    table = import_module(module).__pyx_capi__
    for name, capsule in table.items():
        signature = _signature_of(capsule)
        parameters = ctypes.string_at(signature).decode().partition("(")[2].removesuffix(")").split(", ")
        function = find(name, parameters) or refusing(name, refusal)
        table[name] = _new_capsule(function, signature, None)
        _keep(capsule)  # it owns the signature


def callback(name: str, routine: Routine, parameters: Sequence[str], refusal: int) -> Any:
    """A C function that has these parameters."""

    def call(*arguments: int) -> int:
        try:
            return routine(*arguments) or 0
        except Exception:  # it cannot pass through C
            return _refuse(f"{name} with these arguments", refusal)

    return _keep(ctypes.CFUNCTYPE(ctypes.c_int, *map(_c_type, parameters))(call))


def refusing(name: str, status: int) -> Any:
    return _keep(ctypes.CFUNCTYPE(ctypes.c_int)(partial(_refuse, name, status)))


def _refuse(what: str, status: int) -> int:
    usage.lacking.add(what)
    return status


def _c_type(parameter: str) -> Any:
    if parameter.endswith(_WIDE):
        return ctypes.c_int64
    return ctypes.c_byte if parameter == "signed char" else ctypes.c_int


def _keep(value: Any) -> Any:
    """For good: CuPy calls CUDA while Python shuts down."""
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(value))
    return value
