"""The functions that move, join and split elements without computing anything."""

from dataclasses import replace
from typing import Any

import numpy as np
from hypothesis import strategies as st

from ..api import (
    OMITTED,
    PARTNER_SHAPES,
    SHAPES,
    AllOf,
    Array,
    Call,
    Case,
    Equals,
    HasDtype,
    HasShape,
    Holds,
    IfAccepted,
    Raises,
    Run,
    axes,
    check,
    choice,
    exactly,
    file_under,
    filled,
    keyword,
    over,
)
from ..expectations.basic import HasType
from ..inputs.arrays import Data, Shape, dtype_name
from ..inputs.data import cycled
from ..inputs.lanes import Axis, lanes_shape, with_side
from ..inputs.layouts import AnyLayout
from ..oracle import movement
from ..spaces import contractions, keys, moving
from ..spaces.factors import Factor
from ..spaces.layouts import layouts
from ..spaces.values import Pattern
from .reducing import USUAL

# How many of the arguments after the array are passed by position.
POSITIONAL = choice({"by position": 1, "by name": 0})


def _empty(*parts: Array | Data) -> str | None:
    return "empty" if any(0 in each.shape for each in parts) else None


def _moved(run: Run, x: Array, positional: int, clause: str | None = None, **arguments: Any) -> Case:
    on_host = {name: each.data if isinstance(each, Array) else each for name, each in arguments.items()}
    want = getattr(movement, run.api.name)(x.data, **on_host)
    no_axes = "no-axes" if () in (arguments.get("axis"), arguments.get("source")) else None
    args = [arguments.pop(name) for name in list(arguments)[:positional]]
    expect = file_under(clause or no_axes or _empty(x, want), exactly(want))
    return Case(Call(run.api.name, x, *args, **arguments), expect)


@check("broadcast_to", clauses=USUAL)
@over(x=moving.VIEWED, target=moving.BROADCAST_TARGETS, passed=POSITIONAL)
def test_broadcast_to(run: Run, x: Array, target: Shape, passed: int) -> Case:
    return _moved(run, x, passed, shape=target)


@check("expand_dims", clauses=[*USUAL, "several-axes", "positional-axis"])
@over(x=moving.VIEWED, axis=moving.NEW_AXES, passed=POSITIONAL.only("by name", "by position"))
def test_expand_dims(run: Run, x: Array, axis: Axis, passed: int) -> Case:
    clause = "several-axes" if isinstance(axis, tuple) else "positional-axis" if passed else None
    return _moved(run, x, passed, clause, axis=axis)


@check("squeeze", clauses=[*USUAL, "no-axes"])
@over(x=moving.VIEWED, axis=moving.NEW_AXES, passed=POSITIONAL)
def test_squeeze(run: Run, x: Array, axis: int | Shape, passed: int) -> Case:
    return _moved(run, x.holding(movement.expand_dims(x.data, axis)), passed, axis=axis)


@check("flip", clauses=[*USUAL, "no-axes"])
@over(x=moving.MOVED, axis=keyword(axes(tuples=True, none=True)))
def test_flip(run: Run, x: Array, **options: Any) -> Case:
    return _moved(run, x, 0, **options)


@check("moveaxis", clauses=[*USUAL, "no-axes"])
@over(x=moving.VIEWED, move=moving.MOVES)
def test_moveaxis(run: Run, x: Array, move: tuple[Any, Any]) -> Case:
    return _moved(run, x, 2, source=move[0], destination=move[1])


@check("permute_dims", clauses=[*USUAL, "negative-axes"])
@over(x=moving.MOVED, order=moving.PERMUTATIONS, passed=POSITIONAL)
def test_permute_dims(run: Run, x: Array, order: Shape, passed: int) -> Case:
    return _moved(run, x, passed, "negative-axes" if min(order, default=0) < 0 else None, axes=order)


@check("reshape", clauses=USUAL)
@over(x=moving.MOVED, target=moving.RESHAPES, passed=POSITIONAL)
def test_reshape(run: Run, x: Array, target: Shape, passed: int) -> Case:
    return _moved(run, x, passed, shape=target)


@check("roll", clauses=[*USUAL, "shared-shift"])
@over(
    x=moving.MOVED,
    axis=keyword(axes(tuples=True, none=True).such_that(lambda axis: axis != ())),
    shift=moving.SHIFTS,
    shared=choice(lambda axis: {"no": False, "yes": True} if isinstance(axis, tuple) else {"no": False}),
    passed=POSITIONAL,
)
def test_roll(run: Run, x: Array, shift: Any, shared: bool, passed: int, **options: Any) -> Case:
    if isinstance(options.get("axis"), tuple) and not shared:
        shift = (shift, -1, 0, 2, -7, 1, 13)[: len(options["axis"])]
    return _moved(run, x, passed, "shared-shift" if shared else None, shift=shift, **options)


@check("tile", clauses=USUAL)
@over(x=moving.MOVED, repetitions=moving.TILINGS)
def test_tile(run: Run, x: Array, repetitions: Shape) -> Case:
    return _moved(run, x, 1, repetitions=repetitions)


@check("repeat", clauses=USUAL)
@over(x=moving.MOVED, repeats=moving.REPEATS, axis=keyword(axes(none=True)))
def test_repeat(run: Run, x: Array, repeats: int, **options: Any) -> Case:
    return _moved(run, x, 1, repeats=repeats, **options)


@check("repeat", clauses=["array-repeats"])
@over(
    x=moving.few_arrays("matrix", "0-d", "rank 3", "empty inner axis", "long", "past 2**16", views=True),
    counter=moving.COUNT_DTYPES,
    axis=keyword(axes(none=True)),
    counts=moving.REPEAT_COUNTS,
    view=keys.operand_layouts,
)
def test_repeats_from_an_array(
    run: Run, x: Array, counter: str, counts: Any, view: AnyLayout, **options: Any
) -> Case:
    length = lanes_shape(x.shape, options.get("axis"))[1] if counts[1:] else 1
    repeats = Array(cycled(np.array(counts, counter), (length,))).viewed(view)
    return _moved(run, x, 1, "array-repeats", repeats=repeats, **options)


def _joined(run: Run, parts: list[Array], sequence: type = list, **options: Any) -> Case:
    names, axis, rank = dict.fromkeys(x.dtype for x in parts), options.get("axis", 0), len(parts[0].shape)
    dtype = run.spec.promote(*names)
    expect = exactly(getattr(movement, run.api.name)([x.data.astype(dtype) for x in parts], **options))
    call = Call(run.api.name, sequence(parts), **options)
    if run.api.name == "stack" and not -rank <= axis < rank:
        return Case(call, {"outermost-axis": IfAccepted(AllOf(*expect.values()))})
    clause = "promotion" if len(names) > 1 else "flattened" if axis is None else _empty(*parts)
    return Case(call, file_under(clause, expect))


def _operands(x: Array, values: Pattern, shapes: list[Shape], places: Shape, other: AnyLayout) -> list[Array]:
    """x, and at the other places arrays of these shapes, of which the second has the `other` layout."""
    layouts = [x.layout, other, x.layout]
    made = {p: filled(x.dtype, shapes[p - 1], values, layouts[p - 1], seed=p) for p in set(places) - {0}}
    return [made.get(place, x) for place in places]


_SIDES = st.tuples(*[st.integers(0, 5)] * 3)


@check("concat", clauses=[*USUAL, "flattened"])
@over(
    lambda shape, axis: bool(shape) or axis is None,
    x=moving.MOVED,
    operands=moving.OPERANDS,
    kind=moving.SEQUENCES,
    axis=keyword(axes(none=True)),
    sides=choice({"uneven": (2, 1, 3), "equal": (), "some empty": (0, 2, 0)}, _SIDES),
    x2_layout=layouts(),
)
def test_concat(
    run: Run,
    x: Array,
    values: Pattern,
    operands: Shape,
    kind: type,
    sides: Shape,
    x2_layout: AnyLayout,
    **options: Any,
) -> Case:
    shapes = [with_side(x.shape, options.get("axis") or 0, side) for side in sides if x.shape]
    return _joined(run, _operands(x, values, shapes or [x.shape] * 3, operands, x2_layout), kind, **options)


@check("stack", clauses=[*USUAL, "outermost-axis"])
@over(
    x=moving.MOVED,
    operands=moving.OPERANDS,
    kind=moving.SEQUENCES,
    axis=keyword(axes(added=1)),
    x2_layout=layouts(),
)
def test_stack(
    run: Run, x: Array, values: Pattern, operands: Shape, kind: type, x2_layout: AnyLayout, **options: Any
) -> Case:
    return _joined(run, _operands(x, values, [x.shape] * 3, operands, x2_layout), kind, **options)


@check(["concat", "stack"], clauses=["promotion"])
@over(
    pair=contractions.pairs_of_dtypes(lambda run, a, b: a != b and run.spec.promote(a, b) in run.dtypes()),
    shape=replace(SHAPES.only("matrix", "0-d", "long"), draw=None),
    emptied=choice([None, 0, 1]),
    axis=keyword({"negative last": -1}),
)
def test_joining_promotes(
    run: Run, pair: tuple[str, str], shape: Shape, emptied: int | None, **axis: Any
) -> Case | None:
    """The dtype of an empty array counts, and so does that of a 0-d one."""
    parts = [filled(name, shape, moving.EXTREMES, seed=i) for i, name in enumerate(pair)]
    if run.api.name == "concat" and shape and emptied is not None:
        parts[emptied] = Array(parts[emptied].data[..., :0] if axis else parts[emptied].data[:0])
    if shape:
        return _joined(run, parts, **axis)
    return _joined(run, parts, axis=None) if run.api.name == "concat" else None


@check(["concat", "stack"], clauses=["promotion"])
@over(
    group=moving.dtype_groups("int8 int8 int32", "uint8 int8 uint16", "float32 float32 complex64"),
    before=choice([0, 32]),
)
def test_third_array_promotes(run: Run, group: tuple[str, ...], before: int) -> Case:
    parts = [filled(name, (4, 6), moving.DISTINCT, seed=i) for i, name in enumerate(group)]
    return _joined(run, parts[:1] * before + parts, axis=-1)


def _in_sequence(run: Run, call: Call, parts: list[Data], clause: str | None) -> Case:
    each = [(f"out[{index}]", part) for index, part in enumerate(parts)]
    count = Holds(f"len(out) == {len(parts)}", "len(out)")
    expect = {
        "values": AllOf(count, *(Equals(part, of) for of, part in each)),
        "dtype": AllOf(*(HasDtype(dtype_name(part), of) for of, part in each)),
        "shape": AllOf(count, *(HasShape(part.shape, of) for of, part in each)),
        "container": HasType(f"isinstance(out, {run.api.clauses['container'].facts['type']})", "type(out)"),
    }
    # A wrong container is one fault, which other clauses do not repeat.
    if run.api.name == "broadcast_arrays" and (clause or len({part.dtype for part in parts}) > 1):
        del expect["container"]
    return Case(call, file_under(clause, expect))


def _gives_few_slices(shape: Shape, axis: Any) -> bool:
    return bool(shape) and shape[0 if axis is OMITTED else axis] <= 128


@check("unstack", clauses=[*USUAL, "container"])
@over(_gives_few_slices, x=moving.VIEWED, axis=keyword(axes()))
def test_unstack(run: Run, x: Array, **options: Any) -> Case:
    return _in_sequence(run, Call("unstack", x, **options), movement.unstack(x.data, **options), _empty(x))


def _broadcast(run: Run, parts: list[Array]) -> Case:
    want = list(movement.broadcast_arrays(*(x.data for x in parts)))
    return _in_sequence(run, Call("broadcast_arrays", *parts), want, _empty(*want))


def _others(shape: Shape, partner: Shape) -> list[Shape]:
    return [partner, (2, *[1] * max(len(shape), len(partner))), ()]


@check("broadcast_arrays", clauses=[*USUAL, "container"])
@over(
    x=moving.VIEWED,
    partner=PARTNER_SHAPES,
    operands=replace(moving.OPERANDS, costly={"hundreds": 2}),
    x2_layout=layouts(),
)
def test_broadcast_arrays(
    run: Run, x: Array, values: Pattern, partner: Shape, operands: Shape, x2_layout: AnyLayout
) -> Case:
    return _broadcast(run, _operands(x, values, _others(x.shape, partner), operands, x2_layout))


@check("broadcast_arrays", clauses=["values", "dtype", "shape"])
@over(
    pair=contractions.pairs_of_dtypes(lambda run, a, b: a != b),
    others=choice({"a row": [(4,)], "a row and 0-d": [(4,), ()]}),
)
def test_broadcast_arrays_keep_their_dtypes(run: Run, pair: tuple[str, str], others: list[Shape]) -> Case:
    parts = zip([pair[0], pair[1], pair[1]], [(2, 3, 1), *others], strict=False)
    return _broadcast(run, [filled(dtype, shape, moving.DISTINCT) for dtype, shape in parts])


@check("broadcast_shapes", clauses=["values", "no-shapes"])
@over(shape=moving.VIEW_SHAPES, partner=PARTNER_SHAPES, operands=moving.OPERANDS.plus({"none": ()}))
def test_broadcast_shapes(run: Run, shape: Shape, partner: Shape, operands: Shape) -> Case:
    shapes = [[shape, *_others(shape, partner)][place] for place in operands]
    right = HasType(f"isinstance(out, tuple) and out == {movement.broadcast_shapes(*shapes)}")
    return Case(Call("broadcast_shapes", *shapes), {"values" if shapes else "no-shapes": right})


@check("broadcast_shapes", clauses=["unknown-sides"])
@over(shapes=choice({"unknown first": [(None, 1), (1, 4)], "unknown second": [(1, 4), (None, 1)]}))
def test_unknown_sides_are_carried_along(run: Run, shapes: list[Any]) -> Case:
    """A library may refuse None, or write an unknown side in its own way."""
    carried = HasType("len(out) == 2 and not isinstance(out[0], int) and out[1] == 4")
    return Case(Call("broadcast_shapes", *shapes), {"unknown-sides": IfAccepted(carried)})


def _clashes(run: Run) -> Factor:
    return moving.UNREACHABLE_TARGETS if run.api.name == "broadcast_to" else moving.CLASHING_SHAPES


@check(["broadcast_arrays", "broadcast_shapes", "broadcast_to", "where"], clauses=["incompatible"])
@over(dtype=moving.first_float, shapes=_clashes)
def test_incompatible_shapes_are_refused(run: Run, dtype: str, shapes: list[Shape]) -> Case:
    name, (a, b) = run.api.name, (filled(dtype, shape, moving.DISTINCT) for shape in shapes)
    if name == "broadcast_shapes":
        return Case(Call(name, (1,), *shapes), {"incompatible": Raises(ValueError)})
    args = {"broadcast_to": (a, b.shape), "where": (Array(np.array(True)), a, b)}.get(name, (a, b))
    return Case(Call(name, *args), {"incompatible": Raises()})


@check("squeeze", clauses=["not-singleton"])
@over(x=moving.few_arrays("axis of one", dtype=moving.first_float), axis=choice([0, -2, (0,), (1, 0)]))
def test_squeeze_refuses_a_longer_axis(run: Run, x: Array, axis: Axis) -> Case:
    return Case(Call("squeeze", x, axis=axis), {"not-singleton": Raises(ValueError)})


@check("reshape", clauses=["one-unknown-side"])
@over(x=moving.few_arrays("rank 3", dtype=moving.first_float), target=choice([(-1, -1), (-1, 2, -1)]))
def test_reshape_infers_one_side_only(run: Run, x: Array, target: Shape) -> Case:
    return Case(Call("reshape", x, target), {"one-unknown-side": Raises()})
