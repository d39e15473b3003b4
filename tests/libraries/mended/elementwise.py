import numpy as np


def _clip(x, min=None, max=None):
    return x.copy() if min is None and max is None else np.clip(x, min, max).astype(x.dtype)


MENDED = {"clip": _clip}
