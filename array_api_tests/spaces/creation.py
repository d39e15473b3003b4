"""The arguments of the creation functions: `dtype=`, sides and diagonals, ranges and Python values."""

import math
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from hypothesis import strategies as st

from ..inputs import dtypes as dt
from ..inputs.arrays import Shape
from ..inputs.magnitudes import sizes
from ..programs.calls import DType
from .factors import Classes, Factor, Sweep, Swept, choice
from .keywords import HUGE_INTEGERS, OMITTED, keyword
from .magnitudes import by_sign_and_decade, scalars_by_decade, swept
from .scalars import SUITED_SCALARS, suited_scalars
from .shapes import SHAPES
from .sizes import long_sides, shapes

_KINDS = {complex: "complex floating", float: "real floating", int: "integral", bool: "bool"}


def kind_of(dtype: str) -> str:
    return _KINDS[type(np.array(0, dtype).item())]


def implies(dtype: str, asked: Any, *values: Any) -> bool:
    """Whether a call with these Python scalars gives `dtype`, if that is the default of its kind."""
    present = set(map(type, values))
    widest = next((kind for python_type, kind in _KINDS.items() if python_type in present), None)
    return isinstance(asked, DType) or widest == kind_of(dtype)


@cache
def _asked(*inferred: str) -> Factor:
    left_out = {"omitted": OMITTED, "None": None}
    return Factor(
        lambda dtype: {"given": DType(dtype), **(left_out if dtype in inferred else {})}, keyword="dtype"
    )


def asked_dtype(run: Any) -> Factor:
    """`dtype=` for a result of `dtype`: given, or left out where the API can infer that one."""
    if run.api.name.endswith("_like"):
        return _asked(*run.dtypes())
    kinds = ["real floating"] if run.api.name in ("empty", "eye", "ones", "zeros") else _KINDS.values()
    defaults = [k if k == "bool" else run.target.default_dtype(k, run.device) for k in kinds if run.dtypes(k)]
    return _asked(*filter(None, defaults))


@cache
def _sources(*names: str) -> Factor:
    def classes(dtype: str, asked: Any) -> Classes:
        return {"same": dtype, **{each: each for each in names if each != dtype and isinstance(asked, DType)}}

    return Factor(classes, minor=frozenset(names) - {"float32", "int64", "complex64", "bool"})


def source_dtypes(run: Any) -> Factor:
    """The dtype of an input array, which differs from the result's only if that is asked for."""
    return _sources(*run.dtypes())


def named(most: int) -> Factor:
    """How many of the last arguments are given by keyword."""
    return choice(dict(zip(["none", "last", "last two"], range(most + 1), strict=False)))


def spelled(count: int, **arguments: Any) -> tuple[list[Any], dict[str, Any]]:
    """Positional and keyword arguments, with the last `count` by keyword."""
    split = max(len(arguments) - count, 0)
    return list(arguments.values())[:split], dict(list(arguments.items())[split:])


# Shapes and diagonals

WRITTEN_SHAPES = choice(lambda shape: {"tuple": shape, **({"integer": shape[0]} if len(shape) == 1 else {})})
_MORE_MATRICES = {"tall": (11, 2), "wide": (2, 11), "one row": (1, 5), "1x1": (1, 1), "no columns": (3, 0)}
STACK_SHAPES = replace(
    SHAPES.such_that(lambda shape: len(shape) > 1)
    .without("2x2", "rank 7", "long rank 3")
    .plus({**_MORE_MATRICES, "0x0": (0, 0)}),
    minor=SHAPES.minor - {"square past 2**16"} | {"one row", "1x1", "wide", "no columns", "0x0"},
    degenerate=SHAPES.degenerate | {"1x1", "no columns", "0x0"},
)
MATRIX_SHAPES = replace(STACK_SHAPES.such_that(lambda shape: len(shape) == 2), draw=shapes(2**14, (2,)))


def _columns(shape: Shape) -> Classes:
    return {"given": shape[1:], **({"omitted": (), "None": (None,)} if shape[0] == shape[1] else {})}


def _diagonals(shape: Shape) -> Classes:
    rows, columns = shape[-2:]
    inside = {"above": 1, "below": -1, "main": 0, "second below": -2}
    corners = {"last": columns - 1, "first": 1 - rows, "past the last": columns, "before the first": -rows}
    return {**inside, **corners, **HUGE_INTEGERS, "least": -(2**63)}


COLUMNS = choice(_columns)  # what follows the number of rows in a call of `eye`
DIAGONALS = replace(
    keyword(_diagonals, lambda shape: st.integers(-shape[-2] - 1, shape[-1] + 1)),
    minor=frozenset(["second below", "last", "first", "past 2**32", "near 2**63", "least"]),
)


def _other_lengths(shape: Shape) -> Classes:
    """The vectors that follow the first of a grid. None stands for that same array again."""
    others: dict[str, Any] = {"one": (3,), "none": (), "two": (3, 2), "an empty one": (0,)}
    if shape[0] < 99:
        others |= {"same length": shape, "same array": (None,), "four": (1, 3, 1, 2), "a long one": (1031,)}
    return others


VECTOR_SHAPES = replace(
    SHAPES.such_that(lambda shape: len(shape) == 1).without("past 2**18"), draw=shapes(300, (1,))
)
OTHER_LENGTHS = choice(_other_lengths, st.lists(st.integers(0, 4), max_size=3).map(tuple))

# Ranges

_LENGTHS = {name: shape[0] for name, shape in SHAPES.fitting({}).items() if len(shape) == 1 and shape[0] > 99}
Units = tuple[
    float, float, float
]  # what start, stop and step are multiplied by, which gives them their types


def _units(dtype: str, asked: Any) -> Classes:
    floats = {"floats": (1.0,) * 3}
    if dtype != "float16":
        floats |= {"huge floats": (2.0**34,) * 3, "tiny floats": (2.0**-33,) * 3}
    floats |= {"float start": (1.0, 1, 1), "float stop": (1, 1.0, 1), "float step": (1, 1, 1.0)}
    every: Classes = {**(floats if dt.is_floating(dtype) else {}), "integers": (1, 1, 1)}
    return {name: units for name, units in every.items() if implies(dtype, asked, *units)}


def _scaled_units(dtype: str) -> Swept:
    def units(decade: int, sign: int) -> list[Units]:
        most = (
            math.inf if dt.is_floating(dtype) else dt.bounds(dtype)[1] / 60
        )  # the plainest stop is below 60
        return [(sign * size,) * 3 for size in sizes(dtype, decade) if size <= most]

    return by_sign_and_decade(dtype, units)


def _are_floats(units: Units) -> bool:
    return int not in map(type, units)


# The arguments by position, and by name. A dash is None, and what is not there is left out.
_FORMS = {
    "by position": ("start stop step", ""),
    "no step": ("start stop", ""),
    "one argument": ("stop", ""),
    "step by name": ("start stop", "step"),
    "both by name": ("start", "stop step"),
    "no step, stop by name": ("start", "stop"),
    "no start": ("stop", "step"),
    "stop None": ("stop - step", ""),
}
ValueForm = tuple[str, str]


def _has(form: ValueForm, argument: str) -> bool:
    return argument in " ".join(form)


def _forms(units: Units) -> Classes:
    """An argument that is left out is an integer, so it cannot be the only float, nor be scaled."""
    start_stays = isinstance(units[0], float) and not _are_floats(units)
    step_stays = isinstance(units[2], float) and not (_are_floats(units) and units[2] == 1)
    return {
        k: f for k, f in _FORMS.items() if _has(f, "start") >= start_stays and _has(f, "step") >= step_stays
    }


def _starts(dtype: str, units: Units, form: ValueForm) -> Classes:
    fractions = {"inexact": -1.1} if _are_floats(units) else {}
    starts = {**fractions, "ordinary": 20, "zero": 0, **({"negative": -9} if dtype[0] != "u" else {})}
    return starts if _has(form, "start") else {"zero": 0}


def _steps(units: Units, form: ValueForm) -> Classes:
    fractions = {"inexact": 0.3, "negative fraction": -0.75} if _are_floats(units) else {}
    steps = {**fractions, "ordinary": 7, "one": 1, "minus one": -1, "negative": -3}
    return steps if _has(form, "step") else {"one": 1}


def _distances(dtype: str) -> Classes:
    """How many steps the stop is from the start. None puts it at zero, which is false in Python."""
    near = {"between steps": 5.5, "on a step": 4, "within a step": 0.5, "zero": None}
    room = dt.largest(dtype) / 8 if dt.is_floating(dtype) else dt.bounds(dtype)[1]
    far = {name: n - 0.5 for name, n in _LENGTHS.items() if n < room}
    return {**near, "at the start": 0, "behind": -2.5, **far}


def range_arguments(
    dtype: str, units: Units, start: float, step: float, stop: float | None
) -> dict[str, Any]:
    """The arguments of `arange` for a point: the dtype holds the ends, and no rounding changes the length."""
    end = 0 if stop is None else start + stop * step
    if not _are_floats(units):
        end = math.ceil(end) if step > 0 else math.floor(end)
    if dt.is_integer(dtype):
        end = min(max(end, dt.bounds(dtype)[0]), dt.bounds(dtype)[1])
    elif end != start and (4 * start % 1 or 4 * step % 1) and not 0.2 < (end - start) / step % 1 < 0.8:
        end += step / 2
    return {"start": start * units[0], "stop": end * units[1], "step": step * units[2]}


def _lengths(classes: Any, draw: Any, *degenerate: str) -> Factor:
    """A factor that sets the length of a result, and so has the costly classes of a shape."""
    return replace(
        SHAPES, classes=classes, draw=draw, role="argument", degenerate=frozenset(degenerate), smaller=None
    )


STEPPED = {
    "units": swept(choice(_units), Sweep(_scaled_units)),
    "form": choice(_forms),
    "start": choice(_starts, lambda form: st.integers(0, 100 * _has(form, "start"))),
    "step": choice(
        _steps, lambda form: st.integers(-40, 40).filter(bool) if _has(form, "step") else st.just(1)
    ),
    "stop": _lengths(_distances, st.integers(-6, 80).map(lambda n: n / 2), "at the start", "behind"),
}


@cache
def _extreme_starts(dtype: str) -> Classes:
    least, greatest = dt.bounds(dtype)
    inside = {"minus one": -1, "one": 1, **{f"past 2**{bits}": 2**bits + 1 for bits in (24, 31, 53)}}
    return {"least": least, "greatest": greatest, **{k: n for k, n in inside.items() if least < n < greatest}}


def _extreme_stops(dtype: str, start: int) -> Classes:
    least, greatest = dt.bounds(dtype)
    stops = {"greatest": greatest, "least": least, "just above": start + 9, "just below": start - 9}
    return {name: stop for name, stop in stops.items() if least <= stop <= greatest and stop != start}


def _extreme_steps(dtype: str, start: int, stop: int) -> Classes:
    span, sign = abs(stop - start), 1 if stop > start else -1
    steps = {
        "a quarter": -(-span // 4),
        "a third": span // 3 + span // 64 | 1,
        "greatest": dt.bounds(dtype)[1],
    }
    # The last element then lies so close to the stop that a quotient of floats loses it.
    steps |= {"just under a quarter": (span - 1) // 4} if span > 99 else {"two": 2}
    return {name: sign * step for name, step in steps.items()}


EXTREME_STEPPED = {
    "start": choice(_extreme_starts, lambda dtype: st.integers(*dt.bounds(dtype))),
    "stop": choice(_extreme_stops),
    "step": choice(_extreme_steps),
}


def _ends(dtype: str, ordinary: complex) -> Classes:
    """All are exact in the dtype, and none is beyond its safe integers."""
    ends = {
        "ordinary": ordinary.real,
        "zero": 0,
        "integer": 9,
        "negative": -7.0,
        "tiny": ordinary.real * 2.0 ** -min(40, dt.max_exponent(dtype) - 2),
    }
    ends |= {"large": math.copysign(2.0 ** min(24, dt.max_exponent(dtype)), ordinary.real)}
    ends |= {"whole significand": np.array(ordinary.real / 3, dt.real_of(dtype)).item()}
    return {**ends, "ordinary": ordinary, "imaginary": ordinary.imag * 1j} if dt.is_complex(dtype) else ends


def _safe_ends(dtype: str) -> Swept:
    return {
        name: [end for end in ends if abs(end) <= 2**24] for name, ends in scalars_by_decade(dtype).items()
    }


_SAFE_ENDS = Sweep(_safe_ends)
_EIGHTHS = st.integers(-800, 800).map(lambda number: number / 8)
SPACED = {
    "start": swept(choice(lambda dtype: _ends(dtype, -1.375 - 2j), _EIGHTHS), _SAFE_ENDS),
    "stop": swept(
        choice(lambda dtype, start: {**_ends(dtype, 7.75 + 4.25j), "the start": start}, _EIGHTHS),
        _SAFE_ENDS,
        "stop_magnitude",
    ),
    "num": _lengths(
        {"ordinary": 50, "two": 2, "one": 1, "zero": 0, **_LENGTHS},
        st.integers(0, 9) | long_sides(2**11),
        "one",
        "zero",
    ),
}

# Python values

_SEQUENCES = {
    "bools and ints": [True, 2, False],
    "rows of bools and ints": [[3, True], [False, True]],
    "ints past 2**24": [2**24 + 1, 3],
    "ints past 2**53": [2**53 + 1, 3],
    "range": range(2, 7),
    "ints and a float": [1, 2, 2.5],
    "a float and a bool": [2.5, True],
    "a float in the last row": [[True, 2], [3, 4.0]],
    "a float after many ints": [*[1] * 1030, 0.5],
    "a complex last": (1, 2.5, 1j),
    "a complex first": [1j, 2.5, True],
    "a whole complex in the last row": [[2], [1 + 0j]],
}


@cache
def _python_values(dtype: str, asked: Any) -> Classes:
    found = {name: value for name, value in suited_scalars(dtype).items() if implies(dtype, asked, value)}
    for name, sequence in _SEQUENCES.items():
        flat = np.array(sequence, object).reshape(-1).tolist()
        fits = implies(dtype, None, *flat) and not (dt.is_integer(dtype) and max(flat) > dt.bounds(dtype)[1])
        fits &= not (dtype in dt.HALF_PRECISION and name.startswith("ints past"))
        # No promotion turns a bool into a number, so such a conversion cannot be asked for.
        if fits and not (isinstance(asked, DType) and bool in map(type, flat)):
            found[name] = sequence
    return found


PYTHON_VALUES = replace(SUITED_SCALARS, classes=_python_values)  # scalars, and sequences of mixed types
