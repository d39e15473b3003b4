"""The differentiable APIs that are not element-wise, on arrays of MPFR or MPC numbers.

Each function has the parameters of the one that it answers for, as far as the sample calls use them.
"""

import math
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import gmpy2
import numpy as np

from ..inputs.arrays import Data
from ..inputs.lanes import Axis, from_lanes, reduced_shape, to_lanes, with_side
from . import fourier, indexing, movement, precise_linalg, products, reductions
from .precise_linalg import length
from .products import adjoint, product

Function = Callable[..., Any]
HERMITIAN = ("linalg.cholesky", "linalg.eigh", "linalg.eigvalsh")
# The results whose columns or rows may each have any sign or phase, and those that come in any order.
ANY_PHASE = {"linalg.eig": [1], "linalg.eigh": [1], "linalg.qr": [0, 1], "linalg.svd": [0, 2]}
ANY_ORDER = ("linalg.eig", "linalg.eigvals")
_FROM_HALF = ("hfft", "irfft", "irfftn")


def _reduction(of_lane: Function) -> Function:
    def reduced(x: Data, axis: Axis = None, keepdims: bool = False, **options: Any) -> Data:
        found = [of_lane(lane, **options) for lane in to_lanes(x, axis)]
        return np.array(found, object).reshape(reduced_shape(x.shape, axis, keepdims))

    return reduced


def _along(of_lanes: Function) -> Function:
    def along(x: Data, axis: int = -1, **options: Any) -> Data:
        lanes = np.array(of_lanes(to_lanes(x, axis), **options), object)
        return from_lanes(lanes, with_side(x.shape, axis, lanes.shape[1]), axis)

    return along


def _stacked(of_matrix: Function) -> Function:
    def stacked(x: Data, *args: Any, full_matrices: bool = False, **options: Any) -> Any:
        if x.ndim == 2:
            return of_matrix(x, *args, **options)
        found = [stacked(each, *args, **options) for each in x]
        return tuple(map(np.array, zip(*found, strict=True))) if type(found[0]) is tuple else np.array(found)

    return stacked


def _variance(lane: Data, correction: int = 0) -> Any:
    return sum((lane - sum(lane) / len(lane)) ** 2) / (len(lane) - correction)


def _norm(lane: Any, ord: float = 2) -> Any:
    if math.isinf(ord):
        return (max if ord > 0 else min)(map(abs, lane))
    return sum(abs(each) ** ord for each in lane) ** (1 / gmpy2.mpfr(ord))


def _matrix_norm(a: Data, ord: Any = "fro") -> Any:
    if ord in ("fro", "nuc"):
        return length(a.reshape(-1)) if ord == "fro" else sum(precise_linalg.svdvals(a))
    sizes = precise_linalg.svdvals(a) if abs(ord) == 2 else abs(a).sum(0 if abs(ord) == 1 else 1)
    return _norm(sizes, ord * math.inf)


def _differences(lanes: Data, n: int = 1) -> Data:
    return _differences(lanes[:, 1:] - lanes[:, :-1], n - 1) if n else lanes


def _matmul(a: Data, b: Data) -> Any:
    if b.ndim == 1:
        return (a * b).sum(-1)
    return product(a[None], b)[..., 0, :] if a.ndim == 1 else product(a, b)


def _tensordot(a: Data, b: Data, axes: int = 2) -> Any:
    inner = math.prod(b.shape[:axes])
    return product(a.reshape(-1, inner), b.reshape(inner, -1)).reshape(a.shape[:-axes] + b.shape[axes:])


def _cross(a: Data, b: Data) -> Any:
    ahead, behind = [1, 2, 0], [2, 0, 1]
    return a[..., ahead] * b[..., behind] - a[..., behind] * b[..., ahead]


def _broadcast_arrays(*arrays: Data) -> tuple[Data, ...]:
    shape = movement.broadcast_shapes(*(x.shape for x in arrays))
    return tuple(movement.broadcast_to(x, shape) for x in arrays)


def _meshgrid(a: Data, b: Data, indexing: str = "xy") -> tuple[Data, ...]:
    return _broadcast_arrays(a[:, None], b) if indexing == "ij" else _broadcast_arrays(a, b[:, None])


def _triangle(side: int, x: Data, k: int = 0) -> Any:
    return x * (side * (np.arange(x.shape[-1]) - np.arange(x.shape[-2])[:, None] - k) >= 0)


def _shifted(way: int, x: Data) -> Data:
    return movement.roll(x, tuple(way * (side // 2) for side in x.shape), tuple(range(x.ndim)))


def _lengths(name: str, x: Data, options: dict[str, Any]) -> dict[int, int]:
    """Of the signal, along each axis of a transform."""
    every = options.get("axes", range(x.ndim)) if name.endswith("n") else [options.get("axis", -1)]
    axes = [axis % x.ndim for axis in every]
    sides = [x.shape[axis] for axis in axes]
    sides[-1] = 2 * sides[-1] - 2 if name in _FROM_HALF else sides[-1]
    return dict(zip(axes, options.get("s", [options["n"]] if "n" in options else sides), strict=True))


@cache
def _waves(n: int, bits: int) -> Data:
    turns = [gmpy2.root_of_unity(n, -k % n) for k in range(n)]
    return np.array([[turns[j * k % n] for k in range(n)] for j in range(n)], object)


def _transform(name: str, x: Data, norm: str = "backward", **options: Any) -> Any:
    lengths, inverse = _lengths(name, x, options), name.startswith("i")
    y = fourier.completed(x, lengths) if name in _FROM_HALF else fourier.resized(x, lengths)
    for axis, n in lengths.items():
        waves = _waves(n, gmpy2.get_context().precision)
        y = _matmul(y.swapaxes(axis, -1), waves.conj() if inverse else waves).swapaxes(axis, -1)
    y = y / gmpy2.mpfr(math.prod(lengths.values())) ** (
        0.5 if norm == "ortho" else (norm == "backward") == inverse
    )
    if name in _FROM_HALF:
        return (y + y.conj()) / 2
    return fourier.resized(y, fourier.halved(lengths)) if name in ("ihfft", "rfft", "rfftn") else y


def admissible(name: str, x: Data, options: dict[str, Any]) -> Data:
    """The nearest array that the API is defined for. A tangent has to be one too."""
    if name in HERMITIAN:
        return np.asarray((x + adjoint(x)) / 2)
    short = name.removeprefix("fft.")
    return fourier.made_hermitian(x, _lengths(short, x, options)) if short in _FROM_HALF else x


def _hermitian(of_matrix: Function) -> Function:
    return _stacked(lambda a, **options: of_matrix((a + adjoint(a)) / 2, **options))


_MOVED = "broadcast_to concat expand_dims flip moveaxis permute_dims repeat reshape roll squeeze stack tile"
_OF_A_MATRIX = "det eig eigvals inv matrix_power pinv qr slogdet svd svdvals"
_TRANSFORMS = ("fft", "fftn", "ifft", "ifftn", "ihfft", "rfft", "rfftn", *_FROM_HALF)
# By the last part of the API's name.
FUNCTIONS: dict[str, Function] = {
    **{name: getattr(movement, name) for name in _MOVED.split()},
    **dict.fromkeys(("T", "mT", "matrix_transpose"), lambda x: movement.moveaxis(x, -1, -2)),
    "__getitem__": lambda x, key: x.reshape(-1)[indexing.picked(x.shape, key)],
    "astype": lambda x: x,
    "broadcast_arrays": _broadcast_arrays,
    "diagonal": products.diagonal_of,
    "meshgrid": _meshgrid,
    "sort": _along(lambda lanes, descending=False: [sorted(each, reverse=descending) for each in lanes]),
    "take": lambda x, indices, axis: x[(*[slice(None)] * axis, indices)],
    "take_along_axis": lambda x, indices: x.reshape(-1)[indexing.along_axis(x.shape, indices, -1)],
    "tril": partial(_triangle, -1),
    "triu": partial(_triangle, 1),
    "unstack": lambda x, axis=0: tuple(movement.unstack(x, axis)),
    "where": lambda condition, a, b: movement.where(condition, a, np.array(b, object)),
    # Reductions
    **{name: _along(partial(reductions.results, name)) for name in reductions.STEPS},
    "diff": _along(_differences),
    "max": _reduction(max),
    "mean": _reduction(lambda lane: sum(lane) / len(lane)),
    "min": _reduction(min),
    "prod": _reduction(math.prod),
    "std": _reduction(lambda lane, **options: gmpy2.sqrt(_variance(lane, **options))),
    "sum": _reduction(sum),
    "var": _reduction(_variance),
    # Linear algebra
    **dict.fromkeys(("__matmul__", "matmul"), _matmul),
    **{name: _stacked(getattr(precise_linalg, name)) for name in _OF_A_MATRIX.split()},
    "cholesky": _hermitian(precise_linalg.cholesky),
    "cross": _cross,
    "eigh": _hermitian(precise_linalg.eig),
    "eigvalsh": _hermitian(precise_linalg.eigvals),
    "matrix_norm": _stacked(_matrix_norm),
    "outer": lambda a, b: a[:, None] * b,
    "solve": lambda a, b: _matmul(_stacked(precise_linalg.inv)(a), b),
    "tensordot": _tensordot,
    "trace": lambda x, offset=0: products.diagonal_of(x, offset).sum(-1),
    "vecdot": lambda a, b: (a.conj() * b).sum(-1),
    "vector_norm": _reduction(_norm),
    # Transforms
    **{name: partial(_transform, name) for name in _TRANSFORMS},
    "fftshift": partial(_shifted, 1),
    "ifftshift": partial(_shifted, -1),
}
