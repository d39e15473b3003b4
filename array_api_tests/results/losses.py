"""What a run has lost of what a baseline records as tested."""

from collections.abc import Collection, Iterator, Sequence

from ..errors import plain
from ..spec.extra import is_extra
from .ci_jobs import has_options_of, nearest, own_record
from .model import Result
from .report import MAX_RANK, Report
from .tested import Tested, unasked_dtypes

HIGHEST_RANK = 32  # no case comes near it


def held_version(records: Sequence[Tested], now: Tested) -> str:
    """The version for a run in which the user chose none. Claiming an older one does not get it."""
    facts = now.facts._replace(spec_version="")
    found = nearest([record for record in records if record.applies_to(facts)], now)
    found = [record for record in found if "version" in record.claims] or found
    return max(now.version, min((record.version for record in found), default=""))


class Coverage:
    """Holds a run to the record of its job or, if there is none, to what the nearest ones agree on."""

    def __init__(self, records: Sequence[Tested], blank: Report) -> None:
        now = self._now = Tested.of(blank)
        self._unasked = unasked_dtypes(blank)
        own = own_record(records, now)
        applying = [own] if own else [record for record in records if record.applies_to(now.facts)]
        alike = [record for record in applying if has_options_of(record, now)]
        on_device = [each for each in applying if each.options.get("device") == now.options.get("device")]
        self._is_alike, self._records = bool(alike), nearest(alike or on_device, now)
        self._claiming = [record for record in self._records or nearest(applying, now) if record.claims]

    def lost_inputs(self) -> list[str]:
        """The dtypes, layouts, devices and claims that were there and are gone."""
        inputs = _in_all([list(self._lost_inputs(record)) for record in self._records])
        claims = _in_all([list(self._lost_claims(record)) for record in self._claiming])
        return [plain(each) for each in (*inputs, *claims)]

    def _lost_inputs(self, record: Tested) -> Iterator[str]:
        now = self._now
        offered = [*now.dtypes, *now.options.get("skipped_dtypes", ()), *self._unasked]
        yield from (f"dtype {name}" for name in record.dtypes if name not in offered)
        yield from (f"layout {name}" for name in record.layouts if name not in now.layouts)
        if len(now.devices) < len(record.devices):  # a device that prints differently is not lost
            yield from (f"device {name}" for name in record.devices if name not in now.devices)

    def _lost_claims(self, record: Tested) -> Iterator[str]:
        for name, claim in self._now.claims.items():
            if name == "version":
                if claim < record.claims.get(name, ""):
                    yield f"the claim of a version after {claim}"
            elif name == MAX_RANK:
                if claim < min(record.claims.get(name, HIGHEST_RANK), HIGHEST_RANK):
                    yield f"the claim of more than {claim} dimensions"
            elif not (claim or name in self._now.options.get("disabled", ())) and record.claims.get(name):
                yield f"the claim of {name}"

    def lost_ids(self, results: Sequence[Result], turned_off: Collection[str]) -> set[str]:
        """The clauses that had a verdict and have none now. `turned_off` are APIs that the user left out."""
        silent = [r for r in results if not (r.is_verdict or r.partial or r.function in turned_off)]
        records = self._records
        if not self._is_alike:
            # Other options reach other clauses, so only an API that is gone altogether counts.
            judged = {result.function for result in results if result.is_verdict or result.partial}
            silent = [result for result in silent if result.function not in judged]
            records = [each for each in records if set(each.dtypes) <= {*self._now.dtypes, *self._unasked}]
        return {result.id for result in silent if self._is_required(result, records)}

    def _is_required(self, result: Result, records: list[Tested]) -> bool:
        """A job that ran nothing of the API has no say."""
        if is_extra(result.id):
            records = [each for each in records if self._unasked.isdisjoint(each.dtypes)]
        records = [each for each in records if result.function in each.apis]
        return bool(records) and all(result.id in each.ids for each in records)


def _in_all(lists: list[list[str]]) -> list[str]:
    return [each for each in lists[0] if all(each in other for other in lists)] if lists else []
