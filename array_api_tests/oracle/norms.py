"""Norms of magnitudes, which may be floats or MPFR numbers."""

from collections.abc import Callable
from math import inf

import numpy as np

from ..inputs.arrays import Data


def vector_norm(sizes: Data, order: float = 2) -> Data:
    """Along the last axis."""
    if abs(order) == inf:
        return np.array(sizes.max(-1) if order > 0 else sizes.min(-1))
    return np.array((sizes**order).sum(-1) ** (1 / order) if order else 1.0 * (sizes != 0).sum(-1))


def matrix_norm(sizes: Data, singular_values: Callable[[], Data], order: float | str = "fro") -> Data:
    if isinstance(order, str):
        return vector_norm(vector_norm(sizes)) if order == "fro" else vector_norm(singular_values(), 1)
    if abs(order) == 2:
        return vector_norm(singular_values(), order * inf)
    return vector_norm(sizes.sum(-2 if abs(order) == 1 else -1), order * inf)
