"""Reductions of a lane of numbers that carry a bound of their error, for any order of work."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from ..inputs import dtypes as dt
from . import limits
from .balls import Ball, binades_of, is_in_range, is_short

Lane = Sequence[tuple[Ball, int]]  # each number, and how often it occurs


def is_plain(ball: Ball | None, dtype: str) -> bool:
    """A reduction is judged only on such numbers."""
    return ball is not None and not ball.wide and (dt.is_floating(dtype) or not ball.error)


def _rounding(dtype: str, count: int) -> float:
    return limits.reordered(dtype) + count * dt.eps(dt.worked_in(dtype))


def _whole_sums(lane: Iterable[tuple[Ball, int]], dtype: str) -> Iterator[Ball | None]:
    (least, greatest), below, above = dt.bounds(dtype), 0, 0
    for ball, count in lane:
        below, above = below + min(ball.value, 0) * count, above + max(ball.value, 0) * count
        yield Ball(below + above) if least <= below and above <= greatest else None


def running_sums(lane: Iterable[tuple[Ball, int]], dtype: str) -> Iterator[Ball | None]:
    """None from where some order of the terms overflows."""
    if not dt.is_floating(dtype):
        yield from _whole_sums(lane, dtype)
        return
    total, error, size, terms, is_exact = 0.0, 0.0, 0.0, 0, True
    most, tiny = dt.largest(dtype) / 4, dt.smallest_normal(dt.worked_in(dtype))
    for ball, count in lane:
        total, error, terms = total + ball.value * count, error + ball.error * count, terms + count
        size += abs(ball.value) * count if math.isfinite(ball.value) else 0
        is_exact = is_exact and not error and is_short(ball.value, dtype) and is_short(size, dtype)
        if size > most:
            yield None
        elif is_exact or not math.isfinite(total):
            yield Ball(total)
        else:
            flushed = terms * tiny + dt.smallest_normal(dtype)
            yield Ball(total, error + _rounding(dtype, terms) * size + flushed)


def _sum(lane: Lane, dtype: str) -> Ball | None:
    return [*running_sums(lane, dtype)][-1]


def _product(lane: Lane, dtype: str) -> Ball | None:
    is_floating = dt.is_floating(dtype)
    room = dt.max_exponent(dtype) - 2 if is_floating else math.log2(dt.bounds(dtype)[1]) - 0.001
    if sum(binades_of(ball) * count for ball, count in lane) > room:
        return None
    value = math.prod(ball.value**count for ball, count in lane)
    if not is_floating:
        return Ball(value)
    if any(ball.error > limits.STEADY * abs(ball.value) for ball, _ in lane):
        return None
    if not (value and math.isfinite(value)):
        return Ball(value)
    drift = sum(ball.error / abs(ball.value) * count for ball, count in lane)
    drift += _rounding(dtype, sum(count for _, count in lane))
    is_steady = drift <= limits.STEADY and is_in_range(abs(value), dtype)
    return Ball(value, math.expm1(drift) * abs(value)) if is_steady else None


def _chosen(choose: Callable[..., Any]) -> Callable[[Lane, str], Ball | None]:
    def chosen(lane: Lane, dtype: str) -> Ball | None:
        values = [ball.value for ball, _ in lane]
        if any(value != value for value in values):
            return None
        value, errors = choose(values), [ball.error for ball, _ in lane]
        if not (any(errors) and math.isfinite(value)):
            return Ball(value)
        ends = (choose(ball.value + sign * ball.error for ball, _ in lane) for sign in (-1, 1))
        return Ball(value, max(abs(end - value) for end in ends))

    return chosen


REDUCTIONS: dict[str, Callable[[Lane, str], Ball | None]] = {
    "sum": _sum,
    "prod": _product,
    "max": _chosen(max),
    "min": _chosen(min),
    "all": _chosen(all),
    "any": _chosen(any),
}
