"""Tells from the wrong elements of element-wise results which values of an operand a fault needs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..inputs.arrays import Data, kind_of
from ..inputs.magnitudes import bands_of, names_of
from ..results.kinds import When
from ..spaces.factors import DRAWN

_MOST_RIGHT = 0.5  # a condition that this share of the right elements meets too says nothing


@dataclass(frozen=True, eq=False)
class Culprits:
    """Rows of operands, and the numbers of those whose result was grossly wrong, and was not."""

    columns: Sequence[Data]
    wrong: Data
    right: Data

    @cached_property
    def bands(self) -> dict[str, Data]:
        """The band of each row, for each operand or each part of one, by its name in a condition."""
        parts = dict(self._parts())
        if len(parts) > 1:
            parts["largest_magnitude"] = abs(np.array([*parts.values()], "float64")).max(axis=0)
        return {name: bands_of(values) for name, values in parts.items()}

    def _parts(self) -> Iterator[tuple[str, Data]]:
        for number, column in enumerate(self.columns, 1):
            operand = f"x{number}_" if number > 1 else ""
            if kind_of(column) == "c":
                yield f"{operand}real_part", column.real
                yield f"{operand}imaginary_part", column.imag
            elif kind_of(column) != "b":
                yield f"{operand}element", column

    @property
    def depend_on_position(self) -> bool:
        return not set(self.wrong.tolist()).isdisjoint(self.right.tolist())

    def classes(self, drawn: bool) -> When:
        """Where the wrong elements lie. Drawn values may lie anywhere."""
        return {
            name: [DRAWN] if drawn else names_of(bands[self.wrong].tolist())
            for name, bands in self.bands.items()
        }


def condition_on_values(found: Sequence[Culprits | None]) -> When:
    """The bands of the one operand that best sets the wrong elements apart. Empty if none does so."""
    known = [each for each in found if each and not each.depend_on_position]
    if len(known) < len(found) or not any(len(each.wrong) for each in known):
        return {}
    best, fewest = dict[str, list[str]](), sum(len(each.right) for each in known) * _MOST_RIGHT
    for name in (name for name in known[0].bands if all(name in each.bands for each in known)):
        wrong = {band for each in known for band in each.bands[name][each.wrong].tolist()}
        right = np.hstack([each.bands[name][each.right] for each in known]).tolist()
        if (count := sum(band in wrong for band in right)) < fewest:
            best, fewest = {name: names_of(wrong)}, count
    return best
