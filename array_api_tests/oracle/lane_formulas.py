"""A proposal's formula for a reduction, on one lane, with bounds of what rounding may do to it.

Each step is worked out on intervals and widened by a relative error. A sum is widened by a part of its
terms' sizes, which leaves room for any order. Steps have a far wider range than any dtype.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

import gmpy2

from ..inputs import dtypes as dt
from . import reductions
from .formulas import Term, reduction

_BITS = 128
_EXACT = {
    *("abs", "ceil", "copysign", "floor", "imag", "max", "min", "real", "trunc", "inf", "nan"),
    *("And", "Eq", "Gt", "GtE", "IfExp", "Lt", "LtE", "Not", "NotEq", "Or", "UAdd", "USub"),
}
_EXACT_IF_WHOLE = {"Add", "Sub", "Mult", "number"}  # as a count or an exponent has to be
_OSCILLATING = {"cos", "sin", "tan", "fmod", "gamma", "lgamma", "digamma"}


class Bounds(NamedTuple):
    value: Any
    low: Any
    high: Any

    @property
    def is_point(self) -> bool:
        return not self.low < self.high

    @property
    def size(self) -> Any:
        return max(abs(self.low), abs(self.high))

    def probes(self) -> list[Any]:
        """The value first, then where a function of it may be least or greatest."""
        if self.is_point:
            return [self.value]
        return [self.value, self.low, self.high, *([gmpy2.zero()] if self.low < 0 < self.high else [])]


class Answer(NamedTuple):
    """For one lane. An error is infinite where the formula decides nothing."""

    value: float
    wrong: float  # beyond this error, if the steps as written may overflow and underflow in the dtype
    wrong_in_any_range: float  # if they may not
    inaccurate: float


def _point(value: Any) -> Bounds:
    return Bounds(value, value, value)


def _unbounded(value: Any) -> Bounds:
    return Bounds(value, -gmpy2.inf(), gmpy2.inf())


def _hull(values: Sequence[Any]) -> Bounds:
    if not any(nans := [each != each for each in values]):
        return Bounds(values[0], min(values), max(values))
    return _point(values[0]) if all(nans) else _unbounded(values[0])


@dataclass
class _Evaluation:
    counts: Counter[float]  # of the lane's elements
    dtype: str
    grade: int  # in `reductions.limits`
    keeps_range: bool = False  # of the dtype, as the plainest implementation would
    has_left_range: bool = False

    def __post_init__(self) -> None:
        self.n = self.counts.total()
        self._step, self._fold = (reductions.limits(self.dtype, n)[self.grade] for n in (1, self.n))
        self._tiny, self._largest = dt.smallest_normal(self.dtype), dt.largest(self.dtype)

    def of(self, term: Term) -> list[Bounds]:
        """One for each distinct element if the term varies with them, and else just one."""
        if term.name == "x":
            return [_point(gmpy2.mpfr(element)) for element in self.counts]
        if term.name == "n":
            return [_point(gmpy2.mpfr(self.n))]
        columns = [self.of(part) for part in term.parts]
        rows = len(self.counts) if term.varies or term.reduces else 1
        columns = [
            each if part.varies else each * rows for part, each in zip(term.parts, columns, strict=True)
        ]
        if term.reduces:
            return [self._reduced(term.name, columns[0])]
        return [self._applied(term, [column[row] for column in columns]) for row in range(rows)]

    def _applied(self, term: Term, operands: Sequence[Bounds]) -> Bounds:
        found = _hull([term.apply(*row) for row in product(*(each.probes() for each in operands))])
        if term.name in _OSCILLATING and operands[0].high - operands[0].low > 0.5:
            return _unbounded(found.value)  # the probes could all fall alike
        is_whole = found.is_point and gmpy2.is_integer(found.value) and abs(found.value) < 2**24
        if term.name in _EXACT or (is_whole and term.name in _EXACT_IF_WHOLE):
            return found
        return self._rounded(found, self._step * abs(found.low), self._step * abs(found.high))

    def _rounded(self, found: Bounds, below: Any, above: Any, overflows: bool = False) -> Bounds:
        if found.is_point and not gmpy2.is_finite(found.value):
            return found
        low, high = found.low - below, found.high + above
        if not low <= high:
            return _unbounded(found.value)
        overflows = overflows or max(-low, high) > self._largest
        underflows = 0 < low < self._tiny or -self._tiny < high < 0
        self.has_left_range |= overflows or underflows
        if self.keeps_range and overflows:
            return _unbounded(found.value)
        if self.keeps_range and underflows:
            low, high = min(low, gmpy2.zero()), max(high, gmpy2.zero())
        return Bounds(found.value, low, high)

    def _reduced(self, name: str, terms: list[Bounds]) -> Bounds:
        if name in ("max", "min"):
            if not terms or any(each.value != each.value for each in terms):
                return _point(gmpy2.nan())
            return Bounds(*map(max if name == "max" else min, zip(*terms, strict=True)))
        counted = list(zip(terms, self.counts.values(), strict=True))
        if name == "prod":
            return self._product(counted)
        total = Bounds(*(gmpy2.fsum([each[part] * count for each, count in counted]) for part in range(3)))
        size = gmpy2.fsum([each.size * count for each, count in counted])
        total = self._rounded(total, self._fold * size, self._fold * size, size > self._largest)
        if name == "sum":
            return total
        mean = Bounds(*(part / self.n for part in total))
        return self._rounded(mean, self._step * abs(mean.low), self._step * abs(mean.high))

    def _product(self, counted: list[tuple[Bounds, int]]) -> Bounds:
        total, binades = _point(gmpy2.mpfr(1)), 0.0
        for each, count in counted:
            total = _hull([a * b**count for a, b in product(total.probes(), each.probes())])
            if gmpy2.is_regular(each.value):
                binades += count * abs(float(gmpy2.log2(abs(each.value))))
        may_leave_range = binades > dt.max_exponent(self.dtype) - 2  # in some order
        return self._rounded(total, self._fold * total.size, self._fold * total.size, may_leave_range)

    def result(self, term: Term) -> tuple[float, float]:
        """The value, and the error that is allowed once that is rounded to the dtype."""
        with gmpy2.context(precision=_BITS) as context:
            (found,) = self.of(term)
            value = float(found.value)
            if context.overflow or not gmpy2.is_finite(found.value):  # the first is past even MPFR's range
                return value, 0.0 if found.is_point and not context.overflow else math.inf
            error = float(max(found.value - found.low, found.high - found.value))
        error += dt.eps(self.dtype) * abs(value) + self._tiny
        return value, error if abs(value) + error < self._largest else math.inf


@lru_cache(maxsize=2**12)
def _answer(formula: str, dtype: str, elements: tuple[tuple[float, int], ...]) -> Answer:
    term, counts = reduction(formula), Counter(dict(elements))
    required = _Evaluation(counts, dtype, 0)
    value, wrong = required.result(term)
    inaccurate = _Evaluation(counts, dtype, 1).result(term)[1]
    if not required.has_left_range:
        return Answer(value, wrong, wrong, inaccurate)
    as_written = _Evaluation(counts, dtype, 0, keeps_range=True).result(term)[1]
    return Answer(value, as_written, wrong, inaccurate)


def answer(formula: str, dtype: str, lane: Sequence[float]) -> Answer:
    return _answer(formula, dtype, tuple(Counter(lane).items()))
