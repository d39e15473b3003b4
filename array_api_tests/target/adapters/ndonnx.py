"""ndonnx, whose arrays are graph nodes that carry a value when their inputs do."""

from typing import Any

import numpy as np

from .base import Adapter


def to_host(x: Any) -> Any:
    return np.asarray(x.unwrap_numpy())


def abstractly(f: Any, *inputs: Any) -> Any:
    import ndonnx

    return f(*(ndonnx.argument(shape=x.shape, dtype=x.dtype) for x in inputs))


def adapt(xp: Any) -> Adapter:
    return Adapter(
        "ndonnx", to_host, has_buffers=False, has_views=False, cost="very slow", abstractly=abstractly
    )
