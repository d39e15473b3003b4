"""A failure's kind and dtypes in words for a reader who does not know the suite."""

import re
from collections.abc import Iterable

from ..inputs.dtypes import STANDARD
from .kinds import (
    CRASH,
    HANG,
    HISTORY,
    INTERMITTENT,
    OF_ERROR,
    OF_SIGN,
    OF_TYPE,
    WRONG_RESULT,
    WRONG_VALUE,
    size_of,
)
from .model import Failure, Result
from .terminal import few

MOST_DTYPES = 8
_KINDS = {
    CRASH: "crashes the process",
    HANG: "hangs",
    INTERMITTENT: "is wrong some of the time",
    HISTORY: "is wrong after certain earlier calls",
    WRONG_VALUE: "gives wrong values",
    WRONG_RESULT: "gives a wrong result",
    "wrong dtype": "gives the wrong dtype",
    "wrong shape": "gives the wrong shape",
    "wrong device": "puts the result on the wrong device",
    "unusable result": "gives a result that does not work as an array",
    "foreign array": "gives an array of another library",
    "shared memory": "shares memory where it has to copy",
    "no error": "does not raise the error that is due",
    "": "fails",
}
_DTYPE_KINDS = {
    "every dtype": ("",),
    "every numeric dtype": ("int", "uint", "float", "complex"),
    "every real dtype": ("int", "uint", "float"),
    "every integer dtype": ("int", "uint"),
    "every floating dtype": ("float", "complex"),
    "signed integers": ("int",),
    "unsigned integers": ("uint",),
}
WHOLE_KINDS = tuple(_DTYPE_KINDS)[:-2]


def symptom(result: Result, failure: Failure) -> str:
    """What the API does, as a verb and its object."""
    if result.id.endswith("/present"):
        return "is missing"
    if result.clause_name == "signature" and failure.kind == WRONG_RESULT:
        return "has another signature than the standard's"
    if result.id.endswith("/inputs-unaltered") and not failure.kind.startswith("raises "):
        return "alters its input"
    if failure.difference == OF_ERROR:
        return f"raises the wrong type of exception ({failure.kind.removeprefix('raises ')})"
    if result.topic == "autodiff" and failure.kind not in (CRASH, HANG):
        manner = "reverse" if "cotangent" in result.clause_name else "forward"
        return f"{failure.kind if failure.raises else 'has a wrong derivative'} in {manner} mode"
    if failure.difference == OF_SIGN:
        return "gives the wrong sign to a zero or NaN"
    if failure.difference == OF_TYPE and failure.kind == WRONG_RESULT:
        return "gives the wrong type of object"
    if size := size_of(failure.kind):
        return f"is off by about 1e{size} of the value"
    return _KINDS.get(failure.kind, failure.kind.replace(" when read", " on reading the result"))


def bare_call(source: str) -> str:
    """Without the steps that only give the result a name."""
    return re.sub(r"; out = [\w, ]+$|\bout = ", "", source)


def dtype_words(failures: Iterable[Failure]) -> str:
    return few(dtype_names(failures), MOST_DTYPES)


def dtype_names(failures: Iterable[Failure]) -> list[str]:
    """Whole kinds first, then single dtypes in the standard's order, then mixes."""
    order = {dtype: place for place, dtype in enumerate(STANDARD)}
    mixes = {tuple(dict.fromkeys(failure.dtypes)) for failure in failures} - {()}
    names = [" & ".join(m) for m in sorted(mixes, key=lambda m: (len(m), [order.get(d, 99) for d in m], m))]
    kinds = []
    for words, prefixes in _DTYPE_KINDS.items():
        if (members := {dtype for dtype in STANDARD if dtype.startswith(prefixes)}) <= set(names):
            kinds.append(words)
            names = [name for name in names if name not in members]
    return [*kinds, *names]
