"""Host values as Python source that gives the same bits back."""

import math
import textwrap
from typing import Any

import numpy as np

from .arrays import Data

_LONG = 24


def scalar_literal(value: Any) -> str:
    if isinstance(value, complex):
        return f"complex({scalar_literal(value.real)}, {scalar_literal(value.imag)})"
    if isinstance(value, float) and not math.isfinite(value):
        return ("-" if math.copysign(1, value) < 0 else "") + ("np.nan" if value != value else "np.inf")
    return repr(value)


def array_literal(data: Data) -> str:
    dtype = f'"{data.dtype.name}"'
    if data.size == 0:
        return f"np.zeros({data.shape}, {dtype})"
    flat = data.reshape(-1)
    reshape = f".reshape{data.shape}" if data.ndim > 1 else ""
    if data.size > _LONG:
        if period := _period(flat):
            return f"np.resize({array_literal(flat[:period])}, {data.shape})"
        if progression := _progression(flat):
            return f"({progression}).astype({dtype}){reshape}"
        items = textwrap.fill(", ".join(_nested(item) for item in flat), 100, subsequent_indent="    ")
        return f"np.array([\n    {items}], {dtype}){reshape}"
    return f"np.array({_nested(data)}, {dtype})"


def preview(data: Data, limit: int = 12) -> str:
    """The values of an array, cut short, for a message."""
    if data.size <= limit:
        return _nested(data)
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
    return scalar_literal(value)


def _period(flat: Data) -> int | None:
    raw, width = flat.tobytes(), flat.itemsize
    return next(
        (n for n in range(1, min(len(flat) // 2, 260) + 1) if raw[n * width :] == raw[: -n * width]), None
    )


def _progression(flat: Data) -> str | None:
    first, second = flat[:2].tolist()
    if flat.dtype.kind == "b" or not max(abs(first), abs(second)) < 2**31:
        return None
    if (first + (second - first) * np.arange(len(flat))).astype(flat.dtype).tobytes() != flat.tobytes():
        return None
    return f"{scalar_literal(first)} + {scalar_literal(second - first)} * np.arange({len(flat)})"
