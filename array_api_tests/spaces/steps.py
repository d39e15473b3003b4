"""The steps that the state machine can take on an array. They know no library.

Values are small whole numbers, which every dtype holds and every step keeps exact.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from ..inputs.arrays import Array, Data, Shape
from ..inputs.data import scattered
from ..inputs.layouts import AnyLayout
from ..programs.operations import Operation
from ..spec.model import APART, LASTS

APIS = (
    "astype", "asarray", "reshape", "to_device", "from_dlpack", "__getitem__", "permute_dims", "flip",
    "broadcast_to", "zeros_like", "roll", "concat", "__add__", "__mul__", "sort", "max", "__setitem__",
    "__iadd__", "__ixor__",
)  # fmt: skip
Options = Mapping[str, bool | None]  # `copy`, unless it is left out


def _same(x: Data) -> Data:
    return x


def _spelled(options: Options) -> str:
    return "".join(f", {name}={value}" for name, value in options.items())


def new(dtype: str, shape: Shape, layout: AnyLayout, seed: int) -> Operation:
    numbers = scattered("int64", shape, seed, *((0, 1) if dtype == "bool" else (1, 60)))
    return Operation("", "", new=Array(numbers.astype(dtype)).viewed(layout))


def copying(api: str, options: Options, shape: Shape | None = None) -> Operation:
    """`asarray`, `from_dlpack`, or `reshape` to a shape."""
    copy = options.get("copy")
    clauses: Any = {True: {"apart": "forced-copy"}, False: {"together": "no-copy"}, None: {}}[copy]
    return Operation(
        api,
        f"xp.{api}({{0}}{'' if shape is None else f', {shape}'}{_spelled(options)})",
        values=_same if shape is None else lambda x: x.reshape(shape),
        may_refuse=api == "from_dlpack" or (api == "reshape" and copy is False),
        **clauses,
    )


def cast(x: Data, dtype: str, options: Options) -> Operation:
    source = f"xp.astype({{0}}, xp.{dtype}{_spelled(options)})"
    if options.get("copy") is False and dtype == x.dtype:
        return Operation("astype", source, values=_same, together="no-op-identity")
    clause = {None: "default-copy", True: "forced-copy", False: "cast-copy"}[options.get("copy")]
    return Operation("astype", source, values=lambda x: x.astype(dtype), apart=clause)


def transfer(leaves: bool) -> Operation:
    away = ".to_device(elsewhere)" if leaves else ""
    return Operation("to_device", f"{{0}}{away}.to_device({{0}}.device)", values=_same, may_refuse=leaves)


ASSIGNMENT = Operation("__setitem__", "{0}[...] = {1}", key=..., values=lambda x, new: new, apart=LASTS)
DROP = Operation("", "del {0}")


def _keys(x: Data) -> dict[str, Any]:
    keys: dict[str, Any] = {"...": ...}
    if x.ndim and len(x) > 1:
        keys |= {
            "1:, ...": slice(1, None),
            "::2, ...": slice(None, None, 2),
            "::-1, ...": slice(None, None, -1),
        }
    if x.ndim == 1:  # a library may fuse bare slices
        keys = {text.removesuffix(", ..."): key for text, key in keys.items()}
    return keys | ({"0, ...": 0, "..., :1": (..., slice(1))} if x.ndim > 1 else {})


def views(x: Data) -> Iterator[Operation]:
    for text, key in _keys(x).items():
        yield Operation("__getitem__", f"{{0}}[{text}]", values=lambda x, key=key: x[key])
    axes = tuple(range(x.ndim))[::-1]
    if x.ndim > 1:
        yield Operation("permute_dims", f"xp.permute_dims({{0}}, {axes})", values=lambda x: x.T)
    if x.ndim:
        yield Operation("flip", "xp.flip({0}, axis=-1)", values=lambda x: x[..., ::-1])
    if x.ndim < 3:
        yield Operation(
            "broadcast_to", f"xp.broadcast_to({{0}}, {(2, *x.shape)})", values=lambda x: np.array([x, x])
        )


def _by_rows(function: Callable[[list[Any]], list[Any]]) -> Callable[[Data], Data]:
    def values(x: Data) -> Data:
        rows = [function(row) for row in x.reshape(-1, x.shape[-1]).tolist()]
        return np.array(rows, x.dtype).reshape(*x.shape[:-1], -1)

    return values


def functions(x: Data) -> Iterator[Operation]:
    found: dict[str, tuple[str, Callable[[Data], Data]]] = {
        "zeros_like": ("xp.zeros_like({0})", lambda x: x ^ x if x.dtype == bool else x - x)
    }
    if x.ndim:
        found["roll"] = "xp.roll({0}, 1, axis=-1)", _by_rows(lambda row: row[-1:] + row[:-1])
        found["concat"] = "xp.concat([{0}])", _same
        if x.dtype != bool:
            found["__add__"] = "{0} + 1", lambda x: x + 1
            found["__mul__"] = "{0} * 1", _same
        if x.dtype.kind in "iuf":
            found["sort"] = "xp.sort({0})", _by_rows(sorted)
            found["max"] = "xp.max({0}, axis=-1, keepdims=True)", _by_rows(lambda row: [max(row)])
    yield from (Operation(api, source, values=values, apart=APART) for api, (source, values) in found.items())


def assignments(x: Data, number: int) -> Iterator[Operation]:
    value = bool(number % 2) if x.dtype == bool else number
    for text, key in _keys(x).items():
        yield Operation("__setitem__", f"{{0}}[{text}] = {value}", key=key, values=lambda x: np.array(value))


def update(x: Data) -> Operation:
    if x.dtype == bool:
        return Operation("__ixor__", "{0} ^= True", key=..., values=lambda x: ~x)
    return Operation("__iadd__", "{0} += 1", key=..., values=lambda x: x + 1)
