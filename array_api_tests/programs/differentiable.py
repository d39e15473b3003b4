"""Sample calls of the APIs that can be differentiated."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

from ..inputs.arrays import Array, Shape
from ..inputs.data import cycled, scattered
from ..inputs.dtypes import HALF_PRECISION, is_complex
from ..spec import Api
from .calls import Call, DType

# Symmetric and positive definite, with entries inside the domain of most functions.
_MATRIX = np.array([[0.8, 0.2, 0.1], [0.2, 0.6, 0.15], [0.1, 0.15, 0.4]])
SQUARE, VECTOR, SCALAR = (3, 3), (3,), ()
_COLUMN, _TALL, _WIDE, _STACK = (3, 1), (3, 2), (2, 3), (2, 3, 3)


def operand(dtype: str, shape: Shape = SQUARE) -> Array:
    carrier = "float32" if dtype in HALF_PRECISION else dtype
    square = shape[-2:] == SQUARE
    data = cycled(_MATRIX.reshape(-1), shape) if square else scattered(carrier, shape, 0, 0.2, 0.9)
    return Array(data.astype(carrier), cast=dtype if dtype in HALF_PRECISION else None)


@dataclass(frozen=True)
class SampleCall:
    """`call` takes one array for each of `shapes`. `part` picks one array of a result that has several."""

    call: Callable[..., Call]
    shapes: tuple[Shape, ...]
    part: int | None = None

    @property
    def suffix(self) -> str:
        return "" if self.part is None else f"[{self.part}]"


class _Given:
    """The arguments of a call. A list that holds a shape stands for an array to differentiate by."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self.args, self.kwargs = args, kwargs
        self.shapes = tuple(shape for arg in args if isinstance(arg, list) for shape in arg)

    def call(self, name: str, *arrays: Any) -> Call:
        """A list of several shapes is a list of arrays."""
        rest, args = list(arrays), []
        for arg in self.args:
            if isinstance(arg, list):
                arg = [rest.pop(0) for _ in arg] if len(arg) > 1 else rest.pop(0)
            args.append(arg)
        return Call(name, *args, **self.kwargs)


_M, _V, _S = [SQUARE], [VECTOR], [SCALAR]
_MASK = Array(_MATRIX > 0.18)
_Table = dict[str, dict[str, _Given]]  # by the names of some APIs, then by the name of the form


def _each(keyword: str, *values: Any) -> dict[str, _Given]:
    return {f"{keyword}={value}": _Given(_M, **{keyword: value}) for value in values}


def _tables(indices: Array) -> list[_Table]:
    """An API has the forms of every row that names it. "arrays" is its plainest."""
    one, two = {"arrays": _Given(_M)}, {"arrays": _Given(_M, _M)}
    oblong = {"tall": _Given([_TALL]), "wide": _Given([_WIDE])}
    moving: _Table = {
        "T mT matrix_transpose linalg.matrix_transpose": one | {"tall": _Given([_TALL])},
        "__getitem__": {
            "arrays": _Given(_M, (slice(1, None), 0)),
            "negative step": _Given(_M, (slice(None, None, -2), ...)),
            "repeated indices": _Given(_V, indices),
            "mask": _Given(_M, _MASK),
        },
        "broadcast_arrays": {"arrays": _Given(_M, _V), "crossed": _Given([_COLUMN], _V)},
        "broadcast_to": {
            "arrays": _Given(_M, _STACK),
            "vector": _Given(_V, _WIDE),
            "axis of one": _Given([_COLUMN], SQUARE),
            "0-d": _Given(_S, VECTOR),
        },
        "concat stack": {"arrays": _Given([SQUARE, SQUARE]), "axis=-1": _Given([SQUARE, SQUARE], axis=-1)},
        "expand_dims": {"arrays": _Given(_M, axis=0), "0-d": _Given(_S, axis=-1)},
        "flip sort unstack": one | _each("axis", 0),
        "sort": _each("descending", True),
        "meshgrid": {"arrays": _Given(_V, _V), "indexing=ij": _Given(_V, [(2,)], indexing="ij")},
        "moveaxis": {"arrays": _Given(_M, 0, 1), "rank 3": _Given([(2, 2, 2)], 0, -1)},
        "permute_dims": {"arrays": _Given(_M, (1, 0)), "rank 3": _Given([(2, 2, 2)], (1, 2, 0))},
        "repeat roll": {"arrays": _Given(_M, 2), "axis=1": _Given(_M, 2, axis=1)},
        "reshape": {"arrays": _Given(_M, (9,)), "0-d": _Given(_S, (1, 1))},
        "squeeze": {"arrays": _Given([(1, 3)], axis=0)},
        "take": {"arrays": _Given(_M, indices, axis=0), "axis=1": _Given(_M, indices, axis=1)},
        "take_along_axis": {"arrays": _Given(_V, indices)},
        "tile": {"arrays": _Given(_M, (2, 1)), "more axes": _Given(_V, (2, 2))},
        "tril triu": one | _each("k", -1),
        "where": {
            "arrays": _Given(_MASK, _M, _M),
            "broadcast": _Given(_MASK, [_COLUMN], _V),
            "array and 0-d": _Given(_MASK, _M, _S),
            "array and float": _Given(_MASK, _M, 2.0),
        },
        "clip": {
            "arrays": _Given(_M, 0.3, 0.7),
            "0-d": _Given(_S, 0.3, 0.7),
            "array as min": _Given(_M, _V),
            "array as max": _Given(_M, None, _M),
        },
    }
    reducing: _Table = {
        "max mean min prod std sum var linalg.vector_norm": {
            **one,
            **_each("axis", 0),
            "keepdims": _Given(_M, axis=-1, keepdims=True),
        },
        "max mean min prod sum": {"0-d": _Given(_S)},
        "std var": _each("correction", 1),
        "cumulative_prod cumulative_sum": {
            "arrays": _Given(_M, axis=0),
            "include_initial": _Given(_M, axis=1, include_initial=True),
        },
        "diff": one | _each("axis", 0) | _each("n", 2),
        "linalg.vector_norm": _each("ord", 1, 3, np.inf, -1),
    }
    linalg: _Table = {
        "__matmul__ matmul linalg.matmul linalg.solve": {
            **two,
            "matrix and vector": _Given(_M, _V),
            "broadcast": _Given([_STACK], [_TALL]),
        },
        "__matmul__ matmul linalg.matmul": {"vector and matrix": _Given(_V, [_TALL])},
        "tensordot linalg.tensordot": two | {"axes=1": _Given(_M, [_TALL], axes=1)},
        "vecdot linalg.vecdot linalg.cross": two | {"broadcast": _Given(_M, _V)},
        "linalg.outer": {"arrays": _Given(_V, _V)},
        "linalg.det linalg.inv linalg.slogdet linalg.cholesky": one | {"stack": _Given([_STACK])},
        "linalg.det": {"2x2": _Given([(2, 2)]), "4x4": _Given([(4, 4)])},
        "linalg.cholesky": _each("upper", True),
        "linalg.diagonal linalg.trace": one | _each("offset", 1),
        "linalg.eig linalg.eigh linalg.eigvals linalg.eigvalsh": one,
        "linalg.matrix_norm": one | _each("ord", "nuc", 1, 2, -np.inf),
        "linalg.matrix_power": {"arrays": _Given(_M, 2), "n=3": _Given(_M, 3), "n=-1": _Given(_M, -1)},
        "linalg.pinv linalg.qr linalg.svdvals": one | oblong,
        "linalg.svd": one | {name: _Given(*each.args, full_matrices=False) for name, each in oblong.items()},
    }
    fft: _Table = {
        "fft.fft fft.fftn fft.fftshift fft.hfft fft.ifft fft.ifftn fft.ifftshift fft.ihfft": one,
        "fft.irfft fft.irfftn": one,
        "fft.rfft": {"arrays": _Given([(4,)])},
        "fft.rfftn": {"arrays": _Given([(4, 4)])},
        "fft.fft fft.hfft fft.ifft fft.ihfft fft.irfft fft.rfft": {
            **_each("n", 2, 5),
            **_each("axis", 0),
            **_each("norm", "ortho", "forward"),
        },
        "fft.fftn fft.ifftn fft.irfftn fft.rfftn": {
            "s": _Given(_M, s=(2, 5), axes=(1, 0)),
            **_each("norm", "ortho", "forward"),
        },
    }
    return [moving, reducing, linalg, fft]


def _elementwise(binary: bool, on_array: bool, takes_complex: bool) -> dict[str, _Given]:
    if not binary:
        return {"arrays": _Given(_M), "0-d": _Given(_S)}
    found = {"arrays": _Given(_M, _M), "0-d": _Given(_S, _S)}
    found |= {"array and 0-d": _Given(_M, _S), "0-d and array": _Given(_S, _M)}
    for word, x in (("0-d", _S), ("array", _M)):
        found |= {f"{word} and float": _Given(x, 2.0), f"{word} and int": _Given(x, 2)}
        found |= {} if on_array else {f"float and {word}": _Given(2.0, x)}
    found["broadcast"] = _Given([_COLUMN], _V)
    return found | ({"array and complex": _Given(_M, 0.5 + 2j)} if takes_complex else {})


_PARTS = {
    "broadcast_arrays": 2, "linalg.eig": 2, "linalg.eigh": 2, "linalg.qr": 2, "linalg.slogdet": 2,
    "linalg.svd": 3, "meshgrid": 2, "unstack": 1,
}  # fmt: skip


@cache
def _listed(index_dtype: str) -> dict[str, dict[str, _Given]]:
    listed: dict[str, dict[str, _Given]] = {}
    for table in _tables(Array(np.array([2, 0, 2], index_dtype))):
        for names, row in table.items():
            for name in names.split():
                listed[name] = listed.get(name, {}) | row
    return listed


def forms(api: Api, dtypes: tuple[str, ...], index_dtype: str) -> dict[str, SampleCall]:
    """The plainest first. Reports hold the names. `dtypes` are the floating ones that the API accepts."""
    parameters = set(api.parameters)
    operands = bool(parameters & {"x2", "other"}), api.on_array, any(map(is_complex, dtypes))
    return _forms(api.name, operands, dtypes * ("dtype" in parameters), index_dtype)


@cache
def _forms(
    name: str, operands: tuple[bool, ...], targets: tuple[str, ...], index: str
) -> dict[str, SampleCall]:
    if name == "astype":
        given = {f"dtype={dtype}": _Given(_M, DType(dtype)) for dtype in targets}
    else:
        given = _listed(index).get(name) or _elementwise(*operands)
        plain = given["arrays"]
        given = given | {f"dtype={d}": _Given(*plain.args, **plain.kwargs, dtype=DType(d)) for d in targets}
    calls = {form: (partial(each.call, name), each.shapes) for form, each in given.items()}
    if name not in _PARTS:
        return {form: SampleCall(*each) for form, each in calls.items()}
    return {
        f"result {part}, {form}".removesuffix(", arrays"): SampleCall(*each, part)
        for form, each in calls.items()
        for part in range(_PARTS[name])
    }
