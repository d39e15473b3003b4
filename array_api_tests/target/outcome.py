"""Runs a program in the library and holds what came of it."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal

import numpy as np

from ..errors import LIBRARY_ERRORS, Blocked, Inapplicable, describe, show
from ..inputs.arrays import Array, Data
from ..inputs.data import positions
from ..inputs.layouts import placed
from ..programs.program import Program
from .input_cache import MOST_ELEMENTS, CachedInput, new_entry
from .library import Device, Target
from .routes import through_buffer
from .state import IN_CALL, IN_LIBRARY
from .transfer import MadeInput, Reader, compiled

# Where inputs come from: an earlier case, the usual route, or a route that is seen to keep their values.
InputSource = Literal["cached", "fresh", "verified"]


class Unreadable(Exception):
    """Part of a result is missing, is no array, or raises when it is computed. That is the call's fault."""

    def __init__(self, text: str, *, is_of_another_type: bool = False) -> None:
        super().__init__(text)
        self.is_of_another_type = is_of_another_type


def is_array(value: Any) -> bool:
    # The type is asked first, so that a broken property is not run.
    kind = type(value)
    has_shape = hasattr(kind, "shape") or hasattr(value, "shape")
    return has_shape and (hasattr(kind, "dtype") or hasattr(value, "dtype")) and not isinstance(value, type)


class Outcome:
    """Parts of it are named by source, as in a reproducer: "out", "out[0]", "out.values", "x1"."""

    has_cached_inputs = False
    error: BaseException | None = None

    def __init__(
        self,
        target: Target,
        program: Program,
        device: Device,
        inputs: InputSource = "fresh",
        stand_ins: Mapping[str, Any] | None = None,
    ) -> None:
        """`stand_ins` take the place of the program's helpers of those names."""
        self.target, self.program, self.device, self.holds_data = target, program, device, device.holds_data
        self.scope = target.scope.copy()
        for helper in program.helpers:
            self.scope[helper.__name__] = helper
        if stand_ins:
            self.scope.update(stand_ins)
        self.inputs: dict[str, MadeInput] = {}
        self.cached: list[CachedInput] = []
        self.readers: list[Reader] = []
        for name, array in program.inputs.items():
            if isinstance(array, Array):
                self._make(name, array, inputs)
            else:
                self.scope[name] = placed(array.data, array.offset)
        self.proceed(program.source)

    def _make(self, name: str, array: Array, source: InputSource) -> None:
        target, device = self.target, array.device or self.device
        self.holds_data &= device.holds_data
        if source == "cached" and array.data.size <= MOST_ELEMENTS and not array.cast:
            cached = target.input_cache.take(key := (array.key, device))
            self.has_cached_inputs |= cached is not None
            self.cached.append(cached := cached or new_entry(key, target.put(array, device)))
            self.scope[name], self.inputs[name] = cached.made.value, cached.made
        else:
            self.scope[name], how, layout = target.put(array, device, careful=source == "verified")
            # The program may drop it, and then nothing else must keep it alive.
            self.inputs[name] = MadeInput(None, how, layout)

    def proceed(self, source: str) -> None:
        """Run more lines on the same arrays. What was read of them is forgotten."""
        self.error, self._host = None, dict[str, Data]()
        # A sequence calls other APIs too, and what they set must not reach the later cases of this one.
        is_one_call = source is self.program.source and "\n" not in source
        try:
            code = compiled(self._respelled(source) if self.target.transfer.stand_ins else source, "exec")
            with IN_CALL if is_one_call else IN_LIBRARY:
                exec(code, self.scope)
        except LIBRARY_ERRORS as error:
            self.error = error.with_traceback(None)

    def _respelled(self, source: str) -> str:
        return self.target.transfer.respelled(source, self.program.api)

    @property
    def spans_devices(self) -> bool:
        known = self.target.adapter.representations
        return any(made.layout in known and known[made.layout].spans_devices for made in self.inputs.values())

    def device_of(self, array: Array) -> Device:
        device: Device = array.device or self.device
        return device

    def value(self, part: str = "out") -> Any:
        if part in self.scope:
            return self.scope[part]
        try:
            with IN_LIBRARY:
                return eval(compiled(self._respelled(part)), self.scope)
        except LIBRARY_ERRORS as error:
            text = f"{part} raised {describe(error)}"
            raise Unreadable(text, is_of_another_type=isinstance(error, AttributeError)) from None

    def array(self, part: str = "out") -> Any:
        value = self.scope[part] if part in self.scope else self.value(part)
        if type(value) is not self.target.transfer.array_type and not is_array(value):
            raise Unreadable(f"{part} is not an array but {show(value)}", is_of_another_type=True)
        return value

    def arrays(self) -> Iterator[str]:
        """The parts of the result that are arrays."""
        out = self.scope.get("out")
        if isinstance(out, (tuple, list)):
            yield from (f"out[{index}]" for index, item in enumerate(out) if is_array(item))
        elif is_array(out):
            yield "out"

    def shares_a_start(self, skip: int) -> bool:
        """A cheap sign that a result which was read shares memory with another, or an input after `skip`."""
        address = self.target.address or (lambda x: (id(x), x))
        try:
            parts = ["out"] if "out" in self._host else [p for p in self.arrays() if p in self._host]
            found = [address(self.value(part)) for part in parts if self._host[part].size]
            starts = [start for start, _ in found if start]
            if len(starts) != len(set(starts)):
                return True
            for name in [*self.inputs][skip:] if starts else ():
                if address(self.scope.get(name))[0] in starts:
                    return True
        except LIBRARY_ERRORS:
            pass
        return False

    def host(self, part: str = "out") -> Data:
        """The values of a part. They may share memory with it."""
        if part not in self._host:
            if not self.holds_data:
                raise Inapplicable("the device holds no data")
            self._host[part] = self.guarded("reading {}", part, self.read, self.array(part))
        return self._host[part]

    def read(self, value: Any) -> Data:
        data, reader = (
            (value, through_buffer) if type(value) is np.ndarray else self.target.transfer.get(value)
        )
        if reader not in self.readers:
            self.readers.append(reader)
        return data

    def guarded(self, doing: str, part: str, action: Callable[..., Any], *args: Any) -> Any:
        """`doing` says what `action` does, with a blank for the part that it is done to."""
        try:
            return action(*args)
        except LIBRARY_ERRORS as error:
            text = f"{doing.format(part)} raised {describe(error)}"
            raise Unreadable(text, is_of_another_type=isinstance(error, AttributeError)) from error

    def inputs_were_sound(self, api: str) -> bool:
        """Whether fresh inputs, made the same way, hold what they should. Asked only after a failure.

        Raises `Blocked` if they do but misreport their dtype or shape, as results would then too.
        """
        target = self.target
        arrays = [array for array in self.program.inputs.values() if isinstance(array, Array)]
        if not arrays and isinstance(self.scope.get("out"), target.transfer.array_type):
            # A call that takes no array still gives one, whose attributes were read.
            dtypes = [d for d in self.program.dtypes if d in self.device.dtypes] or self.device.dtypes[-1:]
            arrays = [Array(positions(dtype, (2, 3))) for dtype in dtypes]
        for array in arrays if self.holds_data else ():
            value = target.put(array, self.device_of(array)).value
            if not target.ask("holds(x, array)", holds=target.transfer.holds, x=value, array=array):
                return False
            dtype = target.transfer.dtype_source(array.dtype)
            reports = {"dtype": f"x.dtype == {dtype}", "shape": f"tuple(x.shape) == {array.shape}"}
            for attribute, report in reports.items():
                if api != attribute and not target.ask(report, x=value):
                    raise Blocked(attribute, "is wrong for a new array")
        return True

    def recycle_inputs(self) -> None:
        """Offer the inputs to later cases. Only for inputs that were read back unaltered."""
        # One with a large input is not remembered, which would keep that alive.
        user = self.program if len(self.cached) == len(self.program.inputs) else None
        for cached in self.cached:
            self.target.input_cache.keep(cached, user)
