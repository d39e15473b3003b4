"""Runs a call in the library and holds what came of it."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from typing import Any, Literal

from ..cases.arrays import Array, Data, HostArray
from ..cases.calls import Program
from ..cases.data import positions
from ..cases.layouts import placed
from ..errors import LIBRARY_ERRORS, Blocked, Inapplicable, describe, show
from .library import Place, Target
from .state import IN_CALL, IN_LIBRARY
from .transfer import Placed, Reader, compiled

# Where inputs come from: an earlier case, the usual route, or a route that is seen to keep their values.
Inputs = Literal["spare", "fresh", "verified"]


class Unreadable(Exception):
    """Part of a result is missing, is no array, or raises when it is computed. That is the call's fault."""


def is_array(value: Any) -> bool:
    # The type is asked first, so that a broken property is not run.
    kind = type(value)
    has_shape = hasattr(kind, "shape") or hasattr(value, "shape")
    return has_shape and (hasattr(kind, "dtype") or hasattr(value, "dtype")) and not isinstance(value, type)


class Outcome:
    """Parts of it are named by source, as in a reproducer: "out", "out[0]", "out.values", "x1"."""

    def __init__(self, target: Target, program: Program, place: Place, inputs: Inputs = "fresh") -> None:
        self.target, self.program, self.place = target, program, place
        self.scope = dict(target.scope)
        self.scope.update((function.__name__, function) for function in program.functions)
        self.inputs: dict[str, Placed] = {}
        self.readers: list[Reader] = []
        self.error: BaseException | None = None
        self._host: dict[str, Data] = {}
        self.holds_data, self.has_spare_inputs = place.holds_data, False
        with self.on_device():
            self._make_inputs(inputs)
        self.proceed(program.source)

    def _make_inputs(self, inputs: Inputs) -> None:
        target = self.target
        for name, array in self.program.inputs.items():
            if isinstance(array, HostArray):
                self.scope[name] = placed(array.data, array.offset)
            else:
                where = self.place_of(array)
                spare = target.spares.take(array, where) if inputs == "spare" else None
                self.inputs[name] = spare or target.put(array, where, careful=inputs == "verified")
                self.holds_data &= where.holds_data
                self.has_spare_inputs |= spare is not None
                self.scope[name] = self.inputs[name].value
                if inputs != "spare":  # the program may drop it, and then nothing else must keep it alive
                    made = self.inputs[name]
                    self.inputs[name] = Placed(None, made.data, made.source, made.layout)

    def proceed(self, source: str) -> None:
        """Run more lines on the same arrays. What was read of them is forgotten."""
        self.error, self._host = None, {}
        # A sequence calls other APIs too, and what they set must not reach the later cases of this one.
        is_one_call = source is self.program.source and "\n" not in source
        try:
            with self.on_device(), IN_CALL if is_one_call else IN_LIBRARY:
                exec(compiled(self._respelled(source), "exec"), self.scope)
        except LIBRARY_ERRORS as error:
            self.error = error.with_traceback(None)

    def on_device(self) -> AbstractContextManager[Any]:
        """Whatever is done with a result has the same current device as the call, as in a reproducer."""
        return self.target.on_device(self.place)

    def _respelled(self, source: str) -> str:
        return self.target.transfer.respelled(source, self.program.api)

    @property
    def spans_devices(self) -> bool:
        known = self.target.adapter.representations
        return any(made.layout in known and known[made.layout].spans_devices for made in self.inputs.values())

    def place_of(self, array: Array) -> Place:
        place: Place = array.device or self.place
        return place

    def value(self, part: str = "out") -> Any:
        if part in self.scope:
            return self.scope[part]
        try:
            with self.on_device(), IN_LIBRARY:
                return eval(compiled(self._respelled(part)), self.scope)
        except LIBRARY_ERRORS as error:
            raise Unreadable(f"{part} raised {describe(error)}") from None

    def array(self, part: str = "out") -> Any:
        value = self.value(part)
        if not is_array(value):
            raise Unreadable(f"{part} is not an array but {show(value)}")
        return value

    def arrays(self) -> Iterator[str]:
        """The parts of the result that are arrays."""
        out = self.scope.get("out")
        if isinstance(out, tuple | list):
            yield from (f"out[{index}]" for index, item in enumerate(out) if is_array(item))
        elif is_array(out):
            yield "out"

    def shares_a_start(self, skip: int) -> bool:
        """A cheap sign that a result which was read shares memory with another, or an input after `skip`."""
        inputs = [self.scope.get(name) for name in self.inputs][skip:]
        address = self.target.address or (lambda x: (id(x), x))
        with suppress(*LIBRARY_ERRORS):
            parts = [part for part in self.arrays() if part in self._host and self._host[part].size]
            found = [address(self.value(part)) for part in parts]
            starts = [start for start, _ in found if start]
            is_shared = len(set(starts)) < len(starts)
            return is_shared or (bool(starts) and any(address(x)[0] in starts for x in inputs))
        return False

    def host(self, part: str = "out") -> Data:
        """The values of a part. They may share memory with it."""
        if part not in self._host:
            if not self.holds_data:
                raise Inapplicable("the device holds no data")
            self._host[part] = self.guarded(f"reading {part}", self.read, self.array(part))
        return self._host[part]

    def read(self, value: Any) -> Data:
        data, reader = self.target.transfer.get(value)
        if reader not in self.readers:
            self.readers.append(reader)
        return data

    def guarded(self, doing: str, action: Callable[..., Any], *args: Any) -> Any:
        try:
            with self.on_device():
                return action(*args)
        except LIBRARY_ERRORS as error:
            raise Unreadable(f"{doing} raised {describe(error)}") from error

    def inputs_were_sound(self, api: str) -> bool:
        """Whether fresh inputs, made the same way, hold what they should. Asked only after a failure.

        Raises `Blocked` if they do but misreport their dtype or shape, as results would then too.
        """
        target = self.target
        arrays = [array for array in self.program.inputs.values() if isinstance(array, Array)]
        if not arrays and isinstance(self.scope.get("out"), target.transfer.array_type):
            # A call that takes no array still gives one, whose attributes were read.
            dtypes = [d for d in self.program.dtypes if d in self.place.dtypes] or self.place.dtypes[-1:]
            arrays = [Array(positions(dtype, (2, 3))) for dtype in dtypes]
        for array in arrays if self.holds_data else ():
            value = target.put(array, self.place_of(array)).value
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
        for name, made in self.inputs.items():
            array = self.program.inputs[name]
            assert isinstance(array, Array)
            self.target.spares.keep(array, self.place_of(array), made, self.program)
