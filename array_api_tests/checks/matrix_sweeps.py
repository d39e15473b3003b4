"""The matrices that the checks of factorisations, inverses and norms are swept over."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from hypothesis import strategies as st

from ..api import Case, Holds, Run
from ..cases import strategies
from ..cases.arrays import VIEWS, Shape
from ..cases.matrices import Matrices
from ..spaces.sweeps import Parameters
from .numerics import GRADED, Expect, Options, in_turn, limits, survey

MATRIX_CLAUSES = [*GRADED, "stacks", "empty-stack", "empty-matrices", "rank-deficient", "fields"]
SQUARE, TALL, WIDE = Matrices((2, 3, 4, 4)), Matrices((2, 3, 5, 4)), Matrices((2, 4, 6))
# A library may detect these and choose another method.
SYMMETRIC = [Matrices((4, 4), symmetry=symmetry) for symmetry in ("hermitian", "symmetric")]
Sweeps = tuple[list[Parameters], list[Parameters]]


def entry(matrices: Matrices | Shape, clause: str = "values", **more: Any) -> Parameters:
    return {
        "matrices": matrices if isinstance(matrices, Matrices) else Matrices(matrices),
        "clause": clause,
        **more,
    }


def _sweeps(stack: Matrices, core: Sequence[Parameters], wider: Sequence[Matrices | Shape]) -> Sweeps:
    """Most entries have the shape of the first, which costs a compiling library nothing more."""
    return [
        entry(stack),
        entry(replace(stack, dense=False)),
        entry(replace(stack, spectrum="tied")),
        entry(replace(stack, spectrum="ill"), "accuracy"),
        entry(replace(stack, spectrum="deficient"), "rank-deficient"),
        entry(replace(stack, size=2.0**-16)),
        entry((0, *stack.shape[-2:]), "empty-stack"),
        *core,
    ], [
        entry(replace(stack, size=2.0**16)),
        *(entry(replace(stack, layout=layout)) for layout in (*VIEWS, "conjugated")),
        *map(entry, wider),
        # A single matrix may take another path than a stack.
        entry(Matrices(stack.shape[-2:], "tied")),
        entry(Matrices(stack.shape[-2:], dense=False)),
        entry(Matrices(stack.shape[-2:], "deficient"), "rank-deficient"),
    ]


SQUARES = _sweeps(
    SQUARE,
    [entry((3, 3)), entry((2, 0, 0), "empty-matrices"), entry((33, 33))],
    [(1, 1), (2, 2), (3, 3, 3), (2, 1, 3, 2, 2), (1031, 1, 1), *SYMMETRIC],
)
TALLS = _sweeps(
    TALL,
    [entry((3, 3)), entry((2, 3, 0), "empty-matrices"), entry((37, 29))],
    [(1, 1), (4, 1), (3, 3, 3), (2, 1, 3, 3, 2), (1031, 2, 1)],
)
RECTANGLES = (
    [*TALLS[0], entry(WIDE)],
    [
        *TALLS[1],
        entry((1, 4)),
        entry((0, 3), "empty-matrices"),
        entry((17, 19)),
        entry(replace(WIDE, spectrum="deficient"), "rank-deficient"),
    ],
)


def _draw(sweeps: Sweeps, options: Sequence[Options]) -> st.SearchStrategy[Parameters]:
    def arranged(drawn: tuple[Shape, int, int, str, int, Options]) -> Parameters:
        stack, rows, columns, layout, seed, chosen = drawn
        if sweeps is SQUARES:
            columns = rows
        elif sweeps is TALLS:
            columns = min(rows, columns)
        return entry(Matrices((*stack, rows, columns), layout=layout, seed=seed), options=chosen)

    stacks, side = st.sampled_from([(), (1,), (2,), (3, 2)]), st.integers(1, 7)
    layouts = st.sampled_from(["plain", "transposed", "strided"])
    return st.tuples(stacks, side, side, layouts, strategies.seeds, st.sampled_from(options)).map(arranged)


def survey_matrices(
    run: Run,
    build: Callable[..., Case],
    sweeps: Sweeps,
    options: Sequence[Options] = ({},),
    more: Sequence[Parameters] = (),
) -> None:
    """Judge `build(dtype, matrices, options)`. The first matrices meet every option, the rest one each."""
    home = run.place

    def case(dtype: str, matrices: Matrices, **parameters: Any) -> Case:
        built = build(dtype, matrices=matrices, **parameters)
        # Listed first, `stacks` answers for a library that takes only one matrix, but not for another device.
        if len(matrices.shape) > 2 and run.place is home:
            built.expect = {"stacks": built.expect["shape"], **built.expect}
        return built

    first, *core = sweeps[0]
    everything = [{**first, "options": chosen} for chosen in options]
    # A lean run keeps to one set of options, since each set is compiled anew.
    rest = in_turn([*core, *more], options[:1] if run.lean else options)
    draw = _draw(sweeps, options) if run.thorough or len(options) > 1 else None
    survey(run, case, run.dtypes(), everything + rest, in_turn(sweeps[1], options), draw)


def limits_for(matrices: Matrices, dtype: str, condition: float = 1) -> dict[str, float]:
    # A zero singular value is not well-conditioned: some sound methods find only half of its digits.
    return limits(dtype, matrices.side, condition, slack=16 if matrices.spectrum == "deficient" else 1)


def named_tuple(run: Run) -> Expect:
    fields = run.api.facts["fields"]
    tests = [f"len(out) == {len(fields)}", *(f"out.{name} is out[{i}]" for i, name in enumerate(fields))]
    return {"fields": Holds(" and ".join(["isinstance(out, tuple)", *tests]), "type(out)")}
