"""`to_device`, and the ways in which an array reaches the host."""

from importlib.util import find_spec
from typing import Any

from ..api import (
    LIBRARY_ERRORS,
    AllOf,
    Array,
    Call,
    Case,
    Code,
    Declaration,
    Equals,
    MayDecline,
    Obeys,
    OnDevice,
    Place,
    Run,
    check,
    choice,
    devices,
    dlpack,
    exactly,
    keyword,
    memory,
    over,
    same_data,
)

CPU_ROUTES = {'x.to_device("cpu")': "{call}"}
if find_spec("array_api_compat"):
    CPU_ROUTES['array_api_compat.to_device(x, "cpu")'] = (
        "from array_api_compat import to_device\nto_device({args})"
    )
NUMPY_ROUTES = {"numpy.asarray(x)": "np.asarray({0})", "numpy.from_dlpack(x)": "np.from_dlpack({0})"}
if dlpack.NUMPY_HAS_DLPACK_1:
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


@check("to_device", clauses=["values"], implicit=False, skips={"values": "no stream is known or taken"})
def test_streams(run: Run) -> None:
    x, holding = memory.matrix(), [place for place in run.target.places if place.holds_data]
    for stream in run.target.adapter.streams if holding else ():
        call = Call("to_device", x.on(holding[0]), holding[-1].argument, stream=Code(stream))
        run.verify(Case(call, {"values": MayDecline(Exception, Equals(x.data))}, ["float32"]))


def is_on_the_host(out: Any) -> str | None:
    try:
        device = out.__dlpack_device__()
    except Exception:
        return None  # nothing says that it is elsewhere
    return None if device[0] in (1, 3, 13) else f"the result is still on DLPack device {tuple(device)}"


def _reaches_the_host(run: Run, x: Array, start: Place, form: str) -> Case:
    arrived = MayDecline(Exception, AllOf(Obeys(is_on_the_host, raw=True), Equals(x.data)))
    return Case(Call("to_device", x.on(start), "cpu").written(form), {"cpu-string": arrived})


@check("to_device", clauses=["cpu-string"], implicit=False)
def test_cpu_string(run: Run) -> None:
    run.skip('no route accepts "cpu"')
    run.cover(Declaration(x=memory.SOME, start=devices(), form=choice(CPU_ROUTES)), _reaches_the_host)
    for name, route in (CPU_ROUTES | NUMPY_ROUTES).items():
        seen = {place.label: _try_route(run, route, place) for place in run.target.places if place.holds_data}
        each = "; ".join(f"{label}: {word}" for label, word in seen.items())
        run.observe(name, next(iter(seen.values())) if len(set(seen.values())) == 1 else each)


def _try_route(run: Run, route: str, place: Place) -> str:
    x = memory.matrix().on(place)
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
