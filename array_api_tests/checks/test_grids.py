"""The creation functions that rearrange their input: `tril`, `triu` and `meshgrid`."""

from typing import Any

from ..api import (
    AllOf,
    Array,
    Call,
    Case,
    Equals,
    HasDtype,
    HasShape,
    Holds,
    Run,
    arrays,
    check,
    exactly,
    filled,
    keyword,
    over,
)
from ..expectations.basic import HasType
from ..inputs.arrays import Shape
from ..oracle.ranges import constant, diagonal_numbers
from ..spaces import creation
from ..spaces.values import MOVED_VALUES

INDEXING = keyword(["ij", "xy"])


@check(["tril", "triu"], clauses=["values", "dtype", "shape"])
@over(x=arrays(shape=creation.STACK_SHAPES, values=MOVED_VALUES), k=creation.DIAGONALS)
def test_triangle(run: Run, x: Array, **options: int) -> Case:
    numbers, k = diagonal_numbers(x.shape), options.get("k", 0)
    kept, want = (
        constant(x.shape, numbers <= k if run.api.name == "tril" else numbers >= k, "bool"),
        x.data.copy(),
    )
    want[~kept] = 0
    # Either zero will do where an element is cleared.
    values = AllOf(Equals(want, signed_zeros=False), Equals(want, where=kept))
    return Case(Call(run.api.name, x, **options), exactly(want) | {"values": values})


@check("meshgrid", clauses=["values", "dtype", "shape", "container"])
@over(
    x=arrays(shape=creation.VECTOR_SHAPES, values=MOVED_VALUES),
    others=creation.OTHER_LENGTHS,
    indexing=INDEXING,
)
def test_meshgrid(run: Run, x: Array, values: Any, others: Shape, **options: str) -> Case:
    inputs = [
        x,
        *(x if n is None else filled(x.dtype, (n,), values, seed=i) for i, n in enumerate(others, 1)),
    ]
    axes = list(range(len(inputs)))
    if options.get("indexing") != "ij" and others:
        axes[:2] = 1, 0
    shape = tuple(inputs[axis].data.size for axis in axes)
    lines = [v.data.reshape([v.data.size if axis == i else 1 for axis in axes]) for i, v in enumerate(inputs)]
    grids = [Equals(constant(shape, line, x.dtype), f"out[{i}]") for i, line in enumerate(lines)]
    expect = {
        "values": AllOf(Holds(f"len(out) == {len(inputs)}", "len(out)"), *grids),
        "dtype": AllOf(*(HasDtype(x.dtype, grid.of) for grid in grids)),
        "shape": AllOf(*(HasShape(shape, grid.of) for grid in grids)),
        "container": HasType(f"isinstance(out, {run.api.facts['container']})", "type(out)"),
    }
    return Case(Call("meshgrid", *inputs, **options), expect)


@check("meshgrid", clauses=["no-vectors"], implicit=False)
@over(indexing=INDEXING)
def test_meshgrid_of_nothing(run: Run, **options: str) -> Case:
    return Case(Call("meshgrid", **options), {"no-vectors": Holds("len(out) == 0", "len(out)")})
