"""The expectations that compare a result with a host array, element by element."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..cases import dtypes as dt
from ..cases.arrays import Data, dtype_name, kind_of
from ..cases.literals import preview
from ..errors import plain
from ..oracle.compare import differs, strays, strays_in_range
from ..target.outcome import Outcome
from .expectations import Expectation, Fault, wrong_values
from .script import Script

_WRITTEN_WHOLE = 64  # of a larger result, a reproducer compares only some wrong elements


class _Compared(Expectation):
    """An element-by-element comparison with a host array."""

    want: Data
    of: str
    where: Data | None
    kind = "wrong value"
    _wrong_at: Sequence[int] = ()

    def at(self, positions: list[int]) -> "_Compared":
        """The same comparison, for only these elements of the flattened result."""
        raise NotImplementedError

    @property
    def rank(self) -> int:
        return self.want.ndim

    def wrong(self, got: Data) -> Data:
        raise NotImplementedError

    def wrong_source(self, script: Script) -> str:
        raise NotImplementedError

    def fault(self, outcome: Outcome) -> str | None:
        got, want = outcome.host(self.of), self.want
        if got.shape != want.shape:
            return Fault(f"{self.of} has shape {got.shape}, not {want.shape}", "wrong shape")
        if got.dtype == want.dtype and got.tobytes() == want.tobytes():
            return None
        if kind_of(got) not in "biufc":
            return f"{self.of} holds values of type {plain(str(got.dtype))}"
        wrong = np.asarray(self.wrong(got) if self.where is None else self.wrong(got) & self.where)
        if not wrong.any():
            return None
        self._wrong_at = wrong.reshape(-1).nonzero()[0][:4].tolist()
        index = tuple(int(axis[0]) for axis in wrong.nonzero()) if wrong.ndim else ()
        count = f" ({wrong.sum()} of {wrong.size} elements are wrong)" if wrong.sum() > 1 else ""
        text = f"{self.of}{list(index) or ''} is {preview(got[index])}, not {preview(want[index])}{count}"
        if want.size <= 6 and self.where is None:
            text = f"{self.of} is {preview(got)}, not {preview(want)}"
        return wrong_values(text, got[wrong], want[wrong])

    def assertion(self, script: Script) -> str:
        if self.want.size > _WRITTEN_WHOLE:
            lines = f"got = {script.host(self.of)}\nassert got.shape == {self.want.shape}, got.shape"
            if positions := list(self._wrong_at):
                part = self.at(positions)
                lines += f"\ngot, want = got.flat[{positions}], {script.literal(part.want)}"
                lines += f"\nassert not {part.wrong_source(script)}.any(), got"
            return lines
        wrong = self.wrong_source(script)
        wrong = wrong if self.where is None else f"({wrong} & {script.literal(self.where)})"
        return (
            f"got, want = {script.host(self.of)}, {script.literal(self.want)}\n"
            f"assert got.shape == want.shape and not {wrong}.any(), got"
        )


@dataclass
class Equals(_Compared):
    """Exact values. NaN equals NaN, subnormals may be flushed, and `where` limits what is compared."""

    want: Data
    of: str = "out"
    where: Data | None = None
    signed_zeros: bool = True

    def __post_init__(self) -> None:
        self.want = np.asarray(self.want)

    def at(self, positions: list[int]) -> _Compared:
        return Equals(self.want.flat[positions], signed_zeros=self.signed_zeros)

    def wrong(self, got: Data) -> Data:
        return np.asarray(differs(got, self.want, self.signed_zeros))

    def wrong_source(self, script: Script) -> str:
        parts = np.array([self.want.real, self.want.imag][: 1 + (self.want.dtype.kind == "c")])
        least = 1e-4 if self.want.dtype == "float16" else 1e-37
        if kind_of(self.want) not in "fc" or (abs(parts) > least).all():
            return "(got != want)"
        return f"{script.use(differs)}(got, want{'' if self.signed_zeros else ', signed_zeros=False'})"


class Unaltered(Equals):
    """An input still has its values, shape and dtype."""

    kind = "altered input"

    def fault(self, outcome: Outcome) -> str | None:
        got = outcome.host(self.of).dtype
        fault = super().fault(outcome) if got == self.want.dtype else f"{self.of} has dtype {plain(str(got))}"
        return fault and f"after the call, {fault}"

    def assertion(self, script: Script) -> str:
        return f"{super().assertion(script)}\nassert got.dtype == {self.want.dtype.name!r}, got.dtype"


@dataclass
class Near(_Compared):
    """Values within an absolute tolerance, one for all elements or one for each."""

    want: Data
    tolerance: float | Data
    of: str = "out"
    where: Data | None = None

    def __post_init__(self) -> None:
        self.want = np.asarray(self.want)
        self._range: tuple[float, ...] = ()

    def at(self, positions: list[int]) -> _Compared:
        part = Near(self.want.flat[positions], (np.zeros(self.want.shape) + self.tolerance).flat[positions])
        part._range = self._range
        return part

    def wrong(self, got: Data) -> Data:
        # Moderate inputs keep results far from the ends of a standard dtype, but not from those of float16.
        if (dtype := dtype_name(got)) in dt.HALF_PRECISION:
            self._range = dt.smallest_normal(dtype), dt.largest(dtype)
            return np.asarray(strays_in_range(got, self.want, self.tolerance, *self._range))
        return np.asarray(strays(got, self.want, self.tolerance))

    def wrong_source(self, script: Script) -> str:
        limits = ", ".join(map(script.literal, (self.tolerance, *self._range)))
        return f"{script.use(strays_in_range if self._range else strays)}(got, want, {limits})"
