"""What is required and what is recommended of an element-wise function, for columns of operands."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import gmpy2
import numpy as np

from ..inputs import data
from ..inputs import dtypes as dt
from ..inputs.arrays import Data, dtype_name
from ..spec import Api
from . import formulas, functions, limits
from .answers import Answers, parts_of, sign_bits
from .conditions import SpecialCase
from .gross import GROWING_PART, one_digit

# MPC takes very long when a part of the operand is large. By then the result is out of range, or the period
# is lost in rounding.
_GROWING_REACH, _PERIODIC_REACH = 1000.0, 1e8
_NUDGE = 2.0**-40


@dataclass(frozen=True, eq=False)
class ElementwiseFunction:
    """An element-wise function's record. A function and its operators share one, and so its tables."""

    name: str
    operands: int
    accuracy: str
    complex_accuracy: str
    result: str
    rules: tuple[SpecialCase, ...]
    is_formula: bool = False  # its name is a proposal's formula, which no table here has a row for

    def exact(self, dtype: str) -> functions.Function:
        if self.is_formula:
            return formulas.exact(self.name, self.operands, self.result_dtype(dtype))
        return functions.exact(self.name, dtype)

    def precise(self, dtype: str) -> functions.Function:
        if self.is_formula:
            return formulas.precise(self.name, self.operands)
        return functions.precise(self.name, dtype)

    def accuracy_in(self, dtype: str) -> str:
        if dt.is_complex(dtype):
            return self.complex_accuracy
        return self.accuracy if dt.is_floating(dtype) else "exact"

    def result_dtype(self, dtype: str) -> str:
        return {"bool": "bool", "real": dt.real_of(dtype), "promoted": dtype}[self.result]


_shared = cache(ElementwiseFunction)


def function_of(api: Api) -> ElementwiseFunction:
    facts = api.facts
    return _shared(
        facts.get("formula", api.as_checked.family),
        facts["operands"],
        facts["accuracy"],
        facts.get("complex_accuracy", "exact" if facts["accuracy"] == "exact" else "approximate"),
        facts.get("result", "promoted"),
        tuple(
            SpecialCase.of(name, clause.facts)
            for name, clause in api.clauses.items()
            if "rule" in clause.facts
        ),
        "formula" in facts,
    )


@dataclass(frozen=True)
class Reference:
    """Every array has a row for each row of the operands."""

    defined: Data  # the standard says what the result is
    binding: Data  # `required` asks for half the significand or more; elsewhere for one digit, or nothing
    required: Answers
    recommended: Answers | None = None
    unit: Data | None = None  # the unit in the last place
    residue: Data | None = None  # the true result less `want`, in those units

    def errors(self, got: Data, rows: Data) -> Data:
        """How many units each element is off; NaN where the true result is no normal number."""
        assert self.unit is not None and self.residue is not None
        want = self.required.want[rows]
        size = abs(want).max(axis=1)
        off = abs((parts_of(got).astype("float64") - want) / self.unit[rows] - self.residue[rows]).max(axis=1)
        off[~(off < limits.LARGEST_REPORTED_ULPS)] = limits.LARGEST_REPORTED_ULPS
        off[~((size >= dt.smallest_normal(dtype_name(want))) & (size < math.inf))] = math.nan
        return np.asarray(off)


def reference(function: ElementwiseFunction, operands: Sequence[Data], dtype: str, wanted: Data) -> Reference:
    """`dtype` is the promoted one. Only the rows in `wanted` are worked out; the others are not `defined`."""
    with np.errstate(all="ignore"):
        columns = [x.astype(dtype, copy=False) for x in operands]
        if function.accuracy_in(dtype) == "exact":
            return _exact(function, columns, dtype, wanted)
        return _inexact(function, columns, dtype, wanted)


def is_moderate(operands: Sequence[Data]) -> Data:
    sizes = abs(np.hstack([parts_of(x) for x in operands]))
    is_complex = any(x.dtype.kind == "c" for x in operands)
    least, greatest = (1 / limits.MODERATE, limits.MODERATE) if is_complex else limits.MODERATE_REAL
    return np.asarray(((sizes == 0) | (sizes >= least) & (sizes <= greatest)).all(axis=1))


def _exact(function: ElementwiseFunction, columns: list[Data], dtype: str, wanted: Data) -> Reference:
    evaluate, result = function.exact(dtype), function.result_dtype(dtype)
    rows = zip(wanted.tolist(), zip(*(x.tolist() for x in columns), strict=True), strict=True)
    values = [evaluate(*row) if asked else None for asked, row in rows]
    defined = np.array([value is not None for value in values], bool)
    if not dt.is_floating(result):
        return Reference(defined, defined, Answers.exact(np.array([v or 0 for v in values], result)[:, None]))
    pairs = [v if isinstance(v, tuple) else (0, 0) if v is None else (v, v) for v in values]
    want, other = (parts_of(np.array([pair[i] for pair in pairs], result)) for i in (0, 1))
    signed = (want == 0) & (sign_bits(want) == sign_bits(other))
    tolerance = _flushing(abs(want), result) * (want != 0)
    if function.name == "round" and dt.is_complex(dtype):
        signed &= parts_of(columns[0]) == 0
    if function.name == "negative" and dt.is_complex(dtype):
        signed[...] = False  # the text also describes it as a product with -1, which gives other zeros
    if function.name == "floor_divide":
        signed[...] = False  # the sign of a zero quotient is a special case of its own
        large = (abs(want) > 2.0 ** (dt.precision(dtype) - 3)) & (abs(want) < math.inf)
        tolerance[large] = (limits.LARGE_QUOTIENT_ULPS * _unit(abs(want), dtype)[large]).clip(1)
    return Reference(defined, defined, Answers(want, other, tolerance, signed))


def _passes_through_subnormal(columns: list[Data], dtype: str) -> Data:
    """Whether the truncated remainder, from which Python's is made, is one that a library may flush."""
    pairs = zip(*(x.tolist() for x in columns), strict=True)
    sizes = [abs(math.fmod(a, b)) if math.isfinite(a) and b else 0 for a, b in pairs]
    return np.array([0 < size < dt.smallest_normal(dtype) for size in sizes], bool)


def _is_within_reach(function: ElementwiseFunction, columns: list[Data], dtype: str) -> Data:
    name, parts = function.name, np.hstack([parts_of(x) for x in columns]).astype("float64")
    if not dt.is_complex(dtype):
        return np.asarray((parts == parts).all(axis=1))
    reach = _PERIODIC_REACH if name in (*GROWING_PART, "pow") else dt.largest(dtype)
    within = (abs(parts) <= (formulas.REACH if function.is_formula else reach)).all(axis=1)
    if name in GROWING_PART:
        growth = parts[:, 0] if name in ("exp", "expm1") else abs(parts[:, GROWING_PART[name]])
        within &= growth <= _GROWING_REACH
    return np.asarray(within)


def _inexact(function: ElementwiseFunction, columns: list[Data], dtype: str, wanted: Data) -> Reference:
    rounded, is_complex = function.accuracy_in(dtype) == "rounded", dt.is_complex(dtype)
    result, moderate = function.result_dtype(dtype), is_moderate(columns)
    wanted = wanted & _is_within_reach(function, columns, dtype)
    if function.name == "remainder":
        wanted = wanted & ~_passes_through_subnormal(columns, dtype)
    flat_limit = None if is_complex else limits.ULPS.get(function.name)
    high, low, condition = _precisely(function, columns, result, wanted, conditioned=not rounded)
    want = data.rounded(high, dt.real_of(result))
    size = abs(high).max(axis=1, keepdims=True)
    defined = wanted & (abs(want) < math.inf if is_complex else want == want).all(axis=1)
    unit = _unit(size, result)
    residue = (high - want + low) / unit
    residue[residue != residue] = 0
    if rounded:
        answers = Answers(want, want, _flushing(size, result) * (want != 0), want == 0)
        either = replace(answers, other=_across_a_tie(want, high - want + low))
        return Reference(defined, defined, either, answers, unit, residue)
    slack = 4 * _flushing(size / 4, result)  # a step on the way may be flushed too
    binding = defined & moderate & (size[:, 0] < math.inf) & (condition <= limits.WELL_CONDITIONED)
    scaled = moderate | (not is_complex or function.name == "pow")
    ulps = flat_limit or limits.OTHER_ULPS * (condition * scaled).clip(1)[:, None]
    if result in dt.HALF_PRECISION:  # moderate operands can overflow here
        binding &= (size[:, 0] <= dt.largest(result)) & (condition <= limits.WELL_CONDITIONED_IN_HALF)
        ulps = limits.HALF_ULPS + ulps * dt.eps(dt.worked_in(result)) / dt.eps(result)
    other, loose = want.copy(), size * limits.half_significand(result) + slack
    # A proposal's formula does not tell what may overflow on the way.
    digit = (
        math.inf if function.is_formula else one_digit(function.name, columns, size[:, 0], condition, result)
    )
    loose[:, 0] = np.where(binding, loose[:, 0], digit + slack[:, 0])
    other[loose[:, 0] == math.inf] = math.nan
    tight = unit * ulps + slack
    tight[abs(want).max(axis=1) == math.inf] = 0
    unsigned = np.zeros(want.shape, bool)
    return Reference(
        defined,
        binding,
        Answers(want, other, loose, unsigned),
        Answers(want, want, tight, unsigned),
        unit,
        residue,
    )


def _across_a_tie(want: Data, error: Data) -> Data:
    """What rounding ties away from zero gives: IEEE 754 offers it, and ties to even are only recommended."""
    across = (want + 2 * error).astype(want.dtype)
    tied = (abs(across) > abs(want)) & (across.astype("float64") - want == 2 * error)
    other = want.copy()
    other[tied] = across[tied]
    return other


def _precisely(
    function: ElementwiseFunction, columns: list[Data], result: str, wanted: Data, conditioned: bool
) -> tuple[Data, Data, Data]:
    """The true results as the sum of two float64 arrays, and the condition numbers if they are asked for."""
    is_complex = columns[0].dtype.kind == "c"
    evaluate = function.precise("complex128" if is_complex else "float64")
    drop = complex if dt.is_complex(result) else float
    high, low = (np.zeros(len(wanted), drop) for _ in range(2))
    condition = np.zeros(len(wanted))
    rows = list(zip(*(x.tolist() for x in columns), strict=True))
    with gmpy2.context(precision=functions.PRECISION):
        one = gmpy2.mpfr(1)
        nudge = one + _NUDGE
        lift = gmpy2.mpc if is_complex else one.__mul__  # ten times as fast as gmpy2.mpfr
        for i in wanted.nonzero()[0].tolist():
            x = [lift(value) for value in rows[i]]
            y = evaluate(*x)
            high[i] = nearest = drop(y)
            low[i] = drop(y - nearest)
            if conditioned:
                moved = sum(abs(evaluate(*x[:k], x[k] * nudge, *x[k + 1 :]) - y) for k in range(len(x)))
                condition[i] = moved / abs(y) / _NUDGE if moved > 0 else 0
                # The nudge has left the domain. A whole number there is exact: asin(1), or a power of -2.
                if moved != moved and gmpy2.is_finite(y) and not is_complex and not gmpy2.is_integer(x[-1]):
                    condition[i] = math.inf
    return parts_of(high), parts_of(low), condition


def _unit(size: Data, dtype: str) -> Data:
    """The unit in the last place of numbers of this size."""
    normal = size.astype("float64").clip(dt.smallest_normal(dtype), dt.largest(dtype))
    return np.asarray((normal.view("int64") >> 52 << 52).view("float64") * dt.eps(dtype))


def _flushing(size: Data, dtype: str) -> Data:
    """The tolerance for results below the normal range, which a library need not support."""
    tiny = dt.smallest_normal(dtype)
    return np.asarray((size < tiny) * (2 * tiny))
