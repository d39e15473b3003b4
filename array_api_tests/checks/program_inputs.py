"""What varies in a program around one API: its outline, and the dtype, shape and values of its inputs."""

import math
from functools import cache
from math import inf, nan
from typing import Any, NamedTuple

import numpy as np
from hypothesis import strategies as st

from ..inputs import dtypes as dt
from ..inputs.arrays import Array, Data, Shape
from ..inputs.data import cycled
from ..spaces import sizes
from ..spaces.factors import Factor
from ..spaces.values import ANY_VALUES, Pattern, Size, palettes

# The first three are planned on every budget.
DTYPES = (
    "float32", "int32", "bool", "float64", "uint8", "int64", "int8", "int16", "uint16", "uint32", "uint64",
)  # fmt: skip


class Outlined(NamedTuple):
    # An API, or "itself", "inverse", "negation", "arithmetic", "cast", "move", "reduction", "selection",
    # "write" or "any".
    call: str
    partner: str = "y"  # of a call that takes two arrays: "y", "x", "same", "broadcast" or "constant"
    pick: int = 0  # chooses among all else
    axis: int | None = None  # modulo the rank; by default the pick chooses


_ITSELF = Outlined("itself")
_CLASSES = {
    "after its inverse": (Outlined("inverse"), _ITSELF),
    "with two constants": (Outlined("itself", "constant"), Outlined("itself", "constant", 1)),
    "negated": (_ITSELF, Outlined("negation")),
    "after a negation": (Outlined("negation"), Outlined("itself", "x")),
    "between casts": (Outlined("cast"), _ITSELF, Outlined("cast", pick=-1)),
    "between moves": (Outlined("move"), Outlined("itself", "same"), Outlined("move", pick=1)),
    "reduced": (_ITSELF, Outlined("reduction")),
    "undone by a constant": (Outlined("inverse", "constant", 2), Outlined("itself", "constant", 2)),
    "twice": (_ITSELF, Outlined("itself", "x", 1)),
    "after a reduction": (Outlined("reduction", pick=1), Outlined("itself", "x")),
    "selected": (_ITSELF, Outlined("selection", "x")),
    "among others": (
        Outlined("any"),
        Outlined("itself", "x"),
        Outlined("any", "constant", 1),
        Outlined("any", pick=2),
    ),
}
# Repeats are weights.
_OTHERS = st.sampled_from(
    ["any", "inverse", "negation", "cast", "move", "reduction", "selection", "itself", "write"]
    + ["arithmetic"] * 3
)
_PARTNERS = st.sampled_from(["y", "y", "y", "y", "constant", "x", "same", "broadcast"])
_PICKS = st.binary(min_size=2, max_size=2).map(int.from_bytes)  # evenly, unlike `st.integers`
# How many steps come before the API's own, and how many after.
_AROUND = st.sampled_from([(1, 0), (0, 1), (0, 1), (1, 1), (2, 0), (0, 2), (2, 1), (1, 2)])


@st.composite
def _drawn(draw: st.DrawFn) -> tuple[Outlined, ...]:
    before, after = draw(_AROUND)
    calls = [draw(_OTHERS) if place else "itself" for place in range(-before, after + 1)]
    return tuple(Outlined(call, draw(_PARTNERS), draw(_PICKS)) for call in calls)


PROGRAMS = Factor(_CLASSES, _drawn(), minor=frozenset(list(_CLASSES)[7:]))

# Compilers merge, drop and reorder axes, which takes many. So the highest rank is common.
_SHAPES = sizes.shapes(2**12, (1, 2, 2, 3, 4, 5, 6, 7, 7, 7, 7, 0), empty=False)
_AXES_OF_ONE = st.sampled_from([0, 1, 1, 1, 2])
_SIZES = st.sampled_from([0, 2**12, 2**12, 3 * 2**11])  # other kernels take over at a few thousand elements


@st.composite
def _drawn_shapes(draw: st.DrawFn) -> Shape:
    """A shape of single calls, with a drawn number of axes of one, and another lengthened to a drawn size."""
    sides, size = [max(side, 2) for side in draw(_SHAPES)], draw(_SIZES)
    axes = draw(st.permutations(range(len(sides))))
    for axis in axes[1:][: draw(_AXES_OF_ONE)]:
        sides[axis] = 1
    if sides and math.prod(sides) < size:
        sides[axes[0]] = -(-size * sides[axes[0]] // math.prod(sides))
    return tuple(sides)


SHAPES = Factor({"matrix": (6, 17)}, _drawn_shapes(), "shape")


@cache
def _dtype_factor(*names: str) -> Factor:
    """Half of the draws are in the plainest dtype, for which compilers have most kernels."""
    draw = st.sampled_from([*names[:1] * len(names), *names[1:]]) if len(names) > 1 else None
    return Factor({name: name for name in names}, draw, "dtype", minor=frozenset(DTYPES[3:]))


def input_dtypes(run: Any) -> Factor:
    wanted = run.extra_dtypes or DTYPES
    return _dtype_factor(*(d for d in wanted if d in run.dtypes() and takes(run, run.api.name, d)))


def takes(run: Any, name: str, dtype: str) -> bool:
    if name in ("all", "any") or "in-programs" not in getattr(run.spec.apis.get(name), "clauses", ()):
        return name in ("all", "any") and dtype == "bool"
    return dtype in run.spec.dtypes(*run.spec.apis[name].facts.get("accepts", ["all"]))


def array(dtype: str, shape: Shape, values: Pattern, seed: int) -> Array:
    """`seed` is 0 for x and 1 for y. A cast may have led to a dtype that the values do not suit."""
    fill = values.fill if values.suits(dtype) else mixed
    return Array(fill(dtype, (1, math.prod(shape)), seed).astype(dtype).reshape(shape))


def mixed(dtype: str, size: Size, seed: int) -> Data:
    """x and y meet in every pair of two short lists. Special values come last, so that sums show others."""
    count = math.prod(size)
    if dt.is_floating(dtype):
        finite = [0.5, -2.25, 3.0, 0.0, 1.0, -0.7, 7.5, -1.0, 1.3], [2.0, -1.5, 0.5, 3.0, 0.3, 1.0, -4.0]
        special = [nan, inf, -inf, 1.5, 0.0, -2.0, 40.0], [2.0, inf, nan, 0.0, -inf]
        last = count // 3 if count < 128 else 20
        parts = cycled(np.array(finite[seed]), (count - last,)), cycled(np.array(special[seed]), (last,))
        return np.hstack(parts).astype(dtype).reshape(size)
    least, greatest = dt.bounds(dtype)
    lists = [5, -7, 0, 1, 12, -1, 100, 2, greatest, least + 1, 3], [2, 3, 1, 5, 4, 1, 7]
    if dtype == "bool":
        lists = [1, 0, 0, 1, 1], [1, 0, 1]
    return cycled(np.array([n for n in lists[seed] if n >= least], dtype), size)


def overflowing(dtype: str, size: Size, seed: int) -> Data:
    """Some sums, products and quotients of these are too large for the dtype."""
    top, root = dt.largest(dtype) * 0.75, 2.0 ** (dt.max_exponent(dtype) // 2 + 2)
    lists = [1.5, top, -2.0, root, -top, 0.25, -3 * root], [2.0, root, top, 1 / root, -top]
    return cycled(np.array(lists[seed]).astype(dtype), size)


VALUES = Factor(
    {"mixed": Pattern(mixed), "overflowing": Pattern(overflowing, "f")},
    st.sampled_from(list(ANY_VALUES.fitting({}).values())) | palettes("any") | palettes("moderate"),
    "values",
)
