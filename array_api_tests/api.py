"""What a check imports, besides the oracles. Proposals use the same names. See docs/writing-checks.md."""

from .engine.case import Case, exactly, file_under
from .engine.check import check, over
from .engine.run import Run
from .expectations.aliasing import Independent, Shares
from .expectations.basic import (
    AllOf,
    HasDtype,
    HasShape,
    Holds,
    IfAccepted,
    MayDecline,
    Obeys,
    OnDevice,
    Raises,
)
from .expectations.comparisons import Equals, Near
from .inputs import dtypes as dt
from .inputs.arrays import Array, HostArray, kind_of
from .inputs.lanes import to_lanes
from .programs.calls import Call, Code, DType
from .spaces.declaring import (
    PROMOTING,
    Declaration,
    arrays,
    devices,
    dtype_keyword,
    dtypes,
    filled,
    one_array,
    partner_dtypes,
)
from .spaces.factors import choice
from .spaces.keywords import OMITTED, axes, flag, keyword
from .spaces.magnitudes import swept
from .spaces.shapes import ELEMENT_SHAPES, FEW_SHAPES, PARTNER_SHAPES, SHAPES, SMALL_SHAPES
from .spaces.values import ANY_VALUES, MODERATE_VALUES, ORDERED_VALUES, patterns
from .target.adapters.base import Autodiff
