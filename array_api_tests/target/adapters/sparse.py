"""pydata/sparse, which refuses to become dense implicitly."""

from typing import Any

import numpy as np

from .base import Adapter


def to_host(x: Any) -> Any:
    return np.asarray(x.todense())


def address(x: Any) -> tuple[int, Any]:
    return (x.data.ctypes.data if x.data.size else 0), x


def adapt(xp: Any) -> Adapter:
    return Adapter("sparse", to_host, address=address, has_views=False, slow_calls=True)
