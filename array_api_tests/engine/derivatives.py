"""Calls that differentiate another, and what is expected of the derivatives."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..cases.arrays import Array, Data
from ..cases.calls import Call
from ..cases.literals import preview
from ..errors import Blocked, Inapplicable, describe
from ..oracle.compare import strays
from ..target.adapters.base import Autodiff
from ..target.outcome import Outcome, Unreadable
from .expectations import Expectation, Fault, Obeys, raising, wrong_values
from .run import Run
from .script import Script

FORWARD = ("jvp", "jacfwd")


def engine_named(run: Run, name: str) -> Autodiff:
    return next(each for each in run.target.adapter.autodiff if each.name == name)


def derivatives_fit(derivatives: Any, y: Any, inputs: Any, mode: str) -> str | None:
    for derivative, x in zip(derivatives, inputs, strict=False):
        derivative, y = (v if hasattr(v, "dtype") else np.asarray(v) for v in (derivative, y))
        like, whose = (y, "output") if mode in ("jvp", "jacfwd") else (x, "input")
        shape = (*y.shape, *x.shape) if mode.startswith("jac") else tuple(like.shape)
        if derivative.dtype != like.dtype:
            return f"{mode} gives {derivative.dtype}, but the {whose} is {like.dtype}"
        if tuple(derivative.shape) != shape:
            return f"{mode} gives shape {tuple(derivative.shape)}, not {shape}"
    return None


def _require_offered(outcome: Outcome, engine: Autodiff) -> None:
    """Raises `Inapplicable` if the library says that it has no such derivative, or the call itself fails."""
    if (error := outcome.error) is None:
        if any(derivative is None for derivative in outcome.value()):
            raise Inapplicable("the library offers no such derivative")
        if isinstance(outcome.value("y"), tuple | list):
            raise Inapplicable("the result is no array even when it is not differentiated")
        return
    if engine.absent is None or re.search(engine.absent, f"{type(error).__name__}: {error}"):
        raise Inapplicable(f"the library offers no such derivative ({describe(error)})")
    try:
        outcome.host("f(*inputs)")
    except Unreadable:
        raise Inapplicable("the call fails even when it is not differentiated") from None


class DerivativesFit(Obeys):
    """A derivative that the library offers can be taken, and has the right dtype and shape."""

    judges_errors = True

    def __init__(self, engine: Autodiff, mode: str) -> None:
        super().__init__(derivatives_fit, ["out", "y", "inputs"], raw=True, mode=mode)
        self.engine = engine

    def fault(self, outcome: Outcome) -> str | None:
        _require_offered(outcome, self.engine)
        if outcome.error is not None:
            return Fault(f"raised {describe(outcome.error)}", raising(outcome.error))
        return super().fault(outcome)


def _derivative(outcome: Outcome, index: int) -> Data:
    value = outcome.value(f"out[{index}]")
    return np.asarray(value) if isinstance(value, float | complex) else outcome.host(f"out[{index}]")


class DerivativesAre(Expectation):
    """Each derivative is within a tolerance of its `want`, where that is not NaN.

    One that raises, or is no array of the right kind and shape, is the fault of the clause `blocker`.
    With `hermitian`, only the Hermitian part counts: how it is shared between the triangles is open.
    """

    judges_errors = True

    def __init__(
        self, engine: Autodiff, wants: Sequence[tuple[Data, Data]], blocker: str, hermitian: bool = False
    ) -> None:
        self.engine, self.wants, self.blocker, self.hermitian = engine, wants, blocker, hermitian
        self._wrong: tuple[int, list[int]] = 0, []

    def fault(self, outcome: Outcome) -> str | None:
        _require_offered(outcome, self.engine)
        if outcome.error is not None:
            raise Blocked(self.blocker, "fails because the derivative raises")
        for index, (want, tolerance) in enumerate(self.wants):
            got = _derivative(outcome, index)
            if got.shape != want.shape or got.dtype.kind not in ("f", want.dtype.kind):
                raise Blocked(self.blocker, "fails")
            got = (got + got.conj().swapaxes(-1, -2)) / 2 if self.hermitian else got
            wrong = np.asarray(strays(got, want, tolerance) & (want == want))
            if wrong.any():
                self._wrong = index, wrong.reshape(-1).nonzero()[0][:3].tolist()
                at = tuple(int(axis[0]) for axis in wrong.nonzero()) if wrong.ndim else ()
                text = f"out[{index}]{list(at) or ''} is {preview(got[at])}, not {preview(want[at])}"
                count = f" ({wrong.sum()} of {wrong.size} elements are wrong)" if wrong.sum() > 1 else ""
                return wrong_values(text + count, got[wrong], want[wrong])
        return None

    def assertion(self, script: Script) -> str:
        index, places = self._wrong
        want, tolerance = (each.flat[places] for each in self.wants[index])
        limits = ", ".join(f"{each:.3g}" for each in tolerance)
        lines = [
            f"got = {script.host(f'out[{index}]')}",
            *["got = (got + got.conj().swapaxes(-1, -2)) / 2"] * self.hermitian,
            f"got, want = got.flat[{places}], {script.literal(want)}",
            f"assert (abs(got - want) <= [{limits}]).all(), got",
        ]
        return "\n".join(lines)


def adjoint_identity(*arrays: Any, conjugates: bool, tolerance: float) -> str | None:
    """Given pairs of a seed and a derivative: first the cotangent with the tangent of the result."""
    terms = [(a.conj() if conjugates else a) * b for a, b in zip(arrays[::2], arrays[1::2], strict=True)]
    forward, *reverse = (each.sum().real for each in terms)
    if abs(forward - sum(reverse)) <= tolerance * sum(abs(each).sum() for each in terms):
        return None
    return (
        f"<cotangent, jvp(tangents)> is {forward:.9g}, but <vjp(cotangent), tangents> is {sum(reverse):.9g}"
    )


class ModesAgree(Obeys):
    """The two modes are each other's adjoint. For a call of `seeded` with both kinds of seed."""

    judges_errors = True
    kind = "modes disagree"

    def __init__(self, engine: Autodiff, count: int, tolerance: float) -> None:
        pairs = [("cotangent", f"out[{count}]"), *((f"tangents[{i}]", f"out[{i}]") for i in range(count))]
        parts = [part for pair in pairs for part in pair]
        super().__init__(adjoint_identity, parts, conjugates=engine.conjugates, tolerance=tolerance)

    def fault(self, outcome: Outcome) -> str | None:
        if outcome.error is not None or any(derivative is None for derivative in outcome.value()):
            raise Inapplicable("the library does not give this derivative in both modes")
        return super().fault(outcome)


def differentiated(
    run: Run, call: Call, name: str, mode: str, *, compute: bool = False, suffix: str = ""
) -> Call:
    """`call` as a function `f` of its floating arrays. Leaves `inputs`, the output `y` and derivatives."""
    engine = engine_named(run, name)
    way = engine.jacobian if mode == "jacobian" else engine.modes[mode]
    assert way is not None
    lines = [f"f = lambda {{floating}}: {call.form or '{call}'}{suffix}", "inputs = [{floating}]"]
    if engine.abstractly and not compute:
        both = f"lambda *xs: (f(*xs), {way.__name__}(f, *xs))"
        lines += [f"y, derivatives = {engine.abstractly.__name__}({both}, *inputs)", "derivatives"]
        return call.written("\n".join(lines), way, engine.abstractly)
    return call.written("\n".join([*lines, "y = f(*inputs)", f"{way.__name__}(f, *inputs)"]), way)


def seeded(
    engine: Autodiff,
    call: Call,
    inputs: Sequence[Array],
    cotangent: Array | None = None,
    tangents: Sequence[Array] = (),
) -> Call:
    """As `differentiated`, with these seeds. Gives the cotangents of the inputs, and then the tangent."""
    names = ", ".join(f"{{{3 + i}}}" for i in range(len(inputs)))
    lines, ways = [f"f = lambda {names}: {{0}}", f"inputs = [{names}]"], {}
    if cotangent:
        lines.append("cotangent = {1}")
        ways[engine.modes["vjp"]] = "cotangent"
    if tangents:
        lines.append("tangents = {2}")
        ways[engine.modes["jvp"]] = "tangents"
    taken = [f"{way.__name__}(f, *inputs, {seed}={seed})" for way, seed in ways.items()]
    lines += ["y = f(*inputs)", " + ".join(taken)]
    return Call(call.api, call, cotangent, list(tangents), *inputs).written("\n".join(lines), *ways)
