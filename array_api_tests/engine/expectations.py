"""What a result must be like. Each expectation judges an outcome, and writes the same test as source."""

import math
import textwrap
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..cases import dtypes as dt
from ..cases.arrays import Data, Shape, dtype_name
from ..errors import LIBRARY_ERRORS, Blocked, Inapplicable, describe, plain, show
from ..target.library import Place
from ..target.outcome import Outcome, Unreadable
from .culprits import Culprits
from .script import Script

_GROSS = 0.01  # a smaller relative error is a near miss


class Fault(str):
    """What is wrong, in words, with its kind and, for a wrong number, the relative error."""

    kind: str
    error: float
    culprits: Culprits | None = None  # of an element-wise result

    def __new__(cls, text: str, kind: str, error: float = math.inf) -> "Fault":
        fault = super().__new__(cls, text)
        fault.kind, fault.error = kind, error
        return fault

    @property
    def sized_kind(self) -> str:
        near = 0 < self.error < _GROSS
        return f"near miss of about 1e{round(math.log10(self.error))}" if near else self.kind


def as_fault(text: str, kind: str) -> Fault:
    return text if isinstance(text, Fault) else Fault(text, kind)


def _relative_errors(got: Data, want: Data) -> Data:
    got, want = (x.astype("float64") if dtype_name(x) in dt.HALF_PRECISION else x for x in (got, want))
    return np.asarray(
        abs(got - want) / abs(want) if want.dtype.kind in "fc" else np.full(got.shape, math.inf)
    )


def are_gross(got: Data, want: Data) -> Data:
    """Which of these wrong elements are no near miss."""
    errors = _relative_errors(got, want)
    return np.asarray(~((errors > 0) & (errors < _GROSS)))


def wrong_values(text: str, got: Data, want: Data) -> Fault:
    """The fault for these wrong elements."""
    return Fault(text, "wrong value", float(_relative_errors(got, want).max()))


def raising(error: BaseException) -> str:
    """The kind of fault that an exception is."""
    return f"raises {plain(type(error).__name__)}"


class Expectation:
    """`fault` may raise `Inapplicable` or `Blocked`. `of` names the part of the outcome that is judged."""

    kind: str = "wrong result"  # of its faults, unless they say otherwise
    judges_errors: bool = False  # if false, an exception from the call is a fault
    writes: bool = False  # it alters the arrays, so it is judged last

    def __copy__(self) -> Self:
        """With copies of those that it is made of, since each remembers what it last found wrong."""
        twin = object.__new__(type(self))
        for name, value in vars(self).items():
            if isinstance(value, list | tuple) and value and isinstance(value[0], Expectation):
                value = [*map(copy, value)]
            vars(twin)[name] = copy(value) if isinstance(value, Expectation) else value
        return twin

    def fault(self, outcome: Outcome) -> str | None:
        """What is wrong, or None."""
        raise NotImplementedError

    def judged(self, outcome: Outcome, unreadable: str = "wrong result") -> Fault | None:
        """The fault with its kind. A result that cannot be read is one of the kind `unreadable`."""
        try:
            fault = self.fault(outcome)
        except Unreadable as error:
            return Fault(str(error), unreadable)
        return as_fault(fault, self.kind) if fault else None

    def assertion(self, script: Script) -> str:
        """Source that raises if and only if there is a fault."""
        raise NotImplementedError

    def body(self, script: Script) -> str:
        return f"{script.outcome.program.source}\n{self.assertion(script)}"

    def dtypes_needed(self) -> Sequence[str]:
        """A case is left out on a device that lacks any of these."""
        return ()

    @property
    def rank(self) -> int:
        """The most axes that the result is expected to have, as far as is known."""
        return 0


class AllOf(Expectation):
    def __init__(self, *parts: Expectation) -> None:
        self.parts = sorted(parts, key=lambda part: part.writes)
        self.writes = any(part.writes for part in parts)
        self._failed: Sequence[Expectation] = parts

    def fault(self, outcome: Outcome) -> str | None:
        for part in self.parts:
            self._failed = [part]
            if fault := part.fault(outcome):
                return as_fault(fault, part.kind)
        return None

    def assertion(self, script: Script) -> str:
        return "\n".join(part.assertion(script) for part in self._failed)

    def dtypes_needed(self) -> Sequence[str]:
        return [dtype for part in self.parts for dtype in part.dtypes_needed()]

    @property
    def rank(self) -> int:
        return max((part.rank for part in self.parts), default=0)


@dataclass
class HasDtype(Expectation):
    dtype: str | tuple[str, ...]  # a tuple lists alternatives
    of: str = "out"
    kind = "wrong dtype"

    @property
    def allowed(self) -> tuple[str, ...]:
        return (self.dtype,) if isinstance(self.dtype, str) else self.dtype

    def fault(self, outcome: Outcome) -> str | None:
        got = outcome.target.dtype_name(
            outcome.guarded(f"{self.of}.dtype", getattr, outcome.array(self.of), "dtype"), self.allowed[0]
        )
        return None if got in self.allowed else f"{self.of} has dtype {got}, not {' or '.join(self.allowed)}"

    def assertion(self, script: Script) -> str:
        present = [name for name in self.allowed if script.outcome.target.knows(name)]
        return f"assert {' or '.join(f'{self.of}.dtype == xp.{name}' for name in present)}, {self.of}.dtype"

    def dtypes_needed(self) -> Sequence[str]:
        return self.allowed if len(self.allowed) == 1 else ()


@dataclass
class HasShape(Expectation):
    shape: Shape
    of: str = "out"
    kind = "wrong shape"

    def fault(self, outcome: Outcome) -> str | None:
        got = self._declared(outcome)
        got = outcome.host(self.of).shape if got is None else got
        return None if got == tuple(self.shape) else f"{self.of} has shape {show(got)}, not {self.shape}"

    @property
    def rank(self) -> int:
        return len(self.shape)

    def _declared(self, outcome: Outcome) -> Shape | None:
        """None if a side is unknown until the array is computed."""
        shape = outcome.guarded(f"{self.of}.shape", lambda x: tuple(x.shape), outcome.array(self.of))
        return None if any(side is None or side != side for side in shape) else shape

    def assertion(self, script: Script) -> str:
        try:
            array = script.host(self.of) if self._declared(script.outcome) is None else self.of
        except Unreadable:
            array = self.of
        return f"assert tuple({array}.shape) == {tuple(self.shape)}, {array}.shape"


class Obeys(Expectation):
    """A rule for answers that are not unique: `rule(*parts, **values)` returns what is wrong, or None.

    The reproducer carries `rule`, so it may use only `np`, `math`, its own imports and other such
    functions. The parts reach it as NumPy arrays, or with `raw` as the library's own objects.
    """

    def __init__(
        self,
        rule: Callable[..., str | None],
        of: str | Sequence[str] = "out",
        raw: bool = False,
        **values: Any,
    ) -> None:
        self.rule, self.raw, self.values = rule, raw, values
        self.parts = [of] if isinstance(of, str) else list(of)

    def fault(self, outcome: Outcome) -> str | None:
        parts = [outcome.value(part) if self.raw else outcome.host(part) for part in self.parts]
        try:
            with outcome.on_device():
                fault = self.rule(*parts, **self.values)
        except LIBRARY_ERRORS as error:
            return f"the result cannot be used as the standard describes: {describe(error)}"
        return plain(fault) if fault else None

    def assertion(self, script: Script) -> str:
        arguments = [part if self.raw else script.host(part) for part in self.parts]
        arguments += [f"{name}={script.literal(value)}" for name, value in self.values.items()]
        return f"fault = {script.use(self.rule)}({', '.join(arguments)})\nassert not fault, fault"


@dataclass
class Holds(Expectation):
    """A Python condition on the library's own objects, such as "out is x". It must not judge values."""

    condition: str
    shown: str = "out"  # what to report when it is false

    def fault(self, outcome: Outcome) -> str | None:
        if outcome.value(f"bool({self.condition})"):
            return None
        return f"{self.shown} is {show(outcome.value(self.shown))}, which does not meet: {self.condition}"

    def assertion(self, script: Script) -> str:
        return f"assert {self.condition}"


@dataclass
class OnDevice(Expectation):
    """Every array of the result is on `place`, or on the device of the input that it names."""

    place: Place | str
    kind = "wrong device"

    def _device(self) -> str | None:
        return f"{self.place}.device" if isinstance(self.place, str) else self.place.reported

    def fault(self, outcome: Outcome) -> str | None:
        if self._device() is None or outcome.place.reported is None:
            raise Blocked("device", "is missing or does not tell where an array is")
        if outcome.spans_devices:
            raise Inapplicable("an input is spread over several devices")
        parts = list(outcome.arrays())
        if not parts:
            raise Inapplicable("the result holds no array")
        for part in parts:
            if not outcome.value(f"bool({part}.device == {self._device()})"):
                got, want = outcome.value(f"{part}.device"), outcome.value(f"{self._device()}")
                return f"{part} is on {show(got)}, not on {show(want)}"
        return None

    def assertion(self, script: Script) -> str:
        parts = list(script.outcome.arrays()) or ["out"]
        return "\n".join(f"assert {part}.device == {self._device()}, {part}.device" for part in parts)


class Raises(Expectation):
    """The call raises one of these built-in exceptions (by default, any), or else meets `unless`.

    The error makes the clause hold. Where a refusal is only allowed, and shows nothing, use `IfAccepted`.
    """

    judges_errors = True
    kind = "no error"

    def __init__(self, *errors: type[Exception], unless: Expectation | None = None) -> None:
        self.errors, self.unless = errors or (Exception,), unless
        self.writes = unless is not None and unless.writes
        self.names = [error.__name__ for error in self.errors]

    def fault(self, outcome: Outcome) -> str | None:
        wanted = " or ".join(self.names) if self.errors != (Exception,) else "an exception"
        if isinstance(outcome.error, self.errors):
            self.refused(outcome.error)
            return None
        if outcome.error is not None:
            text = f"raised {describe(outcome.error)}; the error due is {wanted}"
            return Fault(text, raising(outcome.error))
        try:
            if self.unless:
                fault = self.unless.fault(outcome)
                return fault and f"{fault}, and the call did not raise {wanted}"
            for part in outcome.arrays():
                outcome.host(part)
        except Unreadable as error:
            if self.unless and not isinstance(error.__cause__, self.errors):
                raise
            # A lazy library can only raise when the result is computed.
            self.refused(error.__cause__ or error)
            return None
        return f"returned {show(outcome.value())} and did not raise {wanted}"

    def refused(self, error: BaseException) -> None:
        """Called with an error that is allowed."""

    def body(self, script: Script) -> str:
        steps = [script.outcome.program.source]
        if not self.unless:
            steps += [script.host(part) for part in script.outcome.arrays()]
        otherwise = self.unless.assertion(script) if self.unless else "raise SystemExit('nothing was raised')"
        caught = self.names[0] if len(self.names) == 1 else f"({', '.join(self.names)})"
        attempt, otherwise = (textwrap.indent(text, "    ") for text in ("\n".join(steps), otherwise))
        return f"try:\n{attempt}\nexcept {caught}:\n    pass\nelse:\n{otherwise}"


class IfAccepted(Raises):
    """The call raises one of `errors` (by default, any), and is then not judged, or else meets `then`."""

    def __init__(self, then: Expectation, *errors: type[Exception]) -> None:
        super().__init__(*errors, unless=then)

    def refused(self, error: BaseException) -> None:
        raise Inapplicable(f"the library declines with {describe(error)}")


class MayDecline(IfAccepted):
    """The same, but the library has to decline at once, and not when the result is read."""

    def __init__(self, error: type[Exception], otherwise: Expectation) -> None:
        super().__init__(otherwise, error)
        self.otherwise = otherwise

    def fault(self, outcome: Outcome) -> str | None:
        fault = super().fault(outcome) if outcome.error is not None else self.otherwise.fault(outcome)
        return fault and as_fault(fault, self.otherwise.kind)
