"""Rules for answers that are not unique. Reproducers carry them, so they are short."""

from typing import Any

import numpy as np

from .products import adjoint, identity, largest, product


def beyond(what: str, error: Any, limit: Any) -> str | None:
    wrong = ~(abs(error) <= limit)
    if not wrong.any():
        return None
    size, bound = abs(error)[wrong][0], np.broadcast_to(limit, wrong.shape)[wrong][0]
    return f"{what} should be zero, and has an element of size {size:.3g}, where {bound:.2g} is allowed"


def not_orthonormal(what: str, q: Any, limit: float) -> str | None:
    return beyond(f"{what} - I", product(adjoint(q), q) - identity(q.shape[-1], q.shape[-1]), limit)


def below_diagonal(r: Any) -> Any:
    return r * (np.arange(r.shape[-2])[:, None] > np.arange(r.shape[-1]))


def is_cholesky(factor: Any, a: Any, upper: bool, limit: float) -> str | None:
    u = factor if upper else adjoint(factor)
    triangle = f"the factor {'below' if upper else 'above'} its diagonal"
    return beyond(triangle, below_diagonal(u), limit * largest(u)) or beyond(
        "U^H @ U - x" if upper else "L @ L^H - x", product(adjoint(u), u) - a, limit * largest(a)
    )


def has_positive_diagonal(factor: Any) -> str | None:
    return None if (factor.diagonal(0, -2, -1).real > 0).all() else "the diagonal is not positive"


def is_qr(q: Any, r: Any, a: Any, limit: float) -> str | None:
    return (
        beyond("R below its diagonal", below_diagonal(r), limit * largest(a))
        or not_orthonormal("Q^H @ Q", q, limit)
        or beyond("Q @ R - x", product(q, r) - a, limit * largest(a))
    )


def has_real_diagonal(r: Any, limit: float) -> str | None:
    return beyond(
        "the imaginary part of R's diagonal", r.diagonal(0, -2, -1).imag, limit * largest(r)[..., 0]
    )


def descends(s: Any) -> str | None:
    ordered = (s[..., :-1] >= s[..., 1:]).all() and (s >= 0).all()
    return None if ordered else "the singular values are negative or not in descending order"


def is_svd(u: Any, s: Any, vh: Any, a: Any, limit: float) -> str | None:
    k = s.shape[-1]
    return (
        not_orthonormal("U^H @ U", u, limit)
        or not_orthonormal("Vh @ Vh^H", adjoint(vh), limit)
        or beyond(
            "U @ diag(S) @ Vh - x",
            product(u[..., :k] * s[..., None, :], vh[..., :k, :]) - a,
            limit * largest(a),
        )
    )


def are_eigenvalues(got: Any, want: Any, limit: float) -> str | None:
    """In any order, each as often as it is repeated."""
    wanted = want[..., None]
    found = abs(got[..., None, :] - wanted) <= limit * largest(wanted)
    missing = found.sum(-1) < (want[..., None, :] == wanted).sum(-1)
    return (
        f"the eigenvalue {want[missing][0]} is missing from {got[missing.any(-1)][0]}"
        if missing.any()
        else None
    )


def are_eigenvectors(values: Any, vectors: Any, a: Any, limit: float) -> str | None:
    v = vectors / (abs(vectors) ** 2).sum(-2, keepdims=True) ** 0.5
    return beyond(
        "x @ v - w * v, for an eigenvalue w and its unit vector v,",
        product(a, v) - v * values[..., None, :],
        limit * largest(a),
    )


def is_unitary(vectors: Any, limit: float) -> str | None:
    return not_orthonormal("V^H @ V", vectors, limit)


def solves(x: Any, a: Any, b: Any, limit: float) -> str | None:
    x, b = (x[..., None], b[:, None]) if b.ndim == 1 else (x, b)
    return beyond("x1 @ out - x2", product(a, x) - b, limit * largest(a) * largest(x))


def is_determinant(sign: Any, logarithm: Any, want: Any, limit: Any) -> str | None:
    return beyond("sign * exp(logabsdet) - det(x)", np.array(sign * np.e**logarithm - want), limit)
