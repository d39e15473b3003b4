"""Exchange through DLPack, with NumPy as the other party."""

from typing import Any

from hypothesis import strategies as st

from ..api import (
    ARRAYS,
    AllOf,
    Array,
    Blueprint,
    Call,
    Case,
    Code,
    Equals,
    Holds,
    HostArray,
    Obeys,
    OnDevice,
    Raises,
    Run,
    check,
    exactly,
    grid,
)
from ..cases import strategies
from ..cases.arrays import Data
from ..cases.dlpack import CPU, NUMPY_HAS_DLPACK_1, consume, failing_producer
from ..engine.expectations import Expectation, MayDecline
from ..errors import LIBRARY_ERRORS, Inapplicable
from ..target.capsule import read_capsule
from ..target.library import Place
from .sparing import some_arrays

Keywords = dict[str, Any]
SMALL = Blueprint((3, 4))
EXPORTED = [*ARRAYS, Blueprint((3, 4), "conjugated"), Blueprint((3, 4), "negated")]
VERSIONED = {"max_version": (1, 0)}
DRAW = st.fixed_dictionaries({"array": strategies.arrays()})


def _with_data(run: Run) -> list[Place]:
    return [place for place in run.target.places if place.holds_data]


def _capsule(run: Run, x: Array, **keywords: Any) -> dict[str, Any] | None:
    try:
        return read_capsule(run.peek(Call("__dlpack__", x, **keywords)).value())
    except LIBRARY_ERRORS:
        return None


def _is_host(run: Run, x: Array, place: Place) -> bool:
    """True unless an export shows otherwise."""
    found = _capsule(run, x.on(place))
    return found is None or found["device"][0] == CPU[0]


def _consumed(x: Array, **keywords: Any) -> Call:
    return Call("__dlpack__", x, **keywords).written("capsule = {call}\nconsume(capsule)", consume)


def _excuse(x: Array) -> type[Exception]:
    """Which error declines an unusual dtype or layout is only a recommendation."""
    return BufferError if x.layout == "plain" and x.dtype == "float32" else Exception


def _same_array(want: Data) -> Expectation:
    """For a NumPy array that was made from a capsule."""
    return AllOf(Holds(f"out.dtype == {want.dtype.name!r}", "out.dtype"), Equals(want))


def is_capsule(capsule: Any, device_type: int | None = None, versioned: bool | None = None) -> str | None:
    found = read_capsule(capsule)
    if device_type is not None and found["device"][0] != device_type:
        return f"the capsule is on DLPack device {found['device']}"
    return f"the capsule has version {found['version']}" if versioned is False and found["version"] else None


@check("__dlpack__", clauses=["values", "export-error"])
def test_export(run: Run) -> None:
    def case(dtype: str, array: Blueprint, keywords: Keywords | None = None) -> Case:
        x, keywords = array.of(dtype), keywords or {}
        found = _capsule(run, x, **keywords)
        if found is None or found["device"][0] == CPU[0]:
            call, right = _consumed(x, **keywords), _same_array(x.data)
        else:  # NumPy cannot read it; `host-export` judges its values
            call, right = Call("__dlpack__", x, **keywords), Obeys(is_capsule, raw=True)
        excuse = _excuse(x) if run.has("export-error") else Exception
        expect: dict[str, Expectation] = {"values": MayDecline(excuse, right)}
        if found is None:
            expect["export-error"] = Raises(BufferError, unless=Holds("True"))
        return Case(call, expect)

    keywords: list[Keywords] = [{}, {"stream": None}]
    keywords += [VERSIONED] if NUMPY_HAS_DLPACK_1 and run.has("max-version") else []
    run.skip("the library exported every array", "export-error")
    run.explore(case, run.dtypes(), grid(array=some_arrays(run), keywords=keywords), DRAW)
    run.explore(case, run.dtypes("float32"), grid(array=some_arrays(run)))
    run.explore(case, run.dtypes("floating"), grid(array=EXPORTED[-2:], keywords=keywords), every=True)


@check("__dlpack__", clauses=["host-export", "host-export-offered", "unknown-device"])
def test_export_to_another_device(run: Run) -> None:
    version = VERSIONED if NUMPY_HAS_DLPACK_1 else {}

    def to_host(dtype: str, array: Blueprint, place: Place, copy: Keywords | None = None) -> Case:
        x = array.of(dtype).on(place)
        right = MayDecline(_excuse(x), _same_array(x.data))
        return Case(_consumed(x, dl_device=CPU, **version, **(copy or {})), {"host-export": right})

    def elsewhere(dtype: str, device: tuple[int, int]) -> Case:
        served = Obeys(is_capsule, raw=True, device_type=device[0])
        call = Call("__dlpack__", SMALL.of(dtype), dl_device=device, **VERSIONED)
        return Case(call, {"unknown-device": Raises(BufferError, unless=served)})

    def offered(dtype: str, place: Place) -> Case:
        call = Call("__dlpack__", SMALL.of(dtype).on(place), dl_device=CPU, **VERSIONED)
        return Case(call, {"host-export-offered": Obeys(is_capsule, raw=True, device_type=CPU[0])})

    for place in _with_data(run):
        run.explore(to_host, run.dtypes(), grid(array=some_arrays(run), place=[place]))
        run.explore(to_host, run.dtypes("floating"), grid(array=EXPORTED[-2:], place=[place]), every=True)
        run.explore(to_host, run.dtypes(), grid(array=[SMALL], place=[place], copy=[{"copy": True}]))
        run.explore(offered, run.dtypes("float32"), grid(place=[place]))
    run.explore(elsewhere, run.dtypes("float32"), grid(device=[(2, 0), (7, 0)]))  # CUDA and Vulkan


@check("__dlpack__", clauses=["max-version", "legacy-capsule"])
def test_max_version(run: Run) -> None:
    def case(dtype: str, version: tuple[int, int] | None) -> Case:
        expect = {"max-version": MayDecline(BufferError, Obeys(is_capsule, raw=True))}
        if version is None or version < (1, 0):  # which error declines these is only a recommendation
            expect["max-version"] = MayDecline(Exception, Obeys(is_capsule, raw=True))
            expect["legacy-capsule"] = MayDecline(Exception, Obeys(is_capsule, raw=True, versioned=False))
        return Case(Call("__dlpack__", SMALL.of(dtype), max_version=version), expect)

    run.explore(case, run.dtypes("float32"), grid(version=[None, (0, 8), (1, 0), (1, 99), (99, 0)]))


def describes_memory(capsule: Any, x: Any, address: Any, own: bool) -> str | None:
    if (read_capsule(capsule)["address"] == address(x)[0]) == own:
        return None
    return "the capsule describes a copy" if own else "the capsule describes the array's own memory"


def is_flagged_if_copied(capsule: Any, x: Any, address: Any) -> str | None:
    found = read_capsule(capsule)
    unflagged = found["address"] != address(x)[0] and found["is_copied"] is False
    return "the capsule describes a copy without IS_COPIED" if unflagged else None


@check("__dlpack__", clauses=["forced-copy", "no-copy", "reuses-memory", "copied-flag"])
def test_export_copy(run: Run) -> None:
    address = run.target.address
    if address is None:
        run.skip("the library's arrays have no address to compare")
        return

    def is_own(x: Array, **keywords: Any) -> bool | None:
        outcome = run.peek(Call("__dlpack__", x, **VERSIONED, **keywords))
        try:
            return not describes_memory(outcome.value(), outcome.value("x"), address, True)
        except LIBRARY_ERRORS:
            return None

    def case(dtype: str, array: Blueprint, copy: Keywords, to: Keywords, place: Place) -> Case | None:
        x = array.of(dtype).on(place)
        if x.data.size == 0 or is_own(x, **to) is None:
            raise Inapplicable("the library declines the export whatever copy is")
        own, other = (
            Obeys(describes_memory, ["out", "x"], raw=True, address=address, own=o) for o in (True, False)
        )
        expect: dict[str, Expectation] = {}
        if copy.get("copy"):
            expect["forced-copy"] = other
        elif copy.get("copy") is False:
            expect["no-copy"] = own if is_own(x, **to) else Raises(BufferError, unless=own)
        elif is_own(x, **to, copy=False):
            expect["reuses-memory"] = own
        if is_own(x, **to, **copy) is False and (_capsule(run, x, **VERSIONED, **to, **copy) or {}).get(
            "version"
        ):
            expect["copied-flag"] = Obeys(is_flagged_if_copied, ["out", "x"], raw=True, address=address)
        return Case(Call("__dlpack__", x, **VERSIONED, **to, **copy), expect)

    run.skip("the library gave no versioned capsule for a copy", "copied-flag")
    copies: list[Keywords] = [{"copy": True}, {"copy": False}, {"copy": None}, {}]
    for place in _with_data(run):
        run.explore(
            case, run.dtypes(), grid(array=[SMALL], copy=copies, to=[{}, {"dl_device": CPU}], place=[place])
        )
    run.explore(case, run.dtypes(), grid(array=some_arrays(run), copy=copies[:2], to=[{}], place=[run.place]))


def is_dlpack_device(device: Any, device_type: int | None) -> str | None:
    import operator

    if not isinstance(device, tuple) or len(device) != 2:
        return f"{device!r} is not a tuple of two"
    kind, number = (operator.index(part.value if hasattr(part, "value") else part) for part in device)
    if device_type is not None and kind != device_type:
        return f"the device type is {kind}, but the capsule's is {device_type}"
    return None if kind > 0 and number >= 0 else f"{device!r} is no DLPack device"


@check("__dlpack_device__", clauses=["values"])
def test_dlpack_device(run: Run) -> None:
    def case(dtype: str, array: Blueprint) -> Case:
        x = array.of(dtype)
        found = _capsule(run, x) if run.place.holds_data else None
        rule = Obeys(is_dlpack_device, raw=True, device_type=found and found["device"][0])
        return Case(Call("__dlpack_device__", x), {"values": MayDecline(BufferError, rule)})

    run.explore(case, run.dtypes(), grid(array=some_arrays(run)))


@check("__dlpack_c_exchange_api__", clauses=["values"], implicit=False)
def test_c_exchange_api(run: Run) -> None:
    if not run.target.has(run.api):
        run.skip("the array type does not have this optional attribute")
        return
    call = Call(run.api.name, SMALL.of("float32")).written(f"type({{0}}).{run.api.name}")
    run.verify(
        Case(call, {"values": Holds(f"type(out).__name__ == 'PyCapsule' and out is x.{run.api.name}")})
    )


@check("from_dlpack", clauses=["values"])
def test_import(run: Run) -> None:
    # The result has to stay on the producer's device. No error is named for a library that lacks it.
    has_host = any(_is_host(run, SMALL.of("float32"), place) for place in _with_data(run))

    def case(dtype: str, array: Blueprint, foreign: bool = False) -> Case:
        x = array.of(dtype)
        if not foreign and _capsule(run, x) is None:
            raise Inapplicable("the library does not export its own arrays")
        call = Call("from_dlpack", HostArray(x.data) if foreign else x)
        # Until the text named errors, it did not say how another library's array is declined.
        excuse = (
            Exception if foreign and not (has_host and run.has("export-errors-propagate")) else BufferError
        )
        return Case(call, {"values": MayDecline(excuse, AllOf(*exactly(x.data).values()))})

    run.explore(case, run.dtypes(), grid(array=some_arrays(run)), DRAW)
    run.explore(
        case, run.dtypes(), grid(array=[a for a in some_arrays(run) if a.layout == "plain"], foreign=[True])
    )


@check("from_dlpack", clauses=["device", "device-inferred"], implicit=False)
def test_import_device(run: Run) -> None:
    def placed(dtype: str, start: Place | None, end: Place) -> Case | None:
        x = SMALL.of(dtype)
        call = Call("from_dlpack", x.on(start) if start else HostArray(x.data), device=end.argument)
        if dtype not in end.dtypes or (start is None and not NUMPY_HAS_DLPACK_1):
            return None
        on_host = _is_host(run, x, end)  # the text covers no other
        return Case(
            call,
            {
                "device": MayDecline(
                    BufferError if on_host else Exception, AllOf(Equals(x.data), OnDevice(end))
                )
            },
        )

    def inferred(dtype: str, start: Place, device: Keywords) -> Case:
        call = Call("from_dlpack", SMALL.of(dtype).on(start), **device)
        return Case(call, {"device-inferred": MayDecline(BufferError, OnDevice("x"))})

    places, dtypes = _with_data(run), run.dtypes("int32", "float32")
    run.explore(placed, dtypes, grid(start=[None, *places], end=places))
    run.explore(inferred, dtypes, grid(start=places, device=[{}, {"device": None}]))


@check("from_dlpack", clauses=["export-errors-propagate", "not-a-producer"], implicit=False)
def test_import_errors(run: Run) -> None:
    found = _capsule(run, SMALL.of("float32"))
    producer = Code(f"failing_producer({found['device'] if found else CPU})")
    call = Call("from_dlpack", producer).written("{call}", failing_producer)
    run.verify(Case(call, {"export-errors-propagate": Raises(BufferError)}))
    run.verify(Case(Call("from_dlpack", Code("object()")), {"not-a-producer": Raises(AttributeError)}))
