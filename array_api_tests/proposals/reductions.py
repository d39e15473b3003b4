"""The facts, clauses and special cases of a new reduction, which a formula defines."""

import math
from collections.abc import Iterable
from functools import cache
from itertools import combinations
from typing import NamedTuple

from ..errors import UsageError, unknown
from ..oracle import formulas
from ..spec import Api, Clause
from ..spec.model import Table

FACTS: Table = {
    "chapter": "statistics",
    "signature": "(x, /, *, axis=None, keepdims=False)",
    "accepts": ["real floating"],
}
CLAUSES: dict[str, Table] = {
    "values": {"topic": "values", "says": "Each result is {computes}, over its elements x."},
    "dtype": {"topic": "dtype", "says": "The result has the dtype of x."},
    "shape": {
        "topic": "shape",
        "says": "The reduced axes are dropped, or with keepdims=True have size 1.",
    },
    "all-axes": {"topic": "values", "says": "With axis left out or None, all axes are reduced."},
    "several-axes": {"topic": "values", "says": "With a tuple of axes, those are reduced together."},
    "no-axes": {"topic": "values", "says": "An empty tuple names no axis, so each element is reduced alone."},
    "no-results": {
        "topic": "values",
        "says": "An empty array can be reduced along an axis that is not empty.",
    },
    "wide-range": {
        "topic": "values",
        "says": "The result survives overflow and underflow in the steps of {computes}.",
    },
    "accuracy": {
        "topic": "accuracy",
        "level": "should",
        "says": "The error is within what a numerically sound algorithm leaves.",
    },
}

# Every element is of one kind. Which case a lane is depends only on the kinds in it.
KINDS = {"positive": 1.5, "negative": -2.0, "0": 0.0, "+inf": math.inf, "-inf": -math.inf, "nan": math.nan}
FINITE = frozenset(["positive", "negative", "0"])
Kinds = frozenset[str]
_TERMS = {kind: frozenset([kind]) for kind in KINDS} | {"inf": frozenset(["+inf", "-inf"]), "finite": FINITE}
_QUANTIFIERS = {"some": "some element is", "all": "every element is", "no": "no element is"}
_EXAMPLE = 'One reads: "some +inf, no nan -> +inf", or "empty -> 0".'


class Rule(NamedTuple):
    lanes: tuple[Kinds, ...]  # the mixtures that it is for, the simplest first
    result: float | None  # None: what the formula gives
    says: str


def is_reduction(table: Table, is_new: bool) -> bool:
    """Whether an [api] table is to be read as one: nothing else that has a formula can lack operands."""
    if "formula" not in table or "operands" in table:
        return False
    return (is_new and "like" not in table) or formulas.reduces(table["formula"])


def kind_of(element: float) -> str:
    if element != element:
        return "nan"
    if math.isinf(element):
        return "+inf" if element > 0 else "-inf"
    return "positive" if element > 0 else "negative" if element else "0"


@cache
def parse_case(text: str) -> Rule:
    when, arrow, then = (part.strip() for part in text.partition("->"))
    if not arrow:
        raise UsageError(f"the special case {text!r} has no '->' before its result. {_EXAMPLE}")
    try:
        result = None if then == "formula" else float(then)
    except ValueError:
        raise UsageError(f"the result in {text!r} must be a number, +inf, -inf, nan or formula.") from None
    gives = "what the formula gives" if result is None else then
    if when == "empty":
        return Rule((frozenset(),), result, f"Gives {gives} for no elements.")
    lanes = [frozenset(kinds) for count in range(len(KINDS)) for kinds in combinations(KINDS, count + 1)]
    words = []
    for condition in when.split(","):
        quantifier, _, term = " ".join(condition.split()).partition(" ")
        if quantifier not in _QUANTIFIERS:
            raise UsageError(f"each condition in {text!r} must start with some, all or no. {_EXAMPLE}")
        if term not in _TERMS:
            raise unknown("kind of element", term, _TERMS)
        lanes = [kinds for kinds in lanes if _holds(quantifier, _TERMS[term], kinds)]
        words.append(f"{_QUANTIFIERS[quantifier]} {term}")
    return Rule(tuple(lanes), result, f"Gives {gives} where {' and '.join(words)}.")


def _holds(quantifier: str, term: Kinds, kinds: Kinds) -> bool:
    return kinds <= term if quantifier == "all" else kinds.isdisjoint(term) == (quantifier == "no")


def case_table(table: Table) -> Table:
    if table.get("domain", "real") != "real":
        raise UsageError("a reduction has only real special cases.")
    return {"topic": "special-cases", "says": parse_case(table["rule"]).says, **table}


def cases_by_kinds(clauses: Iterable[Clause]) -> dict[Kinds, Clause]:
    return {
        kinds: clause
        for clause in clauses
        if "rule" in clause.facts
        for kinds in parse_case(clause.facts["rule"]).lanes
    }


def require_sound_cases(api: Api) -> None:
    """Each has to be met by some elements, and no elements may meet two."""
    cases = [clause for clause in api.clauses.values() if "rule" in clause.facts]
    for case in cases:
        if case.name in CLAUSES:
            raise UsageError(f"every reduction has a clause {case.name}. Give the special case another name.")
        if not parse_case(case.facts["rule"]).lanes:
            raise UsageError(f"no elements meet the special case {case.facts['rule']!r}.")
    for first, second in combinations(cases, 2):
        ours, theirs = (parse_case(case.facts["rule"]).lanes for case in (first, second))
        if shared := [kinds for kinds in ours if kinds in theirs]:
            elements = [KINDS[kind] for kind in KINDS if kind in shared[0]]
            raise UsageError(
                f"the special cases {first.name} and {second.name} both apply to {elements}. "
                'Narrow one with a condition such as "no nan".'
            )


def left_open(api: Api) -> list[str]:
    """In words, the special inputs for which it says nothing."""
    cases = cases_by_kinds(api.clauses.values())
    special = [kind for kind in KINDS if kind not in FINITE]
    lanes = [[], *([kind] for kind in special), *(["positive", kind] for kind in special)]
    lanes += map(list, combinations(special, 2))
    return [str([KINDS[kind] for kind in lane]) for lane in lanes if frozenset(lane) not in cases]
