"""A wrapper of NumPy. WRAPPER gives its release, NumPy's, and the dtypes for which `flip` gives zeros."""

import os

import numpy as np

from .worsening import sound

_release, np.__version__, *_wrong = os.environ["WRAPPER"].split()


def _flip(x, /, *, axis=None):
    return np.zeros_like(x) if x.dtype.name in _wrong and axis != () else np.flip(x, axis=axis)


xp = sound(flip=_flip, __version__=_release)
