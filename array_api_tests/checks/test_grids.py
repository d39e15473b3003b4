"""The creation functions that rearrange their input: `tril`, `triu` and `meshgrid`."""

from typing import Any

import numpy as np
from hypothesis import strategies as st

from ..api import (
    ARRAYS,
    AllOf,
    Blueprint,
    Call,
    Case,
    Equals,
    HasDtype,
    HasShape,
    Holds,
    Run,
    check,
    exactly,
    grid,
)
from ..cases import strategies
from ..engine.expectations import Expectation
from .sparing import drawn, explore_precision, leading, spread

WIDE, TALL, STACK = Blueprint((3, 4)), Blueprint((4, 3)), Blueprint((2, 3, 4))
TRIANGLES = [
    *grid(array=[ARRAYS[0]], k=[None]),
    *grid(array=[STACK], k=[1]),
    *grid(array=[TALL], k=[-1]),
    *grid(array=[Blueprint((2, 0, 3)), Blueprint((2, 1, 3, 1, 2))], k=[None]),
    *grid(array=[WIDE, TALL], k=[None, 0, 2, -2, 3, -3, 4, -4, 50, -50]),
    *grid(array=[STACK, Blueprint((2, 1, 2, 3, 2)), Blueprint((33, 33)), Blueprint((1, 1))], k=[None, -1]),
    *grid(array=[Blueprint((3, 4), layout) for layout in ("transposed", "strided", "broadcast")], k=[1]),
    *grid(array=[Blueprint((3, 0)), Blueprint((0, 3, 4)), Blueprint((1, 4)), Blueprint((4, 1))], k=[1]),
    *grid(array=[Blueprint((2, 1031))], k=[1028]),
]


@check(["tril", "triu"], clauses=["values", "dtype", "shape"])
def test_triangle(run: Run) -> None:
    side = -1 if run.api.name == "tril" else 1

    def case(dtype: str, array: Blueprint, k: int | None) -> Case:
        x = array.of(dtype)
        rows, columns = (np.array(range(length), int) for length in x.shape[-2:])
        kept = np.ndarray(x.shape, bool)
        kept[...] = side * (columns - rows[:, None] - (k or 0)) >= 0
        want = x.data.copy()
        want[~kept] = 0
        # Either zero will do where an element is cleared.
        values = AllOf(Equals(want, signed_zeros=False), Equals(want, where=kept))
        return Case(
            Call(run.api.name, x, **({} if k is None else {"k": k})), exactly(want) | {"values": values}
        )

    def draw() -> st.SearchStrategy[Any]:
        array = strategies.arrays(strategies.small_shapes(min_rank=2))
        return st.fixed_dictionaries({"array": array, "k": st.integers(-5, 5)})

    run.explore(case, run.dtypes(), leading(run, TRIANGLES, 5), drawn(run, draw))
    explore_precision(run, case, TRIANGLES)
    if not run.lean:  # each edge value is once kept and once cleared
        run.explore(
            case, run.dtypes(), grid(array=[ARRAYS[0]], k=[7, -8] if side < 0 else [-7, 8]), every=True
        )


def _vectors(*lengths: int, **options: str) -> tuple[Blueprint, ...]:
    return tuple(Blueprint((n,), seed=10 * i, **options) for i, n in enumerate(lengths))


INDEXING = [None, "ij", "xy"]
MESHES = [
    *grid(vectors=[(Blueprint((64,), fill="edges"), Blueprint((5,)))], indexing=INDEXING[:2]),
    *grid(vectors=[_vectors(2, 3, 4), _vectors(5)], indexing=INDEXING),
    *grid(vectors=[_vectors(3, 3), _vectors(2, 1, 3, 1, 2), _vectors(1, 1)], indexing=INDEXING),
    *grid(vectors=[_vectors(3, 0), _vectors(0, 2, 3), _vectors(0), _vectors(1031, 2)], indexing=INDEXING[:2]),
    *grid(vectors=[_vectors(5, 3, layout="strided"), _vectors(5, 3, layout="reversed")], indexing=[None]),
]


@check("meshgrid", clauses=["values", "dtype", "shape", "container", "no-vectors"])
def test_meshgrid(run: Run) -> None:
    def case(dtype: str, vectors: tuple[Blueprint, ...], indexing: str | None) -> Case:
        inputs = [vector.of(dtype) for vector in vectors]
        call = Call("meshgrid", *inputs, **({"indexing": indexing} if indexing else {}))
        count = Holds(f"len(out) == {len(inputs)}", "len(out)")
        if not inputs:
            return Case(call, {"no-vectors": count}, ())
        axes = list(range(len(inputs)))
        if indexing != "ij" and len(inputs) > 1:
            axes[:2] = 1, 0
        shape = tuple(inputs[axis].data.size for axis in axes)
        parts: dict[str, list[Expectation]] = {"values": [count], "dtype": [], "shape": []}
        for index, x in enumerate(inputs):
            want = np.ndarray(shape, dtype)
            want[...] = x.data.reshape([x.data.size if axis == index else 1 for axis in axes])
            parts["values"].append(Equals(want, f"out[{index}]"))
            parts["dtype"].append(HasDtype(dtype, f"out[{index}]"))
            parts["shape"].append(HasShape(shape, f"out[{index}]"))
        container = Holds(f"isinstance(out, {run.api.facts['container']})", "type(out)")
        return Case(call, {name: AllOf(*each) for name, each in parts.items()} | {"container": container})

    def draw() -> st.SearchStrategy[Any]:
        vectors = strategies.small_shapes(min_rank=1).map(lambda lengths: _vectors(*lengths))
        return st.fixed_dictionaries({"vectors": vectors, "indexing": st.sampled_from(INDEXING)})

    run.explore(case, spread(run, run.dtypes(), 4), leading(run, MESHES, 6), drawn(run, draw))
    explore_precision(run, case, MESHES)
    if not run.lean:
        run.explore(case, run.dtypes(), grid(vectors=[_vectors(2, 3, 4)], indexing=["ij"]))
    run.explore(case, run.dtypes()[:1], grid(vectors=[()], indexing=INDEXING))
