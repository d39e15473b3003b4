"""The expectations that compare a result with a host array, element by element."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ..errors import plain
from ..inputs import dtypes as dt
from ..inputs.arrays import Data, dtype_name, kind_of
from ..inputs.literals import preview
from ..oracle.compare import differs, strays, strays_in_range
from ..programs.program import Inputs
from ..results.kinds import WRONG_VALUE
from ..target.outcome import Outcome
from .basic import Expectation
from .faults import Assertion, Fault, wrong_values
from .script import Script

_WRITTEN_WHOLE = 64  # of a larger result, a reproducer compares only some wrong elements


def first_wrong(name: str, got: Data, want: Data, wrong: Data) -> str:
    index = tuple(int(axis[0]) for axis in wrong.nonzero()) if wrong.ndim else ()
    count = f" ({wrong.sum()} of {wrong.size} elements are wrong)" if wrong.sum() > 1 else ""
    return f"{name}{list(index) or ''} is {preview(got[index])}, not {preview(want[index])}{count}"


class _Compared(Expectation):
    want: Data
    of: str
    where: Data | None
    kind = WRONG_VALUE

    def at(self, positions: list[int]) -> "_Compared":
        """The same comparison, for only these elements of the flattened result."""
        raise NotImplementedError

    def wrong(self, got: Data) -> Data:
        raise NotImplementedError

    def wrong_source(self, script: Script, dtype: str = "") -> str:
        """`dtype` is that of the result, if it is known."""
        raise NotImplementedError

    @property
    def rank(self) -> int:
        return self.want.ndim

    def fault(self, outcome: Outcome) -> Fault | None:
        got, want = outcome.host(self.of), self.want
        if got.shape != want.shape:
            return Fault(f"{self.of} has shape {got.shape}, not {want.shape}", "wrong shape", self.assertion)
        if got.dtype == want.dtype and got.tobytes() == want.tobytes():
            return None
        if kind_of(got) not in "biufc":
            return self.failing(f"{self.of} holds values of type {plain(str(got.dtype))}")
        wrong = np.asarray(self.wrong(got) if self.where is None else self.wrong(got) & self.where)
        if not wrong.any():
            return None
        text = first_wrong(self.of, got, want, wrong)
        if want.size <= 6 and self.where is None:
            text = f"{self.of} is {preview(got)}, not {preview(want)}"
        shown = partial(self._showing, wrong.reshape(-1).nonzero()[0][:4].tolist(), dtype_name(got))
        return wrong_values(text, got[wrong], want[wrong], shown)

    def assertion(self, script: Script) -> str:
        return self._showing([], "", script)

    def _showing(self, positions: list[int], dtype: str, script: Script) -> str:
        if self.want.size > _WRITTEN_WHOLE:
            lines = f"got = {script.host(self.of)}\nassert got.shape == {self.want.shape}, got.shape"
            if positions:
                part = self.at(positions)
                lines += f"\ngot, want = got.flat[{positions}], {script.literal(part.want)}"
                lines += f"\nassert not {part.wrong_source(script, dtype)}.any(), got"
            return lines
        wrong = self.wrong_source(script, dtype)
        wrong = wrong if self.where is None else f"({wrong} & {script.literal(self.where)})"
        return (
            f"got, want = {script.host(self.of)}, {script.literal(self.want)}\n"
            f"assert got.shape == want.shape and not {wrong}.any(), got"
        )


class Equals(_Compared):
    """Exact values. NaN equals NaN, subnormals may be flushed, and `where` limits what is compared."""

    def __init__(
        self, want: Data, of: str = "out", where: Data | None = None, signed_zeros: bool = True
    ) -> None:
        self.want, self.of, self.where, self.signed_zeros = np.asarray(want), of, where, signed_zeros

    def at(self, positions: list[int]) -> _Compared:
        return Equals(self.want.flat[positions], signed_zeros=self.signed_zeros)

    def wrong(self, got: Data) -> Data:
        return np.asarray(differs(got, self.want, self.signed_zeros))

    def wrong_source(self, script: Script, dtype: str = "") -> str:
        parts = np.array([self.want.real, self.want.imag] if self.want.dtype.kind == "c" else [self.want])
        least = 1e-4 if self.want.dtype == "float16" else 1e-37
        if kind_of(self.want) not in "fc" or (abs(parts) > least).all():
            return "(got != want)"
        return f"{script.use(differs)}(got, want{'' if self.signed_zeros else ', signed_zeros=False'})"


def _range_of(dtype: str) -> tuple[float, ...]:
    """Moderate inputs keep results far from the ends of a standard dtype, but not from those of float16."""
    return (dt.smallest_normal(dtype), dt.largest(dtype)) if dtype in dt.HALF_PRECISION else ()


class Near(_Compared):
    """Values within an absolute tolerance, one for all elements or one for each."""

    def __init__(
        self, want: Data, tolerance: float | Data, of: str = "out", where: Data | None = None
    ) -> None:
        self.want, self.tolerance, self.of, self.where = np.asarray(want), tolerance, of, where

    def at(self, positions: list[int]) -> _Compared:
        return Near(self.want.flat[positions], (np.zeros(self.want.shape) + self.tolerance).flat[positions])

    def wrong(self, got: Data) -> Data:
        if limits := _range_of(dtype_name(got)):
            return np.asarray(strays_in_range(got, self.want, self.tolerance, *limits))
        return np.asarray(strays(got, self.want, self.tolerance))

    def wrong_source(self, script: Script, dtype: str = "") -> str:
        limits = ", ".join(map(script.literal, (self.tolerance, *_range_of(dtype))))
        return f"{script.use(strays_in_range if _range_of(dtype) else strays)}(got, want, {limits})"


@dataclass
class Unaltered(Expectation):
    """Inputs still have their values, shapes and dtypes."""

    inputs: Inputs
    kind = "altered input"

    def fault(self, outcome: Outcome) -> Fault | None:
        for name, array in self.inputs.items():
            got, want = outcome.host(name), array.data
            if got.dtype == want.dtype and got.shape == want.shape and got.tobytes() == want.tobytes():
                continue
            fault = Equals(want, name).fault(outcome)
            if got.dtype != want.dtype:
                fault = self.failing(f"{name} has dtype {plain(str(got.dtype))}")
            if fault:
                shown = partial(self._showing, name, fault.assertion if got.dtype == want.dtype else None)
                return Fault(f"after the call, {fault.text}", self.kind, shown, difference=fault.difference)
        return None

    def assertion(self, script: Script) -> str:
        return "\n".join(self._showing(name, None, script) for name in self.inputs)

    def _showing(self, name: str, values: Assertion | None, script: Script) -> str:
        want = self.inputs[name].data
        compared = (values or Equals(want, name).assertion)(script)
        return f"{compared}\nassert got.dtype == {want.dtype.name!r}, got.dtype"
