"""What a check imports, besides the oracles. Proposals use the same names. See docs/writing-checks.md."""

from .cases import dtypes as dt
from .cases.arrays import Array, Data, HostArray, Shape, dtype_name
from .cases.calls import Call, Code, DType
from .cases.data import cycled
from .cases.lanes import Axis, for_each_lane, from_lanes, lanes_shape, reduced_shape, to_lanes, with_side
from .engine.aliasing import Independent, Shares, is_shared, relation
from .engine.case import Case, exactly, file_under
from .engine.check import check, over
from .engine.expectations import (
    AllOf,
    Equals,
    Expectation,
    HasDtype,
    HasShape,
    Holds,
    MayDecline,
    Near,
    Obeys,
    OnDevice,
    Raises,
)
from .engine.run import Run
from .errors import LIBRARY_ERRORS, Blocked, Inapplicable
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
from .spaces.factors import Factor, choice
from .spaces.keywords import HUGE_INTEGERS, OMITTED, SCALARS, axes, flag, keyword
from .spaces.shapes import ELEMENT_SHAPES, FEW_SHAPES, PARTNER_SHAPES, SHAPES, SMALL_SHAPES
from .spaces.sweeps import ARRAYS, Blueprint, grid
from .spaces.values import (
    ANY_VALUES,
    MODERATE_VALUES,
    MOVED_VALUES,
    NON_FINITE_VALUES,
    ORDERED_VALUES,
    SUMMAND_VALUES,
    THRESHOLDS,
    Pattern,
    patterns,
    sprinkled,
)
from .target.library import Place
from .target.outcome import Outcome
