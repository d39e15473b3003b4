"""Lanes and values on which a sum shows the dtype that it is accumulated in."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from ..inputs import dtypes as dt
from ..inputs.arrays import Data, Shape
from ..inputs.data import cycled
from ..spaces.factors import choice
from ..spaces.keywords import OMITTED
from ..spaces.values import Pattern, Size, patterns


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


def around_ties(source: str, target: str, side: int) -> tuple[Data, Data]:
    """Values of `source` that are one step of it above a tie, below one, or with `side` 0 on one.

    A first rounding to any dtype between the two moves the former onto the tie, and the second goes astray.
    """
    bits, top = dt.precision(target), dt.max_exponent(target)
    if dt.is_integer(source):
        exponents = [min(top, dt.bounds(source)[1].bit_length() - 1), bits + 2]
    else:
        exponents = [0, -9, 6, min(top, dt.max_exponent(source))]
    first = 2 ** (bits - 1)
    given, nearest = [], []
    for exponent in exponents:
        unit = Fraction(2) ** (exponent + 1 - bits)
        step = 1 if dt.is_integer(source) else Fraction(2) ** (exponent + 1 - dt.precision(source))
        # The last tie is the one past which the greatest numbers overflow.
        for below in (first, first + 1, first + 42, first + 85, 2 * first - 1 - (side >= 0)):
            up = side > 0 or (side == 0 and below % 2 == 1)
            for sign in (1, -1):
                given.append(sign * ((below + Fraction(1, 2)) * unit + side * step))
                nearest.append(float(sign * (below + up) * unit))
    convert = int if dt.is_integer(source) else float
    return np.array([convert(value) for value in given], source), np.array(nearest, target)
