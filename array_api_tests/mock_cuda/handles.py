"""What cuBLAS and cuSOLVER have in common: handles, their streams, workspaces and the names of dtypes."""

import ctypes
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import count
from typing import Any

from . import runtime
from .tables import Routine, callback, redirect

DTYPES = {"S": "float32", "D": "float64", "C": "complex64", "Z": "complex128"}
CUDA_DTYPES = {
    0: "float32",
    1: "float64",
    2: "float16",
    3: "int8",
    4: "complex64",
    5: "complex128",
    10: "int32",
}
PLAIN, TRANSPOSED, ADJOINT = range(3)  # cublasOperation_t

_streams: dict[int, int] = {}  # by handle
_handles = count(1)


def enqueue(handle: int, part: str, work: runtime.Work) -> None:
    runtime.enqueue(_streams.get(handle, 0), part, work)


def in_stream(part: str, routine: Callable[..., None]) -> Routine:
    """The routine is run later, with the arguments after the handle."""
    return lambda handle, *arguments: enqueue(handle, part, partial(routine, *arguments))


def in_each_dtype(
    routine: Callable[..., None], name: str, complex_name: str = ""
) -> dict[str, Callable[..., None]]:
    """A routine that takes the dtype first, under each of its four names."""
    return {
        letter + (complex_name if letter in "CZ" and complex_name else name): partial(routine, dtype)
        for letter, dtype in DTYPES.items()
    }


def pointers(address: int, count: int) -> list[int]:
    return list(map(int, runtime.view(address, "uintp", [count])))


def play(module: str, prefix: str, routines: Mapping[str, Routine], refusal: int) -> None:
    """Make `routines`, whose names lack the `prefix`, the functions of a module of nvmath's bindings."""

    def find(name: str, parameters: list[str]) -> Any:
        short = name.removeprefix(prefix)
        routine = routines.get(short) or _housekeeping(short, parameters)
        return routine and callback(name, routine, parameters, refusal)

    redirect(f"nvmath.bindings.{module}", find, refusal)


def _housekeeping(name: str, parameters: Sequence[str]) -> Routine | None:
    if name.endswith("_bufferSize"):
        return partial(_ask_for_one_element, parameters)
    if name.startswith("Create"):
        return _create
    if name.startswith("Destroy") or name == "SetMathMode":
        return lambda *_: None
    return _streams.__setitem__ if name == "SetStream" else None


def _create(out: int) -> None:
    ctypes.c_void_p.from_address(out).value = next(_handles)


def _ask_for_one_element(parameters: Sequence[str], *arguments: int) -> None:
    for parameter, address in zip(parameters, arguments, strict=True):
        if kind := {"int *": ctypes.c_int, "size_t *": ctypes.c_size_t}.get(parameter):
            kind.from_address(address).value = 1
