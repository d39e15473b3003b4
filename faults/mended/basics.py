import math

import numpy as np

from . import DEVICES

_INFO = np.__array_namespace_info__()


def _finfo(dtype):
    found = np.finfo(getattr(dtype, "dtype", dtype))
    limits = {name: float(getattr(found, name)) for name in ("eps", "max", "min", "smallest_normal")}
    return type("finfo", (), {**limits, "bits": found.bits, "dtype": found.dtype})()


def _arange(start, stop=None, step=1, dtype=None):
    start, stop = (0, start) if stop is None else (start, stop)
    if all(isinstance(number, int) for number in (start, stop, step)):
        return np.array(range(start, stop, step), dtype or "int64")
    return np.arange(start, stop, step, dtype=dtype)


def _triangle(function):
    return lambda x, k=0: function(x, k=min(max(k, -x.shape[-2]), x.shape[-1]))


def _complex(x):
    return complex(math.nan, math.nan) if x.dtype.kind == "f" and x != x else complex(x)


def _setitem(x, key, value):
    """NumPy misses an overlap between vectors of unlike strides."""
    x[key] = value.copy() if isinstance(value, np.ndarray) else value


MENDED = {
    "__setitem__": _setitem,
    "__complex__": _complex,
    "arange": _arange,
    "tril": _triangle(np.tril),
    "triu": _triangle(np.triu),
    "can_cast": lambda source, to: np.can_cast(getattr(source, "dtype", source), to),
    "eye": lambda n_rows, n_cols=None, k=0, dtype=None: np.eye(n_rows, n_cols, k, dtype or "float64"),
    "finfo": _finfo,
    "iinfo": lambda dtype: np.iinfo(getattr(dtype, "dtype", dtype)),
    "info.capabilities": _INFO.capabilities,
    "info.default_device": lambda: DEVICES[0],
    "info.default_dtypes": _INFO.default_dtypes,
    "info.devices": lambda: DEVICES,
    "info.dtypes": _INFO.dtypes,
}
