"""Inverses and what depends on them: `inv`, `solve`, `matrix_power`, `pinv`, ranks and determinants."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from ..api import AllOf, Array, Call, Case, Equals, HasDtype, HasShape, Near, Obeys, Run, check, grid
from ..cases import dtypes as dt
from ..cases.arrays import Data, Shape
from ..cases.data import cycled, scattered
from ..cases.matrices import Known, Matrices, general
from ..oracle import residuals
from ..oracle.products import identity, largest, product
from ..spaces.sweeps import Parameters
from .matrix_sweeps import (
    MATRIX_CLAUSES,
    RECTANGLES,
    SQUARE,
    SQUARES,
    TALL,
    entry,
    limits_for,
    named_tuple,
    survey_matrices,
)
from .numerics import Expect, Options, near, obeying, survey, together, typed
from .sparing import leading, spread

# No threshold, whether fixed or taken from the whole stack, suits all of these.
UNLIKE = Matrices((3, 4, 4), step=2.0**-28)


def _near_matrices(want: Data, matrices: Matrices, dtype: str, steps: int = 1) -> Expect:
    grades = limits_for(matrices, dtype, steps * matrices.condition(dtype))
    return near(want if dt.is_complex(dtype) else want.real, largest(want), grades) | typed(dtype, want.shape)


@check("linalg.inv", clauses=MATRIX_CLAUSES)
def test_inv(run: Run) -> None:
    def case(dtype: str, matrices: Matrices, options: Options) -> Case:
        known = general(matrices, dtype)
        return Case(Call(run.api.name, known.x), _near_matrices(known.inverse(), matrices, dtype))

    scaled = [entry(UNLIKE), entry(replace(SQUARE, spectrum="graded", dense=False))]
    # Twice each, so that they meet every dtype.
    survey_matrices(run, case, SQUARES, more=[] if run.lean else [e for e in scaled for _ in range(2)])


@check("linalg.solve", clauses=[*MATRIX_CLAUSES, "broadcasting"])
def test_solve(run: Run) -> None:
    def mixed(
        pair: tuple[str, str], matrices: Matrices, options: Options, ordinate: Shape | None = None
    ) -> Case:
        a, dtype = general(matrices, pair[0]).x, run.spec.promote(*pair)
        assert dtype
        ordinate = (*a.shape[:-1], options["columns"]) if ordinate is None else ordinate
        b = Array(scattered(pair[1], ordinate, matrices.seed)).viewed(matrices.layout)
        stack = (np.zeros(a.shape[:-2]) + np.zeros(ordinate[:-2])).shape
        expect = obeying(residuals.solves, ["out"], limits_for(matrices, dtype), a=a.data, b=b.data)
        return Case(Call(run.api.name, a, b), expect | typed(dtype, (*stack, *ordinate[-2:])), pair)

    def case(dtype: str, **parameters: Any) -> Case:
        return mixed((dtype, dtype), **parameters)

    # The second could be misread as a stack of vectors.
    broadcast = [((3, 3, 3), (3,)), ((3, 3, 3), (3, 3)), ((3, 3), (2, 3, 2)), ((2, 1, 3, 3), (4, 3, 1))]
    more = [
        entry((3, 3), ordinate=(3,)),
        entry((3, 3), "empty-matrices", ordinate=(3, 0)),
        *(entry(a, "broadcasting", ordinate=b) for a, b in broadcast),
    ]
    survey_matrices(run, case, SQUARES, [{"columns": columns} for columns in (2, 1, 4)], more)
    if pairs := [(a, b) for a, b in run.dtype_pairs() if a != b]:
        survey(run, mixed, spread(run, pairs, 2), [entry(SQUARE, options={"columns": 2})])


@check("linalg.matrix_power", clauses=MATRIX_CLAUSES)
def test_matrix_power(run: Run) -> None:
    def case(dtype: str, matrices: Matrices, options: Options) -> Case:
        n = options["n"]
        if matrices.spectrum in ("deficient", "ill") or matrices.size != 1:
            n = min(abs(n), 2)  # no inverse is needed, and nothing overflows
        known = general(matrices, dtype)
        base = known.inverse() if n < 0 else known.x.data
        want = np.zeros(base.shape) + identity(*base.shape[-2:])
        for _ in range(abs(n)):
            want = product(want, base)
        return Case(Call(run.api.name, known.x, n), _near_matrices(want, matrices, dtype, abs(n) or 1))

    powers = leading(run, (3, -1, 0, 1, -2, 6, 2, 4, -5, 11), 6)
    singular = entry(replace(SQUARE, spectrum="deficient"), "rank-deficient", options={"n": 0})
    survey_matrices(run, case, SQUARES, [{"n": n} for n in powers], [singular])


# Between the singular values of TALL, which are 1, 3/4, 1/2 and 1/4 of the largest.
CUTS = np.array([0.625, 0.125, 0.875, 0.375, 0.625])
MARGINAL = [Matrices(shape, "marginal", dense=False) for shape in [(2, 40, 3), (3, 40)]]
TOLERANCES: list[Parameters] = [
    *(entry(TALL, "rtol", options={"rtol": rtol}) for rtol in (0.625, 0.375)),
    entry(MARGINAL[0], "rtol", options={"rtol": 0.0}),
    entry(TALL, "rtol-array", options={"rtol": (2, 3)}),
    entry(MARGINAL[0], "default-rtol", options={}),
    # A lean run stops here.
    *(entry(UNLIKE, "default-rtol", options=options) for options in ({}, {"rtol": None})),
    entry(UNLIKE, "rtol", options={"rtol": 0.625}),
    *(entry(TALL, "rtol-array", options={"rtol": shape}) for shape in [(), (2, 1), (3,)]),
    *(entry(MARGINAL[1], "default-rtol", options=options) for options in ({}, {"rtol": None})),
]


def _rank_expected(run: Run, known: Known, kept: Data) -> Expect:
    dtypes = (run.default_dtype("integral"), *[known.x.dtype] * run.api.facts["may_be_floating"])
    return {"values": Equals(kept.sum(-1)), "dtype": HasDtype(dtypes), "shape": HasShape(kept.shape[:-1])}


@check(["linalg.pinv", "linalg.matrix_rank"], clauses=[*MATRIX_CLAUSES, "rtol", "rtol-array", "default-rtol"])
def test_small_singular_values_are_dropped(run: Run) -> None:
    def case(dtype: str, matrices: Matrices, options: Options) -> Case:
        known, rtol = general(matrices, dtype), options.get("rtol")
        if matrices.spectrum == "deficient" and matrices.dense:
            rtol = 0.01  # rounding leaves "zero" singular values too near the default
            options = {"rtol": rtol}
        elif isinstance(rtol, tuple):
            rtol = cycled(CUTS, rtol)
            options = {"rtol": Array(rtol.astype(dt.real_of(dtype)))}
        cut = np.array(matrices.side * dt.eps(dtype) if rtol is None else rtol)[..., None]
        kept = known.spectrum > cut * known.spectrum[..., :1]
        call = Call(run.api.name, known.x, **options)
        if run.api.name == "linalg.matrix_rank":
            return Case(call, _rank_expected(run, known, kept))
        want = known.inverse(kept)
        expect = _near_matrices(want, matrices, dtype)
        if matrices.spectrum == "marginal":  # ill-conditioned, so only what was dropped is judged
            expect["values"] = Near(want, largest(want) / 4)
        return Case(call, expect)

    exact = entry(replace(TALL, spectrum="deficient", dense=False), "rank-deficient")
    survey_matrices(
        run,
        case,
        RECTANGLES,
        [{}, {"rtol": None}, {"rtol": 2.0**-20}],
        [exact, *leading(run, TOLERANCES, 5)],
    )


def _determinant(known: Known) -> tuple[Data, Data]:
    """The determinant, and the scale of its error: its own, or if it is zero, that of the matrix."""
    size = known.spectrum.prod(-1)
    bound = known.spectrum.max(-1, initial=0) ** known.spectrum.shape[-1]
    return np.array(known.phase * size), np.array(size + (size == 0) * bound)


@check("linalg.det", clauses=MATRIX_CLAUSES)
def test_det(run: Run) -> None:
    def case(dtype: str, matrices: Matrices, options: Options) -> Case:
        known = general(matrices, dtype)
        want, scale = _determinant(known)
        grades = limits_for(matrices, dtype, matrices.condition(dtype))
        return Case(Call(run.api.name, known.x), near(want, scale, grades) | typed(dtype, want.shape))

    survey_matrices(run, case, SQUARES, more=[entry((2, 3, 2, 2))])


@check("linalg.slogdet", clauses=[*MATRIX_CLAUSES, "no-overflow"])
def test_slogdet(run: Run) -> None:
    def case(dtype: str, matrices: Matrices, options: Options) -> Case:
        known, stack = general(matrices, dtype), matrices.shape[:-2]
        logs = np.array([math.log(value) for value in known.spectrum.flat]).reshape(known.spectrum.shape)
        want, grades = np.array(logs.sum(-1)), limits_for(matrices, dtype, matrices.condition(dtype))
        # The sign of a real determinant is exactly 1 or -1.
        sign = known.phase if dt.is_complex(dtype) else known.phase.round()
        expect = together(
            near(sign, dt.is_complex(dtype), grades, "out[0]"),
            near(want, abs(want).clip(1), grades, "out[1]"),
            typed(dtype, stack, "out[0]"),
            typed(dt.real_of(dtype), stack, "out[1]"),
        )
        return Case(Call(run.api.name, known.x), expect | named_tuple(run))

    extreme = [entry(Matrices((33, 33), size=size), "no-overflow") for size in (2.0**40, 2.0**-40)]
    survey_matrices(run, case, SQUARES, more=extreme)


@check("linalg.slogdet", clauses=["zero-real", "zero-complex", "gives-determinant"])
def test_slogdet_of_singular_matrices(run: Run) -> None:
    def case(dtype: str, dense: bool) -> Case:
        matrices = replace(SQUARE, spectrum="deficient", dense=dense)
        known = general(matrices, dtype)
        want, scale = _determinant(known)
        limit = scale * limits_for(matrices, dtype)["values"]
        expect: Expect = {
            "gives-determinant": Obeys(residuals.is_determinant, ["out[0]", "out[1]"], want=want, limit=limit)
        }
        if not dense:  # with a row and a column of zeros, no rounding can hide that the determinant is zero
            expect["zero-complex" if dt.is_complex(dtype) else "zero-real"] = AllOf(
                Equals(np.zeros(want.shape, dtype), "out[0]", where=want == 0, signed_zeros=False),
                Equals(np.zeros(want.shape) - math.inf, "out[1]", where=want == 0),
            )
        return Case(Call(run.api.name, known.x), expect)

    run.skip("the library has no complex dtypes", "zero-complex")
    run.explore(case, run.dtypes(), grid(dense=[False, True]))
