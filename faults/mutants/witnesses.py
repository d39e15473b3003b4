"""Calls that the standard defines, written without the suite's generators.

A mutant counts only if one of these shows it giving another answer than the sound library.
"""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from array_api_tests.spec import Api, Spec

Data = Any
Witness = tuple[tuple[Any, ...], dict[str, Any]]
SHAPES = [(6,), (4, 4), (), (0,), (0, 3, 3), (2, 3, 3), (2, 1, 2, 3, 3), (1100,), (130, 3, 3)]


def call(*args: Any, **kwargs: Any) -> Witness:
    return args, kwargs


def values(dtype: str, shape: tuple[int, ...], seed: int) -> Data:
    """Inside the domain of nearly every function, with ties among the integers."""
    random = np.random.default_rng(seed)
    kind = np.dtype(dtype).kind
    if kind in "biu":
        return np.asarray(random.integers(kind != "b", 2 if kind == "b" else 4, shape)).astype(dtype)
    real, imag = random.uniform(0.1, 0.9, (2, *shape))
    return np.asarray(real + 1j * imag if kind == "c" else real).astype(dtype)


def _unusual(x: Data) -> Iterator[Data]:
    if x.dtype.kind == "f":
        for value in (math.nan, -0.0, math.inf):
            yield np.concatenate([x[:-1], [value]]).astype(x.dtype)
    if x.dtype.kind in "if":
        yield x * np.array([1, -1, 1, 1, -1, -1], x.dtype)
    if x.dtype in ("int64", "uint64"):
        yield np.array([2**60 + 1, 1, 1, 2**60 + 3, 1, 2**60 + 2], x.dtype)


def inputs(dtype: str) -> Iterator[Data]:
    for shape in SHAPES:
        yield values(dtype, shape, 1)
    yield values(dtype, (12,), 1)[::2]
    yield values(dtype, (4, 4), 1).T
    yield from _unusual(values(dtype, (6,), 1))


def _axes(x: Data) -> list[int]:
    return [0, -1][: 2 * bool(x.ndim)]


def _positive_definite(x: Data) -> Data:
    return (x @ x.mT.conj() + 4 * np.eye(x.shape[-1])).astype(x.dtype, order="K")


def _reduction(x: Data, y: Data) -> list[Witness]:
    return [call(x), call(x, keepdims=True), *(call(x, axis=axis) for axis in _axes(x))]


def _of_something(x: Data, y: Data) -> list[Witness]:
    return _reduction(x, y) if x.size else []


def _spread(x: Data, y: Data) -> list[Witness]:
    return [*_reduction(x, y), call(x, correction=1)] if x.size > 1 else []


def _wider(x: Data) -> Any:
    return np.dtype({"f": "float64", "c": "complex128", "u": "uint32"}.get(x.dtype.kind, "int32"))


def _accumulation(x: Data, y: Data) -> list[Witness]:
    return [*_reduction(x, y), call(x, dtype=_wider(x))]


def _cumulative(x: Data, y: Data) -> list[Witness]:
    options: list[dict[str, Any]] = [{}, {"include_initial": True}, {"dtype": _wider(x)}]
    return [call(x, axis=axis, **option) for axis in _axes(x) for option in options]


def _sorting(x: Data, y: Data) -> list[Witness]:
    return [call(x), call(x, descending=True), *(call(x, axis=a) for a in _axes(x))] if x.ndim else []


def _like(*fill: Any) -> Callable[[Data, Data], list[Witness]]:
    return lambda x, y: [
        call(x, *(x.dtype.type(f).item() for f in fill), **k) for k in ({}, {"dtype": _wider(x)})
    ]


def _matrices(*options: dict[str, Any], square: bool = False) -> Callable[[Data, Data], list[Witness]]:
    def calls(x: Data, y: Data) -> list[Witness]:
        if x.ndim < 2:
            return []
        return [call(_positive_definite(x) if square else x, **option) for option in ({}, *options)]

    return calls


def _transform(x: Data, y: Data) -> list[Witness]:
    if not (x.size and x.ndim):
        return []
    return [call(x), call(x, n=4), call(x, norm="ortho"), *(call(x, axis=a) for a in _axes(x))]


def _transform_nd(x: Data, y: Data) -> list[Witness]:
    if not (x.size and x.ndim):
        return []
    return [call(x), call(x, s=(4,), axes=(0,)), call(x, norm="ortho"), call(x, axes=(-1,))]


def _scalar(x: Data, y: Data) -> list[Witness]:
    return [] if x.ndim else [call(x)]


def _joined(x: Data, y: Data) -> list[Witness]:
    return [call([x, y], axis=axis) for axis in _axes(x)]


def _indices(x: Data, axis: int) -> Data:
    return np.array([x.shape[axis] - 1, 0])


def _keys(x: Data) -> list[Any]:
    rest = [(slice(None, None, -1), ...), (-1, ...), np.ones(x.shape, bool)] if x.size and x.ndim else []
    return [..., (None, ...), *rest]


_DIAGONAL = _matrices({"offset": 1})
CALLS: dict[str, Callable[[Data, Data], list[Witness]]] = {
    "all any count_nonzero": _reduction,
    "argmax argmin max min mean": _of_something,
    "std var": _spread,
    "sum prod": _accumulation,
    "cumulative_sum cumulative_prod": _cumulative,
    "sort argsort": _sorting,
    "diff": lambda x, y: [
        call(x, axis=axis, **option)
        for axis in _axes(x) * (x.size > 2)
        for option in ({}, {"n": 2}, {"prepend": x[...]}, {"append": x[...]})
        if x.shape[axis] > 1
    ],
    "clip": lambda x, y: [call(x, min=y.astype(x.dtype)), call(x, max=y.astype(x.dtype))],
    "where": lambda x, y: [call(values("bool", x.shape, 3) | (np.arange(x.size).reshape(x.shape) > 2), x, y)],
    "nonzero": lambda x, y: [call(x)] if x.ndim else [],
    "searchsorted": lambda x, y: [
        call(np.sort(x), x[::-1].copy(), **option) for option in ({}, {"side": "right"}) * (x.ndim == 1)
    ]
    + [call(x, x.copy(), sorter=x.argsort()) for _ in range(x.ndim == 1)],
    "isin": lambda x, y: [call(x, x.ravel()[:2].astype(y.dtype)), call(x, x.ravel()[:2], invert=True)],
    "unique_all unique_counts unique_inverse unique_values ndim shape size dtype": lambda x, y: [call(x)],
    "T": lambda x, y: [call(x)] if x.ndim == 2 else [],
    "__bool__ __int__ __float__ __complex__ __index__": _scalar,
    "__getitem__": lambda x, y: [call(x, key) for key in _keys(x)],
    "take": lambda x, y: [call(x, _indices(x, a), axis=a) for a in _axes(x) if x.size],
    "take_along_axis": lambda x, y: [call(x, np.zeros(x.shape, "int64"), axis=a) for a in _axes(x) if x.size],
    "astype": lambda x, y: [call(x, y.dtype), call(x, x.dtype, copy=True)] * (x.dtype.kind == y.dtype.kind),
    "asarray": lambda x, y: [call(x), call(x, copy=True), call(x, dtype=np.result_type(x, y))],
    "from_dlpack": lambda x, y: [call(x), call(x, copy=True)],
    "to_device": lambda x, y: [call(x, "second")],
    "zeros ones empty": lambda x, y: [call(x.shape, dtype=x.dtype), call(x.shape)],
    "full": lambda x, y: [call(x.shape, x.dtype.type(1).item(), dtype=x.dtype)],
    "zeros_like ones_like empty_like": _like(),
    "full_like": _like(1),
    "arange": lambda x, y: [
        call(0, x.size, step=step, dtype=x.dtype) for step in (1, 2) if x.size < 99 or x.itemsize > 1
    ],
    "linspace": lambda x, y: [call(0.1, 0.9, x.size, dtype=x.dtype, endpoint=end) for end in (True, False)],
    "eye": lambda x, y: [call(min(x.size, 40), dtype=x.dtype, k=k) for k in (0, 1)],
    "meshgrid": lambda x, y: [call(x, x[:2], indexing=order) for order in ("xy", "ij") if x.ndim == 1],
    "tril triu": _matrices({"k": 1}),
    "can_cast result_type": lambda x, y: [call(x.dtype, y.dtype), call(x, y.dtype)] if x.ndim == 1 else [],
    "isdtype": lambda x, y: [call(x.dtype, "integral"), call(x.dtype, y.dtype)],
    "broadcast_arrays": lambda x, y: [call(x, y[None])],
    "broadcast_shapes": lambda x, y: [call(x.shape, (1,))],
    "broadcast_to": lambda x, y: [call(x, (2, *x.shape))],
    "concat stack": _joined,
    "expand_dims": lambda x, y: [call(x, axis=0), call(x, axis=-1)],
    "flip": lambda x, y: [call(x), *(call(x, axis=a) for a in _axes(x))],
    "moveaxis": lambda x, y: [call(x, 0, -1)] if x.ndim else [],
    "permute_dims": lambda x, y: [call(x, tuple(range(x.ndim))[::-1])],
    "repeat": lambda x, y: [call(x, 2), *(call(x, 2, axis=a) for a in _axes(x))],
    "reshape": lambda x, y: [call(x, (1, x.size)), call(x, (1, x.size), copy=True)],
    "roll": lambda x, y: [call(x, 1), *(call(x, 1, axis=a) for a in _axes(x))],
    "squeeze": lambda x, y: [call(x[None], axis=0), call(x[..., None], axis=-1)],
    "tile": lambda x, y: [call(x, (2,))],
    "unstack": lambda x, y: [call(x, axis=a) for a in _axes(x)],
    "mT matrix_transpose linalg.matrix_transpose linalg.svdvals": _matrices(),
    "matmul __matmul__ __rmatmul__ linalg.matmul": lambda x, y: [call(x, y)] if x.ndim else [],
    "tensordot linalg.tensordot": lambda x, y: [call(x, y, axes=x.ndim)],
    "vecdot linalg.vecdot": lambda x, y: [call(x, y), call(x, y, axis=-x.ndim)] if x.ndim else [],
    "linalg.outer": lambda x, y: [call(x, y)] if x.ndim == 1 else [],
    "linalg.cross": lambda x, y: [call(x, y), call(x, y, axis=-2)] if x.shape[-2:] == (3, 3) else [],
    "linalg.cholesky": _matrices({"upper": True}, square=True),
    "linalg.det linalg.slogdet linalg.inv": _matrices(square=True),
    "linalg.eig linalg.eigh linalg.eigvals linalg.eigvalsh": _matrices(square=True),
    "linalg.pinv linalg.matrix_rank": _matrices({"rtol": 0.9}, square=True),
    "linalg.diagonal": _DIAGONAL,
    "linalg.trace": lambda x, y: _matrices({"offset": 1}, {"dtype": _wider(x)})(x, y),
    "linalg.matrix_norm": _matrices({"ord": 1}, {"keepdims": True}),
    "linalg.matrix_power": lambda x, y: [call(_positive_definite(x), 2)] if x.ndim > 1 else [],
    "linalg.qr": lambda x, y: [call(x[..., :2], **o) for o in ({}, {"mode": "complete"}) if x.ndim > 1],
    "linalg.svd": lambda x, y: [call(x[..., :2], **o) for o in ({}, {"full_matrices": False}) if x.ndim > 1],
    "linalg.solve": lambda x, y: [call(_positive_definite(x), y)] if x.ndim > 1 else [],
    "linalg.vector_norm": lambda x, y: [*_of_something(x, y), call(x, ord=1)],
    "fft.fft fft.ifft fft.rfft fft.irfft fft.hfft fft.ihfft": _transform,
    "fft.fftn fft.ifftn fft.rfftn fft.irfftn": _transform_nd,
    "fft.fftshift fft.ifftshift": lambda x, y: [call(x), call(x, axes=-1)] if x.ndim else [],
    "fft.fftfreq fft.rfftfreq": lambda x, y: [
        call(x.size, **o) for o in ({}, {"d": 0.3}, {"dtype": x.dtype}) if x.size and x.dtype.kind == "f"
    ],
}  # fmt: skip
_BY_API = {name: calls for names, calls in CALLS.items() for name in names.split()}


def _elementwise(api: Api) -> Callable[[Data, Data], list[Witness]]:
    if not {"x2", "other"} & set(api.parameters):
        return lambda x, y: [call(np.asarray(x + 1) if api.name == "acosh" else x)]

    def calls(x: Data, y: Data) -> list[Witness]:
        if (api.mutates and np.result_type(x, y) != x.dtype) or (
            api.name == "nextafter" and x.dtype != y.dtype
        ):
            return []
        scalar = x.dtype.type(2).item()
        with_scalars = [call(x, scalar)] + ([] if api.on_array else [call(scalar, x)])
        return with_scalars + ([] if api.facts.get("syntax", "").startswith("{1}") else [call(x, y)])

    return calls


def _is_defined(api: Api, x: Data) -> bool:
    """Leaves out the unusual values for which the standard says nothing."""
    if x.dtype.kind == "f" and not np.isfinite(x).all():
        open_chapters = ("linalg", "fft", "linear-algebra", "sorting")
        return api.chapter not in open_chapters and api.name not in (
            "argmax",
            "argmin",
            "searchsorted",
            "diff",
        )
    if x.dtype.kind in "iu" and x.size and x.max() > 2**53:
        return not any(word in api.name for word in ("pow", "shift", "mul", "prod", "square", "dot", "outer"))
    negative = x.dtype.kind == "i" and x.size and x.min() < 0
    return not (negative and (api.name in ("__rpow__", "__rlshift__", "__rrshift__") or "left" in api.name))


def calls_of(api: Api) -> Callable[[Data, Data], list[Witness]] | None:
    """What makes calls of the API from two arrays of one shape."""
    return _BY_API.get(api.name) or (
        _elementwise(api) if api.chapter in ("elementwise", "operators") else None
    )


def witnesses(api: Api, spec: Spec) -> list[Witness]:
    if (calls := calls_of(api)) is None:
        return []
    dtypes = spec.dtypes(*api.facts.get("accepts", ["all"]))
    found = []
    for first in dtypes:
        for x in inputs(first):
            found += calls(x, values(first, x.shape, 2)) if _is_defined(api, x) else []
        for second in dtypes:
            for shape in SHAPES[:2] if second != first and spec.promote(first, second) else ():
                found += calls(values(first, shape, 1), values(second, shape, 2))
    return found
