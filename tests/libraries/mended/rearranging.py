import numpy as np


def _sorter(sort):
    def ordered(x, axis=-1, descending=False, stable=True):
        if not descending:
            return sort(x, axis=axis, stable=True)
        backward = np.flip(sort(np.flip(x, axis), axis=axis, stable=True), axis)
        return x.shape[axis] - 1 - backward if sort is np.argsort else backward

    return ordered


MENDED = {"argsort": _sorter(np.argsort), "sort": _sorter(np.sort)}
