"""The special cases of element-wise functions and operators, on many members of each class."""

import math

import numpy as np

from ..api import Case, HasDtype, Run, check, grid
from ..cases import dtypes as dt
from ..cases.arrays import Data
from ..cases.data import cycled
from ..oracle.answers import sign_bits
from ..oracle.conditions import Rule
from ..oracle.special import Members, SpecialTable, special_table
from .elementwise_cases import (
    LONG,
    SHORT,
    Dtypes,
    Form,
    Operand,
    Within,
    arrays_of,
    reducer,
    same_dtypes,
)

SCALARS = [math.nan, 0.0, -0.0, math.inf, -math.inf, 1.0, -1.0, 0.5, -0.5, 2.0, 3.0]


def _chosen(
    form: Form,
    table: SpecialTable,
    clause: str,
    members: Members,
    which: Data,
    scalar: int | None = None,
    kind: type[int] | None = None,
) -> Case:
    """A case of some members, in the shape of `which`. The operand at `scalar` is a Python scalar."""
    rows = np.asarray(members.rows[which])
    like: list[Operand | None] = [
        x[rows.flat[0]].item() if i == scalar else None for i, x in enumerate(table.columns)
    ]
    if kind and scalar is not None:  # an int in place of a float
        like[scalar] = kind(table.columns[scalar][rows.flat[0]])
    compared = {clause: Within(members.answers, which, [x[members.rows] for x in table.columns])}

    def again(_: str, row: int, answer: int, length: int) -> Case:
        return _chosen(form, table, clause, members, np.array(answer).repeat(length), scalar, kind)

    call = form.spell(*arrays_of(table.columns, rows, like))
    return Case(call, compared, smaller=reducer(compared, again))


@check(lambda api: "has_cases" in api.facts, clauses=lambda c: "rule" in c.facts or c.name == "dtype")
def test_special_cases(run: Run) -> None:
    form = Form.of(run.api)
    takes_arrays = form.takes_arrays(run)

    def together(dtypes: Dtypes, twice: bool = False) -> Case | None:
        table = special_table(form.function, dtypes[0])
        rows = cycled(table.covered, (LONG,))
        if twice:  # one array as both operands, which tempts a library to skip the work
            x1, x2 = (x[table.covered] for x in table.columns)
            same = ((x1 == x2) | (x1 != x1) & (x2 != x2)) & (sign_bits(x1) == sign_bits(x2))
            if not same.any():
                return None
            rows = cycled(table.covered[same], (SHORT,))
        operands = arrays_of(table.columns, rows)
        call = form.spell(*(operands[:1] * 2 if twice else operands))
        if not takes_arrays or run.peek(call).error is not None:
            return None  # the single members show which case is to blame
        rules, compared = {rule.name: rule for rule in table.members}, {}
        for rule, members in table.members.items():
            slots = np.zeros(len(table.columns[0]), int)
            slots[members.rows] = np.arange(1, len(members.rows) + 1)
            at = slots[rows].nonzero()[0]
            if len(at) or not twice:
                compared[rule.name] = Within(members.answers, rows, table.columns, (at, slots[rows[at]] - 1))

        def again(clause: str, row: int, answer: int, length: int) -> Case:
            return _chosen(form, table, clause, table.members[rules[clause]], np.array(answer).repeat(length))

        expect = {**compared, "dtype": HasDtype(form.function.result_dtype(dtypes[0]))}
        return Case(call, expect, smaller=reducer(compared, again))

    def alone(dtypes: Dtypes, rule: Rule) -> Case:
        table = special_table(form.function, dtypes[0])
        members = table.members[rule]
        # The plainest member in single precision, and the most remote in double.
        which = np.array(0 if dt.real_of(dtypes[0]) == "float32" else len(members.rows) - 1)
        return _chosen(form, table, rule.name, members, which, 0 if form.scalar_positions == (0,) else None)

    for category in ("real floating", "complex floating"):
        rules = [rule for rule in form.function.rules if rule.complex == (category == "complex floating")]
        dtypes = same_dtypes(run, form, category)
        if rules:
            run.explore(together, dtypes)
            if category == "real floating" and form.function.operands == 2 and dtypes and not run.lean:
                run.explore(together, dtypes[-1:], [{"twice": True}])
            run.explore(alone, dtypes[:1] if run.lean else dtypes, grid(rule=rules), every=True)
    run.skip("no array of special values could be tried", "dtype")


@check(clauses=["complex-mirrored-zeros"])
def test_mirrored_zeros(run: Run) -> None:
    form = Form.of(run.api)

    def case(dtype: str) -> Case:
        table = special_table(form.function, dtype)
        which = cycled(np.arange(len(table.mirrored_zeros.rows)), (LONG,))
        return _chosen(form, table, "complex-mirrored-zeros", table.mirrored_zeros, which)

    run.explore(case, run.dtypes("complex floating"))


@check(lambda api: api.facts.get("operands") == 2, clauses=["scalars-special-cases"])
def test_special_cases_with_scalars(run: Run) -> None:
    form = Form.of(run.api)

    def case(dtype: str, scalar: float, position: int) -> Case | None:
        table = special_table(form.function, dtype)
        column = table.columns[position][table.merged.rows]
        same = (column == scalar) | (column != column) & math.isnan(scalar)
        which = (same & (sign_bits(column) == (math.copysign(1, scalar) < 0))).nonzero()[0]
        if not len(which):
            return None
        which, kind = cycled(which, (SHORT,)), int if isinstance(scalar, int) else None
        return _chosen(form, table, "scalars-special-cases", table.merged, which, position, kind)

    dtypes = run.dtypes("real floating")[: 1 if run.lean else 2]
    run.explore(case, dtypes, grid(scalar=SCALARS, position=form.scalar_positions), every=True)
    if not run.lean:  # a short cut for a whole number may forget NaN, infinity and the sign of zero
        run.explore(case, dtypes[-1:], grid(scalar=[0, 1], position=form.scalar_positions))
