"""What is expected of derivatives."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from ..errors import Blocked, Inapplicable, describe
from ..inputs.arrays import Data, dtype_name, kind_of
from ..inputs.dtypes import worked_in
from ..oracle.compare import strays
from ..target.adapters.base import Autodiff
from ..target.outcome import Outcome, Unreadable
from .basic import Expectation, Obeys
from .comparisons import first_wrong
from .faults import Fault, raised, wrong_values
from .script import Script

FORWARD = ("jvp", "jacfwd")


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
    """Raises `Inapplicable` if the library says that it has no such derivative."""
    if (error := outcome.error) is None:
        if any(derivative is None for derivative in outcome.value()):
            raise Inapplicable("the library offers no such derivative")
    elif engine.absent is None or re.search(engine.absent, f"{type(error).__name__}: {error}"):
        raise Inapplicable(f"the library offers no such derivative ({describe(error)})")


def _require_primal(outcome: Outcome) -> None:
    """Raises `Inapplicable` if the call itself fails."""
    if outcome.error is None:
        if isinstance(outcome.value("y"), tuple | list):
            raise Inapplicable("the result is no array even when it is not differentiated")
        return
    try:
        outcome.host("f(*inputs)")
    except Unreadable:
        raise Inapplicable("the call fails even when it is not differentiated") from None


class DerivativesFit(Obeys):
    """A derivative that the library offers can be taken, and has the right dtype and shape.

    A compiled function leaves no `f`, `y` or `inputs` behind. For that, `names` are those of the cotangent
    and the inputs, and the call must be known to work when it is not differentiated.
    """

    judges_errors = True

    def __init__(self, engine: Autodiff, mode: str, names: Sequence[str] = ()) -> None:
        parts = [names[0], f"[{', '.join(names[1:])}]"] if names else ["y", "inputs"]
        super().__init__(derivatives_fit, ["out", *parts], raw=True, mode=mode)
        self.engine, self._has_primal = engine, not names

    def fault(self, outcome: Outcome) -> Fault | None:
        _require_offered(outcome, self.engine)
        if self._has_primal:
            _require_primal(outcome)
        if outcome.error is not None:
            return raised(outcome.error)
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

    def wanting(self, wants: Sequence[tuple[Data, Data]]) -> "DerivativesAre":
        return DerivativesAre(self.engine, wants, self.blocker, self.hermitian)

    def compared(self, outcome: Outcome) -> Iterator[tuple[Data, Data]]:
        """Each derivative, and where it is wrong."""
        _require_offered(outcome, self.engine)
        if outcome.error is not None:
            raise Blocked(self.blocker, "fails because the derivative raises")
        for index, (want, tolerance) in enumerate(self.wants):
            got = _derivative(outcome, index)
            if got.shape != want.shape or kind_of(got) not in ("f", want.dtype.kind):
                raise Blocked(self.blocker, "fails")
            got = got.astype(worked_in(dtype_name(got)), copy=False)
            got = (got + got.conj().swapaxes(-1, -2)) / 2 if self.hermitian else got
            yield got, np.asarray(strays(got, want, tolerance) & (want == want))

    def fault(self, outcome: Outcome) -> Fault | None:
        for index, (got, wrong) in enumerate(self.compared(outcome)):
            want = self.wants[index][0]
            if wrong.any():
                shown = partial(self._showing, index, wrong.reshape(-1).nonzero()[0][:3].tolist())
                return wrong_values(
                    first_wrong(f"out[{index}]", got, want, wrong), got[wrong], want[wrong], shown
                )
        return None

    def assertion(self, script: Script) -> str:
        return self._showing(0, [], script)

    def _showing(self, index: int, places: list[int], script: Script) -> str:
        want, tolerance = (each.flat[places] for each in self.wants[index])
        limits = ", ".join(f"{each:.3g}" for each in tolerance)
        lines = [
            f"got = {script.host(f'out[{index}]')}",
            *(["got = (got + got.conj().swapaxes(-1, -2)) / 2"] if self.hermitian else []),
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

    def fault(self, outcome: Outcome) -> Fault | None:
        if outcome.error is not None or any(derivative is None for derivative in outcome.value()):
            raise Inapplicable("the library does not give this derivative in both modes")
        return super().fault(outcome)
