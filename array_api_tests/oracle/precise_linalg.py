"""Linear algebra on one small matrix of MPFR or MPC numbers.

There are bits to spare, so the shortest algorithm serves where a stable one would be needed otherwise.
"""

import math
from typing import Any

import gmpy2
import numpy as np

from ..inputs.arrays import Data
from .products import adjoint, identity, product


def _characteristic(a: Data) -> tuple[list[Any], list[Data]]:
    """The coefficients of det(z - a) and of the adjugate of z - a, highest first (Faddeev and LeVerrier)."""
    unit = identity(*a.shape)
    scalars, matrices = [gmpy2.mpfr(1)], [unit]
    for k in range(1, len(a) + 1):
        step = product(a, matrices[-1])
        scalars.append(-sum(step[i, i] for i in range(len(a))) / k)
        matrices.append(step + unit.astype(object) * scalars[-1])
    return scalars, matrices[:-1]


def _polynomial(coefficients: list[Any], z: Any) -> Any:
    total = coefficients[0]
    for each in coefficients[1:]:
        total = total * z + each
    return total


def _roots(coefficients: list[Any]) -> list[Any]:
    """By the method of Durand and Kerner, in the order of their real parts. They have to be simple."""
    radius = max(abs(each) ** (1 / k) for k, each in enumerate(coefficients) if k)
    roots = [radius * gmpy2.mpc(0.4, 0.9) ** k for k in range(len(coefficients) - 1)]
    for _ in range(200):
        before = list(roots)
        for i, z in enumerate(roots):
            roots[i] -= _polynomial(coefficients, z) / math.prod(z - w for w in roots if w is not z)
        # A step doubles the correct bits.
        if max(abs(z - w) for z, w in zip(roots, before, strict=True)) < radius * 2.0**-90:
            break
    return sorted(roots, key=lambda z: z.real + z.imag / 64)  # a conjugate pair keeps its order


def length(vector: Data) -> Any:
    return gmpy2.sqrt(sum(abs(each) ** 2 for each in vector))


def det(a: Data) -> Any:
    return _characteristic(a)[0][-1] * (-1) ** len(a)


def slogdet(a: Data) -> tuple[Any, Any]:
    determinant = det(a)
    return determinant / abs(determinant), gmpy2.log(abs(determinant))


def inv(a: Data) -> Any:
    scalars, matrices = _characteristic(a)
    return matrices[-1] / -scalars[-1]


def pinv(a: Data) -> Any:
    """Of a matrix of full rank."""
    if a.shape[0] < a.shape[1]:
        return adjoint(pinv(adjoint(a)))
    return product(inv(product(adjoint(a), a)), adjoint(a))


def matrix_power(a: Data, n: int) -> Any:
    if n < 0:
        return matrix_power(inv(a), -n)
    return product(a, matrix_power(a, n - 1)) if n else identity(*a.shape)


def eigvals(a: Data) -> Data:
    return np.array(_roots(_characteristic(a)[0]), object)


def eig(a: Data) -> tuple[Data, Data]:
    scalars, matrices = _characteristic(a)
    roots = _roots(scalars)
    # At an eigenvalue, every column of the adjugate is a multiple of its eigenvector.
    mixed = [(each * 1.5 ** np.arange(len(a))).sum(1).astype(object) for each in matrices]
    vectors = [_polynomial(mixed, z) for z in roots]
    return np.array(roots, object), np.array([each / length(each) for each in vectors]).T


def svdvals(a: Data) -> Data:
    gram = product(a, adjoint(a)) if a.shape[0] < a.shape[1] else product(adjoint(a), a)
    return np.array([gmpy2.sqrt(abs(z)) for z in eigvals(gram)[::-1]], object)


def svd(a: Data) -> tuple[Data, Data, Data]:
    """The reduced one."""
    if a.shape[0] < a.shape[1]:
        u, s, vh = svd(adjoint(a))
        return adjoint(vh), s, adjoint(u)
    squares, v = (each[..., ::-1] for each in eig(product(adjoint(a), a)))
    s = np.array([gmpy2.sqrt(z.real) for z in squares], object)
    return product(a, v) / s, s, adjoint(v)


def cholesky(a: Data, upper: bool = False) -> Any:
    low = a * 0
    for i in range(len(a)):
        for j in range(i + 1):
            rest = a[i, j] - sum(low[i, :j] * low[j, :j].conj())
            low[i, j] = gmpy2.sqrt(rest.real) if i == j else rest / low[j, j]
    return adjoint(low) if upper else low


def qr(a: Data) -> tuple[Data, Data]:
    """The reduced one, with a positive diagonal."""
    leading = a[:, : min(a.shape)]
    q = product(leading, inv(cholesky(product(adjoint(leading), leading), upper=True)))
    r = product(adjoint(q), a)
    return q, r * (np.arange(len(r))[:, None] <= np.arange(r.shape[1]))
