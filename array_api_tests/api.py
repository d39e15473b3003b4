"""What a check imports, besides the oracles. Proposals use the same names. See docs/writing-checks.md."""

from .cases import arrangements, capsules, gradients, producers, summands
from .cases import dtypes as dt
from .cases.arrays import Array, Data, HostArray, Shape, dtype_name, kind_of
from .cases.calls import Applied, Call, Code, DType
from .cases.capsules import is_host_memory, read_capsule
from .cases.data import complex_from, cycled, edges, positions, scattered
from .cases.differentiable import VECTOR, Form, operand
from .cases.lanes import Axis, for_each_lane, from_lanes, lanes_shape, reduced_shape, to_lanes, with_side
from .cases.literals import preview
from .cases.magnitudes import every_binade
from .cases.matrices import CONDITION, Kind, Known, diagonalisable, general, hermitian
from .cases.operands import beside_a_scalar, crossed
from .cases.rounding import around_ties
from .engine.aliasing import Independent, Shares, is_shared, relation, write_shows
from .engine.case import Case, exactly, file_under
from .engine.check import check, over
from .engine.comparisons import Equals, Near
from .engine.culprits import Culprits
from .engine.derivatives import (
    FORWARD,
    DerivativesAre,
    DerivativesFit,
    ModesAgree,
    differentiated,
    engine_named,
    seeded,
)
from .engine.expectations import (
    AllOf,
    Expectation,
    Fault,
    HasDtype,
    HasShape,
    Holds,
    IfAccepted,
    MayDecline,
    Obeys,
    OnDevice,
    Raises,
    are_gross,
    wrong_values,
)
from .engine.run import Run
from .engine.script import Script
from .errors import LIBRARY_ERRORS, Blocked, Inapplicable
from .spaces import (
    accumulating,
    contractions,
    creation,
    derivatives,
    differencing,
    exchange,
    keys,
    machine,
    magnitudes,
    matrices,
    memory,
    moving,
    operands,
    orders,
    programs,
    scalars,
    signals,
)
from .spaces.declaring import (
    PROMOTING,
    Declaration,
    arrays,
    devices,
    dtype_factor,
    dtype_keyword,
    dtypes,
    filled,
    one_array,
    partner_dtypes,
)
from .spaces.factors import Factor, choice
from .spaces.keywords import HUGE_INTEGERS, OMITTED, SCALARS, axes, flag, keyword
from .spaces.magnitudes import swept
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
    small,
    sprinkled,
)
from .spec import Api, releases
from .spec.model import parse_signature
from .target.adapters.base import Autodiff
from .target.library import INFO, Place
from .target.outcome import Outcome, Unreadable, is_array
from .target.transfer import same_data
