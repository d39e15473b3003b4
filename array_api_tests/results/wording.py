"""A failure's kind, condition and dtypes in words for a reader who does not know the suite."""

import re
from collections.abc import Collection, Iterable, Sequence

from ..inputs.dtypes import STANDARD
from .kinds import CRASH, HANG, HISTORY, INTERMITTENT, ONLY_COMPILED, WRONG_VALUE, When, size_of
from .model import Failure, Result
from .terminal import few

OMITTED = "omitted"
_MOST_CLASSES, MOST_DTYPES = 4, 8
_KINDS = {
    CRASH: "crashes the process",
    HANG: "hangs",
    INTERMITTENT: "is wrong some of the time",
    HISTORY: "is wrong after certain earlier calls",
    WRONG_VALUE: "gives wrong values",
    "wrong result": "gives a wrong result",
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
_CALLS = {"drawn": "the call is as in the reproducer"}
_HELD = {
    "count_of_nans": "a NaN",
    "count_of_infinities": "an infinity",
    "count_of_purely_imaginary": "a purely imaginary number",
}
# What a factor is about. One that is not here reads well enough by its name.
_SUBJECTS = {
    "shape": "the input is",
    "x2_shape": "the second input is",
    "size": "the number of elements is",
    "x2_size": "the second input's number of elements is",
    "rank": "the number of axes is",
    "x2_rank": "the second input's number of axes is",
    "layout": "the layout is",
    "x2_layout": "the second input's layout is",
    "values": "the values are",
    "x2_values": "the second input's values are",
    "form": "the operands are",
    "operands": "the operands are",
    "mix": "the arguments are",
    "kind": "the argument is",
    "asked": "the dtype asked for is",
    "sizes": "the sizes are",
    "limits": "the limits are",
    "part": "the index is",
    "others": "the other indices or arrays are",
    "mode": "it goes through",
    "sequence": "the calls go on with",
}
# Patterns for the names of classes that say little alone, by the last word of their factor.
_CLASSES = {
    "shape": {
        r"past (2\*\*\d+)": r"over \1 elements long",
        r"(rows|columns) past (.*)": r"a matrix with \1 of over \2 elements",
        r"square past (.*)": r"a square matrix of over \1 elements",
        "past 32": "a matrix with sides over 32",
        r"rank (\d+)": r"\1-d",
        r"long rank (\d+)": r"long and \1-d",
        "(matrix|vector|stack)": r"a \1",
        "long": "a long vector",
        "empty (inner|leading) axis": r"empty in its \1 axis",
        "empty (batch|stack|vector)": r"an empty \1",
        r"rows of (\d+)": r"a matrix with rows of \1",
        "axis of one": "of size 1 in an axis",
        "equal sides": "of equal sides",
    },
    "layout": {
        "plain": "contiguous",
        "offset": "a view at an offset",
        "(block|column)": r"a \1 of a wider array",
        "(negated|conjugated)": r"lazily \1",
        "all (reversed|broadcast)": r"\1 on every axis",
        "fill value of one": "filled with ones",
    },
    "values": {
        "whole range": "from the dtype's whole range",
        "extremes": "the dtype's extremes",
        "ties": "tied",
        "nan (.*)": r"numbers with a NaN \1",
    },
    "form": {
        "(scalar) (first|second)": r"an array with a Python \1 \2",
        "(0-d|one element) (first|second)": r"arrays of which the \2 is \1",
    },
    "axis": {
        "(first|last|inner)": r"the \1 axis",
        "negative (first|last|inner)": r"the \1 axis as a negative number",
        "(empty|unordered|adjacent) tuple": r"an \1 tuple",
        "(.*tuple of .*)": r"a \1",
    },
    "operands": {"(first column|columns behind|spread out)": r"overlapping views (\1)"},
    "kind": {"marginal": "close to losing rank"},
    "scalar": {"(greatest|least)": r"the dtype's \1"},
    "device": {"another": "not the default one"},
}


def _either(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} or {words[-1]}" if len(words) > 1 else "".join(words)


def symptom(result: Result, failure: Failure) -> str:
    """What the API does, as a verb and its object."""
    if result.id.endswith("/present"):
        return "is missing"
    if result.topic == "signature" and failure.kind == "wrong result":
        return "has another signature than the standard's"
    if result.id.endswith("/inputs-unaltered") and not failure.kind.startswith("raises "):
        return "alters its input"
    if size := size_of(failure.kind):
        return f"is off by about 1e{size} of the value"
    return _KINDS.get(failure.kind, failure.kind)


def condition(when: When, keywords: Collection[str] = ()) -> str:
    """Such as "when axis= is None, and the input is 0-d". Empty if there is none."""
    parts = (_part(factor, classes, factor in keywords) for factor, classes in when.items())
    words = ", and ".join(filter(None, parts))
    return words and f"when {words}"


def _part(factor: str, classes: Sequence[str], is_keyword: bool) -> str:
    if ONLY_COMPILED.get(factor) in classes:
        return "it is compiled"
    if factor == "call":
        return "" if "as shown" in classes else _CALLS.get(classes[0], "other calls come first")
    if factor.startswith("count_of_"):
        return f"an input holds {_HELD.get(factor, factor)}"
    if is_keyword and set(classes) == {"True", "False"}:
        return f"{factor}= is given"
    subject = f"{factor}= is" if is_keyword else _SUBJECTS.get(factor, f"the {factor.replace('_', ' ')} is")
    words = [_class(factor, each) for each in classes]
    if len(words) > _MOST_CLASSES:
        words[_MOST_CLASSES - 1 :] = [f"one of {len(words) - _MOST_CLASSES + 1} other kinds"]
    return f"{subject} {_either(words)}"


def _class(factor: str, name: str) -> str:
    patterns = {OMITTED: "left out", "drawn": "as in the reproducer"}
    for pattern, words in (patterns | _CLASSES.get(factor.rpartition("_")[2], {})).items():
        if match := re.fullmatch(pattern, name):
            return match.expand(words)
    return name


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
