"""`asarray` of arrays and buffers. Python values are with the other creation functions."""

from typing import Any

from ..api import (
    AllOf,
    Array,
    Call,
    Case,
    Declaration,
    DType,
    Holds,
    HostArray,
    IfAccepted,
    MayDecline,
    OnDevice,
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
from ..expectations.basic import Expectation, arrives_on
from ..inputs.arrays import Data, Shape
from ..spaces import memory
from ..target.library import Device

DEVICES = devices(with_data=False)
VECTORS = arrays(shape=choice({"vector": (8,)}, role="shape"), values=memory.EXACT, layouts=["plain"])
BUFFERS = {
    "numpy": "{0}",
    "memoryview": "memoryview({0})",
    "strided numpy": "{0}.repeat(2, -1)[..., ::2]",
    "column-major numpy": "{0}.copy('F')",
    "reversed numpy": "{0}[::-1].copy()[::-1]",
    "read-only numpy": "np.broadcast_to({0}, {0}.shape)",
    "strided memoryview": "memoryview({0}.repeat(2, -1)[..., ::2])",
    "array module": "standard_library_array({0})",
}


def standard_library_array(x: Any) -> Any:
    import array

    return array.array(x.dtype.char, x.tolist())


def _is_a_buffer(dtype: str, shape: Shape, buffer: str) -> bool:
    """Only the element types of Python's own `struct` and `array` modules are sure to be understood."""
    if buffer == "array module":
        return len(shape) == 1 and dtype[0] not in "bc"
    return ("numpy" in buffer or dtype[0] != "c") and (bool(shape) or "::" not in BUFFERS[buffer])


def _same_as(data: Data, end: Device) -> Expectation:
    expect = exactly(data)
    return AllOf(expect["dtype"], expect["shape"], expect["values"]) if end.holds_data else expect["dtype"]


@check("asarray", clauses=["from-array"])
@over(x=arrays(values=memory.EXACT), given=memory.SAME_DTYPE)
def test_from_array(run: Run, x: Array, **options: Any) -> Case:
    return Case(Call("asarray", x, **options), {"from-array": _same_as(x.data, run.device)})


def _from_buffer(x: Array, buffer: str, **options: Any) -> Call:
    rest = ", {rest}" if options else ""
    form = f"{{api}}({BUFFERS[buffer]}{rest})"
    helpers = [standard_library_array] if buffer == "array module" else []
    return Call("asarray", HostArray(x.data), **options).written(form, *helpers)


def _arrives(run: Run, x: Array, buffer: str, **options: Any) -> Case:
    call = _from_buffer(x, buffer, **options, **run.target.keywords_for(run.device))
    return Case(call, {"from-numpy" if "numpy" in buffer else "from-buffer": _same_as(x.data, run.device)})


@check("asarray", clauses=["from-numpy", "from-buffer"], implicit=False)
def test_from_buffer(run: Run) -> None:
    for is_numpy in (True, False):  # apart, so that one clause's failures do not blur the other's condition
        x, forms = (
            arrays(values=memory.EXACT, layouts=["plain"]),
            [b for b in BUFFERS if ("numpy" in b) == is_numpy],
        )
        run.cover(Declaration(_is_a_buffer, x=x, buffer=choice(forms), given=memory.SAME_DTYPE), _arrives)


@check("asarray", clauses=["buffer-to-device", "device"], implicit=False)
@over(_is_a_buffer, x=one_array(), buffer=choice(["memoryview", "numpy"]), end=DEVICES)
def test_buffer_to_device(run: Run, x: Array, buffer: str, end: Device) -> Case | None:
    run.skip("the library lists no other device")
    call = _from_buffer(x, buffer, device=end.argument)
    expect: dict[str, Expectation] = {"device": OnDevice(end)} if end.reported else {}
    if call.kwargs != run.target.keywords_for(run.device):
        expect = {"buffer-to-device": _same_as(x.data, end), **expect}
    elif run.peek(call).error is not None:
        return None  # `test_from_buffer` makes this very call
    return Case(call, expect) if end.source and x.dtype in end.dtypes else None


@check("asarray", clauses=["promotes", "converted"])
@over(x=memory.MOVED, target=memory.WIDER)
def test_conversion(run: Run, x: Array, target: str) -> Case:
    converted = IfAccepted(_same_as(x.data.astype(target), run.device))
    return Case(Call("asarray", x, dtype=DType(target)), {"promotes": Holds("True"), "converted": converted})


@check("asarray", clauses=["converted"], implicit=False)
@over(_is_a_buffer, x=VECTORS, buffer=choice(list(BUFFERS)), target=memory.WIDER)
def test_conversion_of_a_buffer(run: Run, x: Array, buffer: str, target: str) -> Case:
    call = _from_buffer(x, buffer, dtype=DType(target), **run.target.keywords_for(run.device))
    return Case(call, {"converted": MayDecline(Exception, _same_as(x.data.astype(target), run.device))})


@check("asarray", clauses=["device"], implicit=False)
@over(memory.is_open, x=one_array(), route=memory.routes, given=memory.SAME_DTYPE)
def test_array_changes_device(run: Run, x: Array, route: memory.Route, **options: Any) -> Case:
    arrives = AllOf(arrives_on(route.end), _same_as(x.data, route.end))
    return Case(Call("asarray", x.on(route.start), **options, device=route.end.argument), {"device": arrives})


@check("asarray", clauses=["device-inferred"], implicit=False)
@over(x=one_array(), start=DEVICES, device=keyword([None]), given=memory.SAME_DTYPE, copy=memory.COPY)
def test_array_keeps_its_device(run: Run, x: Array, start: Device, **options: Any) -> Case:
    stays = MayDecline(Exception, OnDevice("x")) if "copy" in options else OnDevice("x")
    return Case(Call("asarray", x.on(start), **options), {"device-inferred": stays})
