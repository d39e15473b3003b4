"""Matrices made from chosen factors, so that their condition and their answers are known."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from . import dtypes as dt
from .arrays import Array, Data, Shape
from .data import scattered, uniform

CONDITION = 4  # of the "spread" and "tied" spectra
_REFLECTIONS = 8


def _times(a: Data, b: Data) -> Data:
    """a * b with no fused multiply-add, whose use would make the bits depend on the processor."""
    return a * b.real + 1j * a * b.imag if b.dtype.kind == "c" else a * b


def _square(a: Data) -> Data:
    return np.array(a.real * a.real + a.imag * a.imag)


def _compose(left: Data, middle: Data, right: Data) -> Data:
    """left diag(middle) right^H."""
    return np.array(
        _times(_times(left, middle[..., None, :])[..., None, :], right.conj()[..., None, :, :]).sum(-1)
    )


@lru_cache(maxsize=512)
def _orthonormal(shape: Shape, dtype: str, seed: int, shift: int, dense: bool) -> tuple[Data, Data]:
    """Orthonormal columns and, if they are square, their determinant: a shifted identity, reflected."""
    *stack, rows, columns = shape
    phases = scattered(dtype, (*stack, 1, columns), seed)
    phases = phases * (1 / _square(phases) ** 0.5)
    q = (np.arange(rows)[:, None] == (np.arange(columns) + shift) % max(rows, 1)) * phases
    count = min(rows, _REFLECTIONS) if dense else 0
    normals = scattered(dtype, (count, *stack, rows, 1), seed + 1)
    for normal in normals * (2 / _square(normals).sum(-2, keepdims=True)) ** 0.5:
        q = q - _times(normal, _times(q, normal.conj()).sum(-2, keepdims=True))
    return q, phases.prod((-2, -1)) * (-1) ** (count + shift * max(rows - 1, 0))


@dataclass(frozen=True, eq=False)
class Known:
    """x = left diag(spectrum) right^H, up to its rounding. `phase` is that of a square x's determinant."""

    x: Array
    left: Data
    spectrum: Data
    right: Data
    phase: Data

    def inverse(self, kept: Data | bool = True) -> Data:
        """The pseudo-inverse, from the singular values that are `kept`."""
        return _compose(self.right, kept / (self.spectrum + (self.spectrum == 0)), self.left)


@dataclass(frozen=True)
class Matrices:
    """A stack of matrices that still lacks its dtype. Each has a size of its own, from 1 to 4 times `size`.

    The singular values are "spread" evenly, "tied" in pairs, "ill" conditioned, "deficient" (each matrix has
    another rank) or "marginal" (one lies above max(M, N) * eps and one below, by a factor of 4).
    Or they are "graded" over nearly all the precision, which only suits a matrix that is not `dense`.
    Each matrix of the stack is `step` times the size of the one before.
    A matrix that is not `dense` has one element in each row and column, off the diagonal where it can be.
    """

    shape: Shape
    spectrum: str = "spread"
    layout: str = "plain"
    seed: int = 0
    dense: bool = True
    size: float = 1.0
    step: float = 1.0
    symmetry: str | None = None  # "hermitian" or "symmetric", and then not definite

    @property
    def side(self) -> int:
        return max(self.shape[-2:])

    def condition(self, dtype: str) -> float:
        return 2.0 ** (dt.precision(dtype) // 3) if self.spectrum == "ill" else CONDITION

    def _singular_values(self, dtype: str) -> Data:
        stack, k = self.shape[:-2], min(self.shape[-2:])
        count, place, last = math.prod(stack), np.arange(k), max(k - 1, 1)
        values = 1 - (place - place % 2 * (self.spectrum == "tied")) / last * (1 - 1 / CONDITION)
        if self.spectrum == "ill":
            values = 1 / (1 << place * (dt.precision(dtype) // 3) // last)
        elif self.spectrum == "graded":
            values = 1 / (1 << place * (dt.precision(dtype) - 6) // last)
        elif self.spectrum == "marginal":
            values[-2:] = [factor * self.side * dt.eps(dtype) for factor in (4, 1 / 4)]
        elif self.spectrum == "deficient":
            values = values * (place < (k - 1 - np.arange(count)[:, None]) % (k + 1))
        sizes = self.size * (1 + 3 * uniform(count, self.seed + 4)) * self.step ** np.arange(count)
        return np.array(values * sizes[:, None]).reshape(*stack, k)

    def _factors(self, dtype: str) -> list[Data]:
        *stack, rows, columns = self.shape
        wide, k = "complex128" if dt.is_complex(dtype) else "float64", min(rows, columns)
        left, left_phase = _orthonormal((*stack, rows, k), wide, self.seed, 1, self.dense)
        right, right_phase = _orthonormal((*stack, columns, k), wide, self.seed + 2, 0, self.dense)
        if self.symmetry:
            signs = _alternating(np.ones(k))
            right, right_phase = (self._mirrored(part).conj() for part in (left, left_phase))
            right, right_phase = right * signs, right_phase * signs.prod()
        factors = [left, self._singular_values(dtype), right, np.array(left_phase * right_phase.conj())]
        return [f[:1].repeat(len(f), 0) for f in factors] if self.layout == "broadcast" else factors

    def _mirrored(self, data: Data) -> Data:
        """What the symmetry puts opposite these elements."""
        return data.conj() if self.symmetry == "hermitian" else data

    def _rounded(self, data: Data, dtype: str) -> Array:
        return Array((data if dt.is_complex(dtype) else data.real).astype(dtype, order="C")).viewed(
            self.layout
        )


@lru_cache(maxsize=1024)
def general(matrices: Matrices, dtype: str) -> Known:
    left, spectrum, right, phase = matrices._factors(dtype)
    data = _compose(left, spectrum, right)
    if matrices.symmetry:
        data = (data + matrices._mirrored(data.swapaxes(-1, -2))) * 0.5
    return Known(matrices._rounded(data, dtype), left, spectrum, right, phase)


def _alternating(values: Data) -> Data:
    return np.array(values * (1 - 2 * (np.arange(values.shape[-1]) % 3 == 1)))


@lru_cache(maxsize=512)
def hermitian(matrices: Matrices, dtype: str, definite: bool = False) -> tuple[Array, Data]:
    """Exactly Hermitian matrices, and their eigenvalues."""
    known = general(matrices, dtype)
    values = known.spectrum if definite else _alternating(known.spectrum)
    data = _compose(known.left, values, known.left)
    return matrices._rounded((data + data.conj().swapaxes(-1, -2)) * 0.5, dtype), values


@lru_cache(maxsize=512)
def diagonalisable(matrices: Matrices, dtype: str, kind: str) -> tuple[Array, Data]:
    """Matrices that are not Hermitian, and their eigenvalues.

    Those of `kind` "real" are all real. The others include a complex pair, and "normal" ones have
    orthogonal eigenvectors.
    """
    known = general(matrices, dtype)
    values, vectors = _alternating(known.spectrum).astype("complex128"), known.left
    duals = vectors
    if kind != "normal":
        stretch = 1 + np.arange(matrices.side) % 3
        vectors, duals = (_compose(known.left, scale, known.right) for scale in (stretch * 1.0, 1 / stretch))
    if kind != "real" and dt.is_complex(dtype):
        values = _times(values, np.array(0.6 + 0.8j))
    elif kind != "real" and matrices.side > 1:
        values[..., :2] = values[..., :1] + values[..., 1:2] * np.array([1j, -1j])
        vectors, duals = _conjugate_pair(vectors), _conjugate_pair(duals)
    return matrices._rounded(_compose(vectors, values, duals), dtype), values


def _conjugate_pair(vectors: Data) -> Data:
    """Turn the first two real columns, u and v, into (u + iv) / sqrt(2) and its conjugate."""
    paired = vectors.astype("complex128")
    paired[..., :2] = (vectors[..., :1] + vectors[..., 1:2] * np.array([1j, -1j])) * math.sqrt(0.5)
    return paired
