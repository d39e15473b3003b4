"""A gap in one sentence that could head an issue, with the smallest call in it."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..spec import IMPLICIT
from ..spec.extra import is_extra
from ..spec.model import SEQUENCED
from .conditions import OMITTED, Condition, either, is_about_data, joined
from .gaps import Gap, standard
from .kinds import CRASH, ERRATIC, HANG, OF_ERROR, PARAMETER, WRONG_VALUE, unsized
from .markup import one_line
from .model import Failure, Result
from .wording import WHOLE_KINDS, bare_call, dtype_names

_LONGEST, _LONGEST_CALL, _LONGEST_RULE = 160, 110, 100  # characters
_DETAILS = 110, 80, 60, 40  # characters of an error message
_FEW_DTYPES = 3
_LONGEST_SYMPTOM = 50
_DIFFERENTIATED = re.compile(r"f = lambda [^:]*: ([^;]*);")
_COMPILED = re.compile(r"def f\([^:]*\): return ([^;]*); out = ")
# Nearly every API has these, so their text says little of a fault, and two failures need not be alike.
_GENERAL_CLAUSES = {"values", "dtype", "shape", "accuracy", "empty", "scalars", "signature", "in-programs"}
_BREACHES = {"should": "departs from the advice", "convention": "breaks the convention"}


class Title(NamedTuple):
    code: str
    words: str

    def __str__(self) -> str:
        return one_line(f"`{self.code}` {self.words}")


def is_general(result: Result) -> bool:
    name = result.clause_name
    return name in _GENERAL_CLAUSES or name in IMPLICIT or result.topic == "autodiff" or is_extra(result.id)


def is_elementwise(result: Result) -> bool:
    api = standard("draft").apis.get(result.function)
    return api is not None and "operands" in api.facts


def is_special_case(result: Result) -> bool:
    return result.topic == "special-cases" and is_elementwise(result)


def title_of(gap: Gap) -> Title:
    call = smallest_call(gap)
    fitting = (words for words in _sentences(gap) if len(call) + len(words) <= _LONGEST)
    return Title(call, next(fitting, gap.symptom))


def smallest_call(gap: Gap) -> str:
    """Without what differentiates or compiles it, or follows it in a sequence."""
    result, source = gap.result, gap.example.call
    if inner := _DIFFERENTIATED.match(source) or _COMPILED.match(source):
        call = inner[1]
    elif result.clause_name in SEQUENCED and source.startswith("out = "):
        call = source.removeprefix("out = ").partition("; ")[0]
    else:
        call = bare_call(source)
    if len(call) > _LONGEST_CALL:
        name = f"{result.function.rpartition('.')[2]}("
        call = next((step for step in reversed(call.split("; ")) if name in step), "")
    return call if 0 < len(call) <= _LONGEST_CALL and result.clause_name != "present" else result.function


def _sentences(gap: Gap) -> Iterator[str]:
    """What may follow the call, from what says most to what is shortest."""
    result, failure, symptom = gap.result, gap.example, gap.symptom
    if result.clause_name == "present":
        return
    if gap.refused:
        yield f"fails: {result.function} {symptom}" if "(" in smallest_call(gap) else symptom
    told, where = _telling(failure), _in_dtypes(gap)
    # Of several subjects, some are incidental, and nothing tells which.
    untold = " ".join(Condition.of(failure).untold)
    when = _when(told.values()) or (
        f"with some {untold}" if untold in ("shapes", "values", "layouts") else ""
    )
    if rule := _rule(gap):
        when = _when(told.values())
        if not (where or when or failure.raises or len(failure.got) > _LONGEST_SYMPTOM):
            yield f"{rule}: {failure.got}"
        yield from (f"{rule} ({notes})" for notes in (_spaced(where, when), when, where) if notes)
        yield rule
    elif failure.raises and (message := failure.error.partition(": ")[2]):
        for width in _DETAILS:
            yield f"{_spaced(symptom, where, when)}: {textwrap.shorten(message, width, placeholder=' ...')}"
    elif failure.got and not failure.raises and failure.kind not in (CRASH, HANG):
        # The values of an example say more than their range. An element-wise result names its own.
        is_of_values = unsized(failure.kind) == WRONG_VALUE
        others = _when(words for factor, words in told.items() if not is_about_data(factor))
        values = ", ".join(f"{name} = {each}" for name, each in failure.values.items())
        if is_of_values and is_elementwise(result):
            yield f"{_spaced(symptom, where, others)}: {failure.got}"
        elif is_of_values and values:
            yield f"{_spaced(symptom, where, others)} at {values}: {failure.got}"
        yield f"{_spaced(symptom, where, when)}: {failure.got}"
        if is_of_values and values:
            yield f"{_spaced(symptom, where, others)} at {values}"
    yield from (_spaced(symptom, where, when), _spaced(symptom, when), _spaced(symptom, where))


def _spaced(*parts: str) -> str:
    return " ".join(filter(None, parts))


def _telling(failure: Failure) -> dict[str, str]:
    """The parts of the condition that the call does not show."""
    condition = Condition.of(failure)
    told = condition.told | {name: words for name, words in condition.seen.items() if name.endswith("size")}
    return {
        factor: words
        for factor, words in told.items()
        if (failure.when[factor][0] if factor == PARAMETER else factor) not in failure.keywords
        and not (factor == "mode" and "compiled" not in failure.when[factor])
        and factor != "call"
        and (OMITTED not in failure.when[factor] or len(told) == 1)
    }


def _when(phrases: Iterable[str]) -> str:
    words = joined(phrases, " and ")
    return words and f"when {words}"


def _in_dtypes(gap: Gap) -> str:
    """Beside another condition, other dtypes may only have lacked the right input."""
    failure = gap.example
    is_chance = failure.drawn or (bool(failure.when) and not failure.raises)
    dtypes = dtype_names(gap.failures) if gap.needs_dtypes and not is_chance else []
    most = 1 if any(" & " in each for each in dtypes) else _FEW_DTYPES
    if not 0 < len(dtypes) <= most or dtypes[0] in WHOLE_KINDS:
        return ""
    return f"for {either(dtypes, 'and').replace(' & ', ' with ')}"


def _rule(gap: Gap) -> str:
    """Where the clause is about one thing, that says more than the kind of failure."""
    result, failure = gap.result, gap.example
    rule = re.split(r"[.:;] ", result.clause)[0].removesuffix(".")
    is_about_error = failure.difference == OF_ERROR and ("Error" in rule or result.topic == "errors")
    is_abrupt = (failure.raises and not is_about_error) or failure.kind in (CRASH, HANG, *ERRATIC)
    is_vague = result.clause_name in _GENERAL_CLAUSES or result.topic == "autodiff" or rule.startswith("It ")
    if is_abrupt or is_vague or is_special_case(result) or not 0 < len(rule) <= _LONGEST_RULE:
        return ""
    first = rule.partition(" ")[0]
    if first.istitle() and first != "Python":
        rule = rule[0].lower() + rule[1:]
    return f"{_BREACHES.get(result.level, 'breaks the rule')} that {rule}"
