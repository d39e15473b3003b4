"""Which operands meet the condition of a special case."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from ..inputs import dtypes as dt
from ..inputs.arrays import Data
from ..spec.special import parse_rule
from .answers import sign_bits

# What a symmetry multiplies the two parts of the operand by, and those of the result.
MIRRORS = {"conjugate": ((1, -1), (1, -1)), "odd": ((-1, -1), (-1, -1)), "even": ((-1, -1), (1, 1))}
_INF = float("inf")

# Each is given one part of the operands, and the first part.
_TERMS: dict[str, Callable[[Data, Data], Any]] = {
    "any": lambda x, _: (x == x) | (x != x),
    "nan": lambda x, _: x != x,
    "+nan": lambda x, _: (x != x) & ~sign_bits(x),
    "-nan": lambda x, _: (x != x) & sign_bits(x),
    "number": lambda x, _: x == x,
    "0": lambda x, _: x == 0,
    "+0": lambda x, _: (x == 0) & ~sign_bits(x),
    "-0": lambda x, _: (x == 0) & sign_bits(x),
    "inf": lambda x, _: abs(x) == _INF,
    "+inf": lambda x, _: x == _INF,
    "-inf": lambda x, _: x == -_INF,
    "1": lambda x, _: x == 1,
    "-1": lambda x, _: x == -1,
    "finite": lambda x, _: abs(x) < _INF,
    "ordinary": lambda x, _: (abs(x) < _INF) & (x != 0),
    "positive": lambda x, _: x > 0,
    "negative": lambda x, _: x < 0,
    ">1": lambda x, _: x > 1,
    "<1": lambda x, _: x < 1,
    "<-1": lambda x, _: x < -1,
    "large": lambda x, _: abs(x) > 1,
    "small": lambda x, _: abs(x) < 1,
    "integer": lambda x, _: x % 1 == 0,
    "odd": lambda x, _: abs(x) % 2 == 1,
    "tie": lambda x, _: abs(x) % 1 == 0.5,
    "minute": lambda x, _: (x != 0) & (abs(x) < 2**20 * dt.smallest_normal(x.dtype.name)),
    "same": lambda x, first: x == first,
    "opposite": lambda x, first: x == -first,
    "same-sign": lambda x, first: sign_bits(x) == sign_bits(first),
    "divisor": lambda x, first: first % x == 0,
}


@dataclass(frozen=True)
class SpecialCase:
    """A special case, apart from the API that has it."""

    name: str
    text: str
    complex: bool
    general: bool  # it describes everyday operands, which the clause `values` judges too
    symmetries: tuple[str, ...]
    identity: str  # by which it was taken from another function, if it was

    @classmethod
    def of(cls, name: str, facts: Mapping[str, Any]) -> "SpecialCase":
        return cls(
            name,
            facts["rule"],
            facts["domain"] == "complex",
            facts.get("general", False),
            tuple(facts["symmetries"]),
            facts.get("identity", ""),
        )


class Parts:
    """Operands split into real columns. It remembers what it was asked, as rules share most terms."""

    def __init__(self, columns: Sequence[Data]) -> None:
        self.columns = columns
        self._terms: dict[tuple[int, str], Data] = {}
        self._views: dict[tuple[str, tuple[str, ...]], list[tuple[Parts, tuple[int, int]]]] = {}

    @classmethod
    def of(cls, operands: Sequence[Data]) -> "Parts":
        split = any(x.dtype.kind == "c" for x in operands)
        return cls([part.copy() for x in operands for part in ((x.real, x.imag) if split else (x,))])

    def meeting(self, rule: SpecialCase) -> Data:
        """Where the condition holds as written, or after mirroring."""
        found, *others = (view.meeting_as_written(rule) for view, _ in self.views(rule))
        for other in others:
            found = found | other
        return found

    def meeting_as_written(self, rule: SpecialCase) -> Data:
        found: Any = False
        for way in parse_rule(rule.text)[0]:
            holds: Any = True
            for index, terms in enumerate(way):
                for term in terms:
                    holds = holds & self._term(index, term)
            found = found | holds
        return np.asarray(found)

    def views(self, rule: SpecialCase) -> list[tuple["Parts", tuple[int, int]]]:
        """The operands as the rule sees them, then their mirror images, each with the signs of its result."""
        key = (rule.identity, rule.symmetries)
        if key not in self._views:
            self._views[key] = list(_mirrored(self._through(rule.identity), rule.symmetries))
        return self._views[key]

    def _through(self, identity: str) -> "Parts":
        half = len(self.columns) // 2
        if identity == "negation":
            return Parts([*self.columns[:half], *(-x for x in self.columns[half:])])
        return Parts([-self.columns[1], self.columns[0]]) if identity.startswith("rotat") else self

    def _term(self, index: int, term: str) -> Data:
        if (index, term) not in self._terms:
            word, _, rest = term.partition("|")
            if word.removeprefix("!") not in _TERMS:
                raise ValueError(f"a special case has the unknown term {word!r}")
            with np.errstate(all="ignore"):
                holds = _TERMS[word.removeprefix("!")](self.columns[index], self.columns[0])
            holds = ~holds if word[0] == "!" else holds
            self._terms[index, term] = holds | self._term(index, rest) if rest else holds
        return self._terms[index, term]


def _mirrored(parts: Parts, symmetries: Sequence[str]) -> Iterator[tuple[Parts, tuple[int, int]]]:
    yield parts, (1, 1)
    for count in range(1, len(symmetries) + 1):
        for chosen in combinations(symmetries, count):
            before, after = np.array([MIRRORS[name] for name in chosen]).prod(axis=0).tolist()
            yield Parts([x if sign > 0 else -x for x, sign in zip(parts.columns, before, strict=True)]), after
