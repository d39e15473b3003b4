"""Inverses and what depends on them: `inv`, `solve`, `matrix_power`, `pinv`, ranks and determinants."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from hypothesis import strategies as st

from ..api import (
    MODERATE_VALUES,
    AllOf,
    Array,
    Call,
    Case,
    Equals,
    HasDtype,
    HasShape,
    Near,
    Obeys,
    Run,
    arrays,
    check,
    choice,
    dt,
    filled,
    keyword,
    over,
    swept,
)
from ..inputs.arrays import Data, Shape
from ..inputs.data import cycled
from ..inputs.matrices import Factored, Kind, general
from ..oracle import residuals
from ..oracle.products import identity, largest, product
from ..spaces import contractions
from ..spaces import matrices as space
from .matrix_sweeps import MATRIX_CLAUSES, limits_for, matrix_case, named_tuple
from .numerics import GRADED, ByClause, near, obeying, together, typed

DROPPING = ["linalg.pinv", "linalg.matrix_rank"]
ORDINATE_VALUES = swept(MODERATE_VALUES.only("distinct", "mostly zero", "small"), name="x2_magnitude")
ORDINATES = arrays("dtype", space.ORDINATE_SHAPES, ORDINATE_VALUES)
POWERS = choice([3, -1, 0, 1, -2, 2, 6, 4, -5, 8, 11], st.integers(-8, 12))
# Between the singular values of a matrix that has four: 1, 3/4, 1/2 and 1/4 of the largest.
CUTS = np.array([0.625, 0.125, 0.875, 0.375, 0.625])


def _near_matrices(want: Data, x: Array, kind: Kind, steps: int = 1, least: Any = 0) -> ByClause:
    grades = limits_for(x, kind, steps * kind.condition(x.dtype))
    want = want if dt.is_complex(x.dtype) else want.real
    return near(want, largest(want) + least, grades) | typed(x.dtype, want.shape)


@check("linalg.inv", clauses=MATRIX_CLAUSES)
@over(
    space.can_be,
    **space.matrices(
        space.SQUARES, space.KINDS | {"unlike sizes": space.UNLIKE, "graded": Kind("permutation", "graded")}
    ),
)
def test_inv(run: Run, x: Array, kind: Kind) -> Case:
    known = general(kind, x)
    return matrix_case(run, Call(run.api.name, known.x), kind, _near_matrices(known.inverse(), x, kind))


def _solution(a: Array, b: Array, like: Array, kind: Kind) -> ByClause:
    stack = (np.zeros(a.shape[:-2]) + np.zeros(b.shape[:-2])).shape
    given = {name: x.data.astype(dt.worked_in(x.dtype)) for name, x in (("a", a), ("b", b))}
    expect = obeying(residuals.solves, ["out"], limits_for(like, kind), **given)
    return expect | typed(like.dtype, (*stack, *b.shape[-2:]))


@check("linalg.solve", clauses=[*MATRIX_CLAUSES, "broadcasting"])
@over(space.can_be, **space.matrices(space.SQUARES), x2=ORDINATES)
def test_solve(run: Run, x: Array, kind: Kind, x2: Array) -> Case | None:
    x, broadcasts = general(kind, x).x, "broadcasting" if x.shape[:-2] != x2.shape[:-2] else None
    if broadcasts and not run.has(broadcasts):
        return None
    clause = "empty-matrices" if 0 in x2.shape else broadcasts
    case = matrix_case(run, Call(run.api.name, x, x2), kind, _solution(x, x2, x, kind), clause)
    return replace(case, dtypes=(x.dtype, x.dtype))


@check("linalg.solve", clauses=GRADED)
@over(pair=contractions.pairs_of_dtypes(lambda run, a, b: a != b and run.spec.promote(a, b) in run.dtypes()))
def test_solve_with_two_dtypes(run: Run, pair: tuple[str, str]) -> Case:
    a, b, like = (filled(str(d), (4, 4), space.PLAINEST) for d in (*pair, run.spec.promote(*pair)))
    a = general(Kind(), a).x
    return Case(Call(run.api.name, a, b), _solution(a, b, like, Kind()), pair)


def _has_power(kind: Kind, n: int) -> bool:
    return 0 <= n <= 2 or not (kind.is_singular or kind.is_scaled)


@check("linalg.matrix_power", clauses=MATRIX_CLAUSES)
@over(
    space.can_be,
    _has_power,
    **space.matrices(space.SQUARES),
    n=replace(POWERS, minor=frozenset(["4", "-5", "8", "11"])),
)
def test_matrix_power(run: Run, x: Array, kind: Kind, n: int) -> Case:
    known, want = general(kind, x), np.zeros(x.shape) + identity(*x.shape[-2:])
    base = known.inverse() if n < 0 else known.x.data
    for _ in range(abs(n)):
        want = product(want, base)
    least = largest(base) ** n if n == 2 else 0  # the square of a nearly singular matrix may cancel
    return matrix_case(
        run, Call(run.api.name, known.x, n), kind, _near_matrices(want, x, kind, abs(n) or 1, least)
    )


def _dropping(run: Run, x: Array, kind: Kind, options: dict[str, Any], clause: str | None = None) -> Case:
    known, rtol = general(kind, x), options.get("rtol")
    cut = (
        max(x.shape[-2:]) * dt.eps(x.dtype)
        if rtol is None
        else rtol.data
        if isinstance(rtol, Array)
        else rtol
    )
    kept = known.spectrum > np.array(cut)[..., None] * known.spectrum[..., :1]
    if run.api.name == "linalg.matrix_rank":
        dtypes = (run.default_dtype("integral"), *[x.dtype] * run.api.facts["may_be_floating"])
        expect = {"values": Equals(kept.sum(-1)), "dtype": HasDtype(dtypes), "shape": HasShape(x.shape[:-2])}
    else:
        expect = _near_matrices(want := known.inverse(kept), x, kind)
        if kind.spectrum == "marginal":  # ill-conditioned, so only what was dropped is judged
            expect["values"] = Near(want, largest(want) / 4)
    return matrix_case(run, Call(run.api.name, known.x, **options), kind, expect, clause)


@check(DROPPING, clauses=MATRIX_CLAUSES)
@over(
    space.can_be,
    **space.matrices(
        lambda run: space.RECTANGLES if run.has("empty-matrices") else space.RECTANGLES_WITH_SIDES
    ),
    rtol=keyword({"None": None, "small": 2.0**-20}),
)
def test_small_singular_values_are_dropped(run: Run, x: Array, kind: Kind, **options: Any) -> Case:
    # In a dense matrix, rounding leaves "zero" singular values too near the default.
    return _dropping(
        run, x, kind, {"rtol": 0.01} if kind == replace(space.KINDS["singular"], seed=kind.seed) else options
    )


@check(DROPPING, clauses=["rtol", "rtol-array", "default-rtol", "dtype"])
@over(space.can_be, **space.FOUR_SINGULAR_VALUES, rtol=space.TOLERANCES)
def test_tolerance(run: Run, x: Array, kind: Kind, **options: Any) -> Case:
    if isinstance(rtol := options.get("rtol"), tuple):
        cuts = Array(cycled(CUTS, rtol).astype(dt.real_of(x.dtype)))
        return _dropping(run, x, kind, {"rtol": cuts}, "rtol-array")
    return _dropping(run, x, kind, options, "default-rtol" if rtol is None else "rtol")


def _determinant(known: Factored) -> tuple[Data, Data]:
    """The determinant, and the scale of its error: its own, or if it is zero, that of the matrix."""
    size = known.spectrum.prod(-1)
    bound = known.spectrum.max(-1, initial=0) ** known.spectrum.shape[-1]
    return np.array(known.phase * size), np.array(size + (size == 0) * bound)


def _stays_in_range(shape: Shape, kind: Kind) -> bool:
    return shape[-1] <= 4 or not kind.is_scaled


@check("linalg.det", clauses=MATRIX_CLAUSES)
@over(space.can_be, _stays_in_range, **space.matrices(space.SQUARES))
def test_det(run: Run, x: Array, kind: Kind) -> Case:
    known, grades = general(kind, x), limits_for(x, kind, kind.condition(x.dtype))
    expect = near(*_determinant(known), grades) | typed(x.dtype, x.shape[:-2])
    return matrix_case(run, Call(run.api.name, known.x), kind, expect)


@check("linalg.slogdet", clauses=[*MATRIX_CLAUSES, "no-overflow"])
@over(
    space.can_be,
    **space.matrices(
        space.SQUARES, space.KINDS | {"small": Kind(size=2.0**-40), "large": Kind(size=2.0**40)}
    ),
)
def test_slogdet(run: Run, x: Array, kind: Kind) -> Case:
    known, grades = general(kind, x), limits_for(x, kind, kind.condition(x.dtype))
    logs = np.array([math.log(value) for value in known.spectrum.flat]).reshape(known.spectrum.shape)
    want, is_complex = np.array(logs.sum(-1)), dt.is_complex(x.dtype)
    expect = together(
        # The sign of a real determinant is exactly 1 or -1.
        near(known.phase if is_complex else known.phase.round(), is_complex, grades, "out[0]"),
        near(want, abs(want).clip(1), grades, "out[1]"),
        typed(x.dtype, want.shape, "out[0]") | named_tuple(run),
        typed(dt.real_of(x.dtype), want.shape, "out[1]"),
    )
    extreme = (abs(logs).sum(-1) > dt.max_exponent(x.dtype) / 2).any()
    return matrix_case(run, Call(run.api.name, known.x), kind, expect, "no-overflow" if extreme else None)


@check(
    "linalg.slogdet",
    clauses=["zero-real", "zero-complex", "gives-determinant"],
    skips={"zero-complex": "the library has no complex dtypes"},
)
@over(x=space.FEW_SQUARES, structure=choice(["permutation", "dense", "diagonal"], role="values"))
def test_slogdet_of_singular_matrices(run: Run, x: Array, structure: str) -> Case:
    known = general(kind := Kind(structure, "deficient"), x)
    want, scale = _determinant(known)
    limit = scale * limits_for(x, kind)["values"]
    expect: ByClause = {
        "gives-determinant": Obeys(residuals.is_determinant, ["out[0]", "out[1]"], want=want, limit=limit)
    }
    if (
        structure != "dense"
    ):  # with a row and a column of zeros, no rounding can hide that the determinant is zero
        expect["zero-complex" if dt.is_complex(x.dtype) else "zero-real"] = AllOf(
            Equals(np.zeros(want.shape, x.dtype), "out[0]", where=want == 0, signed_zeros=False),
            Equals(np.zeros(want.shape) - math.inf, "out[1]", where=want == 0),
        )
    return Case(Call(run.api.name, known.x), expect)
