"""A step of the state machine: what it does in a library, and to the model."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..inputs.arrays import Array, Data
from .program import Statement


@dataclass(frozen=True, eq=False)
class Operation:
    """It makes an array, writes to its first operand, or drops that. {0} and {1} stand for operands."""

    api: str  # empty for a new input, and for a drop
    source: str
    operands: tuple[str, ...] = ()
    makes: str = ""
    new: Array | None = None
    # The values that it makes or writes, from those of its operands. For a view it only moves elements.
    values: Callable[..., Data] | None = None
    key: Any = None  # the part of the first operand that it writes to
    apart: str = ""  # the clause under which the result shares no memory with its last operand
    together: str = ""  # the clause under which it has to
    may_refuse: bool = False

    @property
    def writes(self) -> bool:
        return self.key is not None

    @property
    def drops(self) -> bool:
        return not (self.makes or self.writes)

    def statement(self, elsewhere: str) -> Statement:
        """`elsewhere` is the source of another device."""
        return Statement(self.source.replace("elsewhere", elsewhere), self.operands, self.makes)
