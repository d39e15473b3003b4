"""Element-wise functions and their operators on arrays: values, accuracy, broadcasting and promotion."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from ..api import (
    Array,
    Call,
    Case,
    Equals,
    HasDtype,
    IfAccepted,
    Obeys,
    Raises,
    Run,
    check,
    choice,
    dt,
    dtypes,
    over,
)
from ..expectations.faults import Fault
from ..inputs import arrangements as arr
from ..inputs.arrays import Data, Shape, dtype_name
from ..inputs.data import cycled, edges, positions
from ..inputs.layouts import AnyLayout
from ..inputs.magnitudes import every_binade
from ..inputs.operands import crossed
from ..oracle import tables
from ..oracle.conditions import MIRRORS
from ..oracle.limits import half_significand
from ..spaces import operands as op
from ..spaces.factors import Factor
from ..spaces.layouts import layouts
from ..spaces.values import Pattern
from ..target.outcome import Outcome
from .elementwise_cases import LONG, Within, arranged, case_of, cycling, forms, is_elementwise, spelling


@lru_cache(maxsize=4)
def _figures(run: Run) -> dict[str, Any]:
    return {}


@dataclass(kw_only=True)
class Measured(Within):
    """Also notes the errors of the first result that it sees for a dtype."""

    run: Run
    table: tables.AnswerTable

    def fault(self, outcome: Outcome) -> Fault | None:
        got, figures, dtype = outcome.host(), _figures(self.run), dtype_name(self.operands.columns[0])
        if dtype not in figures and not self._misfit(got):
            figures[dtype] = self.table.accuracy(got)
            self.run.attach("accuracy", "accuracy", figures)
        return super().fault(outcome)


@check(is_elementwise, clauses=["values", "dtype", "shape", "accuracy"])
@over(
    *op.OPERAND_RULES,
    dtype=dtypes(),
    shape=op.element_shapes,
    form=forms(*op.ARRAY_FORMS),
    values=op.SWEPT_OPERAND_VALUES,
    layout=op.layouts(),
    x2_layout=op.layouts(1),
)
def test_values(
    run: Run,
    dtype: str,
    shape: Shape,
    form: arr.Form,
    values: Pattern,
    layout: AnyLayout,
    x2_layout: AnyLayout,
) -> Case | None:
    function, how = spelling(run).function, arr.Arrangement(shape, form, (layout, x2_layout))
    tabled = arranged(function, (dtype,) * function.operands, dtype, values, how.within(run.layouts))
    if not (tabled and (case := case_of(run, tabled, dtypes=(dtype,) * function.operands))):
        return None
    advised = tabled[0].reference.recommended
    if advised and values is op.WHOLE_RANGE and (shape, form) == ((LONG,), arr.DISTINCT):
        measured = Measured(advised, tabled[1], run=run, table=tabled[0])
        case = replace(case, expect={**case.expect, "accuracy": measured})
    return case


PAIRS: dict[str, Any] = {"dtype": op.some_dtypes(), "x2_dtype": op.promoting_dtypes}


@check(is_elementwise, clauses=["promotion"])
@over(
    **PAIRS,
    shape=op.PROMOTION_SHAPES.such_that(bool),
    form=forms("distinct arrays"),
    layout=layouts(writable=True),
    x2_layout=layouts(writable=True),
)
def test_promotion(
    run: Run, dtype: str, x2_dtype: str, shape: Shape, layout: AnyLayout, x2_layout: AnyLayout
) -> Case | None:
    pair = dtype, x2_dtype
    table = tables.spanning(spelling(run).function, pair, run.spec.promote(*pair) or "")
    rows = table.unpromoted_shifts if run.api.facts.get("may_keep_left_dtype") else table.binding
    return case_of(
        run, cycling(table, rows, arr.Arrangement(shape, layouts=(layout, x2_layout))), "promotion"
    )


@check(is_elementwise, clauses=["promotion-0d"])
@over(
    op.widens,
    **PAIRS,
    shape=op.PROMOTION_SHAPES,
    form=forms("0-d second", "0-d first"),
    value=op.VALUES_OF_0D,
)
def test_promotion_of_0d(
    run: Run, dtype: str, x2_dtype: str, shape: Shape, form: arr.Form, value: float | None
) -> Case | None:
    pair, how = (dtype, x2_dtype), arr.Arrangement(shape, form)
    if value is not None and run.api.facts.get("may_keep_left_dtype"):
        return None  # the result may then not fit
    values = op.EVERYDAY if value is None else Pattern(op.OneValue(value, form.single))
    tabled = arranged(spelling(run).function, pair, run.spec.promote(*pair) or "", values, how)
    return case_of(run, tabled, "promotion-0d", dtype_first=value is not None)


@check(is_elementwise, clauses=["incompatible-shapes"], implicit=False)
@over(dtype=op.last_dtype, form=forms("distinct arrays"), shapes=op.INCOMPATIBLE_SHAPES)
def test_incompatible_shapes(run: Run, dtype: str, shapes: tuple[Shape, Shape]) -> Case:
    call = spelling(run).call(*(Array(np.ones(shape, dtype)) for shape in shapes))
    return Case(call, {"incompatible-shapes": Raises()}, (dtype, dtype))


def mirrors(first: Any, second: Any, signs: Any, tolerance: float) -> str | None:
    gap = abs(second.real - first.real * signs[0]) + abs(second.imag - first.imag * signs[1])
    wrong = ~(gap <= tolerance * abs(first))
    i = int(wrong.argmax())
    return f"element {i} is {first[i]}, but {second[i]} for the mirrored operand" if wrong.any() else None


def _mirrored(operands: Sequence[Data], symmetry: str) -> list[Data]:
    x, *rest = operands
    if symmetry in ("swap", "even-in-x2"):
        return [*rest, x] if symmetry == "swap" else [x, -rest[0]]
    return [x.conj() if symmetry == "conjugate" else -x, *rest]


def _symmetries(run: Run) -> Factor:
    facts = {"c": run.api.facts.get("symmetries", ()), "f": run.api.facts.get("real_symmetries", ())}
    return choice(lambda dtype: {name: name for name in facts.get(dtype[0], ())}, role="values")


@check(is_elementwise, clauses=["symmetry", "symmetry-exact"])
@over(dtype=dtypes(), symmetry=_symmetries)
def test_symmetry(run: Run, dtype: str, symmetry: str) -> Case:
    function, signs = spelling(run).function, MIRRORS.get(symmetry, MIRRORS["even"])[1]
    both = "{api}({0}), {api}({1})" if function.operands == 1 else "{api}({0}, {1}), {api}({2}, {3})"
    limits = {"symmetry": 4 * half_significand(dtype), "symmetry-exact": 0.0}
    expect = {c: Obeys(mirrors, of=["out[0]", "out[1]"], signs=signs, tolerance=t) for c, t in limits.items()}
    table = tables.spanning(function, (dtype,) * function.operands, dtype)

    def case(rows: Data) -> Case:
        operands = [x[rows] for x in table.columns]
        call = Call(run.api.name, *map(Array, [*operands, *_mirrored(operands, symmetry)])).written(both)
        return Case(call, expect, (dtype,) * function.operands, lambda *_: map(case, rows[:37, None]))

    return case(cycled(table.binding[:37], (LONG,)))


@check(is_elementwise, clauses=["wide-shifts"])
@over(dtype=dtypes())
def test_wide_shifts(run: Run, dtype: str) -> Case:
    width = 8 * np.dtype(dtype).itemsize
    beyond = [count for count in every_binade(dtype) if count > width]
    counts = np.array([width, width + 1, 100, dt.bounds(dtype)[1], *beyond], dtype)
    x1, x2 = (cycled(x, (LONG,)) for x in crossed([edges(dtype)[:9], counts]))
    want = np.array([-(x < 0) for x in x1.tolist()], dtype)
    return Case(Call(run.api.name, Array(x1), Array(x2)), {"wide-shifts": Equals(want)}, (dtype, dtype))


@check(is_elementwise, clauses=["integer-operands"], implicit=False)
@over(dtype=op.some_dtypes("integral"))
def test_integer_division(run: Run, dtype: str) -> Case:
    x1, x2 = (Array(positions(dtype, (5,), start)) for start in (7, 2))
    floating = HasDtype(tuple(run.spec.dtypes("real floating")))
    return Case(Call(run.api.name, x1, x2), {"integer-operands": IfAccepted(floating)}, (dtype, dtype))


@check(is_elementwise, clauses=["numeric-operands"], implicit=False)
@over(dtype=op.some_dtypes("real"))
def test_truth_of_numbers(run: Run, dtype: str) -> Case:
    function = spelling(run).function
    table = tables.spanning(function, ("bool",) * function.operands, "bool")
    # The integers share no bit, so a bitwise operation shows; a cast to integers loses the fractions.
    truths = (-0.5, 0.25) if dt.is_floating(dtype) else (-4, 2) if dt.bounds(dtype)[0] else (2, 4)
    operands = [Array((x[:4] * truths[i]).astype(dtype)) for i, x in enumerate(table.columns)]
    truth = Equals(table.reference.required.want[:4, 0])
    return Case(Call(run.api.name, *operands), {"numeric-operands": IfAccepted(truth)})
