import numpy as np


def _clip(x, min=None, max=None):
    return x.copy() if min is None and max is None else np.clip(x, min, max).astype(x.dtype)


def _expm1(x):
    if x.dtype.kind != "c":
        return np.expm1(x)
    return np.where(np.isfinite(x), np.expm1(x), np.exp(x) - 1)


def _sign(x):
    return (
        np.where(np.isnan(x), x.dtype.type(complex(np.nan, np.nan)), np.sign(x))
        if x.dtype.kind == "c"
        else np.sign(x)
    )


def _pow(x1, x2):
    """NumPy takes a square root for a lone exponent of 0.5, which is wrong at -0 and -inf."""
    dtype = np.result_type(x1, x2)
    return np.power(
        *(np.array(x, dtype) for x in np.broadcast_arrays(np.asarray(x1, dtype), np.asarray(x2, dtype)))
    )


def _ipow(x1, x2):
    x1[...] = _pow(x1, x2)
    return x1


MENDED = {"clip": _clip, "expm1": _expm1, "sign": _sign, "pow": _pow, "__pow__": _pow, "__ipow__": _ipow}
MENDED["__rpow__"] = lambda x2, x1: _pow(x1, x2)
