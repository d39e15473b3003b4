"""Short programs, which a compiler may rewrite as a whole."""

from collections.abc import Iterator
from dataclasses import replace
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
from ..errors import Inapplicable
from ..expectations.basic import Expectation
from ..inputs.arrays import Shape
from ..inputs.data import positions
from ..oracle.composition import BallArray, is_off_grid
from ..spaces import memory
from ..spaces.values import Pattern, suit_each_other
from . import program_inputs as programs
from .program_shrinking import PLAIN_VALUES, smaller_recipes
from .program_writer import Recipe, Term, Written, given, term_of, written
from .test_overlap import overlapping_views, viewed_as


def _right(known: BallArray) -> Expectation | None:
    want, errors, judged = known.columns()
    is_exact = not errors.any() and not dt.is_floating(known.dtype)
    values = Equals(want, where=judged) if is_exact else Near(want * 1.0, errors, where=judged)
    grids = []
    for grid in known.grids:
        # A later cast may round an integer past the end of its dtype.
        fits = abs(want * 1.0) < 0.9 * dt.bounds(grid)[1] if dt.is_integer(grid) else True
        grids += [Obeys(is_off_grid, dtype=grid, known=judged & fits)] if grid != known.dtype else []
    return AllOf(HasShape(want.shape), HasDtype(known.dtype), values, *grids) if judged.any() else None


def _alone(run: Run, term: Term) -> Case | None:
    """One call of a program, on arrays of the values that it has there."""

    def made(value: Any) -> Any:
        if isinstance(value, Term):
            return given(Array(value.known.columns()[0].astype(value.known.dtype)))
        return [*map(made, value)] if isinstance(value, list) else value

    assert isinstance(term.call, Call)
    alone = term_of(run, term.call.api, *map(made, term.args), **term.call.kwargs)
    assert isinstance(alone.call, Call)
    right = _right(alone.known)
    return Case(alone.call, {"in-programs": right}) if right else None


def _case(run: Run, program: Written | None) -> Case | None:
    if program is None or not (right := _right(program.known)):
        return None
    recipe = program.recipe

    def parts() -> Iterator[Case]:
        yield from filter(None, (_alone(run, each) for each in program.calls))
        writes = [step for step in recipe.steps if step.call == "__setitem__"]
        if write := _case(run, written(run, replace(recipe, values=PLAIN_VALUES, steps=writes))):
            yield write

    def smaller(*_: Any) -> Iterator[Case]:
        return filter(None, (_case(run, written(run, each)) for each in smaller_recipes(recipe)))

    return Case(program.call, {"in-programs": right}, smaller=smaller, parts=parts)


def _require_writes(run: Run) -> None:
    if not run.target.is_mutable:
        raise Inapplicable("the library's arrays take no writes")


@check(clauses=["in-programs"], implicit=False, skips={"in-programs": "no program of it has a known result"})
@over(
    suit_each_other,
    dtype=programs.input_dtypes,
    program=programs.PROGRAMS,
    shape=programs.SHAPES,
    values=programs.VALUES,
)
def test_program(run: Run, dtype: str, program: Any, shape: Shape, values: Pattern) -> Case | None:
    if run.api.mutates:
        _require_writes(run)
    found = written(run, Recipe(dtype, shape, values, program))
    return _case(run, found) if found and (len(found.calls) > 1 or found.call.form) else None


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


_SIDES = (6, 17)


@check(clauses=["forced-copy-in-programs"], implicit=False)
@over(dtype=dtypes("float32"), operands=choice(overlapping_views(_SIDES)))
def test_copy_written_back(run: Run, dtype: str, operands: tuple[str, str]) -> Case:
    """Were the copy left out, the write would overlap what it reads."""
    _require_writes(run)
    x, (target, source) = Array(positions(dtype, _SIDES)), operands
    want, read = x.data.copy(), viewed_as(source, x.data)
    viewed_as(target, want)[...] = read
    others: dict[str, list[Any]] = {"astype": [DType(dtype)], "reshape": [read.shape]}
    written_to = "{0}[...]" if target == "{0}" else target
    lines = f"{written_to} = {{api}}({source}, {{rest}})\n{{0}}"
    call = Call(run.api.name, x, *others.get(run.api.name, []), copy=True).written(lines)
    return Case(call, {"forced-copy-in-programs": Equals(want)})
