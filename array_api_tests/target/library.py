"""A library under test: its devices, dtypes, defaults and capabilities, as it reports and shows them."""

import math
import operator
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ..cases.arrays import Array, Shape
from ..cases.calls import Code, namespace_path
from ..cases.data import positions
from ..cases.dtypes import DEFAULTS, HALF_PRECISION, STANDARD
from ..errors import LIBRARY_ERRORS, Blocked, Inapplicable, plain, show, unknown
from ..spec import Api
from . import routes
from .layouts import IMPOSSIBLE, fitting, probe_layouts
from .loading import Namespace
from .spares import Spares
from .state import IN_LIBRARY
from .transfer import Placed, Transfer, compiled

DTYPES = STANDARD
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
class Place:
    """A device, with what was found to work there."""

    label: str
    source: str | None  # None: no `device=` is passed, and the library chooses
    dtypes: list[str] = field(default_factory=list)
    holds_data: bool = True
    reported: str | None = None  # source of what `.device` gives for an array here, if that is usable
    defaults: dict[str, str] = field(default_factory=dict)
    layouts: dict[str, str] = field(default_factory=dict)
    ranks: dict[int, bool] = field(default_factory=dict)
    extra_dtypes: list[str] | None = None  # until they are asked for

    @property
    def argument(self) -> Code:
        """The value to pass as `device=`."""
        return Code(self.source or self.reported or "None")


class Target:
    def __init__(self, namespace: Namespace) -> None:
        self.namespace = namespace
        self.xp = namespace.xp
        self.scope: dict[str, Any] = {"xp": self.xp, "np": np, "math": math, "operator": operator}
        self.scope["__name__"] = "__main__"  # as in a reproducer; a class takes its `__module__` from it
        self.transfer = Transfer(namespace.name, self.scope)
        self.adapter, self.spares = self.transfer.adapter, Spares()
        self._families: set[str] = set()
        self.default_place = self._survey(Place("default", None))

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
        return self.ask(f"[{namespace_path(api.name)}]") is not None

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

    def holds_rank(self, rank: int, place: Place) -> bool:
        """Whether an array with so many axes can be made, whatever the library claims."""
        if rank not in place.ranks:
            probe, place.ranks[rank] = Array(positions(self._probe_array(place).dtype, (1,) * rank)), False
            with suppress(Blocked):
                place.ranks[rank] = self.ask("len(x.shape)", x=self.put(probe, place).value) == rank
        return place.ranks[rank]

    def claims(self, capability: str) -> bool:
        """False only if the library says so: one that cannot be asked is held to the whole standard."""
        return self.ask(f"{INFO}.capabilities()[{capability!r}]") is not False

    @cached_property
    def _sample(self) -> Any:
        return self.put(self._probe_array(self.default_place), self.default_place).value

    @cached_property
    def places(self) -> list[Place]:
        """The devices that the library lists, or just the default one."""
        return [place for place in self._listed if place is not self.default_place] or [self.default_place]

    @cached_property
    def _listed(self) -> list[Place]:
        # Asked once: some libraries probe their hardware on every call.
        devices = self.scope["devices"] = self.ask(f"tuple({DEVICES})") or ()
        sources = [f"devices[{index}]" for index in range(len(devices))] or self.adapter.devices
        if len(sources) == 1 and self.default_place.dtypes:
            try:
                self.transfer.put(self._probe_array(self.default_place), sources[0])
            except Blocked:  # `device=` fails clauses of its own, and every array is there without it
                self.transfer.implied_device = sources[0]
        return [
            self.default_place
            if self.ask(source) is None
            else self._survey(
                Place(self.ask(f"plain(str({source}))", plain=plain) or source, source), sources
            )
            for source in sources
        ]

    def others(self, place: Place) -> list[Place]:
        """The listed devices that `.device` can tell from `place`."""
        return [
            other
            for other in self.places
            if other.reported and other.dtypes and self.ask(f"bool({other.reported} != {place.reported})")
        ]

    def find_place(self, wanted: str) -> Place:
        """A device by index, or as `devices()` prints it."""
        listed = self._listed or self.places
        for index, place in enumerate(listed):
            if wanted in (str(index), place.label, show(self.ask(place.source or "None"))):
                return place
        short = [
            place for place in listed if f"'{wanted}'" in place.label or place.label.startswith(f"{wanted}:")
        ]
        if len(short) == 1:
            return short[0]
        raise unknown("device", wanted, [place.label for place in listed])

    def on_device(self, place: Place) -> AbstractContextManager[Any]:
        """Makes it the current device, in a library that has such a thing."""
        use_device = self.adapter.use_device
        return use_device(self.ask(place.source)) if use_device and place.source else nullcontext()

    def keywords_for(self, place: Place) -> dict[str, Code]:
        """What a call with no input array needs to run on `place`. Nothing, if that is made current."""
        return {"device": place.argument} if place.source and not self.adapter.use_device else {}

    def _survey(self, place: Place, listed: Sequence[str] = ()) -> Place:
        device = place.source
        named = self.ask(f"set({INFO}.dtypes(device={device}))") or self.ask(
            f"set({INFO}.dtypes(device={device}, kind=None))"
        )
        named = set(DTYPES) & named if named else None
        for dtype in DTYPES:
            usable = dtype in named if named else self._can_make(dtype, place)
            if usable and self.knows(dtype):
                place.dtypes.append(dtype)
        if not place.dtypes:
            return place
        probe = self._probe_array(place)
        with suppress(Blocked):
            placed = self.transfer.put(probe, device)
            place.holds_data = self.ask("get(x)", get=self.transfer.get, x=placed.value) is not None
            seen = placed.source.format(data=f"np.ones(1, {probe.dtype!r})") + ".device"
            if self.ask(f"bool({seen} == {seen})") and (len(listed) < 2 or self._is_alias(placed, listed)):
                place.reported = seen
            if device is not None:
                self.transfer.put(probe, device, lambda x: bool(x.device == self.ask(device)))
                place.reported = device
        return place

    def _is_alias(self, placed: Placed, listed: Sequence[str]) -> bool:
        """Whether `.device` equals none of the listed devices, but still tells this one from the others."""
        if any(self.ask(f"bool(x.device == {source})", x=placed.value) for source in listed):
            return False
        alike = 0
        for source in listed:
            with suppress(Blocked):
                other = self.transfer.put(Array(placed.data), source).value
                alike += bool(self.ask("bool(x.device == y.device)", x=placed.value, y=other))
        return alike == 1

    def _can_make(self, dtype: str, place: Place) -> bool:
        # NumPy may have no bfloat16, and an adapter's `put` does not cast.
        arrays = [Array(positions("float32", (2,)), cast=dtype)] if dtype in HALF_PRECISION else []
        arrays += [] if dtype == "bfloat16" else [Array(positions(dtype, (2,)))]
        for array in arrays:
            with suppress(Blocked):
                self.transfer.put(array, place.source, lambda x: self.dtype_name(x.dtype) == dtype)
                return True
        return False

    @staticmethod
    def _probe_array(place: Place) -> Array:
        return Array(positions("float32" if "float32" in place.dtypes else place.dtypes[-1], (2, 3)))

    @cached_property
    def half_precision_dtypes(self) -> list[str]:
        return [dtype for dtype in HALF_PRECISION if self._can_make(dtype, self.default_place)]

    def extra_dtypes(self, place: Place) -> list[str]:
        """The dtypes outside the standard of which arrays can be made there."""
        if place.extra_dtypes is None:
            place.extra_dtypes = [d for d in HALF_PRECISION if place.holds_data and self._can_make(d, place)]
        return place.extra_dtypes

    def layouts(self, place: Place) -> dict[str, str]:
        """Whether each layout and representation was seen to arrive there."""
        if not place.layouts:
            with self.on_device(place):
                place.layouts = probe_layouts(self.transfer, place.source, place.dtypes)
        return place.layouts

    def usable_layouts(self, place: Place) -> dict[str, Callable[[Shape], bool]]:
        names = ["plain", *(name for name, word in self.layouts(place).items() if word != IMPOSSIBLE)]
        return {name: fitting(self.transfer, name) for name in names}

    def dtype_name(self, dtype: Any, likely: str | None = None) -> str:
        """The standard's name for a dtype object, or its `repr`."""
        for name in (*([likely] if likely else []), *DTYPES, *HALF_PRECISION):
            with suppress(*LIBRARY_ERRORS):
                if dtype == eval(compiled(self.transfer.dtype_source(name)), self.scope):
                    return name
        return show(dtype)

    def default_dtype(self, kind: str, place: Place) -> str | None:
        """Always one that the standard allows, since inputs are made in it and answers rounded to it."""
        if kind not in place.defaults:
            keyword = f", device={place.source}" if self.keywords_for(place) else ""
            witnesses = [f"{source.format(device=keyword)}.dtype" for source in _DEFAULT_WITNESSES[kind]]
            votes: Counter[str] = Counter()
            allowed = DEFAULTS[kind]
            with self.on_device(place):
                for source in (f"{INFO}.default_dtypes(device={place.source})[{kind!r}]", *witnesses):
                    if max(votes[name] for name in allowed) < 2 and (found := self.ask(f"[{source}]")):
                        votes[self.dtype_name(found[0])] += 1
            chosen = [name for name in votes if name in allowed]
            chosen.sort(key=lambda name: (-votes[name], name in self.transfer.stand_ins))
            if votes and not chosen:  # every witness is wrong, and has to fail against something
                integral = [self.default_dtype("integral", place)] if kind == "indexing" else []
                chosen = [name for name in (*integral, *allowed) if name and name in place.dtypes]
            place.defaults[kind] = chosen[0] if chosen else ""
        return place.defaults[kind] or None

    def put(self, array: Array, place: Place, *, careful: bool = False) -> Placed:
        """Make an array on a device. With `careful`, only by a route that is seen to keep its values."""
        if array.dtype in DTYPES and array.dtype not in place.dtypes:  # it would be refused, or narrowed
            raise Inapplicable(f"{array.dtype} is not available")
        if not (careful or place.source):
            return self.transfer.put(array, None)
        device = self.ask(place.source) if place.source and place.reported == place.source else None

        def accept(value: Any) -> bool:
            if device is not None and not value.device == device:  # noqa: SIM201 - only == is tested
                return False
            return not (careful and place.holds_data) or self.transfer.holds(value, array)

        return self.transfer.put(array, place.source, accept)

    def is_at_home(self, x: Any, place: Place) -> bool:
        """Whether it is an array of this library, and not seen to be on another device."""
        is_away = place.reported and self.ask(f"bool(x.device != {place.reported})", x=x)
        return isinstance(x, self.transfer.array_type) and not is_away

    @cached_property
    def is_mutable(self) -> bool:
        """Whether item assignment alters an array."""
        probe = self._probe_array(self.default_place)
        with suppress(*LIBRARY_ERRORS):
            x = self.put(probe, self.default_place).value
            x[...] = 0
            return not self.transfer.get(x)[0].any()
        return False

    @cached_property
    def address(self) -> Callable[[Any], tuple[int, Any]] | None:
        """A way to find an array in memory that is stable for one array and tells two apart."""
        probe = self._probe_array(self.default_place)
        candidates = [self.adapter.address] if self.adapter.address else routes.ADDRESSES
        for address in candidates if self.adapter.has_buffers else ():
            with suppress(*LIBRARY_ERRORS):
                a, b = (self.put(probe, self.default_place).value for _ in range(2))
                first, again, other = address(a), address(a), address(b)
                if first[0] == again[0] != other[0]:
                    return address
        return None
