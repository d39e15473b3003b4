"""`to_device`, and the ways in which an array reaches the host."""

from importlib.util import find_spec
from typing import Any

from hypothesis import strategies as st

from ..api import (
    ARRAYS,
    AllOf,
    Blueprint,
    Call,
    Case,
    Code,
    Equals,
    Obeys,
    OnDevice,
    Run,
    check,
    exactly,
    grid,
)
from ..cases import strategies
from ..cases.dlpack import NUMPY_HAS_DLPACK_1
from ..engine.expectations import MayDecline
from ..errors import LIBRARY_ERRORS
from ..target.library import Place
from ..target.transfer import same_data
from .elementwise_cases import LONGER
from .sparing import explore_precision

MOVED = [*ARRAYS, Blueprint((8, 8), fill="anything")]
LAZY = [Blueprint((3, 4), "conjugated"), Blueprint((3, 4), "negated")]
CPU_ROUTES = {'x.to_device("cpu")': "{call}"}
if find_spec("array_api_compat"):
    CPU_ROUTES['array_api_compat.to_device(x, "cpu")'] = (
        "from array_api_compat import to_device\nto_device({args})"
    )
NUMPY_ROUTES = {"numpy.asarray(x)": "np.asarray({0})", "numpy.from_dlpack(x)": "np.from_dlpack({0})"}
if NUMPY_HAS_DLPACK_1:
    NUMPY_ROUTES['numpy.from_dlpack(x, device="cpu")'] = "np.from_dlpack({0}, device='cpu')"


@check("to_device", clauses=["values", "dtype", "shape", "device"])
def test_to_device(run: Run) -> None:
    def case(dtype: str, array: Blueprint, start: Place, end: Place, **keywords: Any) -> Case | None:
        if dtype not in end.dtypes:
            return None
        x = array.of(dtype).on(start)
        expect = {**exactly(x.data), "device": OnDevice(end)}
        if not end.holds_data:
            del expect["values"]
        call = Call("to_device", x, end.argument, **keywords)
        if keywords.get("stream"):  # a library need not take streams
            return Case(call, {"values": MayDecline(Exception, Equals(x.data))})
        return Case(call, expect)

    def round_trip(dtype: str, start: Place, end: Place) -> Case | None:
        x = MOVED[0].of(dtype).on(start)
        call = Call("to_device", Call("to_device", x, end.argument), start.argument)
        return (
            Case(call, {"values": Equals(x.data), "device": OnDevice(start)}) if dtype in end.dtypes else None
        )

    places = run.target.places
    holding = [place for place in places if place.holds_data]
    first, last = {"start": holding[:1], "end": holding[-1:]}, holding[1:2] or holding[:1]
    draw = st.fixed_dictionaries(
        {"array": strategies.arrays(), "start": st.just(holding[0]), "end": st.just(last[0])}
    )
    run.explore(case, run.dtypes(), grid(array=MOVED, start=holding[:1], end=last), draw)
    if not run.lean:
        run.explore(case, run.dtypes(), grid(array=[Blueprint((LONGER,))], start=holding[:1], end=last))
    explore_precision(run, case, grid(array=ARRAYS, start=holding[:1], end=last))
    run.explore(case, run.dtypes("floating"), grid(array=LAZY, start=holding[:1], end=last), every=True)
    run.explore(case, run.dtypes(), grid(array=MOVED[:1], start=holding, end=places))
    streams = [None, *map(Code, run.target.adapter.streams)]
    run.explore(case, run.dtypes("float32"), grid(array=MOVED[:1], **first, stream=streams))
    run.explore(round_trip, run.dtypes(), grid(start=holding, end=holding))


def is_on_the_host(out: Any) -> str | None:
    try:
        device = out.__dlpack_device__()
    except Exception:
        return None  # nothing says that it is elsewhere
    return None if device[0] in (1, 3, 13) else f"the result is still on DLPack device {tuple(device)}"


@check("to_device", clauses=["cpu-string"], implicit=False)
def test_cpu_string(run: Run) -> None:
    def case(dtype: str, array: Blueprint, place: Place, route: str) -> Case:
        x = array.of(dtype).on(place)
        arrived = AllOf(Obeys(is_on_the_host, raw=True), Equals(x.data))
        return Case(
            Call("to_device", x, "cpu").written(route), {"cpu-string": MayDecline(Exception, arrived)}
        )

    holding = [place for place in run.target.places if place.holds_data]
    run.skip('no route accepts "cpu"')
    for route in CPU_ROUTES.values():
        run.explore(case, run.dtypes(), grid(array=[*MOVED, *LAZY], place=holding[:2], route=[route]))
    for name, route in (CPU_ROUTES | NUMPY_ROUTES).items():
        seen = {place.label: _try_route(run, route, place) for place in holding}
        same = len(set(seen.values())) == 1
        run.observe(
            name, next(iter(seen.values())) if same else "; ".join(f"{k}: {v}" for k, v in seen.items())
        )


def _try_route(run: Run, route: str, place: Place) -> str:
    x = Blueprint((3, 4)).of("float32").on(place)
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
