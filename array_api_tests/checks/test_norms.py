"""`vector_norm` and `matrix_norm`, of every order."""

from dataclasses import replace
from math import frexp, inf
from typing import Any

import numpy as np
from hypothesis import strategies as st

from ..api import (
    MODERATE_VALUES,
    OMITTED,
    SHAPES,
    Array,
    Call,
    Case,
    Run,
    arrays,
    check,
    dt,
    flag,
    keyword,
    over,
    swept,
)
from ..inputs import summands
from ..inputs.arrays import Data, Shape
from ..inputs.lanes import to_lanes
from ..inputs.matrices import Kind, general
from ..oracle import norms
from ..spaces import matrices as space
from ..spaces.values import Pattern, small
from .matrix_sweeps import MATRIX_CLAUSES, limits_for, matrix_case
from .numerics import GRADED, limits, near, typed, under
from .reducing import REDUCTION, arranged, special_clause

# ord=0 must count what has no real part.
VALUES = swept(MODERATE_VALUES.plus({"imaginary": Pattern(lambda *where: small(*where) * 1j, "c")}))
ORDERS = keyword(
    [1, inf, -1, 0, 3, -inf, 0.5, 2, -2, 2.5, -1.5, 1.0], st.floats(0.5, 6) | st.floats(-4, -0.5)
)
MATRIX_ORDERS = keyword([1, 2, inf, "nuc", -1, -2, -inf, "fro", 1.0, -2.0])


def _vector_norm(run: Run, x: Array, options: dict[str, Any], clause: str | None) -> Case:
    sizes = abs(to_lanes(summands.widened(x.data), options.get("axis")))
    want = arranged(norms.vector_norm(sizes, options.get("ord", 2)), x, options)
    expect = near(want, want, limits(x.dtype, sizes.shape[-1])) | typed(dt.real_of(x.dtype), want.shape)
    return Case(Call(run.api.name, x, **options), under(run, clause, expect))


def _powers_stay_in_range(x: Array, order: float) -> bool:
    """The text does not ask for the scaling that would keep the powers from overflowing."""
    sizes = abs(summands.widened(x.data[x.data != 0]))
    bits = max(abs(frexp(size)[1]) + 1 for size in (sizes.max(initial=1), sizes.min(initial=1)))
    return abs(order) == inf or bits * abs(order) + x.data.size.bit_length() < dt.max_exponent(
        dt.worked_in(x.dtype)
    )


@check("linalg.vector_norm", clauses=[*GRADED, "empty", "no-axes"])
@over(
    lambda shape, ord: 0 not in shape or ord in (OMITTED, 1, 2),  # nothing has no greatest or least element
    x=arrays(shape=SHAPES.without("past 2**18", "columns past 2**18"), values=VALUES, along=None),
    ord=replace(ORDERS, minor=frozenset(["2", "-2", "2.5", "-1.5", "1.0"])),
    **REDUCTION,
)
def test_vector_norm(run: Run, x: Array, **options: Any) -> Case | None:
    if not _powers_stay_in_range(x, options.get("ord", 2)):
        return None
    return _vector_norm(run, x, options, special_clause(x, options))


def _matrix_norm(
    run: Run, x: Array, spectrum: Data, kind: Kind, options: dict[str, Any], clause: str | None = None
) -> Case:
    sizes, order = abs(summands.widened(x.data)), options.get("ord", "fro")
    want = norms.matrix_norm(sizes, lambda: spectrum, order)
    want = want[..., None, None] if options.get("keepdims") else want
    scale = spectrum[..., 0].reshape(want.shape) if order == -2 else want
    expect = near(want, scale, limits_for(x, kind)) | typed(dt.real_of(x.dtype), want.shape)
    return matrix_case(run, Call(run.api.name, x, **options), kind, expect, clause)


def _has_norm(shape: Shape, ord: Any) -> bool:
    return 0 not in shape[-2:] or ord in (OMITTED, "fro")


@check("linalg.matrix_norm", clauses=MATRIX_CLAUSES)
@over(
    space.can_be,
    _has_norm,
    **space.matrices(space.RECTANGLES),
    ord=replace(MATRIX_ORDERS, minor=frozenset(["1.0", "-2.0"])),
    keepdims=flag(),
)
def test_matrix_norm(run: Run, x: Array, kind: Kind, **options: Any) -> Case:
    known = general(kind, x)
    return _matrix_norm(run, known.x, known.spectrum, kind, options)


@check(["linalg.vector_norm", "linalg.matrix_norm"], clauses=["non-finite", "dtype"])
@over(
    x=arrays(
        shape=replace(space.RECTANGLES.only("stack"), draw=None), values=space.DISTINCT, layouts=["plain"]
    ),
    ord=replace(keyword([1, inf, -inf]), minor=frozenset(["1", "inf", "-inf"])),
)
def test_norm_of_non_finite_values(run: Run, x: Array, **options: Any) -> Case | None:
    x = x.holding(summands.with_non_finite(x.data))
    if run.api.name == "linalg.vector_norm":
        return _vector_norm(run, x, options | {"axis": 1}, "non-finite")
    return _matrix_norm(run, x, np.zeros(0), Kind(), options, "non-finite")
