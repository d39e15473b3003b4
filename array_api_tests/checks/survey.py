"""One sweep for the functions that take an array and work along its axes.

A check says which arguments suit a shape; the survey crosses them with the shapes and layouts.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from hypothesis import strategies as st

from ..api import AllOf, Array, Call, Case, Equals, HasDtype, HasShape, Holds, Run
from ..cases import strategies
from ..cases.arrays import Data, Shape, dtype_name
from ..cases.lanes import Axis, Sample, reduced_shape, to_lanes
from ..engine.expectations import Expectation
from ..spaces.sweeps import Parameters

Options = dict[str, Any]
Dtypes = str | tuple[str, str]
Expect = Mapping[str, Expectation]
Build = Callable[..., Case | None]


class Given(NamedTuple):
    """The arguments that follow the array."""

    args: tuple[Any, ...]
    options: Options


def given(*args: Any, **options: Any) -> Given:
    return Given(args, options)


# The arguments that suit a shape. The first sets every keyword, and the second as few as it can.
Calls = Callable[[Shape], Sequence[Given]]

USUAL = ["values", "dtype", "shape", "empty"]
RICH, CUBE, MATRIX, VECTOR, LONG = (6, 3, 8), (2, 3, 4), (3, 4), (5,), (1031,)
VAST = (4133,)  # past the largest common block size
WRAPPING = (2, 256)  # a count of one lane, or of both, is zero in eight bits
# Even a slow library meets the first list. The first two meet two calls each, and the last only one.
_FEW = [Sample(()), Sample((2, 0, 3)), Sample((2, 1, 2, 3, 2)), Sample(LONG)]
_MORE = [Sample(MATRIX), Sample((0,)), Sample(VECTOR, "strided"), Sample(MATRIX, "transposed")]
_RARE = [Sample(shape) for shape in [(1,), (0, 2, 3), (2, 2, 1, 2, 1, 2, 3), (1031, 2)]]
_RARE += [Sample(VECTOR, "reversed"), Sample(MATRIX, "broadcast")]
# Axes that are not adjacent, that look like another, or that hold one element.
_SPLIT_AXES: list[tuple[int, ...]] = [(0, 2), (-1, 0, 2)]
_AWKWARD: dict[Shape, Sequence[Axis]] = {(2, 3, 2, 3): _SPLIT_AXES, (3, 3): [0], (3, 1): [1]}
_SHAPES = strategies.small_shapes()
# For a keyword that has a sweep of its own.
UNUSUAL = [*_FEW, Sample(MATRIX, "transposed")]


def row(array: Sample | Shape, *args: Any, **options: Any) -> Parameters:
    """One entry of a sweep."""
    return {"array": array if isinstance(array, Sample) else Sample(array), "args": args, "options": options}


def _rows(samples: Iterable[Sample], calls: Calls, chosen: slice = slice(None)) -> list[Parameters]:
    return [
        row(sample, *call.args, **call.options) for sample in samples for call in calls(sample.shape)[chosen]
    ]


def survey(
    run: Run,
    build: Build,
    calls: Calls,
    first: Sample,
    extra: Sequence[Parameters] = (),
) -> None:
    """Judge `build(dtype, array, args, options)`. Every dtype meets `first`, with every keyword set."""
    dtypes = run.dtypes()
    opening = _rows([first], calls, slice(1))
    cube = _rows([Sample(CUBE)], calls)
    rest = [*cube, *extra, *_rows([Sample(VECTOR)], calls, slice(4)), *_rows(_FEW + _MORE, calls, slice(2))]
    rest += _rows(_FEW[:1], calls, slice(2, 5)) + _rows(_RARE, calls, slice(1))
    if run.lean and dtypes:
        kept = [*opening, *_rows(_FEW, calls, slice(1)), *cube[1 :: max(len(cube) // 3, 1)]]
        run.explore(build, dtypes, kept + _reaching_other_clauses(build, dtypes[-1], kept, rest))
        # With no axes to reduce only the conversion is left, and the last dtype has the most to lose in it.
        run.explore(build, dtypes[-1:], [each for each in cube if each["options"].get("axis") == ()][:1])
        return
    run.explore(build, dtypes, opening + rest, _drawn(calls))
    # Lost precision shows only in a wide dtype, which the rotation may not bring to every kind of input.
    widest = [dtype for dtype in ("float64", "int64") if dtype in dtypes][:1]
    if widest and len(dtypes) > 2:
        filled = _rows([s for s in _FEW + _MORE if 0 not in s.shape], calls, slice(1))
        run.explore(build, widest, [*filled, *extra])
    # A call with no keywords often has a fast path of its own.
    wide = [dtype for dtype in dtypes if dtype in ("int64", "uint64", "float64", "complex128")]
    if wide:
        run.explore(build, wide, _rows([first], calls, slice(1, 2)))
    for shape, axes in _AWKWARD.items():
        rows = {each["options"].get("axis"): each for each in _rows([Sample(shape)], calls)[::-1]}
        explore_unless_lean(run, build, dtypes[-1:], *(rows[axis] for axis in axes if axis in rows))


def explore_unless_lean(run: Run, build: Build, dtypes: Sequence[Any], *sweep: Parameters) -> None:
    """Every one of these dtypes meets every entry, where the library has any and can afford it."""
    if dtypes and sweep and not run.lean:
        run.explore(build, dtypes, sweep, every=True)


def _reaching_other_clauses(
    build: Build, dtype: str, kept: Sequence[Parameters], rest: Sequence[Parameters]
) -> list[Parameters]:
    def clauses(parameters: Parameters) -> set[str]:
        case = build(dtype, **parameters)
        return set(case.expect) if case else set()

    reached, added = set().union(*map(clauses, kept)), []
    for parameters in rest:
        if new := clauses(parameters) - reached:
            reached |= new
            added.append(parameters)
    return added


def _drawn(calls: Calls) -> st.SearchStrategy[Parameters]:
    def entry(drawn: tuple[Shape, str, int]) -> Parameters:
        shape, layout, seed = drawn
        rows = _rows([Sample(shape, layout, seed=seed)], calls) or _rows([Sample(VECTOR, seed=seed)], calls)
        return rows[seed % len(rows)]

    return st.tuples(_SHAPES, strategies.layouts, strategies.seeds).map(entry)


def both(dtypes: Dtypes) -> tuple[str, str]:
    return (dtypes, dtypes) if isinstance(dtypes, str) else dtypes


def mixed_pairs(run: Run) -> list[tuple[str, str]]:
    """Pairs of different dtypes that promote. Slow libraries meet a few, of every kind."""
    pairs = [pair for pair in run.dtype_pairs() if pair[0] != pair[1]]
    return pairs[::-7] if run.lean else pairs


def inner_axis(shape: Shape) -> int:
    """A negative axis that, where the rank allows, is the default of no function."""
    return -min(len(shape), 2)


def single_axes(rank: int) -> list[int]:
    return list(range(-rank, rank))


def axis_tuples(rank: int) -> list[tuple[int, ...]]:
    """Tuples of one, some, all and no axes: unordered, and of mixed signs."""
    some = [(-1, 0), (-2, -1), *(_SPLIT_AXES if rank == 4 else [])] if rank > 1 else []
    return [*([(rank - 1,)] if rank else []), *some, *([tuple(range(rank))] if rank > 2 else []), ()]


def reductions(shape: Shape, tuples: bool = True) -> list[Given]:
    """The calls of a function that has `axis` and `keepdims`."""
    rank = len(shape)
    axes: list[Axis] = [None, *single_axes(rank)]
    keepdims: list[dict[str, bool]] = [{}, {"keepdims": False}, {}, {"keepdims": True}]
    return [
        given(axis=inner_axis(shape), keepdims=True) if rank else given(keepdims=True),
        given(),
        *(given(axis=axis, **keepdims[turn % 4]) for turn, axis in enumerate(axes)),
        given(keepdims=True),
        *(given(axis=axis, **kept) for axis in axis_tuples(rank) if tuples for kept in keepdims[2:]),
    ]


def reduced(
    reduce: Callable[[list[Any]], Any], x: Array, options: Mapping[str, Any], dtype: str, empty: Any = None
) -> Data | None:
    """`reduce` of each lane, as `axis` and `keepdims` arrange them.

    A lane with no elements gives `empty`. If that is None, the standard has no answer, and nor does this.
    """
    lanes = to_lanes(x.data, options.get("axis"))
    if empty is None and not lanes.shape[1]:
        return None
    shape = reduced_shape(x.shape, options.get("axis"), options.get("keepdims", False))
    return np.array([reduce(lane) if lane else empty for lane in lanes.tolist()], dtype).reshape(shape)


def special_clause(options: Mapping[str, Any], *arrays: Array | Data) -> str | None:
    """Libraries often refuse these calls, so they have clauses of their own and hide no other fault."""
    if options.get("axis") == ():
        return "no-axes"
    return "empty" if any(0 in array.shape for array in arrays) else None


def filed(call: Call, expect: Expect, clause: str | None) -> Case:
    """A case for the usual clauses or, if `clause` is given, with all that they ask under that one."""
    return Case(call, {clause: AllOf(*expect.values())} if clause else expect)


def each_exactly(parts: Sequence[Data]) -> dict[str, Expectation]:
    """The usual three clauses, for a result that is a sequence of arrays."""
    named = [(f"out[{index}]", part) for index, part in enumerate(parts)]
    count = Holds(f"len(out) == {len(parts)}", "len(out)")
    return {
        "values": AllOf(count, *(Equals(part, of) for of, part in named)),
        "dtype": AllOf(*(HasDtype(dtype_name(part), of) for of, part in named)),
        "shape": AllOf(count, *(HasShape(part.shape, of) for of, part in named)),
    }


def in_container(run: Run) -> dict[str, Expectation]:
    return {"container": Holds(f"isinstance(out, {run.api.clauses['container'].facts['type']})", "type(out)")}
