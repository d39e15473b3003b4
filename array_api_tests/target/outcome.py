"""Runs a program in the library and holds what came of it."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from typing import Any, Literal

import numpy as np

from ..errors import LIBRARY_ERRORS, Blocked, Inapplicable, describe, show
from ..inputs.arrays import Array, Data
from ..inputs.data import positions
from ..inputs.layouts import placed
from ..programs.program import Program
from .adapters.base import Representation
from .input_cache import MOST_ELEMENTS, CachedInput
from .library import Device, Target
from .routes import through_buffer
from .state import IN_CALL, IN_LIBRARY
from .transfer import MadeInput, Reader, compiled

# Where inputs come from: an earlier case, the usual route, or a route that is seen to keep their values.
InputSource = Literal["cached", "fresh", "verified"]


class Unreadable(Exception):
    """Part of a result is missing, is no array, or raises when it is computed. That is the call's fault."""

    def __init__(self, text: str, *, is_of_another_type: bool = False, part: str = "") -> None:
        """`part` is the one whose values cannot be read, if that is what is wrong."""
        super().__init__(text)
        self.is_of_another_type, self.part = is_of_another_type, part


def _raising(doing: str, error: BaseException, part: str = "") -> Unreadable:
    text = f"{doing} raised {describe(error)}"
    return Unreadable(text, is_of_another_type=isinstance(error, AttributeError), part=part)


def is_array(value: Any) -> bool:
    # The type is asked first, so that a broken property is not run.
    kind = type(value)
    has_shape = hasattr(kind, "shape") or hasattr(value, "shape")
    return has_shape and (hasattr(kind, "dtype") or hasattr(value, "dtype")) and not isinstance(value, type)


class Outcome:
    """Parts of it are named by source, as in a reproducer: "out", "out[0]", "out.values", "x1"."""

    has_cached_inputs = is_read_together = False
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
        self._make_inputs(inputs)
        self.proceed(program.source)

    def _make_inputs(self, source: InputSource) -> None:
        target = self.target
        for name, array in self.program.inputs.items():
            if not isinstance(array, Array):
                self.scope[name] = placed(array.data, array.offset)
                continue
            device = array.device or self.device
            self.holds_data &= device.holds_data
            if source == "cached" and array.data.size <= MOST_ELEMENTS and not array.cast:
                cached = target.input_cache.pop(key := (array.key, device), None)
                self.has_cached_inputs |= cached is not None
                self.cached.append(cached := cached or CachedInput(key, target.put(array, device)))
                self.scope[name], self.inputs[name] = cached.made.value, cached.made
            else:
                self.scope[name], how, layout = target.put(array, device, careful=source == "verified")
                # The program may drop it, and then nothing else must keep it alive.
                self.inputs[name] = MadeInput(None, how, layout)

    def proceed(self, source: str) -> None:
        """Run more lines on the same arrays. What was read of them is forgotten."""
        self.error = None
        self._host: dict[str, Data] = {}
        # A sequence calls other APIs too, and what they set must not reach the later cases of this one.
        is_one_call = source is self.program.source and "\n" not in source
        try:
            code = compiled(self._respelled(source), "exec")
            with IN_CALL if is_one_call else IN_LIBRARY:
                exec(code, self.scope)
        except LIBRARY_ERRORS as error:
            self.error = error.with_traceback(None)

    def bind(self, name: str, value: Any) -> None:
        """What was read of an earlier array of that name is forgotten."""
        self.scope[name] = value
        self._host.pop(name, None)

    def _respelled(self, source: str) -> str:
        return self.target.transfer.respelled(source, self.program.api)

    @property
    def spans_devices(self) -> bool:
        known: Mapping[Any, Representation] = self.target.adapter.representations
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
            raise _raising(part, error) from None

    def array(self, part: str = "out") -> Any:
        if not is_array(value := self.value(part)):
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
        out, address = self.scope.get("out"), self.target.address or (lambda x: (id(x), x))
        inputs = [self.scope.get(name) for name in self.inputs][skip:]
        if type(out) is np.ndarray and out.base is None:  # it owns its memory
            return "out" in self._host and out.size > 0 and id(out) in map(id, inputs)
        with suppress(*LIBRARY_ERRORS):
            parts = ["out"] if "out" in self._host else [p for p in self.arrays() if p in self._host]
            found = [address(self.value(part)) for part in parts if self._host[part].size]
            starts = [start for start, _ in found if start]
            is_shared = len(set(starts)) < len(starts)
            return is_shared or (bool(starts) and any(address(x)[0] in starts for x in inputs))
        return False

    def host(self, part: str = "out") -> Data:
        """The values of a part. They may share memory with it."""
        if (data := self._host.get(part)) is None:
            if not self.holds_data:
                raise Inapplicable("the device holds no data")
            value = self.scope.get(part)
            if type(value) is not self.target.transfer.array_type:
                value = self.array(part)
            try:
                data = self._host[part] = self.read(value)
            except LIBRARY_ERRORS as error:
                raise _raising(f"reading {part}", error, part) from error
        return data

    def read(self, value: Any) -> Data:
        data, reader = (
            (value, through_buffer) if type(value) is np.ndarray else self.target.transfer.get(value)
        )
        if reader not in self.readers:
            self.readers.append(reader)
        return data

    def attribute(self, part: str, name: str) -> Any:
        """The dtype or the shape of a part."""
        value: Any = self.scope.get(part)
        if type(value) is not self.target.transfer.array_type:
            value = self.array(part)
        try:
            return tuple(value.shape) if name == "shape" else value.dtype
        except LIBRARY_ERRORS as error:
            raise _raising(f"{part}.{name}", error) from error

    def guarded(self, doing: str, action: Callable[..., Any], *args: Any) -> Any:
        try:
            return action(*args)
        except LIBRARY_ERRORS as error:
            raise _raising(doing, error) from error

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
        self.target.input_cache.keep(self.cached, user)


def read_together(outcomes: Collection[Outcome]) -> None:
    """The results, and afterwards the inputs, which computing those may have altered.

    If any of them raises, all are left to be read one by one.
    """
    made = [each for each in outcomes if each.error is None]
    results = [(each, part) for each in made for part in each.arrays()]
    for parts in (results, [(each, name) for each in made for name in each.inputs]) if made else ():
        read = made[0].target.adapter.to_host_together
        assert read
        with suppress(*LIBRARY_ERRORS), IN_LIBRARY:
            own = [(each, part) for each, part in parts if not isinstance(each.value(part), np.ndarray)]
            for (each, part), data in zip(own, read([each.value(part) for each, part in own]), strict=True):
                each._host[part], each.is_read_together = data, True
            continue
        return
