"""The expectations that compare a result with a host array, element by element."""

import math
from dataclasses import dataclass, replace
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
from .elements import element_assertion
from .faults import Assertion, Fault, wrong_values
from .script import Script


def first_wrong(name: str, got: Data, want: Data, wrong: Data) -> str:
    index = tuple(int(axis[0]) for axis in wrong.nonzero()) if wrong.ndim else ()
    count = f" ({wrong.sum()} of {wrong.size} elements are wrong)" if wrong.sum() > 1 else ""
    return f"{name}{list(index) or ''} is {preview(got[index])}, not {preview(want[index])}{count}"


def _is_cast(got: Data, want: Data) -> bool:
    """To another width. A cast to another kind of number ruins values, which no known dtype may hide."""
    is_of_the_kind = kind_of(got) == kind_of(want) or {kind_of(got), kind_of(want)} == {"i", "u"}
    return got.dtype != want.dtype and is_of_the_kind and not differs(got, want.astype(got.dtype), True).any()


class _Compared(Expectation):
    want: Data
    of: str
    where: Data | None
    kind = WRONG_VALUE

    def wrong(self, got: Data) -> Data:
        raise NotImplementedError

    def element_assertion(self, got: Data, position: int, script: Script) -> str:
        """`got` holds only the wrong element, which is at this position of the flattened result."""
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
        shown = partial(self.element_assertion, got.flat[[first := int(wrong.argmax())]], first)
        fault = wrong_values(text, got[wrong], want[wrong], shown)
        return replace(fault, follows_from_dtype=_is_cast(got[wrong], want[wrong]))

    def assertion(self, script: Script) -> str:
        return f"got = {script.host(self.of)}\nassert got.shape == {self.want.shape}, got.shape"


class Equals(_Compared):
    """Exact values. NaN equals NaN, subnormals may be flushed, and `where` limits what is compared."""

    def __init__(
        self, want: Data, of: str = "out", where: Data | None = None, signed_zeros: bool = True
    ) -> None:
        self.want, self.of, self.where, self.signed_zeros = np.asarray(want), of, where, signed_zeros

    def wrong(self, got: Data) -> Data:
        return np.asarray(differs(got, self.want, self.signed_zeros))

    def element_assertion(self, got: Data, position: int, script: Script) -> str:
        want, at = self.want.flat[[position]], f"item({position})"
        if kind_of(want) == "c":
            part = "real" if differs(got.real, want.real, self.signed_zeros).any() else "imag"
            want, at = getattr(want, part), f"{at}.{part}"
        may_flush = kind_of(want) == "f" and 0 < abs(want.item()) < dt.smallest_normal(dtype_name(want))
        allowed, is_zero = (
            [want.item(), *([0] if may_flush else [])],
            kind_of(want) == "f" and not want.item(),
        )
        return element_assertion(script, self.of, at, allowed, signed=self.signed_zeros and is_zero)


def _range_of(dtype: str) -> tuple[float, ...]:
    """Moderate inputs keep results far from the ends of a standard dtype, but not from those of float16."""
    return (dt.smallest_normal(dtype), dt.largest(dtype)) if dtype in dt.HALF_PRECISION else ()


class Near(_Compared):
    """Values within an absolute tolerance, one for all elements or one for each."""

    def __init__(
        self, want: Data, tolerance: float | Data, of: str = "out", where: Data | None = None
    ) -> None:
        self.want, self.tolerance, self.of, self.where = np.asarray(want), tolerance, of, where

    def wrong(self, got: Data) -> Data:
        if limits := _range_of(dtype_name(got)):
            return np.asarray(strays_in_range(got, self.want, self.tolerance, *limits))
        return np.asarray(strays(got, self.want, self.tolerance))

    def element_assertion(self, got: Data, position: int, script: Script) -> str:
        want, tolerance = (
            self.want.item(position),
            (np.zeros(self.want.shape) + self.tolerance).item(position),
        )
        allowed = [want]
        if limits := _range_of(dtype_name(got)):
            tolerance += limits[0] if abs(want) < limits[0] + tolerance else 0
            allowed += [math.copysign(math.inf, want)] if abs(want) + tolerance > limits[1] else []
        return element_assertion(script, self.of, f"item({position})", allowed, tolerance)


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
        return compared if values else f"{compared}\nassert got.dtype == {want.dtype.name!r}, got.dtype"
