"""The differentiable APIs that are not element-wise, on arrays of MPFR or MPC numbers.

The references that judge values serve here too, but for the factorisations and solvers, whose values are
judged by an identity. Each function has the parameters of the one that it answers for, as far as the
sample calls use them.
"""

import math
from functools import partial
from typing import Any

import numpy as np

from ..inputs.arrays import Data
from ..inputs.lanes import Axis, from_lanes, reduced_shape, to_lanes, with_side
from . import fourier, indexing, movement, norms, precise_linalg, products, reductions
from .functions import Function
from .products import adjoint, product

HERMITIAN = ("linalg.cholesky", "linalg.eigh", "linalg.eigvalsh")
# The results whose columns or rows may each have any sign or phase, and those that come in any order.
ANY_PHASE = {"linalg.eig": [1], "linalg.eigh": [1], "linalg.qr": [0, 1], "linalg.svd": [0, 2]}
ANY_ORDER = ("linalg.eig", "linalg.eigvals")
_FROM_HALF = ("hfft", "irfft", "irfftn")


def _reduction(of_lanes: Function) -> Function:
    def reduced(x: Data, axis: Axis = None, keepdims: bool = False, **options: Any) -> Any:
        return of_lanes(to_lanes(x, axis), **options).reshape(reduced_shape(x.shape, axis, keepdims))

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


def _matrix_norm(a: Data, ord: Any = "fro") -> Any:
    return norms.matrix_norm(abs(a), lambda: precise_linalg.svdvals(a), ord)[()]


def _differences(lanes: Data, n: int = 1) -> Data:
    return _differences(lanes[:, 1:] - lanes[:, :-1], n - 1) if n else lanes


def _matmul(a: Data, b: Data) -> Any:
    if b.ndim == 1:
        return (a * b).sum(-1)
    return product(a[None], b)[..., 0, :] if a.ndim == 1 else product(a, b)


def _tensordot(a: Data, b: Data, axes: int = 2) -> Any:
    inner = math.prod(b.shape[:axes])
    return product(a.reshape(-1, inner), b.reshape(inner, -1)).reshape(a.shape[:-axes] + b.shape[axes:])


def _lengths(name: str, x: Data, options: dict[str, Any]) -> fourier.Lengths:
    lengths = fourier.lengths_of(x.shape, options, name.endswith("n"), name in _FROM_HALF)
    assert lengths
    return lengths


def _transform(name: str, x: Data, norm: str = "backward", **options: Any) -> Any:
    lengths = _lengths(name, x, options)
    whole = fourier.completed(x, lengths) if name in _FROM_HALF else x
    y = fourier.transform(whole, lengths, name.startswith("i"), norm)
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


_MOVED = (
    "broadcast_arrays broadcast_to concat expand_dims flip meshgrid moveaxis permute_dims repeat reshape "
    "roll squeeze stack tile tril triu"
)
_OF_A_MATRIX = "det eig eigvals inv matrix_power pinv qr slogdet svd svdvals"
_TRANSFORMS = ("fft", "fftn", "ifft", "ifftn", "ihfft", "rfft", "rfftn", *_FROM_HALF)
# By the last part of the API's name.
FUNCTIONS: dict[str, Function] = {
    **{name: getattr(movement, name) for name in _MOVED.split()},
    **dict.fromkeys(("T", "mT", "matrix_transpose"), lambda x: movement.moveaxis(x, -1, -2)),
    "__getitem__": lambda x, key: x.reshape(-1)[indexing.picked(x.shape, key)],
    "astype": lambda x: x,
    "diagonal": products.diagonal_of,
    "sort": _along(lambda lanes, descending=False: [sorted(each, reverse=descending) for each in lanes]),
    "take": lambda x, indices, axis: x[(*[slice(None)] * axis, indices)],
    "take_along_axis": lambda x, indices: x.reshape(-1)[indexing.along_axis(x.shape, indices, -1)],
    "unstack": lambda x, axis=0: tuple(movement.unstack(x, axis)),
    "where": lambda condition, a, b: movement.where(condition, a, np.array(b, object), object),
    # Reductions
    **{name: _along(partial(reductions.results, name)) for name in reductions.STEPS},
    "diff": _along(_differences),
    **{name: _reduction(partial(reductions.results, name)) for name in ("max", "mean", "min", "prod", "sum")},
    "std": _reduction(lambda lanes, **options: reductions.variance(lanes, **options) ** 0.5),
    "var": _reduction(reductions.variance),
    # Linear algebra
    **dict.fromkeys(("__matmul__", "matmul"), _matmul),
    **{name: _stacked(getattr(precise_linalg, name)) for name in _OF_A_MATRIX.split()},
    "cholesky": _hermitian(precise_linalg.cholesky),
    "cross": lambda a, b: products.crossed(a, b, ["...j"] * 3)[0],
    "eigh": _hermitian(precise_linalg.eig),
    "eigvalsh": _hermitian(precise_linalg.eigvals),
    "matrix_norm": _stacked(_matrix_norm),
    "outer": lambda a, b: a[:, None] * b,
    "solve": lambda a, b: _matmul(_stacked(precise_linalg.inv)(a), b),
    "tensordot": _tensordot,
    "trace": lambda x, offset=0: products.diagonal_of(x, offset).sum(-1),
    "vecdot": lambda a, b: (a.conj() * b).sum(-1),
    "vector_norm": _reduction(lambda lanes, ord=2: norms.vector_norm(abs(lanes), ord)),
    # Transforms
    **{name: partial(_transform, name) for name in _TRANSFORMS},
    "fftshift": partial(fourier.shifted, direction=1),
    "ifftshift": partial(fourier.shifted, direction=-1),
}
