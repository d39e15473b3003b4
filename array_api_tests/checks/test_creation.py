"""The creation functions that take `dtype=` and `device=`."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..api import (
    ANY_VALUES,
    ELEMENT_SHAPES,
    OMITTED,
    SHAPES,
    AllOf,
    Array,
    Call,
    Case,
    DType,
    Equals,
    HasDtype,
    HasShape,
    HostArray,
    Near,
    OnDevice,
    Raises,
    Run,
    arrays,
    check,
    choice,
    devices,
    dt,
    dtypes,
    exactly,
    file_under,
    flag,
    keyword,
    over,
    swept,
)
from ..errors import Blocked, Inapplicable
from ..expectations.aliasing import write_shows
from ..expectations.basic import Expectation, arrives_on
from ..expectations.faults import Fault
from ..expectations.script import Script
from ..inputs.arrays import Data, Shape
from ..oracle.limits import half_significand, lapack_tolerance
from ..oracle.ranges import constant, diagonal_numbers, indices, spaced, stepped
from ..spaces import creation, magnitudes, scalars
from ..target.library import Device
from ..target.outcome import Outcome

LIKES = ["empty_like", "full_like", "ones_like", "zeros_like"]
MAKERS = ["arange", "asarray", "empty", "eye", "full", "linspace", "ones", "zeros", *LIKES]
USUAL = ["values", "dtype", "inferred-dtype", "shape", "accuracy", "ends"]
TYPED: dict[str, Any] = {"dtype": dtypes(), "asked": creation.asked_dtype}
SHAPED = TYPED | {"shape": SHAPES, "written": creation.WRITTEN_SHAPES}
LIKE: dict[str, Any] = TYPED | {
    "source": creation.source_dtypes,
    "x": arrays("source", ELEMENT_SHAPES, ANY_VALUES.only("distinct", "extremes")),
}
FILLS = swept(scalars.SUITED_SCALARS, magnitudes.SCALARS)
SAMPLED = TYPED | {"shape": choice({"matrix": (4, 6), "0-d": (), "empty vector": (0,)}, role="shape")}
WATCHED = choice({"another result": "out[1]"}), choice({"the input": "x", "another result": "out[1]"})
NOWHERE = choice({"no input": None})


def _call(run: Run, asked: Any, args: Any, kwargs: dict[str, Any]) -> Call:
    """With no input array to follow, the call has to name the device that the user chose."""
    device = {} if run.api.name in LIKES else run.target.keywords_for(run.device)
    return Call(run.api.name, *args, **device | kwargs | ({} if asked is OMITTED else {"dtype": asked}))


def _expected(want: Data, dtype: str, asked: Any, scale: float | None = None) -> dict[str, Expectation]:
    """If rounding can occur, `scale` is the magnitude that errors are measured against."""
    values: dict[str, Expectation] = {"values": Equals(want)}
    if scale is not None:  # a library may add up its steps
        gross = max(half_significand(dtype), want.size * dt.eps(dt.worked_in(dtype)))
        values = {
            "values": Near(want, scale * gross),
            "accuracy": Near(want, scale * lapack_tolerance(dtype, want.size)),
        }
    clause = "dtype" if isinstance(asked, DType) else "inferred-dtype"
    return values | {clause: HasDtype(dtype), "shape": HasShape(want.shape)}


@check(["empty", "ones", "zeros"], clauses=USUAL, implicit=False)
@over(**SHAPED, named=creation.named(1))
def test_contents(run: Run, dtype: str, asked: Any, shape: Shape, written: Any, named: int) -> Case:
    want = constant(shape, run.api.name == "ones", dtype)
    return Case(_call(run, asked, *creation.spelled(named, shape=written)), _expected(want, dtype, asked))


@check("full", clauses=USUAL, implicit=False)
@over(
    lambda dtype, asked, fill: creation.implies(dtype, asked, fill),
    **SHAPED,
    fill=FILLS,
    named=creation.named(2),
)
def test_full(run: Run, dtype: str, asked: Any, shape: Shape, written: Any, fill: Any, named: int) -> Case:
    call = _call(run, asked, *creation.spelled(named, shape=written, fill_value=fill))
    return Case(call, _expected(constant(shape, fill, dtype), dtype, asked))


def _like(call: Call, x: Array, fill: Any, dtype: str, asked: Any) -> Case:
    return Case(
        call, _expected(constant(x.shape, fill, dtype), dtype, asked), [*dict.fromkeys([x.dtype, dtype])]
    )


@check(["empty_like", "ones_like", "zeros_like"], clauses=USUAL)
@over(**LIKE)
def test_like(run: Run, dtype: str, asked: Any, x: Array) -> Case:
    return _like(_call(run, asked, [x], {}), x, run.api.name == "ones_like", dtype, asked)


@check("full_like", clauses=USUAL)
@over(
    lambda dtype, fill: dt.is_integer(dtype) == isinstance(fill, int),
    **LIKE,
    fill=FILLS,
    named=creation.named(1),
)
def test_full_like(run: Run, dtype: str, asked: Any, x: Array, fill: Any, named: int) -> Case:
    return _like(_call(run, asked, *creation.spelled(named, x=x, fill_value=fill)), x, fill, dtype, asked)


@check("eye", clauses=USUAL, implicit=False)
@over(**TYPED, shape=creation.MATRIX_SHAPES, n_cols=creation.COLUMNS, k=creation.DIAGONALS)
def test_eye(run: Run, dtype: str, asked: Any, shape: Shape, n_cols: Shape, **options: int) -> Case:
    want = constant(shape, diagonal_numbers(shape) == options.get("k", 0), dtype)
    return Case(_call(run, asked, (shape[0], *n_cols), options), _expected(want, dtype, asked))


@check("arange", clauses=USUAL, implicit=False)
@over(**TYPED, **creation.STEPPED)
def test_arange(
    run: Run, dtype: str, asked: Any, units: Any, form: Any, start: Any, step: Any, stop: Any
) -> Case:
    given = creation.range_arguments(dtype, units, start, step, stop)
    args, kwargs = [given.get(name) for name in form[0].split()], {n: given[n] for n in form[1].split()}
    scale = None if dt.is_integer(dtype) else max(abs(given["start"]), abs(given["stop"]))
    return Case(
        _call(run, asked, args, kwargs), _expected(stepped(dtype=dtype, **given), dtype, asked, scale)
    )


@check("arange", clauses=["large-values", "large-span"], implicit=False)
@over(dtype=dtypes("integral"), asked=creation.asked_dtype, **creation.EXTREME_STEPPED)
def test_arange_extremes(run: Run, dtype: str, asked: Any, start: int, stop: int, step: int) -> Case:
    want = stepped(start, stop, step, dtype)
    is_wide = abs(stop - start) >= 2**63 or math.ceil(float(stop - start) / float(step)) != want.size
    expect = file_under("large-span" if is_wide else "large-values", exactly(want))
    return Case(_call(run, asked, (start, stop, step), {}), expect)


@check("linspace", clauses=USUAL, implicit=False)
@over(
    lambda dtype, asked, start, stop: creation.implies(dtype, asked, start, stop, 0.0),
    **TYPED,
    **creation.SPACED,
    endpoint=flag(),
    named=creation.named(1),
)
def test_linspace(
    run: Run, dtype: str, asked: Any, start: Any, stop: Any, num: int, named: int, **options: bool
) -> Case:
    endpoint, (args, kwargs) = (
        options.get("endpoint", True),
        creation.spelled(named, start=start, stop=stop, num=num),
    )
    want, ends = spaced(start, stop, num, endpoint), (indices(num) == 0) | (indices(num) == num - endpoint)
    expect = _expected(want, dtype, asked, max(abs(start), abs(stop)))
    held = want.astype(dtype) if dtype in dt.HALF_PRECISION else want  # a drawn end may have too many bits
    expect["ends"] = Equals(held, where=ends, signed_zeros=False)
    if num == 1 and endpoint and start != stop:  # one value cannot be both ends
        del expect["values"], expect["accuracy"], expect["ends"]
    return Case(_call(run, asked, args, kwargs | options), expect)


@check("linspace", clauses=["negative-num"])
@over(num=choice({"minus one": -1, "negative": -5}))
def test_negative_count_is_refused(run: Run, num: int) -> Case:
    return Case(Call("linspace", 0.0, 1.0, num), {"negative-num": Raises()})


def as_tuples(values: Any) -> Any:
    return tuple(map(as_tuples, values)) if isinstance(values, list) else values


def _can_be_nested(asked: Any, shape: Shape) -> bool:
    """Nesting cannot show what follows an empty axis, and no values imply no dtype."""
    return 0 not in (shape[:-1] if isinstance(asked, DType) else shape)


@check("asarray", clauses=USUAL, implicit=False)
@over(
    _can_be_nested,
    **TYPED,
    x=arrays(
        "dtype",
        ELEMENT_SHAPES.plus({"empty rows": (2, 0)}).without("past 2**18"),
        swept(ANY_VALUES.only("extremes", "distinct", "small"), magnitudes.AT_ONCE),
        ["plain"],
    ),
    nesting=choice({"lists": "{0}.tolist()", "tuples": "as_tuples({0}.tolist())"}),
)
def test_nested_sequences(run: Run, asked: Any, x: Array, nesting: str) -> Case:
    call = _call(run, asked, [HostArray(x.data)], {}).written(f"{{api}}({nesting}, {{rest}})", as_tuples)
    return Case(call, _expected(x.data, x.dtype, asked))


@check("asarray", clauses=USUAL, implicit=False)
@over(**TYPED, obj=creation.PYTHON_VALUES)
def test_python_values(run: Run, dtype: str, asked: Any, obj: Any) -> Case:
    return Case(_call(run, asked, [obj], {}), _expected(np.array(obj, dtype), dtype, asked))


def _sample(run: Run, dtype: str, shape: Shape, start: Device | None = None) -> tuple[list[Any], Data]:
    """Plain arguments for any of the functions, which imply the kind of `dtype`, and what they make."""
    name, count, one = run.api.name, math.prod(shape), constant((), 1, dtype).item()
    want = constant(shape, "zeros" not in name, dtype)
    if name == "arange":
        return [count * one], indices(count)
    if name == "eye":
        return [count], constant((count, count), diagonal_numbers((count, count)) == 0, dtype)
    if name == "linspace":
        return [one, one, count], want.reshape(-1)
    first = Array(constant(shape, "zeros" in name, dtype), device=start) if name in LIKES else shape
    return [want.tolist() if name == "asarray" else first, *([one] if "full" in name else [])], want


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

    def fault(self, outcome: Outcome) -> Fault | None:
        if outcome.error is not None:
            raise Blocked(outcome.program.api, "raises")
        reaches = write_reaches(outcome.value(self.written), outcome.value(self.watched), outcome.read)
        if reaches is None:
            raise Inapplicable("arrays cannot be written")
        return self.failing(f"a write to {self.written} changes {self.watched}") if reaches else None

    def assertion(self, script: Script) -> str:
        return f"assert not {script.use(write_reaches)}({self.written}, {self.watched}, {script.reader()})"


@check(MAKERS, clauses=["new-array"], implicit=False)
@over(lambda shape: 0 not in shape, **SAMPLED, watched=lambda run: WATCHED[run.api.name in LIKES])
def test_result_is_new(run: Run, dtype: str, asked: Any, shape: Shape, watched: str) -> Case:
    call = _call(run, asked, _sample(run, dtype, shape)[0], {}).written("({call}, {call})")
    return Case(call, {"new-array": WriteStaysIn("out[0]", watched)})


@check(MAKERS, clauses=["device", "device-dtype"], implicit=False)
@over(
    **SAMPLED,
    end=devices(with_data=False),
    start=lambda run: devices()(run) if run.api.name in LIKES else NOWHERE,
)
def test_device_is_honoured(
    run: Run, dtype: str, asked: Any, shape: Shape, start: Device, end: Device
) -> Case | None:
    inferred = not isinstance(asked, DType) and run.api.name not in LIKES and dtype != "bool"
    if inferred:
        dtype = run.default_dtype(creation.kind_of(dtype), end)
    if dtype not in end.dtypes or (run.api.name == "asarray" and not _can_be_nested(asked, shape)):
        return None
    args, want = _sample(run, dtype, shape, start)
    values = (
        Near(want, half_significand(dtype))
        if run.api.name in ("arange", "linspace") and dt.is_floating(dtype)
        else Equals(want)
    )
    arrives = AllOf(arrives_on(end, values) if run.has("values") else arrives_on(end), HasShape(want.shape))
    expect: dict[str, Expectation] = {"device": AllOf(arrives, HasDtype(dtype))}
    if inferred:
        expect = {"device": arrives, "device-dtype": HasDtype(dtype)}
    return Case(_call(run, asked, args, {"device": end.argument}), expect, [dtype])


@check(LIKES, clauses=["device-inferred"], implicit=False)
@over(**SAMPLED, start=devices(with_data=False), device=keyword([None]))
def test_device_follows_the_input(
    run: Run, dtype: str, asked: Any, shape: Shape, start: Device, **options: None
) -> Case:
    call = _call(run, asked, _sample(run, dtype, shape, start)[0], options)
    return Case(call, {"device-inferred": OnDevice("x")})


@check(MAKERS, clauses=["default-device"], implicit=False)
@over(**SAMPLED, device=keyword([None]))
def test_default_device(run: Run, dtype: str, asked: Any, shape: Shape, **options: None) -> Case:
    # Where a library has a current device, calls are made with the chosen one as that.
    current = run.device if run.target.adapter.use_device else run.target.default_device
    typed = {} if asked is OMITTED else {"dtype": asked}
    return Case(
        Call(run.api.name, *_sample(run, dtype, shape)[0], **typed, **options),
        {"default-device": OnDevice(current)},
    )
