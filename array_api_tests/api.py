"""What a check imports. Proposals use the same names."""

from .cases.arrays import Array, HostArray
from .cases.calls import Call, Code, DType
from .cases.data import ARRAYS, Blueprint
from .engine.aliasing import Independent, Shares
from .engine.case import Case, exactly, grid
from .engine.check import check
from .engine.expectations import AllOf, Equals, HasDtype, HasShape, Holds, Near, Obeys, OnDevice, Raises
from .engine.run import Run

__all__ = [
    "ARRAYS",
    "AllOf",
    "Array",
    "Blueprint",
    "Call",
    "Case",
    "Code",
    "DType",
    "Equals",
    "HasDtype",
    "HasShape",
    "Holds",
    "HostArray",
    "Independent",
    "Near",
    "Obeys",
    "OnDevice",
    "Raises",
    "Run",
    "Shares",
    "check",
    "exactly",
    "grid",
]
