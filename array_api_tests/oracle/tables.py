"""Operands together with their acceptable results, worked out once for a function and its operators."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

import numpy as np

from ..cases import dtypes as dt
from ..cases import operands
from ..cases.arrays import Data, Shape
from ..cases.data import cycled
from .conditions import Parts
from .elementwise import Function, Reference, reference

_TAIL = 64


@dataclass(frozen=True, eq=False)
class Table:
    """Rows that a special case governs are not `defined` here, so that one fault fails one clause."""

    columns: Sequence[Data]
    dtype: str  # of the result
    reference: Reference

    @cached_property
    def binding(self) -> Data:
        return self.reference.binding.nonzero()[0]

    def every_row(self, length: int) -> Data:
        """The defined rows over and over, and binding ones at the end, where vector loops have their tail."""
        body = cycled(self.reference.defined.nonzero()[0], (length,))
        body[-_TAIL:] = cycled(self.binding, (_TAIL,))
        return body


def tabulate(function: Function, columns: Sequence[Data], promoted: str) -> Table:
    wanted = np.ones(len(columns[0]), bool)
    rules = [r for r in function.rules if not r.general and r.complex == dt.is_complex(promoted)]
    if rules and dt.is_floating(promoted):
        parts = Parts.of([x.astype(promoted) for x in columns])
        for rule in rules:
            wanted &= ~parts.meeting(rule)
    return Table(columns, function.result_dtype(promoted), reference(function, columns, promoted, wanted))


@lru_cache(maxsize=4096)
def spanning(function: Function, dtypes: tuple[str, ...], promoted: str, seed: int = 0) -> Table:
    return tabulate(function, operands.spanning(dtypes, seed), promoted)


@cache
def dense(function: Function, dtypes: tuple[str, ...]) -> Table:
    """Where a `must` binds the whole range, more of it than `spanning` has."""
    dtype = dtypes[0]
    counts = dt.is_integer(dtype) and function.name in ("bitwise_left_shift", "bitwise_right_shift", "pow")
    if function.accuracy_in(dtype) == "approximate" or (len(dtypes) > 1 and not counts):
        return spanning(function, dtypes, dtype)
    return tabulate(function, operands.dense(dtypes, counts), dtype)


@lru_cache(maxsize=4096, typed=True)
def with_scalars(function: Function, dtype: str, *scalars: complex | None) -> Table:
    """None stands for an array of `dtype`."""
    promoted = dt.complex_of(dtype) if any(isinstance(s, complex) for s in scalars) else dtype
    array = operands.beside_a_scalar(dtype)
    columns = [array if s is None else np.array([s], promoted).repeat(len(array)) for s in scalars]
    return tabulate(function, columns, promoted)


@dataclass(frozen=True)
class Block:
    """Values for each operand, of which every combination is binding, so that they can be broadcast."""

    table: Table
    offsets: list[Data]  # for each operand; one from each adds up to a row of the table

    def offsets_for(self, operand: int, shape: Shape, start: int) -> Data:
        choices = self.offsets[operand]
        return np.asarray(choices[_pattern(len(choices), shape, start)])


@lru_cache(maxsize=512)
def _pattern(count: int, shape: Shape, start: int) -> Data:
    """Numbers below `count`, with a period longer than any short side, so that a misplaced element shows."""
    steps = np.arange(start, start + count * count + 1)
    return cycled((steps + steps // count) % count, shape)


@cache
def block(function: Function, dtypes: tuple[str, ...], promoted: str) -> Block:
    axes = [operands.everyday(dtype, operand) for operand, dtype in enumerate(dtypes)]
    table = tabulate(function, operands.crossed(axes), promoted)
    sizes = [len(axis) for axis in axes]
    open_rows = ~table.reference.binding.reshape(sizes)
    kept = [np.arange(size) for size in sizes]
    while open_rows.any():
        others = [tuple(k for k in range(len(sizes)) if k != axis) for axis in range(len(sizes))]
        shares = [open_rows.mean(axis=rest) * (len(kept[axis]) > 1) for axis, rest in enumerate(others)]
        axis = max(range(len(sizes)), key=lambda k: shares[k].max())
        staying = np.arange(len(kept[axis])) != shares[axis].argmax()
        kept[axis], open_rows = kept[axis][staying], open_rows.compress(staying, axis)
    strides = [int(np.array(sizes[axis + 1 :]).prod()) for axis in range(len(sizes))]
    return Block(table, [indices * stride for indices, stride in zip(kept, strides, strict=True)])
