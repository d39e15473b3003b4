"""Which elements a key picks, as positions in row-major order, and which clause says so."""

import math
from collections.abc import Sequence
from typing import Any

import ndindex
import numpy as np

from ..inputs.arrays import Array, Data, Shape


def strides(shape: Shape) -> list[int]:
    return [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]


def grid(offsets: Sequence[Data], start: int = 0) -> Data:
    """The sum of one offset from each vector, with an axis for each vector."""
    positions = np.array(start, "int64")
    for each in offsets:
        positions = positions[..., None] + each
    return positions


def picked(shape: Shape, key: Any) -> Data:
    """An array of the selection's shape."""
    parts = [p.data if isinstance(p, Array) else p for p in (key if isinstance(key, tuple) else (key,))]
    arrays = [part for part in parts if isinstance(part, np.ndarray)]
    if not arrays:
        return _by_axis(shape, tuple(parts))
    if arrays[0].dtype.kind == "b":
        return _by_mask(shape, arrays[0])
    zipped = zip(parts, shape, strides(shape), strict=True)
    return np.array(sum((part + side * (part < 0)) * stride for part, side, stride in zipped), "int64")


def _by_axis(shape: Shape, key: tuple[Any, ...]) -> Data:
    start, offsets, axes = 0, [], iter(zip(shape, strides(shape), strict=True))
    for part in ndindex.ndindex(key).expand(shape).raw:
        side, stride = (1, 0) if part is None else next(axes)
        chosen = range(side)[slice(None) if part is None else part]
        if isinstance(chosen, range):
            offsets.append((chosen.start + np.arange(len(chosen)) * chosen.step) * stride)
        else:
            start += chosen * stride
    return grid(offsets, start)


def _by_mask(shape: Shape, mask: Data) -> Data:
    rest = shape[mask.ndim :]
    block, chosen = math.prod(rest), mask.reshape(-1).nonzero()[0]
    return grid([chosen * block, np.arange(block)]).reshape(len(chosen), *rest)


def along_axis(shape: Shape, indices: Data, axis: int) -> Data:
    """The positions that `take_along_axis` picks."""
    key = [np.arange(side).reshape(side, *[1] * (len(shape) - a - 1)) for a, side in enumerate(shape)]
    key[axis] = indices
    return picked(shape, tuple(key))


def _with_sides(shape: Shape, parts: tuple[Any, ...]) -> list[tuple[Any, int]]:
    """Each integer or slice of a key, with the length of its axis."""
    indexing = [part for part in parts if part is not None]
    split = indexing.index(...) if ... in indexing else len(indexing)
    before, after = indexing[:split], indexing[split + 1 :]
    return [*zip(before, shape, strict=False), *zip(after[::-1], shape[::-1], strict=False)]


def clause_of(shape: Shape, key: Any) -> str:
    """The clause of the rarest feature in a valid key."""
    parts = key if isinstance(key, tuple) else (key,)
    if arrays := [part for part in parts if isinstance(part, Array)]:
        if arrays[0].dtype != "bool":
            return "integer-arrays" if any(a.shape for a in arrays) else "zero-dimensional-integers"
        if not key.shape:
            return "zero-dimensional-masks"
        return "masks" if key.shape == shape[: len(key.shape)] else "empty-masks"
    slices = [part for part in parts if isinstance(part, slice)]
    if any((part.step or 1) > 2**31 for part in slices):
        return "slices"
    features = {
        "index-objects": any(isinstance(part, int) and type(part) is not int for part in parts),
        "stop-before-first": any(
            isinstance(part, slice) and part.stop == -side - 1 for part, side in _with_sides(shape, parts)
        ),
        "negative-steps": any((part.step or 1) < 0 for part in slices),
        "newaxis": None in parts,
        "zero-dimensional": not shape,
        "ellipsis": ... in parts,
        "slices": bool(slices),
    }
    return next((clause for clause, present in features.items() if present), "integers")
