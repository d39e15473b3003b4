"""Axes that the manipulation, searching, sorting, statistical and utility functions have to refuse."""

from ..api import Array, Call, Case, Raises, Run, check, choice, keyword, over
from ..spaces import moving
from ..spaces.factors import Factor

TAKE_TUPLES = ["all", "any", "count_nonzero", "flip", "max", "mean", "min", "prod", "roll", "squeeze"]
TAKE_TUPLES += ["std", "sum", "var"]
TAKE_ONE = ["argmax", "argmin", "argsort", "concat", "cumulative_prod", "cumulative_sum", "diff"]
TAKE_ONE += ["expand_dims", "moveaxis", "permute_dims", "repeat", "sort", "stack", "top_k", "unstack"]
REFUSED = moving.few_arrays("rank 3", "vector", "empty inner axis", dtype=moving.first_float)
FORMS = [choice(["integer", "tuple", "destination"][:count]) for count in (1, 2, 3)]


def _forms(run: Run) -> Factor:
    return FORMS[2 if run.api.name == "moveaxis" else run.api.name in TAKE_TUPLES or run.has("several-axes")]


@check(TAKE_TUPLES + TAKE_ONE, clauses=["invalid-axis", "index-error"])
@over(x=REFUSED, end=choice(["above", "below"]), form=_forms)
def test_invalid_axis_is_refused(run: Run, x: Array, end: str, form: str) -> Case:
    name, rank = run.api.name, len(x.shape) + (run.api.name in ("expand_dims", "stack"))
    number = rank if end == "above" else -rank - 1
    axis = (number,) if form == "tuple" else number
    if name == "squeeze":  # only the axis is to be wrong
        x = Array(x.data[(slice(1),) * rank])
    args = {"concat": ([x, x],), "stack": ([x, x],), "repeat": (x, 2), "roll": (x, 1), "top_k": (x, 1)}
    call = Call(name, *args.get(name, (x,)), axis=axis)
    if name == "moveaxis":
        call = Call(name, x, *{"integer": (axis, 0), "tuple": (axis, (0,)), "destination": (0, axis)}[form])
    if name == "permute_dims":  # taken modulo the rank, these would be a permutation
        call = Call(name, x, tuple(number if a == number % rank else a for a in range(rank)))
    return Case(call, {"invalid-axis": Raises(), "index-error": Raises(IndexError)})


@check(["cumulative_prod", "cumulative_sum"], clauses=["axis-required"])
@over(x=moving.few_arrays("matrix", "axis of one", dtype=moving.first_float), axis=keyword([None]))
def test_axis_is_required(run: Run, x: Array, **options: None) -> Case:
    return Case(Call(run.api.name, x, **options), {"axis-required": Raises()})
