"""Numbers beside and on the ties of a floating dtype, with the nearest values that it holds."""

from fractions import Fraction

import numpy as np

from . import dtypes as dt
from .arrays import Data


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
