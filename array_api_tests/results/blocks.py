"""The entries of a baseline while it is updated, each with the CI jobs that need it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from .baseline import Entry


@dataclass(frozen=True)
class Block:
    entry: Entry
    jobs: frozenset[int]  # positions among the `[[tested]]` tables
    sources: tuple[int, ...] = ()  # positions of the entries that it comes from
    home: int | None = None  # the position of its cause's heading


def regrouped(blocks: Iterable[Block], read: list[Block]) -> Iterator[Block]:
    """Those that differ only in dtypes and jobs become one for each set of jobs, if any has changed."""
    groups: dict[str, list[Block]] = {}
    for block in blocks:
        key = repr((replace(block.entry, dtypes=[], seen_in=[]), bool(block.entry.dtypes), block.home))
        groups.setdefault(key, []).append(block)
    for group in groups.values():
        if len(group) == 1 or all(block.sources and block == read[block.sources[0]] for block in group):
            yield from group
        else:
            yield from _by_jobs(group)


def _by_jobs(group: list[Block]) -> Iterator[Block]:
    holding: dict[str, list[Block]] = {}
    for block in group:
        for dtype in block.entry.dtypes or [""]:
            holding.setdefault(dtype, []).append(block)
    by_jobs: dict[frozenset[int], list[str]] = {}
    for dtype, blocks in holding.items():
        by_jobs.setdefault(frozenset().union(*(block.jobs for block in blocks)), []).append(dtype)
    for jobs, dtypes in by_jobs.items():
        parts = [block for dtype in dtypes for block in holding[dtype]]
        entry = parts[0].entry
        if entry.dtypes and set(entry.dtypes) != set(dtypes):
            entry = replace(entry, dtypes=sorted(dtypes))
        sources = tuple(sorted({source for block in parts for source in block.sources}))
        yield Block(entry, jobs, sources, parts[0].home)
