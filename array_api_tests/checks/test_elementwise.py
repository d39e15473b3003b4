"""Element-wise functions and their operators on arrays: values, accuracy, broadcasting and promotion."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from hypothesis import strategies as st

from ..api import Array, Call, Case, Equals, HasDtype, Obeys, Raises, Run, check, grid
from ..cases import dtypes as dt
from ..cases import strategies
from ..cases.arrays import Data, Shape
from ..cases.data import cycled, edges, positions
from ..cases.operands import crossed
from ..oracle import tables
from ..oracle.conditions import MIRRORS
from ..oracle.elementwise import function_of
from ..oracle.limits import half_significand
from ..spaces.sweeps import Parameters
from ..target.outcome import Outcome
from .elementwise_cases import (
    LONG,
    LONGER,
    SHORT,
    Dtypes,
    Form,
    Measured,
    by_kind,
    is_elementwise,
    same_dtypes,
)

NO_ARRAYS = "the reflected method takes only Python scalars, which have their own clauses"


def _arranged(*shapes: Shape, layouts: Sequence[str] = ("plain",)) -> Parameters:
    return {"shapes": shapes, "layouts": layouts}


# Shapes and layouts for the operands in turn. A lean run has only the first list.
ZERO_D = _arranged(())
VIEWED = _arranged((2, 1, 3, 1, 2), (3, 2, 1), layouts=("transposed", "strided"))
ARRANGEMENTS = [ZERO_D, _arranged((2, 0, 3), (1, 3)), _arranged((3, 1), (4,)), VIEWED]
MORE_ARRANGEMENTS = [
    _arranged((0,)),
    _arranged((1,), (1, 1)),
    # From the first value on, these sizes end on a NaN, which hides a wrong last element.
    {**_arranged((1, 2, 1, 2, 1, 3), layouts=("plain", "strided")), "start": 2},
    {**_arranged((2, 3, 4)), "start": 2},
    _arranged((18, 64), (64,), layouts=("strided", "plain")),  # long, and in whole blocks
    _arranged((5,), layouts=("reversed", "strided")),
    _arranged((3, 4), layouts=("transposed", "plain")),
    _arranged((3, 4), layouts=("reversed", "transposed")),
    _arranged((3, 4), layouts=("broadcast",)),
    _arranged((5,), layouts=("conjugated",)),
]
BROADCASTS = [_arranged((), (5,)), _arranged((5,), ()), _arranged((1,), (0,)), _arranged((4,), (2, 3, 4))]
LONG_BROADCASTS = [_arranged((), (LONG,)), _arranged((LONG,), ()), *BROADCASTS[2:]]


def arranged(
    form: Form,
    block: tables.Block,
    shapes: Sequence[Shape],
    layouts: Sequence[str],
    start: int = 0,
    **how: Any,
) -> Case:
    """A case whose operands have these shapes and layouts; both lists repeat if they are too short."""
    shapes = [shapes[i % len(shapes)] for i in range(form.function.operands)]
    layouts = [layouts[i % len(layouts)] for i in range(form.function.operands)]
    if form.api.mutates:  # the target has the shape of the result, and can be written to
        shapes[0] = np.asarray(np.zeros(shapes[0], bool) | np.zeros(shapes[1], bool)).shape
        layouts[0] = "plain" if layouts[0] == "broadcast" else layouts[0]
    operands, rows = [], np.array(0)
    for operand, (shape, layout) in enumerate(zip(shapes, layouts, strict=True)):
        offsets = block.offsets_for(operand, shape, start)
        offsets = Array(offsets).viewed(layout).data if layout == "broadcast" else offsets
        operands.append(Array(np.asarray(block.table.columns[operand][offsets])).viewed(layout))
        rows = np.asarray(rows + offsets)
    case = form.case(block.table, rows, operands, **how)
    # If the call raises, the shapes are to blame and not the values.
    return replace(case, expect={"shape": case.expect["shape"], **case.expect}) if not how else case


def _drawn(shape: Shape, choices: int, layout: str) -> Parameters:
    """The bits of `choices` pick the sides that the other operand lacks or has as 1, and who comes first."""
    shorter = tuple(1 if choices >> axis & 1 else side for axis, side in enumerate(shape))[choices >> 5 & 3 :]
    shapes = (shorter, shape) if choices >> 7 & 1 else (shape, shorter)
    layouts = (layout, "plain") if choices >> 8 & 1 else ("plain", layout)
    return {"shapes": shapes, "layouts": layouts, "start": choices >> 9 & 7}


DRAWN_SHAPES = st.tuples(strategies.small_shapes(), strategies.seeds, strategies.layouts).map(
    lambda d: _drawn(*d)
)
DRAWN_VALUES = st.fixed_dictionaries({"seed": strategies.seeds})


@check(is_elementwise, clauses=["values", "dtype", "shape", "accuracy"])
def test_values(run: Run) -> None:
    form = Form.of(run.api)
    figures: dict[str, Any] = {}
    if not form.takes_arrays(run):
        run.skip(NO_ARRAYS)
        return

    def case(dtypes: Dtypes, seed: int = 0, twice: bool = False, **arrangement: Any) -> Case | None:
        if arrangement:
            return arranged(form, tables.block(form.function, dtypes, dtypes[0]), **arrangement)
        if seed or run.lean:
            table = tables.spanning(form.function, dtypes, dtypes[0], seed)
        else:
            table = tables.dense(form.function, dtypes)
        if twice:
            x1, x2 = (x[table.binding] for x in table.columns)
            rows = table.binding[(x1 == x2) & (x1 != 0)]
            if not len(rows):
                return None
            rows = cycled(rows, (LONG,))
            return form.case(table, rows, [Array(table.columns[0][rows])] * 2)
        rows, advised = table.every_row(LONG if run.lean else LONGER), table.reference.recommended
        accuracy = (
            Measured(advised, rows, table.columns, None, table, dtypes[0], figures) if advised else None
        )
        return form.case(table, rows, accuracy=accuracy)

    # Libraries have a loop for each dtype and layout, and another route for 0-d arrays.
    for_each_dtype = [] if run.lean else [ZERO_D, {**VIEWED, "shapes": ((2, 1, 3, 1, 4), (3, 2, 1))}]
    in_turn = [each for each in ARRANGEMENTS if run.lean or each not in (ZERO_D, VIEWED)]
    brief = sweep = [{}, *in_turn, *([{"twice": True}] if form.function.operands == 2 else [])]
    if not run.lean:
        longest = _arranged((70001 if run.thorough else 8209,))
        sweep = [
            *brief,
            *MORE_ARRANGEMENTS,
            *(LONG_BROADCASTS if form.function.operands > 1 else []),
            longest,
        ]
    # By default only broadcasting is drawn, and only for functions: an operator shares its function's loops.
    broadcasts = form.function.operands > 1 and not (run.lean or run.api.on_array)
    draw = DRAWN_SHAPES | DRAWN_VALUES if run.thorough else DRAWN_SHAPES if broadcasts else None
    first, *others = by_kind(run, same_dtypes(run, form))
    run.explore(case, first, sweep, draw)
    for dtypes in others:
        run.explore(case, dtypes, sweep if run.thorough else brief, draw if run.thorough else None)
    run.explore(case, same_dtypes(run, form), for_each_dtype, every=True)
    if figures and run.has("accuracy"):
        run.attach("accuracy", "accuracy", figures)
    run.skip("the library has none of the dtypes whose results are rounded", "accuracy")


def _mixed_pairs(run: Run, form: Form) -> list[Dtypes]:
    pairs: list[Dtypes] = [pair for pair in run.dtype_pairs() if pair[0] != pair[1]]
    if run.lean:  # some of the pairs, and others for another function
        turn = zlib.crc32(form.function.name.encode())
        pairs = [pair for i, pair in enumerate(pairs, turn) if i % (3 if dt.is_floating(pair[0]) else 5) == 0]
    return [pair for pair in pairs if not form.api.mutates or run.spec.promote(*pair) == pair[0]]


def _fit_left_dtype(table: tables.Table, rows: Data, dtype: str) -> Data:
    """The shifts that mean the same whether or not the left operand is promoted."""
    least, greatest = dt.bounds(dtype)
    results, counts = table.reference.required.want[rows, 0].tolist(), table.columns[1][rows].tolist()
    return rows[
        [least <= y <= greatest and n < greatest.bit_length() for y, n in zip(results, counts, strict=True)]
    ]


@check(is_elementwise, clauses=["promotion", "promotion-0d"])
def test_promotion(run: Run) -> None:
    form = Form.of(run.api)
    if not form.takes_arrays(run):
        run.skip(NO_ARRAYS)
        return

    def case(pair: Dtypes, shapes: tuple[Shape, Shape] | None = None) -> Case | None:
        promoted = run.spec.promote(*pair) or ""
        if shapes:
            # Only an operand that widens the result can show that it was ignored.
            if any(shape and dtype == promoted for shape, dtype in zip(shapes, pair, strict=True)):
                return None
            block = tables.block(form.function, pair, promoted)
            return arranged(form, block, shapes, ["plain"], clause="promotion-0d")
        table = tables.spanning(form.function, pair, promoted)
        rows = table.binding
        rows = _fit_left_dtype(table, rows, pair[0]) if run.api.facts.get("may_keep_left_dtype") else rows
        return form.case(table, cycled(rows, (2 * SHORT,)), clause="promotion")

    ranks = [((), ())] if run.api.mutates else [((5,), ()), ((), (5,)), ((), ())]
    for pairs in by_kind(run, _mixed_pairs(run, form)):
        run.explore(case, pairs, [{}, *grid(shapes=ranks[: 2 if run.lean else 3])])


@check(is_elementwise, clauses=["incompatible-shapes"], implicit=False)
def test_incompatible_shapes(run: Run) -> None:
    form = Form.of(run.api)

    def case(dtypes: Dtypes, shapes: tuple[Shape, Shape]) -> Case:
        x1, x2 = (Array(np.ones(shape, dtypes[0])) for shape in shapes)
        return Case(form.spell(x1, x2), {"incompatible-shapes": Raises()})

    if form.takes_arrays(run):
        run.explore(case, same_dtypes(run, form)[-1:], grid(shapes=[((3, 4), (3,)), ((4,), (2,))]))
    run.skip(NO_ARRAYS)


def mirrors(first: Any, second: Any, signs: Any, tolerance: float) -> str | None:
    gap = abs(second.real - first.real * signs[0]) + abs(second.imag - first.imag * signs[1])
    wrong = ~(gap <= tolerance * abs(first))
    i = int(wrong.argmax())
    return f"element {i} is {first[i]}, but {second[i]} for the mirrored operand" if wrong.any() else None


def _mirrored(operands: Sequence[Data], symmetry: str) -> list[Data]:
    x, *rest = operands
    if symmetry == "swap":
        return [*rest, x]
    if symmetry == "even-in-x2":
        return [x, -rest[0]]
    return [x.conj() if symmetry == "conjugate" else -x, *rest]


@check(is_elementwise, clauses=["symmetry", "symmetry-exact"])
def test_symmetry(run: Run) -> None:
    form = Form.of(run.api)
    count = form.function.operands
    both = ", ".join(f"{{api}}({', '.join(f'{{{k * count + i}}}' for i in range(count))})" for k in (0, 1))

    def compare(operands: Sequence[Data], symmetry: str) -> Case:
        signs = MIRRORS.get(symmetry, MIRRORS["even"])[1]

        def alone(clause: str, outcome: Outcome) -> Iterator[Case]:
            for i in range(0 if run.lean else SHORT):
                yield compare([x[i : i + 1] for x in operands], symmetry)

        call = Call(run.api.name, *map(Array, [*operands, *_mirrored(operands, symmetry)])).written(both)
        limits = {"symmetry": 4 * half_significand(operands[0].dtype.name), "symmetry-exact": 0.0}
        expect = {
            clause: Obeys(mirrors, of=["out[0]", "out[1]"], signs=signs, tolerance=limit)
            for clause, limit in limits.items()
        }
        return Case(call, expect, smaller=alone)

    def case(dtypes: Dtypes, symmetry: str) -> Case:
        table = tables.spanning(form.function, dtypes, dtypes[0])
        rows = cycled(table.binding[:SHORT], (LONG,))
        return compare([x[rows] for x in table.columns], symmetry)

    for fact, category in (("symmetries", "complex floating"), ("real_symmetries", "real floating")):
        if fact in run.api.facts:
            run.explore(
                case, same_dtypes(run, form, category), grid(symmetry=run.api.facts[fact]), every=True
            )


@check(is_elementwise, clauses=["wide-shifts"])
def test_wide_shifts(run: Run) -> None:
    form = Form.of(run.api)

    def case(dtypes: Dtypes) -> Case:
        width, greatest = 8 * np.dtype(dtypes[0]).itemsize, dt.bounds(dtypes[0])[1]
        counts = np.array([width, width + 1, 100, greatest], dtypes[0])
        x1, x2 = (cycled(x, (LONG,)) for x in crossed([edges(dtypes[0])[:9], counts]))
        want = np.array([-(x < 0) for x in x1.tolist()], dtypes[0])
        return Case(form.spell(Array(x1), Array(x2)), {"wide-shifts": Equals(want)})

    run.explore(case, same_dtypes(run, form))


@check(is_elementwise, clauses=["integer-operands"], implicit=False)
def test_integer_division(run: Run) -> None:
    def case(dtype: str) -> Case:
        x1, x2 = (Array(positions(dtype, (5,), start)) for start in (7, 2))
        floating = HasDtype(tuple(run.spec.dtypes("real floating")))
        return Case(Call(run.api.name, x1, x2), {"integer-operands": Raises(unless=floating)}, (dtype, dtype))

    run.explore(case, run.dtypes("int32") if run.lean else run.dtypes("integral"))


@check(is_elementwise, clauses=["numeric-operands"], implicit=False)
def test_truth_of_numbers(run: Run) -> None:
    function = function_of(run.api)
    table = tables.spanning(function, ("bool",) * function.operands, "bool")

    def case(dtype: str) -> Case:
        # The integers share no bit, so a bitwise operation shows; a cast to integers loses the fractions.
        truths = (-0.5, 0.25) if dt.is_floating(dtype) else (-4, 2) if dt.bounds(dtype)[0] else (2, 4)
        operands = [Array((x[:4] * truths[i]).astype(dtype)) for i, x in enumerate(table.columns)]
        truth = Equals(table.reference.required.want[:4, 0])
        return Case(Call(run.api.name, *operands), {"numeric-operands": Raises(unless=truth)})

    run.explore(case, run.dtypes("int32", "float32") if run.lean else run.dtypes("real"))
