"""The dtype objects, and the functions that answer questions about them."""

from typing import Any

import numpy as np

from ..api import AllOf, Array, Call, Case, DType, Holds, Obeys, Run, check, choice, devices, dt, dtypes, over
from ..errors import LIBRARY_ERRORS
from ..expectations.basic import Expectation, HasType
from ..inputs.arrays import Shape
from ..spaces import creation, scalars
from ..spaces.factors import Factor
from ..target.library import INFO, Device
from .witnesses import MAKERS

DtypePair = tuple[str, str]
LONG = (4, 2, 128)
# A dtype itself, or an array of it. A small value in a 0-d array tempts a library to judge by the value.
OPERANDS = choice(
    {"dtype": None, "0-d": (), "vector": (5,), "empty": (2, 0), "long view": LONG}, role="values"
)


@check(lambda api: api.kind == "dtype", clauses=["equality"], implicit=False)
@over(other=lambda run: choice(run.spec.dtypes("all"), role="dtype"))
def test_dtype_equality(run: Run, other: str) -> Case | None:
    name = run.api.name
    if run.is_skipped(name):
        run.skip("this dtype is skipped on request")
    if run.is_skipped(name) or run.is_skipped(other) or not run.target.knows(other):
        return None
    call = Call(name).written(f"({{api}} == xp.{other}, {{api}} != xp.{other})")
    return Case(call, {"equality": Holds(f"out[0] is {name == other} and out[1] is {name != other}")})


def has_elements_of(got: Any, dtype: str) -> str | None:
    return None if got.dtype == dtype else f"the array holds {got.dtype} values"


@check(lambda api: api.kind == "dtype", clauses=["supported"], implicit=False)
def test_dtype_is_supported(run: Run) -> None:
    name = run.api.name
    has = run.target.extra_dtypes if name in dt.HALF_PRECISION else lambda place: place.dtypes
    places = [p for p in (run.device, *run.target.devices) if p.holds_data and name in has(p)]
    if run.is_skipped(name):
        run.skip("this dtype is skipped on request")
    elif not places and name in dt.STANDARD and run.target.ask(f"{INFO}.dtypes(kind=None)"):
        run.skip("the library says that none of its devices has this dtype")
    else:
        place = (places or [run.device])[0]
        # `device=` has its own clauses, so it is left out where the device is made current.
        is_current = place is run.device and not run.target.keywords_for(place)
        named = f", device={place.source}" if place.source and not is_current else ""
        calls = [Call(name).written(f"xp.{maker}(2, dtype={{api}}{named})") for maker in MAKERS]
        rule = Obeys(has_elements_of, dtype=name)
        # One creation function that gets it right is proof enough.
        best = next((call for call in calls if _meets(run, call, rule)), calls[0])
        run.verify(Case(best, {"supported": rule}, [name]))


def _meets(run: Run, call: Call, expectation: Expectation) -> bool:
    outcome = run.peek(call)
    try:
        return outcome.error is None and expectation.fault(outcome) is None
    except LIBRARY_ERRORS:
        return False


def _operand(dtype: str, shape: Shape | None) -> Any:
    if shape is None:
        return DType(dtype)
    return Array(np.ones(shape, dtype)).viewed("strided" if shape == LONG else "plain")


def _pairs(run: Run) -> Factor:
    """The dtypes that promote. As one factor, each pair meets every class of the others."""
    pairs = [(a, b) for a in run.dtypes() for b in run.dtypes() if run.spec.promote(a, b)]
    return choice({" & ".join(pair): pair for pair in pairs}, role="dtype")


@check("can_cast", clauses=["values", "from-array"])
@over(pair=_pairs, operand=OPERANDS)
def test_can_cast(run: Run, pair: DtypePair, operand: Shape | None) -> Case:
    call = Call("can_cast", _operand(pair[0], operand), DType(pair[1]))
    answer = Holds(f"out is {run.spec.promote(*pair) == pair[1]}")
    return Case(call, {"values" if operand is None else "from-array": answer})


@check("can_cast", clauses=["device-aware"], implicit=False)
@over(
    lambda pair, place: pair[0] in place.dtypes and pair[1] not in place.dtypes,
    pair=_pairs,
    place=devices(with_data=False),
)
def test_can_cast_to_a_missing_dtype(run: Run, pair: DtypePair, place: Device) -> Case | None:
    call = Call("can_cast", _operand(pair[0], (5,)).on(place), DType(pair[1]))
    return Case(call, {"device-aware": Holds("out is False")}) if run.spec.promote(*pair) == pair[1] else None


def _another(run: Run, *given: str) -> str:
    """A dtype that promotes with each of these, and if possible is none of them."""
    fitting = [d for d in run.dtypes() if all(run.spec.promote(d, each) in run.dtypes() for each in given)]
    return next((dtype for dtype in fitting if dtype not in given), given[0])


# Each letter is an operand: one of the pair, or a third dtype.
ORDERS = {"two": "ab", "one": "a", "odd last": "aab", "odd middle": "aba", "three": "acb", "five": "aaaab"}
# The operands take these shapes in turn.
MIXES = {"dtypes": [None], "vector, 0-d": [(5,), ()], "dtype, vector": [None, (5,)], "0-d, dtype": [(), None]}
MIXES["long view, empty"] = [LONG, (2, 0)]


@check("result_type", clauses=["values", "from-array"])
@over(pair=_pairs, order=choice(ORDERS), mix=choice(MIXES, role="values"))
def test_result_type(run: Run, pair: DtypePair, order: str, mix: list[Shape | None]) -> Case | None:
    names = [pair["ab".index(letter)] if letter != "c" else _another(run, *pair) for letter in order]
    operands = [_operand(dtype, mix[i % len(mix)]) for i, dtype in enumerate(names)]
    clause = "from-array" if any(isinstance(each, Array) for each in operands) else "values"
    result = run.spec.promote(*names)
    case = Case(Call("result_type", *operands), {clause: Holds(f"out == xp.{result}")}, names)
    return case if result in (*run.device.dtypes, *run.extra_dtypes) else None


# x is a dtype or an array, y one of another dtype, s the scalar and p a plain scalar.
PLACES = {"last": "xs", "first": "sx", "before": "psx", "after": "xps", "between dtypes": "xsy"}
SCALARS = choice(
    lambda dtype: {**scalars.suited_scalars(dtype), **({"a complex": 1j} if dt.is_floating(dtype) else {})}
)


@check("result_type", clauses=["scalars"])
@over(dtype=dtypes(), scalar=SCALARS, place=choice(PLACES), operand=OPERANDS.only("vector", "dtype", "0-d"))
def test_result_type_of_scalars(run: Run, dtype: str, scalar: Any, place: str, operand: Any) -> Case | None:
    names = [dtype, _another(run, dtype)][: 1 + ("y" in place)]
    operands = {
        "x": _operand(dtype, operand),
        "y": DType(names[-1]),
        "s": scalar,
        "p": scalars.suited_scalars(dtype)["ordinary"],
    }
    result = run.spec.promote(*names, *([dt.complex_of(dtype)] if isinstance(scalar, complex) else []))
    call = Call("result_type", *(operands[letter] for letter in place))
    return Case(call, {"scalars": Holds(f"out == xp.{result}")}, names) if result in run.dtypes() else None


def _kinds(run: Run) -> Factor:
    objects = {dtype: DType(dtype) for dtype in run.dtypes()}
    unions = {"tuple of kinds": ("bool", "real floating"), "tuple of one": ("unsigned integer",)}
    mixed = {"dtypes, then a kind": (*[*objects.values()][1::4], "complex floating")}
    mixed["kinds, then a dtype"] = ("signed integer", "bool", *[*objects.values()][-3:-2])
    kinds = {f"kind {kind}": kind for kind in run.spec.facts["dtype-kinds"]}
    return choice({**kinds, **objects, **unions, **mixed}, role="values")


@check("isdtype", clauses=["named-kind", "single-dtype", "union"], implicit=False)
@over(dtype=dtypes(), kind=_kinds, named=creation.named(2))
def test_isdtype(run: Run, dtype: str, kind: Any, named: int) -> Case:
    names: list[Any] = [getattr(k, "name", k) for k in (kind if isinstance(kind, tuple) else [kind])]
    clause = {str: "named-kind", DType: "single-dtype", tuple: "union"}[type(kind)]
    args, kwargs = creation.spelled(named, dtype=DType(dtype), kind=kind)
    return Case(
        Call("isdtype", *args, **kwargs), {clause: Holds(f"out is {dtype in run.spec.dtypes(*names)}")}
    )


def _limits(dtype: str) -> dict[str, float]:
    bits = 8 * np.dtype(dt.real_of(dtype)).itemsize
    if dt.is_integer(dtype):
        return {"bits": bits, "min": dt.bounds(dtype)[0], "max": dt.bounds(dtype)[1]}
    largest, tiny = dt.largest(dtype), dt.smallest_normal(dtype)
    return {"bits": bits, "eps": dt.eps(dtype), "max": largest, "min": -largest, "smallest_normal": tiny}


@check(["finfo", "iinfo"], clauses=["values", "dtype", "python-scalars", "from-array"])
@over(dtype=dtypes(), operand=OPERANDS)
def test_limits(run: Run, dtype: str, operand: Shape | None) -> Case | None:
    limits = [(f"out.{name}", _limits(dtype)[name]) for name in run.api.facts["attributes"]]
    values = AllOf(*(Holds(f"{type(want).__name__}({got}) == {want!r}", got) for got, want in limits))
    types = AllOf(
        *(HasType(f"isinstance({got}, {type(want).__name__})", f"type({got})") for got, want in limits)
    )
    expect = {"values": values, "python-scalars": types} if operand is None else {"from-array": values}
    described = {"dtype": HasType(f"out.dtype == xp.{dt.real_of(dtype)}", "out.dtype")}
    case = Case(Call(run.api.name, _operand(dtype, operand)), {**expect, **described})
    return case if dt.real_of(dtype) in run.dtypes() else None
