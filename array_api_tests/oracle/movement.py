"""Where the manipulation functions put each element, by arithmetic on coordinates.

Each function has the name and the parameters of the one that it answers for.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import DTypeLike

from ..inputs.arrays import Data, Shape
from ..inputs.lanes import Axis, reduced_shape, resolved, with_side
from .indexing import grid, strides
from .ranges import diagonal_numbers


def coordinates(shape: Shape) -> list[Data]:
    """For each axis, the index along it of every element, in row-major order."""
    flat = np.arange(math.prod(shape))
    return [flat // (math.prod(shape[a + 1 :]) or 1) % (side or 1) for a, side in enumerate(shape)]


def _picked(x: Data, sources: Mapping[int, Data]) -> Data:
    """A new array. Along each of these axes, its elements come from these places in x."""
    for axis, places in sources.items():
        x = x.take(places, axis)
    return x if sources else x.copy()


def _cycled(x: Data, shape: Shape) -> Data:
    """x over and over along each axis, until it has this shape."""
    x = x.reshape((1,) * (len(shape) - x.ndim) + x.shape)
    return _picked(x, {a: np.arange(n) % x.shape[a] for a, n in [*enumerate(shape)][::-1] if n != x.shape[a]})


def broadcast_shapes(*shapes: Shape) -> Shape:
    rank = max(map(len, shapes), default=0)
    columns = zip(*((1,) * (rank - len(shape)) + shape for shape in shapes), strict=True)
    return tuple(next((side for side in column if side != 1), 1) for column in columns)


def broadcast_to(x: Data, shape: Shape) -> Data:
    return _cycled(x, shape)


def reshape(x: Data, shape: Shape) -> Data:
    known = math.prod(side for side in shape if side != -1)
    return x.reshape([x.size // known if side == -1 else side for side in shape])


def expand_dims(x: Data, axis: int | tuple[int, ...]) -> Data:
    rank = x.ndim + (len(axis) if isinstance(axis, tuple) else 1)
    sides, new = iter(x.shape), resolved(axis, rank)
    return x.reshape([1 if a in new else next(sides) for a in range(rank)])


def squeeze(x: Data, axis: Axis) -> Data:
    return x.reshape(reduced_shape(x.shape, axis))


def flip(x: Data, axis: Axis = None) -> Data:
    return _picked(x, {a: np.arange(x.shape[a] - 1, -1, -1) for a in resolved(axis, x.ndim)})


def roll(x: Data, shift: int | tuple[int, ...], axis: Axis = None) -> Data:
    if axis is None:
        return roll(x.reshape(-1), shift, 0).reshape(x.shape)
    axes = resolved(axis, x.ndim)
    shifts = dict(zip(axes, shift if isinstance(shift, tuple) else [shift] * len(axes), strict=True))
    places = {a: np.arange(x.shape[a]) - n % (x.shape[a] or 1) for a, n in shifts.items()}
    return _picked(x, places)  # a negative place counts from the end


def permute_dims(x: Data, axes: tuple[int, ...]) -> Data:
    steps = strides(x.shape)
    return np.array(x.reshape(-1)[grid([np.arange(x.shape[a]) * steps[a] for a in axes])])


def moveaxis(x: Data, source: Axis, destination: Axis) -> Data:
    moved = dict(zip(resolved(destination, x.ndim), resolved(source, x.ndim), strict=True))
    others = (a for a in range(x.ndim) if a not in moved.values())
    return permute_dims(x, tuple(moved[a] if a in moved else next(others) for a in range(x.ndim)))


def tile(x: Data, repetitions: Shape) -> Data:
    rank = max(x.ndim, len(repetitions))
    sides, times = ((1,) * (rank - len(each)) + each for each in (x.shape, repetitions))
    return _cycled(x, tuple(side * count for side, count in zip(sides, times, strict=True)))


def repeat(x: Data, repeats: int | Data, axis: int | None = None) -> Data:
    if axis is None:
        return repeat(x.reshape(-1), repeats, 0)
    ends = (np.zeros(x.shape[axis], "int64") + np.array(repeats, "int64")).cumsum()
    return _picked(x, {axis: ends.searchsorted(np.arange(ends[-1] if len(ends) else 0), "right")})


def unstack(x: Data, axis: int = 0) -> list[Data]:
    leading = moveaxis(x, axis, 0)
    return [leading[i, ...] for i in range(x.shape[axis])]


def concat(arrays: Sequence[Data], axis: int | None = 0) -> Data:
    """The arrays already have one dtype."""
    if axis is None:
        return concat([x.reshape(-1) for x in arrays])
    out = np.zeros(with_side(arrays[0].shape, axis, sum(x.shape[axis] for x in arrays)), arrays[0].dtype)
    before, start = (slice(None),) * (axis % out.ndim), 0
    for x in arrays:
        out[(*before, slice(start, start + x.shape[axis]))] = x
        start += x.shape[axis]
    return out


def stack(arrays: Sequence[Data], axis: int = 0) -> Data:
    return concat([expand_dims(x, axis) for x in arrays], axis)


def where(condition: Data, x1: Data, x2: Data, dtype: DTypeLike) -> Data:
    out = np.empty(broadcast_shapes(condition.shape, x1.shape, x2.shape), dtype)
    out[...] = x2
    np.copyto(out, x1, where=condition)
    return out


def broadcast_arrays(*arrays: Data) -> tuple[Data, ...]:
    shape = broadcast_shapes(*(x.shape for x in arrays))
    return tuple(broadcast_to(x, shape) for x in arrays)


def meshgrid(*vectors: Data, indexing: str = "xy") -> tuple[Data, ...]:
    axes = list(range(len(vectors)))
    if indexing == "xy" and len(axes) > 1:
        axes[:2] = 1, 0
    lines = [v.reshape([v.size if axis == i else 1 for axis in axes]) for i, v in enumerate(vectors)]
    return broadcast_arrays(*lines)


def tril(x: Data, k: int = 0) -> Data:
    return where(diagonal_numbers(x.shape) <= k, x, np.zeros((), x.dtype), x.dtype)


def triu(x: Data, k: int = 0) -> Data:
    return where(diagonal_numbers(x.shape) >= k, x, np.zeros((), x.dtype), x.dtype)
