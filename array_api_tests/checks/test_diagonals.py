"""`matrix_transpose`, `diagonal` and `trace`."""

from dataclasses import replace
from math import inf, nan
from typing import Any

import numpy as np

from ..api import (
    AllOf,
    Array,
    Call,
    Case,
    DType,
    Equals,
    Run,
    arrays,
    check,
    dt,
    dtypes,
    exactly,
    keyword,
    over,
    swept,
)
from ..inputs import summands
from ..inputs.data import complex_from, scattered
from ..oracle.products import diagonal_of
from ..spaces import contractions, magnitudes, matrices
from ..spaces.values import MOVED_VALUES, SUMMAND_VALUES
from .numerics import GRADED, ByClause, sums, typed, under

STACK = (2, 4, 5)
MOVED = arrays(shape=matrices.ANY_MATRICES, values=MOVED_VALUES.only("extremes", "distinct", "mostly zero"))
NO_DTYPE = {True: replace(keyword([None], name="dtype"), minor=frozenset(["None"])), False: keyword([])}


@check(["matrix_transpose", "linalg.matrix_transpose"], clauses=["values", "dtype", "shape", "empty"])
@over(x=MOVED)
def test_matrix_transpose(run: Run, x: Array) -> Case:
    expect = exactly(x.data.swapaxes(-1, -2))
    return Case(Call(run.api.name, x), under(run, None if x.data.size else "empty", expect))


@check("linalg.diagonal", clauses=["values", "dtype", "shape", "empty"])
@over(x=MOVED, offset=matrices.OFFSETS)
def test_diagonal(run: Run, x: Array, **options: Any) -> Case:
    want = diagonal_of(x.data, **options)
    return Case(Call(run.api.name, x, **options), under(run, None if want.size else "empty", exactly(want)))


def _trace_dtype(run: Run, dtype: str) -> str:
    """The default dtype of its kind replaces a narrower one, for the kinds that the version names."""
    kind = next((kind for kind in run.api.facts["widens"] if dtype in run.spec.dtypes(kind)), None)
    if kind is None:
        return dtype
    default = ("u" if dtype.startswith("u") else "") + run.default_dtype(kind)
    return max(dtype, default, key=lambda name: np.dtype(name).itemsize)


def _traces(x: Array, offset: int, worked_in: str, result: str) -> ByClause:
    terms = summands.widened(diagonal_of(x.data, offset))
    return sums(np.array(terms.sum(-1)), abs(terms).sum(-1), terms.shape[-1], worked_in) | typed(
        result, x.shape[:-2]
    )


@check("linalg.trace", clauses=[*GRADED, "empty", "empty-sum"])
@over(
    x=arrays(shape=matrices.ANY_MATRICES, values=swept(SUMMAND_VALUES, magnitudes.BY_SIGN_AND_DECADE)),
    offset=matrices.OFFSETS,
    result=lambda run: NO_DTYPE["dtype" in run.api.parameters],
)
def test_trace(run: Run, x: Array, **options: Any) -> Case | None:
    offset, count = options.get("offset", 0), diagonal_of(x.data, options.get("offset", 0)).shape[-1]
    if dt.is_integer(x.dtype):
        x = x.holding(summands.at_most(x.data, dt.bounds(x.dtype)[1] // max(count, 1)))
    clause = "empty-sum" if not count else None if x.data.size else "empty"
    if clause and not run.has(clause):
        return None
    expect = _traces(x, offset, x.dtype, _trace_dtype(run, x.dtype))
    return Case(Call(run.api.name, x, **options), under(run, clause, expect))


def _rank(dtype: str) -> int:
    return dt.is_floating(dtype) + dt.is_complex(dtype)


@check("linalg.trace", clauses=["dtype-keyword"])
@over(pair=contractions.pairs_of_dtypes(lambda run, a, b: _rank(a) <= _rank(b)))
def test_trace_in_another_dtype(run: Run, pair: tuple[str, str]) -> Case:
    narrowest = min(pair, key=lambda name: dt.precision(name) if dt.is_floating(name) else 99)
    x = Array(scattered(pair[0], STACK, low=0 if "uint" in "".join(pair) else -8))
    call, expect = Call(run.api.name, x, offset=1, dtype=DType(pair[1])), _traces(x, 1, narrowest, pair[1])
    return Case(call, {"dtype-keyword": AllOf(expect["dtype"], expect["values"])}, pair)


@check("linalg.trace", clauses=["casts-first"])
@over(pair=contractions.pairs_of_dtypes(lambda run, a, b: a != b == run.spec.promote(a, b) and a[0] == b[0]))
def test_trace_casts_first(run: Run, pair: tuple[str, str]) -> Case:
    """The dtype of x cannot hold the sums, and the result's can."""
    greatest = dt.bounds(pair[0])[1] if dt.is_integer(pair[0]) else dt.largest(pair[0])
    x = Array((greatest - scattered("uint8", STACK) * np.float64(greatest // 64 or 1)).astype(pair[0]))
    options = {} if pair[1] == _trace_dtype(run, pair[0]) else {"dtype": DType(pair[1])}
    return Case(
        Call(run.api.name, x, **options), {"casts-first": _traces(x, 0, pair[1], pair[1])["values"]}, pair
    )


@check("linalg.trace", clauses=["as-addition"])
@over(dtype=dtypes("floating"))
def test_trace_of_non_finite_values(run: Run, dtype: str) -> Case:
    terms = np.array([[1, nan, 2], [inf, 1, 2], [1, 2, -inf], [inf, 1, -inf], [inf, inf, 1], [1, 2, 3]])
    terms = complex_from(terms, terms[::-1], dtype) if dt.is_complex(dtype) else terms
    data = np.zeros((len(terms), 3, 3), dtype)
    data[:, 0, 1], data[:, 2, 0] = nan, inf  # what is off the diagonal plays no part
    data[:, range(3), range(3)] = terms
    return Case(Call(run.api.name, Array(data)), {"as-addition": Equals(terms.sum(-1))})
