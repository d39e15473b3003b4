"""What a few calls in a row give: the oracles of single calls, on arrays of numbers with error bounds.

Inputs repeat, so an array is a short table of numbers and, for each element, a place in that table.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from typing import Any

import numpy as np

from ..inputs import dtypes as dt
from ..inputs.arrays import Data, Shape, dtype_name
from ..inputs.lanes import Axis, from_lanes, reduced_shape, to_lanes
from ..spec import Spec
from . import folds, indexing, movement
from .balls import Ball, cast, step
from .elementwise import function_of

FOLDS = ("sum", "mean", "cumulative_sum", "prod", "max", "min", "all", "any")
_MOST_DISTINCT = 160  # elements or lanes that one step works out; the rarest of any more are not judged
# The second operands that a library may refuse, or crash on, among integers.
_TRAPS: dict[str, Callable[[int], bool]] = {
    **dict.fromkeys(("floor_divide", "remainder"), lambda n: n == 0),
    **dict.fromkeys(("pow", "bitwise_left_shift", "bitwise_right_shift"), lambda n: n < 0),
}


class Undefined(Exception):
    """A library may raise for the call, or crash."""


@dataclass(frozen=True)
class BallArray:
    table: Sequence[Ball | None]
    places: Data
    dtype: str
    grids: tuple[str, ...] = ()  # the dtypes that it was cast through, whose numbers it must consist of

    @classmethod
    def of(cls, data: Data) -> "BallArray":
        dtype, flat = dtype_name(data), data.reshape(-1)
        values, places = np.unique(flat.astype("float64") if dt.is_floating(dtype) else flat, False, True)
        return cls([*map(Ball, values.tolist())], places.reshape(data.shape), dtype)

    @property
    def shape(self) -> Shape:
        return self.places.shape

    def columns(self) -> tuple[Data, Data, Data]:
        """The values, their errors, and where they are known."""
        wide = "float64" if dt.is_floating(self.dtype) else self.dtype
        values = np.array([ball.value if ball else 1 for ball in self.table], wide)
        errors = np.array([ball.error if ball else 0 for ball in self.table], "float64")
        known = np.array([ball is not None for ball in self.table], bool)
        return (
            np.asarray(values[self.places]),
            np.asarray(errors[self.places]),
            np.asarray(known[self.places]),
        )

    def at(self, places: Data) -> "BallArray":
        return replace(self, places=np.asarray(places))


def _joined(arrays: Sequence[BallArray]) -> tuple[list[Ball | None], list[Data]]:
    """One table for all, and their places in it."""
    table: list[Ball | None] = []
    places = []
    for x in arrays:
        places.append(np.asarray(x.places + len(table)))
        table += x.table
    return table, places


def _each(function: Callable[..., Ball | None], dtype: str, *arrays: BallArray) -> BallArray:
    """`function` once for each distinct row of the operands."""
    sides = [len(x.table) for x in arrays]
    codes = np.asarray(np.ravel_multi_index(tuple(x.places for x in arrays), sides))
    distinct, places, counts = np.unique(codes.reshape(-1), return_inverse=True, return_counts=True)
    chosen = (-counts).argsort(kind="stable")[:_MOST_DISTINCT]
    rows = zip(*(each.tolist() for each in np.unravel_index(distinct[chosen], sides)), strict=True)
    numbers: dict[Ball | None, int] = {None: 0}
    found = np.zeros(len(distinct), "int64")
    for index, row in zip(chosen.tolist(), rows, strict=True):
        ball = function(*(x.table[place] for x, place in zip(arrays, row, strict=True)))
        found[index] = numbers.setdefault(ball, len(numbers))
    return BallArray([*numbers], found[places].reshape(codes.shape), dtype)


def _reduced(name: str, x: BallArray, axis: Axis, keepdims: bool) -> BallArray:
    lanes = [*map(tuple, to_lanes(x.places, axis).tolist())]
    table: list[Ball | None] = [None]
    numbers = {}
    for lane, _ in Counter(lanes).most_common(_MOST_DISTINCT):
        counted: Any = [(x.table[place], count) for place, count in Counter(lane).items()]
        if all(folds.is_plain(ball, x.dtype) for ball, _ in counted):
            numbers[lane] = len(table)
            table.append(folds.REDUCTIONS[name](counted, x.dtype))
    places = np.array([numbers.get(lane, 0) for lane in lanes])
    return BallArray(table, places.reshape(reduced_shape(x.shape, axis, keepdims)), x.dtype)


def _accumulated(x: BallArray, axis: int) -> BallArray:
    lanes = to_lanes(x.places, axis)
    table: list[Ball | None] = [None]
    rows: dict[bytes, Data] = {}
    places = np.zeros(lanes.shape, "int64")
    for lane, row in zip(lanes, places, strict=True):
        if (key := lane.tobytes()) not in rows and len(rows) < _MOST_DISTINCT:
            balls: Any = takewhile(
                partial(folds.is_plain, dtype=x.dtype), (x.table[n] for n in lane.tolist())
            )
            sums = [*folds.running_sums(((ball, 1) for ball in balls), x.dtype)]
            row[: len(sums)] = range(len(table), len(table) + len(sums))
            table += sums
            rows[key] = row
        row[...] = rows.get(key, 0)
    return BallArray(table, from_lanes(places, x.shape, axis), x.dtype)


def _folded(spec: Spec, name: str, x: BallArray, axis: Any, keepdims: bool = False) -> BallArray:
    if name == "cumulative_sum":
        return _accumulated(x, axis)
    if name != "mean":
        return _reduced(name, x, axis, keepdims)
    total = _reduced("sum", x, axis, keepdims)
    count = BallArray([Ball(x.places.size / total.places.size)], np.array(0), x.dtype)
    return result_of(spec, "divide", total, count)


def _require_no_trap(name: str, first: BallArray, last: BallArray) -> None:
    def has(x: BallArray, test: Callable[[int], bool]) -> bool:
        balls = (x.table[place] for place in np.unique(x.places).tolist())
        return any(ball is None or ball.error or test(ball.value) for ball in balls)

    least = dt.bounds(first.dtype)[0]
    is_division = name in ("floor_divide", "remainder")
    if has(last, _TRAPS[name]) or (is_division and has(last, lambda n: n == -1) and has(first, least.__eq__)):
        raise Undefined


def assigned(x: BallArray, key: Any, value: BallArray) -> BallArray:
    """x after `x[key] = value`."""
    table, (old, new) = _joined([x, value])
    places, picked = old.flatten(), indexing.picked(x.shape, key)
    places[picked] = movement.broadcast_to(new, picked.shape)
    return BallArray(table, places.reshape(x.shape), x.dtype)


def result_of(spec: Spec, name: str, *args: Any, dtype: Any = None, **options: Any) -> BallArray:
    """The arguments are those of the call, with a `BallArray` for each array. Operands have one dtype."""
    if isinstance(args[0], list):
        table, places = _joined(args[0])
        return BallArray(table, getattr(movement, name)(places, **options), args[0][0].dtype)
    x: BallArray = args[0]
    if name in FOLDS:
        return _folded(spec, name, x, **options)
    if name == "matmul":
        return _reduced("sum", result_of(spec, "multiply", x.at(x.places[..., None]), args[1]), -2, False)
    if name == "asarray":
        return x
    if name == "astype":
        target = args[1].name
        return replace(_each(lambda ball: cast(ball, target), target, x), grids=(*x.grids, target))
    if name == "where":
        return _each(lambda test, a, b: test and (a if test.value else b), args[1].dtype, *args)
    if name == "__getitem__":
        return x.at(x.places.reshape(-1)[indexing.picked(x.shape, args[1])])
    if "operands" not in spec.apis[name].facts:
        return x.at(getattr(movement, name)(x.places, *args[1:], **options))
    function = function_of(spec.apis[name])
    arrays = [each if isinstance(each, BallArray) else BallArray.of(np.array(each, x.dtype)) for each in args]
    if name in _TRAPS and dt.is_integer(x.dtype):
        _require_no_trap(name, *arrays)
    return _each(partial(step, function, x.dtype), function.result_dtype(x.dtype), *arrays)


def is_off_grid(got: Any, dtype: str, known: Any) -> str | None:
    """Reproducers carry this function."""
    wrong = (got.astype(dtype) != got) & (got == got) & known
    return f"{got[wrong][0]} was cast to {dtype}, which has no such number" if wrong.any() else None
