"""Known failures, whether a baseline or a list names them, and what they cover."""

import fnmatch
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from ..inputs.dtypes import HALF_PRECISION, STANDARD
from ..spec import Spec
from ..spec.extra import extra_clauses
from .kinds import CRASH, HANG, When, is_within, meets, overlaps, unsized
from .model import Failure, Result, blocked_by

NO_DTYPE = "none"
# What an entry `gives`: the dtype of an input, a named one, or one that only the library has a name for.
GIVES = (_INPUT := "input", *STANDARD, *HALF_PRECISION, _OTHER := "other")
_DRAWN_CLASSES = {"drawn", "in a drawn sequence"}


def dtype_key(dtypes: Sequence[str]) -> str:
    """How a baseline spells the dtypes of one failure."""
    return " & ".join(dtypes) or NO_DTYPE


def _spellings(got: str, dtypes: Sequence[str]) -> list[str]:
    """Of a wrong dtype that came back for these, the one that suits the most dtypes first."""
    name = got if got in GIVES else _OTHER
    return [_INPUT, name] if got in dtypes else [name]


def gives_of(failures: Sequence[Failure], preferred: Collection[str]) -> list[tuple[str, ...]]:
    """How a baseline spells the wrong dtypes of each failure, so that few entries hold them all."""
    choices = [[_spellings(got, failure.dtypes) for got in failure.got_dtypes] for failure in failures]
    used = {*preferred, *(names[0] for each in choices for names in each if len(names) == 1)}
    return [
        tuple(sorted({names[-1] if names[-1] in used else names[0] for names in each})) for each in choices
    ]


def is_drawn(when: When) -> bool:
    """Whether a condition shows that no planned call meets it."""
    return any(_DRAWN_CLASSES.issuperset(classes) for classes in when.values())


def result_ids(spec: Spec) -> frozenset[str]:
    extra = {clause.id for api in spec.apis.values() for clause in extra_clauses(api).values()}
    return frozenset({clause.id for clause in spec.clauses() if not clause.untestable} | extra)


@cache
def matching(pattern: str, ids: frozenset[str]) -> frozenset[str]:
    """The ids that a pattern names. `*` stands for any text."""
    if "*" not in pattern:
        return frozenset([pattern] if pattern in ids else [])
    # Looking for its longest plain part first is much quicker than matching every id.
    part = max(re.split(r"[*?]", pattern.partition("[")[0]), key=len)
    likely = [name for name in ids if part in name]
    return frozenset(name for name in likely if fnmatch.fnmatchcase(name, pattern))


@dataclass(frozen=True)
class Cover:
    """What one entry of a baseline, or one line of a list, covers."""

    origin: str  # the file and line
    text: str  # the id as it is written there
    ids: frozenset[str]
    dtypes: frozenset[str] | None = None  # keys; None is all
    reason: str = ""
    run: bool = True
    outcome: str = "failed"
    kind: str = ""  # empty is any
    when: When = field(default_factory=dict)
    listed: bool = False  # it comes from a list, not from a baseline
    draws: str = ""  # those that found it, if the plan does not
    has_jobs: bool = False  # the baseline tells which CI jobs showed it
    gives: frozenset[str] = frozenset()  # the wrong dtypes that are known; empty is any

    @property
    def is_whole(self) -> bool:
        return self.dtypes is None and not self.when

    def includes(self, dtypes: Sequence[str], when: When) -> bool:
        return (self.dtypes is None or dtype_key(dtypes) in self.dtypes) and meets(when, self.when)

    def unknown_dtypes(self, dtypes: Sequence[str], got_dtypes: Sequence[str]) -> list[str]:
        """Of the wrong ones that came back for `dtypes`."""
        return [got for got in got_dtypes if self.gives and self.gives.isdisjoint(_spellings(got, dtypes))]

    def excuses(self, dtypes: Sequence[str], kind: str, when: When, got_dtypes: Sequence[str] = ()) -> bool:
        """A known wrong answer does not excuse a crash."""
        if self.outcome == "blocked" or (kind in (CRASH, HANG) and self.outcome != "crashed"):
            return False
        if self.unknown_dtypes(dtypes, got_dtypes):
            return False
        return self.includes(dtypes, when) and (not self.kind or is_within(kind, self.kind))

    def is_about(self, failure: Failure) -> bool:
        """Whether the failure is the one that is known, be it better or worse by now."""
        same_kind = not (self.kind and failure.kind) or unsized(self.kind) == unsized(failure.kind)
        same_dtypes = self.dtypes is None or dtype_key(failure.dtypes) in self.dtypes
        return self.outcome != "blocked" and same_kind and same_dtypes and overlaps(self.when, failure.when)

    def is_exactly(self, failure: Failure) -> bool:
        return (self.kind, self.when) == (failure.kind, failure.when) and self.is_about(failure)


class Known:
    def __init__(self, covers: Iterable[Cover] = ()) -> None:
        self.covers = list(covers)
        self.withholds_calls = any(not cover.run for cover in self.covers)
        self._by_id: dict[str, list[Cover]] = {}
        for cover in self.covers:
            for name in cover.ids:
                self._by_id.setdefault(name, []).append(cover)
        self._apis = {name.partition("/")[0] for name in self._by_id}

    def of(self, result_id: str) -> Sequence[Cover]:
        return self._by_id.get(result_id, ())

    def standing_for(self, result_id: str, parts: Iterable[str]) -> "Known":
        """For a result that is made of others: its entries cover those, whose own entries only guard."""
        guards = [cover for cover in self.covers if not cover.run]
        ids = frozenset(parts)
        return Known([*guards, *(replace(cover, ids=ids) for cover in self.of(result_id))])

    def expects(
        self, result_id: str, dtypes: Sequence[str], kind: str, when: When, got_dtypes: Sequence[str] = ()
    ) -> bool:
        return any(cover.excuses(dtypes, kind, when, got_dtypes) for cover in self.of(result_id))

    def unexplained(self, results: Sequence[Result]) -> list[Result]:
        """The blocked `must` clauses of which neither they nor their causes are known failures."""
        return [
            result
            for result, cause in blocked_by(results)
            if result.level == "must" and not (self.of(result.id) or self.of(cause) or cause in self._apis)
        ]

    def not_running(self, result_id: str) -> list[Cover]:
        """The covers that say not to run a clause at all."""
        return [cover for cover in self.of(result_id) if not cover.run and cover.is_whole]

    def withholding(
        self, ids: Sequence[str], dtypes: Sequence[str] | None = None, when: When | None = None
    ) -> Cover | None:
        """Why a case that judges all of `ids` must not run, or with no dtypes and condition, a whole job.

        A baseline guards against crashes, so one clause is enough. A list only stops what it covers wholly.
        """
        entries = [
            self.not_running(name)
            if dtypes is None
            else [cover for cover in self.of(name) if not cover.run and cover.includes(dtypes, when or {})]
            for name in ids
        ]
        guard = next((cover for covers in entries for cover in covers if not cover.listed), None)
        return guard or (entries[0][0] if entries and all(entries) else None)
