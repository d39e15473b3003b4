"""Lanes and values on which a sum shows the dtype that it is accumulated in."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..cases.arrays import Data, Shape
from ..cases.data import cycled
from .factors import choice
from .keywords import OMITTED
from .values import Pattern, Size, patterns


@dataclass(frozen=True)
class Lanes:
    shape: Shape
    axis: Any = OMITTED


# Whole numbers run out at 2**8 in bfloat16 and at 2**11 in float16. Each direction has a loop of its own.
LANES = choice(
    {
        "columns": Lanes((4096, 2), 0),
        "rows": Lanes((2, 4096), -1),
        "vector": Lanes((4099,)),
        "whole matrix": Lanes((67, 67)),
        "many columns": Lanes((2304, 37), 0),
        "two axes": Lanes((64, 3, 64), (0, 2)),
        "short": Lanes((4, 6), -1),
        "past 2**16": Lanes((65539,)),  # float16 cannot hold the count
    }
)
FACTORS = choice(
    {
        "matrices": ((2, 4096), (4096, 2)),
        "vectors": ((4099,), (4099,)),
        "matrix and vector": ((5, 4096), (4096,)),
        "vector and matrix": ((4096,), (4096, 5)),
        "past 32": ((37, 2304), (2304, 37)),
        "short": ((4, 6), (6, 5)),
    }
)


def _repeating(*values: float) -> Pattern:
    return Pattern(lambda dtype, size, seed: cycled(cycled(np.array(values, dtype), size[1:]), size))


def _up_and_down(dtype: str, size: Size, seed: int) -> Data:
    """Powers of two, so that in float32 they cancel in any order."""
    lanes, half = np.ones(size, dtype), size[1] // 2
    lanes[:, :half], lanes[:, size[1] - half :] = 2**14, -(2**14)
    return lanes


# float32 holds every step on any of these. The names say what would go wrong in float16.
VALUES = patterns(
    {
        "ones": _repeating(1),
        "tenths": _repeating(0.1, 0.3, 0.2),
        "sum overflows": _repeating(20000, 20096, 19840),
        "partial sums overflow": _up_and_down,
        "sum of squares overflows": _repeating(200, -180, 150),
        "a square overflows": _repeating(400, 20, -30, 10, 0, 5),
        "variance overflows": _repeating(300, -400, 20),
        "squares underflow": _repeating(1.5e-4, -1e-4, 1.2e-4),
    }
)
