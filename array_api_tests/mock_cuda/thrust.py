"""Thrust's sorts, played by NumPy. CuPy's wheel has them compiled for a GPU."""

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .runtime import DeviceArray, Work, enqueue, view

Sides = tuple[int, ...]


def functions() -> dict[str, Any]:
    """For CuPy's module `thrust`, by name. `keys` is scratch memory."""
    return {"sort": _sort, "argsort": _argsort}


def _sort(dtype: DTypeLike, data: int, keys: int, shape: Sides, descending: bool = False) -> None:
    rows = _rows(data, dtype, shape)
    _enqueue(lambda: np.copyto(rows, np.take_along_axis(rows, _order(rows, descending), -1)))


def _argsort(
    dtype: DTypeLike, out: int, data: int, keys: int, shape: Sides, descending: bool = False
) -> None:
    _enqueue(lambda: np.copyto(_rows(out, np.intp, shape), _order(_rows(data, dtype, shape), descending)))


def _enqueue(work: Work) -> None:
    import cupy

    enqueue(cupy.cuda.get_current_stream().ptr, "Thrust", work)


def _rows(address: int, dtype: DTypeLike, shape: Sides) -> DeviceArray:
    return view(address, dtype, (math.prod(shape[:-1]), shape[-1]))


def _order(rows: DeviceArray, descending: bool) -> DeviceArray:
    """Stable, with NaN last either way."""
    if descending:
        rows = -rows if rows.dtype.kind in "fc" else ~rows
    return np.argsort(rows, kind="stable")
