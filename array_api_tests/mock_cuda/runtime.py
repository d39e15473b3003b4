"""Loads the mock runtime and driver, and lets NumPy work in a stream, on device memory."""

import atexit
import ctypes
from collections.abc import Callable, Sequence
from functools import cache
from itertools import count
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..errors import describe
from .building import NATIVE, build
from .usage import usage

DeviceArray = NDArray[Any]
Work = Callable[[], None]

_queued: dict[int, Work] = {}
_tickets = count(1)


@cache
def library() -> ctypes.CDLL:
    source = "".join(f'#include "{path.name}"\n' for path in sorted(NATIVE.glob("*.cpp")))
    # Kernels find their thread's index in it.
    loaded = ctypes.CDLL(str(build(source, [f"-I{NATIVE}", "-O1", "-shared"])), ctypes.RTLD_GLOBAL)
    atexit.register(loaded.mock_finish_everything)  # while Python can still do its share
    return loaded


def enqueue(stream: int, part: str, work: Work) -> None:
    """`part` names what of CUDA the work stands in for."""
    usage.played.add(part)
    ticket = next(_tickets)
    _queued[ticket] = work
    library().cudaLaunchHostFunc(ctypes.c_void_p(stream), _HOST_FUNCTION, ctypes.c_size_t(ticket))


def _run(ticket: int) -> None:
    try:
        with np.errstate(all="ignore"):
            _queued.pop(ticket)()
    except Exception as error:  # it cannot pass through C
        usage.lacking.add(f"a way past {describe(error)}")


_HOST_FUNCTION = ctypes.CFUNCTYPE(None, ctypes.c_size_t)(_run)


def view(
    address: int, dtype: DTypeLike, shape: Sequence[int], strides: Sequence[int] | None = None
) -> DeviceArray:
    """Strides are in elements. Only queued work can touch a view of device memory."""
    dtype = np.dtype(dtype)
    if 0 in shape:
        return np.empty(shape, dtype)
    interface = {
        "version": 3,
        "data": (int(address), False),
        "typestr": dtype.str,
        "shape": tuple(shape),
        "strides": strides and tuple(stride * dtype.itemsize for stride in strides),
    }
    return np.asarray(SimpleNamespace(__array_interface__=interface))


def matrix(address: int, dtype: DTypeLike, rows: int, columns: int, leading: int) -> DeviceArray:
    """In column-major order, as in BLAS."""
    return view(address, dtype, (rows, columns), (1, leading))
