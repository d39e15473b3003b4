"""Takes a result apart, and puts each array and plain value in words."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..errors import LIBRARY_ERRORS, describe, plain, show
from ..inputs.arrays import dtype_name
from ..inputs.dtypes import HALF_PRECISION, STANDARD
from ..target.library import Target
from ..target.outcome import is_array
from .answer import Part

_PLAIN = (bool, int, float, complex, str, bytes, type(None))
_MOST_ITEMS, _MOST_DEPTH, _MOST_ELEMENTS, _MOST_CHARACTERS = 16, 3, 30, 700


def parts_of(value: Any, target: Target, path: str = "", depth: int = 0) -> Iterator[Part]:
    package = type(value).__module__.partition(".")[0]
    kind = plain(f"{package}.{type(value).__name__}".removeprefix("builtins."))
    items = _items(value)
    if is_array(value):
        yield _array(value, target, Part(path, kind))
    elif depth < _MOST_DEPTH and any(type(item) not in _PLAIN for item in items.values()):
        yield Part(path, kind, f"{len(items)} item{'s' * (len(items) != 1)}")
        for step, item in list(items.items())[:_MOST_ITEMS]:
            yield from parts_of(item, target, path + step, depth + 1)
    elif name := _as_dtype(value, target):
        yield Part(path, "dtype", name)
    else:
        yield Part(path, kind, show(value, _MOST_CHARACTERS))


def _as_dtype(value: Any, target: Target) -> str | None:
    """Equality is not enough: a string, or what `finfo` gives, may equal a dtype too."""
    name = target.dtype_name(value)
    if name not in (*STANDARD, *HALF_PRECISION):
        return None
    own = type(target.ask(target.transfer.dtype_source(name)))
    return name if isinstance(value, (own, np.dtype)) else None


def _items(value: Any) -> dict[str, Any]:
    if isinstance(value, dict):
        return {f"[{show(key)}]": item for key, item in value.items()}
    if not isinstance(value, tuple | list):
        return {}
    # Named tuples have this, and so have the structure sequences that C extensions return.
    fields = getattr(value, "__match_args__", ())
    steps = [f".{name}" for name in fields] if len(fields) == len(value) else []
    return dict(zip(steps or (f"[{index}]" for index in range(len(value))), value, strict=True))


def _array(array: Any, target: Target, part: Part) -> Part:
    try:
        part.dtype, part.shape = target.dtype_name(array.dtype), show(tuple(array.shape))
        data = target.transfer.get(array)[0]
    except LIBRARY_ERRORS as error:  # a lazy library raises only now
        part.error = f"when read: {describe(error)}"
        return part
    # `str` gives the fewest digits that identify an element in its own dtype.
    text = np.array2string(data, separator=", ", threshold=_MOST_ELEMENTS, formatter={"all": str})
    part.value = plain(text, _MOST_CHARACTERS)
    if part.dtype in STANDARD and part.dtype != dtype_name(data):
        part.dtype += f", read as {dtype_name(data)}"
    if part.shape != str(data.shape):
        part.shape += f", read as {data.shape}"
    return part
