"""What a report proves to be fixed."""

from collections.abc import Iterable

from ..inputs.dtypes import HALF_PRECISION, STANDARD
from ..spec import IMPLICIT, load_spec
from ..spec.extra import is_extra
from .kinds import ERRATIC
from .known import Cover, dtype_key
from .model import Result
from .report import COMPILED, Report
from .tested import unasked_dtypes


class Evidence:
    """What the run did not try in full, or with other draws than those that found it, it does not prove."""

    def __init__(self, report: Report, draws: Iterable[str]) -> None:
        self._draws = {"", *draws}
        self._results = {result.id: result for result in report.results}
        self._extra = frozenset(filter(is_extra, self._results))
        self._verdicts: dict[frozenset[str], list[Result]] = {}
        options = report.options
        self._reduced = options.get("profile") == "quick" or options.get("max_size") is not None
        self._is_compiled = report.mode == COMPILED  # a list speaks of eager runs
        self._skipped = set(options.get("skipped_dtypes") or ())
        self._untested = self._skipped | set(options.get("absent_dtypes") or ()).difference(HALF_PRECISION)
        self._untested |= set(STANDARD).difference(load_spec(report.spec_version).dtypes("all"))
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
        is_of_extra = not self._extra.isdisjoint(cover.ids)
        if cover.dtypes is None:
            return None if self._skipped or (is_of_extra and self._unasked) else []
        untested = self._untested | (self._untested_extra if is_of_extra else set())
        return [key for key in cover.dtypes if not untested.isdisjoint(key.split(" & "))]

    def judged(self, cover: Cover) -> list[Result]:
        """The cover's verdicts, if the run gave them all in full."""
        # A reduced run only takes back what it has itself shown.
        is_beyond = self._is_compiled if cover.listed else self._reduced and not cover.has_jobs
        if is_beyond or not cover.run or cover.draws not in self._draws:
            return []
        if cover.ids not in self._verdicts:
            self._verdicts[cover.ids] = self._in_full(cover.ids)
        return self._verdicts[cover.ids]

    def _in_full(self, ids: frozenset[str]) -> list[Result]:
        # The clauses that no check declares have no result where no case gives occasion for them.
        needed = [name for name in ids if not (name.rpartition("/")[2] in IMPLICIT or is_extra(name))]
        if any(name not in self._results for name in needed):
            return []
        results = [self._results[name] for name in sorted(ids) if name in self._results]
        if any(result.partial or result.outcome in ("blocked", "crashed") for result in results):
            return []
        return [result for result in results if result.outcome != "skipped"]
