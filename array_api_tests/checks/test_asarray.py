"""`asarray` of arrays and buffers. Python values are with the other creation functions."""

from typing import Any

from ..api import (
    ARRAYS,
    AllOf,
    Blueprint,
    Call,
    Case,
    DType,
    Equals,
    HasDtype,
    HasShape,
    Holds,
    HostArray,
    OnDevice,
    Raises,
    Run,
    check,
    grid,
)
from ..cases.arrays import Data, dtype_name
from ..engine.expectations import Expectation
from ..spaces.sweeps import SHAPES
from ..target.library import Place
from .sparing import explore_precision, leading, spread

EDGES = ARRAYS[0]
PLAIN_ARRAYS = [EDGES, *map(Blueprint, SHAPES)]
# How a NumPy array is passed: its clause, and the source of the argument.
BUFFERS = {
    "numpy": ("from-numpy", "{0}"),
    "strided numpy": ("from-numpy", "{0}.repeat(2, -1)[..., ::2]"),
    "column-major numpy": ("from-numpy", "{0}.copy('F')"),
    "memoryview": ("from-buffer", "memoryview({0})"),
    "strided memoryview": ("from-buffer", "memoryview({0}.repeat(2, -1)[..., ::2])"),
    "array module": ("from-buffer", "standard_library_array({0})"),
}


def standard_library_array(x: Any) -> Any:
    import array

    return array.array(x.dtype.char, x.tolist())


def _same_as(data: Data) -> AllOf:
    return AllOf(HasDtype(dtype_name(data)), HasShape(data.shape), Equals(data))


def _dtype_keyword(how: str, dtype: str) -> dict[str, DType | None]:
    return {} if how == "omitted" else {"dtype": DType(dtype) if how == "given" else None}


@check("asarray", clauses=["from-array"])
def test_from_array(run: Run) -> None:
    def case(dtype: str, array: Blueprint, how: str) -> Case:
        x = array.of(dtype)
        return Case(Call("asarray", x, **_dtype_keyword(how, dtype)), {"from-array": _same_as(x.data)})

    run.explore(case, run.dtypes(), grid(array=ARRAYS, how=["omitted"]))
    explore_precision(run, case, grid(array=ARRAYS, how=["omitted"]))
    run.explore(case, run.dtypes(), grid(array=leading(run, ARRAYS, 1), how=["given", "None"]))


@check("asarray", clauses=["from-numpy", "from-buffer", "buffer-to-device", "device"], implicit=False)
def test_from_buffer(run: Run) -> None:
    def case(dtype: str, array: Blueprint, buffer: str, how: str, to: Place | None = None) -> Case | None:
        end = to or run.place
        data = array.of(dtype).data
        clause, argument = BUFFERS[buffer]
        # Only the element types of Python's own `struct` and `array` modules are sure to be understood.
        if clause == "from-buffer" and data.dtype.kind in ("bc" if buffer == "array module" else "c"):
            return None
        if dtype not in end.dtypes:
            return None
        device = {"device": to.argument} if to and to.source else run.target.keywords_for(end)
        if device != run.target.keywords_for(run.place):
            clause = "buffer-to-device"
        call = Call("asarray", HostArray(data), **_dtype_keyword(how, dtype), **device)
        form = f"{{api}}({argument}{', {rest}' * bool(call.kwargs)})"
        helpers = [standard_library_array] * (buffer == "array module")
        expect: dict[str, Expectation] = {clause: _same_as(data) if end.holds_data else HasDtype(dtype)}
        if device and end.reported:
            expect["device"] = OnDevice(end)
        return Case(call.written(form, *helpers), expect)

    vector = Blueprint((64,), fill="edges")
    for sweep in (
        grid(array=leading(run, PLAIN_ARRAYS, 2), buffer=["numpy"], how=["omitted", "given"]),
        grid(array=[EDGES], buffer=["strided numpy", "column-major numpy"], how=["omitted", "given"]),
        grid(array=leading(run, PLAIN_ARRAYS, 1), buffer=["memoryview"], how=["omitted", "given"]),
        grid(array=[vector], buffer=["array module"], how=["omitted", "given"]),
    ):
        run.explore(
            case, spread(run, run.dtypes(), 4) if sweep[0]["buffer"] != "numpy" else run.dtypes(), sweep
        )
    if not run.lean:
        run.explore(case, run.dtypes(), grid(array=[vector], buffer=["strided memoryview"], how=["omitted"]))
    moved = grid(array=[EDGES], buffer=["memoryview", "numpy"], how=["omitted"], to=run.target.places[::-1])
    run.explore(case, spread(run, run.dtypes(), 4), moved, every=True)
    run.skip("the library lists no other device", "device", "buffer-to-device")


@check("asarray", clauses=["promotes", "converted"])
def test_conversion(run: Run) -> None:
    def case(pair: tuple[str, str], array: Blueprint) -> Case:
        x = array.of(pair[0])
        # A subnormal may be read as zero, which would not show as a flush in the wider dtype.
        tiny = [(part != 0) & (abs(part) < 1e-37) for part in (x.data.real, x.data.imag)]
        values = Equals(x.data.astype(pair[1]), where=~(tiny[0] | tiny[1]))
        result = AllOf(HasDtype(pair[1]), HasShape(x.shape), values)
        expect = {"promotes": Holds("True"), "converted": Raises(unless=result)}
        return Case(Call("asarray", x, dtype=DType(pair[1])), expect)

    pairs = [(a, b) for a, b in run.dtype_pairs() if a != b == run.spec.promote(a, b)]
    run.explore(case, spread(run, pairs, 6), grid(array=leading(run, ARRAYS, 2)))


@check("asarray", clauses=["device", "device-inferred"], implicit=False)
def test_array_changes_device(run: Run) -> None:
    def moved(dtype: str, start: Place, end: Place, array: Blueprint, how: str) -> Case | None:
        if not start.holds_data or dtype not in end.dtypes:
            return None
        x = array.of(dtype).on(start)
        arrives = [OnDevice(end)] if end.reported else []
        result = _same_as(x.data) if end.holds_data else HasDtype(dtype)
        call = Call("asarray", x, **_dtype_keyword(how, dtype), device=end.argument)
        return Case(call, {"device": AllOf(*arrives, result)})

    def stays(dtype: str, start: Place, device: dict[str, None], array: Blueprint, how: str) -> Case:
        call = Call("asarray", array.of(dtype).on(start), **_dtype_keyword(how, dtype), **device)
        return Case(call, {"device-inferred": OnDevice("x")})

    places, dtypes = run.target.places, spread(run, run.dtypes(), 3)
    ways = {"array": leading(run, PLAIN_ARRAYS[:2], 1), "how": ["omitted", "given"]}
    run.explore(moved, dtypes, grid(start=places, end=places[::-1], **ways))
    run.explore(stays, dtypes, grid(start=places[::-1], device=[{}, {"device": None}], **ways))
