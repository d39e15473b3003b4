"""`to_device`, and the ways in which an array reaches the host."""

from importlib.util import find_spec
from typing import Any

from ..api import (
    FEW_SHAPES,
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
    arrays,
    check,
    choice,
    devices,
    exactly,
    keyword,
    one_array,
    over,
)
from ..cases.dlpack import NUMPY_HAS_DLPACK_1
from ..spaces.memory import ANY_DEVICE, EXACT, MOVED, matrix
from ..target.transfer import same_data

CPU_ROUTES = {'x.to_device("cpu")': "{call}"}
if find_spec("array_api_compat"):
    CPU_ROUTES['array_api_compat.to_device(x, "cpu")'] = (
        "from array_api_compat import to_device\nto_device({args})"
    )
NUMPY_ROUTES = {"numpy.asarray(x)": "np.asarray({0})", "numpy.from_dlpack(x)": "np.from_dlpack({0})"}
if NUMPY_HAS_DLPACK_1:
    NUMPY_ROUTES['numpy.from_dlpack(x, device="cpu")'] = "np.from_dlpack({0}, device='cpu')"


def _arrives(call: Call, x: Array, end: Place) -> Case:
    expect = {**exactly(x.data), "device": OnDevice(end)}
    return Case(call, {name: each for name, each in expect.items() if end.holds_data or name != "values"})


@check("to_device", clauses=["values", "dtype", "shape", "device"])
@over(lambda dtype, end: dtype in end.dtypes, x=MOVED, end=ANY_DEVICE, stream=keyword([None]))
def test_to_device(run: Run, x: Array, end: Place, **stream: Any) -> Case | None:
    return _arrives(Call("to_device", x, end.argument, **stream), x, end) if run.place.holds_data else None


@check("to_device", clauses=["values", "dtype", "shape", "device"])
@over(x=one_array(), start=devices(), end=ANY_DEVICE, back=choice([False, True]))
def test_between_devices(run: Run, x: Array, start: Place, end: Place, back: bool) -> Case | None:
    if x.dtype not in end.dtypes or (back and not end.holds_data):
        return None
    call = Call("to_device", x.on(start), end.argument)
    return _arrives(Call("to_device", call, start.argument) if back else call, x, start if back else end)


@check("to_device", clauses=["values"], implicit=False, skips={"values": "no stream is known or taken"})
def test_streams(run: Run) -> None:
    x, holding = matrix(), [place for place in run.target.places if place.holds_data]
    for stream in run.target.adapter.streams if holding else ():
        call = Call("to_device", x.on(holding[0]), holding[-1].argument, stream=Code(stream))
        run.verify(Case(call, {"values": MayDecline(Exception, Equals(x.data))}, ["float32"]))


def is_on_the_host(out: Any) -> str | None:
    try:
        device = out.__dlpack_device__()
    except Exception:
        return None  # nothing says that it is elsewhere
    return None if device[0] in (1, 3, 13) else f"the result is still on DLPack device {tuple(device)}"


def _reaches_the_host(run: Run, x: Array, start: Place, route: str) -> Case:
    arrived = MayDecline(Exception, AllOf(Obeys(is_on_the_host, raw=True), Equals(x.data)))
    return Case(Call("to_device", x.on(start), "cpu").written(route), {"cpu-string": arrived})


TO_THE_HOST = Declaration(x=arrays(shape=FEW_SHAPES, values=EXACT), start=devices(), route=choice(CPU_ROUTES))


@check("to_device", clauses=["cpu-string"], implicit=False)
def test_cpu_string(run: Run) -> None:
    run.skip('no route accepts "cpu"')
    run.cover(TO_THE_HOST, _reaches_the_host)
    for name, route in (CPU_ROUTES | NUMPY_ROUTES).items():
        seen = {place.label: _try_route(run, route, place) for place in run.target.places if place.holds_data}
        each = "; ".join(f"{label}: {word}" for label, word in seen.items())
        run.observe(name, next(iter(seen.values())) if len(set(seen.values())) == 1 else each)


def _try_route(run: Run, route: str, place: Place) -> str:
    x = matrix().on(place)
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
