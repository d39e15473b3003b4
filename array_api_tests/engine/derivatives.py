"""Cases that differentiate a call, and the rule for the dtypes and shapes of derivatives."""

from typing import Any

import numpy as np

from ..cases.calls import Call
from ..errors import Inapplicable, describe
from ..target.outcome import Outcome
from .expectations import Obeys
from .run import Run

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


class DerivativesFit(Obeys):
    judges_errors = True

    def __init__(self, mode: str) -> None:
        super().__init__(derivatives_fit, ["out", "y", "inputs"], raw=True, mode=mode)

    def fault(self, outcome: Outcome) -> str | None:
        if outcome.error is not None:
            raise Inapplicable(f"the library offers no such derivative ({describe(outcome.error)})")
        if any(derivative is None for derivative in outcome.value()):
            raise Inapplicable("the library offers no such derivative")
        return super().fault(outcome)


def differentiated(
    run: Run, call: Call, name: str, mode: str, *, compute: bool = False, suffix: str = ""
) -> Call:
    """`call` as a function `f` of its floating arrays. Leaves `inputs`, the output `y` and derivatives."""
    engine = next(each for each in run.target.adapter.autodiff if each.name == name)
    way = engine.jacobian if mode == "jacobian" else engine.modes[mode]
    assert way is not None
    lines = [f"f = lambda {{floating}}: {call.form or '{call}'}{suffix}", "inputs = [{floating}]"]
    if engine.abstractly and not compute:
        both = f"lambda *xs: (f(*xs), {way.__name__}(f, *xs))"
        lines += [f"y, derivatives = {engine.abstractly.__name__}({both}, *inputs)", "derivatives"]
        return call.written("\n".join(lines), way, engine.abstractly)
    return call.written("\n".join([*lines, "y = f(*inputs)", f"{way.__name__}(f, *inputs)"]), way)
