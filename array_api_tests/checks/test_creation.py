"""The creation functions that take `dtype=` and `device=`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..api import (
    AllOf,
    Array,
    Blueprint,
    Call,
    Case,
    DType,
    Equals,
    HasDtype,
    HasShape,
    Near,
    OnDevice,
    Raises,
    Run,
    check,
    grid,
)
from ..cases.creation import RECIPES, Order
from ..engine.aliasing import write_shows
from ..engine.expectations import Expectation
from ..engine.script import Script
from ..errors import Blocked, Inapplicable
from ..oracle.limits import half_significand, lapack_tolerance
from ..target.library import Place
from ..target.outcome import Outcome
from .sparing import drawn, explore_precision, leading, spread

LIKES = [name for name in RECIPES if name.endswith("_like")]
KINDS = ("bool", "integral", "real floating", "complex floating")
NO_DEFAULT = "the default dtype is not among those that are tested"
Keywords = Mapping[str, Any]


def _call(run: Run, order: Order, **keywords: Any) -> Call:
    """With no input array to follow, the call has to name the device that the user chose."""
    if run.api.name not in LIKES:
        keywords = run.target.keywords_for(run.place) | keywords
    return Call(run.api.name, *order.args, **order.kwargs, **keywords)


def _implied(run: Run, kind: str | None, place: Place) -> str | None:
    if kind in KINDS[1:]:
        return run.target.default_dtype(kind, place) if run.spec.dtypes(kind) else None
    return kind


def _inferable(run: Run, place: Place) -> list[str]:
    """The dtypes that a call without `dtype=` can give."""
    implied = [_implied(run, kind, place) for kind in KINDS]
    return [dtype for dtype in run.dtypes() if run.api.name in LIKES or dtype in implied]


def _expected(order: Order, dtype: str, dtype_clause: str) -> dict[str, Expectation]:
    expect: dict[str, Expectation] = {}
    if order.want is not None and order.scale is None:
        expect["values"] = Equals(order.want)
    elif order.want is not None and order.scale is not None:
        expect["values"] = Near(order.want, order.scale * half_significand(dtype))
        expect["accuracy"] = Near(order.want, order.scale * lapack_tolerance(dtype, order.want.size))
        if order.ends:
            ends = np.array([index in order.ends for index in range(order.want.size)])
            expect["ends"] = Equals(order.want, where=ends, signed_zeros=False)
    expect |= {dtype_clause: HasDtype(dtype), "shape": HasShape(order.shape)}
    return {order.clause: AllOf(*expect.values())} if order.clause else expect


@check(
    RECIPES,
    clauses=["values", "dtype", "inferred-dtype", "shape", "accuracy", "ends", "large-values", "large-span"],
)
def test_contents(run: Run) -> None:
    recipe, home = RECIPES[run.api.name], run.place

    def given(dtype: str, **parameters: Any) -> Case | None:
        order = recipe.order(dtype, **parameters)
        if order is None or not order.takes_dtype:
            return None
        if run.place is not home and run.api.name not in LIKES:
            return None  # other devices have a check of their own
        return Case(_call(run, order, dtype=DType(dtype)), _expected(order, dtype, "dtype"))

    def inferred(dtype: str, keywords: Keywords | None = None, **parameters: Any) -> Case | None:
        order = recipe.order(dtype, **parameters)
        if order is None or _implied(run, order.implies, home) != dtype:
            return None
        return Case(_call(run, order, **keywords or {}), _expected(order, dtype, "inferred-dtype"))

    def converted(pair: tuple[str, str], array: Blueprint) -> Case | None:
        return given(pair[1], source=pair[0], array=array)

    sweep = [*leading(run, recipe.sweep[:-1], 5), recipe.sweep[-1]]
    apart = [*recipe.apart, *leading(run, recipe.rarer, 0)]
    special = [*recipe.for_each_dtype, *apart]
    run.explore(given, run.dtypes(), sweep, drawn(run, recipe.draw) if recipe.draw else None)
    run.explore(given, spread(run, run.dtypes(), 4), recipe.for_each_dtype, every=True)
    run.explore(given, run.dtypes(), apart, every=True)
    if recipe.draw:  # the others hold nothing but zeros and ones
        explore_precision(run, given, sweep)
    defaults = _inferable(run, home)
    run.explore(
        inferred,
        defaults,
        [*leading(run, sweep, 3), *(p | {"keywords": {"dtype": None}} for p in map(dict, sweep[:3]))],
    )
    run.explore(
        inferred, [d for d in defaults if run.api.name not in LIKES] or defaults[-3:], special, every=True
    )
    if run.api.name in LIKES:
        pairs = [(a, b) for a in run.dtypes() for b in run.dtypes() if a != b]
        run.explore(
            converted,
            spread(run, pairs, 12),
            leading(run, [p for p in sweep if "named" not in p], 1 if run.lean else 99),
        )
    run.skip("the library has no integer dtype that is wide enough", "large-values", "large-span")
    run.skip("the library has no floating dtype", "accuracy")
    run.skip(NO_DEFAULT, "inferred-dtype")


@check("linspace", clauses=["negative-num"])
def test_negative_count_is_refused(run: Run) -> None:
    for num in (-1, -5):
        run.verify(Case(Call("linspace", 0.0, 1.0, num), {"negative-num": Raises()}))


def write_reaches(written: Any, watched: Any, host: Any) -> bool | None:
    """Whether a write to one array changes another. None if that cannot be tried."""
    import contextlib

    # Until it is written, a lazy `empty` may give other garbage at each read.
    with contextlib.suppress(Exception):
        watched[...] = False if host(watched).dtype == bool else 0
    with contextlib.suppress(Exception):
        return write_shows(written, watched, host)
    return None


@dataclass
class WriteStaysIn(Expectation):
    """A write to one array does not show in another. Arrays that cannot be written may share memory."""

    written: str
    watched: str
    writes = True
    judges_errors = True  # they are for another check to report

    def fault(self, outcome: Outcome) -> str | None:
        if outcome.error is not None:
            raise Blocked("a result", "the call does not give")
        reaches = write_reaches(outcome.value(self.written), outcome.value(self.watched), outcome.read)
        if reaches is None:
            raise Inapplicable("arrays cannot be written")
        return f"a write to {self.written} changes {self.watched}" if reaches else None

    def assertion(self, script: Script) -> str:
        return f"assert not {script.use(write_reaches)}({self.written}, {self.watched}, {script.reader()})"


@check(RECIPES, clauses=["new-array"], implicit=False)
def test_result_is_new(run: Run) -> None:
    recipe = RECIPES[run.api.name]

    def case(dtype: str, watched: str, parameters: Keywords) -> Case | None:
        order = recipe.order(dtype, **parameters)
        if order is None or 0 in order.shape:
            return None
        keywords = {} if run.api.name in LIKES else {"dtype": DType(dtype)}
        call = _call(run, order, **keywords).written("({call}, {call})")
        return Case(call, {"new-array": WriteStaysIn("out[0]", watched)})

    others = ["x", "out[1]"] if run.api.name in LIKES else ["out[1]"]
    for watched in others:
        sweep = grid(
            watched=[watched],
            parameters=leading(run, recipe.sweep if watched == "x" else recipe.sweep[:2], 1),
        )
        run.explore(case, spread(run, run.dtypes(), 2), sweep)


def _from(order: Order, start: Place) -> Order:
    return replace(order, args=tuple(a.on(start) if isinstance(a, Array) else a for a in order.args))


def _samples(run: Run) -> list[Keywords]:
    """A plain call, a 0-d or short one, and an empty one."""
    sweep = RECIPES[run.api.name].sweep
    return list(leading(run, [sweep[0], sweep[1], sweep[-1]], 1))


@check(RECIPES, clauses=["device", "device-dtype"], implicit=False)
def test_device_is_honoured(run: Run) -> None:
    recipe = RECIPES[run.api.name]

    def case(dtype: str, start: Place, end: Place, explicit: bool, sample: Keywords) -> Case | None:
        order = recipe.order(dtype, **sample)
        if order is None or dtype not in end.dtypes:
            return None
        if not explicit and _implied(run, order.implies, end) != dtype:
            return None
        expect = _expected(order, dtype, "dtype")
        arrives = [OnDevice(end)] if end.reported else []
        contents = [expect["values"]] if end.holds_data and "values" in expect else []
        clauses: dict[str, Expectation] = {"device": AllOf(*arrives, *contents, expect["shape"])}
        if explicit or run.api.name in LIKES:
            clauses["device"] = AllOf(clauses["device"], expect["dtype"])
        else:
            clauses["device-dtype"] = expect["dtype"]
        keywords = {"dtype": DType(dtype)} if explicit else {}
        return Case(_call(run, _from(order, start), device=end.argument, **keywords), clauses)

    places = run.target.places
    for end in places:
        starts = [run.place]
        if run.api.name in LIKES:
            starts = [place for place in places if place.holds_data]
        here = [dtype for dtype in run.dtypes() if dtype in end.dtypes]
        common: dict[str, Any] = {"start": starts, "end": [end], "sample": _samples(run)}
        run.explore(case, spread(run, here, 3), grid(explicit=[True], **common))
        inferable = [dtype for dtype in _inferable(run, end) if dtype in here]
        run.explore(case, spread(run, inferable, 4), grid(explicit=[False], **common))
    run.skip(NO_DEFAULT, "device-dtype")


def _without_device(run: Run, clause: str, starts: list[Place]) -> None:
    recipe = RECIPES[run.api.name]

    def case(dtype: str, start: Place, device: Keywords, explicit: bool, sample: Keywords) -> Case | None:
        order = recipe.order(dtype, **sample)
        if order is None or not (explicit or _implied(run, order.implies, start) == dtype):
            return None
        keywords = {"dtype": DType(dtype)} if explicit else {}
        call = Call(run.api.name, *_from(order, start).args, **order.kwargs, **keywords, **device)
        return Case(call, {clause: OnDevice("x" if run.api.name in LIKES else start)})

    samples = _samples(run)[: 3 if len(run.target.places) > 1 else 1]
    ways = grid(start=starts[::-1], device=[{}, {"device": None}], explicit=[True, False], sample=samples)
    run.explore(case, spread(run, run.dtypes(), 3), ways)


@check(LIKES, clauses=["device-inferred"], implicit=False)
def test_device_follows_the_input(run: Run) -> None:
    _without_device(run, "device-inferred", run.target.places)


@check(RECIPES, clauses=["default-device"], implicit=False)
def test_default_device(run: Run) -> None:
    # Where a library has a current device, calls are made with the chosen one as that.
    current = run.place if run.target.adapter.use_device else run.target.default_place
    _without_device(run, "default-device", [current])
