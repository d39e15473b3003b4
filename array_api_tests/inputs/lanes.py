"""Arrays seen as lanes: the runs of elements that one result of a reduction or a sort depends on."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from .arrays import Data, Shape
from .data import without_repeats

Axis = int | tuple[int, ...] | None
# Given a dtype, (number of lanes, length of a lane) and a seed: the lanes, as the rows of a matrix.
Fill = Callable[[str, tuple[int, int], int], Data]


def resolved(axis: Axis, rank: int) -> tuple[int, ...]:
    """The axes that an `axis` argument names, counted from the front."""
    if axis is None:
        return tuple(range(rank))
    return tuple(a % rank for a in (axis if isinstance(axis, tuple) else (axis,)))


def reduced_shape(shape: Shape, axis: Axis, keepdims: bool = False) -> Shape:
    axes = resolved(axis, len(shape))
    return tuple(1 if a in axes else side for a, side in enumerate(shape) if keepdims or a not in axes)


def with_side(shape: Shape, axis: int, side: int) -> Shape:
    return tuple(side if a == axis % len(shape) else old for a, old in enumerate(shape))


@lru_cache(maxsize=1024)
def _lane_order(shape: Shape, axis: Axis) -> tuple[list[int], tuple[int, int]]:
    """The axes with those of a lane last, and the number and length of the lanes."""
    along = sorted(resolved(axis, len(shape)))
    across = [a for a in range(len(shape)) if a not in along]
    return across + along, (math.prod(shape[a] for a in across), math.prod(shape[a] for a in along))


def lanes_shape(shape: Shape, axis: Axis) -> tuple[int, int]:
    return _lane_order(shape, axis)[1]


def to_lanes(data: Data, axis: Axis) -> Data:
    order, shape = _lane_order(data.shape, axis)
    return data.transpose(order).reshape(shape)


def from_lanes(lanes: Data, shape: Shape, axis: Axis) -> Data:
    order = _lane_order(shape, axis)[0]
    back = [order.index(a) for a in range(len(shape))]
    return lanes.reshape([shape[a] for a in order]).transpose(back).copy()


def for_each_lane(function: Callable[[list[Any]], Any], lanes: Data, dtype: str) -> Data:
    """`function` of each lane as a list: a value or a row for each. Lanes that repeat are worked out once."""
    few, places = without_repeats(lanes)
    results = np.array([function(lane) for lane in few.tolist()], dtype)
    return results if few is lanes else results.take(places, 0)
