"""Cholesky, QR, singular value and eigenvalue decompositions, judged by the identities that define them."""

from dataclasses import replace

from ..api import Call, Case, Obeys, Run, check
from ..cases import dtypes as dt
from ..cases.matrices import CONDITION, Matrices, diagonalisable, general, hermitian
from ..oracle import residuals
from .matrix_sweeps import (
    MATRIX_CLAUSES,
    RECTANGLES,
    SQUARE,
    SQUARES,
    TALLS,
    WIDE,
    entry,
    limits_for,
    named_tuple,
    survey_matrices,
)
from .numerics import Expect, Options, near, obeying, together, typed

FIRST, SECOND, THIRD = "out[0]", "out[1]", "out[2]"


@check("linalg.cholesky", clauses=[*MATRIX_CLAUSES, "positive-diagonal"])
def test_cholesky(run: Run) -> None:
    def case(dtype: str, matrices: Matrices, options: Options) -> Case:
        x, _ = hermitian(matrices, dtype, definite=True)
        upper = options.get("upper", False)
        expect = obeying(residuals.is_cholesky, ["out"], limits_for(matrices, dtype), a=x.data, upper=upper)
        expect["positive-diagonal"] = Obeys(residuals.has_positive_diagonal)
        return Case(Call(run.api.name, x, **options), expect | typed(dtype, x.shape))

    survey_matrices(run, case, SQUARES, [{}, {"upper": True}, {"upper": False}])


@check("linalg.qr", clauses=[*MATRIX_CLAUSES, "real-diagonal", "wide"])
def test_qr(run: Run) -> None:
    def case(dtype: str, matrices: Matrices, options: Options) -> Case:
        x, grades = general(matrices, dtype).x, limits_for(matrices, dtype)
        *stack, rows, columns = x.shape
        inner = rows if options.get("mode") == "complete" else min(rows, columns)
        expect = together(
            obeying(residuals.is_qr, [FIRST, SECOND], grades, a=x.data),
            typed(dtype, (*stack, rows, inner), FIRST),
            typed(dtype, (*stack, inner, columns), SECOND),
        )
        expect["real-diagonal"] = Obeys(residuals.has_real_diagonal, SECOND, limit=grades["values"])
        return Case(Call(run.api.name, x, **options), expect | named_tuple(run))

    modes: list[Options] = [{}, {"mode": "complete"}, {"mode": "reduced"}]
    more = [entry(WIDE, "wide", options=mode) for mode in modes[:2]]
    more += [] if run.lean else [entry((19, 3), options=modes[1])]
    survey_matrices(run, case, TALLS, modes, more)


def _singular_values(matrices: Matrices, dtype: str, of: str) -> list[Expect]:
    want = general(matrices, dtype).spectrum
    return [
        near(want, want[..., :1], limits_for(matrices, dtype), of),
        {"values": Obeys(residuals.descends, of)},
        typed(dt.real_of(dtype), want.shape, of),
    ]


@check("linalg.svd", clauses=MATRIX_CLAUSES)
def test_svd(run: Run) -> None:
    def case(dtype: str, matrices: Matrices, options: Options) -> Case:
        x = general(matrices, dtype).x
        *stack, rows, columns = x.shape
        left, right = (rows, columns) if options.get("full_matrices", True) else (min(rows, columns),) * 2
        expect = together(
            *_singular_values(matrices, dtype, SECOND),
            obeying(residuals.is_svd, [FIRST, SECOND, THIRD], limits_for(matrices, dtype), a=x.data),
            typed(dtype, (*stack, rows, left), FIRST),
            typed(dtype, (*stack, right, columns), THIRD),
        )
        return Case(Call(run.api.name, x, **options), expect | named_tuple(run))

    modes: list[Options] = [{}, {"full_matrices": False}, {"full_matrices": True}]
    survey_matrices(run, case, RECTANGLES, modes, [entry(WIDE, options=mode) for mode in modes[:2]])


@check("linalg.svdvals", clauses=MATRIX_CLAUSES)
def test_svdvals(run: Run) -> None:
    def case(dtype: str, matrices: Matrices, options: Options) -> Case:
        call = Call(run.api.name, general(matrices, dtype).x)
        return Case(call, together(*_singular_values(matrices, dtype, "out")))

    survey_matrices(run, case, RECTANGLES)


@check(
    ["linalg.eigh", "linalg.eigvalsh", "linalg.eig", "linalg.eigvals"],
    clauses=[*MATRIX_CLAUSES, "orthogonal"],
)
def test_eigenvalues(run: Run) -> None:
    is_hermitian, has_vectors = run.api.name.endswith("h"), run.has("fields")

    def case(dtype: str, matrices: Matrices, options: Options, kind: str = "complex") -> Case:
        x, want = hermitian(matrices, dtype) if is_hermitian else diagonalisable(matrices, dtype, kind)
        grades = limits_for(matrices, dtype, 1 if is_hermitian else CONDITION)
        of = FIRST if has_vectors else "out"
        parts = [
            obeying(residuals.are_eigenvalues, [of], grades, want=want),
            typed(dt.real_of(dtype) if is_hermitian else dt.complex_of(dtype), want.shape, of),
        ]
        if has_vectors:
            unitary = obeying(residuals.is_unitary, [SECOND], grades)
            parts += [
                obeying(residuals.are_eigenvectors, [FIRST, SECOND], grades, a=x.data),
                unitary if is_hermitian else {"orthogonal": unitary["values"]} if kind == "normal" else {},
                typed(dtype if is_hermitian else dt.complex_of(dtype), x.shape, SECOND),
                named_tuple(run),
            ]
        return Case(Call(run.api.name, x), together(*parts))

    kinds = [entry(SQUARE, kind="real"), entry(replace(SQUARE, seed=1), kind="normal")]
    # Twice each, so that they meet both precisions.
    survey_matrices(run, case, SQUARES, more=[] if is_hermitian else [k for k in kinds for _ in range(2)])
