"""How much a failure hurts a user. What is silent and wrong is worse than what raises."""

import re
from enum import Enum

from ..spec.model import UNALTERED
from .kinds import CRASH, ERRATIC, HANG, OF_ERROR, OF_SIGN, OF_TYPE, WRONG_VALUE, size_of
from .model import Failure, Result


class Harm(Enum):
    """From the worst."""

    CRASH = "Crashes and hangs"
    MEMORY = "Altered, shared or stale data"
    VALUES = "Silently wrong results"
    TYPE = "Wrong dtypes, devices and types of result"
    MISSING = "Missing names, keywords and dtypes"
    RAISES = "Exceptions from valid calls"
    ERRORS = "Calls that are not refused as specified"
    SLIGHT = "Signs of zeros and near misses"


_ORDER = list(Harm)
_OF_KINDS = {
    "shared memory": Harm.MEMORY,
    **dict.fromkeys(ERRATIC, Harm.MEMORY),
    **dict.fromkeys(["wrong dtype", "wrong device", "unusable result"], Harm.TYPE),
}
# In the words of libraries.
_NO_KERNEL = re.compile(r"not implemented|not (?:yet )?supported|NotImplementedError", re.IGNORECASE)
# How many places a clause that the standard does not require falls behind one that it does.
_OPTIONAL = 4.5


def harm_of(result: Result, failure: Failure) -> Harm:
    kind = failure.kind
    if kind in (CRASH, HANG) or (not kind and result.outcome == "crashed"):
        return Harm.CRASH
    if result.clause_name in ("present", "signature") or failure.keyword:
        return Harm.MISSING
    # A copy in place of a refusal has the right values.
    is_lenient = kind == "no error" and (failure.edge or result.topic == "copy")
    if result.topic == "errors" or failure.difference == OF_ERROR or is_lenient:
        return Harm.ERRORS
    if failure.raises:
        return Harm.MISSING if _NO_KERNEL.search(failure.error) else Harm.RAISES
    if kind in _OF_KINDS:
        return _OF_KINDS[kind]
    if size_of(kind) or failure.difference == OF_SIGN:
        return Harm.SLIGHT
    is_of_types = result.topic in ("signature", "dtype", "autodiff") and kind != WRONG_VALUE
    if is_of_types or failure.difference == OF_TYPE:
        return Harm.TYPE
    if result.clause_name == UNALTERED or (result.topic in ("copy", "history") and kind == WRONG_VALUE):
        return Harm.MEMORY
    return Harm.VALUES


def rank(harm: Harm, level: str) -> float:
    """The lowest is the most serious."""
    return _ORDER.index(harm) + _OPTIONAL * (level != "must" and harm is not Harm.CRASH)
