"""A failure's condition in words.

The names of classes are the suite's own, so only those with words here are told. The example shows the rest.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache

from ..spec.loader import load_spec
from .kinds import ONLY_COMPILED, PARAMETER, When, at_least, threshold
from .model import Failure

OMITTED = "omitted"
_MOST_CLASSES = 3  # a longer list is most of them, and tells nothing
_LEAST = r"(\S+) or more"
_BOUND = r"(1e-?\d+|0|inf)"
_RANGE = {
    rf"-{_BOUND} to \1": r"below \1 in magnitude",
    rf"±{_BOUND} to inf": r"at least \1 in magnitude",
    rf"±{_BOUND} to {_BOUND}": r"from \1 to \2 in magnitude",
    rf"-?{_BOUND} to -?{_BOUND}": r"from \g<0>",
    "0|-?inf": r"\g<0>",
    "nan": "NaN",
}
# A lesser bound is mostly just the room that the example's values need.
_LEAST_TOLD = {"size": 1000, "rank": 2, "largest_element": 2**24}
_AXES = {
    "empty tuple": "an empty tuple",
    "unordered tuple|adjacent tuple|split tuple of three|tuple of all": "a tuple of several axes",
    "tuple of one": "a tuple of one axis",
}
# Shrinking keeps an example in these classes. It leaves others, so the example's own shapes are told instead.
_SHAPES = {
    "0-d": "0-d",
    "empty (inner axis|leading axis|vector|matrices)|no columns": "empty",
    "empty (batch|stack)": "an empty batch",
}
_LAYOUTS = {
    "(strided|transposed|unaligned)": r"is \1",
    "(all )?(reversed|broadcast)": r"is a \2 view",
    "offset": "is a view at an offset",
    "(block|column)": r"is a \1 of a wider array",
    "negated": "is a lazy result, such as that of imag(conj(z))",
    "conjugated": "is a lazy result, such as that of conj(z)",
    "null strides": "is a capsule without strides",
    "empty chunk": "has an empty chunk",
    "uneven chunks|chunks of (one|two)": "has several chunks",
    "fill value of one": "has a fill value of 1",
    "gcxs": "is in the GCXS format",
}
_ELSEWHERE = {r"device [1-9]\d*": "a device other than the default"}
_SEQUENCES = {
    "(inputs|operand) overwritten|inputs? (updated.*|assigned|written .*|reversed .*)": "an input",
    "one element written|second result written": "a result",
}
# For each factor: a phrase, what it is about, and patterns for the classes that fit into the phrase.
# `{x}` is the operand, whose number is a prefix of the factor's name.
_FACTORS: dict[str, tuple[str, str, dict[str, str]]] = {
    "size": ("{x} has {}", "shapes", {_LEAST: r"\1 or more elements", "0": "no elements"}),
    "rank": ("{x} {}", "shapes", {_LEAST: r"has \1 or more axes"}),
    "shape": ("{x} is {}", "shapes", _SHAPES),
    "layout": ("{x} {}", "layouts", _LAYOUTS),
    "values": ("", "values", {}),
    "largest_element": ("an element's magnitude is {}", "values", {_LEAST: r"\g<0>"}),
    "count_of_nans": ("an input holds {}", "values", {_LEAST: "a NaN"}),
    "count_of_infinities": ("an input holds {}", "values", {_LEAST: "an infinity"}),
    "count_of_purely_imaginary": ("an input holds {}", "values", {_LEAST: "a purely imaginary number"}),
    "element": ("an element of {x} is {}", "values", _RANGE),
    "real_part": ("a real part of {x} is {}", "values", _RANGE),
    "imaginary_part": ("an imaginary part of {x} is {}", "values", _RANGE),
    "largest_magnitude": ("the largest magnitude among the operands is {}", "values", _RANGE),
    "magnitude": ("the elements are {}", "values", _RANGE),
    "value": ("the scalar is {}", "values", {r"-?(\d[\d.]*|inf)": r"\g<0>"}),
    "scalar": ("the scalar is {}", "values", {"(greatest|least)": r"the dtype's \1"}),
    "form": (
        "{}",
        "operands",
        {
            "scalar (first|second)": r"the \1 operand is a Python scalar",
            "0-d (first|second)": r"the \1 operand is 0-d",
        },
    ),
    "sizes": ("", "operands", {}),
    "spectrum": ("the eigenvalues are {}", "values", {"real": "real"}),
    "kind": ("the matrix is {}", "inputs", {"marginal": "close to losing rank", "singular": "singular"}),
    "buffer": (
        "the buffer is {}",
        "arguments",
        {"memoryview": "a memoryview", "array module": "an array.array"},
    ),
    "offset": ("the memory is {}", "layouts", {"unaligned": "unaligned"}),
    "protocol": ("the capsule has {}", "capsules", {"null deleter": "no deleter"}),
    "device": ("the device is {}", "devices", {"another": "not the default one"}),
    "start": ("the input is on {}", "arguments", _ELSEWHERE),
    "end": ("the device asked for is {}", "arguments", _ELSEWHERE | {"CUDA": "CUDA"}),
    PARAMETER: ("{}= is given", "arguments", {r"\w+": r"\g<0>"}),
    "mode": ("it goes through {}", "modes", {r"[\w.]+ (vjp|jvp|grad|jacrev|jacfwd)": r"\g<0>"}),
    "call": ("{}", "sequences of calls", {"in a drawn sequence": "it follows the example's other steps"}),
    "sequence": ("{} is written to afterwards", "sequences of calls", _SEQUENCES),
}
_OF_OPERANDS = ("element", "real_part", "imaginary_part")
# A search or a sample gave their bounds, so they are told as what was seen, and not as rules.
_SAMPLED = {"size", "largest_element", "value", "largest_magnitude", "magnitude", *_OF_OPERANDS}
_SCALARS = ("scalar", "value")  # the call shows these
_OPERAND = re.compile(r"(?:(x\d|other|mask|condition)_)?(.*)", re.DOTALL)
_OPERANDS = {None: "the input", "x2": "the second input", "x3": "the third input", "other": "the other input"}


def either(words: Sequence[str], last: str = "or") -> str:
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def joined(phrases: Iterable[str], by: str) -> str:
    """A run of phrases about the input names it once."""
    subject, parts, is_named = f"{_OPERANDS[None]} ", [], False
    for phrase in phrases:
        parts.append(phrase.removeprefix(subject) if is_named else phrase)
        is_named = phrase.startswith(subject)
    return by.join(parts)


@dataclass
class Condition:
    told: dict[str, str] = field(default_factory=dict)  # by factor
    seen: dict[str, str] = field(default_factory=dict)  # the same, where the bounds are not exact
    untold: dict[str, str] = field(default_factory=dict)  # what else matters, and what the example has for it
    contrast: str = ""

    @classmethod
    def of(cls, failure: Failure) -> "Condition":
        condition = cls(contrast=failure.contrast)
        for factor, classes in failure.when.items():
            if _is_left_unsaid(factor, failure.when):
                continue
            words, subject = _told(factor, classes, factor in failure.keywords)
            # Beside a second operand, one operand's range is only where the sample lay.
            if _split(factor)[1] in _OF_OPERANDS and failure.call and not failure.call.endswith("(x)"):
                words = ""
            if factor == PARAMETER and classes[0] in failure.keywords:  # other values of it may be taken
                words = f"it is called with {classes[0]}={failure.keywords[classes[0]]}"
            if words:
                (condition.seen if _split(factor)[1] in _SAMPLED else condition.told)[factor] = words
            else:
                instance = _instance(factor, subject, failure)
                condition.untold[subject] = condition.untold.get(subject) or instance
        return condition

    @property
    def phrase(self) -> str:
        """Such as "when axis= is None, for some shapes, such as (2, 3)". Empty if there is no condition."""
        parts = [f"when {joined(self.told.values(), ', and ')}"] if self.told else []
        if self.contrast:
            parts += ["as in the example"] if self.untold or not self.told else []
            parts.append(f"but not with {self.contrast}")
        elif self.untold:
            instances = list(dict.fromkeys(filter(None, self.untold.values())))
            shown = f"such as {' with '.join(instances)}" if instances else "such as the example's"
            parts.append(f"for some {either(list(self.untold), 'and')}, {shown}")
        seen = f"seen only where {joined(self.seen.values(), ', and ')}" if self.seen else ""
        return "; ".join(filter(None, [", ".join(parts), seen]))

    @property
    def words(self) -> str:
        """To follow a label that says "when"."""
        return self.phrase.removeprefix("when ")


def _is_left_unsaid(factor: str, when: When) -> bool:
    if factor.endswith("rank"):  # beside an axis or an index, there is bound to be an axis
        return when[factor] == [at_least(1)] and len(when) > 1
    return (factor, when[factor]) == ("call", ["as shown"])


def _instance(factor: str, subject: str, failure: Failure) -> str:
    if factor in failure.keywords:
        return f"{factor}={failure.keywords[factor]}"
    if subject == "values":
        return "" if factor in _SCALARS else " and ".join(failure.values.values())
    shapes = [str(tuple(each.shape)) for each in failure.inputs[:3]]
    return either(shapes, "and") if subject == "shapes" else ""


def has_words(factor: str, classes: Sequence[str], is_keyword: bool) -> bool:
    """Whether the condition can be told in full, and with no example."""
    return bool(_told(factor, classes, is_keyword)[0])


def layout_words(layout: str) -> str:
    return _in_words([layout], {"plain": "is contiguous", **_LAYOUTS})


def is_about_data(factor: str) -> bool:
    """Whether it is about values or shapes. One fault is met under many such conditions."""
    return _FACTORS.get(_split(factor)[1], ("", ""))[1] in ("values", "shapes")


def _split(factor: str) -> tuple[str, str]:
    """Into the operand, in words, and what of it varies."""
    match = _OPERAND.fullmatch(factor)
    assert match
    return _OPERANDS.get(match[1], f"the {match[1]}"), match[2]


def _told(factor: str, classes: Sequence[str], is_keyword: bool) -> tuple[str, str]:
    """A phrase, if there are words for every class, and what the factor is about."""
    if ONLY_COMPILED.get(factor) in classes:
        return "it is compiled", "modes"
    if is_keyword or (OMITTED in classes and factor in _parameters()):
        return _of_keyword(factor, classes), "arguments"
    operand, name = _split(factor)
    phrase, subject, patterns = _FACTORS.get(name, ("", "arguments", {}))
    if 0 < (threshold(classes) or 0) < _LEAST_TOLD.get(name, 0):
        return "", subject
    if patterns is _RANGE:
        classes = _by_magnitude(classes)
        # Several ranges are where the wrong elements happened to lie, and no rule.
        if sum(" to " in each for each in classes) > 1:
            return "", subject
    words = _in_words(classes, patterns)
    return words and phrase.format(words, x=operand), subject


def _by_magnitude(classes: Sequence[str]) -> list[str]:
    """A range and its mirror image become one, which starts with ±."""
    found = list(classes)
    for each in classes:
        low, _, high = each.partition(" to ")
        if (mirrored := f"-{high} to -{low}") in found:
            found.remove(mirrored)
            found[found.index(each)] = f"±{each}"
    return found


@cache
def _parameters() -> set[str]:
    return {name for api in load_spec("draft").apis.values() for name in api.parameters}


def _of_keyword(name: str, classes: Sequence[str]) -> str:
    if set(classes) == {"True", "False"}:
        return f"{name}= is given"
    patterns = {OMITTED: "left out", r"True|False|None|-?[\d.]+": r"\g<0>"}
    words = _in_words(classes, patterns | _AXES if name == "axis" else patterns)
    return words and f"{name}= is {words}"


def _in_words(classes: Sequence[str], patterns: dict[str, str]) -> str:
    found = []
    for name in classes:
        matches = ((re.fullmatch(pattern, name), words) for pattern, words in patterns.items())
        found.append(next((match.expand(words) for match, words in matches if match), ""))
    distinct = list(dict.fromkeys(found))
    return either(distinct) if all(distinct) and len(distinct) <= _MOST_CLASSES else ""
