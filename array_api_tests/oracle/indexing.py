"""Which elements a key picks, as positions in row-major order. Index arrays are NumPy arrays."""

import math
from functools import lru_cache
from typing import Any

import ndindex
import numpy as np

from ..cases.arrays import Data, Shape


def strides(shape: Shape) -> list[int]:
    return [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]


def _counting(steps: range) -> Data:
    return np.array(steps, "int64")


def picked(shape: Shape, key: Any) -> Data:
    """An array of the selection's shape."""
    parts = key if isinstance(key, tuple) else (key,)
    arrays = [part for part in parts if isinstance(part, np.ndarray)]
    if not arrays:
        return _by_axis(shape, tuple((p.start, p.stop, p.step) if isinstance(p, slice) else p for p in parts))
    if arrays[0].dtype.kind == "b":
        return _by_mask(shape, arrays[0])
    zipped = zip(parts, shape, strides(shape), strict=True)
    return np.array(sum(part % max(side, 1) * stride for part, side, stride in zipped), "int64")


@lru_cache(maxsize=1024)
def _by_axis(shape: Shape, parts: tuple[Any, ...]) -> Data:
    """Slices come as tuples, which can be hashed."""
    key = tuple(slice(*part) if isinstance(part, tuple) else part for part in parts)
    index = ndindex.ndindex(key).expand(shape)
    positions = np.array(0, "int64")
    axes = iter(zip(shape, strides(shape), strict=True))
    for part in index.raw:
        if part is None:
            positions = positions[..., None]
            continue
        side, stride = next(axes)
        if isinstance(part, slice):
            positions = positions[..., None] + _counting(range(side)[part]) * stride
        else:
            positions = np.array(positions + part * stride)
    return positions


def _by_mask(shape: Shape, mask: Data) -> Data:
    rest = shape[mask.ndim :]
    block = math.prod(rest)
    starts = np.array([i * block for i, chosen in enumerate(mask.reshape(-1).tolist()) if chosen], "int64")
    positions: Data = starts[:, None] + _counting(range(block))
    return positions.reshape(len(starts), *rest)


def along_axis(shape: Shape, indices: Data, axis: int) -> Data:
    """The positions that `take_along_axis` picks."""
    key = [
        _counting(range(side)).reshape([side if other == each else 1 for other in range(len(shape))])
        for each, side in enumerate(shape)
    ]
    key[axis] = indices
    return picked(shape, tuple(key))
