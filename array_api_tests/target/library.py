"""A library under test: its devices, dtypes, defaults and capabilities, as it reports and shows them."""

import math
import operator
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..errors import LIBRARY_ERRORS, Blocked, Inapplicable, plain, show, unknown
from ..inputs.arrays import Array, Shape
from ..inputs.data import positions
from ..inputs.dtypes import DEFAULTS, HALF_PRECISION, STANDARD
from ..programs.calls import Code, namespace_path
from ..spec import Api
from . import routes
from .adapters.foreign import named_adapter
from .input_cache import InputCache
from .layouts import IMPOSSIBLE, fitting, probe_layouts
from .loading import Namespace, module_holding
from .state import IN_LIBRARY
from .transfer import MadeInput, Transfer, compiled

DTYPES = STANDARD
_NAMED_DTYPES = (*STANDARD, *HALF_PRECISION)
INFO = "xp.__array_namespace_info__()"
DEVICES = f"{INFO}.devices()"

# Besides the inspection API, two witnesses for each default dtype, so that one broken API is outvoted.
_DEFAULT_WITNESSES = {
    "real floating": ("xp.asarray(1.0{device})", "xp.zeros(1{device})"),
    "complex floating": ("xp.asarray(1j{device})", "xp.full(1, 1j{device})"),
    "integral": ("xp.asarray(1{device})", "xp.arange(1{device})"),
    "indexing": ("xp.argmax(xp.ones(1{device}))", "xp.argmin(xp.ones(1{device}))"),
}


@dataclass(eq=False)
class Device:
    """A device, with what was found to work there."""

    label: str
    source: str | None  # None: no `device=` is passed, and the library chooses
    dtypes: list[str] = field(default_factory=list)
    holds_data: bool = True
    reported: str | None = None  # source of what `.device` gives for an array here, if that is usable
    defaults: dict[str, str] = field(default_factory=dict)
    layouts: dict[str, str] = field(default_factory=dict)
    usable_layouts: dict[str, Callable[[Shape], bool]] = field(default_factory=dict)
    ranks: dict[int, bool] = field(default_factory=dict)
    extra_dtypes: list[str] | None = None  # until they are asked for

    @property
    def argument(self) -> Code:
        """The value to pass as `device=`."""
        return Code(self.source or self.reported or "None")


class Target:
    def __init__(self, namespace: Namespace, adapter: str | None = None) -> None:
        """`adapter` is MODULE:FUNCTION. Without it, one is chosen by the type of the library's arrays."""
        self.namespace, self.adapter_source = namespace, adapter
        self.xp = namespace.xp
        self.scope: dict[str, Any] = {"xp": self.xp, "np": np, "math": math, "operator": operator}
        self.scope["__name__"] = "__main__"  # as in a reproducer; a class takes its `__module__` from it
        given = None if adapter is None else named_adapter(adapter, self.xp)
        self.transfer = Transfer(namespace.name, self.scope, given)
        self.adapter, self.input_cache = self.transfer.adapter, InputCache()
        self._families: set[str] = set()
        self.default_device = self._survey(Device("default", None))

    def ask(self, source: str, **names: Any) -> Any:
        """The value of an expression, or None if the library raises."""
        try:
            with IN_LIBRARY:
                return eval(compiled(source), {**self.scope, **names})
        except LIBRARY_ERRORS:
            return None

    @property
    def claimed_version(self) -> str | None:
        claimed = self.ask("xp.__array_api_version__")
        return plain(claimed) if isinstance(claimed, str) else None

    @property
    def array_package(self) -> dict[str, str]:
        """The package that defines the array type and its version, which a wrapper's own does not tell."""
        name = self.transfer.array_type.__module__.partition(".")[0]
        version = self.ask("str(package.__version__)", package=sys.modules.get(name))
        return {plain(name): plain(version)} if version else {}

    def has(self, api: Api) -> bool:
        if api.on_array:
            # Not `hasattr` of the type, which would find the `__or__` that every class has for unions.
            defined = any(api.name in vars(base) for base in type(self._sample).__mro__)
            return defined or bool(self.ask(f"hasattr(x, {api.name!r})", x=self._sample))
        return self.ask(f"[{self.transfer.elsewhere.get(api.name, namespace_path(api.name))}]") is not None

    def find_elsewhere(self, api: str, path: str) -> None:
        """From now on, calls and reproducers spell an API as `path`. The namespace stays as it is."""
        statement = f"import {module_holding(path)}"
        exec(statement, self.scope)
        self.adapter = replace(self.adapter, setup=[*self.adapter.setup, statement])
        self.transfer.elsewhere[api] = path

    def knows(self, dtype: str) -> bool:
        """Whether there is an object for a dtype, under its name or not."""
        return self.ask(f"[{self.transfer.dtype_source(dtype)}]") is not None

    def bound_memory(self, family: str, kept: int) -> None:
        """After every `kept` families of jobs, let the library forget what it has compiled."""
        if self.adapter.release and family not in self._families:
            if len(self._families) >= kept:
                self.adapter.release()
                self._families.clear()
            self._families.add(family)

    @cached_property
    def max_rank(self) -> int | None:
        reported = self.ask(f"{INFO}.capabilities()['max dimensions']")
        return reported if type(reported) is int and reported > 0 else None

    def holds_rank(self, rank: int, device: Device) -> bool:
        """Whether an array with so many axes can be made, whatever the library claims."""
        if rank not in device.ranks:
            probe, device.ranks[rank] = Array(positions(self._probe_array(device).dtype, (1,) * rank)), False
            with suppress(Blocked):
                device.ranks[rank] = self.ask("len(x.shape)", x=self.put(probe, device).value) == rank
        return device.ranks[rank]

    def claims(self, capability: str) -> bool:
        """False only if the library says so: one that cannot be asked is held to the whole standard."""
        return self.ask(f"{INFO}.capabilities()[{capability!r}]") is not False

    @cached_property
    def _sample(self) -> Any:
        return self.put(self._probe_array(self.default_device), self.default_device).value

    @cached_property
    def devices(self) -> list[Device]:
        """The devices that the library lists, or just the default one."""
        return [device for device in self._listed if device is not self.default_device] or [
            self.default_device
        ]

    @cached_property
    def _listed(self) -> list[Device]:
        # Asked once: some libraries probe their hardware on every call.
        listed = self.scope["devices"] = self.ask(f"tuple({DEVICES})") or ()
        sources = [f"devices[{index}]" for index in range(len(listed))] or self.adapter.devices
        if len(sources) == 1 and self.default_device.dtypes:
            try:
                self.transfer.put(self._probe_array(self.default_device), sources[0])
            except Blocked:  # `device=` fails clauses of its own, and every array is there without it
                self.transfer.implied_device = sources[0]
        return [
            self.default_device
            if self.ask(source) is None
            else self._survey(
                Device(self.ask(f"plain(str({source}))", plain=plain) or source, source), sources
            )
            for source in sources
        ]

    def others(self, device: Device) -> list[Device]:
        """The listed devices that `.device` can tell from this one."""
        return [
            other
            for other in self.devices
            if other.reported and other.dtypes and self.ask(f"bool({other.reported} != {device.reported})")
        ]

    def find_device(self, wanted: str) -> Device:
        """A device by index, or as `devices()` prints it."""
        listed = self._listed or self.devices
        for index, device in enumerate(listed):
            if wanted in (str(index), device.label, show(self.ask(device.source or "None"))):
                return device
        short = [
            device
            for device in listed
            if f"'{wanted}'" in device.label or device.label.startswith(f"{wanted}:")
        ]
        if len(short) == 1:
            return short[0]
        raise unknown("device", wanted, [device.label for device in listed])

    def on_device(self, device: Device) -> AbstractContextManager[Any]:
        """Makes it the current device, in a library that has such a thing."""
        use_device = self.adapter.use_device
        return use_device(self.ask(device.source)) if use_device and device.source else nullcontext()

    def keywords_for(self, device: Device) -> dict[str, Code]:
        """What a call with no input array needs to run there. Nothing, if that is made current."""
        return {"device": device.argument} if device.source and not self.adapter.use_device else {}

    def _survey(self, device: Device, listed: Sequence[str] = ()) -> Device:
        where = device.source
        named = self.ask(f"set({INFO}.dtypes(device={where}))") or self.ask(
            f"set({INFO}.dtypes(device={where}, kind=None))"
        )
        named = set(DTYPES) & named if named else None
        for dtype in DTYPES:
            usable = dtype in named if named else self._can_make(dtype, device)
            if usable and self.knows(dtype):
                device.dtypes.append(dtype)
        if not device.dtypes:
            return device
        probe = self._probe_array(device)
        with suppress(Blocked):
            made = self.transfer.put(probe, where)
            device.holds_data = self.ask("get(x)", get=self.transfer.get, x=made.value) is not None
            seen = made.source.format(data=f"np.ones(1, {probe.dtype!r})") + ".device"
            if self.ask(f"bool({seen} == {seen})") and (
                len(listed) < 2 or self._is_alias(probe, made, listed)
            ):
                device.reported = seen
            if where is not None:
                self.transfer.put(probe, where, lambda x: bool(x.device == self.ask(where)))
                device.reported = where
        return device

    def _is_alias(self, probe: Array, made: MadeInput, listed: Sequence[str]) -> bool:
        """Whether `.device` equals none of the listed devices, but still tells this one from the others."""
        if any(self.ask(f"bool(x.device == {source})", x=made.value) for source in listed):
            return False
        alike = 0
        for source in listed:
            with suppress(Blocked):
                other = self.transfer.put(probe, source).value
                alike += bool(self.ask("bool(x.device == y.device)", x=made.value, y=other))
        return alike == 1

    def _can_make(self, dtype: str, device: Device) -> bool:
        # NumPy may have no bfloat16, and an adapter's `put` does not cast.
        arrays = [Array(positions("float32", (2,)), cast=dtype)] if dtype in HALF_PRECISION else []
        arrays += [] if dtype == "bfloat16" else [Array(positions(dtype, (2,)))]
        for array in arrays:
            with suppress(Blocked):
                self.transfer.put(array, device.source, lambda x: self.dtype_name(x.dtype) == dtype)
                return True
        return False

    @staticmethod
    def _probe_array(device: Device) -> Array:
        return Array(positions("float32" if "float32" in device.dtypes else device.dtypes[-1], (2, 3)))

    @cached_property
    def half_precision_dtypes(self) -> list[str]:
        return [dtype for dtype in HALF_PRECISION if self._can_make(dtype, self.default_device)]

    def extra_dtypes(self, device: Device) -> list[str]:
        """The dtypes outside the standard of which arrays can be made there."""
        if device.extra_dtypes is None:
            device.extra_dtypes = [
                d for d in HALF_PRECISION if device.holds_data and self._can_make(d, device)
            ]
        return device.extra_dtypes

    def layouts(self, device: Device) -> dict[str, str]:
        """Whether each layout and representation was seen to arrive there."""
        if not device.layouts:
            with self.on_device(device):
                device.layouts = probe_layouts(self.transfer, device.source, device.dtypes)
        return device.layouts

    def usable_layouts(self, device: Device) -> dict[str, Callable[[Shape], bool]]:
        if not device.usable_layouts:
            names = ["plain", *(name for name, word in self.layouts(device).items() if word != IMPOSSIBLE)]
            device.usable_layouts = {name: fitting(self.transfer, name) for name in names}
        return device.usable_layouts

    def dtype_name(self, dtype: Any, likely: str = "float32") -> str:
        """The standard's name for a dtype object, or its `repr`."""
        for names in ((likely,), self.dtype_objects):
            for name in names:
                try:
                    if dtype == self.dtype_objects[name]:
                        return name
                except LIBRARY_ERRORS:
                    continue
        return show(dtype)

    @cached_property
    def dtype_objects(self) -> dict[str, Any]:
        """By name, those that the library has."""
        found = {name: self.ask(f"[{self.transfer.dtype_source(name)}]") for name in _NAMED_DTYPES}
        return {name: each[0] for name, each in found.items() if each}

    def default_dtype(self, kind: str, device: Device) -> str | None:
        """Always one that the standard allows, since inputs are made in it and answers rounded to it."""
        if kind not in device.defaults:
            keyword = f", device={device.source}" if self.keywords_for(device) else ""
            witnesses = [f"{source.format(device=keyword)}.dtype" for source in _DEFAULT_WITNESSES[kind]]
            votes: Counter[str] = Counter()
            allowed = DEFAULTS[kind]
            with self.on_device(device):
                for source in (f"{INFO}.default_dtypes(device={device.source})[{kind!r}]", *witnesses):
                    if max(votes[name] for name in allowed) < 2 and (found := self.ask(f"[{source}]")):
                        votes[self.dtype_name(found[0])] += 1
            chosen = [name for name in votes if name in allowed]
            chosen.sort(key=lambda name: (-votes[name], name in self.transfer.stand_ins))
            if votes and not chosen:  # every witness is wrong, and has to fail against something
                integral = [self.default_dtype("integral", device)] if kind == "indexing" else []
                chosen = [name for name in (*integral, *allowed) if name and name in device.dtypes]
            device.defaults[kind] = chosen[0] if chosen else ""
        return device.defaults[kind] or None

    def put(self, array: Array, device: Device, *, careful: bool = False) -> MadeInput:
        """Make an array on a device. With `careful`, only by a route that is seen to keep its values."""
        if array.dtype in DTYPES and array.dtype not in device.dtypes:  # it would be refused, or narrowed
            raise Inapplicable(f"{array.dtype} is not available")
        if not (careful or device.source):
            return self.transfer.put(array, None)
        wanted = self.ask(device.source) if device.source and device.reported == device.source else None

        def accept(value: Any) -> bool:
            if wanted is not None and not value.device == wanted:  # noqa: SIM201 - only == is tested
                return False
            return not (careful and device.holds_data) or self.transfer.holds(value, array)

        return self.transfer.put(array, device.source, accept)

    def is_on(self, x: Any, device: Device) -> bool:
        """Whether it is an array of this library, and not seen to be on another device."""
        is_away = device.reported and self.ask(f"bool(x.device != {device.reported})", x=x)
        return isinstance(x, self.transfer.array_type) and not is_away

    @cached_property
    def is_mutable(self) -> bool:
        """Whether item assignment alters an array."""
        probe = self._probe_array(self.default_device)
        with suppress(*LIBRARY_ERRORS):
            x = self.put(probe, self.default_device).value
            x[...] = 0
            return not self.transfer.get(x)[0].any()
        return False

    @cached_property
    def address(self) -> Callable[[Any], tuple[int, Any]] | None:
        """A way to find an array in memory that is stable for one array and tells two apart."""
        probe = self._probe_array(self.default_device)
        candidates = [self.adapter.address] if self.adapter.address else routes.ADDRESSES
        for address in candidates if self.adapter.has_buffers else ():
            with suppress(*LIBRARY_ERRORS):
                a, b = (self.put(probe, self.default_device).value for _ in range(2))
                first, again, other = address(a), address(a), address(b)
                if first[0] == again[0] != other[0]:
                    return address
        return None
