"""Joins the reports of shards into the report of one whole run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..errors import UsageError, show
from .model import combine
from .report import Report
from .validation import Malformed, build

# Nobody can choose that the machines of one run's shards are alike in these.
_FREE = ("python", "cpu")


@dataclass(frozen=True)
class Shard:
    index: int  # from 1
    count: int
    known: str = ""  # a digest of the baseline and lists, which all shards must share

    def of(self, apis: Sequence[str]) -> list[str]:
        """Every job of an API is in one shard, so each result is whole. Neighbours cost much the same."""
        return sorted(apis)[self.index - 1 :: self.count]


def merge(reports: Sequence[tuple[Path, Report]]) -> Report:
    first_path, first = reports[0]
    paths: dict[int, Path] = {}
    for path, report in reports:
        if not report.complete:
            raise UsageError(f"{path} is incomplete: its run was stopped, died or met an error in the suite.")
        shard = _shard(path, report)
        ours, theirs = _conditions(path, report), _conditions(first_path, first)
        for key in ours | theirs:
            if ours.get(key) != theirs.get(key):
                values = f"{show(theirs.get(key))} and {show(ours.get(key))}"
                raise UsageError(
                    f"{first_path} and {path} are not of one run. They differ in {key}: {values}."
                )
        if shard.index in paths:
            raise UsageError(
                f"shard {shard.index}/{shard.count} is repeated: {paths[shard.index]} and {path}."
            )
        paths[shard.index] = path
    count = _shard(first_path, first).count
    if len(paths) < count:
        missing = [
            f"{index}/{count}" for index in range(1, min(count, len(paths) + 10) + 1) if index not in paths
        ]
        raise UsageError(f"{count - len(paths)} of {count} shards are missing: {', '.join(missing)}.")
    lead = min((report for _, report in reports), key=lambda report: report.options["shard"]["index"])
    # A run on several processors proves nothing about any one of them, so it must not pass for that one.
    cpus = sorted({report.environment["cpu"] for _, report in reports if "cpu" in report.environment})
    return replace(
        lead,
        environment=lead.environment | ({"cpu": " and ".join(cpus)} if cpus else {}),
        options=first.options | {"shard": None},
        results=combine(result for _, report in reports for result in report.results),
        observations=sorted({found for _, report in reports for found in report.observations}),
    )


def _shard(path: Path, report: Report) -> Shard:
    if report.options.get("shard") is None:
        raise UsageError(f"{path} is not a shard: its run had no --array-api-shard.")
    shard = build(Shard, report.options["shard"], path, "options.shard")
    if not 1 <= shard.index <= shard.count:
        raise Malformed(path, "options.shard", f"there is no shard {shard.index} of {shard.count}.")
    return shard


def _conditions(path: Path, report: Report) -> dict[str, Any]:
    """Everything that decides results, by the name that a message gives it."""
    shard = _shard(path, report)
    return {
        **{f"library.{key}": value for key, value in report.library.items()},
        "spec_version": report.spec_version,
        "seed": report.seed,
        "the number of shards": shard.count,
        **{f"options.{key}": value for key, value in report.options.items() if key != "shard"},
        "the baseline or lists": shard.known,
        **{f"environment.{key}": value for key, value in report.environment.items() if key not in _FREE},
    }
