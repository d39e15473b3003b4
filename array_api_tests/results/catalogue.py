"""Spells the clauses that a job tested as their difference from a list that never changes.

A list that followed the suite would make a saved baseline claim the clauses that a later release adds.
Those are named one by one instead, or get a catalogue with the next number.
"""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from .shorthand import id_groups, ids_in, wrapped

LATEST = 1


@cache
def catalogue(number: int) -> frozenset[str]:
    """0 is the empty one."""
    if not number:
        return frozenset()
    return frozenset(ids_in(Path(__file__).with_name(f"catalogue-{number}.txt").read_text(encoding="utf-8")))


def tested_ids(number: int, without: str, clauses: str) -> frozenset[str]:
    """In `without`, `*` is every API or every clause."""
    gone = set(ids_in(without))
    return frozenset(name for name in catalogue(number) if gone.isdisjoint(_spellings(name))).union(
        ids_in(clauses)
    )


@cache
def spelled(ids: frozenset[str]) -> tuple[int, str, str]:
    """The arguments of `tested_ids` that give these ids."""
    apis = {name.partition("/")[0] for name in ids}
    reached = {name for name in catalogue(LATEST) if name.partition("/")[0] in apis}
    lead: Counter[str] = Counter()  # by how many APIs a clause is more often tested than not
    for name in reached:
        lead[name.partition("/")[2]] += 1 if name in ids else -1
    gone = {_spellings(name)[1] for name in catalogue(LATEST) - reached}
    gone |= {f"*/{clause}" for clause, count in lead.items() if count < 0}
    kept = {name for name in reached if gone.isdisjoint(_spellings(name))}
    difference, whole = (LATEST, ids_text(gone | (kept - ids)), ids_text(ids - kept)), (0, "", ids_text(ids))
    return min(whole, difference, key=lambda way: len(way[1] + way[2]))


def _spellings(name: str) -> tuple[str, str, str]:
    api, _, clause = name.partition("/")
    return name, f"{api}/*", f"*/{clause}"


def ids_text(ids: Iterable[str]) -> str:
    """A line for each group keeps diffs short."""
    return wrapped([group] for group in id_groups(ids))
