"""How much a failure hurts a user. What is silent and wrong is worse than what raises."""

import re
from enum import Enum

from .causes import refused_keyword
from .kinds import CRASH, ERRATIC, HANG, WRONG_VALUE, size_of
from .model import Failure, Result
from .wording import seen


class Harm(Enum):
    """From the worst."""

    CRASH = "Crashes and hangs"
    MEMORY = "Altered, shared or stale data"
    VALUES = "Silently wrong results"
    TYPE = "Wrong dtypes, devices and types of result"
    RAISES = "Exceptions from valid calls"
    SPECIAL = "Wrong answers at NaN, infinity and other edges"
    MISSING = "Missing names, keywords and dtypes"
    ERRORS = "Invalid calls that are not refused as specified"
    SLIGHT = "Signs of zeros and near misses"


_ORDER = list(Harm)
_OF_KINDS = {
    "shared memory": Harm.MEMORY,
    **dict.fromkeys(ERRATIC, Harm.MEMORY),
    **dict.fromkeys(["wrong dtype", "wrong device", "unusable result"], Harm.TYPE),
    "no error": Harm.ERRORS,
}
_ANSWERS = re.compile(r" is (.+?)(?: for .*)?, not (.+?)(?: \(\d+ of .*)?$")
_NOT_FINITE = re.compile(r" is \[*-?np\.(inf|nan)\b.*, not \[*-?np\.(inf|nan)\b")
_ABOUT_TYPE = re.compile(r"is not an array|^type\(|isinstance\(|AttributeError|^out\.dtype")
_NO_KERNEL = re.compile(r"not implemented|not (?:yet )?supported|NotImplementedError", re.IGNORECASE)
# How many places a clause that the standard does not require falls behind one that it does.
_OPTIONAL = 3.5


def harm_of(result: Result, failure: Failure) -> Harm:
    kind, got = failure.kind, seen(failure)
    if kind in (CRASH, HANG) or (not kind and result.outcome == "crashed"):
        return Harm.CRASH
    if result.topic == "signature" or refused_keyword(failure):
        return Harm.MISSING
    if result.topic == "errors":
        return Harm.ERRORS
    if kind.startswith("raises ") or got.startswith("raised "):  # the first release had no kinds
        return Harm.MISSING if _NO_KERNEL.search(got) else Harm.RAISES
    if kind in _OF_KINDS:
        return _OF_KINDS[kind]
    if size_of(kind) or _is_sign_of_zero(got):
        return Harm.SLIGHT
    if _ABOUT_TYPE.search(got) or (result.topic == "dtype" and kind != WRONG_VALUE):
        return Harm.TYPE
    if (result.topic in ("copy", "history") and kind == WRONG_VALUE) or result.id.endswith(
        "/inputs-unaltered"
    ):
        return Harm.MEMORY
    # A reduction that drops a NaN spoils ordinary data, unlike one element's special case.
    if result.topic == "special-cases" and (result.chapter != "statistics" or _NOT_FINITE.search(got)):
        return Harm.SPECIAL
    return Harm.VALUES


def _is_sign_of_zero(got: str) -> bool:
    match = _ANSWERS.search(got)
    if not match or match[1] == match[2]:
        return got.startswith("zeros with the signs")
    return len({re.sub(r"-(?=0\.0\b|np\.nan)", "", answer) for answer in match.groups()}) == 1


def rank(harm: Harm, level: str) -> float:
    """The lowest is the most serious."""
    return _ORDER.index(harm) + _OPTIONAL * (level != "must" and harm is not Harm.CRASH)
