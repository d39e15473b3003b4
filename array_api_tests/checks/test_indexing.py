"""`x[key]` and `x[key] = value`."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ..api import (
    AllOf,
    Array,
    Blueprint,
    Call,
    Case,
    Equals,
    HasDtype,
    HasShape,
    Holds,
    Raises,
    Run,
    check,
    grid,
)
from ..cases import keys
from ..cases.arrays import Data, Shape
from ..cases.data import cycled, edges, positions, scattered
from ..cases.keys import MASK_CLAUSES, K
from ..cases.landmarks import MOST_LANDMARKS, landmarks, narrower_scalars
from ..engine.expectations import Expectation
from ..oracle.indexing import picked
from .sparing import drawn, explore_precision, leading, spread

KINDS = [
    "slices", "integers", "index-objects", "negative-steps", "stop-before-first", "ellipsis", "newaxis",
    "zero-dimensional", "masks", "zero-dimensional-masks", "empty-masks", "integer-arrays",
    "zero-dimensional-integers",
]  # fmt: skip
REFUSALS = [
    "two-ellipses",
    "too-many-indices",
    "too-few-indices",
    "mask-rank",
    "mask-shape",
    "unbroadcastable",
]


def _testable(run: Run, clauses: list[str]) -> list[str]:
    """Those that this version has, less the boolean ones if the library does not claim them."""
    if not run.claims("boolean indexing"):
        run.skip("the library does not claim boolean indexing", *MASK_CLAUSES)
        clauses = [clause for clause in clauses if clause not in MASK_CLAUSES]
    return [clause for clause in clauses if run.has(clause)]


def _key(run: Run, key: Any, layout: str = "plain") -> Any:
    return keys.for_library(key, run.target.default_dtype("indexing", run.place) or "int64", layout)


def _explore_kinds(run: Run, case: Callable[..., Case | None]) -> None:
    dtypes = run.dtypes()
    for turn, clause in enumerate(_testable(run, KINDS)):
        few = run.dtypes("real")[-1:] if run.lean and turn else dtypes
        run.explore(case, few, leading(run, keys.keys_by_clause()[clause], 3))
        explore_precision(run, case, keys.keys_by_clause()[clause])
    if not run.lean:
        every_slice = (
            keys.every_slice(4, (None, 1, 2, 3, -1, -2, -5))
            if run.thorough
            else keys.every_slice(2, (None, 2, -1, -2))
        )
        run.explore(case, dtypes[-1:], every_slice)
    run.explore(case, dtypes, [], drawn(run, lambda: keys.basic_keys(run.has("newaxis"))))


def _holds(want: Data) -> AllOf:
    return AllOf(HasShape(want.shape), Equals(want))


@check("__getitem__", clauses=[*KINDS, "dtype", "no-numpy-scalars"])
def test_getitem(run: Run) -> None:
    def case(dtype: str, array: Blueprint, key: Any, key_layout: str = "plain") -> Case:
        x = array.of(dtype)
        want = np.array(x.data.reshape(-1)[picked(x.shape, key)])
        expect: dict[str, Expectation] = {
            keys.clause_of(x.shape, key): _holds(want),
            "dtype": HasDtype(dtype),
        }
        if want.ndim == 0:
            expect["no-numpy-scalars"] = Holds("not isinstance(out, np.generic)", "type(out)")
        return Case(Call("__getitem__", x, _key(run, key, key_layout)), expect)

    _explore_kinds(run, case)


@check("__getitem__", clauses=["iteration"])
def test_iteration(run: Run) -> None:
    def case(dtype: str, array: Blueprint) -> Case:
        x = array.of(dtype)
        count = len(x.data)
        # Without bounds checks, iteration might never end.
        call = Call("__getitem__", x).written(f"[item for _, item in zip(range({count + 1}), {{0}})]")
        items = [(HasDtype(dtype, f"out[{i}]"), Equals(x.data[i], f"out[{i}]")) for i in range(count)]
        parts = [Holds(f"len(out) == {count}", "len(out)"), *(part for pair in items for part in pair)]
        return Case(call, {"iteration": AllOf(*parts)})

    arrays = [Blueprint((5,)), Blueprint((0,)), Blueprint((1,)), Blueprint((5,), "strided")]
    run.explore(case, spread(run, run.dtypes(), 1), grid(array=leading(run, arrays, 2)))


@check(["__getitem__", "__setitem__"], clauses=REFUSALS, implicit=False)
def test_invalid_key_is_refused(run: Run) -> None:
    def case(dtype: str, array: Blueprint, key: Any, clause: str) -> Case:
        value = [landmarks(dtype)[0]] * run.api.mutates
        call = Call(run.api.name, array.of(dtype), _key(run, key), *value)
        return Case(call, {clause: Raises() if clause == "unbroadcastable" else Raises(IndexError)}, ())

    for clause in _testable(run, REFUSALS):
        sweep = [{**each, "clause": clause} for each in leading(run, keys.invalid_keys()[clause], 2)]
        run.explore(case, run.dtypes("real")[-1:], sweep)


def _assignment(run: Run, x: Array, key: Any, value: Any, clause: str, key_layout: str = "plain") -> Case:
    want = x.data.copy().reshape(-1)
    want[picked(x.shape, key)] = value.data if isinstance(value, Array) else value
    call = Call("__setitem__", x, _key(run, key, key_layout), value)
    return Case(call, {clause: _holds(want.reshape(x.shape)), "dtype": HasDtype(x.dtype)})


def _target(array: Blueprint, dtype: str) -> Array:
    """A broadcast view cannot be written. Edge values go in the new values, where they show."""
    layout = "plain" if array.layout == "broadcast" else array.layout
    return replace(array, fill="positions", layout=layout).of(dtype)


def _new_values(x: Array, array: Blueprint, key: Any) -> Array:
    """Values of the selection's shape that differ from those which they replace."""
    where = picked(x.shape, key)
    if x.dtype == "bool":
        return Array(np.array(~x.data.reshape(-1)[where]))
    if array.fill == "edges":
        return Array(np.array(edges(x.dtype)[where % len(edges(x.dtype))]))
    if array.fill == "scattered":
        return Array(scattered(x.dtype, where.shape))
    return Array(positions(x.dtype, where.shape, 2000))


@check("__setitem__", clauses=[*KINDS, "values-by-mask", "dtype"])
def test_setitem(run: Run) -> None:
    def case(dtype: str, array: Blueprint, key: Any, key_layout: str = "plain") -> Case:
        x, clause = _target(array, dtype), keys.clause_of(array.shape, key)
        # Many lazy libraries can only put one value through a mask, so an array of them has its own clause.
        value = landmarks(dtype)[1] if clause in MASK_CLAUSES else _new_values(x, array, key)
        return _assignment(run, x, key, value, clause, key_layout)

    def by_mask(dtype: str, array: Blueprint, key: Any, key_layout: str = "plain") -> Case:
        x = _target(array, dtype)
        return _assignment(run, x, key, _new_values(x, array, key), "values-by-mask", key_layout)

    def over_edges(dtype: str, key: Any) -> Case:
        """Blending by arithmetic goes wrong where an old value is NaN or infinite."""
        x = Blueprint((8, 8), fill="edges").of(dtype)
        return _assignment(run, x, key, landmarks(dtype)[1], keys.clause_of(x.shape, key))

    _explore_kinds(run, case)
    if not run.lean:
        masks = [keys.mask((8, 8)), ~keys.mask((8, 8))] if run.claims("boolean indexing") else []
        run.explore(over_edges, run.dtypes("floating"), grid(key=[K[:, ::2], *masks]), every=True)
    for _ in _testable(run, ["values-by-mask"]):
        run.explore(by_mask, spread(run, run.dtypes(), 2), leading(run, keys.keys_by_clause()["masks"], 3))


@check("__setitem__", clauses=["scalars", "broadcasting", "promotion", "dtype"])
def test_assigned_value_is_converted(run: Run) -> None:
    def scalar(dtype: str, which: int, shape: Shape = (3, 4), key: Any = K[1:, ::2]) -> Case | None:
        values = [*landmarks(dtype), *narrower_scalars(dtype)]
        if which >= len(values):
            return None
        return _assignment(run, Blueprint(shape).of(dtype), key, values[which], "scalars")

    def broadcast(dtype: str, key: Any, value: Blueprint) -> Case:
        x = Blueprint((2, 3, 4)).of(dtype)
        return _assignment(run, x, key, replace(value, seed=99).of(dtype), "broadcasting")

    def promoted(pair: tuple[str, str], shape: Shape) -> Case:
        values = cycled(edges(pair[1]), shape).copy()
        for part in (values.real, values.imag) if values.dtype.kind == "c" else (values,):
            part[(part != 0) & (abs(part) < 1e-37) & (values.dtype.kind in "fc")] = (
                1  # subnormals are left open
            )
        return _assignment(run, Blueprint((8, 8)).of(pair[0]), K[:, :], Array(values), "promotion")

    dtypes = spread(run, run.dtypes(), 4)
    run.explore(scalar, dtypes, grid(which=range(MOST_LANDMARKS + 3)), every=True)
    places = [
        ((5,), 2),
        ((5,), -1),
        ((), ()),
        ((), ...),
        ((0,), K[:]),
        ((2, 3, 4), K[1, ..., 2]),
        ((1031,), K[1:]),
    ]
    run.explore(scalar, dtypes, [{"which": 0, "shape": shape, "key": key} for shape, key in places])
    values = [*map(Blueprint, [(3, 1), (), (4,), (2, 1, 4), (1, 1, 1)]), Blueprint((3, 4), "transposed")]
    sweep = [
        *grid(key=[K[:, :, :]], value=values),
        *grid(key=[K[1, 1:, ::2], K[:, 1:1, 2:]], value=[Blueprint((2,))]),
        *grid(key=[K[::-1, :, ::-1], K[1, ::-1, ::-1]], value=[Blueprint((4,)), Blueprint((3, 1))]),
    ]
    run.explore(broadcast, dtypes, leading(run, sweep, 3))
    if run.has("promotion"):
        pairs = [(a, b) for a, b in run.dtype_pairs() if b != a == run.spec.promote(a, b)]
        run.explore(promoted, spread(run, pairs, 4), grid(shape=[(8, 8), (), (8,)]))


@check("__setitem__", clauses=["keeps-shape"], implicit=False)
def test_assignment_keeps_the_shape(run: Run) -> None:
    def case(dtype: str, shape: Shape, value: Shape) -> Case:
        call = Call("__setitem__", Blueprint(shape).of(dtype), ..., Blueprint(value).of(dtype))
        return Case(call, {"keeps-shape": Raises(unless=HasShape(shape))})

    shapes: list[tuple[Shape, Shape]] = [((3, 4), (2, 3, 4)), ((1,), (5,)), ((), (1,))]
    sweep = [{"shape": shape, "value": value} for shape, value in leading(run, shapes, 1)]
    run.explore(case, run.dtypes("real")[-1:], sweep)
