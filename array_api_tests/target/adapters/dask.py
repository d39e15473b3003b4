"""Dask, whose arrays are lazy graphs with no memory of their own."""

import math
from typing import Any

import numpy as np

from .base import Adapter, Representation


def to_host(x: Any) -> Any:
    return np.asarray(x.compute(scheduler="synchronous"))


def to_host_together(arrays: list[Any]) -> list[Any]:
    import dask

    return [np.asarray(each) for each in dask.compute(*arrays, scheduler="synchronous")]


def abstractly(f: Any, *inputs: Any) -> Any:
    return f(*inputs)  # which only builds a graph


def put(data: Any, device: Any) -> Any:
    import dask.array

    return dask.array.from_array(data)


def in_uneven_chunks(x: Any) -> Any:
    return x.rechunk(
        tuple((side // 3 + 1, side - side // 3 - 1) if side > 2 else (side,) for side in x.shape)
    )


def in_chunks_of_one(x: Any) -> Any:
    return x.rechunk({-1: 1})


def in_chunks_of_two(x: Any) -> Any:
    return x.rechunk(2)


def with_an_empty_chunk(x: Any) -> Any:
    return x.rechunk({-1: (1, 0, x.shape[-1] - 1)})


def _is_chunked(x: Any) -> bool:
    return bool(x.npartitions > 1)


def _is_small(shape: tuple[int, ...]) -> bool:
    return 1 < math.prod(shape) <= 24  # each chunk is a task


def _has_small_rows(shape: tuple[int, ...]) -> bool:
    return _is_small(shape) and shape[-1] > 1


_REPRESENTATIONS = {
    "uneven chunks": Representation(
        in_uneven_chunks, _is_chunked, lambda s: 0 not in s and max(s, default=0) > 2
    ),
    "chunks of two": Representation(in_chunks_of_two, _is_chunked, _is_small),
    "chunks of one": Representation(in_chunks_of_one, _is_chunked, _has_small_rows),
    "empty chunk": Representation(with_an_empty_chunk, lambda x: 0 in x.chunks[-1], _has_small_rows),
}


def adapt(xp: Any) -> Adapter:
    return Adapter(
        "dask",
        to_host,
        put,
        has_buffers=False,
        has_views=False,
        representations=_REPRESENTATIONS,
        cost="slow",
        abstractly=abstractly,
        to_host_together=to_host_together,
    )
