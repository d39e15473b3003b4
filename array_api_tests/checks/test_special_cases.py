"""The special cases of element-wise functions and operators, on many members of each class."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache

import numpy as np

from ..api import Case, HasDtype, Run, check, choice, dt, over
from ..errors import Inapplicable
from ..expectations.faults import Fault
from ..inputs import arrangements as arr
from ..inputs.arrays import Shape, dtype_name
from ..inputs.data import cycled
from ..inputs.layouts import AnyLayout
from ..oracle import tables
from ..oracle.conditions import SpecialCase
from ..oracle.elementwise import ElementwiseFunction, function_of
from ..oracle.special import Members, SpecialTable, special_table
from ..spaces import operands as op
from ..spaces.declaring import dtype_factor
from ..spaces.factors import Factor
from ..spec import Api
from ..target.outcome import Outcome
from .elementwise_cases import LONG, Within, forms, reducer, spelling

_FORMS = ("distinct arrays", "same object", "0-d second", "column and row", *op.SINGLE_FORMS[1:])


class AmongOthers(Within):
    """If an array of many special values is refused, the single members show which case is to blame."""

    judges_errors = True

    def fault(self, outcome: Outcome) -> Fault | None:
        if outcome.error is not None:
            raise Inapplicable("an array of special values is refused")
        return super().fault(outcome)


def _case(run: Run, operands: arr.Operands, members: Mapping[str, Members], judge: type = Within) -> Case:
    """A case for each of these clauses that has a member among the operands."""
    dtype, count = dtype_name(operands.columns[0]), len(operands.columns[0])
    met = {name: each for name, each in members.items() if operands.present[each.rows].any()}
    compared = {name: judge(each.answers, operands, each.places(count)) for name, each in met.items()}
    typed = {"dtype": HasDtype(spelling(run).function.result_dtype(dtype))} if judge is AmongOthers else {}
    filed = (dtype,) * len(operands.columns)
    smaller = reducer(compared, lambda fewer: _case(run, fewer, members, judge))
    return Case(spelling(run).call(*operands.given), compared | typed, filed, smaller)


def _operands(table: SpecialTable, how: arr.Arrangement, value: str) -> arr.Operands | None:
    rows = table.merged.rows if how.scalars else table.covered
    if value:
        rows = table.having(rows, how.form.single or 0, float(value))
        for bound in table.columns[2:] if len(rows) else ():  # the other bound of `clip` has one value too
            rows = table.having(rows, 2, bound[rows[0]])
    elif how.form == arr.SAME:  # this tempts a library to skip the work
        rows = tables.alike(table.columns, rows)
    elif how.form.broadcasts:
        rows = tables.combined(table.offsets, [how.varying(0), how.varying(1)], how.shape).reshape(-1)
    return arr.Operands(table.columns, cycled(rows, how.shape), how) if len(rows) else None


def _dtypes(run: Run) -> Factor:
    kinds = {"complex floating" if rule.complex else "real floating" for rule in spelling(run).function.rules}
    return dtype_factor(*(dtype for dtype in run.dtypes(*sorted(kinds)) if dtype in run.dtypes()))


@check(lambda api: "has_cases" in api.facts, clauses=lambda c: "rule" in c.facts or c.name == "dtype")
@over(
    *op.LAYOUT_RULES,
    lambda dtype, form: not (dt.is_complex(dtype) and form.broadcasts),
    dtype=_dtypes,
    shape=op.ROOMY_SHAPES,
    form=lambda run: forms(*_FORMS[: 3 if run.api.facts["operands"] == 3 else None])(run),
    value=op.SPECIAL_OPERANDS,
    layout=op.layouts(few=True),
)
def test_special_cases(
    run: Run, dtype: str, shape: Shape, form: arr.Form, value: str, layout: AnyLayout
) -> Case | None:
    table = special_table(spelling(run).function, dtype)
    operands = _operands(table, arr.Arrangement(shape, form, (layout,)).within(run.layouts), value)
    members = {rule.name: each for rule, each in table.members.items()}
    return _case(run, operands, members, AmongOthers) if operands else None


@cache
def _rules(function: ElementwiseFunction) -> Factor:
    by_kind = {kind: {r.name: r for r in function.rules if r.complex == kind} for kind in (False, True)}
    return choice(lambda dtype: by_kind[dt.is_complex(dtype)], role="values")


@check(lambda api: "has_cases" in api.facts, clauses=lambda clause: "rule" in clause.facts, implicit=False)
@over(dtype=_dtypes, rule=lambda run: _rules(spelling(run).function), shape=op.ALONE)
def test_special_cases_alone(run: Run, dtype: str, rule: SpecialCase, shape: Shape) -> Case | None:
    """As 0-d arrays: the plainest member in single precision, and the most remote in double."""
    table = special_table(spelling(run).function, dtype)
    if rule not in table.members:
        return None
    row = table.members[rule].rows[-1 if dt.real_of(dtype) == "float64" else 0]
    scalars = (table.columns[0][row].item(), None) if run.api.facts.get("form") == "reflected" else ()
    operands = arr.Operands(table.columns, np.array(row), arr.Arrangement(shape, scalars=scalars))
    return _case(run, operands, {rule.name: table.members[rule]})


@check(clauses=["complex-mirrored-zeros"])
@over(dtype=op.some_dtypes("complex floating"))
def test_mirrored_zeros(run: Run, dtype: str) -> Case:
    table = special_table(spelling(run).function, dtype)
    operands = arr.Operands(
        table.columns, cycled(table.mirrored_zeros.rows, (LONG,)), arr.Arrangement((LONG,))
    )
    return _case(run, operands, {"complex-mirrored-zeros": table.mirrored_zeros})


_TINY = "smallest normal"
# Each of these meets a rule, or a side of one, that no other scalar does.
_RARE_SCALARS = choice(["-3.0", "-nan", _TINY, f"-{_TINY}"], role="values")
_PARTS = (0.0, -0.0, np.inf, -np.inf, np.nan)
_COMPLEX_SCALARS = choice(
    [complex(*parts) for x in _PARTS for parts in ((x, 1.25), (1.25, x), (x, x))], role="values"
)
_BOUNDS = choice(["1.5", "-1.5", "0.0", "-0.0", "inf", "-inf", "nan"], role="values")


@check(lambda api: api.facts.get("operands") == 2, clauses=["scalars-special-cases"])
@over(dtype=op.some_dtypes("real floating"), form=forms(*op.SCALAR_FORMS), value=op.SPECIAL_OPERANDS)
def test_special_cases_with_scalars(run: Run, dtype: str, form: arr.Form, value: str) -> Case | None:
    return _with_real_scalar(run, dtype, form, value)


@check(lambda api: api.facts.get("operands") == 2, clauses=["scalars-special-cases"])
@over(dtype=op.some_dtypes("real floating"), form=forms(*op.SCALAR_FORMS), value=_RARE_SCALARS)
def test_special_cases_with_rare_scalars(run: Run, dtype: str, form: arr.Form, value: str) -> Case | None:
    """Apart, since a compiled run affords only a few calls of each check, and compilers simplify `x + 0`."""
    return _with_real_scalar(run, dtype, form, value.replace(_TINY, repr(dt.smallest_normal(dtype))))


def _with_real_scalar(run: Run, dtype: str, form: arr.Form, value: str) -> Case | None:
    scalar = int(value) if value.isdigit() else float(value)
    how = arr.Arrangement((74,), form, scalars=form.placed(scalar))
    return _with_scalars(run, dtype, special_table(spelling(run).function, dtype).merged, how)


def _with_scalars(run: Run, dtype: str, members: Members, how: arr.Arrangement) -> Case | None:
    """A case of those members whose operands are the arrangement's scalars."""
    table, rows = special_table(spelling(run).function, dtype), members.rows
    for operand, scalar in enumerate(how.scalars):
        if scalar is not None:
            rows = table.having(rows, operand, scalar)
    if not len(rows):
        return None
    operands = arr.Operands(table.columns, cycled(rows, how.shape), how)
    return replace(_case(run, operands, {"scalars-special-cases": members}), dtypes=(dtype,))


def _required_complex_rules(api: Api) -> list[SpecialCase]:
    rules = function_of(api).rules if api.facts.get("operands") == 2 else ()
    return [r for r in rules if r.complex and not r.general and api.clauses[r.name].level == "must"]


@check(lambda api: bool(_required_complex_rules(api)), clauses=["scalars-special-cases"])
@over(dtype=op.some_dtypes("complex floating"), form=forms(*op.SCALAR_FORMS), value=_COMPLEX_SCALARS)
def test_special_cases_with_complex_scalars(
    run: Run, dtype: str, form: arr.Form, value: complex
) -> Case | None:
    table = special_table(spelling(run).function, dtype)
    members = Members.joined([table.members[rule] for rule in _required_complex_rules(run.api)])
    return _with_scalars(run, dtype, members, arr.Arrangement((74,), form, scalars=form.placed(value)))


@check("clip", clauses=["scalars-special-cases"])
@over(dtype=op.some_dtypes("real floating"), min=_BOUNDS, max=_BOUNDS)
def test_special_cases_with_scalar_bounds(run: Run, dtype: str, min: str, max: str) -> Case | None:
    how = arr.Arrangement((LONG,), scalars=(None, float(min), float(max)))
    return _with_scalars(run, dtype, special_table(spelling(run).function, dtype).merged, how)
