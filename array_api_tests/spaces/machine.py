"""A Hypothesis state machine over a pool of live arrays. It only writes the steps down, and knows no library.

Values are small whole numbers, which every dtype holds and every step keeps exact.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from random import Random
from typing import Any

import numpy as np
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule

from ..inputs.arrays import Array, Data, Shape
from ..inputs.data import scattered
from ..programs.operations import Operation, Operations
from ..spec.model import APART, LASTS

STEPS = 8  # rules, each of which takes a few steps
_MOST_LIVE = 6
_SHAPES = ((2, 3), (4,), (3, 3), (), (2, 1, 2), (1,), (40,))
_LAYOUTS = ("plain", "plain", "plain", "transposed", "strided")
_COPY = {"": None, ", copy=True": True, ", copy=False": False, ", copy=None": None}


@dataclass(frozen=True)
class Pool:
    """What the steps may use."""

    dtypes: tuple[str, ...]
    shapes: int | None  # how many of them, if not all
    can_write: bool


def _same(x: Data) -> Data:
    return x


def _with_copy(api: str, source: str, values: Callable[[Data], Data] = _same) -> Iterator[Operation]:
    for keyword, copy in _COPY.items():
        clauses: Any = {True: {"apart": "forced-copy"}, False: {"together": "no-copy"}, None: {}}[copy]
        refusable = api == "from_dlpack" or (api == "reshape" and copy is False)
        yield Operation(api, f"{source}{keyword})", values=values, may_refuse=refusable, **clauses)


def _casts(x: Data, other: str) -> Iterator[Operation]:
    for dtype in (x.dtype.name, other) if other[0] in "cb" or x.dtype.kind != "c" else (x.dtype.name,):
        cast: Any = lambda x, dtype=dtype: x.astype(dtype)  # noqa: E731
        source = f"xp.astype({{0}}, xp.{dtype}"
        yield Operation("astype", f"{source})", values=cast, apart="default-copy")
        yield Operation("astype", f"{source}, copy=True)", values=cast, apart="forced-copy")
        if dtype == x.dtype:
            yield Operation("astype", f"{source}, copy=False)", values=_same, together="no-op-identity")
        else:
            yield Operation("astype", f"{source}, copy=False)", values=cast, apart="cast-copy")


def _copies(x: Data, other: str) -> Iterator[Operation]:
    yield from _with_copy("asarray", "xp.asarray({0}")
    for shape in dict.fromkeys([(x.size,), x.shape[::-1]]):
        yield from _with_copy("reshape", f"xp.reshape({{0}}, {shape}", lambda x, to=shape: x.reshape(to))  # type: ignore[misc]


def _transfers(x: Data, other: str) -> Iterator[Operation]:
    yield Operation("to_device", "{0}.to_device({0}.device)", values=_same)
    yield Operation(
        "to_device", "{0}.to_device(elsewhere).to_device({0}.device)", values=_same, may_refuse=True
    )
    yield from _with_copy("from_dlpack", "xp.from_dlpack({0}")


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


def _views(x: Data, other: str) -> Iterator[Operation]:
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


def _functions(x: Data, other: str) -> Iterator[Operation]:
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


def _writes(x: Data, number: int) -> Iterator[Operation]:
    value = bool(number % 2) if x.dtype == bool else number
    for text, key in _keys(x).items():
        yield Operation("__setitem__", f"{{0}}[{text}] = {value}", key=key, values=lambda x: np.array(value))
    for _ in range(2):
        if x.dtype == bool:
            yield Operation("__ixor__", "{0} ^= True", key=..., values=lambda x: ~x)
        else:
            yield Operation("__iadd__", "{0} += 1", key=..., values=lambda x: x + 1)


_MAKERS = (_casts, _casts, _copies, _copies, _transfers, _views, _views, _functions)
APIS = (
    "astype", "asarray", "reshape", "to_device", "from_dlpack", "__getitem__", "permute_dims", "flip",
    "broadcast_to", "zeros_like", "roll", "concat", "__add__", "__mul__", "sort", "max", "__setitem__",
    "__iadd__", "__ixor__",
)  # fmt: skip
# One draw serves a whole rule, because every draw is dear. Sequences are shrunk as steps, not as draws.
_SEEDS = st.integers(0, 2**32)


class ArrayMachine(RuleBasedStateMachine):
    def __init__(self, pool: Pool, record: Callable[[Operations], None]) -> None:
        super().__init__()
        self._pool, self._record, self._random = pool, record, Random(0)
        self._steps: list[Operation] = []
        self._live: dict[str, Data] = {}  # only dtypes and shapes count here

    def _seeded(self, seed: int) -> Random:
        """Hypothesis likes to repeat parts of a sequence. Here they differ once anything before them does."""
        self._random.seed(self._random.getrandbits(32) ^ seed)
        return self._random

    def _add(self, step: Operation, *operands: str) -> str:
        step = replace(step, operands=operands, makes="" if step.writes else f"a{len(self._steps)}")
        self._steps.append(step)
        if step.new:
            self._live[step.makes] = step.new.data
        elif step.values and step.makes:
            self._live[step.makes] = np.array(step.values(self._live[operands[0]]))
        if len(self._live) > _MOST_LIVE:
            self._drop(next(name for name in self._live if name not in operands))
        return step.makes

    def _drop(self, name: str) -> None:
        self._steps.append(Operation("", "del {0}", (name,)))
        del self._live[name]

    def _new(self, dtype: str, shape: Shape, layout: str = "plain") -> str:
        numbers = scattered("int64", shape, len(self._steps), *((0, 1) if dtype == "bool" else (1, 60)))
        return self._add(Operation("", "", new=Array(numbers.astype(dtype)).viewed(layout)))

    def _write(self, name: str) -> None:
        steps = _writes(self._live[name], self._random.randint(61, 80))
        allowed = [step for step in steps if self._pool.can_write or step.api != "__setitem__"]
        self._add(self._random.choice(allowed), name)

    @initialize(seed=_SEEDS)
    def start(self, seed: int) -> None:
        pick = self._seeded(seed).choice
        self._new(pick(self._pool.dtypes), pick(_SHAPES[: self._pool.shapes]), pick(_LAYOUTS))
        self.make(seed)

    @rule(seed=_SEEDS)
    def make(self, seed: int) -> None:
        """A chain of arrays, each from the last. Sharing only shows in a write, so one follows."""
        random = self._seeded(seed)
        chain = [random.choice([*self._live])]
        for _ in range(random.randint(1, 3)):
            steps = random.choice(_MAKERS)(self._live[chain[-1]], random.choice(self._pool.dtypes))
            chain.append(self._add(random.choice([*steps]), chain[-1]))
        self._write(random.choice([name for name in [*chain, chain[-1]] if name in self._live]))

    @rule(seed=_SEEDS)
    def write(self, seed: int) -> None:
        random = self._seeded(seed)
        name = random.choice([*self._live])
        if self._pool.can_write and random.random() < 0.3:
            source = self._new(self._live[name].dtype.name, self._live[name].shape)
            step = Operation("__setitem__", "{0}[...] = {1}", key=..., values=lambda x, new: new, apart=LASTS)
            if name in self._live:
                self._add(step, name, source)
        else:
            self._write(name)
        self.repeat(seed)

    @rule(seed=_SEEDS)
    def repeat(self, seed: int) -> None:
        """A step that is taken again, after what happened since, finds what the library remembers."""
        made = (step for step in self._steps if step.makes and step.operands)
        if again := [step for step in made if step.operands[0] in self._live]:
            step = self._seeded(seed).choice(again)
            self._write(self._add(step, *step.operands))

    @rule(seed=_SEEDS)
    def drop(self, seed: int) -> None:
        if len(self._live) > 1:
            self._drop(self._seeded(seed).choice([*self._live]))
        self.make(seed)

    def teardown(self) -> None:
        self._record(tuple(self._steps))
