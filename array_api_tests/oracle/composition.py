"""What a few calls in a row give: the oracles of single calls, on numbers that carry a bound of their error.

The bound leaves room for any order of sums and products, for fused multiply-adds, and for steps that are
kept in a wider dtype. An element is None where its value is open, or too near a jump or a pole to tell.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import accumulate, product
from typing import Any

import gmpy2
import numpy as np

from ..inputs import dtypes as dt
from ..inputs.arrays import Data, dtype_name
from ..spec import Spec
from . import functions, limits, movement
from .elementwise import ElementwiseFunction, function_of

FOLDS = {
    "sum": "add", "mean": "add", "cumulative_sum": "add", "prod": "multiply", "max": "maximum",
    "min": "minimum", "all": "logical_and", "any": "logical_or",
}  # fmt: skip
_EXACT_IF_SHORT = ("add", "multiply", "square", "subtract")
# The second operands that a library may refuse, or crash on, among integers.
_TRAPS: dict[str, Callable[[int], bool]] = {
    **dict.fromkeys(("floor_divide", "remainder"), lambda n: n == 0),
    **dict.fromkeys(("pow", "bitwise_left_shift", "bitwise_right_shift"), lambda n: n < 0),
}


class Undefined(Exception):
    """A library may raise for the call, or crash."""


@dataclass(frozen=True)
class Ball:
    value: Any
    error: float = 0.0


@dataclass(frozen=True)
class BallArray:
    balls: Data  # of objects
    dtype: str
    grids: tuple[str, ...] = ()  # the dtypes that it was cast through, whose numbers it must consist of

    @classmethod
    def of(cls, data: Data) -> "BallArray":
        return cls(_each(Ball, data.astype(object)), dtype_name(data))

    def columns(self) -> tuple[Data, Data, Data]:
        """The values, their errors, and where they are known."""
        wide = "float64" if dt.is_floating(self.dtype) else self.dtype
        values = _each(lambda ball: ball.value if ball else 1, self.balls).astype(wide)
        errors = _each(lambda ball: ball.error if ball else 0, self.balls).astype("float64")
        return values, errors, _each(bool, self.balls).astype(bool)


def _each(function: Callable[..., Any], *arrays: Data) -> Data:
    return np.asarray(np.frompyfunc(function, len(arrays), 1)(*arrays), object)


def _is_short(value: float) -> bool:
    """Sums and products of such numbers are exact in any order."""
    return abs(value) < 2**10 and value * 64 % 1 == 0


def _probes(ball: Ball, others: Sequence[Ball]) -> list[Any]:
    """The middle first, then the ends, and whatever lies between at which a function may jump."""
    value, error = ball.value, ball.error
    if not isinstance(value, float) or math.isinf(value):
        return [value]
    if value != value or not (value or error):
        return [value, -value]  # the sign of a zero or a NaN is left to single calls
    marks = [0.0, -0.0, float(round(value)), *(b.value + s * b.error for b in others for s in (-1, 0, 1))]
    return (
        [value, value - error, value + error, *(m for m in marks if abs(m - value) <= error)]
        if error
        else [value]
    )


def _at(function: ElementwiseFunction, dtype: str, operands: Sequence[Any]) -> Any:
    if function.accuracy_in(dtype) == "exact":
        found = function.exact(dtype)(*operands)
        found = (found[0] if found[0] == found[1] else None) if isinstance(found, tuple) else found
        return float(found) if found is not None and dt.is_floating(function.result_dtype(dtype)) else found
    with gmpy2.context(precision=functions.PRECISION):
        exact = function.precise(dtype)(*map(gmpy2.mpfr, operands))
    is_lost = gmpy2.is_finite(exact) and exact and not 2.0**-60 < abs(exact) < 2.0**60
    return None if is_lost else float(exact)


@lru_cache(maxsize=2**14, typed=True)
def _step(function: ElementwiseFunction, dtype: str, *balls: Ball | None) -> Ball | None:
    given = [ball for ball in balls if ball and not (ball.error and not dt.is_floating(dtype))]
    traps = _TRAPS.get(function.name) if dt.is_integer(dtype) else None
    if traps and (not (last := balls[-1]) or last.error or traps(last.value)):
        raise Undefined
    if len(given) < len(balls):
        return None
    accuracy = function.accuracy_in(dtype)
    sizes = [abs(ball.value) for ball in given if ball.value and math.isfinite(ball.value)]
    if accuracy == "approximate" and function.name != "square":
        if not all(limits.MODERATE_REAL[0] <= size <= limits.MODERATE_REAL[1] for size in sizes):
            return None
        if math.isfinite(first := given[0].value):  # where the function is ill-conditioned, this shows it
            given[0] = Ball(first, given[0].error + 4 * dt.eps(dtype) * abs(first))
    middle, *around = (_at(function, dtype, row) for row in product(*(_probes(b, given) for b in given)))
    if middle is None or None in around:
        return None
    if not isinstance(middle, float) or not math.isfinite(middle):
        return Ball(middle) if all(repr(each) == repr(middle) for each in around) else None
    spread = [abs(each - middle) for each in around]
    if not all(each <= limits.STEADY * max(abs(middle), 1) for each in spread):
        return None
    error = max(spread, default=0.0)
    is_exact = function.name in _EXACT_IF_SHORT and not error and all(map(_is_short, [middle, *sizes]))
    if accuracy == "approximate" and not is_exact:
        error += limits.half_significand(dtype) * abs(middle)
    elif accuracy == "rounded" and not is_exact:
        scale = sum(sizes) if function.name in ("add", "subtract", "remainder") else abs(middle)
        error += limits.reordered(dtype) * scale
    return Ball(middle, error)


def _cast(ball: Ball | None, target: str) -> Ball | None:
    """Either neighbour will do, as in a single cast."""
    if ball is None:
        return None
    value, error = ball.value, ball.error
    if target == "bool":
        return Ball(value != 0) if not error or abs(value) > error else None
    if dt.is_floating(target):
        is_exact = not math.isfinite(value) or _is_short(value)
        return Ball(float(value), error + (0 if is_exact else dt.eps(target) * abs(value)))
    least, greatest = dt.bounds(target)
    if not least <= value - error <= value + error <= greatest:
        return None
    return Ball(int(value), math.ceil(error) + 1.0 if error or value % 1 else 0.0)


def _folded(spec: Spec, name: str, x: BallArray, axis: int, keepdims: bool = False) -> BallArray:
    function, lanes = function_of(spec.apis[FOLDS[name]]), movement.unstack(x.balls, axis)

    def combine(a: Data, b: Data) -> Data:
        return _each(lambda *pair: _step(function, x.dtype, *pair), a, b)

    if name == "cumulative_sum":
        return BallArray(movement.stack(list(accumulate(lanes, combine)), axis), x.dtype)
    balls = reduce(combine, lanes)
    found = BallArray(movement.expand_dims(balls, axis) if keepdims else balls, x.dtype)
    return result_of(spec, "divide", found, len(lanes)) if name == "mean" else found


def _product(spec: Spec, a: BallArray, b: BallArray) -> BallArray:
    terms = result_of(spec, "multiply", BallArray(a.balls[..., None], a.dtype), b)
    return _folded(spec, "sum", terms, -2)


def result_of(spec: Spec, name: str, *args: Any, dtype: Any = None, **options: Any) -> BallArray:
    """The arguments are those of the call, with `Known` for each array. Operands have one dtype."""
    x = (
        args[0][0]
        if isinstance(args[0], list)
        else next(each for each in args if isinstance(each, BallArray))
    )
    if name in FOLDS:
        return _folded(spec, name, x, **options)
    if name == "matmul":
        return _product(spec, *args)
    if name == "astype":
        target = args[1].name
        return BallArray(_each(lambda ball: _cast(ball, target), x.balls), target, (*x.grids, target))
    if name == "where":
        condition, first, second = (each.balls for each in args)
        return BallArray(
            _each(lambda c, a, b: c and (a if c.value else b), condition, first, second), args[1].dtype
        )
    if name == "__getitem__":
        return BallArray(x.balls[args[1]], x.dtype, x.grids)
    if isinstance(args[0], list):
        return BallArray(getattr(movement, name)([each.balls for each in args[0]], **options), x.dtype)
    if "operands" not in spec.apis[name].facts:
        return BallArray(getattr(movement, name)(x.balls, *args[1:], **options), x.dtype, x.grids)
    function = function_of(spec.apis[name])
    arrays = [each if isinstance(each, BallArray) else BallArray.of(np.array(each, x.dtype)) for each in args]
    balls = _each(lambda *row: _step(function, x.dtype, *row), *(each.balls for each in arrays))
    return BallArray(balls, function.result_dtype(x.dtype))


def is_off_grid(got: Any, dtype: str, known: Any) -> str | None:
    """Reproducers carry this function."""
    wrong = (got.astype(dtype) != got) & (got == got) & known
    return f"{got[wrong][0]} was cast to {dtype}, which has no such number" if wrong.any() else None
