"""Operands together with their acceptable results, worked out once for a function and its operators."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import compress, product
from typing import Any

import numpy as np

from ..inputs import binades, operands
from ..inputs import dtypes as dt
from ..inputs.arrays import Data, Shape
from ..inputs.data import PERIOD, cycled
from ..inputs.lanes import Fill
from ..inputs.literals import preview
from .answers import parts_of
from .conditions import Parts
from .elementwise import ElementwiseFunction, Reference, reference

_TAIL = 64


@dataclass(frozen=True, eq=False)
class AnswerTable:
    """Rows that a special case governs are not `defined` here, so that one fault fails one clause."""

    columns: Sequence[Data]
    dtype: str  # of the result
    reference: Reference

    @cached_property
    def binding(self) -> Data:
        return self.reference.binding.nonzero()[0]

    def every_row(self, shape: Shape) -> Data:
        """The defined rows over and over, and binding ones at the end, where vector loops have their tail."""
        body = cycled(self.reference.defined.nonzero()[0], (math.prod(shape),))
        body[-_TAIL:] = cycled(self.binding, body[-_TAIL:].shape)
        return body.reshape(shape)

    @cached_property
    def unpromoted_shifts(self) -> Data:
        """The binding rows of a shift that mean the same whether or not the left operand is promoted."""
        least, greatest = dt.bounds(self.columns[0].dtype.name)
        results, counts = (
            x[self.binding].tolist() for x in (self.reference.required.values, self.columns[1])
        )
        pairs = zip(results, counts, strict=True)
        return self.binding[[least <= y <= greatest and n < greatest.bit_length() for y, n in pairs]]

    def accuracy(self, got: Data) -> dict[str, Any]:
        """The figures for a result that starts with the defined rows."""
        rows = self.reference.defined.nonzero()[0]
        errors = self.reference.errors(got[: len(rows)], rows)
        rows, errors = rows[errors == errors], errors[errors == errors]
        return {
            "max_ulp": float(f"{errors.max():.3g}"),
            "mean_ulp": float(f"{errors.mean():.3g}"),
            "worst_input": ", ".join(preview(x[rows[errors.argmax()]]) for x in self.columns),
            "count": len(errors),
        }


def alike(columns: Sequence[Data], rows: Data) -> Data:
    """Those of these rows in which all the operands are the same, bit for bit."""
    first, *others = (parts_of(x[rows]).view("uint8") for x in columns)
    return rows[np.array([first == other for other in others]).all(axis=(0, 2))]


def tabulate(function: ElementwiseFunction, columns: Sequence[Data], promoted: str) -> AnswerTable:
    wanted = np.ones(len(columns[0]), bool)
    rules = [r for r in function.rules if not r.general and r.complex == dt.is_complex(promoted)]
    if rules and dt.is_floating(promoted):
        parts = Parts.of([x.astype(promoted) for x in columns])
        for rule in rules:
            wanted &= ~parts.meeting(rule)
    return AnswerTable(
        columns, function.result_dtype(promoted), reference(function, columns, promoted, wanted)
    )


@lru_cache(maxsize=4096)
def spanning(function: ElementwiseFunction, dtypes: tuple[str, ...], promoted: str) -> AnswerTable:
    return tabulate(function, operands.spanning(dtypes), promoted)


@cache
def dense(function: ElementwiseFunction, dtypes: tuple[str, ...]) -> AnswerTable:
    """Where a `must` binds the whole range, more of it than `spanning` has."""
    dtype = dtypes[0]
    counts = dt.is_integer(dtype) and function.name in ("bitwise_left_shift", "bitwise_right_shift", "pow")
    if function.accuracy_in(dtype) == "approximate" or (len(dtypes) > 1 and not counts):
        return spanning(function, dtypes, dtype)
    return tabulate(function, operands.dense(dtypes, counts), dtype)


@cache
def every_binade(function: ElementwiseFunction, dtype: str) -> AnswerTable:
    return tabulate(function, binades.rows(dtype, function.operands), dtype)


@lru_cache(maxsize=16)
def far_binades(function: ElementwiseFunction, dtype: str, number: int) -> AnswerTable:
    return tabulate(function, binades.far_rows(dtype, function.operands, number), dtype)


def with_scalars(function: ElementwiseFunction, dtype: str, *scalars: complex | None) -> AnswerTable:
    """None stands for an array of `dtype`."""
    return _with_scalars(function, dtype, scalars, repr(scalars))


@lru_cache(maxsize=1024)
def _with_scalars(
    function: ElementwiseFunction, dtype: str, scalars: tuple[complex | None, ...], text: str
) -> AnswerTable:
    """`text` tells apart scalars that are equal, such as the two zeros."""
    promoted = dt.complex_of(dtype) if any(isinstance(s, complex) for s in scalars) else dtype
    array = operands.beside_a_scalar(dtype)
    columns = [array if s is None else np.array([s], promoted).repeat(len(array)) for s in scalars]
    return tabulate(function, columns, promoted)


@dataclass(frozen=True)
class Crossing:
    """Values for each operand, of which every combination is binding, so that they can be broadcast."""

    table: AnswerTable
    offsets: list[Data]  # for each operand; one from each adds up to a row of the table


def combined(offsets: Sequence[Data], shapes: Sequence[Shape], result: Shape) -> Data:
    """The row of each element, when operands of these shapes go through their values."""
    rows = np.zeros(result, int)
    for operand, (choices, shape) in enumerate(zip(offsets, shapes, strict=True)):
        # A long array keeps one value for its last element.
        marked = math.prod(shape) > PERIOD and len(choices) > 1
        own = cycled(choices[_order(len(choices) - marked, operand)], shape)
        if marked:
            own.flat[-1] = choices[-1]
        rows += own
    return rows


@cache
def _order(count: int, operand: int) -> Data:
    """Numbers below `count`, with a period longer than any short side, so that a misplaced element shows."""
    steps = np.arange(PERIOD)
    return (steps + (operand + 1) * (steps // count) + operand) % count


@lru_cache(maxsize=1024)
def block(
    function: ElementwiseFunction, dtypes: tuple[str, ...], promoted: str, fill: Fill
) -> Crossing | None:
    """`fill` gives each operand's candidates. None if no combination of them is binding."""
    axes = [fill(dtype, (1, 3 if i else 6), i).reshape(-1) for i, dtype in enumerate(dtypes)]
    table = tabulate(function, operands.crossed(axes), promoted)
    if not len(table.binding):
        return None
    sizes = [len(axis) for axis in axes]
    kept = [list(range(size)) for size in sizes]
    is_open = (~table.reference.binding).tolist()
    open_rows = list(compress(product(*kept), is_open))
    while open_rows:  # drop the value that has the greatest share of open combinations
        counts = Counter((k, i) for row in open_rows for k, i in enumerate(row) if len(kept[k]) > 1)
        if not counts:
            return None
        axis, index = max(counts, key=lambda value: counts[value] * len(kept[value[0]]))
        kept[axis].remove(index)
        open_rows = [row for row in open_rows if row[axis] != index]
    return Crossing(table, [np.array(each) * math.prod(sizes[k + 1 :]) for k, each in enumerate(kept)])
