"""The DLPack methods, and `from_dlpack` of ordinary arrays."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

from ..api import (
    AllOf,
    Array,
    Call,
    Case,
    Code,
    Equals,
    Holds,
    HostArray,
    MayDecline,
    Obeys,
    OnDevice,
    Raises,
    Run,
    check,
    choice,
    devices,
    dtypes,
    exactly,
    keyword,
    over,
)
from ..errors import LIBRARY_ERRORS, Inapplicable
from ..expectations.basic import Expectation, HasType
from ..inputs import capsules, producers
from ..inputs.arrays import Shape
from ..inputs.capsules import is_host_memory, read_capsule
from ..programs.calls import Applied
from ..spaces import memory
from ..target.library import Device
from .exchange_inputs import or_from_numpy

VERSIONED = {"max_version": (1, 0)}
VERSIONS = {True: keyword([(1, 0)]), False: keyword([])}
FOREIGN = choice([False, True], role="values")


def _capsule(run: Run, x: Array, **keywords: Any) -> dict[str, Any] | None:
    try:
        found = read_capsule(run.peek(Call("__dlpack__", x, **keywords)).value())
    except LIBRARY_ERRORS:
        return None
    if "device" not in found:
        raise Inapplicable(f"the library exports DLPack {found['version']}, which the suite cannot read")
    return found


@lru_cache(maxsize=1)  # the answer is the same for every case of a job
def _versioned(run: Run) -> dict[str, Any]:
    """The keyword that asks for a versioned capsule, unless the library would answer with a later version."""
    _capsule(run, memory.matrix(), **VERSIONED)
    return VERSIONED


def _is_host(run: Run, x: Array, device: Device) -> bool:
    """True unless an export shows otherwise."""
    found = _capsule(run, x.on(device))
    return found is None or found["device"][0] == capsules.CPU[0]


def lacks_strides(found: dict[str, Any]) -> str | None:
    if (found["version"] or (0, 0)) >= (1, 2) and found.get("shape") and found["strides"] is None:
        return f"the capsule's strides are null, which version {found['version']} of DLPack does not allow"
    return None


def describes(capsule: Any, dtype: str, shape: Shape) -> str | None:
    found = read_capsule(capsule)
    if (found["dtype"], found["shape"]) != (dtype, shape):
        return f"the capsule has dtype {found['dtype']} and shape {found['shape']}"
    return lacks_strides(found)


def _exported(x: Array, *, readable: bool, **keywords: Any) -> tuple[Call, Expectation]:
    """An export, and what its capsule has to hold. Only values in host memory can be read."""
    right = [Obeys(describes, raw=True, dtype=x.dtype, shape=x.shape), Equals(x.data, "consume(out)")]
    return Call("__dlpack__", x, **keywords).written("{call}", capsules.consume), AllOf(
        *right[: 1 + readable]
    )


def _excuse(x: Array) -> type[Exception]:
    """Which error declines an unusual dtype or layout is only a recommendation."""
    return BufferError if x.layout == "plain" and x.dtype == "float32" else Exception


def is_capsule(capsule: Any, device_type: int | None = None, versioned: bool | None = None) -> str | None:
    found = read_capsule(capsule)
    if device_type is not None and found["device"][0] != device_type:
        return f"the capsule is on DLPack device {found['device']}"
    if versioned is False and found["version"]:
        return f"the capsule has version {found['version']}"
    return lacks_strides(found)


@check("__dlpack__", clauses=["values", "export-error"])
@over(x=memory.MOVED, stream=keyword([None]), max_version=lambda run: VERSIONS[run.has("max-version")])
def test_export(run: Run, x: Array, **options: Any) -> Case:
    run.skip("the library exported every array", "export-error")
    found, plain = _capsule(run, x, **options), memory.matrix()
    if (
        not found
        and "max_version" in options
        and _capsule(run, plain)
        and not _capsule(run, plain, **options)
    ):
        raise Inapplicable("max_version is refused for any array, which has a clause of its own")
    call, right = _exported(x, readable=not found or is_host_memory(found["device"][0]), **options)
    values = MayDecline(_excuse(x) if run.has("export-error") else Exception, right)
    declined = {} if found else {"export-error": Raises(BufferError, unless=Holds("True"))}
    return Case(call, {"values": values, **declined})


@check("__dlpack__", clauses=["host-export"])
@over(x=memory.MOVED, start=devices(), copy=memory.COPY, versioned=choice([True, False], role="values"))
def test_export_to_another_device(run: Run, x: Array, start: Device, versioned: bool, **copy: Any) -> Case:
    call, right = _exported(
        x.on(start), readable=True, dl_device=capsules.CPU, **_versioned(run) if versioned else {}, **copy
    )
    # How a copy or an old consumer is refused has clauses of its own.
    excuse = _excuse(x) if versioned and copy.get("copy") is not False else Exception
    return Case(call, {"host-export": MayDecline(excuse, right)})


@check("__dlpack__", clauses=["host-export-offered", "unknown-device"])
@over(
    dtype=dtypes("float32"),
    start=devices(),
    end=choice({"CPU": capsules.CPU, "CUDA": (2, 0), "Vulkan": (7, 0)}),
    copy=memory.COPY,
)
def test_requested_device(
    run: Run, dtype: str, start: Device, end: tuple[int, int], **copy: Any
) -> Case | None:
    call = Call("__dlpack__", memory.matrix(dtype).on(start), dl_device=end, **_versioned(run), **copy)
    served = Obeys(is_capsule, raw=True, device_type=end[0])
    if end == capsules.CPU:
        return None if copy else Case(call, {"host-export-offered": served})
    return Case(call, {"unknown-device": Raises(BufferError, unless=served)})


@check("__dlpack__", clauses=["max-version", "legacy-capsule"])
@over(dtype=dtypes("float32"), version=choice([None, (0, 8), (1, 0), (1, 99), (99, 0)]))
def test_max_version(run: Run, dtype: str, version: tuple[int, int] | None) -> Case:
    legacy = version is None or version < (1, 0)  # which error declines these is only a recommendation
    expect = {"max-version": MayDecline(Exception if legacy else BufferError, Obeys(is_capsule, raw=True))}
    if legacy:
        expect["legacy-capsule"] = MayDecline(Exception, Obeys(is_capsule, raw=True, versioned=False))
    return Case(Call("__dlpack__", memory.matrix(dtype), max_version=version), expect)


def describes_memory(capsule: Any, x: Any, address: Any, own: bool) -> str | None:
    if (read_capsule(capsule)["address"] == address(x)[0]) == own:
        return None
    return "the capsule describes a copy" if own else "the capsule describes the array's own memory"


def is_flagged_if_copied(capsule: Any, x: Any, address: Any) -> str | None:
    found = read_capsule(capsule)
    if found["is_copied"] in (None, found["address"] != address(x)[0]):
        return None
    return "IS_COPIED is set on the array's own memory" if found["is_copied"] else "a copy lacks IS_COPIED"


@check("__dlpack__", clauses=["forced-copy", "no-copy", "reuses-memory", "copied-flag"])
@over(
    lambda shape: 0 not in shape,
    x=memory.COPIED,
    start=devices(),
    copy=memory.COPY,
    dl_device=keyword({"CPU": capsules.CPU}),
)
def test_export_copy(run: Run, x: Array, start: Device, **options: Any) -> Case:
    x, copy, address = x.on(start), options.get("copy"), run.target.address
    if address is None:
        raise Inapplicable("the library's arrays have no address to compare")

    to = {name: value for name, value in options.items() if name != "copy"} | _versioned(run)

    def is_own(**copy: Any) -> bool | None:
        outcome = run.peek(Call("__dlpack__", x, **to, **copy))
        try:
            exported, own = read_capsule(outcome.value())["address"], address(outcome.value("x"))[0]
        except LIBRARY_ERRORS:
            return None
        if exported and own and not capsules.are_comparable(exported, own):
            raise Inapplicable("a handle of device memory cannot be compared with an address")
        return bool(exported == own)

    if (borrows := is_own()) is None:
        raise Inapplicable("the library declines the export whatever copy is")
    right = Obeys(describes_memory, ["out", "x"], raw=True, address=address, own=not copy)
    expect: dict[str, Expectation] = {"forced-copy": right} if copy else {}
    if copy is False:
        expect["no-copy"] = right if borrows else Raises(BufferError, unless=right)
    elif copy is None and (borrows or is_own(copy=False)):
        expect["reuses-memory"] = right
    run.skip("the library gave no versioned capsule", "copied-flag")
    if (_capsule(run, x, **VERSIONED, **options) or {}).get("version"):
        expect["copied-flag"] = Obeys(is_flagged_if_copied, ["out", "x"], raw=True, address=address)
    return Case(Call("__dlpack__", x, **VERSIONED, **options), expect)


def is_dlpack_device(device: Any, device_type: int | None) -> str | None:
    import operator

    if not isinstance(device, tuple) or len(device) != 2:
        return f"{device!r} is not a tuple of two"
    kind, number = (operator.index(part.value if hasattr(part, "value") else part) for part in device)
    if device_type is not None and kind != device_type:
        return f"the device type is {kind}, but the capsule's is {device_type}"
    return None if kind > 0 and number >= 0 else f"{device!r} is no DLPack device"


@check("__dlpack_device__", clauses=["values"])
@over(x=replace(memory.SOME, layouts=["plain", "strided", "broadcast"]))
def test_dlpack_device(run: Run, x: Array) -> Case:
    found = _capsule(run, x) if run.device.holds_data else None
    rule = Obeys(is_dlpack_device, raw=True, device_type=found and found["device"][0])
    return Case(Call("__dlpack_device__", x), {"values": MayDecline(BufferError, rule)})


@check("__dlpack_device__", clauses=["matches-capsule"], implicit=False)
@over(dtype=dtypes("float32"), start=devices())
def test_dlpack_device_of_each_device(run: Run, dtype: str, start: Device) -> Case:
    x = memory.matrix(dtype).on(start)
    if (found := _capsule(run, x)) is None:
        raise Inapplicable("the library declines the export")
    same = Holds(f"tuple(getattr(part, 'value', part) for part in out) == {found['device']}")
    return Case(Call("__dlpack_device__", x), {"matches-capsule": MayDecline(BufferError, same)})


@check("__dlpack_c_exchange_api__", clauses=["values"], implicit=False)
def test_c_exchange_api(run: Run) -> None:
    if not run.target.has(run.api):
        raise Inapplicable("the array type does not have this optional attribute")
    call = Call(run.api.name, memory.matrix()).written(f"type({{0}}).{run.api.name}")
    right = HasType(f"type(out).__name__ == 'PyCapsule' and out is x.{run.api.name}")
    run.verify(Case(call, {"values": right}))


def _import(x: Array, foreign: bool, **keywords: Any) -> Call:
    return Call("from_dlpack", Applied(producers.producer, HostArray(x.data)) if foreign else x, **keywords)


@check("from_dlpack", clauses=["values"])
@over(memory.is_importable, x=memory.MOVED, foreign=FOREIGN)
def test_import(run: Run, x: Array, foreign: bool) -> Case:
    if not foreign and _capsule(run, x) is None:
        raise Inapplicable("the library does not export its own arrays")
    # The result has to stay on the producer's device. No error is named for a library that lacks it.
    has_host = (_is_host(run, memory.matrix(), device) for device in run.target.devices if device.holds_data)
    # Until the text named errors, it did not say how another library's array is declined.
    excused = foreign and not (run.has("export-errors-propagate") and any(has_host))
    same = exactly(x.data)  # the dtype comes first, since a narrower one spoils the values too
    right = MayDecline(
        Exception if excused else BufferError, AllOf(same["dtype"], same["values"], same["shape"])
    )
    return or_from_numpy(Case(_import(x, foreign), {"values": right}))


@check("from_dlpack", clauses=["device"], implicit=False)
@over(memory.is_open, dtype=dtypes("int32", "float32"), route=memory.routes, foreign=FOREIGN)
def test_import_device(run: Run, dtype: str, route: memory.Route, foreign: bool) -> Case | None:
    x, end = memory.matrix(dtype), route.end
    if not end.holds_data:
        return None
    call = _import(x.on(route.start), foreign, device=end.argument)
    excuse = BufferError if _is_host(run, x, end) else Exception  # the text covers no other device
    return or_from_numpy(Case(call, {"device": MayDecline(excuse, AllOf(Equals(x.data), OnDevice(end)))}))


@check("from_dlpack", clauses=["device-inferred"], implicit=False)
@over(dtype=dtypes("int32", "float32"), start=devices(), device=keyword([None]))
def test_import_keeps_the_device(run: Run, dtype: str, start: Device, **options: Any) -> Case:
    call = Call("from_dlpack", memory.matrix(dtype).on(start), **options)
    return Case(call, {"device-inferred": MayDecline(BufferError, OnDevice("x"))})


@check("from_dlpack", clauses=["export-errors-propagate", "not-a-producer"], implicit=False)
def test_import_errors(run: Run) -> None:
    found = _capsule(run, memory.matrix())
    producer = Code(f"failing_producer({found['device'] if found else capsules.CPU})")
    call = Call("from_dlpack", producer).written("{call}", producers.failing_producer)
    run.verify(Case(call, {"export-errors-propagate": Raises(BufferError)}))
    run.verify(Case(Call("from_dlpack", Code("object()")), {"not-a-producer": Raises(AttributeError)}))
