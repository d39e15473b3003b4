"""The discrete Fourier transform, summed as its definition says."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from ..inputs.arrays import Data, Shape
from ..inputs.lanes import resolved
from .movement import roll

Lengths = Mapping[int, int]  # of the signal, for each transformed axis, in the caller's order


@lru_cache(maxsize=64)
def _circle(n: int) -> Data:
    """exp(-2 pi i k / n), each the product of two entries of short tables."""
    coarse, fine = (
        np.array([complex(math.cos(math.tau * k / n), -math.sin(math.tau * k / n)) for k in steps])
        for steps in (range(0, n, 256), range(min(n, 256)))
    )
    return np.array(coarse[:, None] * fine).reshape(-1)[:n]


@lru_cache(maxsize=64)
def _roots(n: int) -> tuple[Data, Data]:
    """exp(-2 pi i j k / n) for j = 32 a + b, as a factor for (k, a) and one for (k, b), to save memory."""
    k = np.arange(n)[:, None]
    return _circle(n)[k * np.arange(0, n, 32) % n], _circle(n)[k * np.arange(min(n, 32)) % n]


def _along_last_axis(x: Data) -> Data:
    n, used = x.shape[-1], (x != 0).any(tuple(range(x.ndim - 1))).nonzero()[0]
    if len(used) <= 32:
        return np.array(
            np.einsum("...j,jk->...k", x[..., used], _circle(n)[used[:, None] * np.arange(n) % n])
        )
    coarse, fine = _roots(n)
    blocks = (coarse.shape[1], fine.shape[1])
    x = resized(x, {x.ndim - 1: math.prod(blocks)}).reshape(*x.shape[:-1], *blocks)
    return np.array((np.einsum("...ab,kb->...ka", x, fine) * coarse).sum(-1))


def resized(x: Data, lengths: Lengths) -> Data:
    """Trim axes at the end, or pad them there with zeros."""
    fitted = np.zeros([lengths.get(axis, side) for axis, side in enumerate(x.shape)], x.dtype)
    shared = _overlap(x, fitted)
    fitted[shared] = x[shared]
    return fitted


def _overlap(a: Data, b: Data) -> tuple[slice, ...]:
    return tuple(slice(min(sides)) for sides in zip(a.shape, b.shape, strict=True))


def _mirrored(x: Data, lengths: Lengths) -> Data:
    """The conjugate of the element at the opposite frequency."""
    for axis, n in lengths.items():
        x = x.take(-np.arange(n) % n, axis)
    return x.conj()


def halved(lengths: Lengths) -> Lengths:
    """The lengths of a spectrum whose last axis keeps only the non-negative frequencies."""
    last = list(lengths)[-1]
    return {**lengths, last: lengths[last] // 2 + 1}


def _paired_within(x: Data, lengths: Lengths) -> Data:
    """Where the opposite frequency is itself in the stored half: at 0 and n/2 of the last axis."""
    last, n = list(lengths.items())[-1]
    return np.array(2 * np.arange(n) % n == 0).reshape((n,) + (1,) * (x.ndim - 1 - last))


def completed(half: Data, lengths: Lengths) -> Data:
    """The whole Hermitian sequence, given its first half."""
    stored = resized(resized(half, halved(lengths)), lengths)
    return np.array(stored + _mirrored(stored, lengths) * ~_paired_within(half, lengths))


def made_hermitian(half: Data, lengths: Lengths) -> Data:
    """Alter an array as little as will make it, once trimmed or padded, half of a Hermitian sequence."""
    stored, present = resized(half, lengths), resized(half == half, lengths)
    mean = (stored + _mirrored(stored, lengths)) * 0.5 * (present & _mirrored(present, lengths).astype(bool))
    paired = present & _paired_within(half, lengths)
    stored[paired] = mean[paired]
    altered, shared = half.copy(), _overlap(half, stored)
    altered[shared] = stored[shared]
    return altered


def transform(x: Data, lengths: Lengths, inverse: bool, norm: str = "backward") -> Data:
    """In double precision or, on MPC numbers, with roots of unity that are."""
    y = resized(x, lengths).astype(object if x.dtype == object else "complex128")
    y = y.conj() if inverse else y
    for axis in lengths:
        y = _along_last_axis(y.swapaxes(axis, -1)).swapaxes(axis, -1)
    power = 0.5 if norm == "ortho" else (norm == "backward") == inverse
    return np.array((y.conj() if inverse else y) / math.prod(lengths.values()) ** power)


def lengths_of(shape: Shape, options: Mapping[str, Any], many: bool, from_half: bool) -> Lengths | None:
    """Given a call's keywords. `many`: it takes `axes` and `s`. None where the standard gives no length."""
    if many:
        axes = range(len(shape)) if options.get("axes") is None else options["axes"]
        asked = options.get("s") or [None] * len(axes)
    else:
        axes, asked = [options.get("axis", -1)], [options.get("n")]
    lengths = [shape[axis] if n in (None, -1) else n for axis, n in zip(axes, asked, strict=True)]
    if from_half and asked[-1] is None:
        lengths[-1] = 2 * (lengths[-1] - 1)
    if min(lengths) < 1 or (from_half and asked[-1] == -1):
        return None
    return {axis % len(shape): n for axis, n in zip(axes, lengths, strict=True)}


def shifted(x: Data, direction: int, axes: int | Sequence[int] | None = None) -> Data:
    """`fftshift` has the direction 1, and its inverse -1."""
    along = resolved(tuple(axes) if isinstance(axes, Sequence) else axes, x.ndim)
    return roll(x, tuple(direction * (x.shape[axis] // 2) for axis in along), along)
