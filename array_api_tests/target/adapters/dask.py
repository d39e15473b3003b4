"""Dask, whose arrays are lazy graphs with no memory of their own."""

from typing import Any

import numpy as np

from .base import Adapter


def to_host(x: Any) -> Any:
    return np.asarray(x.compute(scheduler="synchronous"))


def put(data: Any, device: Any) -> Any:
    import dask.array

    return dask.array.from_array(data)


def adapt(xp: Any) -> Adapter:
    return Adapter("dask", to_host, put, has_buffers=False, slow_calls=True)
