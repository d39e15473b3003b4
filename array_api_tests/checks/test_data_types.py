"""The dtype objects, and the functions that answer questions about them."""

from itertools import permutations
from typing import Any

import numpy as np
from hypothesis import strategies as st

from ..api import AllOf, Array, Blueprint, Call, Case, Code, DType, Holds, Obeys, Run, check, grid
from ..cases import dtypes as dt
from ..cases.landmarks import landmarks, narrower_scalars
from ..engine.expectations import Expectation
from ..spaces.sweeps import ARRAYS
from ..target.library import INFO, Place
from .sparing import drawn, leading
from .witnesses import MAKERS

Pair = tuple[str, str]
VECTOR, SCALAR = Blueprint((5,)), Blueprint(())


def _is_dtype(api: Any) -> bool:
    return bool(api.kind == "dtype")


@check(_is_dtype, clauses=["equality"], implicit=False)
def test_dtype_equality(run: Run) -> None:
    name = run.api.name
    if run.is_skipped(name):
        run.skip("this dtype is skipped on request")
        return
    for other in run.spec.dtypes("all"):
        if not run.is_skipped(other) and run.target.has(run.spec.apis[other]):
            call = Call(name).written(f"({{api}} == xp.{other}, {{api}} != xp.{other})")
            holds = Holds(f"out[0] is {name == other} and out[1] is {name != other}")
            run.verify(Case(call, {"equality": holds}, [other]))


def has_elements_of(got: Any, dtype: str) -> str | None:
    return None if got.dtype == dtype else f"the array holds {got.dtype} values"


@check(_is_dtype, clauses=["supported"], implicit=False)
def test_dtype_is_supported(run: Run) -> None:
    name = run.api.name
    places = [p for p in (run.place, *run.target.places) if p.holds_data and name in p.dtypes]
    if run.is_skipped(name):
        run.skip("this dtype is skipped on request")
    elif not places and run.target.ask(f"{INFO}.dtypes(kind=None)"):
        run.skip("the library says that none of its devices has this dtype")
    else:
        source = (places or [run.place])[0].source
        device = f", device={source}" if source else ""
        calls = [Call(name).written(f"xp.{maker}(2, dtype={{api}}{device})") for maker in MAKERS]
        rule = Obeys(has_elements_of, dtype=name)
        # One creation function that gets it right is proof enough.
        best = next((call for call in calls if _meets(run, call, rule)), calls[0])
        run.verify(Case(best, {"supported": rule}, [name]))


def _meets(run: Run, call: Call, expectation: Expectation) -> bool:
    outcome = run.peek(call)
    try:
        return outcome.error is None and expectation.fault(outcome) is None
    except Exception:
        return False


def _operand(dtype: str, array: Blueprint | None) -> Array | DType:
    return DType(dtype) if array is None else array.of(dtype)


def _answer(truth: bool) -> Holds:
    return Holds(f"out is {truth}")


@check("can_cast", clauses=["values", "from-array", "device-aware"])
def test_can_cast(run: Run) -> None:
    def case(pair: Pair, array: Blueprint | None) -> Case:
        call = Call("can_cast", _operand(pair[0], array), DType(pair[1]))
        answer = _answer(run.spec.promote(*pair) == pair[1])
        return Case(call, {"values" if array is None else "from-array": answer})

    pairs = [(a, b) for a in run.dtypes() for b in run.dtypes() if run.spec.promote(a, b)]
    # A small value in a 0-d array tempts a library to judge by the value.
    run.explore(case, pairs, grid(array=[SCALAR, *ARRAYS]))
    run.explore(case, pairs, grid(array=[None]))
    if run.has("device-aware"):
        _explore_missing_dtypes(run)


def _explore_missing_dtypes(run: Run) -> None:
    def case(pair: Pair, place: Place) -> Case | None:
        if pair[0] not in place.dtypes or pair[1] in place.dtypes:
            return None
        call = Call("can_cast", VECTOR.of(pair[0]).on(place), Code(f"xp.{pair[1]}"))
        return Case(call, {"device-aware": _answer(False)})

    places = run.target.places
    anywhere = [
        d for d in run.spec.dtypes("all") if any(d in p.dtypes for p in places) and not run.is_skipped(d)
    ]
    pairs = [(a, b) for a in anywhere for b in anywhere if run.spec.promote(a, b) == b]
    run.explore(case, pairs, grid(place=places), every=True)
    run.skip("every device has the same dtypes", "device-aware")


def _promotable(run: Run, dtypes: tuple[str, ...]) -> bool:
    available = run.dtypes()
    return all(run.spec.promote(a, b) in available for a, b in permutations(dtypes, 2))


def _gives(dtype: str | None) -> Holds:
    return Holds(f"out == xp.{dtype}")


@check("result_type", clauses=["values", "from-array"])
def test_result_type(run: Run) -> None:
    def case(dtypes: tuple[str, ...], arrays: tuple[Blueprint | None, ...]) -> Case | None:
        result = run.spec.promote(*dtypes)
        if result not in run.place.dtypes:
            return None
        operands = [_operand(dtype, arrays[i % len(arrays)]) for i, dtype in enumerate(dtypes)]
        return Case(
            Call("result_type", *operands), {"from-array" if any(arrays) else "values": _gives(result)}
        )

    def drawn_case(pair: Pair, others: list[str], arrays: tuple[Blueprint | None, ...]) -> Case | None:
        dtypes: tuple[str, ...] = pair
        for other in others:
            dtypes += (other,) if _promotable(run, (*dtypes, other)) else ()
        found = case(dtypes, arrays)
        return found and Case(found.call, found.expect)

    def draw() -> st.SearchStrategy[Any]:
        arrays = st.lists(st.sampled_from([None, VECTOR, SCALAR]), min_size=1, max_size=3).map(tuple)
        return st.fixed_dictionaries({"others": st.lists(st.sampled_from(run.dtypes())), "arrays": arrays})

    pairs = run.dtype_pairs()
    mixes = [(VECTOR, SCALAR), (None, VECTOR), (SCALAR, None), *((array,) for array in ARRAYS)]
    run.explore(case, pairs, grid(arrays=leading(run, mixes, 5)))
    run.explore(case, pairs, grid(arrays=[(None,)]))
    run.explore(case, [(dtype,) for dtype in run.dtypes()], grid(arrays=[(None,), (VECTOR,)]), every=True)
    # The dtype that decides comes first, in the middle and last, among three and among five.
    deciders = [("int8", "uint8"), ("uint8", "uint32"), ("int16", "int64"), ("float32", "float64")]
    deciders += [("float32", "complex64"), ("float64", "complex64")]
    longer = [
        (a,) * i + (b,) + (a,) * (n - 1 - i) for a, b in deciders for n, i in ((3, 0), (3, 1), (3, 2), (5, 4))
    ]
    longer += [*permutations(("int8", "uint16", "int16")), *permutations(("float32", "float64", "complex64"))]
    longer = [each for each in [*longer, ("bool",) * 3] if set(each) <= set(run.dtypes())]
    run.explore(case, longer, grid(arrays=[(None,), (VECTOR, None)]), every=True)
    run.explore(drawn_case, pairs, [], drawn(run, draw))


@check("result_type", clauses=["scalars"])
def test_result_type_of_scalars(run: Run) -> None:
    def case(dtype: str, array: Blueprint | None, which: int, form: str) -> Case | None:
        marks = landmarks(dtype)
        # The extreme values must not widen the dtype.
        scalars = [marks[0], *narrower_scalars(dtype), *marks[3:5], *marks[7:8]]
        scalars += [1j] if dt.is_real_floating(dtype) and dt.complex_of(dtype) in run.dtypes() else []
        if which >= len(scalars):
            return None
        operands = {"x": _operand(dtype, array), "s": scalars[which], "p": marks[0]}
        result = dt.complex_of(dtype) if isinstance(scalars[which], complex) else dtype
        return Case(Call("result_type", *(operands[letter] for letter in form)), {"scalars": _gives(result)})

    def with_pair(pair: Pair) -> Case:
        promoted = run.spec.promote(*pair)
        call = Call("result_type", DType(pair[0]), True if promoted == "bool" else 1, VECTOR.of(pair[1]))
        return Case(call, {"scalars": _gives(promoted)})

    run.explore(case, run.dtypes(), grid(array=[VECTOR], which=range(7), form=["xs"]), every=True)
    run.explore(case, run.dtypes(), grid(array=[None], which=[0, 1, 6], form=["sx"]), every=True)
    run.explore(case, run.dtypes(), grid(array=[None, SCALAR], which=[0, 1, 6], form=["psx", "xps"]))
    run.explore(with_pair, run.dtype_pairs()[::5])


@check("isdtype", clauses=["named-kind", "single-dtype", "union"], implicit=False)
def test_isdtype(run: Run) -> None:
    def case(dtype: str, kind: Any, named: int = 0) -> Case:
        parts = kind if isinstance(kind, tuple) else (kind,)
        members = run.spec.dtypes(*(part.name if isinstance(part, DType) else part for part in parts))
        clause = {str: "named-kind", DType: "single-dtype", tuple: "union"}[type(kind)]
        arguments = [("dtype", DType(dtype)), ("kind", kind)]
        positional = [value for _, value in arguments[: 2 - named]]
        call = Call("isdtype", *positional, **dict(arguments[2 - named :]))
        return Case(call, {clause: _answer(dtype in members)})

    dtypes = run.dtypes()
    objects = [DType(dtype) for dtype in dtypes]
    unions = [("bool", "real floating"), ("unsigned integer",), (*objects[1::4], "complex floating")]
    unions += [("signed integer", "bool", *objects[-3:-2])]
    run.explore(case, dtypes, grid(kind=[*run.spec.facts["dtype-kinds"], *objects, *unions]), every=True)
    run.explore(case, dtypes, grid(kind=["integral"], named=[1, 2]), every=True)


def _limits(dtype: str) -> dict[str, float]:
    bits = 8 * np.dtype(dt.real_of(dtype)).itemsize
    if dt.is_integer(dtype):
        return {"bits": bits, "min": dt.bounds(dtype)[0], "max": dt.bounds(dtype)[1]}
    largest, tiny = dt.largest(dtype), dt.smallest_normal(dtype)
    return {"bits": bits, "eps": dt.eps(dtype), "max": largest, "min": -largest, "smallest_normal": tiny}


@check(["finfo", "iinfo"], clauses=["values", "dtype", "python-scalars", "from-array"])
def test_limits(run: Run) -> None:
    def case(dtype: str, array: Blueprint | None) -> Case | None:
        if dt.real_of(dtype) not in run.dtypes():
            return None
        limits = [(f"out.{name}", _limits(dtype)[name]) for name in run.api.facts["attributes"]]
        values = AllOf(*(Holds(f"{type(want).__name__}({got}) == {want!r}", got) for got, want in limits))
        types = [Holds(f"isinstance({got}, {type(want).__name__})", f"type({got})") for got, want in limits]
        described = Holds(f"out.dtype == xp.{dt.real_of(dtype)}", "out.dtype")
        call = Call(run.api.name, _operand(dtype, array))
        if array:
            return Case(call, {"from-array": values, "dtype": described})
        return Case(call, {"values": values, "dtype": described, "python-scalars": AllOf(*types)})

    run.explore(case, run.dtypes(), grid(array=leading(run, ARRAYS, 2)))
    run.explore(case, run.dtypes(), grid(array=[None]))
