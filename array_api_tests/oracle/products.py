"""Sums of products, by `einsum`, which shares no code with NumPy's products unless it is told to optimise."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..inputs.arrays import Data


def product(a: Any, b: Any) -> Any:
    """The matrix product, in double precision."""
    return np.einsum("...ik,...kj->...ij", a + np.zeros(1), b + np.zeros(1))


def adjoint(a: Any) -> Any:
    return a.conj().swapaxes(-1, -2)


def identity(rows: int, columns: int) -> Any:
    return 1.0 * (np.arange(rows)[:, None] == np.arange(columns))


def largest(a: Any) -> Any:
    """The greatest magnitude in each matrix."""
    return abs(a).max((-2, -1), keepdims=True, initial=0)


def diagonal_of(a: Data, offset: int = 0) -> Data:
    offset = min(max(offset, -a.shape[-2]), a.shape[-1])
    rows = np.arange(max(0, -offset), max(0, -offset, min(a.shape[-2], a.shape[-1] - offset)))
    return a[..., rows, rows + offset]


def contracted(a: Data, b: Data, subscripts: Sequence[str]) -> tuple[Data, Data]:
    """The sums of products, and the sums of their magnitudes."""
    formula = "{},{}->{}".format(*subscripts)
    return np.array(np.einsum(formula, a, b)), np.array(np.einsum(formula, abs(a), abs(b)))


def crossed(a: Data, b: Data, subscripts: Sequence[str]) -> tuple[Data, Data]:
    """The same for cross products along the axis j."""
    first, second = (each.index("j") - len(each) for each in subscripts[:2])
    ahead, behind = [1, 2, 0], [2, 0, 1]
    plus, size = contracted(a.take(ahead, first), b.take(behind, second), subscripts)
    minus, more = contracted(a.take(behind, first), b.take(ahead, second), subscripts)
    return plus - minus, size + more


def right_handed(a: Data, b: Data, subscripts: Sequence[str], turn: int) -> tuple[Data, Data]:
    """Keep such components that no cross product is negative, which an unsigned dtype could not hold."""
    first, second = (np.arange(3).reshape([3 if at == "j" else 1 for at in each]) for each in subscripts[:2])
    return a * (first == turn % 3), b * (second != (turn + 2) % 3)
