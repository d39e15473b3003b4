"""The acceptable results for a column of operands."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..inputs.arrays import Data, kind_of
from ..inputs.literals import preview


def sign_bits(x: Any) -> Any:
    """Read from memory, because NumPy's `signbit` may be the function under test."""
    return x.view(f"i{x.itemsize}") < 0


def parts_of(x: Any) -> Any:
    """A row for each element: its real and imaginary part, or its one value."""
    flat = np.ascontiguousarray(x).reshape(-1)
    return flat.view(flat.real.dtype).reshape(-1, 2 if flat.dtype.kind == "c" else 1)


def rejected(got: Any, want: Any, other: Any, tolerance: Any, signed: Any) -> Any:
    """The elements with a part that is near neither `want` nor `other`, or that lacks a required sign."""
    want = want if want.ndim == 2 else parts_of(want)
    got = parts_of(got).astype(want.dtype)
    near = (got == want) | (got == other) | (abs(got - want) <= tolerance) | (abs(got - other) <= tolerance)
    near |= (got != got) & ((want != want) | (other != other))
    wrong_sign = signed & (sign_bits(got) != sign_bits(want)) & ((got == got) | (want != want))
    return (~near | wrong_sign).any(axis=1)


@dataclass(frozen=True)
class Answers:
    """The arguments of `rejected`. Each has a row for an element, and a column for a part or for both."""

    want: Data
    other: Data
    tolerance: Data
    signed: Data

    @property
    def columns(self) -> tuple[Data, Data, Data, Data]:
        return self.want, self.other, self.tolerance, self.signed

    @cached_property
    def accepted(self) -> Data:
        """For each row a result that passes: `want`, until another is seen to. Most cases need no more."""
        return self.want.copy()

    @classmethod
    def exact(cls, want: Data) -> "Answers":
        return cls(want, want, np.zeros(want.shape), want == 0)

    @classmethod
    def joined(cls, pieces: Sequence["Answers"]) -> "Answers":
        return cls(*map(np.vstack, zip(*(piece.columns for piece in pieces), strict=True)))

    def __getitem__(self, rows: Data) -> "Answers":
        return Answers(*(column.take(rows, axis=0) for column in self.columns))

    @property
    def values(self) -> Data:
        """`want`, with its parts joined."""
        return (self.want.view(f"c{2 * self.want.itemsize}") if self.want.shape[1] == 2 else self.want)[:, 0]

    def in_words(self, row: int) -> str:
        want, other, tolerance = self.want[row], self.other[row], self.tolerance[row].max()
        if tolerance == float("inf"):
            return "positive" if want[0] > 0 else "negative"
        if kind_of(want) == "f" and not self.signed[row][want != want].any():
            want, other = (np.array([abs(x) if x != x else x for x in parts]) for parts in (want, other))
        parts = [" or ".join(dict.fromkeys(map(preview, pair))) for pair in zip(want, other, strict=True)]
        value = parts[0] if len(parts) == 1 else f"complex({', '.join(parts)})"
        return f"within {tolerance:.2g} of {value}" if tolerance else value

    def with_either_zero(self) -> "Answers":
        return Answers(self.want, self.other, self.tolerance, self.signed & (self.want != 0))

    def rejects(self, got: Data) -> Data:
        if kind_of(self.want) != "f":
            return np.asarray(got.reshape(-1) != self.want[:, 0])
        return np.asarray(rejected(got, self.want, self.other, self.tolerance, self.signed))
