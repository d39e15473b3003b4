from collections import namedtuple

import numpy as np

TopK = namedtuple("TopK", "values indices")


def _sorter(sort):
    def ordered(x, axis=-1, descending=False, stable=True):
        if not descending:
            return sort(x, axis=axis, stable=True)
        backward = np.flip(sort(np.flip(x, axis), axis=axis, stable=True), axis)
        return x.shape[axis] - 1 - backward if sort is np.argsort else backward

    return ordered


def _spread(measure):
    def spread(x, axis=None, correction=0.0, keepdims=False):
        out = measure(x, axis=axis, correction=correction, keepdims=keepdims)
        return np.full_like(out, np.nan) if x.size <= correction * out.size else out

    return spread


def _diff(x, axis=-1, n=1, prepend=None, append=None):
    joined = np.concat([part for part in (prepend, x, append) if part is not None], axis=axis)
    return np.diff(joined, n=n, axis=axis)


def _mean(x, axis=None, keepdims=False):
    out = np.asarray(np.mean(x, axis=axis, keepdims=keepdims))
    if x.dtype.kind == "c":
        out.real, out.imag = (np.mean(part, axis=axis, keepdims=keepdims) for part in (x.real, x.imag))
    return out


def _repeat(x, repeats, axis=None):
    return np.repeat(x, np.asarray(repeats).astype("int64"), axis=axis)


def _searchsorted(x1, x2, side="left", sorter=None):
    x2 = x2 if isinstance(x2, np.ndarray) else np.asarray(x2, x1.dtype)
    return np.searchsorted(x1 if sorter is None else x1[sorter], x2, side=side)


def _top_k(x, k, axis=-1, mode="largest"):
    indices = _sorter(np.argsort)(x, axis, mode == "largest").take(np.arange(k), axis)
    return TopK(np.take_along_axis(x, indices, axis), indices)


MENDED = {
    "argsort": _sorter(np.argsort),
    "diff": _diff,
    "mean": _mean,
    "repeat": _repeat,
    "searchsorted": _searchsorted,
    "sort": _sorter(np.sort),
    "std": _spread(np.std),
    "top_k": _top_k,
    "var": _spread(np.var),
}
