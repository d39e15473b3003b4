"""What the reference library does for each API: NumPy's function, mended where NumPy departs.

Everything here takes and returns NumPy arrays. The caller deals with `device=`.
"""

import operator

import numpy as np

DEVICES = ("first", "second")
_INFO = np.__array_namespace_info__()


def _sorter(sort):
    def ordered(x, axis=-1, descending=False, stable=True):
        if not descending:
            return sort(x, axis=axis, stable=True)
        backward = np.flip(sort(np.flip(x, axis), axis=axis, stable=True), axis)
        return x.shape[axis] - 1 - backward if sort is np.argsort else backward

    return ordered


def _astype(x, dtype, copy=True):
    if x.dtype.kind == "c" and dtype.kind not in "bc":
        raise TypeError("a complex array cannot become real")
    return x.astype(dtype, copy=copy)


def _frequencies(function):
    return lambda n, d=1.0, dtype=None: function(n, d).astype(dtype or "float64")


def _clip(x, min=None, max=None):
    return x.copy() if min is None and max is None else np.clip(x, min, max).astype(x.dtype)


def _finfo(dtype):
    found = np.finfo(getattr(dtype, "dtype", dtype))
    limits = {name: float(getattr(found, name)) for name in ("eps", "max", "min", "smallest_normal")}
    return type("finfo", (), {**limits, "bits": found.bits, "dtype": found.dtype})()


def _setitem(x, key, value):
    x[key] = value


def _as_complex(values):
    return values.astype(np.result_type(values, "complex64"))


def _eig(x):
    result = np.linalg.eig(x)
    return type(result)(*map(_as_complex, result))


def _as_tuple(function):
    return lambda *args, **kwargs: tuple(function(*args, **kwargs))


MENDED = {
    "argsort": _sorter(np.argsort),
    "astype": _astype,
    "broadcast_arrays": _as_tuple(np.broadcast_arrays),
    "can_cast": lambda source, to: np.can_cast(getattr(source, "dtype", source), to),
    "clip": _clip,
    "count_nonzero": lambda x, **kwargs: np.asarray(np.count_nonzero(x, **kwargs)),
    "eye": lambda n_rows, n_cols=None, k=0, dtype=None: np.eye(n_rows, n_cols, k, dtype or "float64"),
    "fft.fftfreq": _frequencies(np.fft.fftfreq),
    "fft.rfftfreq": _frequencies(np.fft.rfftfreq),
    "finfo": _finfo,
    "iinfo": lambda dtype: np.iinfo(getattr(dtype, "dtype", dtype)),
    "info.capabilities": _INFO.capabilities,
    "info.default_device": lambda: DEVICES[0],
    "info.default_dtypes": _INFO.default_dtypes,
    "info.devices": lambda: DEVICES,
    "info.dtypes": _INFO.dtypes,
    "linalg.eig": _eig,
    "linalg.eigvals": lambda x: _as_complex(np.linalg.eigvals(x)),
    "meshgrid": _as_tuple(np.meshgrid),
    "sort": _sorter(np.sort),
    "to_device": lambda x, device, stream=None: x.copy(),
    "__setitem__": _setitem,
}


def implementation(api):
    if api.name in MENDED:
        return MENDED[api.name]
    if api.kind == "attribute":
        return operator.attrgetter(api.name)
    return getattr(np.ndarray, api.name) if api.on_array else operator.attrgetter(api.name)(np)
