"""The kinds of failure that have a meaning beyond their name, and the conditions that failures have."""

import re
from collections.abc import Mapping, Sequence

from ..inputs.magnitudes import RANGES

# For each factor that matters, the classes that fail.
When = Mapping[str, Sequence[str]]

WRONG_RESULT, WRONG_VALUE, NEAR_MISS = "wrong result", "wrong value", "near miss of about 1e"
CRASH, HANG = "crash", "hang"
# A second try does not repeat these, so they have no condition, and a run without them proves nothing.
INTERMITTENT, HISTORY = ERRATIC = "intermittent", "history-dependent"
ONLY_COMPILED = {"mode": "compiled"}  # in the condition of a failure that the eager call does not have
# What is all that differs: the signs of zeros or NaNs; two values that are not finite; the kind of object.
OF_SIGN, NOT_FINITE, OF_TYPE = "sign", "not finite", "type"
_SIZE = re.compile(rf"{NEAR_MISS}(-[0-9]{{1,3}})")


def size_of(kind: str) -> int:
    """The power of ten of a near miss's relative error. Any other kind is gross, and has 0."""
    return int(match[1]) if (match := _SIZE.fullmatch(kind)) else 0


def unsized(kind: str) -> str:
    return WRONG_VALUE if size_of(kind) else kind


def is_within(kind: str, known: str) -> bool:
    """Whether a failure is of a known kind. An error may be one power of ten larger, as rounding has it."""
    return unsized(kind) == unsized(known) and size_of(kind) <= size_of(known) + 1


def _members(classes: Sequence[str]) -> set[str | int]:
    """A range of values stands for the bands in it."""
    return {member for each in classes for member in RANGES.get(each, [each])}


def meets(when: When, known: When) -> bool:
    """Whether a condition is no wider than a known one. A drawn value may be like any class."""
    return all(
        factor in when and _members(when[factor]) - {"drawn"} <= _members(classes)
        for factor, classes in known.items()
    )


def overlaps(one: When, other: When) -> bool:
    return all(_members(one[factor]) & _members(other[factor]) for factor in one.keys() & other.keys())


def condition_text(when: When) -> str:
    return "; ".join(f"{factor} is {' or '.join(classes)}" for factor, classes in when.items()) or "always"
