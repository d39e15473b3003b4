"""`to_device`, and the ways in which an array reaches the host."""

from importlib.util import find_spec
from typing import Any

import numpy as np

from ..api import (
    AllOf,
    Array,
    Call,
    Case,
    Code,
    Declaration,
    DType,
    Equals,
    HasDtype,
    Holds,
    IfAccepted,
    Independent,
    MayDecline,
    Obeys,
    OnDevice,
    Run,
    check,
    choice,
    devices,
    exactly,
    keyword,
    over,
)
from ..errors import LIBRARY_ERRORS, Inapplicable
from ..expectations.basic import Expectation, HasType, arrives_on
from ..inputs.capsules import is_host_memory
from ..spaces import memory
from ..spec import Api
from ..target.library import Device
from ..target.transfer import same_data
from .test_astype import cast_of, defined_only

CPU_ROUTES = {'x.to_device("cpu")': "{call}"}
if find_spec("array_api_compat"):
    CPU_ROUTES['array_api_compat.to_device(x, "cpu")'] = (
        "from array_api_compat import to_device\nto_device({args})"
    )
NUMPY_ROUTES = {"numpy.asarray(x)": "np.asarray({0})", "numpy.from_dlpack(x)": "np.from_dlpack({0})"}
if np.lib.NumpyVersion(np.__version__) >= "2.1.0":
    NUMPY_ROUTES['numpy.from_dlpack(x, device="cpu")'] = "np.from_dlpack({0}, device='cpu')"


@check("to_device", clauses=["values", "dtype", "shape", "device"])
@over(
    memory.is_open,
    memory.is_worth_moving,
    x=memory.MOVED,
    route=memory.routes,
    stream=keyword([None]),
    back=choice([False, True]),
)
def test_to_device(run: Run, x: Array, route: memory.Route, back: bool, **stream: Any) -> Case:
    call, end = Call("to_device", x.on(route.start), route.end.argument, **stream), route.end
    if back and end.holds_data:
        call, end = Call("to_device", call, route.start.argument), route.start
    expect = {**exactly(x.data), "device": OnDevice(end)}
    return Case(call, {name: each for name, each in expect.items() if end.holds_data or name != "values"})


def _moves(api: Api) -> bool:
    return api.name in ("asarray", "astype", "from_dlpack") and "device" in api.parameters


def _is_off_the_host(run: Run, device: Device) -> bool:
    outcome = run.peek(Call("to_device", memory.matrix().on(device)).written("{0}"))
    return outcome.error is None and is_on_the_host(outcome.value()) is not None


@check(_moves, clauses=["device", "forced-copy"], implicit=False)
@over(
    memory.is_open,
    lambda cast, route: memory.is_open(cast, route),
    x=memory.MOVED,
    route=memory.main_routes,
    copy=memory.COPY,
    cast=memory.casts,
)
def test_move_to_the_host(run: Run, x: Array, route: memory.Route, cast: str, **copy: Any) -> Case | None:
    return moved(run, x.on(route.start), route, cast, copy)


def moved(run: Run, x: Array, route: memory.Route, target: str, copy: dict[str, Any]) -> Case | None:
    name, given, x = (
        run.api.name,
        copy.get("copy", run.api.parameters["copy"].default),
        defined_only(x, target),
    )
    if name == "astype" and (given is None or not (given or (target != x.dtype and run.has("cast-copy")))):
        return None  # None is not defined for it, and False with no cast has a clause of its own
    if name == "from_dlpack" and run.peek(Call(name, x, **copy)).error is not None:
        raise Inapplicable("the library declines the exchange on one device too")
    arrives: Expectation = arrives_on(route.end, cast_of(x, target), HasDtype(target), Equals(x.data, "x"))
    if route.start.reported:  # the input is not taken along
        arrives = AllOf(arrives, Holds(f"x.device == {route.start.reported}", "x.device"))
    if (given is False and name != "astype") or name == "from_dlpack":
        # The first device need not be the CPU, and the text names an error for no other.
        is_named = given is not False and not _is_off_the_host(run, route.end)
        arrives = IfAccepted(arrives, BufferError if is_named else Exception)
    args = (x, DType(target)) if name == "astype" else (x,)
    cast = {"dtype": DType(target)} if name == "asarray" and target != x.dtype else {}
    call = Call(name, *args, **cast, device=route.end.argument, **copy)
    copied = {"forced-copy": MayDecline(Exception, Independent())} if copy.get("copy") else {}
    return Case(call, {"device": arrives, **copied}, [x.dtype])


@check("to_device", clauses=["values"], implicit=False, skips={"values": "no stream is known or taken"})
def test_streams(run: Run) -> None:
    x, holding = memory.matrix(), [device for device in run.target.devices if device.holds_data]
    for stream in run.target.adapter.streams if holding else ():
        call = Call("to_device", x.on(holding[0]), holding[-1].argument, stream=Code(stream))
        run.verify(Case(call, {"values": MayDecline(Exception, Equals(x.data))}, ["float32"]))


def is_on_the_host(out: Any) -> str | None:
    try:
        device = out.__dlpack_device__()
    except Exception:
        return None  # nothing says that it is elsewhere
    return None if is_host_memory(device[0]) else f"the result is still on DLPack device {tuple(device)}"


def _reaches_the_host(run: Run, x: Array, start: Device, form: str) -> Case:
    arrived = MayDecline(Exception, AllOf(Obeys(is_on_the_host, raw=True), Equals(x.data)))
    return Case(Call("to_device", x.on(start), "cpu").written(form), {"cpu-string": arrived})


@check("to_device", clauses=["cpu-string"], implicit=False)
def test_cpu_string(run: Run) -> None:
    run.skip('no route accepts "cpu"')
    run.cover(Declaration(x=memory.MOVED, start=devices(), form=choice(CPU_ROUTES)), _reaches_the_host)
    for name, route in (CPU_ROUTES | NUMPY_ROUTES).items():
        seen = {
            device.label: _try_route(run, route, device) for device in run.target.devices if device.holds_data
        }
        each = "; ".join(f"{label}: {word}" for label, word in seen.items())
        run.observe(name, next(iter(seen.values())) if len(set(seen.values())) == 1 else each)


@check("to_device", clauses=["numpy-asarray"], implicit=False)
@over(x=memory.MOVED, start=devices())
def test_conversion_to_numpy(run: Run, x: Array, start: Device) -> Case:
    same = AllOf(HasType(f"out.dtype.name == {x.dtype!r}", "out.dtype"), Equals(x.data))
    call = Call("to_device", x.on(start)).written(NUMPY_ROUTES["numpy.asarray(x)"])
    if (outcome := run.peek(call)).error is None and outcome.value("out.dtype.kind") == "O":
        raise Inapplicable("NumPy does not take it for an array of numbers")
    return Case(call, {"numpy-asarray": MayDecline(Exception, same)})


def _try_route(run: Run, route: str, device: Device) -> str:
    x = memory.matrix().on(device)
    outcome = run.peek(Call("to_device", x, "cpu").written(route))
    if outcome.error is not None:
        return f"raises {type(outcome.error).__name__}"
    try:
        right = same_data(outcome.host(), x.data)
    except LIBRARY_ERRORS:
        right = False
    kept = type(outcome.value()) is type(outcome.value("x"))
    package = type(outcome.value()).__module__.partition(".")[0]
    return "gives other values" if not right else "keeps the namespace" if kept else f"changes to {package}"
