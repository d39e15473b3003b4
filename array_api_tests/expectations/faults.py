"""What is wrong with one outcome, as data."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..errors import describe, plain
from ..inputs import dtypes as dt
from ..inputs.arrays import Data, dtype_name, kind_of
from ..inputs.ordinary import are_ordinary
from ..results.kinds import NEAR_MISS, NOT_FINITE, OF_ERROR, OF_SIGN, OF_TYPE, WRONG_RESULT, WRONG_VALUE
from ..target.outcome import Unreadable
from .culprits import Culprits
from .script import Script

_GROSS = 0.01  # a smaller relative error is a near miss
Assertion = Callable[[Script], str]  # writes source that raises if, and only if, there is the fault


@dataclass(frozen=True)
class Fault:
    text: str
    kind: str
    assertion: Assertion | None = None  # if the expectation's own would say more than is needed
    relative_error: float = math.inf  # the largest, of wrong numbers
    difference: str = ""  # as in a report
    error: BaseException | None = None  # that the library raised
    is_refusal: bool = False  # the call, or the computing of its result, raised where it should not
    culprits: Culprits | None = None  # of an element-wise result
    is_edge: bool | None = None  # of the wrong elements that the text tells of. None leaves it to the inputs
    has_ordinary_element: bool = False  # among the wrong ones, whichever of them the text tells of
    only_compiled: bool = False  # the same call holds when it is made eagerly
    is_harmless: bool = False  # only an address shows it, and no value does
    follows_from_dtype: bool = False  # the values are the right ones, cast to a wrong width
    got_dtype: str = ""  # the one that came back, if the fault is a wrong dtype

    @property
    def size(self) -> int:
        """The power of ten of a near miss. Any other fault is gross, and has 0."""
        return round(math.log10(self.relative_error)) if 0 < self.relative_error < _GROSS else 0

    @property
    def sized_kind(self) -> str:
        return f"{NEAR_MISS}{self.size}" if self.size else self.kind

    def is_like(self, control: "Fault | None", decades: int = 0) -> bool:
        """Whether a control has this fault too, with an error that is at most so many decades smaller."""
        return control is not None and control.kind == self.kind and self.size <= control.size + decades

    def noting(self, remark: str, kind: str = "") -> "Fault":
        """With a remark. A new kind leaves nothing of the size or the culprits."""
        text = f"{self.text}{remark}"
        if not kind:
            return replace(self, text=text)
        return Fault(text, kind, self.assertion, error=self.error, is_refusal=self.is_refusal)


def raised(error: BaseException, remark: str = "", *, is_refusal: bool = False) -> Fault:
    """With no remark, the call should not have raised at all, and so needs no assertion after it."""
    text, assertion = f"raised {describe(error)}{remark}", None if remark else lambda script: ""
    difference = OF_ERROR if remark else ""
    return Fault(text, raising(error), assertion, difference=difference, error=error, is_refusal=is_refusal)


def raising(error: BaseException) -> str:
    """The kind of fault that an exception is."""
    return f"raises {plain(type(error).__name__)}"


def unreadable(problem: Unreadable, kind: str = WRONG_RESULT) -> Fault:
    difference = OF_TYPE if problem.is_of_another_type else ""
    reading = partial(Script.host, part=problem.part) if problem.part else None
    return Fault(str(problem), kind, reading, difference=difference, error=problem.__cause__)


def wrong_values(
    text: str, got: Data, want: Data, assertion: Assertion, culprits: Culprits | None = None
) -> Fault:
    """The fault for these wrong elements."""
    largest = float(_relative_errors(got, want).max())
    fault = Fault(text, WRONG_VALUE, assertion, largest, _difference(got, want), culprits=culprits)
    return fault if are_ordinary_errors(got, want).any() else replace(fault, is_edge=True)


def are_ordinary_errors(got: Data, want: Data) -> Data:
    """Which of these wrong elements should be an ordinary number, and differ by more than a zero's sign."""
    if kind_of(want) not in "fc" or kind_of(got) not in "fc":
        return np.full(got.shape, True)
    # A zero of either sign is an ordinary answer.
    return np.asarray(are_ordinary(_widened(want) + 0, dtype_name(got)) & (got != want))


def are_gross(got: Data, want: Data) -> Data:
    """Which of these wrong elements are no near miss."""
    errors = _relative_errors(got, want)
    return np.asarray(~((errors > 0) & (errors < _GROSS)))


def _widened(x: Data) -> Data:
    return x.astype("float64") if dtype_name(x) in dt.HALF_PRECISION else x


def _relative_errors(got: Data, want: Data) -> Data:
    got, want = _widened(got), _widened(want)
    if want.dtype.kind not in "fc":
        return np.full(got.shape, math.inf)
    return np.asarray(abs(got - want) / abs(want))


def _difference(got: Data, want: Data) -> str:
    if kind_of(want) not in "fc" or kind_of(got) not in "fc":
        return ""
    got, want = _widened(got), _widened(want)
    pairs = (got.real, want.real), (got.imag, want.imag)
    if all(((a == b) | ((a != a) & (b != b))).all() for a, b in pairs):
        return OF_SIGN
    return NOT_FINITE if ((got - got != 0) & (want - want != 0)).flat[0] else ""
