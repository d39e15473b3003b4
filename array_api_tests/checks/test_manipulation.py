"""The functions that move, join and split elements without computing anything."""

from collections.abc import Callable
from itertools import permutations
from typing import Any

import numpy as np

from ..api import AllOf, Array, Call, Case, Holds, Raises, Run, check, exactly, grid
from ..cases.arrays import VIEWS, Data, Shape
from ..cases.fills import numbered, varied
from ..cases.lanes import Sample, lanes_shape, with_side
from ..oracle import movement
from ..spaces.sweeps import Parameters
from .survey import (
    CUBE,
    LONG,
    MATRIX,
    RICH,
    USUAL,
    VECTOR,
    Calls,
    Given,
    Options,
    axis_tuples,
    each_exactly,
    explore_unless_lean,
    filed,
    given,
    in_container,
    inner_axis,
    mixed_pairs,
    row,
    single_axes,
    special_clause,
    survey,
)

Args = tuple[Any, ...]
FIRST = Sample(RICH, fill=varied)


def _broadcasts(shape: Shape) -> list[Given]:
    wider = tuple(3 if side == 1 else side for side in shape)
    emptied = tuple(0 if side == 1 else side for side in shape)
    return [given((2, *wider)), given(shape=wider), *map(given, [shape, (2, 1, *wider), (0, *emptied)])]


def _expansions(shape: Shape) -> list[Given]:
    rank = len(shape)
    return [
        given(axis=-min(rank + 1, 2)),
        given(axis=(-1, 0)),
        *(given(axis=axis) for axis in single_axes(rank + 1)),
        *(given(axis=axis) for axis in [(rank,), (0, 1), (-2, -1), (rank + 2, -rank - 3, 1), ()]),
        *map(given, [0, -1, (rank + 1, 0)]),
    ]


def _flips(shape: Shape) -> list[Given]:
    axes = [None, *single_axes(len(shape)), *axis_tuples(len(shape))]
    return [*([given(axis=inner_axis(shape))] if shape else []), given(), *(given(axis=a) for a in axes)]


def _moves(shape: Shape) -> list[Given]:
    rank = len(shape)
    if rank < 2:
        return [given(-1, 0), given((0,), (-1,)), given((), ())] if rank else [given((), ())]
    return [
        given(-1, 0),
        given((0, 1), (-1, 0)),
        *(given(axis, (2 * axis + 1) % rank - rank * (axis % 2)) for axis in single_axes(rank)),
        given(0, rank - 1),
        given((-1,), (1,)),
        given((-1, 0), (0, 1)),
        given((0, 1), (1, 0)),
        given(tuple(range(rank)), (*range(1, rank), 0)),
        given((), ()),
    ]


def _permutations(shape: Shape) -> list[Given]:
    rank = len(shape)
    axes = tuple(range(rank))
    turned = axes[1:] + axes[:1]
    orders = [(*order, *axes[3:]) for order in permutations(axes[:3])]
    negative = [tuple(a - rank for a in turned), tuple(a - rank * (a % 2) for a in axes[::-1])]
    return [given(turned), given(axes=axes[::-1]), *map(given, negative + orders)]


def _repeats(shape: Shape) -> list[Given]:
    along = [given(2, axis=inner_axis(shape))] if shape else []
    axes = [None, *single_axes(len(shape))]
    return [*along, given(3), *(given(2, axis=a) for a in axes), given(1), given(0), given(0, axis=axes[-1])]


def _reshapes(shape: Shape) -> list[Given]:
    size = lanes_shape(shape, None)[1]
    targets = [shape, (size,), (1, size, 1), *([()] if size == 1 else [])]
    if size:  # with no elements, the other sides may not settle the unknown one
        targets += [with_side(shape[::-1], axis, -1) for axis in range(len(shape))]
    return [given((*shape[::-1], 1)), given(shape=(-1,)), *map(given, targets), given((1, -1))]


def _rolls(shape: Shape) -> list[Given]:
    rank = len(shape)
    shifts = [1, -1, 2, -7, 13, -2]
    calls = [given(1, axis=inner_axis(shape))] if rank else []
    calls += [given(shift=-2), given(0), given(29, axis=None), given(-53)]
    calls += [given(shifts[axis % 6], axis=axis) for axis in single_axes(rank)]
    for axes in axis_tuples(rank)[:-1]:
        calls += [given(tuple(shifts[: len(axes)]), axis=axes), given(shift=-1, axis=axes)]
    return calls + ([given(0, axis=0), given(shape[-1], axis=-1)] if rank else [])


def _squeezes(shape: Shape) -> list[Given]:
    """The axes are those of an input that has `shape` once it is squeezed."""
    return [*_expansions(shape), given(())]


def _tilings(shape: Shape) -> list[Given]:
    ones = (1,) * len(shape)
    tilings = [(2, *ones[2:], 3), (2,), (), ones, (2, 1, *ones[1:], 2), (3, 1), (0,), (2, 0, *ones)]
    return [given(repetitions) for repetitions in tilings]


CALLS: dict[str, Calls] = {
    "broadcast_to": _broadcasts,
    "expand_dims": _expansions,
    "flip": _flips,
    "moveaxis": _moves,
    "permute_dims": _permutations,
    "repeat": _repeats,
    "reshape": _reshapes,
    "roll": _rolls,
    "squeeze": _squeezes,
    "tile": _tilings,
}
EXTRA: dict[str, list[Parameters]] = {
    "broadcast_to": [
        row((3, 1), MATRIX),
        row((2, 1, 4), CUBE),
        row((1, 1), (3, 0)),
        row((), LONG),
        row((1,), (2, 0)),
    ],
    "flip": [row((), axis=())],
    "reshape": [row((1, 1), ()), row(CUBE, (4, 6)), row(CUBE, (2, -1, 2, 3)), row((2, 0, 3), (3, -1))],
    "repeat": [row((2,), 257)],
    "roll": [row(CUBE, shifts, axis=(2, 1)) for shifts in [(9, -7), (0, 1)]],
    "tile": [row((2,), (67,)), row((2, 3), (2, 3, 2))],
    "squeeze": [row((), axis=()), row((1, 3, 1), axis=0), row((1, 1), axis=-1)],
}


def _form_clause(name: str, args: Args, options: Options) -> str | None:
    """The clause of a form of call that older versions, or many libraries, lack."""
    first, second, *_ = *args, *options.values(), None, None
    if name == "expand_dims":
        return "several-axes" if isinstance(first, tuple) else "positional-axis" if args else None
    if name == "permute_dims" and min(first, default=0) < 0:
        return "negative-axes"
    if name == "roll" and isinstance(first, int) and isinstance(second, tuple):
        return "shared-shift"
    return None


@check(CALLS, clauses=[*USUAL, "no-axes", "several-axes", "positional-axis", "negative-axes", "shared-shift"])
def test_rearrangement(run: Run) -> None:
    name = run.api.name
    answer: Callable[..., Data] = getattr(movement, name)

    def case(dtype: str, array: Sample, args: Args, options: Options) -> Case:
        x = array.of(dtype, numbered)
        if name == "squeeze":
            x = Array(movement.expand_dims(x.data, *args, **options)).viewed(x.layout)
        want = answer(x.data, *args, **options)
        axes = {"axis": args[0]} if args and name in ("moveaxis", "squeeze") else options
        clause = _form_clause(name, args, options) or special_clause(axes, x, want)
        return filed(Call(name, x, *args, **options), exactly(want), clause)

    survey(run, case, CALLS[name], FIRST, EXTRA.get(name, ()))


@check("repeat", clauses=["array-repeats"])
def test_repeats_from_an_array(run: Run) -> None:
    if not run.claims("data-dependent shapes"):
        run.skip("the library does not claim data-dependent shapes")
        return

    def case(pair: tuple[str, str], array: Sample, args: Args, options: Options) -> Case:
        x, (each,) = array.of(pair[0], numbered), args
        length = lanes_shape(x.shape, options.get("axis"))[1]
        counts = (np.arange(length) + 2) % 4 if each else np.array([2])
        repeats = Array(counts.astype(pair[1])).viewed("strided" if x.layout != "plain" else "plain")
        want = movement.repeat(x.data, counts, **options)
        return filed(Call("repeat", x, repeats, **options), exactly(want), "array-repeats")

    sweep = [row(FIRST, True, axis=-2), row(MATRIX, True), row(MATRIX, False, axis=1), row((), True)]
    if not run.lean:
        sweep += [row(shape, True, axis=0) for shape in [LONG, (0,), (2, 0, 3), (2, 1, 2, 3, 2)]]
        sweep += [row(Sample(MATRIX, "transposed"), True, axis=None), row(CUBE, False)]
        sweep += [row(CUBE, False, axis=-2), row(CUBE, True, axis=-1)]
    dtypes, counters = run.dtypes(), run.dtypes("integral")
    pairs = [(dtype, counters[turn % len(counters)]) for turn, dtype in enumerate(dtypes) if counters]
    run.explore(case, pairs[: len(counters)] if run.lean else pairs, sweep)


def _joins(shape: Shape) -> list[Given]:
    """The arguments are the kind of sequence, and how long each later array is along the axis."""
    flattened = [given(list, [2, 1], axis=None), given(tuple, [], axis=None)]
    if not shape:
        return flattened
    return [
        given(list, [2, 1], axis=-1),
        given(tuple, [3]),
        *flattened,
        *(given([list, tuple][axis % 2], [2], axis=axis) for axis in single_axes(len(shape))),
        given(list, []),
        given(list, [0, 2]),
        given(tuple, [1] * 9, axis=-1),
    ]


def _stacks(shape: Shape) -> list[Given]:
    """Likewise, though only the number of the later arrays matters."""
    return [
        given(list, [1, 1], axis=-1),
        given(tuple, [1]),
        *(given([list, tuple][axis % 2], [1], axis=axis) for axis in single_axes(len(shape) + 1)),
        given(list, []),
        given(tuple, [1] * 9, axis=-1),
    ]


@check(["concat", "stack"], clauses=[*USUAL, "flattened", "outermost-axis", "promotion"])
def test_joining(run: Run) -> None:
    name = run.api.name

    def case(dtypes: str | tuple[str, ...], array: Sample, args: Args, options: Options) -> Case:
        (sequence, sides), axis, rank = args, options.get("axis", 0), len(array.shape)
        grows = name == "concat" and rank > 0
        shapes = [
            array.shape,
            *(with_side(array.shape, axis or 0, n) if grows else array.shape for n in sides),
        ]
        names = [dtypes] if isinstance(dtypes, str) else dtypes
        arrays = [array.sibling(s, i).of(names[i % len(names)], numbered) for i, s in enumerate(shapes)]
        want = getattr(movement, name)([x.data.astype(run.spec.promote(*names)) for x in arrays], **options)
        call = Call(name, sequence(arrays), **options)
        if name == "stack" and not -rank <= axis < rank:
            return Case(call, {"outermost-axis": Raises(unless=AllOf(*exactly(want).values()))})
        clause = "promotion" if len(names) > 1 else "flattened" if axis is None else None
        return filed(call, exactly(want), clause or special_clause({}, *arrays))

    survey(run, case, _joins if name == "concat" else _stacks, FIRST)
    mixed = [row(Sample((8, 12), fill=varied), list, [8]), row(MATRIX, tuple, [1, 2], axis=-1)]
    if name == "concat":  # the dtype of an empty array counts, and so does that of a 0-d one
        mixed += [row(VECTOR, list, [0]), row((0,), list, [2]), row((), list, [1], axis=None)]
    run.explore(case, mixed_pairs(run), mixed)
    triples = [("int8", "int8", "int32"), ("uint8", "int8", "uint16"), ("float32", "float32", "complex64")]
    usable = [triple for triple in triples if set(triple) <= set(run.dtypes())]
    run.explore(case, usable, mixed[1:2])
    rare = [row((2,), list, [1] * 66)]
    rare += [row(Sample(MATRIX, view), list, [2], axis=None) for view in VIEWS if name == "concat"]
    explore_unless_lean(run, case, run.dtypes("real floating")[:1], *rare)


@check("unstack", clauses=[*USUAL, "container"])
def test_unstack(run: Run) -> None:
    def calls(shape: Shape) -> list[Given]:
        chosen = [given(axis=-1), given(), *(given(axis=a) for a in single_axes(len(shape)))] if shape else []
        return [call for call in chosen if shape[call.options.get("axis", 0)] < 100]

    def case(dtype: str, array: Sample, args: Args, options: Options) -> Case:
        x = array.of(dtype, numbered)
        expect = each_exactly(movement.unstack(x.data, **options)) | in_container(run)
        return filed(Call("unstack", x, **options), expect, special_clause({}, x))

    survey(run, case, calls, Sample((8, 6, 2), fill=varied), [row((2, 1031)), row((67,))])


def _partners(shape: Shape) -> list[Given]:
    """The shapes that an array of this shape is broadcast with."""
    crossed = tuple(3 if side == 1 else 1 for side in shape)
    return [
        given((2, *crossed)),
        given(shape[1:], ()),
        given(),
        given(shape),
        given(crossed[-1:], (2, 1, *crossed), (3, *crossed), shape),
        given((0, *crossed)),
    ]


@check("broadcast_arrays", clauses=[*USUAL, "container"])
def test_broadcast_arrays(run: Run) -> None:
    def case(dtypes: str | tuple[str, ...], array: Sample, args: Args, options: Options) -> Case:
        shapes, names = [array.shape, *args], [dtypes] if isinstance(dtypes, str) else dtypes
        arrays = [array.sibling(s, i).of(names[i % len(names)], numbered) for i, s in enumerate(shapes)]
        want = [movement.broadcast_to(x.data, movement.broadcast_shapes(*shapes)) for x in arrays]
        clause = special_clause({}, *want)
        expect = each_exactly(want) | (in_container(run) if isinstance(dtypes, str) and not clause else {})
        return filed(Call("broadcast_arrays", *arrays), expect, clause)

    survey(run, case, _partners, FIRST, [row((3, 1), (4,)), row((1,), (0,)), row((4,), MATRIX)])
    unrelated = [("bool", "float32"), ("int32", "float64"), ("complex64", "uint8")]
    usable = [pair for pair in unrelated if set(pair) <= set(run.dtypes())]
    run.explore(case, mixed_pairs(run) + usable, [row((3, 1), (4,))])
    explore_unless_lean(run, case, [tuple(run.dtypes())], row((3, 1), *[(4,), (), MATRIX] * 4))


@check("broadcast_shapes", clauses=["values", "no-shapes"])
def test_broadcast_shapes(run: Run) -> None:
    small: list[Shape] = [(), (1,), (0,), (4,), (3, 1), (1, 4), MATRIX, (2, 1, 1), (2, 1, 0), (1,) * 6]
    groups: list[tuple[Shape, ...]] = [(a, b) for a in small for b in small if _compatible(a, b)]
    groups += [(), *((shape,) for shape in small), ((1031, 1), (70001,)), ((2, 1, 2, 3, 2), (5, 1, 1, 1))]
    groups += permutations([(5,), (4, 1), (3, 1, 1), (2, 1, 1, 1, 5)])
    groups += [] if run.lean else permutations([(1,), (0,), (3, 1)])
    for shapes in groups:
        right = Holds(f"isinstance(out, tuple) and out == {movement.broadcast_shapes(*shapes)}")
        run.verify(Case(Call("broadcast_shapes", *shapes), {"values" if shapes else "no-shapes": right}))


@check("broadcast_shapes", clauses=["unknown-sides"])
def test_unknown_sides_are_carried_along(run: Run) -> None:
    """A library may refuse None, or write an unknown side in its own way."""
    carried = Holds("len(out) == 2 and not isinstance(out[0], int) and out[1] == 4")
    for shapes in permutations([(None, 1), (1, 4)]):
        run.verify(Case(Call("broadcast_shapes", *shapes), {"unknown-sides": Raises(unless=carried)}))


def _compatible(a: Shape, b: Shape) -> bool:
    return all(m == n or 1 in (m, n) for m, n in zip(a[::-1], b[::-1], strict=False))


CLASHES: list[tuple[Shape, Shape]] = [((3,), (4,)), ((3,), MATRIX), ((2,), (0,)), ((2, 3, 4), (4, 1, 4))]


@check(["broadcast_arrays", "broadcast_shapes", "broadcast_to", "where"], clauses=["incompatible"])
def test_incompatible_shapes_are_refused(run: Run) -> None:
    name = run.api.name

    def case(dtype: str, shapes: tuple[Shape, Shape]) -> Case:
        a, b = (Sample(shape).of(dtype, numbered) for shape in shapes)
        args: Args = {
            "broadcast_arrays": (a, b),
            "broadcast_shapes": ((1,), *shapes),
            "broadcast_to": (a, b.shape),
            "where": (Sample(()).of("bool", numbered), a, b),
        }[name]
        return Case(Call(name, *args), {"incompatible": Raises(*[ValueError] * (name == "broadcast_shapes"))})

    # These broadcast with each other, but the first cannot become the second.
    one_way = [(MATRIX, (4,)), (MATRIX, (3, 1)), ((1, 4), (4,))] if name == "broadcast_to" else []
    run.explore(case, run.dtypes("real floating")[:1], grid(shapes=CLASHES + one_way))


@check("squeeze", clauses=["not-singleton"])
def test_squeeze_refuses_a_longer_axis(run: Run) -> None:
    def case(dtype: str, axis: int | tuple[int, ...]) -> Case:
        x = Sample((2, 1, 3)).of(dtype, numbered)
        return Case(Call("squeeze", x, axis=axis), {"not-singleton": Raises(ValueError)})

    run.explore(case, run.dtypes("real floating")[:1], grid(axis=[0, -1, (2,), (1, 0)]))


@check("reshape", clauses=["one-unknown-side"])
def test_reshape_infers_one_side_only(run: Run) -> None:
    def case(dtype: str, shape: Shape) -> Case:
        return Case(Call("reshape", Sample(CUBE).of(dtype, numbered), shape), {"one-unknown-side": Raises()})

    run.explore(case, run.dtypes("real floating")[:1], grid(shape=[(-1, -1), (-1, 2, -1)]))
