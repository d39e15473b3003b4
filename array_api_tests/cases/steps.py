"""A step in the life of some arrays, as a value."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from .arrays import Array, Data


@dataclass(frozen=True, eq=False)
class Step:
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

    @property
    def line(self) -> str:
        text = self.source.format(*self.operands)
        return f"{self.makes} = {text}" if self.makes else text

    def renamed(self, names: Mapping[str, str]) -> "Step":
        operands = tuple(names.get(name, name) for name in self.operands)
        return replace(self, operands=operands, makes=names.get(self.makes, self.makes))


Script = tuple[Step, ...]
