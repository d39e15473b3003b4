"""Expectations of a result's dtype, shape and device, of errors, and of rules that a check writes.

An expectation is pure: whatever a reproducer has to know of a fault is in the `Fault` that it returns.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ..errors import LIBRARY_ERRORS, Blocked, Inapplicable, describe, plain, show
from ..inputs.arrays import Shape
from ..programs.calls import Call
from ..programs.program import indented
from ..results.kinds import OF_TYPE, WRONG_DTYPE, WRONG_RESULT
from ..target.library import Device
from ..target.outcome import Outcome, Unreadable
from .faults import Assertion, Fault, raised, unreadable
from .script import Script

HOST = "host"  # as a part of an outcome: the function that reads an array's values


class Expectation:
    """`fault` may raise `Inapplicable`, `Blocked` or `Unreadable`. `of` names a part of the outcome."""

    kind: str = WRONG_RESULT  # of its faults, unless they say otherwise
    judges_errors: bool = False  # if false, an exception from the call is a fault
    writes: bool = False  # it alters the arrays, so it is judged last
    dtypes_needed: Sequence[str] = ()  # a case is left out on a device that lacks any of these

    def fault(self, outcome: Outcome) -> Fault | None:
        raise NotImplementedError

    def assertion(self, script: Script) -> str:
        """Source that raises if and only if there is a fault."""
        raise NotImplementedError

    def failing(self, text: str, difference: str = "") -> Fault:
        return Fault(text, self.kind, self.assertion, difference=difference)

    def judged(self, outcome: Outcome, kind: str = WRONG_RESULT) -> Fault | None:
        """As `fault`, but a result that cannot be read is a fault of this kind."""
        try:
            return self.fault(outcome)
        except Unreadable as problem:
            fault = unreadable(problem, kind)
            error = problem.__context__ if problem.__suppress_context__ else None
            return replace(fault, assertion=fault.assertion or self.assertion, error=error)

    def body(self, script: Script, assertion: Assertion) -> str:
        """The lines of a reproducer that make the call and judge it."""
        return f"{script.outcome.program.source}\n{assertion(script)}".rstrip()

    @property
    def rank(self) -> int:
        """The most axes that the result is expected to have, as far as is known."""
        return 0


class AllOf(Expectation):
    def __init__(self, *parts: Expectation) -> None:
        self.parts: Sequence[Expectation] = parts
        for part in parts:
            self.writes |= part.writes
            if part.dtypes_needed:
                self.dtypes_needed = (*self.dtypes_needed, *part.dtypes_needed)
        if self.writes:
            self.parts = sorted(parts, key=lambda part: part.writes)

    def fault(self, outcome: Outcome) -> Fault | None:
        for part in self.parts:
            if fault := part.fault(outcome):
                return fault
        return None

    def assertion(self, script: Script) -> str:
        return "\n".join(part.assertion(script) for part in self.parts)

    @property
    def rank(self) -> int:
        return max((part.rank for part in self.parts), default=0)


class HasDtype(Expectation):
    """A tuple lists alternatives."""

    kind = WRONG_DTYPE

    def __init__(self, dtype: str | tuple[str, ...], of: str = "out") -> None:
        self.allowed, self.of = (dtype,) if isinstance(dtype, str) else dtype, of
        self.dtypes_needed = self.allowed if len(self.allowed) == 1 else ()

    def fault(self, outcome: Outcome) -> Fault | None:
        got = outcome.target.dtype_name(outcome.attribute(self.of, "dtype"), self.allowed[0])
        if got in self.allowed:
            return None
        fault = self.failing(f"{self.of} has dtype {got}, not {' or '.join(self.allowed)}")
        return replace(fault, got_dtype=got)

    def assertion(self, script: Script) -> str:
        present = [name for name in self.allowed if script.outcome.target.knows(name)]
        return f"assert {' or '.join(f'{self.of}.dtype == xp.{name}' for name in present)}, {self.of}.dtype"


def _is_known(shape: Shape) -> bool:
    """A lazy library may not know a side until the array is computed."""
    return not any(side is None or side != side for side in shape)


@dataclass
class HasShape(Expectation):
    shape: Shape
    of: str = "out"
    kind = "wrong shape"

    def fault(self, outcome: Outcome) -> Fault | None:
        got, want = outcome.attribute(self.of, "shape"), tuple(self.shape)
        if got != want and not _is_known(got):
            got = outcome.host(self.of).shape
        return None if got == want else self.failing(f"{self.of} has shape {show(got)}, not {self.shape}")

    @property
    def rank(self) -> int:
        return len(self.shape)

    def assertion(self, script: Script) -> str:
        try:
            array = self.of if _is_known(script.outcome.attribute(self.of, "shape")) else script.host(self.of)
        except Unreadable:
            array = self.of
        return f"assert tuple({array}.shape) == {tuple(self.shape)}, {array}.shape"


class Obeys(Expectation):
    """A rule for answers that are not unique: `rule(*parts, **values)` returns what is wrong, or None.

    The reproducer carries `rule`, so it may use only `np`, `math`, its own imports and other such
    functions. The parts reach it as NumPy arrays, or with `raw` as the library's own objects.
    """

    difference = ""  # of its faults

    def __init__(
        self,
        rule: Callable[..., str | None],
        of: str | Sequence[str] = "out",
        raw: bool = False,
        **values: Any,
    ) -> None:
        self.rule, self.raw, self.values = rule, raw, values
        self.parts = [of] if isinstance(of, str) else list(of)

    def arguments(self, outcome: Outcome) -> list[Any]:
        if not self.raw:
            return [outcome.host(part) for part in self.parts]
        return [outcome.read if part == HOST else outcome.value(part) for part in self.parts]

    def fault(self, outcome: Outcome) -> Fault | None:
        arguments = self.arguments(outcome)
        try:
            text = self.rule(*arguments, **self.values)
        except LIBRARY_ERRORS as error:
            text = f"the result cannot be used as the standard describes: {describe(error)}"
            difference = OF_TYPE if isinstance(error, AttributeError) else ""
            return replace(self.failing(text, difference), error=error)
        return self.failing(plain(text), self.difference) if text else None

    def assertion(self, script: Script) -> str:
        arguments = [script.reader() if p == HOST else p if self.raw else script.host(p) for p in self.parts]
        # A NumPy scalar would be written as a Python one, which has none of its attributes.
        values = {n: np.asarray(v) if isinstance(v, np.generic) else v for n, v in self.values.items()}
        arguments += [f"{name}={script.literal(value)}" for name, value in values.items()]
        return f"fault = {script.use(self.rule)}({', '.join(arguments)})\nassert not fault, fault"


@dataclass
class Holds(Expectation):
    """A Python condition on the library's own objects, such as "out is x". It must not judge values."""

    condition: str
    shown: str = "out"  # what to report when it is false
    due: str = ""  # what that should be, in words, if the condition is hard to read
    difference = ""

    def fault(self, outcome: Outcome) -> Fault | None:
        if outcome.value(f"bool({self.condition})"):
            return None
        due = f", not {self.due}" if self.due else f"; expected: {self.condition}"
        return self.failing(f"{self.shown} is {show(outcome.value(self.shown))}{due}", self.difference)

    def assertion(self, script: Script) -> str:
        return f"assert {self.condition}"


class HasType(Holds):
    """A condition on what kind of object the result is."""

    difference = OF_TYPE


@dataclass
class OnDevice(Expectation):
    """Every array of the result is on a device, or on that of the input with this name."""

    place: Device | str
    kind = "wrong device"

    @property
    def _wanted(self) -> str | None:
        return f"{self.place}.device" if isinstance(self.place, str) else self.place.reported

    def fault(self, outcome: Outcome) -> Fault | None:
        if self._wanted is None or outcome.device.reported is None:
            raise Blocked("device", "is missing or does not tell where an array is")
        if outcome.spans_devices:
            raise Inapplicable("an input is spread over several devices")
        parts = list(outcome.arrays())
        if not parts:
            raise Inapplicable("the result holds no array")
        for part in parts:
            if not outcome.value(f"bool({part}.device == {self._wanted})"):
                got, want = outcome.value(f"{part}.device"), outcome.value(self._wanted)
                return self.failing(f"{part} is on {show(got)}, not on {show(want)}")
        return None

    def assertion(self, script: Script) -> str:
        parts = list(script.outcome.arrays()) or ["out"]
        return "\n".join(f"assert {part}.device == {self._wanted}, {part}.device" for part in parts)


def _package(kind: type) -> str:
    return str(kind.__module__).partition(".")[0]


def _packages(outcome: Outcome) -> tuple[str, str]:
    namespace = str(getattr(outcome.target.xp, "__name__", ""))
    return _package(outcome.target.transfer.array_type), namespace.partition(".")[0]


class IsOwn(Expectation):
    """Each array of the result is of the library's type, or of another type from the package of that."""

    kind = "foreign array"

    def fault(self, outcome: Outcome) -> Fault | None:
        own = outcome.target.transfer.array_type
        for part in outcome.arrays() if type(outcome.scope.get("out")) is not own else ():
            kind = type(outcome.value(part))
            if not issubclass(kind, own) and _package(kind) not in _packages(outcome):
                shown = partial(self._showing, part, _package(kind))
                return Fault(f"{part} is a {show(kind)}", self.kind, shown, difference=OF_TYPE)
        return None

    def _showing(self, part: str, package: str, script: Script) -> str:
        return f"assert type({part}).__module__.partition('.')[0] != {package!r}, type({part})"

    def assertion(self, script: Script) -> str:
        return ""


def arrives_on(device: Device, *values: Expectation) -> AllOf:
    """The result is there, if the library tells, and has these values, if the device holds any."""
    parts: list[Expectation] = [OnDevice(device)] if device.reported else []
    return AllOf(*parts, *values) if device.holds_data else AllOf(*parts)


class Raises(Expectation):
    """The call raises one of these built-in exceptions (by default, any), or else meets `unless`.

    The error makes the clause hold. Where a refusal is only allowed, and shows nothing, use `IfAccepted`.
    A library that disclaims the capability has to take the `valid` call, for its error to mean anything.
    """

    judges_errors = True
    kind = "no error"

    def __init__(
        self, *errors: type[Exception], unless: Expectation | None = None, valid: Call | None = None
    ) -> None:
        self.errors, self.unless, self.valid = errors or (Exception,), unless, valid
        self.writes = unless is not None and unless.writes

    @property
    def _due(self) -> str:
        return "an exception" if self.errors == (Exception,) else " or ".join(e.__name__ for e in self.errors)

    @property
    def _remark(self) -> str:
        return f", and the call did not raise {self._due}"

    def fault(self, outcome: Outcome) -> Fault | None:
        if outcome.error is None:
            return self.without_error(outcome)
        if not isinstance(outcome.error, self.errors):
            return raised(outcome.error, f"; the error due is {self._due}")
        self.refused(outcome.error)
        return None

    def without_error(self, outcome: Outcome) -> Fault | None:
        try:
            if self.unless:
                fault = self.unless.fault(outcome)
                return fault and fault.noting(self._remark, self.kind)
            for part in outcome.arrays():
                outcome.host(part)
        except Unreadable as error:
            if self.unless and not isinstance(error.__cause__, self.errors):
                raise
            # A lazy library can only raise when the result is computed.
            self.refused(error.__cause__ or error)
            return None
        return self.failing(f"returned {show(outcome.value())} and did not raise {self._due}")

    def refused(self, error: BaseException) -> None:
        """Called with an error that is allowed."""

    def assertion(self, script: Script) -> str:
        return self.unless.assertion(script) if self.unless else "raise SystemExit('nothing was raised')"

    def body(self, script: Script, assertion: Assertion) -> str:
        steps, names = [script.outcome.program.source], [error.__name__ for error in self.errors]
        if not self.unless:
            steps += [script.host(part) for part in script.outcome.arrays()]
        attempt, caught = "\n".join(steps), names[0] if len(names) == 1 else f"({', '.join(names)})"
        otherwise = indented(assertion(script) or "pass")
        return f"try:\n{indented(attempt)}\nexcept {caught}:\n    pass\nelse:\n{otherwise}"


class IfAccepted(Raises):
    """The call raises one of `errors` (by default, any), and is then not judged, or else meets `then`."""

    def __init__(self, then: Expectation, *errors: type[Exception]) -> None:
        super().__init__(*errors, unless=then)

    @property
    def _remark(self) -> str:
        return ""  # no error was due

    def refused(self, error: BaseException) -> None:
        raise Inapplicable(f"the library declines with {describe(error)}")


class MayDecline(IfAccepted):
    """The same, but the library has to decline at once, and not when the result is read."""

    def __init__(self, error: type[Exception], otherwise: Expectation) -> None:
        super().__init__(otherwise, error)
        self.otherwise = otherwise

    def without_error(self, outcome: Outcome) -> Fault | None:
        return self.otherwise.fault(outcome)
