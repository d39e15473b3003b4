"""What a run tested, as a baseline records it, and what a later run has lost of that."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..cases.dtypes import HALF_PRECISION
from ..errors import plain
from ..spec.extra import is_extra
from .limits import Limits
from .model import Result
from .report import Report


def unasked_dtypes(report: Report) -> set[str]:
    """The dtypes outside the standard that the run was not asked to test."""
    return set(HALF_PRECISION).difference(report.options.get("extra_dtypes") or ())


@dataclass
class Tested(Limits):
    """One `[[tested]]` table."""

    options: dict[str, Any] = field(default_factory=dict)  # those by which a user chooses to test less
    draws: str = ""  # what decides the inputs that Hypothesis draws
    dtypes: list[str] = field(default_factory=list)
    devices: list[str] = field(default_factory=list)
    layouts: list[str] = field(default_factory=list)
    clauses: list[str] = field(default_factory=list)  # for each API, "name: clause clause ..."

    @property
    def ids(self) -> set[str]:
        lines = (line.partition(":") for line in self.clauses)
        return {f"{api.strip()}/{name}" for api, _, names in lines for name in names.split()}

    @classmethod
    def of(cls, report: Report) -> "Tested":
        """All but the clauses."""
        options, hypothesis = report.options, report.environment.get("hypothesis")
        chosen = {key: options.get(key) for key in ("profile", "skipped_dtypes", "disabled", "max_size")}
        chosen |= {"version": report.spec_version, "device": options.get("device")}
        return cls(
            options={key: value for key, value in chosen.items() if value},
            draws=f"seed {report.seed}, {options.get('examples')} examples, Hypothesis {hypothesis}",
            dtypes=list(options.get("dtypes") or ()),
            devices=list(options.get("devices") or ()),
            layouts=[
                name for name, word in (options.get("layouts") or {}).items() if word != "cannot be made"
            ],
        )

    def after(self, record: "Tested", report: Report) -> "Tested":
        """In place of an earlier record, whose clauses it takes over, and the extra dtypes not asked for."""
        unasked = unasked_dtypes(report)
        dtypes = [*self.dtypes, *(name for name in record.dtypes if name in unasked)]
        return replace(self, dtypes=dtypes, clauses=record.clauses, **vars(record.limits))

    def with_results(self, results: Sequence[Result]) -> "Tested":
        """What did not run in full keeps its record."""
        ids = self.ids - {result.id for result in results if not result.partial}
        by_api: dict[str, list[str]] = {}
        for name in sorted(ids | {result.id for result in results if result.is_verdict}):
            api, _, clause = name.partition("/")
            by_api.setdefault(api, []).append(clause)
        return replace(self, clauses=[f"{api}: {' '.join(names)}" for api, names in by_api.items()])


class Coverage:
    """Holds a run to the records that were made with its options or, if there is none, loosely to others."""

    def __init__(self, records: Iterable[Tested], blank: Report) -> None:
        self._now = Tested.of(blank)
        # Extra dtypes change no other result, so runs with and without them share a record.
        self._unasked = unasked_dtypes(blank)
        applying = [record for record in records if record.applies_to(blank)]
        self._alike = [record for record in applying if record.options == self._now.options]
        self.has_other_draws = bool(applying) and all(each.draws != self._now.draws for each in applying)
        device = self._now.options.get("device")
        self._records = self._alike or [each for each in applying if each.options.get("device") == device]

    def lost_inputs(self) -> list[str]:
        """The dtypes, layouts and devices that were tested and are gone."""
        now, lost = self._now, list[str]()
        offered = [*now.dtypes, *now.options.get("skipped_dtypes", ()), *self._unasked]
        for record in self._records:
            lost += [f"dtype {name}" for name in record.dtypes if name not in offered]
            lost += [f"layout {name}" for name in record.layouts if name not in now.layouts]
            if len(now.devices) < len(record.devices):  # a device that prints differently is not lost
                lost += [f"device {name}" for name in record.devices if name not in now.devices]
        return [plain(each) for each in dict.fromkeys(lost)]

    def lost_ids(self, results: Sequence[Result], turned_off: Collection[str]) -> set[str]:
        """The clauses that had a verdict and have none now. `turned_off` are APIs that the user left out."""
        silent = [r for r in results if not (r.is_verdict or r.partial or r.function in turned_off)]
        records = self._records
        if not self._alike:
            # Other options reach other clauses, so only an API that is gone altogether counts.
            judged = {result.function for result in results if result.is_verdict or result.partial}
            silent = [result for result in silent if result.function not in judged]
            records = [each for each in records if set(each.dtypes) <= {*self._now.dtypes, *self._unasked}]
        required = {
            name
            for record in records
            for name in record.ids
            if not is_extra(name) or self._unasked.isdisjoint(record.dtypes)
        }
        return {result.id for result in silent} & required
