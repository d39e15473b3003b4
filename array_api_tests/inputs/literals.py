"""Host values as Python source that gives the same bits back."""

import math
import textwrap
from itertools import permutations
from typing import Any

import numpy as np

from .arrays import Data

_LONG, _LONGEST_PERIOD, _MOST_MARKS = 24, 400, 24


def scalar_literal(value: Any) -> str:
    if isinstance(value, complex):
        return f"complex({scalar_literal(value.real)}, {scalar_literal(value.imag)})"
    if isinstance(value, float) and not math.isfinite(value):
        return ("-" if math.copysign(1, value) < 0 else "") + ("np.nan" if value != value else "np.inf")
    return repr(value)


def array_literal(data: Data) -> str:
    """A large array is written as the expression that makes it. That may call `with_marks`."""
    dtype = f'"{data.dtype.name}"'
    if data.size == 0:
        return f"np.zeros({data.shape}, {dtype})"
    if data.size > 3 and (_words(data.reshape(-1)) == _words(data.flat[:1])).all():
        return f"np.full({data.shape}, {_nested(data.flat[0])}, {dtype})"
    if data.size <= _LONG:
        return f"np.array({_nested(data)}, {dtype})"
    if expression := _expression(data):
        return expression
    items = textwrap.fill(
        ", ".join(_nested(item) for item in data.reshape(-1)), 100, subsequent_indent="    "
    )
    return f"np.array([\n    {items}], {dtype})" + (f".reshape{data.shape}" if data.ndim > 1 else "")


def with_marks(data: Any, marks: Any) -> Any:
    for position, value in marks.items():
        data.flat[position] = value
    return data


def _expression(data: Data) -> str | None:
    """The values may follow a rule in the order of any axis."""
    if found := _flat_expression(data.reshape(-1)):
        return f"{found}.reshape{data.shape}" if data.ndim > 1 else found
    for order in permutations(range(data.ndim)) if 1 < data.ndim <= 3 else ():
        turned = data.transpose(order)
        if order != tuple(range(data.ndim)) and (found := _flat_expression(turned.reshape(-1))):
            return (
                f"{found}.reshape{turned.shape}.transpose{tuple(map(order.index, range(data.ndim)))}.copy()"
            )
    return None


def _flat_expression(flat: Data) -> str | None:
    if len(flat) <= _LONG:
        return None
    return _progression(flat) or _periodic(flat) or _runs(flat)


def preview(data: Data, limit: int = 12) -> str:
    """The values of an array, cut short, for a message."""
    if data.size <= limit:
        return _nested(data) if data.size else "[]"
    return f"[{', '.join(_nested(item) for item in data.reshape(-1)[: limit // 2])}, ...]"


def _nested(data: Any) -> str:
    if data.ndim:
        return f"[{', '.join(_nested(row) for row in data)}]"
    if data.dtype.kind == "c":
        return f"complex({_nested(data.real)}, {_nested(data.imag)})"
    value = data.item()
    if data.dtype == "float32" and math.isfinite(value):
        short = float(str(np.float32(value)))
        value = short if np.float32(short) == np.float32(value) else value
    if data.dtype.itemsize == 2 and isinstance(value, float) and math.isfinite(value):
        value = float(f"{value:.5g}")  # enough to tell apart any two numbers in half precision
    return scalar_literal(value)


def _words(flat: Data) -> Data:
    """One row of bits for each element: unlike the values, these tell zeros apart and NaN equals NaN."""
    return np.ascontiguousarray(flat).view(f"u{min(flat.itemsize, 8)}").reshape(len(flat), -1)


def _periodic(flat: Data) -> str | None:
    words, count = _words(flat), len(flat)
    start = count // 3
    sample = words[start : start + 64]
    # Short periods are tried on a sample first. A long one is that of whole lanes.
    periods = [
        period
        for period in range(1, min(count // 2, _LONGEST_PERIOD) + 1)
        if (sample[: count - start - period] != words[start + period : start + period + 64]).sum() <= 4
    ]
    for period in [*periods[:8], *(count // lanes for lanes in range(260, 1, -1) if count % lanes == 0)]:
        first = min(period, (count - period) // period * period)  # the first round may be marked
        model = np.arange(first, first + period)
        marks = (words != np.resize(words[model], words.shape)).any(1).nonzero()[0]
        if len(marks) <= min(_MOST_MARKS, count // 16):
            repeated = f"np.resize({array_literal(flat[model])}, {count})"
            items = ", ".join(f"{position}: {_nested(flat[position])}" for position in marks.tolist())
            return f"with_marks({repeated}, {{{items}}})" if items else repeated
    return None


def _progression(flat: Data) -> str | None:
    first, second = flat[:2].tolist()
    if flat.dtype.kind == "b" or first == second or not max(abs(first), abs(second)) < 2**31:
        return None
    if (first + (second - first) * np.arange(len(flat))).astype(flat.dtype).tobytes() != flat.tobytes():
        return None
    steps = f"{scalar_literal(first)} + {scalar_literal(second - first)} * np.arange({len(flat)})"
    return f'({steps}).astype("{flat.dtype.name}")'


def _runs(flat: Data) -> str | None:
    words = _words(flat)
    starts = np.array([0, *((words[1:] != words[:-1]).any(1).nonzero()[0] + 1), len(flat)])
    if 2 * len(starts) > len(flat) + 8:
        return None
    return f"{array_literal(flat[starts[:-1]])}.repeat({array_literal(starts[1:] - starts[:-1])})"
