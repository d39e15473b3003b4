"""The checks of a reduction that a proposal's formula defines."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from ..api import (
    FEW_SHAPES,
    AllOf,
    Array,
    Call,
    Case,
    HasDtype,
    HasShape,
    IfAccepted,
    Near,
    Run,
    arrays,
    axes,
    check,
    choice,
    dt,
    over,
    patterns,
    swept,
)
from ..checks.reducing import REDUCTION, arranged
from ..engine.check import Check
from ..expectations.basic import Expectation
from ..inputs.arrays import Data
from ..inputs.data import without_repeats
from ..inputs.lanes import lanes_shape, to_lanes
from ..oracle.lane_formulas import answer
from ..spaces.factors import Factor
from ..spaces.magnitudes import BY_SIGN_AND_DECADE
from ..spaces.values import SUMMAND_VALUES, Pattern, Size, distinct
from ..spec import Api, Clause
from .reductions import CLAUSES, FINITE, KINDS, Kinds, cases_by_kinds, kind_of, parse_case

_MOST_ELEMENTS = 5000  # distinct ones, since each is worked out alone
_MOST_MIXTURES = 8  # for one special case
_SKIPS = {"wide-range": "no step of the formula leaves the range of a dtype, for any input that is tried"}
_FILLED = FEW_SHAPES.such_that(lambda shape: shape and 0 not in shape)


def _positive(dtype: str, size: Size, seed: int) -> Data:
    return abs(distinct(dtype, size, seed))


def _huge(dtype: str, size: Size, seed: int) -> Data:
    """Their squares overflow."""
    return np.ldexp(_positive(dtype, size, seed), dt.max_exponent(dtype) * 5 // 8)


def _tiny(dtype: str, size: Size, seed: int) -> Data:
    return np.ldexp(_positive(dtype, size, seed), -dt.max_exponent(dtype) * 5 // 8)


def _rows_apart(dtype: str, size: Size, seed: int) -> Data:
    """No one shift or scale suits all the lanes."""
    offsets = np.array([0, 1000, -1000])[np.arange(size[0]) % 3]
    return np.asarray(distinct(dtype, size, seed) / 64 + offsets[:, None], dtype)


_MORE = {"positive": _positive, "huge": _huge, "tiny": _tiny, "far apart between results": _rows_apart}
_VALUES = swept(
    SUMMAND_VALUES.without("extremes").plus({name: Pattern(fill, "f") for name, fill in _MORE.items()}),
    BY_SIGN_AND_DECADE,
)


@dataclass(frozen=True)
class _Mixture:
    """Two lanes in three have elements of just these kinds. The others show what leaks out of those."""

    kinds: tuple[str, ...]

    def __call__(self, dtype: str, size: Size, seed: int) -> Data:
        lanes = np.ldexp(_positive(dtype, size, seed), -5)
        for row in range(min(len(lanes), 12)):
            if row % 3 != 1 and size[1]:
                factors = np.full(size[1], KINDS[self.kinds[0]], dtype)
                for step, kind in enumerate(self.kinds[1:]):
                    factors[(row - 1 - step) % size[1]] = KINDS[kind]
                lanes[row] *= factors
        return lanes


@cache
def _mixtures(rules: tuple[str, ...]) -> Factor:
    chosen = [kinds for rule in rules for kinds in parse_case(rule).lanes[:_MOST_MIXTURES] if kinds]
    # Alone, a special value seldom shows that it is ignored.
    chosen.sort(key=lambda kinds: len(kinds) != 2)
    ordered = [tuple(kind for kind in KINDS if kind in kinds) for kinds in chosen]
    return patterns({" and ".join(kinds): _Mixture(kinds) for kinds in ordered})


def _special_values(run: Run) -> Factor:
    return _mixtures(
        tuple(clause.facts["rule"] for clause in run.api.clauses.values() if _is_special(clause))
    )


def _is_reduction(api: Api) -> bool:
    return "reduces" in api.facts


def _is_special(clause: Clause) -> bool:
    """A special case for some elements. The one for none is met through shapes."""
    return "rule" in clause.facts and any(parse_case(clause.facts["rule"]).lanes)


def _is_usual(clause: Clause) -> bool:
    return clause.name in CLAUSES or ("rule" in clause.facts and not _is_special(clause))


def _is_of_values(clause: Clause) -> bool:
    return clause.name in ("values", "wide-range", "accuracy")


def _of_lane(
    api: Api, cases: dict[Kinds, Clause], dtype: str, lane: list[float]
) -> tuple[float, dict[str, float]] | None:
    """The result, and the error that each clause allows. None if the proposal leaves the lane open."""
    kinds = frozenset(map(kind_of, set(lane)))
    case = cases.get(kinds)
    if not (case or (kinds and kinds <= FINITE)):
        return None
    if case and (result := parse_case(case.facts["rule"]).result) is not None:
        return result, {case.name: dt.eps(dtype) * abs(result) if math.isfinite(result) else 0.0}
    found = answer(api.facts["formula"], dtype, lane)
    if case:
        return found.value, {case.name: found.wrong}
    if not math.isfinite(found.value):  # as the logarithm of a negative number is not
        return found.value, {}
    if found.wrong > 2 * found.wrong_in_any_range:
        return found.value, {"wide-range": found.wrong_in_any_range}
    return found.value, {"values": found.wrong, "accuracy": found.inaccurate}


def _by_clause(api: Api, x: Array, options: dict[str, Any]) -> dict[str, Expectation] | None:
    lanes = to_lanes(x.data, options.get("axis"))
    few, places = without_repeats(lanes)
    rows, cases = few.tolist(), cases_by_kinds(api.clauses.values())
    if sum(len(set(lane)) for lane in rows) > _MOST_ELEMENTS or not (lanes.shape[1] or frozenset() in cases):
        return None
    want, errors = np.zeros(len(rows)), defaultdict[str, Data](lambda: np.full(len(rows), math.inf))
    for row, lane in enumerate(rows):
        if not (found := _of_lane(api, cases, x.dtype, lane)):
            return None  # a library may refuse the whole call
        want[row] = found[0]
        for clause, error in found[1].items():
            if error < math.inf:
                errors[clause][row] = error
    want = arranged(want[places], x, options)
    allowed = {clause: arranged(each[places], x, options) for clause, each in errors.items()}
    expect: dict[str, Expectation] = {
        c: Near(want, each, where=each < math.inf) for c, each in allowed.items()
    }
    return expect | {"dtype": HasDtype(x.dtype), "shape": HasShape(want.shape)}


def _call_clause(x: Array, axis: Any) -> str | None:
    """Libraries often refuse these calls, so they have clauses of their own."""
    if axis is None or isinstance(axis, tuple):
        return "all-axes" if axis is None else "several-axes" if axis else "no-axes"
    return "no-results" if x.shape[axis] and 0 in x.shape else None


def _case(run: Run, x: Array, options: dict[str, Any], judges: Callable[[Clause], bool]) -> Case | None:
    clause, expect = _call_clause(x, options.get("axis")), _by_clause(run.api, x, options)
    if not expect or (clause and not run.has(clause)):
        return None
    if x.data.size and expect.keys() == {"dtype", "shape"}:  # the formula has no value for these elements
        return None
    if clause:
        usual = {clause: AllOf(*(expect.pop(name) for name in ("shape", "values") if name in expect))}
        if x.shape and "axis" not in options:  # so common that every clause judges it, but one its refusal
            others = {name: IfAccepted(each) for name, each in expect.items()}
            expect = {**usual, **others} if x.data.size else expect
        elif lanes_shape(x.shape, options.get("axis"))[1]:
            expect = {**usual, "dtype": expect["dtype"]}
        else:
            return None
    own = {name: each for name, each in expect.items() if run.has(name) and judges(run.api.clauses[name])}
    return Case(Call(run.api.name, x, **options), own) if own else None


@check(_is_reduction, clauses=_is_usual, skips=_SKIPS)
@over(x=arrays(values=_VALUES, along=None), **REDUCTION)
def test_formula(run: Run, x: Array, **options: Any) -> Case | None:
    return _case(run, x, options, _is_usual)


@check(_is_reduction, clauses=_is_of_values, skips=_SKIPS, implicit=False)
@over(x=arrays(shape=_FILLED, values=_VALUES, along=None), axis=axes())
def test_formula_along_an_axis(run: Run, x: Array, axis: int) -> Case | None:
    """Sweeps and small plans vary the values only in the plainest call, which above has no axis."""
    return _case(run, x, {"axis": axis}, _is_of_values)


@check(_is_reduction, clauses=_is_special)
@over(
    x=arrays(shape=_FILLED, values=_special_values, along=None), axis=axes(), has_axis=choice([True, False])
)
def test_special_cases(run: Run, x: Array, axis: int, has_axis: bool) -> Case | None:
    return _case(run, x, {"axis": axis} if has_axis else {}, _is_special)


def checks_of(apis: Iterable[Api]) -> list[Check]:
    checks = [test_formula, test_formula_along_an_axis, test_special_cases]
    return checks if any(map(_is_reduction, apis)) else []
