"""LAPACK's routines in NumPy, as cuBLAS and cuSOLVER have them. Each overwrites its arrays."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .runtime import DeviceArray


def getrf(a: DeviceArray, pivots: DeviceArray) -> int:
    """LU with partial pivoting. Gives the number of the first zero pivot, or 0. Both count from 1."""
    for k in range(min(a.shape)):
        best = k + int(np.argmax(abs(a[k:, k].real) + abs(a[k:, k].imag)))
        pivots[k] = best + 1
        a[[k, best]] = a[[best, k]]
        if a[k, k]:
            a[k + 1 :, k] /= a[k, k]
            a[k + 1 :, k + 1 :] -= np.outer(a[k + 1 :, k], a[k, k + 1 :])
    return next((k + 1 for k, pivot in enumerate(a.diagonal()) if not pivot), 0)


def getrs(lu: DeviceArray, pivots: DeviceArray, b: DeviceArray, is_transposed: bool) -> None:
    order = np.arange(len(lu))
    for k, pivot in enumerate(pivots - 1):
        order[[k, pivot]] = order[[pivot, k]]
    lower, upper = np.tril(lu, -1) + np.eye(len(lu), dtype=lu.dtype), np.triu(lu)
    if is_transposed:
        b[order] = _backward(lower.T, _forward(upper.T, b))
    else:
        b[...] = _backward(upper, _forward(lower, b[order]))


def _forward(lower: DeviceArray, b: DeviceArray) -> DeviceArray:
    x = b.copy()
    for k in range(len(x)):
        x[k] = (x[k] - lower[k, :k] @ x[:k]) / lower[k, k]
    return x


def _backward(upper: DeviceArray, b: DeviceArray) -> DeviceArray:
    return _forward(upper[::-1, ::-1], b[::-1])[::-1]


def potrf(a: DeviceArray, is_upper: bool) -> int:
    """Cholesky. It reads and writes one triangle, and stops at a minor that is not positive."""
    lower = a.T if is_upper else a  # the transpose of U*U is L L* with L = U.T
    for k in range(len(a)):
        column = lower[k:, k] - lower[k:, :k] @ lower[k, :k].conj()
        column[0] = column[0].real
        lower[k:, k] = column / np.sqrt(column[0].real)
        if not column[0].real > 0:
            return k + 1
    return 0


def geqrf(a: DeviceArray, tau: DeviceArray) -> None:
    reflectors, tau[...] = np.linalg.qr(a, "raw")
    a[...] = reflectors.T


def orgqr(a: DeviceArray, tau: DeviceArray) -> None:
    """From the reflectors that `geqrf` has left, the first columns of Q."""
    q = np.eye(*a.shape, dtype=a.dtype)
    for k in reversed(range(len(tau))):
        v = np.concatenate([np.ones(1, a.dtype), a[k + 1 :, k]])
        q[k:] -= tau[k] * np.outer(v, v.conj() @ q[k:])
    a[...] = q


def svd(a: DeviceArray, is_full: bool) -> tuple[DeviceArray, ...]:
    return _or_nan(lambda x: np.linalg.svd(x, is_full), a)


def syev(a: DeviceArray, w: DeviceArray, is_upper: bool, wants_vectors: bool) -> None:
    w[...], vectors = _or_nan(lambda x: np.linalg.eigh(x, "U" if is_upper else "L"), a)
    if wants_vectors:
        a[...] = vectors


def geev(a: DeviceArray, w: DeviceArray, right: DeviceArray | None) -> None:
    """For a real matrix, a conjugate pair of vectors is stored as the first one's two parts."""
    w[...], vectors = _or_nan(np.linalg.eig, a)
    if right is not None:
        right[...] = vectors if a.dtype.kind == "c" else np.where(w.imag < 0, -vectors.imag, vectors.real)


def _or_nan(decompose: Callable[[DeviceArray], Any], a: DeviceArray) -> tuple[DeviceArray, ...]:
    """Where NumPy raises, a GPU has no way to."""
    try:
        return tuple(decompose(a))
    except np.linalg.LinAlgError:
        return tuple(np.full_like(part, np.nan) for part in decompose(np.zeros_like(a)))
