"""What one job of a CI matrix ran on and tested, as a baseline records it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from ..inputs.dtypes import HALF_PRECISION
from .catalogue import spelled, tested_ids
from .limits import UNKNOWN, Facts, Limits
from .report import EAGER, Report


def unasked_dtypes(report: Report) -> set[str]:
    """The dtypes outside the standard that the run was not asked to test."""
    return set(HALF_PRECISION).difference(report.options.get("extra_dtypes") or ())


def draws_of(report: Report) -> str:
    """What decides the inputs that Hypothesis draws."""
    examples, hypothesis = report.options.get("examples"), report.environment.get("hypothesis")
    return f"seed {report.seed}, {examples} examples, Hypothesis {hypothesis}"


@dataclass
class Tested(Limits):
    """One `[[tested]]` table. In format 2 none has a name, a setup or claims."""

    name: str = ""  # by which entries say where they were seen
    setup: dict[str, str] = field(default_factory=dict)  # the library, and what it ran on
    options: dict[str, Any] = field(default_factory=dict)  # those by which a user chooses to test less
    claims: dict[str, Any] = field(default_factory=dict)  # and what the library chooses
    draws: str = ""
    dtypes: list[str] = field(default_factory=list)
    devices: list[str] = field(default_factory=list)
    layouts: list[str] = field(default_factory=list)
    # The clauses that had a verdict: those of a catalogue, without some, and with some more.
    catalogue: int = 0
    without: str = ""
    clauses: str = ""

    @cached_property
    def ids(self) -> frozenset[str]:
        return tested_ids(self.catalogue, self.without, self.clauses)

    def with_ids(self, ids: frozenset[str]) -> "Tested":
        catalogue, without, clauses = spelled(ids)
        return replace(self, catalogue=catalogue, without=without, clauses=clauses)

    @cached_property
    def apis(self) -> frozenset[str]:
        return frozenset(name.partition("/")[0] for name in self.ids)

    @property
    def version(self) -> str:
        """Of the standard. As text these sort by age, "draft" included."""
        return str(self.options.get("version", ""))

    @cached_property
    def facts(self) -> Facts:
        setup, device = self.setup, str(self.options.get("device", UNKNOWN))
        if device == "default" and self.devices:
            device = self.devices[0]
        mode = self.mode or EAGER
        if not setup:  # only its limits tell
            return Facts(
                next(iter(self.platform), ""), self.library_version, "", self.version, device, "", mode
            )
        platform, release, cpu = (setup.get(key, UNKNOWN) for key in ("platform", "release", "cpu"))
        wrapped = setup.get("wraps", "").rpartition(" ")[2] or setup.get("numpy", UNKNOWN)
        return Facts(platform, release, wrapped, self.version, device, cpu, mode)

    @classmethod
    def of(cls, report: Report) -> "Tested":
        """All but the clauses."""
        options = report.options
        chosen = {key: options.get(key) for key in ("profile", "skipped_dtypes", "disabled", "max_size")}
        chosen |= {"version": report.spec_version, "device": options.get("device")}
        return cls(
            setup=_setup(report),
            options={key: value for key, value in chosen.items() if value},
            claims=dict(options.get("claims") or {}),
            draws=draws_of(report),
            dtypes=list(options.get("dtypes") or ()),
            devices=list(options.get("devices") or ()),
            layouts=[
                name for name, word in (options.get("layouts") or {}).items() if word != "cannot be made"
            ],
            mode="" if report.mode == EAGER else report.mode,
        )

    def after(self, reports: Sequence[Report]) -> "Tested":
        """The record once its job has given these reports. It asks nothing that one of them lacks."""
        runs, results = [*map(Tested.of, reports)], [each for report in reports for each in report.results]
        unasked = set.intersection(*map(unasked_dtypes, reports))
        dtypes = [*(name for run in runs for name in run.dtypes), *(n for n in self.dtypes if n in unasked)]
        # What did not run in full keeps its record.
        ids = self.ids | {result.id for result in results if result.is_verdict}
        ids -= {result.id for result in results if not (result.is_verdict or result.partial)}
        claimed = {key: value for key, value in self.claims.items() if key == "version"}
        return replace(
            runs[0],
            name=self.name,
            claims=claimed | runs[0].claims,
            dtypes=list(dict.fromkeys(dtypes)),
            layouts=[name for name in runs[0].layouts if all(name in run.layouts for run in runs)],
            **vars(self.limits),
        ).with_ids(ids)


def _setup(report: Report) -> dict[str, str]:
    library, environment = report.library, report.environment
    name = library.get("name") or library["module"].partition(":")[0]
    wraps = library.get("wraps", "")
    # Many libraries compute with NumPy, and all exchange arrays with it.
    has_numpy_already = "numpy" in (name.partition(".")[0], wraps.partition(" ")[0])
    setup = {
        "library": name,
        "release": library["version"],
        "wraps": wraps,
        "numpy": "" if has_numpy_already else environment.get("numpy"),
        "platform": "-".join(environment[key] for key in ("platform", "machine") if key in environment),
        **{key: environment.get(key) for key in ("cpu", "cpu-settings", "blas-settings", "gpu")},
    }
    return {key: value for key, value in setup.items() if value}
