"""In the main process of a run with pytest-xdist: turns the death of a worker into a result."""

import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import pytest

from .execution import Ending, crashed
from .settings import Settings
from .watch import last_words

_FAILED_STARTS = 3


class Supervisor:
    def __init__(self, settings: Settings, config: pytest.Config) -> None:
        self.settings, self.config = settings, config
        self._folder = Path(tempfile.mkdtemp(prefix="array-api-"))
        config.add_cleanup(lambda: shutil.rmtree(self._folder, ignore_errors=True))
        self._interrupted = False
        self._failures = 0
        self._idle_deaths = 0  # in a row, and with no check to blame
        if config.option.maxworkerrestart is None:
            config.option.maxworkerrestart = str(sys.maxsize)
        # These schedulers give a crashed item to each new worker again, and no check needs its neighbours.
        if config.option.dist in ("loadfile", "loadscope", "loadgroup"):
            config.option.dist = "load"

    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["array_api_seed"] = str(self.settings.context.seed)
        node.workerinput["array_api_notes"] = str(self._folder / node.gateway.id)

    def pytest_testnodedown(self, error: object) -> None:
        self._interrupted |= error == "keyboard-interrupt"
        self._idle_deaths += error is not None
        if self._idle_deaths > _FAILED_STARTS * len(self.config.option.tx):
            pytest.exit("workers keep dying before they run a check", pytest.ExitCode.USAGE_ERROR)

    def pytest_handlecrashitem(self, crashitem: str, report: Any) -> None:
        self._idle_deaths = 0
        report.when = "call"
        if self._interrupted:
            report.outcome, report.longrepr = "skipped", (crashitem, 0, "interrupted")
            return
        job = self.settings.selection.jobs[crashitem]
        step, cause = last_words(self._folder / report.node.gateway.id, self.settings.timeout)
        ending = Ending.of(job, crashed(job, self.settings, step, cause), self.settings)
        report.array_api, report.longrepr = ending.payload, ending.text
        report.location = (*report.location[:2], job.name)
        if ending.outcome == "xfailed":
            report.outcome, report.wasxfail = "skipped", ending.text

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """pytest-xdist does not count a crash towards -x and --maxfail."""
        limit = self.config.option.maxfail
        self._failures += report.failed
        if limit and self._failures >= limit:
            session: Any = self.config.pluginmanager.get_plugin("dsession")
            session.shouldstop = session.shouldstop or f"stopping after {limit} failures"
