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
from ..oracle import movement
from ..oracle.ranges import constant
from ..spaces import creation
from ..spaces.values import MOVED_VALUES

INDEXING = keyword(["ij", "xy"])


@check(["tril", "triu"], clauses=["values", "dtype", "shape"])
@over(x=arrays(shape=creation.STACK_SHAPES, values=MOVED_VALUES), k=creation.DIAGONALS)
def test_triangle(run: Run, x: Array, **options: int) -> Case:
    triangle = getattr(movement, run.api.name)
    want, kept = triangle(x.data, **options), triangle(constant(x.shape, True, "bool"), **options)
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
    wanted = movement.meshgrid(*(each.data for each in inputs), **options)
    grids, shape = [Equals(want, f"out[{i}]") for i, want in enumerate(wanted)], wanted[0].shape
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
