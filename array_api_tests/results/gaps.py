"""A result's failures as gaps: each way in which it fails, with the keywords that it takes to meet it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

from ..spec import Api, Spec, load_spec, releases
from ..spec.model import IMPLICIT
from .conditions import OMITTED, Condition
from .harm import Harm, harm_of, rank
from .kinds import CRASH, HANG, PARAMETER, condition_text, size_of, unsized
from .model import Failure, Result
from .wording import symptom

LONGEST_REPRODUCER = 20_000  # characters, past which a page leaves it in the report
_LAZY_LAYOUTS = {"conjugated", "negated"}
# Clauses about what happens when a keyword is left out.
_OF_ABSENCE = {
    "default-copy": ["copy"],
    "default-rtol": ["rtol"],
    "default-device": ["device"],
    "axis-required": ["axis"],
    "device-inferred": ["device"],
    "inferred-dtype": ["dtype"],
}
# Clauses whose every case has one sort of argument, so that no failure's condition has to name it.
ABOUT = _OF_ABSENCE | {
    "whole-axis": ["s"],
    "negative-axes": ["axes"],
    "no-axes": ["axis"],
    "several-axes": ["axis"],
    "shared-shift": ["axis"],
    "explicit-none": ["axis"],
    "fractional-correction": ["correction"],
    "order-zero": ["n"],
    "no-bounds": ["min", "max"],
    "min-by-position": ["max"],
}


@cache
def standard(version: str) -> Spec:
    """A report may be of a version that this release does not know."""
    return load_spec(version if version in releases() else "draft")


def keywords_of(api: Api | None) -> list[str]:
    parameters = api.parameters.values() if api else ()
    return [p.name for p in parameters if p.default is not p.empty and p.kind is not p.POSITIONAL_ONLY]


def is_about(result: Result, keyword: str) -> bool:
    """Whether the clause is a rule for this keyword."""
    name = result.clause_name
    words = [*name.split("-"), *ABOUT.get(name, ())]
    return name not in IMPLICIT and (keyword in words or bool(re.search(rf"\b{keyword}=", result.clause)))


@dataclass(eq=False)
class Gap:
    result: Result
    failures: list[Failure]  # of one kind and condition
    keywords: Sequence[str]  # all that the API has
    needs: tuple[str, ...]  # the keywords without which it does not show
    within: str = ""  # a wider clause, whose calls include this one's

    @cached_property
    def example(self) -> Failure:
        return min(self.failures, key=Failure.plainness)

    @cached_property
    def dtypes(self) -> set[str]:
        return {dtype for failure in self.failures for dtype in failure.dtypes} or {"none"}

    @property
    def edge(self) -> bool:
        return all(failure.edge for failure in self.failures)

    @cached_property
    def harm(self) -> Harm:
        return harm_of(self.result, self.example)

    @property
    def rank(self) -> tuple[bool, float]:
        """The lowest matters most."""
        return self.edge, rank(self.harm, self.result.level)

    @property
    def without(self) -> list[str]:
        """The keywords that have to be left out."""
        absent = _OF_ABSENCE.get(self.result.clause_name, ())
        return [
            name
            for name in self.keywords
            if self.example.when.get(name) == [OMITTED] or (name in absent and name not in self.needs)
        ]

    @property
    def refused(self) -> str:
        """The keyword that the API does not take at all, if that is the gap."""
        keyword = self.example.keyword
        return keyword if keyword in self.needs else ""

    @property
    def is_total(self) -> bool:
        """Whether no call in its dtypes, and with its keywords, can work."""
        name, failure = self.result.clause_name, self.example
        ends = failure.kind.startswith("raises ") or failure.kind in (CRASH, HANG)
        is_always = not (failure.when or any(each.spares_some_calls for each in self.failures))
        return name == "present" or bool(self.refused) or (name == "values" and ends and is_always)

    @property
    def in_any_dtype(self) -> bool:
        """Checks of errors try one dtype, which is then no part of the condition."""
        dtypes = {tuple(failure.dtypes) for failure in self.failures}
        is_arbitrary = self.result.topic == "errors" and len(dtypes) == 1
        return bool(self.refused) or () in dtypes or is_arbitrary

    @property
    def needs_dtypes(self) -> bool:
        """Whether other dtypes were seen not to have it. One that fails otherwise may hide it."""
        own = {tuple(failure.dtypes) for failure in self.failures}
        others = (f for f in self.result.failures if f.raises == self.example.raises and f.edge == self.edge)
        has_rivals = any(tuple(failure.dtypes) not in own for failure in others)
        return not (self.in_any_dtype or self.example.in_all_dtypes or has_rivals or self.needs_lazy_input)

    @property
    def needs_lazy_input(self) -> bool:
        """Only some dtypes can be made into one."""
        return any(set(classes) <= _LAZY_LAYOUTS for classes in self.example.when.values())

    @property
    def symptom(self) -> str:
        if self.refused:
            return f"does not take {self.refused}="
        return symptom(self.result, max(self.failures, key=lambda failure: size_of(failure.kind)))

    def condition(self) -> str:
        """In words, such as "with keepdims=True when the input is 0-d"."""
        failure = self.example
        when = {name: classes for name, classes in failure.when.items() if name != self.refused}
        told = *when, *when.get(PARAMETER, ()), self.refused
        # "With n=0, but not with `diff(x, n=0)`" would read as a contradiction.
        untold = (name for name in self.needs if name not in told and f" {name}=" not in failure.contrast)
        implied = ", ".join(map(self._given, untold))
        phrase = Condition.of(replace(failure, when=when)).phrase
        # The plan may meet such a fault in every class, as each holds some extremes.
        if self.edge and self.result.clause_name == "values" and failure.inputs and not when:
            phrase = "for extreme values, such as the example's"
        return ", ".join(filter(None, [implied and f"with {implied}", phrase]))

    def _given(self, keyword: str) -> str:
        """With its value, if every failing call has the same plain one."""
        values = {failure.keywords[keyword] for failure in self.failures if keyword in failure.keywords}
        is_plain = len(values) == 1 and values <= {"True", "False", "None", "()", "0"}
        return f"{keyword}={values.pop() if is_plain else ' given'}"


def gaps_of(result: Result, spec: Spec) -> list[Gap]:
    api = spec.apis.get(result.function)
    keywords, clause = keywords_of(api), api.clauses.get(result.clause_name) if api else None
    within = clause.facts.get("within", "") if clause else ""
    gaps: dict[tuple[object, ...], Gap] = {}
    for failure in result.failures:
        needs = _needs(result, failure, keywords)
        key = unsized(failure.kind), bool(size_of(failure.kind)), condition_text(failure.when), needs
        gaps.setdefault(key, Gap(result, [], keywords, needs, within)).failures.append(failure)
    return list(gaps.values())


def _needs(result: Result, failure: Failure, keywords: Sequence[str]) -> tuple[str, ...]:
    """In doubt a keyword is not needed, so that the gap counts for more questions, not fewer."""
    passed = [name for name in failure.keywords if name in keywords]
    # A signature is also inspected, with no call.
    if (refused := failure.keyword) in (keywords if result.topic == "signature" else passed):
        return (refused,)
    if result.topic == "signature":
        return tuple(passed[-1:])  # that check names one argument at a time
    if not failure.kind:
        return ()  # the first release did not simplify its calls
    return tuple(
        name
        for name in keywords
        if name in passed
        and (OMITTED not in failure.when[name] if name in failure.when else is_about(result, name))
    )
