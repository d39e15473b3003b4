"""A call together with what each clause expects of it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from ..expectations.basic import AllOf, Expectation, HasDtype, HasShape
from ..expectations.comparisons import Equals
from ..inputs.arrays import Data, dtype_name
from ..programs.calls import Call
from ..programs.program import Program
from ..target.outcome import Outcome


@dataclass(frozen=True, slots=True)
class Case:
    """`expect` maps clause names to expectations. A clause that the tested version lacks is passed over.

    If the call raises, the first clause that remains fails, and the others learn nothing.
    """

    call: Call | Program  # a program is judged for its own clauses alone
    expect: Mapping[str, Expectation]
    # What a failure is recorded under. By default, the values of the space's dtype factors.
    dtypes: Sequence[str] | None = None
    # Given a failed clause and the outcome: smaller cases to try for the reproducer, the best first.
    smaller: Callable[[str, Outcome], Iterable["Case"]] | None = None
    parts: Callable[[], Iterable["Case"]] = tuple  # of several calls: each one alone
    control: Callable[[], Program] | None = None  # of a sequence: the other steps, which may crash alone
    is_controlled: bool = False  # in half precision: it leaves out by itself what is wrong in float32 too


def exactly(want: Data) -> dict[str, Expectation]:
    """The usual three clauses, for a result that is fully determined."""
    return {"values": Equals(want), "dtype": HasDtype(dtype_name(want)), "shape": HasShape(want.shape)}


def file_under(clause: str | None, expect: Mapping[str, Expectation]) -> dict[str, Expectation]:
    """The usual clauses or, for a call that has a clause of its own, all that they ask under that one."""
    return {clause: AllOf(*expect.values())} if clause else dict(expect)
