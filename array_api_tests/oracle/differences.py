"""The Jacobian of a call, by differences of our own functions in MPFR and MPC."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import gmpy2
import numpy as np

from ..inputs import dtypes as dt
from ..inputs.arrays import Array, Data, Shape
from ..inputs.gradients import seed
from ..programs.calls import Call, DType
from ..programs.differentiable import SampleCall
from ..spec import Api
from . import functions, limits, movement, precise_arrays
from .functions import Function
from .jacobians import Jacobian

_STEP = 2.0**-64  # relative to the argument; a difference is then right to about as many bits
_BITS = 192
_NIL = 2.0**-40  # a slope that is this much less than those nearby is only the error of a difference
# MPC takes very long over these when a part is large, and the result is out of range or constant by then.
_EXPONENTIAL, _REACH = ("cos", "cosh", "exp", "expm1", "pow", "sin", "sinh", "tan", "tanh"), 1000


def _by_parts(function: Function) -> Function:
    return lambda x: gmpy2.mpc(function(x.real), function(x.imag)) if type(x) is gmpy2.mpc else function(x)


def _clip(x: Any, low: Any, high: Any = None) -> Any:
    raised = x if low is None else max(x, low)
    return raised if high is None else min(raised, high)


# The functions that `functions.precise` leaves out, because their results are not rounded.
_UNROUNDED: dict[str, Function] = {
    "ceil": gmpy2.rint_ceil,
    "clip": _clip,
    "conj": lambda x: x.conjugate(),
    "copysign": lambda x1, x2: abs(x1) if x2 > 0 else -abs(x1),
    "floor": gmpy2.rint_floor,
    "floor_divide": lambda x1, x2: gmpy2.rint_floor(x1 / x2),
    "imag": lambda x: x.imag,
    "maximum": max,
    "minimum": min,
    "negative": lambda x: -x,
    "positive": lambda x: x,
    "real": lambda x: x.real,
    "round": _by_parts(gmpy2.rint),
    "sign": lambda x: x / abs(x),
    "trunc": gmpy2.rint_trunc,
}


def _slope(along: Function, y: Any, size: float, dtype: str) -> complex:
    """Of a function of one real number at 0, for an operand of this size. NaN unless it is smooth there."""
    wide = gmpy2.mpfr(max(size * limits.derivative_margin(dtype), dt.smallest_normal(dtype) / 16))
    # Far below 1 in the operand and in the result, since that is how far apart the steps of `floor` are.
    step = gmpy2.mpfr(min(size or wide, 1)) * _STEP / max(abs(y), 1)
    slope, rounding = (along(step) - y) / step, abs(y) * gmpy2.exp2(-gmpy2.get_context().precision) / step
    if rounding * 2**40 > abs(slope) + dt.smallest_normal(dtype):
        raise FloatingPointError  # it takes more bits
    ahead, behind = ((along(h) - y) / h for h in (wide, -wide))
    allowed = limits.derivative_tolerance(dtype, abs(slope)) / 4
    return complex(slope) if abs(ahead - slope) <= allowed and abs(behind - slope) <= allowed else math.nan


def _partial(function: Function, x: list[Any], y: Any, which: int, unit: complex, dtype: str) -> complex:
    """The slope along one operand. In half precision, NaN if rounding another could move it much."""
    size = float(abs(x[which]))
    slope = _slope(_moved(function, x, which, unit), y, size, dtype)
    for other, each in enumerate(x if dtype in dt.HALF_PRECISION and slope == slope else ()):
        if each and other != which:
            near = [*x[:other], each * (1 + limits.derivative_margin(dtype)), *x[other + 1 :]]
            there = _slope(_moved(function, near, which, unit), function(*near), size, dtype)
            if not abs(there - slope) <= limits.derivative_tolerance(dtype, abs(slope)) / 2:
                return math.nan
    return slope


@lru_cache(maxsize=8192)
def _at_element(
    name: str, operands: tuple[Any, ...], ways: tuple[tuple[int, complex], ...], dtype: str
) -> list[complex]:
    """The result, and its slope for each of `ways`: which operand moves, and along 1 or 1j."""
    is_complex, size = dt.is_complex(dtype), max(abs(x or 0) for x in operands)
    function = _UNROUNDED.get(name) or functions.precise(name, dtype)
    lift = gmpy2.mpc if is_complex else gmpy2.mpfr
    bits = _BITS + max(math.frexp(size)[1], 0)
    while not (is_complex and name in _EXPONENTIAL and size > _REACH):
        with gmpy2.context(precision=bits):
            x = [None if each is None else lift(each) for each in operands]
            y = function(*x)
            if not abs(y) <= dt.largest(dtype):
                break
            try:
                return [complex(y), *(_partial(function, x, y, *way, dtype) for way in ways)]
            except FloatingPointError:
                bits *= 2
    return [math.nan] * (1 + len(ways))


def _moved(function: Function, x: list[Any], which: int, unit: complex) -> Function:
    return lambda h: function(*x[:which], x[which] + h * unit, *x[which + 1 :])


def _elementwise(api: Api, call: Call, inputs: Sequence[Data], dtype: str) -> Jacobian:
    operands = call.args[:: -1 if api.syntax.startswith("{1}") else 1]
    shape = movement.broadcast_shapes(*(x.shape for x in inputs))
    positions = [next(i for i, each in enumerate(operands) if each is x) for x in inputs]
    starts = np.cumsum([0, *(x.size for x in inputs)])
    # For each input, the element of all the inputs that each element of the result takes from it.
    sources = [
        movement.broadcast_to(start + np.arange(x.size).reshape(x.shape), shape).reshape(-1)
        for start, x in zip(starts, inputs, strict=False)
    ]
    ways = [(k, part) for k, x in enumerate(inputs) for part in range(1 + (x.dtype.kind == "c"))]
    moves = tuple((positions[k], (1, 1j)[part]) for k, part in ways)
    if any(np.iscomplexobj(each) for each in operands):
        dtype = dt.complex_of(dtype)
    count, name = math.prod(shape), api.family
    columns = [
        movement.broadcast_to(x, shape).reshape(-1).tolist() if isinstance(x, np.ndarray) else [x] * count
        for x in operands
    ]
    found = np.array([_at_element(name, each, moves, dtype) for each in zip(*columns, strict=True)], complex)
    slopes = np.zeros((2, len(inputs), count), complex)
    for (k, part), column in zip(ways, found.T[1:], strict=True):
        slopes[part, k] = column
    return Jacobian(found[:, 0].reshape(shape), slopes, [x.shape for x in inputs], np.array(sources))


def _evaluated(call: Call) -> list[Data]:
    """Each array of the result. Of one that may have any phase, the magnitudes."""
    args = [each.data if isinstance(each, Array) else each for each in call.args if type(each) is not DType]
    options = {key: value for key, value in call.kwargs.items() if key != "dtype"}
    found = precise_arrays.FUNCTIONS[call.api.rpartition(".")[2]](*args, **options)
    parts = [np.array(each, object) for each in (found if isinstance(found, tuple) else [found])]
    phased = precise_arrays.ANY_PHASE.get(call.api, ())
    return [abs(each) if i in phased else each for i, each in enumerate(parts)]


@lru_cache(maxsize=256)
def _whole(
    spell: Callable[..., Call],
    shapes: tuple[Shape, ...],
    values: tuple[complex, ...],
    are_complex: tuple[bool, ...],
) -> list[Jacobian]:
    """For each array of the result. `values` are those of all inputs in a row."""
    ends = np.cumsum([math.prod(shape) for shape in shapes]).tolist()

    def at(x: Data) -> list[Data]:
        pieces = zip([0, *ends], ends, shapes, strict=False)
        return _evaluated(spell(*(x[start:end].reshape(shape) for start, end, shape in pieces)))

    def rise(moved: Data, step: Any) -> list[Data]:
        pairs = zip(at(moved), y, strict=True)
        return [((a.reshape(-1) - b.reshape(-1)) / step).astype(complex) for a, b in pairs]

    with gmpy2.context(precision=_BITS):
        x = np.array([(gmpy2.mpc if type(each) is complex else gmpy2.mpfr)(each) for each in values], object)
        y, size = at(x), gmpy2.mpfr(max(map(abs, values)) or 1)
        slopes = [np.zeros((2, len(x), each.size), complex) for each in y]
        for i in range(len(x)):
            for part, unit in enumerate((1, 1j)[: 1 + are_complex[i]]):
                moved = x.copy()
                moved[i] += size * _STEP * unit
                for each, found in zip(slopes, rise(moved, size * _STEP), strict=True):
                    each[part, i] = found
        # One direction in general position crosses any kink or tie that is near.
        turned, straight = (seed(dtype, x.shape, 9) for dtype in ("complex128", "float64"))
        direction = np.array(
            [
                (a if c else b)
                for a, b, c in zip(turned.tolist(), straight.tolist(), are_complex, strict=True)
            ],
            object,
        )
        wide = size * limits.derivative_margin("float32")
        rises = [rise(x + direction * h, h) for h in (wide, -wide, size / 2, -size / 2)]
    jacobians = [Jacobian(a.astype(complex), b, list(shapes)) for a, b in zip(y, slopes, strict=True)]
    return [
        _if_smooth(_with_floors(jacobian, float(size), abs(np.array(seen[2:])).max()), direction, seen[:2])
        for jacobian, *seen in zip(jacobians, *rises, strict=True)
    ]


def _with_floors(jacobian: Jacobian, size: float, nearby: float) -> Jacobian:
    """Where a result or all its slopes vanish, the slope `nearby` says how large their errors may be."""
    steepest = abs(jacobian.slopes).max()
    if steepest < nearby * _NIL:
        jacobian = replace(jacobian, slopes=np.zeros_like(jacobian.slopes), least_slope=nearby)
    if abs(jacobian.value).max() < size * nearby * _NIL:
        jacobian = replace(jacobian, least_value=size * max(steepest, nearby))
    return jacobian


def _if_smooth(jacobian: Jacobian, direction: Data, seen: Sequence[Data]) -> Jacobian:
    """Its slopes are NaN unless they give those that were seen along the direction, to either side."""
    slope, scale = jacobian.tangent([direction.astype(complex)])
    if (abs(np.array(seen) - slope.reshape(-1)) <= limits.half_significand("float32") * scale.max()).all():
        return jacobian
    return replace(jacobian, slopes=np.full_like(jacobian.slopes, math.nan))


def is_elementwise(api: Api) -> bool:
    return api.chapter in ("elementwise", "operators")


def jacobian(api: Api, form: SampleCall, inputs: Sequence[Data], dtype: str) -> Jacobian:
    """`dtype` is the coarsest real one in the call, which says how near a kink is too near."""
    if is_elementwise(api):
        return _elementwise(api, form.call(*inputs), inputs, dtype)
    values = tuple(each for x in inputs for each in x.reshape(-1).tolist())
    are_complex = tuple(type(each) is complex for each in values)  # to the cache, 1.0 is the same as 1 + 0j
    return _whole(form.call, form.shapes, values, are_complex)[form.part or 0]
