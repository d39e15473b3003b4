"""Gathers results in the main process, and ends the run with the report, the summary and the exit code."""

import platform
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import pytest

from ..errors import UsageError
from ..results.model import Observation, Result, combine
from ..results.report import Report, write_report
from ..results.terminal import failure_lines, score_lines
from .options import Settings


class Recorder:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.results: list[Result] = []
        self.observations: set[Observation] = set()
        self.suite_errors: list[str] = []
        self.finished = 0
        self.closing_error = ""
        # Written at once, so that a run that dies leaves no older report behind.
        self._save(complete=False)

    def _save(self, complete: bool) -> None:
        if self.settings.report is None:
            return
        context = self.settings.context
        namespace = context.target.namespace
        report = Report(
            spec_version=context.spec.version,
            seed=context.seed,
            library={
                "module": namespace.name,
                "version": namespace.version,
                "adapter": context.target.adapter.name,
            },
            complete=complete,
            options={
                "profile": context.profile.name,
                "device": context.place.label,
                "dtypes": context.place.dtypes,
                "functions": self.settings.functions,
                "topics": self.settings.topics,
            },
            environment=_environment(),
            results=combine(self.results),
            observations=sorted(self.observations),
            suite_errors=sorted(self.suite_errors),
        )
        write_report(report, self.settings.report)

    def pytest_report_header(self) -> list[str]:
        context = self.settings.context
        namespace = context.target.namespace
        return [
            f"array API {context.spec.version}: {namespace.name} {namespace.version}, "
            f"device {context.place.label}, profile {context.profile.name}, seed {context.seed}",
            *self.settings.notes,
        ]

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["array_api_seed"] = self.settings.context.seed

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.finished += report.when == "teardown"
        if payload := getattr(report, "array_api", None):
            self.results += [Result.from_json(result) for result in payload["results"]]
            self.observations.update(Observation(**observation) for observation in payload["observations"])
        elif report.failed:
            self.suite_errors.append(report.nodeid)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if session.config.option.collectonly:
            return
        ran_all = (
            self.finished >= session.testscollected and session.exitstatus != pytest.ExitCode.INTERRUPTED
        )
        verified = any(result.outcome == "passed" or result.is_failure for result in self.results)
        if session.exitstatus == pytest.ExitCode.OK and not verified:
            session.exitstatus = pytest.ExitCode.NO_TESTS_COLLECTED
            self.closing_error = "Nothing was verified: every selected check was skipped or blocked."
        try:
            self._save(complete=ran_all and not self.suite_errors)
        except UsageError as error:
            session.exitstatus, self.closing_error = pytest.ExitCode.USAGE_ERROR, str(error)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        results = combine(self.results)
        if results or self.suite_errors:
            terminalreporter.section("array API conformance")
            failures = list(failure_lines(results))
            lines = [*self.pytest_report_header(), *(["Failures by API:", *failures] if failures else [])]
            lines += [f"Error in the suite itself: {nodeid}" for nodeid in self.suite_errors]
            for line in [*lines, *score_lines(results)]:
                terminalreporter.line(line)
        if self.closing_error:
            terminalreporter.line(self.closing_error, red=True)


def _environment() -> dict[str, str]:
    environment = {"python": platform.python_version(), "platform": platform.system().lower()}
    for package in ("array-api-conformance", "numpy", "hypothesis"):
        try:
            environment[package] = version(package)
        except PackageNotFoundError:
            environment[package] = "not installed"
    return environment
