"""A stand-in for CuPy on a machine with no GPU. NumPy computes, so its results say nothing about CuPy.

It has CuPy's names, signatures and refusals, to which tests/test_cupy_stand_in.py holds it.
"""

import os as _os

from . import _faults, _functions, cuda, fft, linalg  # noqa: F401
from ._array import ndarray  # noqa: F401

__version__ = "stand-in"

globals().update(_functions.members(""))
if _fault := _os.environ.get("STAND_IN_FAULT"):
    globals().update(_faults.planted(_fault, globals()))
