"""Cholesky, QR, singular value and eigenvalue decompositions, judged by the identities that define them."""

from typing import Any

from ..api import Array, Call, Case, Obeys, Run, check, dt, flag, keyword, over
from ..inputs.arrays import Data
from ..inputs.matrices import CONDITION, Factored, Kind, diagonalisable, general, hermitian
from ..oracle import residuals
from ..spaces import matrices as space
from .matrix_sweeps import MATRIX_CLAUSES, limits_for, matrix_case, named_tuple
from .numerics import ByClause, near, obeying, together, typed

FIRST, SECOND, THIRD = "out[0]", "out[1]", "out[2]"


@check("linalg.cholesky", clauses=[*MATRIX_CLAUSES, "positive-diagonal"])
@over(space.can_be, **space.matrices(space.SQUARES, space.HERMITIAN_KINDS), upper=flag())
def test_cholesky(run: Run, x: Array, kind: Kind, **options: Any) -> Case:
    x, upper = hermitian(kind, x, definite=True)[0], options.get("upper", False)
    expect = obeying(residuals.is_cholesky, ["out"], limits_for(x, kind), a=x.data, upper=upper)
    expect["positive-diagonal"] = Obeys(residuals.has_positive_diagonal)
    return matrix_case(run, Call(run.api.name, x, **options), kind, expect | typed(x.dtype, x.shape))


@check("linalg.qr", clauses=[*MATRIX_CLAUSES, "real-diagonal", "wide"])
@over(
    space.can_be, **space.matrices(space.RECTANGLES.without("no rows")), mode=keyword(["complete", "reduced"])
)
def test_qr(run: Run, x: Array, kind: Kind, **options: Any) -> Case:
    x, grades, (*stack, rows, columns) = general(kind, x).x, limits_for(x, kind), x.shape
    inner = rows if options.get("mode") == "complete" else min(rows, columns)
    expect = named_tuple(run) | {
        "real-diagonal": Obeys(residuals.has_real_diagonal, SECOND, limit=grades["values"])
    }
    factors = together(
        obeying(residuals.is_qr, [FIRST, SECOND], grades, a=x.data),
        typed(x.dtype, (*stack, rows, inner), FIRST),
        typed(x.dtype, (*stack, inner, columns), SECOND),
    )
    return matrix_case(
        run, Call(run.api.name, x, **options), kind, factors | expect, "wide" if rows < columns else None
    )


def _singular_values(known: Factored, kind: Kind, of: str) -> ByClause:
    return together(
        near(known.spectrum, known.spectrum[..., :1], limits_for(known.x, kind), of),
        {"values": Obeys(residuals.descends, of)},
        typed(dt.real_of(known.x.dtype), known.spectrum.shape, of),
    )


@check("linalg.svd", clauses=MATRIX_CLAUSES)
@over(space.can_be, **space.matrices(space.RECTANGLES), full_matrices=flag())
def test_svd(run: Run, x: Array, kind: Kind, **options: Any) -> Case:
    known, (*stack, rows, columns) = general(kind, x), x.shape
    left, right = (rows, columns) if options.get("full_matrices", True) else (min(rows, columns),) * 2
    expect = together(
        _singular_values(known, kind, SECOND),
        obeying(residuals.is_svd, [FIRST, SECOND, THIRD], limits_for(x, kind), a=known.x.data),
        typed(x.dtype, (*stack, rows, left), FIRST),
        typed(x.dtype, (*stack, right, columns), THIRD),
    )
    return matrix_case(run, Call(run.api.name, known.x, **options), kind, expect | named_tuple(run))


@check("linalg.svdvals", clauses=MATRIX_CLAUSES)
@over(space.can_be, **space.matrices(space.RECTANGLES))
def test_svdvals(run: Run, x: Array, kind: Kind) -> Case:
    known = general(kind, x)
    return matrix_case(run, Call(run.api.name, known.x), kind, _singular_values(known, kind, "out"))


def _eigen(run: Run, x: Array, want: Data, kind: Kind, is_hermitian: bool) -> Case:
    grades, of = limits_for(x, kind, 1 if is_hermitian else CONDITION), FIRST if run.has("fields") else "out"
    dtypes = (dt.real_of(x.dtype), x.dtype) if is_hermitian else (dt.complex_of(x.dtype),) * 2
    parts = [obeying(residuals.are_eigenvalues, [of], grades, want=want), typed(dtypes[0], want.shape, of)]
    if run.has("fields"):
        unitary = obeying(residuals.is_unitary, [SECOND], grades)
        parts += [
            obeying(residuals.are_eigenvectors, [FIRST, SECOND], grades, a=x.data),
            unitary
            if is_hermitian
            else {"orthogonal": unitary["values"]}
            if kind.structure == "normal"
            else {},
            typed(dtypes[1], x.shape, SECOND) | named_tuple(run),
        ]
    return matrix_case(run, Call(run.api.name, x), kind, together(*parts))


@check(["linalg.eig", "linalg.eigvals"], clauses=[*MATRIX_CLAUSES, "orthogonal"])
@over(space.can_be, **space.matrices(space.SQUARES, space.DIAGONALISABLE_KINDS), spectrum=space.SPECTRUM)
def test_eigenvalues(run: Run, x: Array, kind: Kind) -> Case:
    return _eigen(run, *diagonalisable(kind, x), kind, is_hermitian=False)


@check(["linalg.eigh", "linalg.eigvalsh"], clauses=MATRIX_CLAUSES)
@over(space.can_be, **space.matrices(space.SQUARES, space.HERMITIAN_KINDS))
def test_hermitian_eigenvalues(run: Run, x: Array, kind: Kind) -> Case:
    return _eigen(run, *hermitian(kind, x), kind, is_hermitian=True)
