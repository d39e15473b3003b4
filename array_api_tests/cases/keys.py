"""Keys for `x[key]`, only of the kinds and within the bounds that the standard defines.

An index array is a NumPy array here. Each key belongs to one clause.
"""

import math
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from hypothesis import strategies as st

from ..spaces.sweeps import ARRAYS, Blueprint
from . import strategies
from .arrays import Array, Data, Shape
from .calls import Code
from .data import noise, scattered

Parameters = Mapping[str, Any]
MASK_CLAUSES = ("masks", "zero-dimensional-masks", "empty-masks", "values-by-mask", "mask-rank", "mask-shape")
K = np.s_


class IndexObject(int):
    """Reaches the library as an object that has nothing but `__index__`."""


def mask(shape: Shape, seed: int = 1) -> Data:
    return scattered("bool", shape, seed)


def indices(shape: Shape, side: int, *, negative: bool = False, seed: int = 0) -> Data:
    """Unordered indices for an axis, with repeats. The extreme ones come first."""
    low = -side if negative else 0
    values: Data = low + (noise(math.prod(shape), seed) % np.uint64(max(side - low, 1))).astype("int64")
    extremes = [-1, low, side - 1, 0] if negative else [side - 1, 0]
    values[: len(extremes)] = extremes[: len(values)]
    return values.reshape(shape)


def for_library(key: Any, index_dtype: str, layout: str = "plain") -> Any:
    if isinstance(key, tuple):
        return tuple(for_library(part, index_dtype, layout) for part in key)
    if isinstance(key, np.ndarray):
        return Array(key if key.dtype.kind == "b" else key.astype(index_dtype)).viewed(layout)
    if isinstance(key, IndexObject):
        return Code(f"type('Index', (), {{'__index__': lambda self: {int(key)}}})()")
    return key


def _with_sides(shape: Shape, parts: tuple[Any, ...]) -> list[tuple[Any, int]]:
    """Each integer or slice of a key, with the length of its axis."""
    indexing = [part for part in parts if part is not None]
    split = indexing.index(...) if ... in indexing else len(indexing)
    before, after = indexing[:split], indexing[split + 1 :]
    return [*zip(before, shape, strict=False), *zip(after[::-1], shape[::-1], strict=False)]


def clause_of(shape: Shape, key: Any) -> str:
    """The clause of the rarest feature in a valid key."""
    parts = key if isinstance(key, tuple) else (key,)
    if arrays := [part for part in parts if isinstance(part, np.ndarray)]:
        if arrays[0].dtype.kind != "b":
            return "integer-arrays" if any(a.ndim for a in arrays) else "zero-dimensional-integers"
        if key.ndim == 0:
            return "zero-dimensional-masks"
        return "masks" if key.shape == shape[: key.ndim] else "empty-masks"
    slices = [part for part in parts if isinstance(part, slice)]
    features = {
        "index-objects": any(isinstance(part, IndexObject) for part in parts),
        "stop-before-first": any(
            isinstance(part, slice) and part.stop == -side - 1 for part, side in _with_sides(shape, parts)
        ),
        "negative-steps": any((part.step or 1) < 0 for part in slices),
        "newaxis": None in parts,
        "zero-dimensional": not shape,
        "ellipsis": ... in parts,
        "slices": bool(slices),
    }
    return next((clause for clause, present in features.items() if present), "integers")


def _on(array: Blueprint | Shape, *keys: Any) -> list[Parameters]:
    array = array if isinstance(array, Blueprint) else Blueprint(array)
    return [{"array": array, "key": key} for key in keys]


def _basic_keys() -> list[Parameters]:
    edges, high, two = ARRAYS[0], (2, 1, 3, 1, 2), IndexObject(2)
    return [
        *_on(edges, K[:, 0:8], K[0, 6], K[..., :], K[::-1, :], K[:, None, :]),
        *_on(
            (2, 3, 4), K[1, -2, 3], K[-1, 1:, ::2], K[1, ..., 1:3], K[1, 2:0:-1, ::-3], K[None, 1, ..., None]
        ),
        *_on(
            (5,), -1, K[3:3], two, K[-1:-5:-2], K[...], K[None, :], IndexObject(-1), 0, 4, -5, (2,), K[1:4,]
        ),
        *_on(edges, *(K[0, column] for column in range(6)), K[1, 0], K[2, 1], K[2, 2], K[3, 0]),
        *_on((), (), ..., None, (...,), K[None, ..., None]),
        *_on((5,), K[-1:-6:-2], K[:-6:-1]),
        *_on((1,), 0, -1, K[:], K[::-1], K[1:]),
        *_on((0,), K[:], K[0:0], K[::-1], ..., K[None, :]),
        *_on(
            (3, 4), K[2, :], K[:, -4], K[two, 1], K[1:, two], K[:, :, None], K[None, 1, None, 2], K[1, ..., 2]
        ),
        *_on(
            (3, 4), K[..., 1], K[1, ...], K[..., 1, 2], K[1, 2, ...], K[::2, ::-1], K[2:1, 1:], K[::7, 1::5]
        ),
        *_on((2, 0, 3), K[1, :, -1], K[..., 1:], K[::-1, :, ::2], K[:, None, ...]),
        *_on(high, K[1, 0, -2, -1, 1], K[:, 0, 1:, :, 1], K[1, ..., 0], K[::-1, :, ::-2, 0, ::-1]),
        *_on(high, K[..., None, 1:, :, 0], K[:, :, 2, :, :]),
        *_on((1031,), 1030, -1031, 300, K[1:], K[3:1030:7], K[::-1], K[1030:0:-257], ..., K[:, None]),
        *(
            each
            for layout in ("strided", "reversed", "transposed", "broadcast")
            for each in _on(
                Blueprint((3, 4), layout), K[2, 1], K[1:, ::2], K[..., 1], K[::-1, 1], K[None, 1, :]
            )
        ),
    ]


def _mask_keys() -> list[Parameters]:
    true, false = np.array(True), np.array(False)
    return [
        *_on(ARRAYS[0], ~mask((8, 8), 5) | mask((8, 8), 6) | mask((8, 8), 7), true),
        *_on((2, 3, 4), mask((2, 3), 2), false, np.array([False, True]), mask((2, 3, 4))),
        *_on((5,), np.zeros(5, bool), np.ones(5, bool), mask((5,), 3), true, np.zeros(0, bool)),
        *_on((3, 4), np.zeros(0, bool), np.zeros((3, 0), bool), np.zeros((0, 4), bool)),
        *_on((), true, false),
        *_on((1,), np.ones(1, bool)),
        *_on((0,), np.zeros(0, bool), true),
        *_on((2, 0, 3), np.ones(2, bool), np.zeros((2, 0), bool)),
        *_on((2, 1, 3, 1, 2), mask((2, 1, 3), 2), mask((2, 1, 3, 1, 2))),
        *_on((2, 3, 4), np.array([[False, True, True], [True, False, True]])),
        *_on((2, 1, 3, 1, 2), np.array([[[True, False, True]], [[True, True, False]]])),
        *_on((1031,), mask((1031,)) | (indices((1031,), 1031)[::-1] == 1030)),
        *_on(Blueprint((3, 4), "transposed"), mask((3, 4))),
        *_on(Blueprint((5,), "strided"), mask((5,), 3)),
        {"array": Blueprint((3, 4)), "key": mask((3, 4)), "key_layout": "transposed"},
        {"array": Blueprint((5,)), "key": mask((5,), 3), "key_layout": "reversed"},
    ]


def _integer_array_keys() -> list[Parameters]:
    def signed(shape: Shape, side: int, seed: int = 0) -> Data:
        return indices(shape, side, negative=True, seed=seed)

    backward = np.array(range(7, -1, -1))
    return [
        *_on(ARRAYS[0], (backward[:, None], backward), (np.array(0), np.array(6))),
        *_on((5,), signed((7,), 5), np.array(-2), (indices((7,), 5),), signed((2, 3), 5), indices((0,), 5)),
        *_on((3, 4), (signed((5,), 3), -2), (1, np.array(2)), (2, indices((2, 1, 2), 4))),
        *_on((3, 4), (indices((5,), 3), signed((5,), 4, 1)), (np.array(1), signed((5,), 4))),
        *_on((3, 4), (indices((2, 1), 3), indices((0,), 4)), (indices((1,), 3), indices((1,), 4))),
        *_on((2, 3, 4), (indices((2, 1), 2), -1, signed((5,), 4)), (np.array(1), -1, np.array(-3))),
        *_on(
            (2, 1, 3, 1, 2),
            (signed((4,), 2), 0, signed((3, 1), 3), signed((1,), 1), indices((4,), 2, seed=1)),
        ),
        *_on((0,), indices((0,), 0)),
        *_on((1031,), signed((1031,), 1031), np.array(1030)),
        *_on(Blueprint((3, 4), "transposed"), (indices((5,), 3), signed((5,), 4, 1))),
        {"array": Blueprint((5,), "strided"), "key": signed((7,), 5), "key_layout": "strided"},
    ]


@cache
def keys_by_clause() -> dict[str, list[Parameters]]:
    """The sweep for each clause, the most telling keys first."""
    sweeps = defaultdict(list)
    for each in [*_basic_keys(), *_mask_keys(), *_integer_array_keys()]:
        sweeps[clause_of(each["array"].shape, each["key"])].append(each)
    return dict(sweeps)


def slices_of(side: int, step: int | None) -> list[slice]:
    """Every slice with this step that the standard defines. Going backward, `side` is not a valid start."""
    forward = (step or 1) > 0
    starts = range(-side, side + forward)
    stops = range(-side, side + 1) if forward else range(-side - 1, max(side, 1))
    return [slice(start, stop, step) for start in (None, *starts) for stop in (None, *stops)]


@cache
def every_slice(side: int, steps: tuple[int | None, ...]) -> list[Parameters]:
    return _on((side,), *(key for step in steps for key in slices_of(side, step)))


@cache
def invalid_keys() -> dict[str, list[Parameters]]:
    return {
        "two-ellipses": [*_on((3, 4), K[..., ...], K[..., 0, ...]), *_on((), K[..., ...])],
        "too-many-indices": [
            *_on((5,), K[0, 0], K[:, :], K[0, ..., 0]),
            *_on((), 0, K[:]),
            *_on((3, 4), K[0, :, 0]),
        ],
        "too-few-indices": [*_on((3, 4), 0, K[1:]), *_on((2, 3, 4), K[0, :])],
        "mask-rank": [*_on((5,), mask((5, 1)), mask((5, 5))), *_on((), np.ones(1, bool))],
        "mask-shape": _on(
            (3, 4), *(np.ones(shape, bool) for shape in [(2,), (4,), (1,), (3, 3), (3, 1), (4, 3)])
        ),
        "unbroadcastable": _on(
            (3, 4), *((indices(a, 3), indices(b, 4)) for a, b in [((2,), (3,)), ((2, 2), (3, 2))])
        ),
    }


@st.composite
def basic_keys(draw: st.DrawFn, newaxis: bool) -> Parameters:
    """An array with a key of integers, slices, perhaps an ellipsis, and with `newaxis` some Nones."""
    array = draw(strategies.arrays(strategies.small_shapes(), fills=["positions"]))
    key: list[Any] = []
    for side in array.shape:
        if side and draw(st.booleans()):
            key.append(draw(st.integers(-side, side - 1)))
        else:
            key.append(draw(st.sampled_from(slices_of(side, draw(st.sampled_from([None, 1, 2, 3, -1, -2]))))))
    if draw(st.booleans()):
        start = draw(st.integers(0, len(key)))
        key[start : draw(st.integers(start, len(key)))] = [...]
    for _ in range(draw(st.integers(0, 2 * newaxis))):
        key.insert(draw(st.integers(0, len(key))), None)
    return {"array": array, "key": tuple(key)}
