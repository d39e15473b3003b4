"""The accuracy figures of a comparison, as the rows of a heat map."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .comparison import Comparison
from .model import Result

BOUNDS = (0.5, 1, 2, 4, 16, 1000)  # the upper ends of the map's shades, in ULPs


@dataclass(frozen=True)
class Figure:
    worst: float
    description: str

    @property
    def shade(self) -> int:
        return bisect_left(BOUNDS, self.worst)

    @property
    def label(self) -> str:
        return _short(self.worst)


def _number(value: Any) -> float | None:
    """Strict JSON has no infinity, so a report may spell one as a string."""
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return math.inf if math.isnan(number) else number


def _short(ulps: float) -> str:
    if ulps >= 1e18:  # where reports cap an error that has no bound
        return "∞" if math.isinf(ulps) else "≥1e18"
    if ulps >= 10_000:
        return f"{ulps:.0e}".replace("e+0", "e").replace("e+", "e")
    return f"{ulps:.2f}" if ulps < 10 else f"{ulps:.0f}"


def figures(result: Result) -> Iterator[tuple[str, Figure]]:
    """By dtype. `details` is free-form, so whatever has another shape is passed over."""
    table = result.details.get("accuracy")
    for dtype, row in table.items() if isinstance(table, dict) else ():
        if isinstance(row, dict) and (worst := _number(row.get("max_ulp"))) is not None:
            words = f"at worst {_short(worst)} ULP"
            words += f", at {row['worst_input']}" if row.get("worst_input") is not None else ""
            if (mean := _number(row.get("mean_ulp"))) is not None:
                words += f"; mean {_short(mean)} over {row.get('count', 'some')} values"
            yield dtype, Figure(worst, words)


def heat_map(comparison: Comparison) -> dict[str, dict[str, list[Figure | None]]]:
    """For each dtype and API, every column's worst figure."""
    maps: dict[str, dict[str, list[Figure | None]]] = {}
    for index, column in enumerate(comparison.columns):
        for result in column.report.results:
            for dtype, figure in figures(result):
                row = maps.setdefault(dtype, {}).setdefault(result.function, [None] * len(comparison.columns))
                row[index] = max(row[index] or figure, figure, key=lambda found: found.worst)
    order = sorted(maps, key=lambda dtype: (not dtype.startswith("float"), len(dtype), dtype))
    return {
        d: dict(sorted(maps[d].items(), key=lambda row: (row[0].startswith("__"), row[0]))) for d in order
    }
