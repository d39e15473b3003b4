"""The baseline and the lists of a run: reading them, and saying what in them is out of date."""

import os
import zlib
from dataclasses import dataclass, field, replace
from pathlib import Path

import pytest

from ..errors import plain
from ..official.lists import Line, read_lines, translate_lines
from ..results.baseline import Baseline, read_baseline
from ..results.known import Evidence, Known, result_ids
from ..results.report import Report
from ..results.tested import Coverage
from ..spec import Spec
from .options import run_options


@dataclass(frozen=True)
class Expected:
    known: Known
    coverage: Coverage
    stale: list[str]
    unmapped: list[str]
    strict: bool  # fixed and stale entries fail the run

    @property
    def digest(self) -> str:
        covers = sorted(
            repr((sorted(c.ids), sorted(c.dtypes or ()), c.run, c.outcome, c.kind, c.when))
            for c in self.known.covers
        )
        return f"{zlib.crc32(ascii(covers).encode()):08x}"

    def with_losses(self, report: Report, spec: Spec) -> Report:
        """Mark what has no verdict and must have one."""
        disabled = set(report.options["disabled"])
        turned_off = {name for name, api in spec.apis.items() if disabled & {api.extension, api.needs}}
        lost = self.coverage.lost_ids(report.results, turned_off)
        if "must" in report.options["fail_on"]:
            lost |= {result.id for result in self.known.unexplained(report.results)}
        results = [replace(result, lost=True) if result.id in lost else result for result in report.results]
        return replace(report, results=results, lost=self.coverage.lost_inputs())

    def outdated(self, report: Report) -> list[str]:
        """A line for each entry that is fixed or stale."""
        evidence, lines = Evidence(report), []
        for cover in self.known.covers:
            if (dtypes := evidence.fixed(cover)) is not None:
                which = f" for {', '.join(dtypes)}" if dtypes else ""
                kind = f" ({cover.kind})" * bool(cover.kind)
                lines.append(f"Fixed: {cover.origin}: {plain(cover.text + kind + which)}")
        return lines + self.stale


@dataclass
class Sources:
    """The files, read before the library is imported and its version known."""

    strict: bool
    baseline: Baseline = field(default_factory=Baseline)
    lists: list[tuple[list[Line], bool]] = field(default_factory=list)  # each with whether its ids are run
    notes: list[str] = field(default_factory=list)
    options: list[tuple[str, str]] = field(default_factory=list)  # those that named the files

    @classmethod
    def read(cls, config: pytest.Config, xfail_mark: str) -> "Sources":
        sources, folder = cls(_is_strict(config)), config.invocation_params.dir
        if (name := run_options(config).array_api_baseline) is not None:
            sources.baseline = read_baseline(folder / Path(name).expanduser())
            sources.options.append(("array-api-baseline", name))
        for kind, run in (("skips", False), ("xfails", xfail_mark == "xfail")):
            names = config.getoption(f"array_api_{kind}_file") or []
            sources.options += [(f"{kind}-file", name) for name in names]
            paths = [folder / Path(name).expanduser() for name in names]
            if not paths:
                paths = [
                    path for root in (folder, config.rootpath) if (path := root / f"{kind}.txt").is_file()
                ][:1]
                sources.notes += [f"Using {os.path.relpath(path, folder)}." for path in paths]
            sources.lists += [(read_lines(path), run) for path in paths]
        return sources

    def resolve(self, spec: Spec, report: Report) -> Expected:
        entries = self.baseline.entries
        ids = result_ids(spec) if entries else set()
        covers = [entry.cover(ids, origin) for origin, entry in entries.items() if entry.applies_to(report)]
        stale = [
            f"Stale: {origin}: no check has the id {plain(entry.id)}"
            for origin, entry in entries.items()
            if entry.is_stale(ids)
        ]
        unmapped = []
        for lines, run in self.lists:
            translated = translate_lines(lines, spec, run=run)
            covers += translated.covers
            unmapped += translated.unmapped
        coverage = Coverage(self.baseline.tested, report)
        return Expected(Known(covers, coverage.has_other_draws), coverage, stale, unmapped, self.strict)


def _is_strict(config: pytest.Config) -> bool:
    try:
        strict = config.getini("xfail_strict")
        return bool(config.getini("strict") if strict is None else strict)  # None since pytest 9
    except ValueError as error:
        raise pytest.UsageError(f"xfail_strict must be true or false: {error}") from None
