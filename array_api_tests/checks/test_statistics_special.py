"""The special cases of the statistical functions: NaN, infinities, signed zeros and too few elements."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..api import Array, Call, Case, Equals, HasDtype, HasShape, Near, Obeys, Run, check, grid
from ..cases import dtypes as dt
from ..cases.arrays import Data, Shape
from ..cases.fills import balanced, sprinkled
from ..cases.lanes import Sample, reduced_shape, to_lanes
from ..engine.case import Parameters
from ..engine.expectations import Expectation
from ..oracle import reductions as oracle
from .survey import LONG, MATRIX, VECTOR, Options, filed, row
from .test_statistics import ACCUMULATING, arranged

Groups = Sequence[Sequence[complex]]
NAN, INF = math.nan, math.inf
WIDE = Sample((8, 5))

# Some lanes have no NaN, so that one which leaks between lanes shows.
WITH_NAN: Groups = [[NAN], [NAN], [], [INF, NAN], [NAN, 0.0], [-0.0, 0.0], [-NAN, -INF], [INF]]
WITH_INFINITIES: Groups = [
    [INF],
    [-INF],
    [INF, -INF],
    [INF, INF],
    [-0.0],
    [0.0, -INF],
    [0.0, -0.0],
    [-0.0, -1],
]
IN_ONE_PART: Groups = [[complex(NAN, 1)], [complex(1, NAN)], [1j], [complex(NAN, 1), complex(2, NAN)]]
INFINITE_PARTS: Groups = [[complex(INF, 1)], [complex(1, -INF)], [complex(INF, INF), complex(-INF, 1)]]


def _sweep(run: Run) -> list[Parameters]:
    if run.api.name in oracle.STEPS:
        kept: Options = {"include_initial": True}
    else:
        kept = {"keepdims": True} | ({"correction": 1} if run.api.name in ("std", "var") else {})
    sweep = [row(WIDE, axis=-1), row((5, 8), axis=0, **kept), row(VECTOR), row(LONG), row((1031, 2), axis=0)]
    sweep += [row(Sample(VECTOR, seed=1)), row(Sample((67,), seed=1))]
    if "keepdims" in kept:
        sweep += [row(()), row(Sample(MATRIX, seed=1)), row((2, 8, 3), axis=(2, 0))]
    return sweep[:1] if run.lean else sweep


def _input(dtype: str, array: Sample, options: Options, groups: Groups) -> tuple[Array, Data]:
    """With an odd seed the lanes are reversed, so that the very first element is special."""
    axis, way = options.get("axis"), -1 if array.seed % 2 else 1
    x = array.of(dtype, lambda dtype, shape, seed: sprinkled(dtype, shape, seed, groups)[:, ::way], axis)
    return x, to_lanes(x.data, axis)


def _exact_case(run: Run, clause: str, dtype: str, array: Sample, options: Options, groups: Groups) -> Case:
    """A sum or product of small whole numbers and special values, which no order of work changes."""
    name, (x, lanes) = run.api.name, _input(dtype, array, options, groups)
    results = oracle.results(name, lanes, options.get("include_initial", False))
    want = arranged(name, np.array(results, dtype), x, options)
    # A sum may start from +0, and then never gives -0.
    signed = name.endswith("prod") and not dt.is_complex(dtype)
    return Case(Call(name, x, **options), {clause: Equals(want, signed_zeros=signed)})


def is_not_finite(got: Any, where: Any) -> str | None:
    if got.shape == where.shape and not (got - got == 0)[where].any():
        return None
    return f"out is {got.tolist()}, and x holds an infinity wherever {where.tolist()} is true"


@check([*ACCUMULATING, "max", "mean", "min", "std", "var"], clauses=["nan", "infinite-input"])
def test_nan_propagates(run: Run) -> None:
    name = run.api.name

    def case(dtype: str, array: Sample, args: tuple[()], options: Options) -> Case:
        x, lanes = _input(dtype, array, options, WITH_NAN)
        if name in ("std", "var"):
            results, tolerance, _ = oracle.spread(lanes, options.get("correction", 0), root=name == "std")
        elif name in ("max", "min"):
            extreme = max if name == "max" else min
            results = np.array([NAN if any(v != v for v in row) else extreme(row) for row in lanes.tolist()])
            tolerance = np.zeros(results.shape)
        else:
            results = np.array(oracle.results(name, lanes, options.get("include_initial", False)))
            tolerance = np.zeros(results.shape) + 4 * oracle.limits(dtype, 1)[0]
        # An infinity makes a moment infinite or NaN, depending on the algorithm.
        settled = [any(v != v for v in row) or all(map(math.isfinite, row)) for row in lanes.tolist()]
        where = arranged(name, np.array(settled), x, options) if name in ("mean", "std", "var") else None
        want, tolerance = (arranged(name, part, x, options) for part in (results, tolerance))
        expect: dict[str, Expectation] = {"nan": Near(want, tolerance, where=where)}
        if where is not None and not where.all():
            expect["infinite-input"] = Obeys(is_not_finite, where=~where)
        return Case(Call(name, x, **options), expect)

    run.explore(case, run.dtypes("real floating"), _sweep(run))


@check(ACCUMULATING, clauses=["as-successive-operations"])
def test_special_values_accumulate(run: Run) -> None:
    def case(dtype: str, array: Sample, args: tuple[()], options: Options) -> Case:
        return _exact_case(run, "as-successive-operations", dtype, array, options, WITH_INFINITIES)

    def in_parts(dtype: str, array: Sample, args: tuple[()], options: Options) -> Case:
        # Of complex products with special values, only that of numbers that are NaN throughout is defined.
        product = run.api.name.endswith("prod")
        groups = [[complex(NAN, NAN)] * 1031] if product else [*IN_ONE_PART, *INFINITE_PARTS]
        return _exact_case(run, "as-successive-operations", dtype, array, options, groups)

    run.explore(case, run.dtypes("real floating"), _sweep(run))
    run.explore(in_parts, run.dtypes("complex floating"), _sweep(run)[:3])


def is_nan_in_part(got: Any, part: str, where: Any) -> str | None:
    values = getattr(got, part)
    if got.shape == where.shape and (values != values)[where].all():
        return None
    return f"out is {got.tolist()}, whose {part} part is not NaN wherever {where.tolist()} is true"


@check("mean", clauses=["complex-empty", "real-part-nan", "imaginary-part-nan", "parts-independent"])
def test_complex_mean(run: Run) -> None:
    def with_nan(dtype: str) -> Case:
        x, lanes = _input(dtype, Sample((4, 4)), {"axis": 1}, IN_ONE_PART)
        want = np.array(oracle.results("mean", lanes), dtype).reshape(-1)
        expect = {
            "real-part-nan": Obeys(is_nan_in_part, part="real", where=want.real != want.real),
            "imaginary-part-nan": Obeys(is_nan_in_part, part="imag", where=want.imag != want.imag),
            "parts-independent": Equals(want, signed_zeros=False),
        }
        return Case(Call("mean", x, axis=1), expect)

    def empty(dtype: str, shape: Shape, options: Options) -> Case:
        want = np.zeros(
            reduced_shape(shape, options.get("axis"), options.get("keepdims", False)), dtype
        ) + complex(NAN, NAN)
        call = Call("mean", Array(np.zeros(shape, dtype)), **options)
        return filed(call, {"values": Equals(want), "dtype": HasDtype(dtype)}, "complex-empty")

    run.explore(with_nan, run.dtypes("complex floating"))
    sweep = grid(shape=[(2, 0, 3)], options=[{"axis": 1, "keepdims": True}, {}])
    run.explore(empty, run.dtypes("complex floating"), sweep[: 2 - run.lean])


@check(["std", "var"], clauses=["no-degrees-of-freedom"])
def test_too_few_elements_give_nan(run: Run) -> None:
    def case(dtype: str, array: Sample, args: tuple[()], options: Options) -> Case:
        x = array.of(dtype, balanced)
        shape = reduced_shape(x.shape, options.get("axis"), options.get("keepdims", False))
        expect = {"values": Equals(np.zeros(shape, dtype) + NAN), "shape": HasShape(shape)}
        return filed(Call(run.api.name, x, **options), expect, "no-degrees-of-freedom")

    sweep = [row(MATRIX, axis=0, correction=3, keepdims=True), row(VECTOR, correction=7)]
    sweep += [row(VECTOR, correction=5.5), row((1,), correction=1), row((), correction=1)]
    run.explore(case, run.dtypes(), sweep[:2] if run.lean else sweep)
