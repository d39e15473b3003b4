"""Matrices made from chosen factors, so that their condition and their answers are known."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from . import dtypes as dt
from .arrays import Array, Data, Shape
from .data import scattered, uniform

CONDITION = 4  # of the "spread" and "tied" spectra
_DOMINANCE = 8
_REFLECTIONS = 8
_PERIOD = 5  # of a long stack, whose last matrix is like no other
_SPARSE = ("diagonal", "nearly diagonal", "identity", "permutation")


@dataclass(frozen=True)
class Kind:
    """A kind of matrix. In a stack it takes turns with `others`, and each matrix has values of its own.

    The singular values are "spread" evenly, "tied" in pairs, "clustered" in two close groups, small beside a
    "dominant" one, "equal", "ill" conditioned, "zero", "deficient"
    (each matrix has another rank) or "marginal" (one lies above max(M, N) * eps and one below, by a factor
    of 4). Or they are "graded" over nearly all the precision. The last two only suit a sparse structure.
    """

    structure: str = "dense"
    spectrum: str = "spread"
    size: float = 1.0  # the greatest singular value is from 1 to 2.5 times this
    seed: int = 0
    others: tuple["Kind", ...] = ()

    @property
    def members(self) -> tuple["Kind", ...]:
        return (self, *self.others)

    @property
    def is_singular(self) -> bool:
        return any(each.spectrum in ("deficient", "zero") for each in self.members)

    @property
    def is_scaled(self) -> bool:
        """Whether a product of many of its singular values may overflow or underflow."""
        return any(each.size != 1 or each.spectrum in ("ill", "graded", "dominant") for each in self.members)

    def condition(self, dtype: str) -> float:
        if self.spectrum == "ill":
            return 2.0 ** (dt.precision(dtype) // 3)
        return CONDITION * (_DOMINANCE if self.spectrum == "dominant" else 1)


def _times(a: Data, b: Data) -> Data:
    """a * b with no fused multiply-add, whose use would make the bits depend on the processor."""
    return a * b.real + 1j * a * b.imag if b.dtype.kind == "c" else a * b


def _square(a: Data) -> Data:
    return np.array(a.real * a.real + a.imag * a.imag)


def _compose(left: Data, middle: Data, right: Data) -> Data:
    """left diag(middle) right^H."""
    return np.array(_times(_times(left, middle)[:, None], right.conj()).sum(-1))


def _reflected(q: Data, normal: Data) -> Data:
    normal = normal[:, None] * (2 / _square(normal).sum()) ** 0.5
    return np.array(q - _times(normal, _times(q, normal.conj()).sum(0)))


def _wide(dtype: str) -> str:
    return "complex128" if dt.is_complex(dtype) else "float64"


@lru_cache(maxsize=1024)
def _orthonormal(rows: int, k: int, dtype: str, seed: int, shift: int, mixed: int) -> tuple[Data, complex]:
    """k orthonormal columns and, if that is all, their determinant.

    They are a shifted identity with phases, of which the last `mixed` rows are reflected.
    """
    phases = scattered(dtype, (k,), seed)
    phases = phases * (1 / _square(phases) ** 0.5)
    q = (np.arange(rows)[:, None] == (np.arange(k) + shift) % max(k, 1)) * phases
    count = min(mixed, rows, _REFLECTIONS)
    for normal in scattered(dtype, (count, rows), seed + 1):
        q = _reflected(q, normal * (np.arange(rows) >= rows - mixed))
    return q, phases.prod() * (-1) ** (count + shift * max(k - 1, 0))


def _singular_values(kind: Kind, shape: Shape, dtype: str, number: int) -> Data:
    k = min(shape)
    place, last = np.arange(k), max(k - 1, 1)
    values = 1 - (place - place % 2 * (kind.spectrum == "tied")) / last * (1 - 1 / CONDITION)
    if kind.spectrum in ("equal", "zero"):
        return np.ones(k) * (kind.spectrum == "equal")
    if kind.spectrum in ("ill", "graded"):
        bits = dt.precision(dtype) // 3 if kind.spectrum == "ill" else dt.precision(dtype) - 6
        values = 1 / (1 << place * bits // last)
    elif kind.spectrum == "clustered":
        values = (1 - (2 * place >= k) / 2) * (1 - place / last * 2.0**-12)
    elif kind.spectrum == "dominant":
        values[1:] /= _DOMINANCE
    elif kind.spectrum == "marginal":
        values[-2:] = [factor * max(shape) * dt.eps(dtype) for factor in (4, 1 / 4)]
    elif kind.spectrum == "deficient":
        values = values * (place < (k - 1 - number) % (k + 1))
    size = kind.size**0.25 if dtype == "float16" else kind.size  # within its range
    return np.array(values * size * (1 + 1.5 * uniform(1, kind.seed + number + 4)))


def _alternating(values: Data) -> Data:
    return np.array(values * (1 - 2 * (np.arange(len(values)) % 3 == 1)))


def _cleared(both: Data, column: int, kept: int, rows: slice) -> Data:
    """Reflected so that, of these rows, only the kept one has anything in this column."""
    normal = np.zeros(len(both), both.dtype)
    normal[rows] = both[rows, column]
    normal[kept] *= 1 + (_square(normal).sum() / _square(normal[kept])) ** 0.5
    return _reflected(both, normal)


@lru_cache(maxsize=4096)
def _general(kind: Kind, shape: Shape, dtype: str, number: int) -> tuple[Data, ...]:
    """One matrix, then the fields of `Known`."""
    (rows, columns), k, structure, seed = shape, min(shape), kind.structure, kind.seed + 7 * number
    if structure == "lower":
        upper = _general(replace(kind, structure="upper"), shape[::-1], dtype, number)
        return upper[0].T.conj(), upper[3], upper[2], upper[1], upper[4].conj()
    values, dense = _singular_values(kind, shape, dtype, number), structure not in _SPARSE
    mixed = rows if dense else 2 * (structure == "nearly diagonal")
    left, phase = _orthonormal(rows, k, _wide(dtype), seed, 1, mixed)
    right, turn = _orthonormal(
        columns, k, _wide(dtype), seed + 2, structure != "permutation", columns * dense
    )
    if structure == "identity":
        left, right, phase, turn = left * 0 + (left != 0), right * 0 + (right != 0), 1, 1
    if symmetric := structure in ("hermitian", "symmetric") and rows == columns:
        signs = _alternating(np.ones(k))
        right, turn = (left, phase) if structure == "hermitian" else (left.conj(), phase.conjugate())
        right, turn = right * signs, turn * signs.prod()
    data, phase = _compose(left, values, right) + 0, phase * turn.conjugate()
    if symmetric:
        data = (data + (data.T.conj() if structure == "hermitian" else data.T)) * 0.5
    elif structure in ("upper", "small pivot") and rows > 1:
        steps = [(j, j, slice(j, None)) for j in range(min(rows - 1, columns))]
        both = np.concatenate([data, left], 1)
        for step in steps if structure == "upper" else [(0, 1, slice(2))]:
            both, phase = _cleared(both, *step), -phase
        data, left = both[:, :columns], both[:, columns:]
        if structure == "upper":
            data[np.arange(rows)[:, None] > np.arange(columns)] = 0
        else:
            data[0, 0] = values[0] * 2.0**-55
    return data, left, values, right, np.array(phase, _wide(dtype))


@lru_cache(maxsize=1024)
def _hermitian(kind: Kind, shape: Shape, dtype: str, number: int, definite: bool) -> tuple[Data, Data]:
    _, vectors, values, *_ = _general(kind, shape, dtype, number)
    values = values if definite or kind.structure == "identity" else _alternating(values)
    data = _compose(vectors, values, vectors)
    return (data + data.T.conj()) * 0.5 + 0, values


@lru_cache(maxsize=1024)
def _diagonalisable(kind: Kind, shape: Shape, dtype: str, number: int) -> tuple[Data, Data]:
    structure, place, n = kind.structure, np.arange(shape[0]), shape[0]
    if structure == "permutation":
        roots = [complex(math.cos(math.tau * k / n), math.sin(math.tau * k / n)) for k in range(n)]
        return 1.0 * (place[:, None] == (place + 1) % n), np.array(roots)
    if structure in ("hermitian", "identity"):
        return _hermitian(kind, shape, dtype, number, False)
    values = _alternating(_singular_values(kind, shape, dtype, number)).astype("complex128")
    # The eigenvectors have the matrix's structure, and are well-conditioned.
    basis = Kind(structure, "equal" if structure == "normal" else "spread", seed=kind.seed)
    vectors, left, stretch, right, _ = _general(basis, shape, dtype, number)
    duals = _compose(left, 1 / stretch, right)
    if structure != "real eigenvalues" and dt.is_complex(dtype):
        values = _times(values, np.array(0.6 + 0.8j))
    elif structure in ("dense", "normal") and n > 1:
        values[:2] = values[0] + values[1] * np.array([1j, -1j])
        vectors, duals = _conjugate_pair(vectors), _conjugate_pair(duals)
    data = _compose(vectors, values, duals) + 0
    return structured(data, structure) if structure in ("upper", "lower") else data, values


def _conjugate_pair(vectors: Data) -> Data:
    """Turn the first two real columns, u and v, into (u + iv) / sqrt(2) and its conjugate."""
    paired = vectors.astype("complex128")
    paired[:, :2] = (vectors[:, :1] + vectors[:, 1:2] * np.array([1j, -1j])) * math.sqrt(0.5)
    return paired


def _stacked(make: Callable[..., tuple[Data, ...]], kind: Kind, x: Array, *more: bool) -> list[Data]:
    """What `make` gives for each matrix of x."""
    count = math.prod(x.shape[:-2])
    numbers = np.arange(count) % _PERIOD
    numbers[-1:] = min(count - 1, _PERIOD)
    numbers = numbers.reshape(x.shape[:-2])
    if x.layout == "broadcast":
        numbers[:] = numbers[0]
    kinds = [kind.members[number % len(kind.members)] for number in range(numbers.max(initial=0) + 1)]
    made = [
        make(Kind(each.structure, each.spectrum, each.size, kind.seed), x.shape[-2:], x.dtype, number, *more)
        for number, each in enumerate(kinds)
    ]
    return [np.asarray(np.array(parts)[numbers]) for parts in zip(*made, strict=True)]


def _rounded(data: Data, x: Array) -> Array:
    return x.holding((data if dt.is_complex(x.dtype) else data.real).astype(x.dtype, order="C"))


@dataclass(frozen=True, eq=False)
class Factored:
    """x = left diag(spectrum) right^H, up to its rounding. `phase` is that of a square x's determinant."""

    x: Array
    left: Data
    spectrum: Data
    right: Data
    phase: Data

    def inverse(self, kept: Data | bool = True) -> Data:
        """The pseudo-inverse, from the singular values that are `kept`."""
        scaled = self.right * (kept / (self.spectrum + (self.spectrum == 0)))[..., None, :]
        return np.array(np.einsum("...ik,...jk->...ij", scaled, self.left.conj()))


def general(kind: Kind, x: Array) -> Factored:
    """Matrices of a kind, in the dtype, shape and layout of x."""
    data, *factors = _stacked(_general, kind, x)
    return Factored(_rounded(data, x), *factors)


def hermitian(kind: Kind, x: Array, definite: bool = False) -> tuple[Array, Data]:
    """Exactly Hermitian matrices, and their eigenvalues."""
    data, values = _stacked(_hermitian, kind, x, definite)
    return _rounded(data, x), values


def diagonalisable(kind: Kind, x: Array) -> tuple[Array, Data]:
    """Matrices and their eigenvalues. Those of "dense" and "normal" ones include a complex pair."""
    data, values = _stacked(_diagonalisable, kind, x)
    return _rounded(data, x), values


def structured(data: Data, structure: str) -> Data:
    """Any matrices, given a structure by clearing or mirroring some of their elements."""
    if structure == "dense" or data.ndim < 2:
        return data
    offsets, changed = np.arange(data.shape[-1]) - np.arange(data.shape[-2])[:, None], data.copy()
    if structure == "identity":
        changed[...] = offsets == 0
    elif structure != "symmetric":
        changed[..., {"upper": offsets < 0, "lower": offsets > 0, "diagonal": offsets != 0}[structure]] = 0
    elif data.shape[-1] == data.shape[-2]:
        changed[..., offsets < 0] = data.swapaxes(-1, -2)[..., offsets < 0]
    return changed
