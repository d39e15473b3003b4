"""Says how far a run is and how long it has to go, in place of pytest's letter for each item."""

import time
import warnings
from collections.abc import Generator
from typing import Any

import pytest

from .printing import Flood

_FIRST, _EVERY = 10, 30  # seconds until the first line of a log, and between lines


class Progress:
    def __init__(self, config: pytest.Config, notice: str) -> None:
        self._config, self._notice, self._done = config, notice, 0
        self._is_verbose = config.getoption("verbose", 0) > 0

    @pytest.hookimpl(wrapper=True)
    def pytest_sessionstart(self, session: pytest.Session) -> Generator[None, None, None]:
        yield  # the header
        self._session, self._start, self._shown = session, time.monotonic(), 0.0
        reporter = self._config.pluginmanager.get_plugin("terminalreporter")
        if reporter and self._notice:  # not in the header, which -q keeps for the end
            reporter.write_line(self._notice, yellow=True)
            reporter.flush()
        if reporter and not self._is_verbose:
            reporter._show_progress_info = False  # its percentage follows the letters

    @pytest.hookimpl(wrapper=True)
    def pytest_report_teststatus(self) -> Generator[None, Any, Any]:
        category, letter, word = yield
        return category, letter if self._is_verbose else "", word

    def pytest_warning_recorded(self, warning_message: warnings.WarningMessage, nodeid: str) -> None:
        """A brief run ends without pytest's list of warnings."""
        reporter = self._config.pluginmanager.get_plugin("terminalreporter")
        if reporter and warning_message.category is Flood:
            reporter.write_line(f"{nodeid.rpartition('::')[2]}: {warning_message.message}")

    @pytest.hookimpl(trylast=True)
    def pytest_runtest_logfinish(self) -> None:
        self._done += 1
        reporter = self._config.pluginmanager.get_plugin("terminalreporter")
        elapsed, total = time.monotonic() - self._start, max(self._session.testscollected, self._done)
        if not reporter:
            return
        left = elapsed * (total - self._done) / self._done
        text = f"{self._done} of {total} checks in {_duration(elapsed)}, {self._session.testsfailed} failed"
        text += f"; about {_duration(left)} left" if self._done < total else ""
        if reporter.isatty and not self._is_verbose:
            if elapsed > self._shown + 0.5 or self._done == total:
                self._shown = elapsed
                reporter.write(f"\r{text:<70}", flush=True)
        elif elapsed >= (self._shown + max(_EVERY, elapsed / 20) if self._shown else _FIRST):
            # A CI log shows only whole lines.
            self._shown = elapsed
            reporter.write(("\n" if self._is_verbose else "") + f"{text}\n", flush=True)


def _duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"
