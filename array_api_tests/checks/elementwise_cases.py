"""How rows of operands become a case, for an element-wise function or any form of its operator."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np

from ..api import Array, Call, Case, HasDtype, HasShape, Run, dt, file_under, kind_of
from ..errors import Inapplicable
from ..expectations.basic import Expectation
from ..expectations.culprits import Culprits
from ..expectations.elements import element_assertion
from ..expectations.faults import Fault, are_gross, are_ordinary_errors, wrong_values
from ..expectations.script import Script
from ..inputs import arrangements as arr
from ..inputs.arrays import Data, dtype_name
from ..inputs.data import cycled
from ..inputs.literals import preview
from ..inputs.ordinary import are_ordinary
from ..oracle import tables
from ..oracle.answers import Answers, parts_of
from ..oracle.elementwise import ElementwiseFunction, function_of
from ..spaces import operands as op
from ..spaces.factors import Factor
from ..spaces.values import Pattern
from ..spec import Api
from ..target.outcome import Outcome, Unreadable, is_array

LONG = 1031
Tabled = tuple[tables.AnswerTable, arr.Operands]


def is_elementwise(api: Api) -> bool:
    return "operands" in api.facts


def is_binary(api: Api) -> bool:
    return api.facts.get("operands") == 2


@lru_cache(maxsize=1)  # the clauses of a case share it
def _sample(operands: arr.Operands, outcome: Outcome) -> tuple[Data, Data, Data]:
    return operands.sample(outcome.host())


@dataclass
class Within(Expectation):
    """The result at each position is one of the answers of its row."""

    answers: Answers
    operands: arr.Operands
    places: Data | None = None  # if only some rows are judged: the number of each one's answer, or -1
    kind = "wrong value"

    def _misfit(self, got: Data) -> Fault | None:
        if got.shape != self.operands.rows.shape:
            return Fault(
                f"out has shape {got.shape}, not {self.operands.rows.shape}", "wrong shape", self.assertion
            )
        if kind_of(got) not in ("c" if self.answers.want.shape[1] == 2 else "biuf"):
            name = got.dtype.name
            return Fault(f"out holds values of type {name}", "wrong dtype", self.assertion, got_dtype=name)
        return None

    def _are_known(self, got: Data, places: Data) -> bool:
        accepted = self.answers.accepted
        return got.real.dtype == accepted.dtype and got.tobytes() == accepted.take(places, axis=0).tobytes()

    def _wrong(self, outcome: Outcome) -> tuple[Data, Answers, Culprits] | None:
        """The wrong elements' positions and answers: the gross errors first, and of each the ordinary."""
        positions, rows, got = _sample(self.operands, outcome)
        places = rows
        if self.places is not None:
            judged = self.places[rows] >= 0
            positions, rows, got = positions[judged], rows[judged], got[judged]
            places = self.places[rows]
        if self._are_known(got, places):
            return None
        answers = self.answers[places]
        if not (wrong := answers.rejects(got)).any():
            if got.real.dtype == answers.want.dtype:
                self.answers.accepted[places] = parts_of(got)
            return None
        gross = wrong & are_gross(got, answers.values)
        found = wrong.nonzero()[0]
        ordinary = self._are_ordinary(got[found], answers[found], rows[found])
        found = found[np.lexsort((~ordinary, ~gross[found]))]
        return positions[found], answers[found], Culprits(self.operands.columns, rows[gross], rows[~gross])

    def _are_ordinary(self, got: Data, answers: Answers, rows: Data) -> Data:
        """Which of these wrong elements have ordinary operands, and an ordinary error."""
        ordinary = _are_ordinary_errors(got, answers)
        for column in self.operands.columns:
            ordinary &= are_ordinary(column[rows])
        return ordinary

    def fault(self, outcome: Outcome) -> Fault | None:
        got, rows = outcome.host(), self.operands.rows
        if self.places is None and got.shape == rows.shape and self._are_known(got, rows):
            return None
        if (misfit := self._misfit(got)) or not (wrong := self._wrong(outcome)):
            return misfit
        positions, answers, culprits = wrong
        first = int(positions[0])
        index = [int(i) for i in np.unravel_index(first, got.shape)] if got.size > 1 else ""
        given = " and ".join(preview(x[self.operands.rows.flat[first]]) for x in self.operands.columns)
        text = f"out{index} is {preview(got.flat[first])} for {given}, not {answers.in_words(0)}"
        shown = partial(_showing, first, got.flat[[first]], answers[np.arange(1)])
        fault = wrong_values(text, got.flat[positions], answers.values, shown, culprits)
        ordinary = self._are_ordinary(got.flat[positions], answers, self.operands.rows.flat[positions])
        return replace(fault, has_ordinary_element=bool(ordinary.any()), is_edge=not ordinary[0])

    def first_wrong(self, outcome: Outcome) -> int:
        """The position of a wrong element, or else 0."""
        with suppress(Unreadable, Inapplicable):
            if not (outcome.error or self._misfit(outcome.host())) and (wrong := self._wrong(outcome)):
                return int(wrong[0][0])
        return 0

    def assertion(self, script: Script) -> str:
        kinds = "c" if self.answers.want.shape[1] == 2 else "biuf"
        fits = f"got.shape == {self.operands.rows.shape} and got.dtype.kind in {kinds!r}"
        return f"got = {script.host('out')}\nassert {fits}, got"


def _are_ordinary_errors(got: Data, answers: Answers) -> Data:
    """Not a zero where only a sign is asked for, nor an overflow on the way to an underflow."""
    want, tolerance = answers.values, answers.tolerance.max(axis=1)
    is_of_sign = (tolerance == np.inf) & (got == 0)
    underflows = (want == 0) & (tolerance > 0) & ((got != got) | (abs(got) == np.inf))
    return np.asarray(are_ordinary_errors(got, want) & ~is_of_sign & ~underflows)


def _showing(position: int, got: Data, answers: Answers, script: Script) -> str:
    """`got` and `answers` are those of the one element."""
    at, part = f"item({position})", 0
    if answers.want.shape[1] == 2:
        part = int(not Answers(*(each[:, :1] for each in answers.columns)).rejects(got.real).any())
        at += (".real", ".imag")[part]
    want, other, tolerance, signed = (each.item(min(part, each.size - 1)) for each in answers.columns)
    return element_assertion(script, "out", at, [want, other], tolerance, signed and isinstance(want, float))


def reducer(
    compared: Mapping[str, Within], again: Callable[[arr.Operands], Case]
) -> Callable[[str, Outcome], Iterator[Case]]:
    """For `Case.smaller`: cases of the first wrong element, or else of the first."""

    def smaller(clause: str, outcome: Outcome) -> Iterator[Case]:
        within = compared.get(clause) or next(iter(compared.values()))
        if within.operands.rows.size > 1:
            yield from map(again, within.operands.reduced(within.first_wrong(outcome)))

    return smaller


@dataclass(frozen=True)
class Spelling:
    """One way to reach a function: by its name, by an operator, or with some arguments fixed."""

    function: ElementwiseFunction
    call: Callable[..., Call]


@lru_cache(maxsize=4)
def spelling(run: Run) -> Spelling:
    def reflected(x1: Array | complex, x2: Array) -> Call:
        call = Call(run.api.name, x2, x1)
        # Python itself reflects only when the left operand is no array.
        return call.written("{api}({rest})") if isinstance(x1, Array) else call

    plainly = lambda *operands: Call(run.api.name, *operands)  # noqa: E731
    return Spelling(function_of(run.api), reflected if run.api.facts.get("form") == "reflected" else plainly)


def _takes_arrays(run: Run) -> bool:
    """In any dtype: that one is refused is a fault, and no sign that arrays are."""
    for dtype in run.dtypes()[::-1]:
        outcome = run.peek(spelling(run).call(*(Array(np.ones(LONG, dtype)) for _ in range(2))))
        if outcome.error is None and is_array(outcome.value()):
            return True
    return False


def forms(*names: str) -> Callable[[Run], Factor]:
    """Those of these forms that the API takes. Python gives a reflected method no array, so it may refuse."""

    def factor(run: Run) -> Factor:
        chosen = op.forms_of(run, names)
        if run.api.facts.get("form") == "reflected" and run.dtypes() and not _takes_arrays(run):
            run.skip("the reflected method takes no array, and Python scalars have their own clauses")
            chosen = [name for name in chosen if name in op.SCALAR_FORMS]
        return op.form_factor(*chosen)

    return factor


def arranged(
    function: ElementwiseFunction,
    dtypes: tuple[str, ...],
    promoted: str,
    values: Pattern,
    how: arr.Arrangement,
) -> Tabled | None:
    """Operands of these values for which the standard gives a result. None if there are none."""
    offsets: list[Data] = []
    if values is op.WHOLE_RANGE:
        table = tables.dense(function, dtypes)
    elif values is op.EVERY_BINADE:
        table = tables.every_binade(function, promoted)
        if not len(table.binding):
            return None
    elif isinstance(values.fill, op.FarBinades):
        # Out there no `must` binds an approximation, and its answers are dear.
        is_bound = function.accuracy_in(promoted) != "approximate"
        if not (
            is_bound and len((table := tables.far_binades(function, promoted, values.fill.number)).binding)
        ):
            return None
    elif block := tables.block(function, dtypes, promoted, values.fill):
        table, offsets = block.table, block.offsets
    else:
        return None
    if how.form == arr.SAME:
        offsets = [tables.alike(table.columns, table.binding)[:30]]
        if not len(offsets[0]):
            return None
    offsets = [each[:2] for each in offsets] if values is op.CONSTANT else offsets
    shapes = [how.varying(operand) for operand in range(len(offsets))]
    rows = tables.combined(offsets, shapes, how.shape) if offsets else table.every_row(how.shape)
    return table, arr.Operands(table.columns, rows, how, sum(each[0] for each in offsets))


def cycling(table: tables.AnswerTable, rows: Data, how: arr.Arrangement) -> Tabled | None:
    return (table, arr.Operands(table.columns, cycled(rows, how.shape), how, rows[0])) if len(rows) else None


def case_of(
    run: Run,
    tabled: Tabled | None,
    clause: str = "",
    by: Spelling | None = None,
    dtypes: Sequence[str] | None = None,
    *,
    dtype_first: bool = False,
) -> Case | None:
    """A case for the usual clauses, or for one `clause` that covers values, dtype and shape together."""
    if tabled is None:
        return None
    (table, whole), facts = tabled, run.api.facts
    may_keep_left = facts.get("may_keep_left_dtype") and not whole.how.scalars
    left = dtype_name(whole.columns[0]) if may_keep_left else table.dtype
    dtype = {"dtype": HasDtype(table.dtype if left == table.dtype else (table.dtype, left))}
    if facts.get("integer_result") == "open" and dt.is_integer(table.dtype):
        dtype = {}
    # `clip` has spellings, and its dtype is a mere `should`.
    inner, outer = ({}, dtype) if by else (dtype, {})
    return _Cases(table, clause, by or spelling(run), whole.how, inner, outer, dtype_first).of(whole, dtypes)


@dataclass
class _Cases:
    """A case and its smaller forms. A closure would refer to itself, and keep large operands alive."""

    table: tables.AnswerTable
    clause: str
    by: Spelling
    how: arr.Arrangement  # of the whole case
    within_clause: Mapping[str, Expectation]
    beside_clause: Mapping[str, Expectation]
    dtype_first: bool  # where a wrong dtype would make some values wrong and leave others right

    def of(self, operands: arr.Operands, dtypes: Sequence[str] | None = None) -> Case:
        reference, clause = self.table.reference, self.clause
        compared = {clause or "values": Within(reference.required, operands)}
        if reference.recommended and not clause:
            compared["accuracy"] = Within(reference.recommended, operands)
        expect: dict[str, Expectation] = {"shape": HasShape(operands.how.shape), **compared}
        if self.how.shape == (LONG,) and not (clause or self.how.form.broadcasts):
            expect = {**compared, **expect}  # if such a call raises, the shapes are not to blame
        expect = {**self.within_clause, **expect} if self.dtype_first else {**expect, **self.within_clause}
        expect = {**file_under(clause, expect), **self.beside_clause}
        return Case(self.by.call(*operands.given), expect, dtypes, reducer(compared, self.of))
