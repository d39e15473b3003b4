"""One step of a program on single numbers that carry a bound of their error.

The bound leaves room for any order of sums and products, for fused multiply-adds, and for steps that are
kept in a wider dtype. A result is None where its value is open, or too near a jump or a pole to tell.
"""

import math
import sys
from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

import gmpy2

from ..inputs import dtypes as dt
from . import functions, limits
from .elementwise import ElementwiseFunction

_SUMS, _PRODUCTS = ("add", "subtract"), ("multiply", "divide", "square", "reciprocal")
_EXACT_IF_SHORT = ("add", "multiply", "square", "subtract")
_MARGIN = 1.125  # a result within this factor of the largest number may or may not overflow


class Ball(NamedTuple):
    value: Any
    error: float = 0.0
    # Of an infinity that is an overflow: the least size that a compiler may hold in a wider dtype instead.
    wide: float = 0.0
    binades: float = 0.0  # of a product: how far from 1 its factors are, all together


class _Overflowed(float):
    """A finite number that is too large for its dtype."""


def is_short(value: float, dtype: str) -> bool:
    """Sums and products of such numbers are exact in any order."""
    most, parts = (2**4, 8) if dtype in dt.HALF_PRECISION else (2**10, 64)
    return abs(value) < most and value * parts % 1 == 0


def is_in_range(size: Any, dtype: str) -> bool:
    """Whether it is neither flushed nor infinite, however it is rounded."""
    return bool(not size or dt.smallest_normal(dtype) * _MARGIN < size < dt.largest(dtype) / _MARGIN)


def binades_of(ball: Ball) -> float:
    is_ordinary = ball.value and math.isfinite(ball.value)
    return ball.binades or (abs(math.log2(abs(ball.value))) if is_ordinary else 0.0)


def _probes(ball: Ball, others: Sequence[Ball]) -> list[Any]:
    """The middle first, then the ends, and whatever lies between at which a function may jump."""
    value, error = ball.value, ball.error
    if ball.wide:
        return [value, _Overflowed(math.copysign(ball.wide, value))]
    if not isinstance(value, float) or math.isinf(value):
        return [value]
    if value != value or not (value or error):
        return [value, -value]  # the sign of a zero or a NaN is left to single calls
    if not error:
        return [value]
    marks = [0.0, -0.0, float(round(value)), *(b.value + s * b.error for b in others for s in (-1, 0, 1))]
    near = {repr(mark): mark for mark in marks if abs(mark - value) < error and mark != value}
    return [value, value - error, value + error, *near.values()]


def _exactly(function: ElementwiseFunction, dtype: str, operands: Sequence[Any]) -> Any:
    found = function.exact(dtype)(*operands)
    found = (found[0] if found[0] == found[1] else None) if isinstance(found, tuple) else found
    if found is None or not dt.is_floating(function.result_dtype(dtype)):
        return found
    if function.name == "floor_divide" and abs(found) > 2.0 ** (dt.precision(dtype) - 3):
        return None  # it may be some units off
    is_passed_on = any(isinstance(x, _Overflowed) and abs(x) == abs(found) for x in operands)
    return _Overflowed(found) if is_passed_on else float(found)


def _at(function: ElementwiseFunction, dtype: str, operands: Sequence[Any]) -> Any:
    if function.accuracy_in(dtype) == "exact":
        return _exactly(function, dtype, operands)
    exact = function.precise(dtype)(*map(gmpy2.mpfr, operands))
    if not (exact and gmpy2.is_finite(exact)):
        return float(exact)
    size = abs(exact)
    # The text says of arithmetic alone that it overflows to an infinity.
    if function.name not in (*_SUMS, *_PRODUCTS):
        return float(exact) if is_in_range(size, dtype) and 2.0**-60 < size < 2.0**60 else None
    if is_in_range(size, dtype):
        return float(exact)
    was_beyond = any(isinstance(x, _Overflowed) and size >= abs(x) for x in operands)
    if was_beyond or size / _MARGIN > dt.largest(dtype):
        return _Overflowed(math.copysign(min(float(size), sys.float_info.max), -1 if exact < 0 else 1))
    return None


def _overflow(results: Sequence[Any]) -> Ball | None:
    """An infinity, if each way to keep the operands gives that or a number of its sign that is too large."""
    are_beyond = all(isinstance(each, _Overflowed) or math.isinf(each) for each in results)
    if not are_beyond or len({each > 0 for each in results}) > 1:
        return None
    return Ball(math.copysign(math.inf, results[0]), wide=float(min(map(abs, results))))


def _may_wrap(name: str, given: Sequence[Ball]) -> bool:
    """Whether the errors span so much of a period that the probes could all fall alike."""
    if name == "remainder" and given[1].value:
        quotient = abs(given[0].value / given[1].value)
        return bool(4 * (given[0].error + given[1].error * quotient) > abs(given[1].value))
    return name in ("sin", "cos", "tan") and given[0].error > 0.5


@lru_cache(maxsize=2**15, typed=True)
def step(function: ElementwiseFunction, dtype: str, *balls: Ball | None) -> Ball | None:
    given = [ball for ball in balls if ball and not (ball.error and not dt.is_floating(dtype))]
    if len(given) < len(balls):
        return None
    if not dt.is_floating(dtype):
        found = _exactly(function, dtype, [ball.value for ball in given])
        return None if found is None else Ball(found)
    name, accuracy = function.name, function.accuracy_in(dtype)
    sizes = [abs(ball.value) for ball in given if ball.value and math.isfinite(ball.value)]
    if accuracy == "approximate" and name not in _PRODUCTS:
        least, greatest = limits.MODERATE_REAL
        if any(ball.wide for ball in given) or not all(least <= size <= greatest for size in sizes):
            return None
        if math.isfinite(first := given[0].value):  # where the function is ill-conditioned, this shows it
            given[0] = Ball(first, given[0].error + 4 * dt.eps(dtype) * abs(first))
    if _may_wrap(name, given):
        return None
    with gmpy2.context(precision=functions.PRECISION):
        results = [_at(function, dtype, row) for row in product(*(_probes(b, given) for b in given))]
    if None in results:
        return None
    if any(isinstance(each, _Overflowed) for each in results):
        return _overflow(results)
    # In another order, a step on the way may leave the range.
    binades = sum(map(binades_of, given)) * (2 if name == "square" else 1) if name in _PRODUCTS else 0.0
    if binades > dt.max_exponent(dtype) - 2 and any(ball.binades for ball in given):
        return None
    if name in _SUMS and sum(sizes) > dt.largest(dtype) / 4:
        return None
    middle, *around = results
    if not isinstance(middle, float) or not math.isfinite(middle):
        return Ball(middle, binades=binades) if all(repr(each) == repr(middle) for each in around) else None
    spread = [abs(each - middle) for each in around]
    if not all(each <= limits.STEADY * max(abs(middle), 1) for each in spread):
        return None
    error = max(spread, default=0.0)
    is_exact = name in _EXACT_IF_SHORT and not error and all(is_short(n, dtype) for n in [middle, *sizes])
    if accuracy == "approximate" and not is_exact:
        error += limits.half_significand(dtype) * abs(middle)
    elif accuracy == "rounded" and not is_exact:
        error += limits.reordered(dtype) * (sum(sizes) if name in (*_SUMS, "remainder") else abs(middle))
    if name in ("negative", "positive", "abs"):  # a compiler looks through these for a product
        binades = given[0].binades
    return Ball(middle, error, binades=binades) if math.isfinite(abs(middle) + error) else None


def cast(ball: Ball | None, target: str) -> Ball | None:
    """Either neighbour will do, as in a single cast."""
    if ball is None:
        return None
    value, error = ball.value, ball.error
    if target == "bool":
        return Ball(value != 0) if not error or abs(value) > error else None
    if dt.is_floating(target):
        if not math.isfinite(value):
            return None if ball.wide else Ball(value)
        if not (is_in_range(abs(value), target) and is_in_range(abs(value) + error, target)):
            return None
        return Ball(float(value), error + (0 if is_short(value, target) else dt.eps(target) * abs(value)))
    least, greatest = dt.bounds(target)
    if not (least <= value - error <= value + error <= greatest and least <= value <= greatest):
        return None
    return Ball(int(value), math.ceil(error) + 1.0 if error or value % 1 else 0.0)
