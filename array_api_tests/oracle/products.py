"""Sums of products, from broadcasting alone. Each `*_terms` lays what is to be added along the last axis."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..cases.arrays import Data


def product(a: Any, b: Any) -> Any:
    """The matrix product, in double precision."""
    return (a.astype("complex128")[..., None] * b[..., None, :, :]).sum(-2)


def adjoint(a: Any) -> Any:
    return a.conj().swapaxes(-1, -2)


def identity(rows: int, columns: int) -> Any:
    return 1.0 * (np.arange(rows)[:, None] == np.arange(columns))


def largest(a: Any) -> Any:
    """The greatest magnitude in each matrix."""
    return abs(a).max((-2, -1), keepdims=True, initial=0)


def to_end(a: Data, axes: Sequence[int]) -> Data:
    """Move some axes, in the order given, into one last axis."""
    moved = [axis % a.ndim for axis in axes]
    kept = [axis for axis in range(a.ndim) if axis not in moved]
    shape = (*(a.shape[axis] for axis in kept), math.prod(a.shape[axis] for axis in moved))
    return a.transpose(kept + moved).reshape(shape)


def diagonal_of(a: Data, offset: int = 0) -> Data:
    rows = np.arange(max(0, -offset), max(0, -offset, min(a.shape[-2], a.shape[-1] - offset)))
    return a[..., rows, rows + offset]


def matmul_terms(a: Data, b: Data) -> Data:
    if b.ndim == 1:
        return a * b
    columns = b.swapaxes(-1, -2)
    return a * columns if a.ndim == 1 else a[..., None, :] * columns[..., None, :, :]


def tensordot_terms(a: Data, b: Data, axes: int | Sequence[Sequence[int]] = 2) -> Data:
    first, second = (range(-axes, 0), range(axes)) if isinstance(axes, int) else axes
    a, b = to_end(a, first), to_end(b, second)
    return a.reshape(a.shape[:-1] + (1,) * (b.ndim - 1) + a.shape[-1:]) * b


def vecdot_terms(a: Data, b: Data, axis: int = -1) -> Data:
    return to_end(a.conj() * b, [axis])


def outer_terms(a: Data, b: Data) -> Data:
    return tensordot_terms(a, b, 0)


def cross_terms(a: Data, b: Data, axis: int = -1) -> Data:
    ahead, behind = [1, 2, 0], [2, 0, 1]
    both = [a.take(ahead, axis) * b.take(behind, axis), -(a.take(behind, axis) * b.take(ahead, axis))]
    return to_end(np.array(both), [0])
