"""A call together with what each clause expects of it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from ..cases.arrays import Data, dtype_name
from ..cases.calls import Call
from ..target.outcome import Outcome
from .expectations import Equals, Expectation, HasDtype, HasShape

Parameters = Mapping[str, Any]


@dataclass
class Case:
    """`expect` maps clause names to expectations. A clause that the tested version lacks is passed over.

    If the call raises, the first clause that remains fails, and the others learn nothing.
    """

    call: Call
    expect: Mapping[str, Expectation]
    # What a failure is filed under. By default, the dtype or dtypes that `explore` built the case for.
    dtypes: Sequence[str] | None = None
    # Given a failed clause and the outcome: smaller cases to try for the reproducer, the best first.
    smaller: Callable[[str, Outcome], Iterable["Case"]] | None = None


def exactly(want: Data) -> dict[str, Expectation]:
    """The usual three clauses, for a result that is fully determined."""
    return {"values": Equals(want), "dtype": HasDtype(dtype_name(want)), "shape": HasShape(want.shape)}


def grid(**axes: Iterable[Any]) -> list[Parameters]:
    """Every combination of some parameters, for a sweep."""
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
