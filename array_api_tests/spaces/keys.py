"""Keys for `x[key]` and arrays of indices, of the kinds and within the bounds that the standard defines."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np
from hypothesis import strategies as st

from ..errors import Inapplicable
from ..inputs import dtypes as dt
from ..inputs.arrays import Array, Data, Shape
from ..inputs.data import PERIOD, cycled
from ..inputs.lanes import from_lanes, lanes_shape, with_side
from ..programs.calls import Code
from .declaring import Offered
from .factors import Classes, Factor, choice
from .keywords import HUGE_INTEGERS, OMITTED, SCALARS, axes, scalar_classes
from .layouts import layout_factor
from .sizes import long_sides
from .values import ANY_VALUES, Pattern, Size, choices

K = np.s_


class IndexObject(int):
    """Reaches the library as an object that has nothing but `__index__`."""


def spelled(key: Any) -> Any:
    """A key as the argument of a call."""
    if isinstance(key, IndexObject):
        return Code(f"type('Index', (), {{'__index__': lambda self: {int(key)}}})()")
    return tuple(map(spelled, key)) if isinstance(key, tuple) else key


def _starts(side: int, step: int | None) -> range:
    """Going backward, `side` is not a valid start."""
    return range(-side, side + ((step or 1) > 0))


def _stops(side: int, step: int | None) -> range:
    return range(-side, side + 1) if (step or 1) > 0 else range(-side - 1, max(side, 1))


def _every_start(shape: Shape, step: Any) -> Classes:
    side = shape[0]
    return {str(n): n for n in (range(-side, side) if step == "integer" else [None, *_starts(side, step)])}


def _every_stop(shape: Shape, step: Any) -> Classes:
    return {str(n): n for n in ([None] if step == "integer" else [None, *_stops(shape[0], step)])}


# The integers and slices of a short vector, to the ends of their bounds. An integer is its `start`.
EVERY_INDEX = {
    "step": choice([None, "integer", 1, 2, 3, -1, -2, -7]),
    "start": Factor(_every_start, minor=frozenset(map(str, [-4, -3, -2, 2, 3]))),
    "stop": Factor(_every_stop, minor=frozenset(map(str, [-4, -3, -2, 2, 3]))),
    # So that each step meets the slice that has neither.
    "ends": choice(lambda start, stop: {"omitted" if start is stop is None else "given": None}),
}


def _parts(shape: Shape, axis: int | None) -> Classes:
    if axis is None:
        return {"none": None}
    n = shape[axis]
    parts = {"slice": K[min(n, 1) :], "bounds spelled out": K[0:n:1], "step": K[::2], "empty slice": K[n:0]}
    parts |= {"reversed": K[::-1], "stop before first": K[: -n - 1 : -2]}
    # A slice's ends have bounds, but its step has none.
    parts |= {f"step {name}": K[::step] for name, step in HUGE_INTEGERS.items() if name != "past 2**31"}
    if not n:
        return parts
    integers = {"first": 0, "last": n - 1, "negative last": -1, "negative first": -n}
    objects = {"index object": IndexObject(n // 2), "negative index object": IndexObject(-1)}
    return {**parts, "negative bounds": K[-n:-1], "backward": K[n - 1 : 0 : -3], **integers, **objects}


_STEPS = st.sampled_from([None, 1, 2, -1, -1, -2, 3, -3]) | st.integers(-9, 9).filter(bool)
# Whether it is an integer, a step, and two places, as fractions of the valid range. None leaves one out.
_PLACES = st.none() | st.sampled_from([0.0, 1.0]) | st.integers(0, 1000).map(lambda n: n / 1000)
_PARTS = st.tuples(st.sampled_from([False, False, False, True]), _STEPS, _PLACES, _PLACES)


def _part(side: int, drawn: tuple[bool, int | None, float | None, float | None]) -> int | slice:
    def within(valid: range, place: float | None) -> int | None:
        return valid[round(place * (len(valid) - 1))] if valid and place is not None else None

    is_integer, step, start, stop = drawn
    if is_integer and side:
        return within(range(-side, side), start) or 0
    return slice(within(_starts(side, step), start), within(_stops(side, step), stop), step)


def _drawn_parts(shape: Shape, axis: int | None) -> st.SearchStrategy[Any]:
    return st.none() if axis is None else _PARTS.map(partial(_part, shape[axis]))


def _drawn_others(shape: Shape) -> st.SearchStrategy[Any]:
    return st.tuples(*[_PARTS] * len(shape)).map(lambda drawn: tuple(map(_part, shape, drawn)))


# A key of integers and slices has a `part` for one `axis`, or for none, and treats the `others` alike.
KEY_AXES = axes(none=True).without("negative first", "negative last", "negative inner")
PARTS = Factor(
    _parts,
    _drawn_parts,
    minor=frozenset(["first", "negative index object", "step below -2**31", "step near 2**63"]),
)
OTHERS = replace(
    choice(["slices", "whole", "integers", "ellipsis", "inner ellipsis", "reversed"], _drawn_others),
    degenerate=frozenset(["reversed"]),
)
_NEW_AXES = Factor(
    {"none": (), "outer": (0, 99), "inner": (1,)},
    st.lists(st.integers(0, 5), max_size=3).map(tuple),
    degenerate=frozenset(["outer", "inner"]),
)
_NO_NEW_AXES = Factor({"none": ()})


def new_axes(run: Any) -> Factor:
    """The places in a key at which None goes, for an API that allows it."""
    return _NEW_AXES if run.has("newaxis") else _NO_NEW_AXES


def basic_key(shape: Shape, others: Any, axis: int | None = None, part: Any = None, new: Shape = ()) -> Any:
    """`others` is a class, or a part for each axis."""
    usual = {"slices": (K[1:], K[::2]), "whole": (K[:],), "ellipsis": (K[:],), "reversed": (K[::-1],)}
    turns = usual.get(others, (-1, 0)) if isinstance(others, str) else others
    key: list[Any] = [turns[a % len(turns)] if side else K[:] for a, side in enumerate(shape)]
    at = 0 if axis is None else axis % len(shape)
    if axis is not None:
        key[at] = part
    if others == "ellipsis":
        key[K[:] if axis is None else K[:at] if at else K[1:]] = [...]
    elif others == "inner ellipsis":
        key[at + 1 : -1] = [...]
    for place in new:
        key.insert(place, None)
    return key[0] if len(key) == 1 and others not in ("integers", "inner ellipsis") else tuple(key)


def _mask_shapes(shape: Shape) -> Classes:
    masks = {"all axes": shape, "first axis": shape[:1]} if len(shape) > 1 else {"all axes": shape}
    masks |= {"two axes": shape[:2]} if len(shape) > 2 else {}
    masks |= {"0-d": (), "empty first side": (0, *shape[1:2])} if shape else {}
    return masks | ({"empty last side": (*shape[:-1], 0)} if len(shape) > 1 else {})


MASK_SHAPES = Factor(
    _mask_shapes, role="shape", degenerate=frozenset(["0-d", "empty first side", "empty last side"])
)
MASK_VALUES = replace(
    ANY_VALUES.only("distinct", "constant", "ascending", "mostly zero").plus(
        {"all false": Pattern(lambda dtype, size, seed: np.zeros(size, dtype))}
    ),
    degenerate=frozenset(["all false"]),
)

# Given how many lanes there are and how long each is, the length of the indexed axis and a seed.
Order = Callable[[Size, int, int], Data]


def scattered(size: Size, side: int, seed: int, low: int = 0) -> Data:
    """With repeats, and the extreme ones first."""
    pool = low + choices(side - low, PERIOD, seed)
    pool[seed % 2 :][:4] = [side - 1, low, -1 if low else side // 2, 0]
    return cycled(pool, size)


def _sorted(size: Size, span: int, *, gaps: bool = False) -> Data:
    """From 0 and below `span`, with repeats only if there is no room."""
    count = max(size[1], 1)
    return cycled(np.arange(count) // -(-count // span) * (max(span // count, 1) if gaps else 1), size)


def _nearly_consecutive(size: Size, side: int, seed: int) -> Data:
    """Its ends and its length are those of a slice. A long one is left so, to keep reproducers short."""
    lanes = _sorted(size, side)
    if size[1] <= PERIOD:
        lanes[:, 1:2] = 0
    return lanes


@dataclass(frozen=True)
class _Fractions:
    """Drawn indices, as fractions of the axis."""

    parts: tuple[int, ...]

    def __call__(self, size: Size, side: int, seed: int) -> Data:
        return cycled(np.array(self.parts[seed % len(self.parts) :] + self.parts) * side // 2**12, size)


_NEGATIVE: dict[str, Order] = {
    "both signs": lambda size, side, seed: scattered(size, side, seed, -side),
    "minus one": lambda size, side, seed: np.full(size, -1),
    "through zero": lambda size, side, seed: _sorted(size, 2 * side) - min(size[1] // 2, side),
}
INDEX_ORDERS = Factor(
    {
        "scattered": scattered,
        "ascending": lambda size, side, seed: _sorted(size, side, gaps=True),
        "descending": lambda size, side, seed: side - 1 - _sorted(size, side),
        "consecutive": lambda size, side, seed: _sorted(size, side),
        "nearly consecutive": _nearly_consecutive,
        "constant": lambda size, side, seed: np.full(size, side // 2),
        **_NEGATIVE,
    },
    st.lists(st.integers(-(2**12), 2**12 - 1), min_size=1, max_size=9).map(
        lambda parts: _Fractions(tuple(parts))
    ),
    "values",
    degenerate=frozenset(["constant", *_NEGATIVE]),
)


def indices(order: Order, shape: Shape, side: int, axis: int = -1, seed: int = 0) -> Data:
    """Indices for an axis of length `side`, which follow an order along their own `axis`."""
    along = axis if shape else None
    return from_lanes(order(lanes_shape(shape, along), max(side, 1), seed), shape, along).astype("int64")


def held_in(dtype: str, numbers: Data) -> Array:
    """An index that has wrapped around is out of bounds, and a library may then read any memory."""
    data = numbers.astype(dtype)
    if (data != numbers).any():
        raise Inapplicable(f"its indices do not fit {dtype}")
    return Array(data)


def _counts(shape: Shape, axis: Any) -> Classes:
    lanes, side = lanes_shape(shape, -1 if axis in (OMITTED, None) else axis)
    counts = {"few": 3 if lanes > 2**16 else 7, "as many as the axis": side, "one": 1}
    return {**counts, **({"long": 4099} if lanes <= 8 else {}), "none": 0} if side else {"none": 0}


def _drawn_counts(shape: Shape, axis: Any) -> st.SearchStrategy[int]:
    lanes, side = lanes_shape(shape, -1 if axis in (OMITTED, None) else axis)
    return (
        (st.integers(1, 9) | long_sides(300) if lanes <= 300 else st.integers(1, 2)) if side else st.just(0)
    )


# How many indices there are along `axis`.
INDEX_COUNTS = Factor(_counts, _drawn_counts, role="shape", degenerate=frozenset(["one", "none"]))


def _index_shapes(shape: Shape) -> Classes:
    rank = len(shape)
    if 0 in shape:
        return {"empty": [(0,)] * rank}
    vectors = "vectors" if rank > 1 else "a vector in no tuple"
    forms: dict[str, list[Shape | None]] = {vectors: [(7,)] * rank, "matrices": [(2, 3)] * rank}
    forms |= {"as many as the axis": [shape[:1]] * rank, "long": [(4099,)] * rank}
    forms |= {"one element": [(1,)] * rank, "empty": [*[(2, 1)] * (rank - 1), (0,)], "0-d": [()] * rank}
    if rank > 1:
        integers = [None] * (rank - 1)
        forms |= {"integers after": [(7,), *integers], "integers before": [*integers, (2, 1, 2)]}
        forms |= {"0-d and integers": [*integers, ()], "0-d and vectors": [(), *[(7,)] * (rank - 1)]}
    if rank > 1 and math.prod(shape) < 2**17:
        forms["crossed"] = [with_side((1,) * (rank - a), 0, side) for a, side in enumerate(shape)]
    return forms


# For each axis the shape of its array of indices, or None for a Python integer.
INDEX_SHAPES = Factor(
    _index_shapes,
    role="shape",
    minor=frozenset(["as many as the axis", "one element", "integers before", "0-d and vectors"]),
    degenerate=frozenset(["empty"]),
)


def operand_layouts(run: Offered) -> Factor:
    """For an array of indices, counts or new values, whose shape the check works out."""
    return _mostly_minor(layout_factor(run, ("plain", "strided", "transposed", "reversed", "broadcast")))


@cache
def _mostly_minor(layouts: Factor) -> Factor:
    return replace(layouts, minor=frozenset(list(layouts.fitting({}))[2:]))


def _invalid_keys(shape: Shape) -> Classes:
    def mask(*sides: int) -> Array:
        return Array(np.ones(sides, bool))

    rank, zeros = len(shape), (0,) * len(shape)
    keys = {
        "two ellipses": ("two-ellipses", K[..., ...]),
        "mask of more axes": ("mask-rank", mask(*shape, 1)),
    }
    keys["integer too many"] = "too-many-indices", (*zeros, 0) if rank else 0
    keys["slice too many"] = "too-many-indices", (K[:],) * (rank + 1) if rank else K[:]
    if rank:
        keys["two ellipses apart"] = "two-ellipses", K[..., 0, ...]
        keys["too many beside an ellipsis"] = "too-many-indices", (0, ..., *zeros)
        sides = {"shorter": shape[0] - 1, "longer": shape[0] + 1, "one-element": 1}
        keys |= {f"{name} mask": ("mask-shape", mask(side)) for name, side in sides.items()}
    if rank > 1:
        keys["integer too few"] = "too-few-indices", 0
        keys["slice too few"] = "too-few-indices", (K[1:],) * (rank - 1)
        keys["mask with a side of one"] = "mask-shape", mask(*shape[:-1], 1)
        keys["transposed mask"] = "mask-shape", mask(*shape[::-1])
        keys["clashing vectors"] = "unbroadcastable", [*[(2,)] * (rank - 1), (3,)]
        keys["clashing matrices"] = "unbroadcastable", [*[(2, 2)] * (rank - 1), (3, 2)]
    return keys


# The clause that refuses a key, and the key or, for arrays of indices, their shapes.
INVALID_KEYS = Factor(_invalid_keys)


def _stored_scalars(dtype: str) -> Classes:
    more: dict[str, complex] = {}
    if dt.is_integer(dtype):
        more = {f"past 2**{n}": 2**n + 1 for n in (24, 53) if 2**n < dt.bounds(dtype)[1]}
    elif dtype != "bool":
        more = {"greatest exact integer": 2 ** dt.precision(dtype) - 1, "tiny": -dt.smallest_normal(dtype)}
    if dt.is_complex(dtype):
        more |= {"minus zeros": complex(-0.0, -0.0), "non-finite parts": complex(math.inf, math.nan)}
    return {**scalar_classes(dtype), **more}


# Also those that change if they pass through another dtype on their way into the array.
STORED_SCALARS = replace(SCALARS, classes=_stored_scalars)
