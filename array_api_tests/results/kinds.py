"""The kinds of failure that have a meaning beyond their name, and the conditions that failures have."""

import math
import re
from collections.abc import Mapping, Sequence
from decimal import ROUND_DOWN, Context

from ..inputs.magnitudes import RANGES

# For each factor that matters, the classes that fail.
When = Mapping[str, Sequence[str]]

WRONG_RESULT, WRONG_VALUE, NEAR_MISS = "wrong result", "wrong value", "near miss of about 1e"
WRONG_DTYPE = "wrong dtype"
CRASH, HANG = "crash", "hang"
# A second try does not repeat these, so they have no condition, and a run without them proves nothing.
INTERMITTENT, HISTORY = ERRATIC = "intermittent", "history-dependent"
ONLY_COMPILED = {"mode": "compiled"}  # in the condition of a failure that the eager call does not have
PARAMETER = "parameter"  # the factor that names which one a signature lacks
# What is all that differs: the signs of zeros or NaNs; two values that are not finite; the kind of object.
OF_SIGN, NOT_FINITE, OF_TYPE = "sign", "not finite", "type"
OF_ERROR = "exception"  # one was due, but of another type
_OR_MORE = " or more"
_THRESHOLD = re.compile(rf"([0-9]+(?:\.[0-9]+)?(?:e\+?[0-9]+)?|inf){_OR_MORE}")
_SIZE = re.compile(rf"{NEAR_MISS}(-[0-9]{{1,3}})")


def size_of(kind: str) -> int:
    """The power of ten of a near miss's relative error. Any other kind is gross, and has 0."""
    return int(match[1]) if (match := _SIZE.fullmatch(kind)) else 0


def unsized(kind: str) -> str:
    return WRONG_VALUE if size_of(kind) else kind


def is_within(kind: str, known: str) -> bool:
    """Whether a failure is of a known kind. An error may be one power of ten larger, as rounding has it."""
    return unsized(kind) == unsized(known) and size_of(kind) <= size_of(known) + 1


def at_least(number: float) -> str:
    """The class of all that is past a threshold, which is rounded down to be short. 0 is only itself."""
    if number < 1:
        return "0"
    if number < 10**7 or number == math.inf:
        return f"{number if number == math.inf else math.floor(number)}{_OR_MORE}"
    return f"{Context(3, ROUND_DOWN).create_decimal(number):g}{_OR_MORE}"


def threshold(classes: Sequence[str]) -> float | None:
    found = [float(match[1]) for each in classes if (match := _THRESHOLD.fullmatch(each))]
    return min(found, default=None)


def _members(classes: Sequence[str]) -> set[str | int]:
    """A range of values stands for the bands in it."""
    return {member for each in classes for member in RANGES.get(each, [each])}


def _is_among(classes: Sequence[str], known: Sequence[str]) -> bool:
    if (own := threshold(classes)) is not None and (bound := threshold(known)) is not None:
        return own >= bound
    return _members(classes) - {"drawn"} <= _members(known)


def meets(when: When, known: When) -> bool:
    """Whether a condition is no wider than a known one. A drawn value may be like any class."""
    return all(factor in when and _is_among(when[factor], classes) for factor, classes in known.items())


def overlaps(one: When, other: When) -> bool:
    return all(
        _members(one[name]) & _members(other[name]) or None not in map(threshold, (one[name], other[name]))
        for name in one.keys() & other.keys()
    )


def condition_text(when: When) -> str:
    return "; ".join(f"{factor} is {' or '.join(classes)}" for factor, classes in when.items()) or "always"
