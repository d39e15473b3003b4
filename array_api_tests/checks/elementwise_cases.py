"""How a row of operands becomes a case, for an element-wise function or any form of its operator."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..api import AllOf, Array, Call, Case, HasDtype, HasShape, Near, Run
from ..cases import dtypes as dt
from ..cases.arrays import Data, Shape
from ..cases.literals import preview
from ..engine.expectations import Equals, Expectation
from ..engine.script import Script
from ..errors import Inapplicable, plain
from ..oracle.answers import Answers, parts_of, rejected
from ..oracle.elementwise import Function, function_of
from ..oracle.tables import Table
from ..spec import Api
from ..target.outcome import Outcome, Unreadable, is_array

# One length for each purpose, because some libraries compile for each. 1031 is prime and past most blocks.
LONG, SHORT = 1031, 37
LONGER = 4111  # in place of LONG where calls are cheap
Operand = Array | complex
Dtypes = tuple[str, ...]


def is_elementwise(api: Api) -> bool:
    return "operands" in api.facts


@dataclass
class Within(Expectation):
    """The result at each position is one of the answers of its row."""

    answers: Answers
    rows: Data  # has the shape of the result
    columns: Sequence[Data]  # the operands, for the message
    # If only some elements are judged: their positions, and which answer each has.
    only: tuple[Data, Data] | None = None

    def _judged(self, got: Data) -> tuple[Data, Data]:
        flat = got.reshape(-1)
        return (flat, self.rows.reshape(-1)) if self.only is None else (flat[self.only[0]], self.only[1])

    def _misfit(self, got: Data) -> str | None:
        if got.shape != self.rows.shape:
            return f"out has shape {got.shape}, not {self.rows.shape}"
        if got.dtype.kind not in ("c" if self.answers.want.shape[1] == 2 else "biuf"):
            return f"out holds values of type {plain(str(got.dtype))}"
        return None

    def wrong(self, got: Data) -> list[tuple[int, int]]:
        """The position and the answer of each wrong element."""
        values, chosen = self._judged(got)
        if values.real.dtype == self.answers.want.dtype and self._passes_quickly(values, chosen):
            return []
        found = self.answers[chosen].rejects(values).nonzero()[0]
        positions = found if self.only is None else self.only[0][found]
        return list(zip(positions.tolist(), chosen[found].tolist(), strict=True))

    def _passes_quickly(self, values: Data, chosen: Data) -> bool:
        want, raw = self.answers.want, values.tobytes()
        if raw == want.take(chosen, axis=0).tobytes():
            return True
        if len(chosen) < LONG:
            return False
        # A long array repeats its rows. If it repeats their results too, one of each is enough.
        once = want.copy()
        once[chosen] = parts_of(values)
        same = raw == once.take(chosen, axis=0).tobytes()
        return same and not self.answers.rejects(once.view(values.dtype)).any()

    def culprit(self, outcome: Outcome) -> tuple[int, int]:
        """The position and the answer of the first wrong element, or else of the first."""
        with suppress(Unreadable, Inapplicable):
            if (
                outcome.error is None
                and not self._misfit(got := outcome.host())
                and (wrong := self.wrong(got))
            ):
                return wrong[0]
        return (
            (0, int(self.rows.flat[0])) if self.only is None else (int(self.only[0][0]), int(self.only[1][0]))
        )

    def fault(self, outcome: Outcome) -> str | None:
        got = outcome.host()
        if misfit := self._misfit(got):
            return misfit
        if not (wrong := self.wrong(got)):
            return None
        position, answer = wrong[0]
        index = [int(i) for i in np.unravel_index(position, got.shape)] if got.size > 1 else ""
        operands = " and ".join(preview(x[self.rows.flat[position]]) for x in self.columns)
        count = f" ({len(wrong)} elements are wrong)" if len(wrong) > 1 else ""
        return f"out{index} is {preview(got.flat[position])} for {operands}, not {self._due(answer)}{count}"

    def _due(self, row: int) -> str:
        want, other, tolerance = (
            self.answers.want[row],
            self.answers.other[row],
            self.answers.tolerance[row].max(),
        )
        if tolerance == float("inf"):
            return "positive" if want[0] > 0 else "negative"
        if want.dtype.kind == "f" and not self.answers.signed[row][want != want].any():
            want, other = (np.array([abs(x) if x != x else x for x in parts]) for parts in (want, other))
        parts = [" or ".join(dict.fromkeys(map(preview, pair))) for pair in zip(want, other, strict=True)]
        value = parts[0] if len(parts) == 1 else f"complex({', '.join(parts)})"
        return f"within {tolerance:.2g} of {value}" if tolerance else value

    def assertion(self, script: Script) -> str:
        chosen = self.answers[self.rows.reshape(-1) if self.only is None else self.only[1]]
        want = chosen.want
        if self.only is None and (simpler := _in_plain_terms(chosen, self.rows.shape)):
            return simpler.assertion(script)
        part = "" if self.only is None else f".reshape(-1)[{script.literal(self.only[0])}]"
        arguments = "".join(f"    {name}={script.literal(x)},\n" for name, x in vars(chosen).items())
        test = f"{script.use(rejected)}(\n    got{part},\n{arguments})"
        if want.dtype.kind != "f":
            test = f"got{part} != {script.literal(want[:, 0])}"
        return (
            f"got = {script.host('out')}\nwrong = {test}\n"
            f"assert got.shape == {self.rows.shape} and not wrong.any(), got"
        )


def _in_plain_terms(answers: Answers, shape: Shape) -> Expectation | None:
    """The same test as one of the engine's own, which read better in a reproducer."""
    want, signed = answers.want, answers.signed
    if want.dtype.kind != "f":
        return Equals(want.reshape(shape))
    if want.tobytes() != answers.other.tobytes() or signed[want != want].any():
        return None
    if answers.tolerance.any():
        simple = want.shape[1] == 1 and not signed.any()
        return Near(want.reshape(shape), answers.tolerance.reshape(shape)) if simple else None
    joined = want.view(dt.complex_of(want.dtype.name)) if want.shape[1] == 2 else want
    return Equals(joined.reshape(shape)) if signed[want == 0].all() else None


@dataclass
class Measured(Within):
    """Also notes the errors of the first result that it sees for a dtype."""

    table: Table | None = None
    dtype: str = ""
    figures: dict[str, Any] = field(default_factory=dict)

    def fault(self, outcome: Outcome) -> str | None:
        got = outcome.host()
        if self.table and self.dtype not in self.figures and not self._misfit(got):
            count = int(self.table.reference.defined.sum())  # after these, the rows repeat
            errors = self.table.reference.errors(got[:count], self.rows[:count])
            rows, errors = self.rows[:count][errors == errors], errors[errors == errors]
            self.figures[self.dtype] = {
                "max_ulp": float(f"{errors.max():.3g}"),
                "mean_ulp": float(f"{errors.mean():.3g}"),
                "worst_input": ", ".join(preview(x[rows[errors.argmax()]]) for x in self.columns),
                "count": len(errors),
            }
        return super().fault(outcome)


@dataclass(frozen=True)
class Form:
    """One way to reach a function: by its name, by an operator, or with some arguments fixed."""

    api: Api
    function: Function
    spell: Callable[..., Call]
    dtype_apart: bool = False  # only the clause `dtype` judges the dtype, since it may be a mere `should`

    @classmethod
    def of(cls, api: Api) -> "Form":
        def reflected(x1: Operand, x2: Array) -> Call:
            call = Call(api.name, x2, x1)
            # Python itself reflects only when the left operand is no array.
            return call.written("{api}({rest})") if isinstance(x1, Array) else call

        plainly = lambda *operands: Call(api.name, *operands)  # noqa: E731
        return cls(api, function_of(api), reflected if api.facts.get("form") == "reflected" else plainly)

    @property
    def scalar_positions(self) -> tuple[int, ...]:
        if self.api.facts.get("form") == "reflected":
            return (0,)
        return (1,) if self.api.on_array else (0, 1)

    def takes_arrays(self, run: Run) -> bool:
        """A reflected method is never given an array by Python, so it may decline one."""
        if self.api.facts.get("form") != "reflected" or not run.dtypes():
            return True
        x1, x2 = (Array(np.ones(LONG, run.dtypes()[-1])) for _ in range(2))
        outcome = run.peek(self.spell(x1, x2))
        return outcome.error is None and is_array(outcome.value())

    def result_dtype(self, table: Table, left: Operand) -> HasDtype | None:
        if self.api.facts.get("integer_result") == "open" and dt.is_integer(table.dtype):
            return None
        if (
            self.api.facts.get("may_keep_left_dtype")
            and isinstance(left, Array)
            and left.dtype != table.dtype
        ):
            return HasDtype((table.dtype, left.dtype))
        return HasDtype(table.dtype)

    def case(
        self,
        table: Table,
        rows: Data,
        operands: Sequence[Operand] | None = None,
        *,
        clause: str | None = None,
        accuracy: Within | None = None,
    ) -> Case:
        """A case for the usual clauses, or for one `clause` that covers values, dtype and shape together."""
        operands = operands or arrays_of(table.columns, rows)
        answers, dtype = table.reference, self.result_dtype(table, operands[0])
        compared = {"values": Within(answers.required, rows, table.columns)}
        if answers.recommended and not clause:
            compared["accuracy"] = accuracy or Within(answers.recommended, rows, table.columns)
        expect: dict[str, Expectation] = {**compared, "shape": HasShape(rows.shape)}
        expect |= {"dtype": dtype} if dtype else {}
        if clause:
            apart = {"dtype": expect.pop("dtype")} if self.dtype_apart else {}
            expect = {clause: AllOf(*reversed(expect.values())), **apart}
            compared = {clause: compared["values"]}

        def again(_: str, row: int, answer: int, length: int) -> Case:
            repeated = np.array(row).repeat(length)
            return self.case(table, repeated, arrays_of(table.columns, repeated, operands), clause=clause)

        return Case(self.spell(*operands), expect, smaller=reducer(compared, again))


def arrays_of(columns: Sequence[Data], rows: Data, like: Sequence[Operand | None] = ()) -> list[Operand]:
    """The operands of some rows. Where `like` has a Python scalar, that is used."""
    scalars = {i: x for i, x in enumerate(like) if x is not None and not isinstance(x, Array)}
    return [scalars[i] if i in scalars else Array(np.asarray(x[rows])) for i, x in enumerate(columns)]


def reducer(
    compared: Mapping[str, Within], again: Callable[[str, int, int, int], Case]
) -> Callable[[str, Outcome], Iterator[Case]]:
    """For `Case.smaller`: a wrong element alone, then repeated, since vector code may need a full load.

    `again` makes a case from a clause, a row of operands, the number of its answer and a length.
    """

    def smaller(clause: str, outcome: Outcome) -> Iterator[Case]:
        name = clause if clause in compared else next(iter(compared))
        within = compared[name]
        if within.rows.size > 1 and (clause in compared or within.only is None):
            position, answer = within.culprit(outcome)
            for length in sorted({1, min(SHORT, within.rows.size), within.rows.size}):
                yield again(name, int(within.rows.flat[position]), answer, length)

    return smaller


def same_dtypes(run: Run, form: Form, *categories: str) -> list[Dtypes]:
    """For each dtype that the API accepts, in any of these categories: that dtype for every operand."""
    chosen = run.dtypes(*categories) if categories else run.dtypes()
    return [(dtype,) * form.function.operands for dtype in run.dtypes() if dtype in chosen]


def by_kind(run: Run, dtypes: Sequence[Dtypes]) -> list[list[Dtypes]]:
    """Floating dtypes, then the others, so that each swept case meets both kinds."""
    floating = [d for d in dtypes if dt.is_floating(d[0])]
    # A case meets dtypes half the list apart: this makes them a real and a complex one, of both precisions.
    floating.sort(key=lambda d: d[0] == "float64")
    groups = [group for group in (floating, [d for d in dtypes if d not in floating]) if group]
    return [list(dtypes)] if run.lean or not groups else groups
