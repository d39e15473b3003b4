"""Outlines of programs of two to four calls around one API, of the kinds that compilers rewrite."""

from functools import cache
from math import inf, nan
from typing import Any, NamedTuple

import numpy as np
from hypothesis import strategies as st

from ..inputs import dtypes as dt
from ..inputs.arrays import Array
from ..inputs.data import cycled
from ..spaces.factors import Factor

MOST_CALLS = 4
DTYPES = ("float32", "int32", "float64", "uint8", "bool")


class Outlined(NamedTuple):
    call: str  # "itself", "inverse", "negation", "cast", "move", "reduction", "selection" or "any"
    partner: str = "y"  # of a call that takes two arrays: "y", "x", "same" or "constant"
    pick: int = 0  # chooses among all else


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
_PARTNERS, _PICKS = st.sampled_from(["y", "constant", "x", "same"]), st.integers(0, 255)
_OTHERS = st.sampled_from(["any", "inverse", "negation", "cast", "move", "reduction", "selection", "itself"])


@st.composite
def _drawn(draw: st.DrawFn) -> tuple[Outlined, ...]:
    steps = draw(
        st.lists(st.builds(Outlined, _OTHERS, _PARTNERS, _PICKS), min_size=1, max_size=MOST_CALLS - 1)
    )
    steps.insert(draw(st.integers(0, len(steps))), Outlined("itself", draw(_PARTNERS), draw(_PICKS)))
    return tuple(steps)


PROGRAMS = Factor(_CLASSES, _drawn(), minor=frozenset(list(_CLASSES)[7:]))


@cache
def _dtype_factor(*names: str) -> Factor:
    return Factor({name: name for name in names}, role="dtype", minor=frozenset(["float64", "uint8"]))


def input_dtypes(run: Any) -> Factor:
    return _dtype_factor(*(d for d in DTYPES if d in run.dtypes() and takes(run, run.api.name, d)))


def takes(run: Any, name: str, dtype: str) -> bool:
    if name in ("all", "any") or "in-programs" not in getattr(run.spec.apis.get(name), "clauses", ()):
        return name in ("all", "any") and dtype == "bool"
    return dtype in run.spec.dtypes(*run.spec.apis[name].facts.get("accepts", ["all"]))


@cache
def inputs(dtype: str) -> tuple[Array, Array]:
    """Every pair of two short lists. Only the last two rows hold special values, so that sums show others."""
    if dt.is_floating(dtype):
        finite = [0.5, -2.25, 3.0, 0.0, 1.0, -0.7, 7.5, -1.0, 1.3], [2.0, -1.5, 0.5, 3.0, 0.3, 1.0, -4.0]
        special = [nan, inf, -inf, 1.5, 0.0, -2.0, 40.0], [2.0, inf, nan, 0.0, -inf]
        rows = (
            [cycled(np.array(a, dtype), (4, 17)), cycled(np.array(b, dtype), (2, 17))]
            for a, b in zip(finite, special, strict=True)
        )
        x, y = (Array(np.vstack(each)) for each in rows)
        return x, y
    least, greatest = dt.bounds(dtype)
    lists = [5, -7, 0, 1, 12, -1, 100, 2, greatest, least + 1, 3], [2, 3, 1, 5, 4, 1, 7]
    if dtype == "bool":
        lists = [1, 0, 0, 1, 1], [1, 0, 1]
    x, y = (Array(cycled(np.array([n for n in each if n >= least], dtype), (6, 17))) for each in lists)
    return x, y
