"""Moves host data into a library and back, by routes that a round trip has proved."""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from functools import cached_property, lru_cache
from types import CodeType, FunctionType
from typing import Any, NamedTuple

import numpy as np

from ..errors import LIBRARY_ERRORS, Blocked, UsageError, describe, plain, show
from ..inputs import dtypes as dt
from ..inputs.arrays import Array, Data, dtype_name
from ..inputs.data import positions
from ..inputs.layouts import BASE_MAKERS, LAYOUTS, AnyLayout, repeats
from ..inputs.views import View
from ..oracle.compare import differs
from ..programs.calls import namespace_path
from . import routes
from .adapters import Adapter, choose_adapter
from .adapters.base import GUIDE
from .attempts import attempting
from .state import IN_LIBRARY

Reader = Callable[[Any], Any]
_STANDARD_WAYS = {
    "numpy.asarray(x)": routes.through_buffer,
    "x.__dlpack__()": routes.through_dlpack,
    "reading each element": routes.element_by_element,
}


@lru_cache(maxsize=4096)
def compiled(source: str, mode: str = "eval") -> CodeType:
    return compile(source, "<case>", mode)


@lru_cache(maxsize=4096)
def _maker(source: str) -> CodeType:
    return compile(source.replace("{data}", "data"), "<input>", "eval")


class MadeInput(NamedTuple):
    """An array inside the library, and how it got there."""

    value: Any
    source: str  # has the blank {data}
    layout: AnyLayout


def same_data(got: Data, want: Data) -> bool:
    if got.dtype != want.dtype or got.shape != want.shape:
        return False
    return got.tobytes() == want.tobytes() or not differs(got, want).any()


def _misreading(reader: Reader, samples: list[Any], data: Data) -> str:
    """What is wrong with the way that it reads the first sample, unless it reads any of them right."""
    faults = []
    for sample in samples:
        got = reader(sample)
        if not isinstance(got, np.ndarray | np.generic):
            faults.append(f"gave a {plain(type(got).__name__)}, not a NumPy array")
        elif same_data(np.asarray(got), data):
            return ""
        else:
            faults.append(f"gave {show(got)}, not {show(data)}")
    return faults[0] if faults else "had no array to read"


def _attempting(reader: Reader) -> AbstractContextManager[object]:
    """Most readers export the array, and stand or fall together."""
    others = (routes.through_buffer, routes.element_by_element)
    exports = reader in (*routes.READERS, *routes.LAST_RESORTS) and reader not in others
    return attempting("__dlpack__" if exports else getattr(reader, "__name__", "to_host"))


class Transfer:
    def __init__(self, name: str, scope: dict[str, Any], adapter: Adapter | None) -> None:
        self.scope = scope
        self.stand_ins: dict[str, str] = {}  # for each dtype whose name is missing, source that gives it
        self.elsewhere: dict[str, str] = {}  # by API, the path to one that the namespace lacks
        self.deadly_layouts: set[str] = set()  # making one has killed a process
        self._deadly_routes: set[str] = set()
        self.implied_device: str | None = None  # the only one there is, if no route in can name it
        self._recipes: dict[tuple[Any, ...], list[tuple[str, AnyLayout]]] = {}
        self.notes: list[str] = []  # for the header
        data, sample = self._first_array(name, adapter.put if adapter else None)
        self.adapter: Adapter = adapter or choose_adapter(scope["xp"], sample)
        self.array_type = type(sample)
        if self.adapter.put:
            scope["put"] = self.adapter.put
        makers = [each.make for each in self.adapter.representations.values()]
        scope.update((function.__name__, function) for function in (*BASE_MAKERS, *makers))
        self.readers = self._proved_readers(name, data)
        self._last_resorts = self._proved_last_resorts(data)
        for dtype in dt.STANDARD:
            self._find_stand_in(dtype)

    def _find_stand_in(self, dtype: str) -> None:
        """A missing name fails its own clause. The dtype is still tested, if its arrays come back whole."""
        with suppress(*LIBRARY_ERRORS):
            getattr(self.scope["xp"], dtype)
            return
        data = positions(dtype, (2, 3))
        for route in routes.DTYPE_FINDERS:
            source = route.format(dtype=dtype)
            with suppress(*LIBRARY_ERRORS):
                found = eval(source, self.scope)
                made = self.scope["xp"].asarray(data.copy(), dtype=found)
                if made.dtype == found and same_data(self.get(made)[0], data):
                    self.stand_ins[dtype] = source
                    self.scope[self.dtype_source(dtype)] = found
                    return

    def dtype_source(self, dtype: str) -> str:
        return f"{dtype}_dtype" if dtype in self.stand_ins else f"xp.{dtype}"

    def respelled(self, source: str, api: str = "") -> str:
        """`source` with stand-ins for missing names, but for that of the dtype under test."""
        for dtype in self.stand_ins:
            if dtype != api:
                source = re.sub(rf"(?<![\w.])xp\.{dtype}\b", self.dtype_source(dtype), source)
        for name, path in self.elsewhere.items():
            source = re.sub(rf"(?<![\w.]){re.escape(namespace_path(name))}\b", path, source)
        return source

    def _first_array(self, name: str, put: Callable[[Any, Any], Any] | None) -> tuple[Data, Any]:
        errors = []
        if put:
            self.scope["put"] = put
        for route in (*routes.PUTS, "put({data}, None)") if put else routes.PUTS:
            for dtype in ("float32", "int32", "float64", "int64"):
                data = positions(dtype, (2, 3))
                try:
                    sample = self._evaluate(route.format(data="{data}", dtype=f"xp.{dtype}", device=""), data)
                except LIBRARY_ERRORS as error:
                    errors.append(error)
                else:
                    return data, sample
        if not hasattr(self.scope["xp"], "asarray"):
            raise UsageError(f"{name} is not an array library: it has no asarray.")
        message = f"{name} cannot make an array: {describe(errors[0])}"
        if type(errors[0]).__name__ == "CUDARuntimeError":  # CuPy's
            message += ". With no GPU, --array-api-mock-cuda runs CuPy on the CPU."
        elif put:
            message += f". The adapter's put raised {describe(errors[-1])}. {GUIDE}"
        else:
            message += f". If asarray cannot be mended, it needs an adapter with put. {GUIDE}"
        raise UsageError(message)

    def _proved_readers(self, name: str, data: Data) -> list[Reader]:
        """Readers that bring `data` back, then those that refuse it but may serve another device."""
        samples = []
        for route in self._routes(None):
            try:
                with attempting(route), suppress(*LIBRARY_ERRORS):
                    samples.append(self._evaluate(self._spelled(route, dtype_name(data), None), data))
            except Blocked:
                self._deadly_routes.add(route)
        proved: list[Reader] = []
        refusing: list[Reader] = []
        faults: dict[Reader, str] = {}
        for reader in dict.fromkeys(filter(None, (self.adapter.to_host, *routes.READERS))):
            if proved and reader is routes.element_by_element:
                continue  # too slow to be worth having as a spare
            try:
                with _attempting(reader):
                    faults[reader] = _misreading(reader, samples, data)
            except Blocked:
                faults[reader] = "crashed"
            except LIBRARY_ERRORS as error:
                faults[reader] = f"raised {describe(error)}"
                refusing.append(reader)
            if not faults[reader]:
                proved.append(reader)
        own = self.adapter.to_host
        if own and faults[own]:
            if not proved:
                problem = f"{name} makes arrays that cannot be read back: the adapter's to_host {faults[own]}"
                raise UsageError(f"{problem}. {GUIDE}")
            self.notes.append(f"The adapter's to_host {faults[own]}, so arrays are read in another way.")
        if not proved:
            ways = [f"  {way} {faults[reader]}." for way, reader in _STANDARD_WAYS.items()]
            remedy = "If it is an array library, it needs an adapter with to_host."
            raise UsageError(
                "\n".join([f"{name} makes arrays that cannot be read back:", *ways, f"{remedy} {GUIDE}"])
            )
        return proved + refusing

    def _proved_last_resorts(self, data: Data) -> list[Reader]:
        """An adapter's reader is trusted to read every array, so what it raises is the array's fault."""
        proved: list[Reader] = []
        for reader in () if self.adapter.to_host else routes.LAST_RESORTS:
            with suppress(*LIBRARY_ERRORS), _attempting(reader):
                if same_data(reader(self.put(Array(data), None).value), data):
                    proved.append(reader)
        return proved

    def _evaluate(self, source: str, data: Data) -> Any:
        with IN_LIBRARY:
            return eval(_maker(source), self.scope, {"data": data.copy()})

    def _routes(self, device: str | None, widened: bool = False) -> list[str]:
        native = ("put({data}, {place})",) if self.adapter.put else ()
        standard = (
            *([routes.PUT_WIDENED] if widened else []),
            *routes.PUTS,
            *(routes.PUTS_BY_MOVING if device else ()),
        )
        # A library with a current device may lack `device=`.
        ordered = (*native, *standard) if device and self.adapter.use_device else (*standard, *native)
        return [route for route in ordered if route not in self._deadly_routes]

    def _spelled(self, route: str, dtype: str, device: str | None) -> str:
        keyword = f", device={device}" if device else ""
        return route.format(data="{data}", dtype=self.dtype_source(dtype), device=keyword, place=device)

    def has_layout(self, array: Array) -> bool:
        if isinstance(array.layout, View):
            return self.adapter.has_views
        if array.layout in self.deadly_layouts:
            return False
        if array.layout in LAYOUTS:
            return array.layout != "plain" and self.adapter.has_views
        representation = self.adapter.representations.get(array.layout)
        return representation is not None and representation.fits(array.shape)

    def recipes(self, array: Array, device: str | None) -> list[tuple[str, AnyLayout]]:
        """Source that makes an array from {data}, with the layout that it gives, by each route in.

        Each route is also tried without the layout: the function that makes that has checks of its own.
        """
        layout = array.layout if array.layout != "plain" and self.has_layout(array) else "plain"
        if isinstance(layout, View):  # it is seldom met twice, so nothing is kept
            whole = self.recipes(Array(array.data, cast=array.cast), device)
            views = [(layout.source(source, array.shape, ""), layout) for source, _ in whole]
            return [each for pair in zip(views, whole, strict=True) for each in pair]
        sides = 0 if layout == "plain" else array.shape if repeats(layout) else array.data.ndim
        device = None if device == self.implied_device else device
        key = array.dtype, array.cast and array.data.dtype, layout, sides, device
        if key not in self._recipes:
            names = dict.fromkeys([layout, "plain"])
            routes_in = zip(*(self._sources(array, name, device) for name in names), strict=True)
            self._recipes[key] = [each for sources in routes_in for each in zip(sources, names, strict=True)]
        return self._recipes[key]

    def _sources(self, array: Array, layout: str, device: str | None) -> Iterator[str]:
        """The view is taken on the device, after whichever route gets there."""
        dtype = dt.complex_of(array.dtype) if layout == "negated" else array.dtype
        for route in self._routes(device, widened=dtype_name(array.data) == "bfloat16"):
            source = self._spelled(route, dtype, device)
            if layout in LAYOUTS:
                yield LAYOUTS[layout].source(source, array.shape, self.adapter.conjugate)
            else:
                yield f"{self.adapter.representations[layout].make.__name__}({source})"

    def put(self, array: Array, device: str | None, accept: Callable[[Any], bool] | None = None) -> MadeInput:
        """Make `array` by the first recipe that works and whose result passes `accept`."""
        cause = ""
        for source, layout in self.recipes(array, device):
            try:
                value = self._evaluate(source, array.data)
                if accept is None or accept(value):
                    return MadeInput(value, source, layout)
                fault = "gives other values, or another device, than it was given"
            except LIBRARY_ERRORS as error:
                fault = f"raised {describe(error)}"
            if not cause and layout == "plain" and source.startswith("xp.asarray("):
                cause = fault  # of the standard's own route
        raise Blocked("asarray", cause)

    def get(self, value: Any) -> tuple[Data, Reader]:
        """The values of an array, and the reader that fetched them. Raises the first reader's error."""
        if isinstance(value, (np.ndarray, np.generic)):
            return np.asarray(value), routes.through_buffer
        errors: list[BaseException] = []
        for reader in self.readers:
            try:
                with IN_LIBRARY:
                    data = reader(value)
            except LIBRARY_ERRORS as error:
                errors.append(error.with_traceback(None))  # or it would keep the whole case alive
                continue
            if data.dtype.kind != "O":
                return data, reader
        if self._is_bfloat16(value):
            return self.widening_reader(value), self.widening_reader
        # A BufferError refuses the export, as of a read-only view, and says nothing about the values.
        for reader in self._last_resorts if any(isinstance(e, BufferError) for e in errors) else ():
            with suppress(*LIBRARY_ERRORS):
                return reader(value), reader
        raise errors[0] if errors else TypeError("the array holds Python objects")

    def _is_bfloat16(self, value: Any) -> bool:
        with suppress(*LIBRARY_ERRORS):
            return bool(value.dtype == self.scope["xp"].bfloat16)
        return False

    @cached_property
    def widening_reader(self) -> Reader:
        names = {"xp": self.scope["xp"], "read": self.readers[0], "__name__": routes.__name__}
        return FunctionType(routes.through_float32.__code__, names)

    def holds(self, value: Any, array: Array) -> bool:
        return array.cast is not None or same_data(self.get(value)[0], array.data)
