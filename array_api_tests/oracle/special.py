"""Special cases of element-wise functions: the operands that each applies to, and what it requires."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from ..inputs import dtypes as dt
from ..inputs.arrays import Data
from ..inputs.special_operands import special_operands
from ..spec.special import parse_rule
from .answers import Answers, parts_of, sign_bits
from .conditions import Parts, SpecialCase
from .elementwise import ElementwiseFunction, is_moderate, reference
from .formulas import lifted
from .limits import MODERATE, half_significand

_ANGLES = {"pi": math.pi, "pi/2": math.pi / 2, "pi/4": math.pi / 4, "3pi/4": 3 * math.pi / 4}
_ANGLES |= {f"-{word}": -angle for word, angle in _ANGLES.items()}
_WORDS = {**_ANGLES, "true": 1.0, "false": 0.0, "positive": 1.0, "negative": -1.0}
_EITHER_SIGN = {"0": "+0|-0", "inf": "+inf|-inf"}
_NAMED_PARTS = {"x": 0, "x1": 0, "a": 0, "x2": 1, "b": 1}
_WAVES: dict[str, Callable[[float], float]] = {
    "cos": math.cos,
    "sin": math.sin,
    "sin2": lambda b: math.sin(b) * math.cos(b),  # has the sign of sin(2b), and never overflows
}
_DIVISORS = {"base-2": math.log(2), "base-10": math.log(10)}


@dataclass(frozen=True)
class Members:
    """Some rows of a table, and an answer for each of them."""

    rows: Data
    answers: Answers

    def places(self, count: int) -> Data:
        """For each of a table's rows, the number of its answer here, or -1."""
        places = np.full(count, -1)
        places[self.rows] = np.arange(len(self.rows))
        return places

    @classmethod
    def joined(cls, pieces: Sequence["Members"]) -> "Members":
        """A row that is in several pieces keeps its answer from the last."""
        if len(pieces) == 1:
            return pieces[0]
        rows = np.hstack([piece.rows for piece in pieces])
        once = np.array(list({row: i for i, row in enumerate(rows.tolist())}.values()))
        return cls(rows[once], Answers.joined([piece.answers for piece in pieces])[once])


@dataclass(frozen=True)
class SpecialTable:
    columns: Sequence[Data]
    # For each rule: its members as it is written, then those of each mirror image, with signed zeros.
    images: dict[SpecialCase, list[Members]]

    @staticmethod
    def _signed_images(rule: SpecialCase) -> int:
        """How many of a rule's images bind the sign of a zero.

        The symmetries say "equal", and the two zeros are. Nor is the sign sure after a product with 1j.
        """
        return 0 if rule.identity.startswith("rotat") else 1

    @cached_property
    def members(self) -> dict[SpecialCase, Members]:
        return {
            rule: Members.joined(
                [
                    image
                    if i < self._signed_images(rule)
                    else Members(image.rows, image.answers.with_either_zero())
                    for i, image in enumerate(images)
                ]
            )
            for rule, images in self.images.items()
        }

    @cached_property
    def mirrored_zeros(self) -> Members:
        """The members whose result has a zero with a sign that is only recommended."""
        found = Members.joined(
            [
                m
                for rule, images in self.images.items()
                for m in images[self._signed_images(rule) :]
                if m.answers.signed.any()
            ]
        )
        keep = (found.answers.signed & (found.answers.want == 0)).any(axis=1).nonzero()[0]
        return Members(found.rows[keep], found.answers[keep])

    @cached_property
    def covered(self) -> Data:
        return np.array(sorted({row for found in self.members.values() for row in found.rows.tolist()}))

    @cached_property
    def offsets(self) -> list[Data]:
        """For two real operands, whose values are crossed: one from each adds up to a row."""
        steps = np.arange(math.isqrt(len(self.columns[0])))
        return [steps * len(steps), steps]

    def having(self, rows: Data, operand: int, value: complex) -> Data:
        """Those of these rows in which an operand is this value."""
        parts = parts_of(self.columns[operand][rows])
        wanted = np.array([value.real, value.imag][: parts.shape[1]], "float64")
        same = (parts == wanted) | (parts != parts) & (wanted != wanted)
        return np.asarray(rows[(same & (sign_bits(parts) == sign_bits(wanted))).all(axis=1)])

    @cached_property
    def merged(self) -> Members:
        """The members of all rules but the general ones."""
        return Members.joined([found for rule, found in self.members.items() if not rule.general])


@cache
def special_table(function: ElementwiseFunction, dtype: str) -> SpecialTable:
    columns = special_operands(dtype, function.operands)
    rules = [rule for rule in function.rules if rule.complex == dt.is_complex(dtype)]
    if dtype == "bfloat16":  # it enters a library through a cast, which need not keep the sign of a NaN
        rules = [rule for rule in rules if not re.search("[+-]nan", rule.text)]
    with np.errstate(all="ignore"):
        return SpecialTable(columns, {rule: _images(function, rule, dtype) for rule in rules})


@cache
def _parts(dtype: str, count: int) -> Parts:
    return Parts.of(special_operands(dtype, count))


def _images(function: ElementwiseFunction, rule: SpecialCase, dtype: str) -> list[Members]:
    parts, result = _parts(dtype, function.operands), parse_rule(rule.text)[1]
    if result[0] in ("computed", "approximate", "partwise"):
        return [_computed(function, result[0], dtype, parts.meeting(rule))]
    if result[0] == "formula":
        return [_by_formula(function, dtype, parts.meeting(rule))]
    images = []
    free = np.ones(len(parts.columns[0]), bool)
    for view, signs in parts.views(rule):
        meeting = view.meeting_as_written(rule) & free
        if len(rows := meeting.nonzero()[0]):
            free &= ~meeting
            answers = _stated(result, signs, rule.identity, [x[rows] for x in view.columns])
            images.append(
                Members(rows, Answers.exact(answers.want != 0) if function.result == "bool" else answers)
            )
    if not images:
        raise ValueError(f"no operand of the suite meets the special case {rule.text!r} of {function.name}")
    return images


def _stated(result: Sequence[str], signs: Sequence[int], identity: str, columns: list[Data]) -> Answers:
    """The answers that a rule spells out, for operands as it sees them."""
    shape, dtype = (len(columns[0]), len(result)), columns[0].dtype
    want, other, tolerance, signed = (np.zeros(shape, kind) for kind in (dtype, dtype, float, bool))
    order = list(zip(result, signs, strict=False))
    if identity == "rotation":
        order = [order[1], (order[0][0], -order[0][1])]
    for index, (text, sign) in enumerate(order):
        words = _EITHER_SIGN.get(text, text).split("|")
        for target, word in ((want, words[0]), (other, words[-1])):
            value = _value(word, columns)
            value = value / _DIVISORS[identity] if identity in _DIVISORS else value
            target[:, index] = value if sign > 0 else -value
        if words[0] in _ANGLES:
            tolerance[:, index] = abs(want[:, index]) * half_significand(dtype.name)
        elif text in ("positive", "negative"):
            tolerance[:, index] = math.inf
        numbers = (want[:, index] == want[:, index]) | (text in ("+nan", "-nan"))
        agree = (sign_bits(want[:, index]) == sign_bits(other[:, index])) | (words[1:] == ["nan"])
        signed[:, index] = numbers & agree
        if "*" in text:  # the sign of the sine of a huge number is a matter of accuracy
            huge = abs(columns[1]) > MODERATE
            other[huge, index], signed[huge, index] = -want[huge, index], False
    return Answers(want, other, tolerance, signed)


def _value(word: str, columns: list[Data]) -> float | Data:
    name = word.removeprefix("-").removeprefix("abs(").removesuffix(")")
    if name in _NAMED_PARTS:
        value = columns[_NAMED_PARTS[name]]
        value = abs(value) if "abs" in word else value
        return -value if word[0] == "-" else value
    size, times, wave = word.partition("*")
    if times:
        return np.array([math.copysign(float(size), _WAVES[wave](b)) for b in columns[1].tolist()])
    return _WORDS[word] if word in _WORDS else float(word)


def _by_formula(function: ElementwiseFunction, dtype: str, meeting: Data) -> Members:
    """For real operands that are moderate or not finite. A NaN may come from how the formula is put."""
    columns, evaluate = special_operands(dtype, function.operands), function.precise(dtype)
    rows = (meeting & is_moderate([np.nan_to_num(x, posinf=0, neginf=0) for x in columns])).nonzero()[0]
    values = np.array([float(evaluate(*(lifted(float(x[row])) for x in columns))) for row in rows])
    rows, want = rows[values == values], values[values == values, None].astype(function.result_dtype(dtype))
    if function.result == "bool":
        return Members(rows, Answers.exact(want))
    tolerance = np.nan_to_num(abs(want.astype(float)), posinf=0) * half_significand(dtype)
    return Members(rows, replace(Answers.exact(want), tolerance=tolerance).with_either_zero())


def _computed(function: ElementwiseFunction, how: str, dtype: str, meeting: Data) -> Members:
    columns = special_operands(dtype, function.operands)
    if how == "computed" and function.accuracy_in(dtype) == "approximate":
        meeting = meeting & is_moderate(columns)
    rows = meeting.nonzero()[0]
    chosen = [x[rows] for x in columns]
    if how == "partwise":
        flat = [parts_of(x).reshape(-1) for x in chosen]
        each = reference(function, flat, dt.real_of(dtype), np.ones(len(flat[0]), bool))
        want, other, tolerance, signed = (x.reshape(-1, 2).copy() for x in vars(each.required).values())
        lost = ~each.defined.reshape(-1, 2)  # a NaN went in or came out
        want[lost], other[lost], signed[lost] = math.nan, math.nan, False
        return Members(rows, Answers(want, other, tolerance, signed))
    found = reference(function, chosen, dtype, np.ones(len(rows), bool))
    if how == "approximate":
        want = found.required.want
        return Members(rows, replace(Answers.exact(want), tolerance=abs(want) * half_significand(dtype)))
    binding = found.binding.nonzero()[0]
    return Members(rows[binding], found.required[binding])
