"""`all`, `any` and `diff`."""

import math
from itertools import accumulate

import numpy as np

from ..api import Array, Call, Case, Equals, HasDtype, HasShape, Near, Run, check, exactly
from ..cases import dtypes as dt
from ..cases.arrays import Data, Shape
from ..cases.fills import cancelling, integers, one_false, one_true, spread, sprinkled
from ..cases.lanes import Fill, Sample, from_lanes, lanes_shape, to_lanes, with_side
from ..engine.expectations import Expectation
from ..oracle.reductions import differences
from .survey import (
    CUBE,
    LONG,
    MATRIX,
    RICH,
    USUAL,
    VAST,
    WRAPPING,
    Given,
    Options,
    explore_unless_lean,
    filed,
    given,
    inner_axis,
    reduced,
    reductions,
    row,
    single_axes,
    special_clause,
    survey,
)


@check(["all", "any"], clauses=[*USUAL, "no-axes"])
def test_truth(run: Run) -> None:
    test, fill = (all, one_false) if run.api.name == "all" else (any, one_true)

    def case(dtype: str, array: Sample, args: tuple[()], options: Options) -> Case:
        x = array.of(dtype, fill, options.get("axis"))
        want = reduced(test, x, options, "bool", empty=test([]))
        assert want is not None
        return filed(Call(run.api.name, x, **options), exactly(want), special_clause(options, x))

    # An odd seed gives a single lane the other answer.
    extra = [row(Sample(shape, seed=1)) for shape in [(), MATRIX, CUBE, LONG]]
    survey(run, case, reductions, Sample(RICH), extra)
    explore_unless_lean(run, case, run.dtypes(), row(Sample(WRAPPING, fill=cancelling), axis=1))
    explore_unless_lean(run, case, run.dtypes()[:1], row(VAST), row(Sample(WRAPPING, fill=cancelling)))


def _differences(shape: Shape) -> list[Given]:
    """`prepend` and `append` are given as their lengths along the axis."""
    if not shape:
        return []
    return [
        given(axis=inner_axis(shape), n=2, prepend=1, append=2),
        given(),
        given(n=1),
        given(prepend=None, append=None),
        given(n=2),
        *(given(axis=axis) for axis in single_axes(len(shape))),
        given(prepend=2),
        given(append=1, axis=0),
        given(n=3, prepend=1),
        given(n=shape[-1]),
        given(prepend=0, append=0),
        given(n=0, prepend=1, append=1),  # a lean run has only the first call with n=0
        given(n=0),
    ]


def _whole_lanes(dtype: str, shape: tuple[int, int], seed: int, n: int) -> Data | None:
    """Integers as large as they can be with no difference, up to the n-th, out of range."""
    least, greatest = dt.bounds(dtype)
    if least < 0:
        lanes = integers(-(greatest >> n), greatest >> n, shape, seed)
    elif limit := greatest // math.comb(max(shape[1] + n - 1, n), n):
        lanes = integers(0, limit, shape, seed)
        for _ in range(n):
            lanes = [list(accumulate(lane)) for lane in lanes]
    else:
        return None
    return np.array(lanes, dtype).reshape(shape)


def _non_finite(dtype: str, shape: tuple[int, int], seed: int) -> Data:
    inf = math.inf
    return sprinkled(dtype, shape, seed, [[math.nan], [inf], [inf, inf], [-inf, inf], [0.0, -0.0, 0.0]])


@check("diff", clauses=[*USUAL, "order-zero", "explicit-none"])
def test_diff(run: Run) -> None:
    def case(dtype: str, array: Sample, args: tuple[()], options: Options) -> Case | None:
        axis, n = options.get("axis", -1), options.get("n", 1)
        count, length = lanes_shape(array.shape, axis)
        start = options.get("prepend") or 0
        size = (count, start + length + (options.get("append") or 0))
        fill: Fill = array.fill or spread
        lanes = (
            fill(dtype, size, array.seed)
            if dt.is_floating(dtype)
            else _whole_lanes(dtype, size, array.seed, n)
        )
        if lanes is None or n > size[1] or (array.layout == "broadcast" and not dt.is_floating(dtype)):
            return None

        def unfolded(part: Data) -> Data:
            return from_lanes(part, with_side(array.shape, axis, part.shape[1]), axis)

        x = Array(unfolded(lanes[:, start : start + length])).viewed(array.layout)
        lanes = lanes.copy()
        lanes[:, start : start + length] = to_lanes(x.data, axis)
        ends = {"prepend": lanes[:, :start], "append": lanes[:, start + length :]}
        options = options | {
            k: Array(unfolded(part)) for k, part in ends.items() if options.get(k) is not None
        }
        want, tolerance = map(unfolded, differences(lanes, n))
        expect: dict[str, Expectation] = {
            "values": Near(want, tolerance) if dt.is_floating(dtype) else Equals(want),
            "shape": HasShape(want.shape),
        }
        clause = "explicit-none" if None in options.values() else special_clause({}, x, want)
        case = filed(Call("diff", x, **options), expect, clause if n else "order-zero")
        # The dtype is only recommended, so it is never filed under another clause.
        kept = {} if clause == "explicit-none" else {"dtype": HasDtype(dtype)}
        return Case(case.call, {**case.expect, **kept})

    survey(run, case, _differences, Sample((4, 3, 2)), [row((2, 9), n=n) for n in (4, 5, 8)])
    special = Sample((5, 4), fill=_non_finite)
    sweep = [row(special), row(special, n=2, prepend=1, append=1, axis=0)]
    run.explore(case, run.dtypes("real floating"), sweep[: 2 - run.lean])
