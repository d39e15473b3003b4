"""The tangents and cotangents that a Jacobian gives, and the sizes that their errors are measured against."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from typing import Any

import numpy as np

from ..inputs import dtypes as dt
from ..inputs.arrays import Data, Shape
from . import limits

Derivative = tuple[Data, Data]  # complex128 values, which are NaN where nothing is judged, and their scales


@dataclass(frozen=True, eq=False)
class Jacobian:
    """A complex input counts as two real ones, so a function need not be holomorphic."""

    value: Data  # the result
    slopes: Data  # by real or imaginary step, by element of all the inputs, and by element of the result
    shapes: list[Shape]  # of the inputs
    reaches: Data | None = None  # for an element-wise function: which inputs each result is made of

    def _scale(self, sizes: Data) -> Data:
        """Rounding in one element of a reduction, a factorisation or a transform may reach any other."""
        return sizes if self.reaches is not None else np.full(sizes.shape, sizes.max())

    def tangent(self, seeds: Sequence[Data]) -> Derivative:
        flat = np.array([each for seed in seeds for each in seed.reshape(-1).tolist()], complex)[:, None]
        want = (flat.real * self.slopes[0] + flat.imag * self.slopes[1]).sum(0)
        scale = self._scale((abs(flat) * abs(self.slopes).max(0)).sum(0))
        return want.reshape(self.value.shape), scale.reshape(self.value.shape)

    def cotangents(self, seed: Data, conjugates: bool) -> list[Derivative]:
        """The adjoint applied to the seed or, unless it `conjugates`, the transpose."""
        flat = seed.reshape(-1).conj() if conjugates else seed.reshape(-1)
        real, imag = (self.slopes * flat).real.sum(-1)
        want, sizes = real + imag * (1j if conjugates else -1j), (abs(self.slopes).max(0) * abs(flat)).sum(-1)
        found, start = [], 0
        for shape in self.shapes:
            own = slice(start, start := start + math.prod(shape))
            found.append((want[own].reshape(shape), self._scale(sizes[own]).reshape(shape)))
        return found

    def ordered_as(self, result: Data) -> "Jacobian":
        """With the last axis of the result in the order that is nearest to this."""
        orders = map(list, permutations(range(result.shape[-1])))
        order = min(orders, key=lambda order: abs(self.value[..., order] - result).max())
        slopes = self.slopes.reshape(*self.slopes.shape[:2], *result.shape)[..., order]
        return replace(self, value=self.value[..., order], slopes=slopes.reshape(self.slopes.shape))

    def where_judged(self, result: Data, dtype: str) -> "Jacobian":
        """NaN for what depends on a wrong element of a library's result, or is out of the dtype's range."""
        error = abs(result - self.value).reshape(-1)
        sound: Any = error <= limits.derivative_tolerance(dtype, self._scale(abs(self.value).reshape(-1)))
        sound &= abs(self.slopes).max((0, 1)) <= dt.largest(dtype) / limits.DERIVATIVE_HEADROOM
        if sound.all():
            return self
        spoilt = True if self.reaches is None else self.reaches & ~sound
        return replace(self, slopes=np.where(spoilt, math.nan, self.slopes))
