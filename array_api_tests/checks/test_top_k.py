"""`top_k`. The order of the results is open, and so is which of equal elements are chosen."""

from typing import Any

from ..api import (
    OMITTED,
    AllOf,
    Array,
    Call,
    Case,
    HasDtype,
    HasShape,
    Obeys,
    Run,
    arrays,
    axes,
    check,
    choice,
    file_under,
    keyword,
    over,
    swept,
)
from ..expectations.basic import Expectation, HasType
from ..inputs.arrays import Shape
from ..inputs.lanes import with_side
from ..oracle import ordering as oracle
from ..spaces import orders

CLAUSES = ["values", "indices", "dtype", "shape", "fields", "flattened", "empty"]
IS_NAMED = HasType(
    "isinstance(out, tuple) and len(out) == 2 and out.values is out[0] and out.indices is out[1]"
)


def _counts(shape: Shape, axis: Any) -> dict[str, int]:
    """A library may scan for one, keep a heap of a few, partition for many and sort for all."""
    length = shape[-1 if axis is OMITTED else axis]
    some = {"two": 2, "one": 1, "most": length * 3 // 4 + 1}
    return {name: k for name, k in some.items() if k < length} | {"all": length, "none": 0}


@check("top_k", clauses=CLAUSES)
@over(
    x=arrays(shape=orders.SORTED_SHAPES, values=swept(orders.COMPARED_VALUES), along=-1),
    axis=keyword(axes()),
    k=choice(_counts),
    mode=keyword(["smallest", "largest"]),
)
def test_top_k(run: Run, x: Array, k: int, **options: Any) -> Case:
    axis, largest = options.get("axis", -1), options.get("mode") != "smallest"
    shape = with_side(x.shape, axis, k)
    expect: dict[str, Expectation] = {
        "values": Obeys(oracle.are_the_top, "out[0]", x=x.data, k=k, axis=axis, largest=largest),
        "indices": Obeys(oracle.lead_to_values, ["out[1]", "out[0]"], x=x.data, axis=axis),
        "dtype": AllOf(HasDtype(x.dtype, "out[0]"), HasDtype(run.default_dtype("indexing"), "out[1]")),
        "shape": AllOf(HasShape(shape, "out[0]"), HasShape(shape, "out[1]")),
    }
    clause = "empty" if 0 in shape else "flattened" if len(shape) > 1 and "axis" not in options else None
    return Case(Call("top_k", x, k, **options), file_under(clause, expect) | {"fields": IS_NAMED})
