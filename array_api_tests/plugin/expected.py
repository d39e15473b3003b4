"""The baseline and the lists of a run: reading them, and saying what in them is out of date."""

import os
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import pytest

from ..errors import plain
from ..official.lists import Line, read_lines, translate_lines
from ..results.baseline import Baseline, read_baseline
from ..results.ci_jobs import own_record
from ..results.evidence import Evidence
from ..results.kinds import ERRATIC
from ..results.known import Cover, Known, result_ids
from ..results.losses import Coverage
from ..results.report import Report
from ..results.tested import Tested, draws_of
from ..spec import Spec
from .options import run_options


@dataclass(frozen=True)
class Expected:
    known: Known
    coverage: Coverage
    stale: list[str]
    unmapped: list[str]
    strict: bool  # fixed and stale entries fail the run
    own: list[Cover]  # those that this job needed, and so may find fixed
    foreign: list[Cover]  # the others, if the baseline does not know this job
    unrequired: list[Cover]  # lines of lists that ask more than we do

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
        evidence, lines = Evidence(report, [draws_of(report)]), []
        for cover in self.own:
            if (dtypes := evidence.fixed(cover)) is not None:
                which = f" for {', '.join(dtypes)}" if dtypes else ""
                kind = f" ({cover.kind})" if cover.kind else ""
                lines.append(f"Fixed: {cover.origin}: {plain(cover.text + kind + which)}")
        return lines + self.stale

    def remarks(self, report: Report) -> list[str]:
        """What is worth knowing of the entries, and does not itself fail a run."""
        evidence, lines = Evidence(report, [draws_of(report)]), [*self._changed_dtypes(report)]
        if passing := [cover for cover in self.unrequired if evidence.fixed(cover) is not None]:
            lines.append(
                f"Not required: {len(passing)} listed tests pass here, but may want an answer that the"
                f" standard leaves open or only recommends. The first: {passing[0].origin}."
            )
        if count := sum(evidence.fixed(cover) is not None for cover in self.foreign):
            lines.append(
                f"{count} entries do not fail here. That proves no fix: the baseline has them from jobs with"
                " other options or another setup. If those no longer run, update it with --retire."
            )
        return lines

    def _changed_dtypes(self, report: Report) -> Iterator[str]:
        """Why an entry that seems to name a failure does not excuse it."""
        for result in report.results:
            for cover in self.known.of(result.id):
                new = [each for each in result.failures if not each.expected and cover.is_about(each)]
                if got := {name for f in new for name in cover.unknown_dtypes(f.dtypes, f.got_dtypes)}:
                    now, known = plain(" or ".join(sorted(got))), " | ".join(sorted(cover.gives))
                    yield f"Changed: {cover.origin}: {result.id} now gives {now}, but the entry has {known}"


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

    @property
    def digest(self) -> str:
        """Of what the files say, whichever part of it applies on this machine."""
        entries = sorted(repr(replace(entry, reason="")) for entry in self.baseline.entries)
        lines = sorted((line.text, run) for lines, run in self.lists for line in lines)
        return f"{zlib.crc32(ascii((entries, lines)).encode()):08x}"

    def resolve(self, spec: Spec, report: Report) -> Expected:
        baseline, entries, now = self.baseline, self.baseline.written, Tested.of(report)
        ids = result_ids(spec) if entries else frozenset()
        record = own_record(baseline.tested, now)
        own, others = [], []
        for entry, origin, _ in entries:
            if not entry.applies_to(now.facts):
                continue
            cover, jobs = baseline.spelled_out(entry).cover(ids, origin), baseline.jobs_of(entry)
            if not jobs or any(baseline.tested[job] is record for job in jobs):
                own.append(cover)
            elif record and not (cover.draws or cover.kind in ERRATIC):
                # This job was seen not to have that failure, so here it would be new.
                others.append(replace(cover, ids=cover.ids - record.ids))
            else:
                others.append(cover)
        stale = [
            f"Stale: {origin}: no check has the id {plain(entry.id)}"
            for entry, origin, _ in entries
            if entry.is_stale(ids)
        ]
        unmapped, unrequired = [], []
        for lines, run in self.lists:
            translated = translate_lines(lines, spec, run=run)
            own += [cover for cover in translated.covers if cover not in translated.unrequired]
            unrequired += translated.unrequired
            unmapped += translated.unmapped
        known, coverage = Known([*own, *others, *unrequired]), Coverage(baseline.tested, report)
        foreign = [] if record else others
        return Expected(known, coverage, stale, unmapped, self.strict, own, foreign, unrequired)


def _is_strict(config: pytest.Config) -> bool:
    try:
        strict = config.getini("xfail_strict")
        return bool(config.getini("strict") if strict is None else strict)  # None since pytest 9
    except ValueError as error:
        raise pytest.UsageError(f"xfail_strict must be true or false: {error}") from None
