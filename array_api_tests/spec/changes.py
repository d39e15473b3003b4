"""What differs between two versions of the standard."""

from collections.abc import Iterator, Mapping
from typing import Any

from .model import Api, Clause, Spec

_SHOWN_APART = ("signature", "says", "level", "topic")


def changes(old: Spec, new: Spec) -> dict[str, list[str]]:
    """Lines under headings. A heading with no lines is left out."""
    kept = [(old.apis[name], api) for name, api in new.apis.items() if name in old.apis]
    sections = {
        "APIs added": [f"+ {name}{api.signature}" for name, api in new.apis.items() if name not in old.apis],
        "APIs removed": [
            f"- {name}{api.signature}" for name, api in old.apis.items() if name not in new.apis
        ],
        "Signatures changed": [
            f"~ {a.name}{a.signature} -> {b.signature}" for a, b in kept if a.signature != b.signature
        ],
        "Facts changed": [f"~ {a.name}: {change}" for a, b in kept for change in _facts(a.facts, b.facts)]
        + [f"~ {change}" for change in _facts(old.facts, new.facts)],
        "Type promotion": list(_promotion(old, new)),
        "Clauses": [line for a, b in kept for line in _clauses(a, b)],
    }
    return {heading: lines for heading, lines in sections.items() if lines}


def _facts(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[str]:
    for key in {**old, **new}:
        # Compared as text, since one fact is NaN.
        before, after = (repr(facts[key]) if key in facts else "none" for facts in (old, new))
        if key not in _SHOWN_APART and before != after:
            yield f"{key} {before} -> {after}"


def _promotion(old: Spec, new: Spec) -> Iterator[str]:
    dtypes = list(dict.fromkeys([*old.dtypes("all"), *new.dtypes("all")]))
    for index, a in enumerate(dtypes):
        for b in dtypes[index:]:
            if (before := old.promote(a, b)) != (after := new.promote(a, b)):
                yield f"~ {a} with {b}: {before or 'undefined'} -> {after or 'undefined'}"


def _clauses(old: Api, new: Api) -> Iterator[str]:
    for name, clause in {**old.clauses, **new.clauses}.items():
        if name not in old.clauses or name not in new.clauses:
            yield f"{'+' if name in new.clauses else '-'} {clause.id} ({clause.level}): {clause.says}"
        elif notes := list(_clause_notes(old.clauses[name], clause)):
            yield f"~ {clause.id}: {'; '.join(notes)}"


def _clause_notes(old: Clause, new: Clause) -> Iterator[str]:
    for before, after in ((old.level, new.level), (old.topic, new.topic)):
        if before != after:
            yield f"{before} -> {after}"
    yield from _facts(old.facts, new.facts)
    if old.says != new.says:
        yield f'"{old.says}" -> "{new.says}"'
