"""Known failures, whether a baseline or a list names them: what they cover, and which are fixed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from ..spec import IMPLICIT, Spec
from .model import Result
from .report import Report

NO_DTYPE = "none"


def dtype_key(dtypes: Sequence[str]) -> str:
    """How a baseline spells the dtypes of one failure."""
    return " & ".join(dtypes) or NO_DTYPE


def result_ids(spec: Spec) -> set[str]:
    return {clause.id for clause in spec.clauses() if not clause.untestable}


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
    crashes: bool = False
    listed: bool = False  # it comes from a list, not from a baseline

    def includes(self, dtypes: Sequence[str]) -> bool:
        return self.dtypes is None or dtype_key(dtypes) in self.dtypes


class Known:
    def __init__(self, covers: Iterable[Cover] = ()) -> None:
        self.covers = list(covers)
        self._by_id: dict[str, list[Cover]] = {}
        for cover in self.covers:
            for name in cover.ids:
                self._by_id.setdefault(name, []).append(cover)

    def covering(self, result_id: str, dtypes: Sequence[str]) -> list[Cover]:
        return [cover for cover in self._by_id.get(result_id, ()) if cover.includes(dtypes)]

    def expects(self, result_id: str, dtypes: Sequence[str]) -> bool:
        return bool(self.covering(result_id, dtypes))

    def expects_crash(self, result_id: str, dtypes: Sequence[str]) -> bool:
        """A known wrong answer does not excuse a crash."""
        return any(cover.crashes for cover in self.covering(result_id, dtypes))

    def banning(self, result_id: str, dtypes: Sequence[str] | None = None) -> list[Cover]:
        """The covers that say not to run a clause in these dtypes, or (None) in any dtype at all."""
        covers = [cover for cover in self._by_id.get(result_id, ()) if not cover.run]
        return [c for c in covers if (c.dtypes is None if dtypes is None else c.includes(dtypes))]

    def withholding(self, ids: Sequence[str], dtypes: Sequence[str] | None = None) -> Cover | None:
        """Why something that judges all of `ids` must not run.

        A baseline guards against crashes, so one clause is enough. A list only stops what it covers wholly.
        """
        bans = [self.banning(name, dtypes) for name in ids]
        guard = next((cover for covers in bans for cover in covers if not cover.listed), None)
        return guard or (bans[0][0] if bans and all(bans) else None)


class Evidence:
    """What a report proves to be fixed. What it did not run in full, it does not prove."""

    def __init__(self, report: Report) -> None:
        self._results = {result.id: result for result in report.results}
        options = report.options
        self._reduced = options.get("profile") == "quick" or options.get("max_size") is not None
        self._all_dtypes = not options.get("skipped_dtypes")
        self._untested = set(options.get("skipped_dtypes") or ()) | set(options.get("absent_dtypes") or ())

    def fixed(self, cover: Cover) -> list[str] | None:
        """None if nothing of a cover is fixed. Else the dtypes that are, or [] for the whole of it."""
        results = self._judged(cover)
        if not results:
            return None
        failing = {dtype_key(failure.dtypes) for result in results for failure in result.failures}
        if cover.dtypes is None:
            return [] if not failing and (self._all_dtypes or cover.listed) else None
        mended = [
            key for key in sorted(cover.dtypes - failing) if self._untested.isdisjoint(key.split(" & "))
        ]
        return [] if len(mended) == len(cover.dtypes) else mended or None

    def _judged(self, cover: Cover) -> list[Result]:
        if not cover.run or (self._reduced and not cover.listed):
            return []
        # The two clauses that are judged on every case have no result where no case passes an array.
        needed = [name for name in cover.ids if name.rpartition("/")[2] not in IMPLICIT]
        if any(name not in self._results for name in needed):
            return []
        results = [self._results[name] for name in cover.ids if name in self._results]
        if any(result.partial or result.outcome in ("blocked", "crashed") for result in results):
            return []
        return [result for result in results if result.outcome != "skipped"]
