"""The `unique_*` functions, whose elements may come in any order, and `isin`."""

import math
from typing import Any

import numpy as np

from ..api import AllOf, Array, Call, Case, HasDtype, HasShape, Holds, Obeys, Run, check, exactly, grid
from ..cases import dtypes as dt
from ..cases.arrays import Data, Shape
from ..cases.data import complex_from
from ..cases.fills import choices, constant, ladder, neighbours, numbered, spread, sprinkled, tied
from ..cases.lanes import Sample
from ..engine.expectations import Expectation
from ..oracle.ordering import describes_set
from .survey import (
    LONG,
    MATRIX,
    RICH,
    USUAL,
    VECTOR,
    Dtypes,
    Given,
    both,
    explore_unless_lean,
    filed,
    given,
    mixed_pairs,
    row,
    special_clause,
    survey,
)

UNIQUE = ["unique_all", "unique_counts", "unique_inverse", "unique_values"]
NAN, INF = math.nan, math.inf


def _repeating(dtype: str, shape: tuple[int, int], seed: int) -> Data:
    """Values that occur once, twice and more, with one more that occurs only at the end."""
    count = math.prod(shape)
    values = numbered(dtype, (count + 1,), seed)
    picked = choices(max(count // 2, 1), (count,), seed)
    picked[-1:] = count
    return values[picked].reshape(shape)


def _close(dtype: str, shape: tuple[int, int], seed: int) -> Data:
    """Ordered landmarks, which rounding would merge. Complex ones often agree in one part."""
    if dtype == "bool":
        return numbered(dtype, shape, seed)
    if dt.is_complex(dtype):
        return complex_from(_close(dt.real_of(dtype), shape, seed), tied("int8", shape, seed), dtype)
    rungs = ladder(dtype, "-0.0" if seed % 2 else "0.0")
    return rungs[choices(len(rungs), shape, seed)]


def _parts(run: Run) -> dict[str, str]:
    """The source of each array of the result, by the name of its field."""
    if not run.has("fields"):
        return {"values": "out"}
    return {name: f"out[{index}]" for index, name in enumerate(run.api.clauses["fields"].facts["names"])}


def _described(run: Run, x: Array, **leeway: Any) -> Expectation:
    parts = _parts(run)
    return Obeys(describes_set, list(parts.values()), names=list(parts), x=x.data, **leeway)


@check(UNIQUE, clauses=[*USUAL, "fields", "counts-order", "zero-dimensional"])
def test_unique(run: Run) -> None:
    parts = _parts(run)
    in_order = " and ".join(f"out.{name} is {part}" for name, part in parts.items())
    fields = Holds(f"isinstance(out, tuple) and len(out) == {len(parts)} and {in_order}", "type(out)")

    def case(dtype: str, array: Sample, args: tuple[()], options: dict[str, Any]) -> Case:
        x, index = array.of(dtype, _repeating), run.default_dtype("indexing")
        distinct = (len(set(x.data.reshape(-1).tolist())),)
        expect = {
            "values": _described(run, x, paired=False),
            "dtype": AllOf(*(HasDtype(dtype if n == "values" else index, of) for n, of in parts.items())),
            "shape": AllOf(
                *(HasShape(x.shape if "inverse" in n else distinct, of) for n, of in parts.items())
            ),
        }
        expect |= {"fields": fields} if run.has("fields") else {}
        expect |= {"counts-order": _described(run, x)} if run.has("counts-order") else {}
        return filed(Call(run.api.name, x), expect, special_clause({}, x) if x.shape else "zero-dimensional")

    extra = [row(Sample(MATRIX, fill=fill, seed=1)) for fill in (tied, spread, numbered, _close, constant)]
    survey(run, case, lambda shape: [given()], Sample(RICH, fill=_close), extra)
    if not run.lean:
        run.explore(case, run.dtypes(), [row(())])
    # Counts and indices that the dtype of x could not hold.
    explore_unless_lean(run, case, run.dtypes("bool", "int8", "uint8"), row(Sample(LONG, fill=tied)))


# Each clause, the values that test it, and what the `values` clause leaves open for them.
UNEQUAL: dict[str, tuple[list[complex], list[complex], str]] = {
    "nan-distinct": (
        [NAN, INF, NAN, -NAN],
        [complex(NAN, 1), complex(1, NAN), complex(NAN, NAN), NAN],
        "nan",
    ),
    "zeros-merged": ([0.0, -0.0, -0.0, 0.0], [0j, complex(-0.0, 0), complex(0, -0.0), -0j], "zero"),
}


@check(UNIQUE, clauses=["values", *UNEQUAL])
def test_nan_and_signed_zeros(run: Run) -> None:
    def case(dtype: str, shape: Shape, clause: str) -> Case:
        real, whole, excused = UNEQUAL[clause]
        group = whole if dt.is_complex(dtype) else real
        x = Array(sprinkled(dtype, (1, math.prod(shape)), 0, [group]).reshape(shape))
        paired = run.has("counts-order")
        expect = {
            "values": _described(run, x, excused=excused, paired=paired),
            clause: _described(run, x, paired=paired),
        }
        return Case(Call(run.api.name, x), expect)

    sweep = grid(shape=[MATRIX] if run.lean else [MATRIX, LONG], clause=UNEQUAL)
    run.explore(case, run.dtypes("floating"), sweep, every=not run.lean)


def _membership(x1: Data, x2: Data, invert: bool = False) -> Data:
    members = set(x2.reshape(-1).tolist())
    return np.array([(v in members) != invert for v in x1.reshape(-1).tolist()], bool).reshape(x1.shape)


def _lookups(shape: Shape) -> list[Given]:
    """The argument is the shape of x2."""
    others = [given(other, invert=False) for other in [(), (0,), (2, 1, 2, 3, 2), LONG]]
    return [given(VECTOR, invert=True), given(MATRIX), *others, given((2, 0), invert=True)]


@check("isin", clauses=[*USUAL, "invert", "promotion"])
def test_isin(run: Run) -> None:
    def case(dtype: str, array: Sample, args: tuple[Shape], options: dict[str, bool]) -> Case:
        x1 = array.of(dtype, spread)
        members = spread(dtype, args[0], array.seed + 1).copy()
        # The end of x2 holds the last element of x1, and every third before it.
        shared = x1.data.reshape(-1)[::-3][: (members.size + 1) // 2]
        members.reshape(-1)[::-1][: len(shared)] = shared
        x2 = Array(members).viewed(array.layout)
        expect = exactly(_membership(x1.data, x2.data, **options))
        clause = "invert" if options.get("invert") else special_clause({}, x1, x2)
        return filed(Call("isin", x1, x2, **options), expect, clause)

    def rungs(dtypes: Dtypes, start: int) -> Case:
        first, second = both(dtypes)
        x1, x2 = Array(ladder(first)), Array(ladder(second)[start::2])
        expect = exactly(_membership(x1.data, x2.data))
        return filed(Call("isin", x1, x2), expect, "promotion" if first != second else None)

    survey(run, case, _lookups, Sample(RICH, fill=neighbours), [row((131,), (67,))])
    run.explore(rungs, mixed_pairs(run), grid(start=[0, 1]))
    if not run.lean:
        run.explore(rungs, run.dtypes(), grid(start=[0, 1]), every=True)


@check("isin", clauses=["scalars", "invert"])
def test_isin_with_a_scalar(run: Run) -> None:
    def case(dtype: str, rung: int, scalar_first: bool, options: dict[str, bool]) -> Case:
        x, scalar = Array(ladder(dtype)[:-1]), ladder(dtype)[rung]
        x1, x2 = [x.data, np.asarray(scalar)][:: -1 if scalar_first else 1]
        args = [x, int(scalar)][:: -1 if scalar_first else 1]
        expect = exactly(_membership(x1, x2, **options))
        return filed(Call("isin", *args, **options), expect, "invert" if options else "scalars")

    sweep = grid(rung=[-2, -1, 0, 3], scalar_first=[True, False], options=[{}, {"invert": True}])
    run.explore(case, run.dtypes(), sweep[::3] if run.lean else sweep)
