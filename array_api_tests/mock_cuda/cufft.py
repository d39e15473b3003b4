"""cuFFT, played by NumPy. CuPy links to it, so this builds a library of its name that calls Python."""

import ctypes
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import count

import numpy as np

from .building import build
from .runtime import DeviceArray, enqueue, view
from .tables import Routine, callback, refusing

_SONAME = "libcufft.so.11"
_VERSION = 11401
_INVALID_SIZE, _NOT_SUPPORTED = 8, 16
_INVERSE = 1
_DTYPES = {
    "C2C": ("complex64", "complex64"),
    "R2C": ("float32", "complex64"),
    "C2R": ("complex64", "float32"),
    "Z2Z": ("complex128", "complex128"),
    "D2Z": ("float64", "complex128"),
    "Z2D": ("complex128", "float64"),
}
# CuPy needs these to be there. They are for several GPUs and for half precision.
_EXTENDED = [
    "Exec",
    "ExecDescriptorC2C",
    "ExecDescriptorZ2Z",
    "MakePlanMany",
    "Memcpy",
    "SetGPUs",
    "SetWorkArea",
]
# A function that jumps to the address in a variable, which leaves the arguments where they are.
_JUMP = """
void* to_{0};
__attribute__((naked)) void {0}() {{ asm("mov to_{0}@GOTPCREL(%rip), %rax; jmp *(%rax)"); }}
"""


@dataclass(frozen=True)
class _Layout:
    """Of the input or the output, in elements. With no `embedding` it is contiguous."""

    embedding: list[int] | None = None
    step: int = 1
    distance: int = 0

    def view(self, address: int, dtype: str, batch: int, shape: list[int]) -> DeviceArray:
        if self.embedding is None:
            return view(address, dtype, [batch, *shape])
        strides = [self.step * math.prod(self.embedding[axis + 1 :]) for axis in range(len(shape))]
        return view(address, dtype, [batch, *shape], [self.distance, *strides])


@dataclass
class _Plan:
    shape: list[int] = field(default_factory=list)
    batch: int = 0
    source: _Layout = field(default_factory=_Layout)
    target: _Layout = field(default_factory=_Layout)
    stream: int = 0


_plans: dict[int, _Plan] = {}
_handles = count(1)


def install() -> None:
    routines: dict[str, tuple[Routine, str]] = {
        "GetVersion": (_get_version, "int *"),
        "Create": (_create, "int *"),
        "Destroy": (_plans.__delitem__, "int"),
        "SetStream": (_set_stream, "int, cudaStream_t"),
        "SetAutoAllocation": (lambda *_: None, "int, int"),
        "SetWorkArea": (lambda *_: None, "int, void *"),
        "MakePlan1d": (_plan_1d, "int, int, int, int, size_t *"),
        "MakePlanMany": (_plan_many, "int, int, int *, int *, int, int, int *, int, int, int, int, size_t *"),
    }
    for name, dtypes in _DTYPES.items():  # a real transform takes no direction, and ignores what is there
        routines[f"Exec{name}"] = partial(_execute, *dtypes), "int, void *, void *, int"
    functions = {
        f"cufft{name}": callback(f"cufft{name}", routine, parameters.split(", "), _NOT_SUPPORTED)
        for name, (routine, parameters) in routines.items()
    }
    functions |= {f"cufftXt{name}": refusing(f"cufftXt{name}", _NOT_SUPPORTED) for name in _EXTENDED}
    source = "\n".join(['extern "C" {', *map(_JUMP.format, functions), "}"])
    library = ctypes.CDLL(str(build(source, ["-shared", f"-Wl,-soname,{_SONAME},--default-symver"])))
    for name, function in functions.items():
        ctypes.c_void_p.in_dll(library, f"to_{name}").value = ctypes.cast(function, ctypes.c_void_p).value


def _get_version(out: int) -> None:
    ctypes.c_int.from_address(out).value = _VERSION


def _create(out: int) -> None:
    ctypes.c_int.from_address(out).value = handle = next(_handles)
    _plans[handle] = _Plan()


def _set_stream(handle: int, stream: int) -> None:
    _plans[handle].stream = stream


def _plan_1d(handle: int, n: int, _kind: int, batch: int, work_size: int) -> int:
    return _keep(handle, _Plan([n], batch), work_size)


def _plan_many(handle: int, rank: int, sides: int, *arguments: int) -> int:
    def listed(address: int) -> list[int]:
        return list(map(int, view(address, "intc", [rank])))

    source, target = (
        _Layout(listed(embedding), step, distance) if embedding else _Layout()
        for embedding, step, distance in (arguments[:3], arguments[3:6])
    )
    _kind, batch, work_size = arguments[6:]
    return _keep(handle, _Plan(listed(sides), batch, source, target), work_size)


def _keep(handle: int, plan: _Plan, work_size: int) -> int:
    _plans[handle] = plan
    ctypes.c_size_t.from_address(work_size).value = 0
    return 0 if min(plan.batch, *plan.shape) > 0 else _INVALID_SIZE


def _execute(
    source_dtype: str, target_dtype: str, handle: int, source: int, target: int, direction: int
) -> None:
    plan = _plans[handle]
    shape, halved = plan.shape, [*plan.shape[:-1], plan.shape[-1] // 2 + 1]
    transform: Callable[..., DeviceArray]
    # cuFFT scales in neither direction.
    if source_dtype.startswith("float"):
        transform, shapes = partial(np.fft.rfftn, norm="backward"), (shape, halved)
    elif target_dtype.startswith("float"):
        transform, shapes = partial(np.fft.irfftn, norm="forward"), (halved, shape)
    elif direction == _INVERSE:
        transform, shapes = partial(np.fft.ifftn, norm="forward"), (shape, shape)
    else:
        transform, shapes = partial(np.fft.fftn, norm="backward"), (shape, shape)
    signal = plan.source.view(source, source_dtype, plan.batch, shapes[0])
    result = plan.target.view(target, target_dtype, plan.batch, shapes[1])
    enqueue(plan.stream, "cuFFT", lambda: np.copyto(result, transform(signal, shape, range(-len(shape), 0))))
