"""Gathers results in the main process, and ends the run with the report, the summary and the exit code."""

import json
import shlex
from collections.abc import Generator
from dataclasses import replace
from pathlib import Path

import pytest

from ..engine.running import JobResult
from ..errors import Blocked, UsageError
from ..results.markup import printable
from ..results.model import Observation, Result, combine
from ..results.overview import Overview
from ..results.report import COMPILED, Report, write_report
from .options import run_options
from .settings import Settings


class Recorder:
    def __init__(self, settings: Settings, path: Path | None, config: pytest.Config) -> None:
        self.settings, self.path = settings, path
        option = run_options(config)
        self._named, self._baseline = option.array_api_report, option.array_api_baseline
        self.report = settings.blank
        self._done: dict[str, JobResult] = {}  # by node id
        self._suite_errors: dict[str, str] = {}  # the traceback of each
        self._trouble = ""  # why the library could not be loaded again
        self._closing: list[str] = []
        self._closing_error = ""
        if path and path.is_file():
            write_report(self.report, path)

    def pytest_report_header(self) -> list[str]:
        report, options = self.report, self.report.options
        parts = [f"{key} {options[key]}" for key in ("device", "profile")] + [f"seed {report.seed}"]
        parts += [report.mode] if report.mode == COMPILED else []
        parts += ["on a mock CUDA"] if report.is_mocked else []
        if source := report.library.get("adapter_from"):
            parts.append(f"adapter {source}")
        if shard := options["shard"]:
            parts.append(f"shard {shard['index']}/{shard['count']}")
        version = " + ".join([report.spec_version, *options["proposals"]])
        library = f"{report.library['module']} {report.library['version']}"
        return [f"array API {version}: {library}, {', '.join(parts)}", *self.settings.notes]

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if text := getattr(report, "array_api", None):
            payload = json.loads(text)
            if "trouble" in payload:
                self._trouble = payload["trouble"]
                return
            self._done[report.nodeid] = JobResult(
                [Result.from_json(result) for result in payload["results"]],
                [Observation(**observation) for observation in payload["observations"]],
                handed_over=payload["handed_over"],
            )
        elif report.failed:
            self._suite_errors[report.nodeid] = report.longreprtext

    def _gathered(self, complete: bool) -> Report:
        done = [self._done[nodeid] for nodeid in sorted(self._done)]
        results = combine(result for job in done for result in job.results)
        left = [job for nodeid, job in self.settings.selection.candidates.items() if nodeid not in self._done]
        partial = {clause.id for job in left for clause in job.clauses}
        results = [replace(result, partial=True) if result.id in partial else result for result in results]
        return replace(
            self.report,
            complete=complete,
            results=self._blocked_by_the_unselected(results, done),
            observations=sorted({observation for job in done for observation in job.observations}),
            suite_errors=sorted(self._suite_errors),
        )

    def _blocked_by_the_unselected(self, results: list[Result], done: list[JobResult]) -> list[Result]:
        """A clause does not pass if a fault that it met went to one that the run has left out."""
        reported = {result.id for result in results if result.is_failure or not result.partial}
        blockers = {
            own: Blocked(other, "fails, and was not selected")
            for job in done
            for own, other in job.handed_over
            if not (other in reported or self.settings.expected.known.of(other))
        }
        return [
            r.blocked(blockers[r.id]) if r.id in blockers and r.outcome == "passed" else r for r in results
        ]

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        expected, codes = self.settings.expected, pytest.ExitCode
        self._closing = list(expected.unmapped)
        if session.config.option.collectonly:
            return
        ended = session.exitstatus in (codes.OK, codes.TESTS_FAILED, codes.NO_TESTS_COLLECTED)
        ran_all = ended and len(self._done) >= session.testscollected and not self._suite_errors
        # Workers that disagree on what there is to run fail without running anything.
        self.report = self._gathered(ran_all and (bool(self._done) or not session.testsfailed))
        self.report = expected.with_losses(self.report, self.settings.selection.spec)
        outdated = expected.outdated(self.report)
        self._closing += outdated + expected.remarks(self.report)
        if self._trouble:
            session.exitstatus, self._closing_error = codes.USAGE_ERROR, self._trouble
        elif session.exitstatus == codes.OK and not any(result.is_verdict for result in self.report.results):
            session.exitstatus = codes.NO_TESTS_COLLECTED
            self._closing_error = "Nothing was verified: every selected check was skipped or blocked."
        elif session.exitstatus == codes.OK and self.report.has_losses:
            session.exitstatus = codes.TESTS_FAILED
            self._closing_error = "The run fails because of what was not tested."
        elif session.exitstatus == codes.OK and outdated and expected.strict:
            session.exitstatus = codes.TESTS_FAILED
            self._closing_error = (
                "The run fails because of the fixed or stale entries above: xfail_strict is set."
            )
        try:
            if self.path:
                write_report(self.report, self.path)
        except UsageError as error:
            session.exitstatus, self._closing_error = codes.USAGE_ERROR, str(error)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(
        self,
        terminalreporter: "pytest.TerminalReporter",  # public since 8.4
    ) -> Generator[None, None, None]:
        """Ours comes last. pytest's own list of failures, item by item, is only shown on request."""
        option = terminalreporter.config.option
        is_brief = option.verbose <= 0 and option.tbstyle == "auto"
        if is_brief:
            option.tbstyle = "no"
            terminalreporter.reportchars *= option.reportchars != "fE"
        yield
        report, overview = self.report, Overview(self.report)
        details = [f"{nodeid}\n{text}" for nodeid, text in list(self._suite_errors.items())[:3]]
        if is_brief and (details := [*details, *overview.details()]):
            terminalreporter.section("causes")
            terminalreporter.line(printable("\n\n".join(details)))
        lines = list(self._closing)
        if report.results or report.suite_errors:
            header = self.pytest_report_header()[: 1 if terminalreporter.showheader else None]
            lines += [*header, *overview.screen(), *self._next_commands(overview)]
        if lines:
            terminalreporter.section("array API conformance")
        for line in lines:
            terminalreporter.line(line)
        if self._closing_error:
            terminalreporter.line(self._closing_error, red=True)

    def _next_commands(self, overview: Overview) -> list[str]:
        settings, api = self.settings, overview.first_api
        saved = self._named or "report.json"
        record = shlex.join(["array-api-tests", "baseline", saved, "-o", self._baseline or "baseline.toml"])
        if self._named:
            look = shlex.join(["array-api-tests", "show", saved, api or ""])
        else:
            look = f"{settings.command} --array-api-function={api} -v"
            record = f"run with --array-api-report={saved}, then {record}"
        lines = [f"Next: {look}"] if api else []
        if api and self._named and settings.terms.seed:
            lines.append(f"repeat with: {settings.command} --array-api-function={api}")
        return lines + ([f"To accept all this as known: {record}"] if api or self.report.has_losses else [])
