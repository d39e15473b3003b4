"""NumPy itself, with the function that PATCHED names made wrong for everyone in the process."""

import operator
import os

import numpy as np

_owner, _, _name = f"np.{os.environ['PATCHED']}".rpartition(".")
_module = np if _owner == "np" else operator.attrgetter(_owner.removeprefix("np."))(np)
_real = getattr(_module, _name)


def _wrong(*args, **kwargs):
    result = np.array(_real(*args, **kwargs))
    return ~result if result.dtype == bool else result + result.dtype.type(1)


setattr(_module, _name, _wrong)
xp = np
