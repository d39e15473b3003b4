"""Makes the table's functions. Each is NumPy's of that name, unless it is defined here."""

import inspect
from collections.abc import Callable, Iterator
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np

from . import _dlpack, _table
from ._array import call, ndarray
from .cuda.device import Device


def array(obj: Any, dtype: Any = None, copy: bool | None = True, **_: Any) -> ndarray:
    if isinstance(obj, ndarray):
        x = obj if obj.device == Device() else obj.copy()
        dtype = x.dtype if dtype is None else dtype
        if copy is False and x.dtype != dtype:
            raise ValueError("another dtype takes a copy")
        return x.astype(dtype, copy=copy)
    if copy is False:
        raise ValueError("a transfer takes a copy")
    values = call(np.array, obj, dtype)._values if _has_arrays(obj) else np.array(obj, dtype)
    if values.dtype.kind not in "biufc":
        raise ValueError(f"{values.dtype} is an unsupported dtype")
    if values.ndim == 0:  # it is filled in on the device, and a zero by clearing memory, which loses its sign
        return call(np.zeros, (), values.dtype) if values == 0 else call(np.full, (), values)
    return ndarray(values, Device())


def _has_arrays(obj: Any) -> bool:
    return isinstance(obj, ndarray) or (isinstance(obj, list | tuple) and any(map(_has_arrays, obj[:1])))


def asarray(a: Any, dtype: Any = None, *, copy: bool | None = None, **_: Any) -> ndarray:
    return array(a, dtype, copy)


def astype(x: Any, dtype: Any, *, copy: bool | None = True) -> ndarray:
    if not isinstance(x, ndarray):
        raise TypeError("astype needs a CuPy array")
    return x.astype(dtype, copy=copy)


def from_dlpack(array: Any, *, device: Any = None, copy: bool | None = None) -> ndarray:
    values, number = _dlpack.consume(_dlpack.capsule_of(array, device, copy))
    return ndarray(values, Device(number))


def _argsort(a: Any, axis: int = -1, kind: str | None = None, *, descending: bool = False) -> Any:
    if not descending:
        return np.argsort(a, axis, "stable")
    return a.shape[axis] - 1 - np.flip(np.argsort(np.flip(a, axis), axis, "stable"), axis)


def _sort(a: Any, axis: int = -1, **options: Any) -> Any:
    return np.take_along_axis(a, _argsort(a, axis, **options), axis)


def _meshgrid(*xi: Any, indexing: str = "xy", sparse: bool = False, copy: bool = True) -> Any:
    return np.meshgrid(*xi, indexing=indexing, sparse=sparse, copy=copy)


def _var(a: Any, axis: Any = None, ddof: float = 0, **options: Any) -> Any:
    result = np.var(a, axis, ddof=ddof, **options)
    return result if a.size > ddof * result.size else np.full_like(result, np.nan)


def _std(*args: Any, **options: Any) -> Any:
    return np.sqrt(_var(*args, **options))


def _eig(a: Any) -> Any:
    """Complex, even where every eigenvalue is real."""
    return tuple(part.astype(np.result_type(a, "complex64")) for part in np.linalg.eig(a))


def _eigvals(a: Any) -> Any:
    return _eig(a)[0]


def _unnamed(name: str, *args: Any, **options: Any) -> Any:
    """A factorisation is a plain tuple."""
    result = call(getattr(np.linalg, name), *args, **options)
    return tuple(result) if isinstance(result, tuple) else result


def _is_below(m: Any, k: int) -> Any:
    rows, columns = np.indices(m.shape[-2:])
    return columns <= rows + np.int64(k)  # as in the kernel, the sum may wrap


def _tril(m: Any, k: int = 0) -> Any:
    return np.where(_is_below(m, k), m, m.dtype.type(0))


def _triu(m: Any, k: int = 0) -> Any:
    return np.where(_is_below(m, k - 1), m.dtype.type(0), m)


def _cross(x1: Any, x2: Any, axis: int = -1) -> Any:
    if x1.shape != x2.shape:
        raise ValueError("linalg.cross does not broadcast")
    return np.linalg.cross(x1, x2, axis=axis)


_OWN: dict[str, Callable[..., Any]] = {each.__name__: each for each in (array, asarray, astype, from_dlpack)}
_OWN |= {
    each.__name__[1:]: partial(call, each) for each in (_argsort, _sort, _meshgrid, _var, _std, _tril, _triu)
}
_OWN |= {f"linalg.{each.__name__[1:]}": partial(call, each) for each in (_eig, _eigvals, _cross)}
_OWN |= {f"linalg.{name}": partial(_unnamed, name) for name in ("eigh", "qr", "slogdet", "svd")}


def _function(name: str, parameters: str) -> Callable[..., Any]:
    gate = eval(f"lambda {parameters}: None")  # Python itself refuses the other keywords
    gate.__qualname__ = name.rpartition(".")[2]
    signature = inspect.signature(gate)
    unset = {key for key, parameter in signature.parameters.items() if parameter.default is None}
    body = _OWN.get(name) or partial(call, attrgetter(name)(np))

    def function(*args: Any, **keywords: Any) -> Any:
        gate(*args, **keywords)
        return body(*args, **{k: v for k, v in keywords.items() if v is not None or k not in unset})

    function.__name__ = function.__qualname__ = gate.__qualname__
    function.__signature__ = signature
    return _Compiled(function) if name in _table.UNREADABLE else function


class _Compiled:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return self._function(*args, **keywords)

    @property
    def __signature__(self) -> inspect.Signature:
        raise ValueError("a compiled function has no signature to read")


def _everything() -> Iterator[tuple[str, Any]]:
    yield from ((name, attrgetter(name)(np)) for name in _table.SHARED.split())
    yield from ((name, _Compiled(partial(call, getattr(np, name)))) for name in _table.UFUNCS.split())
    for names, parameters in _table.FUNCTIONS.items():
        yield from ((name, _function(name, parameters)) for name in names.split())


_EVERYTHING = dict(_everything())


def members(module: str) -> dict[str, Any]:
    """Those of "linalg", of "fft", or with "" of the main namespace."""
    paths = {name: name.rpartition(".") for name in _EVERYTHING}
    return {last: _EVERYTHING[name] for name, (owner, _, last) in paths.items() if owner == module}
