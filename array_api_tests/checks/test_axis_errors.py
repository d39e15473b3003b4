"""Axes that the manipulation, searching, sorting, statistical and utility functions have to refuse."""

from ..api import Array, Call, Case, Raises, Run, check, grid
from ..cases.arrays import Shape
from ..cases.fills import numbered
from ..cases.lanes import Sample

TAKE_TUPLES = ["all", "any", "count_nonzero", "flip", "max", "mean", "min", "prod", "roll", "squeeze"]
TAKE_TUPLES += ["std", "sum", "var"]
TAKE_ONE = ["argmax", "argmin", "argsort", "concat", "cumulative_prod", "cumulative_sum", "diff"]
TAKE_ONE += ["expand_dims", "moveaxis", "permute_dims", "repeat", "sort", "stack", "unstack"]


def _calls(run: Run, x: Array, axis: int) -> list[Call]:
    """Calls in which only `axis` is wrong."""
    name = run.api.name
    if name == "moveaxis":
        return [Call(name, x, axis, 0), Call(name, x, 0, axis), Call(name, x, (axis,), (0,))]
    if name == "permute_dims":
        # Taken modulo the rank, these would be a permutation.
        return [Call(name, x, tuple(axis if a == axis % x.data.ndim else a for a in range(x.data.ndim)))]
    args = {"concat": ([x, x],), "stack": ([x, x],), "repeat": (x, 2), "roll": (x, 1)}.get(name, (x,))
    tuples = name in TAKE_TUPLES or run.has("several-axes")
    return [Call(name, *args, axis=axis), *([Call(name, *args, axis=(axis,))] if tuples else [])]


@check(TAKE_TUPLES + TAKE_ONE, clauses=["invalid-axis", "index-error"])
def test_invalid_axis_is_refused(run: Run) -> None:
    def case(dtype: str, shape: Shape, above: bool, form: int) -> Case | None:
        rank = len(shape) + (run.api.name in ("expand_dims", "stack"))
        calls = _calls(run, Sample(shape).of(dtype, numbered), rank if above else -rank - 1)
        expect = {"invalid-axis": Raises(), "index-error": Raises(IndexError)}
        return Case(calls[form], expect) if form < len(calls) else None

    shapes = [(1, 1, 1), (1,)] if run.api.name == "squeeze" else [(2, 3, 4), (5,)]
    sweep = grid(shape=shapes[: 2 - run.lean], above=[True, False], form=range(3))
    run.explore(case, run.dtypes("real floating")[:1], sweep)


@check(["cumulative_prod", "cumulative_sum"], clauses=["axis-required"])
def test_axis_is_required(run: Run) -> None:
    def case(dtype: str, shape: Shape, options: dict[str, None]) -> Case:
        x = Sample(shape).of(dtype, numbered)
        return Case(Call(run.api.name, x, **options), {"axis-required": Raises()})

    sweep = grid(shape=[(3, 4), (1, 1, 4)], options=[{}, {"axis": None}])
    run.explore(case, run.dtypes("real floating")[:1], sweep)
