"""Short programs, which a compiler may rewrite as a whole."""

from collections.abc import Iterator
from typing import Any

from ..api import (
    AllOf,
    Array,
    Call,
    Case,
    DType,
    Equals,
    HasDtype,
    HasShape,
    Independent,
    Near,
    Obeys,
    Run,
    check,
    choice,
    dt,
    dtypes,
    over,
)
from ..expectations.basic import Expectation
from ..oracle.composition import BallArray, is_off_grid
from ..spaces import memory
from . import program_inputs as programs
from .program_writer import Term, calls_in, given, term_of, written


def _right(known: BallArray) -> Expectation | None:
    want, errors, judged = known.columns()
    is_exact = not errors.any() and not dt.is_floating(known.dtype)
    values = Equals(want, where=judged) if is_exact else Near(want * 1.0, errors, where=judged)
    grids = [Obeys(is_off_grid, dtype=each, known=judged) for each in known.grids if each != known.dtype]
    return AllOf(HasShape(want.shape), HasDtype(known.dtype), values, *grids) if judged.any() else None


def _alone(run: Run, term: Term) -> Case | None:
    """One call of a program, on arrays of the values that it has there."""

    def made(value: Any) -> Any:
        if isinstance(value, Term):
            return given(Array(value.known.columns()[0].astype(value.known.dtype)))
        return [*map(made, value)] if isinstance(value, list) else value

    assert isinstance(term.call, Call)
    return _case(run, term_of(run, term.call.api, *map(made, term.args), **term.call.kwargs))


def _case(run: Run, term: Term | None) -> Case | None:
    if term is None or not isinstance(term.call, Call) or not (right := _right(term.known)):
        return None

    def calls() -> Iterator[Case]:
        return filter(None, (_alone(run, each) for each in calls_in(term)))

    return Case(term.call, {"in-programs": right}, parts=calls)


@check(clauses=["in-programs"], implicit=False, skips={"in-programs": "no program of it has a known result"})
@over(dtype=programs.input_dtypes, program=programs.PROGRAMS)
def test_program(run: Run, dtype: str, program: Any) -> Case | None:
    return _case(run, written(run, dtype, program))


# Each has the lines, with {copy} for a forced copy of `source`, and the multiples of x that it gives.
_COPIES = {
    "a write to the copy": ("source = {0}\ny = {copy}\ny += {0}\nsource, y", (1, 2)),
    "a write to a computed source": ("source = {0} + {0}\ny = {copy}\nsource += {0}\nsource, y", (3, 2)),
    "returned beside its source": ("source = {0} + {0}\nsource, {copy}", (2, 2)),
    "two copies": ("source = {0} + {0}\n{copy}, {copy}", (2, 2)),
    "two copies of an input": ("source = {0}\n{copy}, {copy}", (1, 1)),
}


@check(clauses=["forced-copy-in-programs"], implicit=False)
@over(dtype=dtypes("float32"), program=choice(_COPIES))
def test_forced_copy(run: Run, dtype: str, program: tuple[str, tuple[int, int]]) -> Case:
    x, (lines, multiples) = memory.matrix(dtype), program
    others: dict[str, list[Any]] = {"astype": [DType(dtype)], "reshape": [x.shape]}
    call = Call(run.api.name, x, *others.get(run.api.name, []), copy=True).written(
        lines.replace("{copy}", "{api}(source, {rest})")
    )
    right = [Equals(x.data * times, f"out[{part}]") for part, times in enumerate(multiples)]
    return Case(call, {"forced-copy-in-programs": AllOf(*right, Independent("out[0]", "out[1]"))})
