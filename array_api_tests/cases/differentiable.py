"""Sample calls of the APIs that can be differentiated."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..spec import Api
from .arrays import Array, Shape
from .calls import Call, DType
from .data import scattered
from .dtypes import HALF_PRECISION, is_complex

# Symmetric and positive definite, with entries inside the domain of most functions.
_MATRIX = np.array([[0.8, 0.2, 0.1], [0.2, 0.6, 0.15], [0.1, 0.15, 0.4]])
SQUARE, VECTOR, SCALAR = (3, 3), (3,), ()


def operand(dtype: str, shape: Shape = SQUARE) -> Array:
    carrier = "float32" if dtype in HALF_PRECISION else dtype
    data = _MATRIX.astype(carrier) if shape == SQUARE else scattered(carrier, shape, 0, 0.2, 0.9)
    return Array(data, cast=dtype if dtype in HALF_PRECISION else None)


@dataclass(frozen=True)
class Form:
    """`call` takes one array for each of `shapes`. `suffix` picks one array of a result that has several."""

    call: Callable[..., Call]
    shapes: tuple[Shape, ...]
    suffix: str = ""


_INDICES = Array(np.array([2, 0], "int32"))
_ARGUMENTS: dict[str, tuple[tuple[Any, ...], dict[str, Any]]] = {
    "__getitem__": (((slice(1, None), 0),), {}),
    "broadcast_to": (((2, 3, 3),), {}),
    "clip": ((0.3, 0.7), {}),
    "cumulative_prod": ((), {"axis": 0}),
    "cumulative_sum": ((), {"axis": 0}),
    "expand_dims": ((), {"axis": 0}),
    "linalg.matrix_power": ((2,), {}),
    "moveaxis": ((0, 1), {}),
    "permute_dims": (((1, 0),), {}),
    "repeat": ((2,), {}),
    "reshape": (((9,),), {}),
    "roll": ((1,), {}),
    "take": ((_INDICES,), {"axis": 0}),
    "tile": (((2, 1),), {}),
}
_PARTS = {
    "broadcast_arrays": 2, "linalg.eig": 2, "linalg.eigh": 2, "linalg.qr": 2, "linalg.slogdet": 2,
    "linalg.svd": 3, "meshgrid": 2, "unstack": 1,
}  # fmt: skip
_SHAPES: dict[str, tuple[Shape, ...]] = {
    "linalg.outer": (VECTOR, VECTOR),
    "meshgrid": (VECTOR, VECTOR),
    "broadcast_arrays": (SQUARE, VECTOR),
    "fft.rfft": ((4,),),
    "fft.rfftn": ((4, 4),),
}


def forms(api: Api, real_dtypes: list[str], index_dtype: str) -> dict[str, Form]:
    """The plainest first. Reports hold the names."""
    name, parameters = api.name, api.parameters
    if name in ("concat", "stack"):
        return {"arrays": Form(lambda a, b: Call(name, [a, b]), (SQUARE, SQUARE))}
    if name == "where":
        return {"arrays": Form(lambda a, b: Call(name, Array(_MATRIX > 0.3), a, b), (SQUARE, SQUARE))}
    if name == "squeeze":
        return {"arrays": Form(lambda a: Call(name, a, axis=0), ((1, 3),))}
    if name == "take_along_axis":
        return {"arrays": Form(lambda a: Call(name, a, Array(_INDICES.data.astype(index_dtype))), (VECTOR,))}
    binary = "x2" in parameters or "other" in parameters
    shapes = _SHAPES.get(name, (SQUARE,) * (1 + binary))
    args, kwargs = _ARGUMENTS.get(name, ((), {}))

    def plain(*arrays: Array | float, **more: Any) -> Call:
        return Call(name, *arrays, *args, **kwargs, **more)

    if name in _PARTS:
        return {f"result {part}": Form(plain, shapes, f"[{part}]") for part in range(_PARTS[name])}
    found = {"arrays": Form(plain, shapes)}
    if api.chapter in ("elementwise", "operators"):
        found["0-d"] = Form(plain, (SCALAR,) * len(shapes))
        if binary:
            found |= {
                "array and 0-d": Form(plain, (SQUARE, SCALAR)),
                "0-d and array": Form(plain, (SCALAR, SQUARE)),
            }
        for word, shape in (("0-d", SCALAR), ("array", VECTOR)) if binary else ():
            found[f"{word} and float"] = Form(lambda a: plain(a, 2.0), (shape,))
            found[f"{word} and int"] = Form(lambda a: plain(a, 2), (shape,))
            found |= {} if api.on_array else {f"float and {word}": Form(lambda a: plain(2.0, a), (shape,))}
    for dtype in real_dtypes if "dtype" in parameters else ():
        found[f"dtype={dtype}"] = Form(
            lambda a, d=dtype: plain(a, dtype=DType(a.dtype if is_complex(a.dtype) else d)), shapes
        )
    return found
