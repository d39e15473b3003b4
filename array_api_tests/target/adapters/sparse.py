"""pydata/sparse, which refuses to become dense implicitly."""

from typing import Any

import numpy as np

from .base import Adapter, Representation


def to_host(x: Any) -> Any:
    return np.asarray(x.todense())


def address(x: Any) -> tuple[int, Any]:
    return (x.data.ctypes.data if x.data.size else 0), x


def compressed(x: Any) -> Any:
    return x.asformat("gcxs")


def filled_with_one(x: Any) -> Any:
    import sparse

    return sparse.COO.from_numpy(x.todense(), fill_value=x.dtype.type(1))


_REPRESENTATIONS = {
    "gcxs": Representation(compressed, lambda x: x.format == "gcxs"),
    "fill value of one": Representation(filled_with_one, lambda x: bool(x.fill_value == 1)),
}


def adapt(xp: Any) -> Adapter:
    return Adapter(
        "sparse",
        to_host,
        address=address,
        has_views=False,
        representations=_REPRESENTATIONS,
        cost="very slow",
    )
