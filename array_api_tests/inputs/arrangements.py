"""The operands of an element-wise call, made from rows of a table in a form, a shape and layouts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .arrays import Array, Data, Shape
from .layouts import AnyLayout, has_room_for, repeats, view_of

Scalars = tuple[complex | None, ...]  # None stands for an array
ONE_VALUE = ("scalar", "0-d", "one element", "constant")


class Form(NamedTuple):
    """How the first operand is given, and how the others are. A "whole" one has the shape of the result."""

    first: str = "whole"
    others: str = "whole"

    @property
    def single(self) -> int | None:
        """The position of the operand that has only one value, if one does."""
        return 0 if self.first in ONE_VALUE else 1 if self.others in ONE_VALUE else None

    @property
    def has_scalar(self) -> bool:
        return "scalar" in (self.first, self.others)

    @property
    def broadcasts(self) -> bool:
        return self not in (DISTINCT, SAME)

    def placed(self, value: complex) -> Scalars:
        return (value, None) if self.single == 0 else (None, value)

    def shape_of(self, operand: int, shape: Shape) -> Shape:
        part = self.others if operand else self.first
        if part in ("scalar", "0-d", "one element"):
            return (1,) * len(shape) if part == "one element" else ()
        return shape[-1:] if part == "row" else (*shape[:-1], 1) if part == "column" else shape


DISTINCT, SAME = Form(), Form(others="same")


class Arrangement(NamedTuple):
    """All about a call's operands but their values. The last layout is that of any further operands."""

    shape: Shape  # of the result
    form: Form = DISTINCT
    layouts: tuple[AnyLayout, ...] = ("plain",)
    scalars: Scalars = ()

    def layout_of(self, operand: int) -> AnyLayout:
        return self.layouts[min(operand, len(self.layouts) - 1)]

    def varying(self, operand: int) -> Shape:
        """The part of an operand in which values are free to differ."""
        shape, how = self.form.shape_of(operand, self.shape), view_of(self.layout_of(operand))
        return how.repeated(np.empty(shape, bool)).shape if how.repeated and how.fits(shape) else shape

    def within(self, fits: Any) -> "Arrangement":
        """With the plain layout wherever the library cannot give an operand its own."""
        names = [self.layout_of(i) for i in range(2)]
        kept = [
            n if has_room_for(n, self.form.shape_of(i, self.shape), fits) else "plain"
            for i, n in enumerate(names)
        ]
        return Arrangement(self.shape, self.form, tuple(kept[: 1 + (self.form != SAME)]), self.scalars)


@dataclass(frozen=True, eq=False)
class Operands:
    """The operands of a call, as rows of a table: `rows` says which each element of the result comes from."""

    columns: Sequence[Data]
    rows: Data
    how: Arrangement
    spare: int = 0  # the row for operands that have elements when the result has none

    @property
    def given(self) -> list[Any]:
        if self.how.form == SAME:
            return [self._array(0)] * len(self.columns)
        scalars = self.how.scalars or (None,) * len(self.columns)
        return [self._array(i) if scalar is None else scalar for i, scalar in enumerate(scalars)]

    def _array(self, operand: int) -> Array:
        shape, rows = self.how.form.shape_of(operand, self.rows.shape), self.rows
        if not rows.size:
            rows = np.full(shape, self.spare)
        elif shape != rows.shape:
            rows = rows[tuple(map(slice, (1,) * (rows.ndim - len(shape)) + shape))].reshape(shape)
        return Array(np.asarray(self.columns[operand].take(rows))).viewed(self.how.layout_of(operand))

    @cached_property
    def models(self) -> Data:
        """For each row of the table, a position that has it, or -1."""
        positions = np.full(len(self.columns[0]), -1)
        positions[self.rows.reshape(-1)[::-1]] = np.arange(self.rows.size)[::-1]
        return positions

    @cached_property
    def present(self) -> Data:
        """For each row of the table, whether it occurs."""
        return np.asarray(self.models >= 0)

    def sample(self, result: Data) -> tuple[Data, Data, Data]:
        """Positions, rows and elements: one for each row, and any that differs from the model of its row."""
        flat, rows = result.reshape(-1), self.rows.reshape(-1)
        if len(rows) < 100:
            return np.arange(len(rows)), rows, flat
        positions, echo = self.models[self.present], flat.take(self.models).take(rows)
        if echo.tobytes() != flat.tobytes():
            ours, theirs = (np.ascontiguousarray(x).view("uint8").reshape(len(x), -1) for x in (echo, flat))
            positions = np.hstack([positions, (ours != theirs).any(axis=1).nonzero()[0]])
        return positions, rows[positions], flat[positions]

    def reduced(self, position: int) -> list["Operands"]:
        """One element alone, repeated (vector code may need a full load), and then in its old setting."""
        flat, how = self.rows.reshape(-1), self.how
        shapes = [(n,) for n in (1, 37) if n < flat.size]
        settings = [*(how._replace(shape=shape, layouts=("plain",)) for shape in shapes), how]
        found = [Operands(self.columns, np.full(each.shape, flat[position]), each) for each in settings]
        if not how.form.broadcasts and not any(map(repeats, how.layouts)):
            few = flat.take(range(position, position + 7), mode="wrap")
            rows = few[(np.arange(flat.size) - position) % 7].reshape(how.shape)
            found.append(Operands(self.columns, rows, how))
        return found
