"""Known failures, whether a baseline or a list names them: what they cover, and which are fixed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase

from ..cases.dtypes import HALF_PRECISION
from ..spec import IMPLICIT, Spec
from ..spec.extra import extra_clauses, is_extra
from .kinds import CRASH, ERRATIC, HANG, When, is_within, meets, overlaps, unsized
from .model import Failure, Result, blocked_by
from .report import COMPILED, Report
from .tested import unasked_dtypes

NO_DTYPE = "none"


def dtype_key(dtypes: Sequence[str]) -> str:
    """How a baseline spells the dtypes of one failure."""
    return " & ".join(dtypes) or NO_DTYPE


def result_ids(spec: Spec) -> set[str]:
    extra = {clause.id for api in spec.apis.values() for clause in extra_clauses(api).values()}
    return {clause.id for clause in spec.clauses() if not clause.untestable} | extra


def matching(pattern: str, ids: Iterable[str]) -> frozenset[str]:
    """The ids that a pattern names. `*` stands for any text."""
    if "*" not in pattern:
        return frozenset([pattern] if pattern in ids else [])
    return frozenset(name for name in ids if fnmatchcase(name, pattern))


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

    @property
    def is_whole(self) -> bool:
        return self.dtypes is None and not self.when

    def includes(self, dtypes: Sequence[str], when: When) -> bool:
        return (self.dtypes is None or dtype_key(dtypes) in self.dtypes) and meets(when, self.when)

    def excuses(self, dtypes: Sequence[str], kind: str, when: When) -> bool:
        """A known wrong answer does not excuse a crash."""
        if self.outcome == "blocked" or (kind in (CRASH, HANG) and self.outcome != "crashed"):
            return False
        return self.includes(dtypes, when) and (not self.kind or is_within(kind, self.kind))

    def is_about(self, failure: Failure) -> bool:
        """Whether the failure is the one that is known, be it better or worse by now."""
        same_kind = not (self.kind and failure.kind) or unsized(self.kind) == unsized(failure.kind)
        same_dtypes = self.dtypes is None or dtype_key(failure.dtypes) in self.dtypes
        return self.outcome != "blocked" and same_kind and same_dtypes and overlaps(self.when, failure.when)


class Known:
    """With `other_draws`, the baseline was made with other drawn inputs than this run's."""

    def __init__(self, covers: Iterable[Cover] = (), other_draws: bool = False) -> None:
        self.covers, self._other_draws = list(covers), other_draws
        self.has_bans = any(not cover.run for cover in self.covers)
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
        return Known([*guards, *(replace(cover, ids=ids) for cover in self.of(result_id))], self._other_draws)

    def expects(self, result_id: str, dtypes: Sequence[str], kind: str, when: When) -> bool:
        return any(cover.excuses(dtypes, kind, when) for cover in self.of(result_id))

    def expects_drawn(self, result_id: str, dtypes: Sequence[str], kind: str, when: When) -> bool:
        """Other draws meet a known fault in forms that no baseline could list, so its clause is enough."""
        if self._other_draws and any(cover.kind for cover in self.of(result_id)):
            return True
        return self.expects(result_id, dtypes, kind, when)

    def unexplained(self, results: Sequence[Result]) -> list[Result]:
        """The blocked `must` clauses of which neither they nor their causes are known failures."""
        return [
            result
            for result, cause in blocked_by(results)
            if result.level == "must" and not (self.of(result.id) or self.of(cause) or cause in self._apis)
        ]

    def banning(self, result_id: str) -> list[Cover]:
        """The covers that say not to run a clause at all."""
        return [cover for cover in self.of(result_id) if not cover.run and cover.is_whole]

    def withholding(
        self, ids: Sequence[str], dtypes: Sequence[str] | None = None, when: When | None = None
    ) -> Cover | None:
        """Why a case that judges all of `ids` must not run, or with no dtypes and condition, a whole job.

        A baseline guards against crashes, so one clause is enough. A list only stops what it covers wholly.
        """
        bans = [
            self.banning(name)
            if dtypes is None
            else [cover for cover in self.of(name) if not cover.run and cover.includes(dtypes, when or {})]
            for name in ids
        ]
        guard = next((cover for covers in bans for cover in covers if not cover.listed), None)
        return guard or (bans[0][0] if bans and all(bans) else None)


class Evidence:
    """What a report proves to be fixed. What it did not run in full, it does not prove."""

    def __init__(self, report: Report) -> None:
        self._results = {result.id: result for result in report.results}
        options = report.options
        self._reduced = options.get("profile") == "quick" or options.get("max_size") is not None
        self._is_compiled = report.mode == COMPILED  # a list speaks of eager runs
        self._skipped = set(options.get("skipped_dtypes") or ())
        self._untested = self._skipped | set(options.get("absent_dtypes") or ()).difference(HALF_PRECISION)
        # These count only for their own clauses: those on derivatives have them in any run.
        self._unasked = unasked_dtypes(report)
        self._untested_extra = set(HALF_PRECISION).difference(options.get("dtypes") or ())

    def fixed(self, cover: Cover) -> list[str] | None:
        """None if nothing of a cover is fixed. Else the dtypes that are, or [] for the whole of it."""
        results = self.judged(cover)
        if not results or cover.kind in ERRATIC:
            return None
        failing = {dtype_key(f.dtypes) for result in results for f in result.failures if cover.is_about(f)}
        if cover.dtypes is None:
            return [] if not failing and (self.untested(cover) == [] or cover.listed) else None
        mended = sorted(cover.dtypes.difference(failing, self.untested(cover) or ()))
        return [] if len(mended) == len(cover.dtypes) else mended or None

    def untested(self, cover: Cover) -> list[str] | None:
        """The dtypes of a cover that the run did not try. None if they cannot be listed."""
        is_of_extra = any(is_extra(name) for name in cover.ids if name in self._results)
        if cover.dtypes is None:
            return None if self._skipped or (is_of_extra and self._unasked) else []
        untested = self._untested | (self._untested_extra if is_of_extra else set())
        return [key for key in cover.dtypes if not untested.isdisjoint(key.split(" & "))]

    def judged(self, cover: Cover) -> list[Result]:
        """The cover's verdicts, if the run gave them all in full."""
        if not cover.run or (self._is_compiled if cover.listed else self._reduced):
            return []
        # The clauses that no check declares have no result where no case gives occasion for them.
        needed = [name for name in cover.ids if not (name.rpartition("/")[2] in IMPLICIT or is_extra(name))]
        if any(name not in self._results for name in needed):
            return []
        results = [self._results[name] for name in sorted(cover.ids) if name in self._results]
        if any(result.partial or result.outcome in ("blocked", "crashed") for result in results):
            return []
        return [result for result in results if result.outcome != "skipped"]
