"""The arguments of `diff`, with integers whose differences stay within their dtype."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from hypothesis import strategies as st

from ..inputs import dtypes as dt
from ..inputs.arrays import Array, Data, Shape
from ..inputs.lanes import from_lanes, lanes_shape, with_side
from ..inputs.layouts import AnyLayout, repeats
from ..spaces.factors import Classes
from ..spaces.keywords import OMITTED, keyword
from ..spaces.values import ANY_VALUES, MODERATE_VALUES, Pattern, sprinkled

_INF = math.inf
_MOST = 9  # the highest order that is drawn
_RISING = 16  # how many elements at the end of an unsigned lane can rise ever faster

VALUES = MODERATE_VALUES.plus(
    {
        "extremes": Pattern(ANY_VALUES.fitting({})["extremes"].fill, "iu"),
        "non-finite": sprinkled("f", [math.nan], [_INF], [_INF, _INF], [-_INF, _INF], [0.0, -0.0, 0.0]),
    }
)
# Of `prepend` and `append`, along the axis.
LENGTHS = keyword({"one": 1, "two": 2, "empty": 0, "longer than x": 7}, st.integers(0, 5))


def _orders(shape: Shape, axis: Any) -> Classes:
    side = shape[-1 if axis is OMITTED else axis]
    orders = {"two": 2, "one": 1, "zero": 0, "three": 3, "five": 5, "eight": 8, "twelve": 12}
    whole = {"the length of x": side, "past the length of x": side + 1} if 0 < side < _MOST else {}
    return {name: n for name, n in orders.items() if n <= side} | whole


ORDERS = keyword(_orders, st.integers(0, _MOST))


def can_keep_rising(dtype: str, layout: AnyLayout) -> bool:
    """A rule: unsigned lanes must not fall, which a layout that repeats elements would make them do."""
    return dtype[0] != "u" or not repeats(layout)


def _within_range(lanes: Data, dtype: str, n: int) -> Data:
    """Integers with no difference, up to the n-th, out of range."""
    least, greatest = dt.bounds(dtype)
    if least:
        return np.asarray(np.fmod(lanes, (greatest >> n) + 1))
    if n == 1:
        return np.sort(lanes)
    lanes = lanes % (greatest // math.comb(max(min(lanes.shape[1], _RISING) + n - 1, n), n) or 1)
    lanes[:, :-_RISING] = 0
    for _ in range(n):
        lanes = lanes.cumsum(1, dtype)
    return lanes


def operands(x: Array, values: Pattern, options: Mapping[str, Any]) -> tuple[Array, Array, Array]:
    """What to prepend, an array like x, and what to append: the parts of lanes that hold `values`."""
    axis, n, start = options.get("axis", -1), options.get("n", 1), options.get("prepend", 0)
    count, length = lanes_shape(x.shape, axis)
    lanes = values.fill(x.dtype, (count, start + length + options.get("append", 0)), 0)
    lanes = _within_range(lanes, x.dtype, n) if n and dt.is_integer(x.dtype) else lanes
    before, middle, after = (
        from_lanes(part, with_side(x.shape, axis, part.shape[1]), axis)
        for part in (lanes[:, :start], lanes[:, start : start + length], lanes[:, start + length :])
    )
    return Array(before), x.holding(middle), Array(after)
