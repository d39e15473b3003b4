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
    slopes: Data  # by real or imaginary step, by term, and by element of the result
    shapes: list[Shape]  # of the inputs
    # For an element-wise function: the element of all the inputs that each term is for. Any other function
    # has a term for every element, in order.
    sources: Data | None = None
    # What is zero is still computed with rounding, so errors are measured against at least these sizes.
    least_slope: float = 0
    least_value: float = 0

    def _scale(self, sizes: Data, least: float) -> Data:
        """Rounding in one element of a reduction, a factorisation or a transform may reach any other."""
        return sizes if self.sources is not None else np.full(sizes.shape, max(sizes.max(), least))

    def _by_input(self, terms: Data) -> Data:
        """The sum of the terms of each element of the inputs."""
        if self.sources is None:
            return np.asarray(terms.sum(-1))
        totals = [0.0] * sum(map(math.prod, self.shapes))
        for source, term in zip(self.sources.reshape(-1).tolist(), terms.reshape(-1).tolist(), strict=True):
            totals[source] += term
        return np.array(totals)

    def tangent(self, seeds: Sequence[Data]) -> Derivative:
        flat = np.array([each for seed in seeds for each in seed.reshape(-1).tolist()], complex)
        steps = flat[:, None] if self.sources is None else flat[self.sources]
        want = (steps.real * self.slopes[0] + steps.imag * self.slopes[1]).sum(0)
        scale = self._scale((abs(steps) * abs(self.slopes).max(0)).sum(0), self.least_slope)
        return want.reshape(self.value.shape), scale.reshape(self.value.shape)

    def cotangents(self, seed: Data, conjugates: bool) -> list[Derivative]:
        """The adjoint applied to the seed or, unless it `conjugates`, the transpose."""
        flat = seed.reshape(-1).astype(complex)
        real, imag = map(self._by_input, (self.slopes * (flat.conj() if conjugates else flat)).real)
        want = real + imag * (1j if conjugates else -1j)
        sizes = self._by_input(abs(self.slopes).max(0) * abs(flat))
        found, start = [], 0
        for shape in self.shapes:
            own = slice(start, start := start + math.prod(shape))
            found.append((want[own].reshape(shape), self._scale(sizes[own], self.least_slope).reshape(shape)))
        return found

    def ordered_as(self, result: Data) -> "Jacobian":
        """With the last axis of the result in the order that is nearest to this."""
        orders = map(list, permutations(range(result.shape[-1])))
        order = min(orders, key=lambda order: abs(self.value[..., order] - result).max())
        slopes = self.slopes.reshape(*self.slopes.shape[:2], *result.shape)[..., order]
        return replace(self, value=self.value[..., order], slopes=slopes.reshape(self.slopes.shape))

    def where_judged(self, result: Data, dtype: str) -> "Jacobian":
        """NaN for what depends on a wrong element of a library's result, or is out of the dtype's range."""
        error = abs(result.astype(complex) - self.value).reshape(-1)
        scale = self._scale(abs(self.value).reshape(-1), self.least_value)
        sound: Any = error <= limits.derivative_tolerance(dtype, scale)
        sound &= abs(self.slopes).max((0, 1)) <= dt.largest(dtype) / limits.derivative_headroom(dtype)
        if sound.all():
            return self
        spoilt = True if self.sources is None else ~sound
        return replace(self, slopes=np.where(spoilt, math.nan, self.slopes))
