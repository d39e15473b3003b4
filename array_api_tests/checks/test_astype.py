"""`astype`: its casts, its no-op identity, its forced copies and its `device` argument."""

from typing import Any

import numpy as np
from hypothesis import strategies as st

from ..api import (
    ARRAYS,
    AllOf,
    Array,
    Blueprint,
    Call,
    Case,
    DType,
    Equals,
    HasDtype,
    HasShape,
    Holds,
    Independent,
    Obeys,
    OnDevice,
    Raises,
    Run,
    check,
    grid,
)
from ..cases import strategies
from ..cases.data import cycled, scattered, thresholds
from ..cases.dtypes import is_complex
from ..engine.aliasing import relation
from ..engine.expectations import Expectation
from ..oracle.casts import cast_bounds, castable
from ..oracle.compare import differs
from ..target.library import Place
from .elementwise_cases import LONGER
from .sparing import some_arrays, spread

Pair = tuple[str, str]
COPY_VALUES: list[dict[str, Any]] = [{}, {"copy": True}, {"copy": False}]
SMALL = Blueprint((5,))


def _pairs(run: Run) -> list[Pair]:
    return [(a, b) for a in run.dtypes() for b in run.dtypes() if castable(a, b)]


def _copy_values(run: Run) -> list[dict[str, Any]]:
    """Those with which any cast or move succeeds. A proposal may withdraw that promise for copy=False."""
    return COPY_VALUES if run.has("cast-copy") else COPY_VALUES[:2]


def is_a_neighbour(got: Any, below: Any, above: Any, defined: Any) -> str | None:
    if got.shape != below.shape:
        return f"out has shape {got.shape}, not {below.shape}"
    wrong = defined & (
        differs(got.real, below.real) & differs(got.real, above.real)
        | differs(got.imag, below.imag) & differs(got.imag, above.imag)
    )
    if not wrong.any():
        return None
    i = int(wrong.reshape(-1).argmax())
    return (
        f"element {i} is {got.flat[i]}, not {' or '.join(sorted({str(below.flat[i]), str(above.flat[i])}))}"
    )


def _cast_of(x: Array, target: str, period: int | None = None) -> Expectation:
    """`period`: x is a vector that repeats after so many elements."""
    if x.dtype == target:
        return Equals(x.data)
    if period:
        below, above, defined = (cycled(each, x.shape) for each in cast_bounds(x.data[:period], target))
    else:
        below, above, defined = cast_bounds(x.data, target)
    if below.tobytes() == above.tobytes():
        return Equals(below, where=None if defined.all() else defined)
    return Obeys(is_a_neighbour, below=below, above=above, defined=defined)


def _defined_only(x: Array, target: str) -> Array:
    """Replace what the standard leaves open, since a library may raise for it."""
    data = x.data.copy()
    data[~cast_bounds(x.data, target)[2]] = 1
    return Array(data, x.layout)


@check("astype", clauses=["values", "complex-to-bool", "dtype", "shape"])
def test_cast(run: Run) -> None:
    def cast(x: Array, target: str, copy: dict[str, Any], period: int | None = None) -> Case:
        def elements(clause: str, outcome: object) -> Any:
            return (
                cast(Array(x.data.reshape(-1)[i : i + 1]), target, copy)
                for i in range(period or min(x.data.size, 64))
            )

        values = "complex-to-bool" if is_complex(x.dtype) and target == "bool" else "values"
        expect = {values: _cast_of(x, target, period), "dtype": HasDtype(target), "shape": HasShape(x.shape)}
        searchable = x.data.size > 1 and not run.target.adapter.slow_calls
        return Case(
            Call("astype", x, DType(target), **copy), expect, smaller=elements if searchable else None
        )

    def case(pair: Pair, array: Blueprint, copy: dict[str, Any]) -> Case:
        return cast(_defined_only(array.of(pair[0]), pair[1]), pair[1], copy)

    def long(pair: Pair) -> Case:
        values = scattered("bool", (7,)) if pair[0] == "bool" else thresholds(pair[0])
        period = _defined_only(Array(values), pair[1]).data
        return cast(Array(cycled(period, (LONGER,))), pair[1], {}, len(period))

    run.skip("the library has no complex dtypes", "complex-to-bool")
    arrays = [*ARRAYS, Blueprint((8, 8), fill="anything"), Blueprint((8, 8), fill="scattered")]
    draw = st.fixed_dictionaries({"array": strategies.arrays(), "copy": st.sampled_from(_copy_values(run))})
    run.explore(case, _pairs(run), grid(array=arrays, copy=[{}]), draw)
    run.explore(
        case, _pairs(run), grid(array=[arrays[0], arrays[-1]], copy=_copy_values(run)[1:]), every=not run.lean
    )
    if not run.lean:
        run.explore(long, [pair for pair in _pairs(run) if not is_complex(pair[0])])


def _allocation(source: str, target: str, copy: dict[str, Any]) -> tuple[str, Expectation]:
    """The clause that governs a call's memory, and what it expects."""
    if copy.get("copy", True):
        return "forced-copy" if copy else "default-copy", Independent()
    return ("no-op-identity", Holds("out is x")) if source == target else ("cast-copy", Independent())


@check("astype", clauses=["no-op-identity", "forced-copy", "default-copy"])
def test_same_dtype(run: Run) -> None:
    def case(dtype: str, array: Blueprint, copy: dict[str, Any]) -> Case:
        x = array.of(dtype)
        clause, expectation = _allocation(dtype, dtype, copy)
        if clause != "no-op-identity":
            expectation = AllOf(Equals(x.data), expectation)
        return Case(Call("astype", x, DType(dtype), **copy), {clause: expectation}, (dtype, dtype))

    draw = st.fixed_dictionaries({"array": strategies.arrays(), "copy": st.sampled_from(COPY_VALUES)})
    run.explore(case, run.dtypes(), grid(array=[SMALL], copy=COPY_VALUES), every=True)
    run.explore(case, run.dtypes(), grid(array=some_arrays(run), copy=COPY_VALUES), draw, every=not run.lean)
    if run.dtypes("float32"):
        for name, copy in (("copy omitted", {}), ("copy=None", {"copy": None})):
            run.observe(f"same dtype, {name}", relation(run.peek(Call("astype", *_no_op(), **copy))))


def _no_op() -> tuple[Array, DType]:
    return SMALL.of("float32"), DType("float32")


@check("astype", clauses=["cast-copy", "forced-copy", "default-copy"])
def test_other_dtype_allocates(run: Run) -> None:
    def case(pair: Pair, array: Blueprint, copy: dict[str, Any]) -> Case | None:
        # Zeros and ones: as a view of another dtype of the same width, they could pass for a cast.
        x = Array(scattered("bool", array.shape).astype(pair[0])).viewed(array.layout)
        call = Call("astype", x, DType(pair[1]), **copy)
        return Case(call, dict([_allocation(*pair, copy)]))

    pairs = [pair for pair in _pairs(run) if pair[0] != pair[1] and _casts(run, pair)]
    run.explore(case, pairs, grid(array=ARRAYS[:1], copy=COPY_VALUES), every=True)
    run.explore(case, spread(run, pairs, 2), grid(array=some_arrays(run)[1:], copy=COPY_VALUES))


def _casts(run: Run, pair: Pair) -> bool:
    """A cast that always raises is the fault of `values`, and says nothing about copies."""
    return run.peek(Call("astype", Array(np.ones((8, 8), pair[0])), DType(pair[1]))).error is None


@check("astype", clauses=["complex-to-real"])
def test_complex_to_real_is_refused(run: Run) -> None:
    def case(pair: Pair) -> Case:
        return Case(Call("astype", SMALL.of(pair[0]), DType(pair[1])), {"complex-to-real": Raises()})

    run.explore(case, [(a, b) for a in run.dtypes("complex floating") for b in run.dtypes("real")])


DEVICE_CLAUSES = ["device", "device-without-copy", "device-inferred", "device-none"]


@check("astype", clauses=[*DEVICE_CLAUSES, "no-op-identity", "forced-copy"], implicit=False)
def test_device(run: Run) -> None:
    if not run.has("device"):
        run.skip("astype has no device argument in this version")
        return

    def moved(pair: Pair, start: Place, end: Place, copy: dict[str, Any]) -> Case | None:
        if not start.holds_data or not set(pair) <= set(end.dtypes):
            return None
        if copy not in _copy_values(run) and (pair[0] != pair[1] or start is not end):
            return None
        x = SMALL.of(pair[0]).on(start)
        arrives = [OnDevice(end)] if end.reported else []
        arrives += [_cast_of(x, pair[1])] if end.holds_data else []  # type: ignore[list-item]
        clause = "device" if copy.get("copy", True) else "device-without-copy"
        expect: dict[str, Expectation] = {clause: AllOf(HasDtype(pair[1]), *arrives)}
        if pair[0] == pair[1] and copy and (start is end or copy["copy"]) and end.holds_data:
            expect.update([_allocation(*pair, copy)])
        return Case(Call("astype", x, DType(pair[1]), device=end.argument, **copy), expect)

    def stays(pair: Pair, start: Place, device: dict[str, None], copy: dict[str, Any]) -> Case:
        call = Call("astype", SMALL.of(pair[0]).on(start), DType(pair[1]), **device, **copy)
        return Case(call, {"device-none" if device else "device-inferred": OnDevice("x")})

    pairs = [
        (a, b) for a, b in _pairs(run) if (a, b) in (("float32",) * 2, ("int32",) * 2, ("int32", "float32"))
    ]
    places = run.target.places
    run.explore(moved, pairs, grid(start=places, end=places, copy=COPY_VALUES), every=True)
    run.explore(
        stays, pairs, grid(start=places, device=[{}, {"device": None}], copy=_copy_values(run)), every=True
    )


@check("astype", clauses=["method"], implicit=False)
def test_method_agrees(run: Run) -> None:
    """The method is held to the function's rules, except where the function breaks them too."""
    method = "{0}.astype({rest})"
    if run.peek(Call("astype", *_no_op()).written("{0}.astype")).error is not None:
        run.skip("arrays have no astype method")
        return

    def case(pair: Pair, copy: dict[str, Any]) -> Case:
        x = _defined_only(ARRAYS[0].of(pair[0]), pair[1])
        call = Call("astype", x, DType(pair[1]), **copy)
        expected = [HasDtype(pair[1]), _cast_of(x, pair[1])]
        if pair[0] != pair[1] or relation(run.peek(call)) != relation(run.peek(call.written(method))):
            expected.append(_allocation(*pair, copy)[1])
        return Case(call.written(method), {"method": AllOf(*expected)})

    dtypes = run.dtypes("real")
    pairs = [(d, d) for d in run.dtypes()] + list(zip(dtypes, dtypes[1:] + dtypes[:1], strict=True))
    run.explore(case, pairs, grid(copy=_copy_values(run)), every=True)
    for name, copy in (("copy omitted", {}), ("copy=None", {"copy": None})):
        run.observe(
            f"method, same dtype, {name}",
            relation(run.peek(Call("astype", *_no_op(), **copy).written(method))),
        )
