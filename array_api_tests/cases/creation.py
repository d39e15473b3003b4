"""Calls of the functions that take `dtype=` and `device=`, each with the array that it should make.

The calls lack those two keywords, so that the checks can add them in every way.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from hypothesis import strategies as st

from ..oracle.ranges import spaced, stepped
from ..spaces.sweeps import ARRAYS, SHAPES, Blueprint
from . import dtypes as dt
from . import strategies
from .arrays import Data, Shape
from .landmarks import MOST_LANDMARKS, default_kind, landmarks, narrower_scalars

Parameters = Mapping[str, Any]


@dataclass(frozen=True)
class Order:
    args: tuple[Any, ...]
    shape: Shape
    want: Data | None  # None if the contents are left open
    implies: str | None  # the dtype, or kind of default dtype, that results if none is asked for
    kwargs: Mapping[str, Any] = field(default_factory=dict)
    scale: float | None = None  # if rounding can occur, the magnitude that errors are measured against
    ends: Sequence[int] = ()  # positions that rounding should not move
    clause: str | None = None  # a clause that judges this call alone
    takes_dtype: bool = True  # false if asking for a dtype would need a conversion that is left open


@dataclass(frozen=True)
class Recipe:
    """`order(dtype, **parameters)` is None where the parameters do not suit the dtype."""

    order: Callable[..., Order | None]
    sweep: Sequence[Parameters]  # the most telling first; the last gives an empty array
    draw: Callable[[], st.SearchStrategy[Parameters]] | None = None
    for_each_dtype: Sequence[Parameters] = ()
    apart: Sequence[Parameters] = ()  # these have clauses of their own, or suit only one default dtype
    rarer: Sequence[Parameters] = ()  # more of those, which a lean run goes without


def _constant(shape: Shape, value: Any, dtype: str) -> Data | None:
    if value is None:
        return None
    data = np.ndarray(shape, dtype)
    data[...] = value
    return data


def _fill_value(dtype: str, fill: int) -> Any:
    """A landmark, or for a negative number a scalar of a lesser kind. None if the dtype has too few."""
    values = landmarks(dtype) if fill >= 0 else narrower_scalars(dtype)
    return values[fill] if -len(values) <= fill < len(values) else None


def _by_shape(value: int | None, dtype: str, shape: Shape | int, named: bool = False) -> Order:
    sides = (shape,) if isinstance(shape, int) else shape
    args, kwargs = ((), {"shape": shape}) if named else ((shape,), {})
    return Order(args, sides, _constant(sides, value, dtype), "real floating", kwargs)


def _full(dtype: str, shape: Shape | int, named: int = 0, fill: int = 0) -> Order | None:
    """The last `named` arguments are given by keyword."""
    if (value := _fill_value(dtype, fill)) is None:
        return None
    sides = (shape,) if isinstance(shape, int) else shape
    kwargs = dict([("shape", shape), ("fill_value", value)][2 - named :])
    return Order(
        (shape, value)[: 2 - named], sides, _constant(sides, value, dtype), default_kind(value), kwargs
    )


def _like(value: int | None, dtype: str, array: Blueprint, source: str | None = None) -> Order:
    x = array.of(source or dtype)
    return Order((x,), x.shape, _constant(x.shape, value, dtype), x.dtype)


def _full_like(
    dtype: str, array: Blueprint, source: str | None = None, named: bool = False, fill: int = 0
) -> Order | None:
    value = _fill_value(dtype, fill)
    if value is None or (dt.is_floating(dtype) and isinstance(value, int)):
        return None
    x = array.of(source or dtype)
    args, kwargs = ((x,), {"fill_value": value}) if named else ((x, value), {})
    return Order(args, x.shape, _constant(x.shape, value, dtype), x.dtype, kwargs)


def _eye(dtype: str, sides: tuple[Any, ...], k: int | None = None) -> Order:
    rows, columns = sides[0], sides[0] if sides[-1] is None else sides[-1]
    want = np.array([[j - i == (k or 0) for j in range(columns)] for i in range(rows)], dtype)
    kwargs = {} if k is None else {"k": k}
    return Order(sides, (rows, columns), want.reshape(rows, columns), "real floating", kwargs)


def _arange(dtype: str, args: tuple[Any, ...], clause: str | None = None, **kwargs: Any) -> Order | None:
    given = dict(zip(("start", "stop", "step"), args, strict=False)) | kwargs
    start, stop = (0, args[0]) if given.get("stop") is None else (args[0], given["stop"])
    step = given.get("step", 1)
    kind = default_kind(start, stop, step)
    if dt.is_integer(dtype):
        least, greatest = dt.bounds(dtype)
        if kind != "integral" or not all(least <= n <= greatest for n in (start, stop, abs(step))):
            return None
    elif clause:
        return None
    want = stepped(start, stop, step, dtype if dt.is_integer(dtype) else "float64")
    scale = None if dt.is_integer(dtype) else max(abs(start), abs(stop))
    return Order(args, want.shape, want, kind, kwargs, scale, clause=clause)


def _linspace(dtype: str, args: tuple[Any, ...], **kwargs: Any) -> Order | None:
    start, stop, num = args if len(args) == 3 else (*args, kwargs["num"])
    endpoint = kwargs.get("endpoint", True)
    kind = default_kind(start, stop, 0.0)
    if kind == "complex floating" and not dt.is_complex(dtype):
        return None
    if num == 1 and endpoint and start != stop:  # one value cannot be both ends
        return Order(args, (1,), None, kind, kwargs)
    ends = ([0, num - 1] if endpoint else [0]) if num else []
    want = spaced(start, stop, num, endpoint)
    return Order(args, (num,), want, kind, kwargs, max(abs(start), abs(stop)), ends)


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value


def _asarray(
    dtype: str, shape: Shape = (), tuples: bool = False, fill: int = 0, given: Any = None
) -> Order | None:
    """Python values: those `given`, a landmark as a scalar, or nested sequences of a shape."""
    if given is not None:
        flat = np.array(given, object).reshape(-1).tolist()
        kind = default_kind(*flat)
        fits = {"integral": dt.is_integer, "real floating": dt.is_real_floating}.get(
            kind or "", dt.is_complex
        )
        if not fits(dtype) or (kind == "integral" and max(flat) > dt.bounds(dtype)[1]):
            return None
        want = np.array(given, dtype)
        return Order((given,), want.shape, want, kind, takes_dtype=bool not in map(type, flat))
    if (value := _fill_value(dtype, fill)) is None:
        return None
    if not shape:
        return Order((value,), (), np.array(value, dtype), default_kind(value))
    if 0 in shape[:-1]:
        return None  # nesting cannot show what follows an empty axis
    filling = "edges" if shape == (8, 8) else "scattered" if dt.is_floating(dtype) else "positions"
    data = Blueprint(shape, fill=filling).of(dtype).data
    values = _tuples(data.tolist()) if tuples else data.tolist()
    return Order((values,), shape, data, default_kind(value) if data.size else None)


def _each(name: str, values: Sequence[Any], **others: Any) -> list[Parameters]:
    return [{name: value, **others} for value in values]


_OTHER_SHAPES = [shape for shape in SHAPES if shape not in ((), (0,), (2, 0, 3))]
_SHAPE_SWEEP = [
    *_each("shape", [(8, 8), (), 5, (2, 0, 3)]),
    *_each("shape", [(3, 4), 5], named=True),
    *_each("shape", [*_OTHER_SHAPES, 1, 1031, (0,), 0]),
]
_LIKE_SWEEP = _each("array", [*ARRAYS, Blueprint((0,))])
_FILLS = range(-3, MOST_LANDMARKS)
_MIXTURES = [
    [True, 2, False],
    [[3, True], [False, True]],
    [1, 2, 2.5],
    [2.5, True],
    [[True, 2], [3, 4.0]],
    (1, 2.5, 1j),
    [1j, 2.5, True],
    [[2], [1 + 0j]],
    [*[1] * 1030, 0.5],
]


def _draw_shape() -> st.SearchStrategy[Parameters]:
    return st.fixed_dictionaries({"shape": strategies.small_shapes()})


def _draw_array() -> st.SearchStrategy[Parameters]:
    return st.fixed_dictionaries({"array": strategies.arrays(strategies.small_shapes())})


def _draw_eye() -> st.SearchStrategy[Parameters]:
    side = st.integers(0, 6)
    return st.fixed_dictionaries({"sides": st.tuples(side, side), "k": st.integers(-7, 7)})


def _draw_arange() -> st.SearchStrategy[Parameters]:
    def scaled(numbers: tuple[int, int, int], unit: float) -> Parameters:
        return {"args": tuple(number * unit for number in numbers)}

    end, step = st.integers(-40, 40), st.sampled_from([1, -1, 2, -2, 3, -3, 7, -7])
    return st.builds(scaled, st.tuples(end, end, step), st.sampled_from([1, 0.25]))


def _draw_linspace() -> st.SearchStrategy[Parameters]:
    end = st.integers(-800, 800).map(lambda number: number / 8)
    return st.fixed_dictionaries({"args": st.tuples(end, end, st.integers(2, 60)), "endpoint": st.booleans()})


def _shaped(value: int | None) -> Recipe:
    return Recipe(partial(_by_shape, value), _SHAPE_SWEEP)


def _alike(value: int | None) -> Recipe:
    return Recipe(partial(_like, value), _LIKE_SWEEP)


_ARANGE = Recipe(
    _arange,
    [
        *_each("args", [(3, 100, 7), (5,), (-1.1, 2.05, 0.3), (20, 3, -4), (1031,), (2, 7), (-7, 8, 3)]),
        *_each(
            "args", [(4, -9, -3), (-9, -2), (1,), (3, 4, 9), (0, 12, 3), (2, 9, 1), (5, None), (5, None, 2)]
        ),
        *_each("args", [(2.5,), (4.0,), (0.5, 4), (1, 4.5), (1, 3, 0.25), (1, 7, 2.0), (2.5, -1, -0.75)]),
        *_each("args", [(0.1, 103.15, 0.1), (3e10, 9.5e10, 1e10), (1e-10, 9.5e-10, 2e-10)]),
        *_each("args", [(-3, 0), (-2.5, 0.0), (4, 0, -1), (0.0, -2.0, -0.5)]),  # zero is false in Python
        {"args": (2,), "stop": 9},
        {"args": (2,), "stop": 9, "step": 3},
        {"args": (9, 2), "step": -2},
        {"args": (9,), "step": 2},
        {"args": (9,), "stop": None, "step": 1},
        *_each("args", [(0,), (-3,), (3, 3), (2, 7, -1), (3, 3, -1), (2.5, 0.5), (7, 2)]),
    ],
    _draw_arange,
    [{"args": (2,), "stop": 9, "step": 3}],
    apart=[
        *_each(
            "args",
            [(n - 9, n, 2) for n in (2**31 - 1, 2**32 - 1, 2**63 - 1, 2**64 - 1)],
            clause="large-values",
        ),
        *_each("args", [(9 - n, -n, -2) for n in (2**31, 2**63)], clause="large-values"),
        {"args": (1, 2**61 + 2**59, 2**60 + 1), "clause": "large-values"},
        {"args": (0, 2**62 + 1, 2**60), "clause": "large-span"},
    ],
    rarer=_each("args", [(2**bits + 1, 2**bits + 6, 2) for bits in (24, 53)], clause="large-values"),
)
_LINSPACE = Recipe(
    _linspace,
    [
        {"args": (-1.375, 7.75, 50)},
        {"args": (1 - 2j, -3.5 + 4.25j, 50), "endpoint": False},
        {"args": (9, -2), "num": 50, "endpoint": False},
        {"args": (1 - 2j, -3.5 + 4.25j, 50)},
        {"args": (0, 1), "num": 7, "endpoint": True},
        *_each(
            "args", [(9, -2, 4), (2, 3j, 4), (-1.5j, 2.0, 4), (2.5, 2.5, 4), (-7.0, -2.0, 2), (0.5, 3, 1031)]
        ),
        *_each("args", [(2.0**-40, 2.0**-37, 7), (-(2.0**20), 2.0**22, 7), (2.5, 2.5, 1), (2.5, 4, 1)]),
        *_each(
            "args",
            [(2.5, 4, 1), (-1, 4, 2), (2, 3j, 4), (-1.5j, 2.0, 4), (0.5, 3, 1031), (1, 2, 0)],
            endpoint=False,
        ),
        {"args": (1, 2, 0)},
    ],
    _draw_linspace,
    [{"args": (9, -2), "num": 50, "endpoint": False}],
)
_EYE = Recipe(
    _eye,
    [
        {"sides": (3, 4), "k": 1},
        {"sides": (3,)},
        {"sides": (4, 3), "k": -2},
        *_each("sides", [(3, 4), (4, 3), (3, None), (1,), (33,)]),
        *_each("k", [0, -1, 3, 4, -3, 9, -9], sides=(3, 4)),
        *_each("k", [0, 1, -2], sides=(3,)),
        {"sides": (4, 3), "k": 1},
        {"sides": (3, None), "k": -1},
        {"sides": (2, 1031), "k": 1029},
        {"sides": (1031, 2), "k": -1029},
        {"sides": (0, 3), "k": 1},
        *_each("sides", [(3, 0), (0,)]),
    ],
    _draw_eye,
)
RECIPES = {
    "arange": _ARANGE,
    "asarray": Recipe(
        _asarray,
        [
            *_each("shape", [(8, 8), ()]),
            *_each("shape", [(5,), (2, 3, 4), (0,)], tuples=True),
            *_each("shape", [*_OTHER_SHAPES, (2, 0), (0,)]),
        ],
        _draw_shape,
        _each("fill", _FILLS),
        _each("given", _MIXTURES),
        _each("given", [[2**24 + 1, 3], [2**53 + 1, 3], range(2, 7)]),
    ),
    "empty": _shaped(None),
    "empty_like": _alike(None),
    "eye": _EYE,
    "full": Recipe(
        _full,
        [*_SHAPE_SWEEP[:-1], {"shape": (5,), "named": 2}, _SHAPE_SWEEP[-1]],
        _draw_shape,
        _each("fill", _FILLS, shape=(8, 8)),
    ),
    "full_like": Recipe(
        _full_like,
        [_LIKE_SWEEP[0], {"array": ARRAYS[0], "named": True}, *_LIKE_SWEEP[1:]],
        _draw_array,
        _each("fill", _FILLS, array=ARRAYS[0]),
    ),
    "linspace": _LINSPACE,
    "ones": _shaped(1),
    "ones_like": _alike(1),
    "zeros": _shaped(0),
    "zeros_like": _alike(0),
}
