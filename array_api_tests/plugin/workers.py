"""In the main process of a run with pytest-xdist: tells the workers what it has settled, and ends them."""

import json
import os
import signal
from contextlib import suppress
from typing import Any

import pytest
from xdist.scheduler import LoadScopeScheduling

from ..engine.dry_run import groups
from ..results.report import COMPILED
from .notebook import Notebook
from .settings import Settings


class Workers:
    def __init__(self, settings: Settings, notebook: Notebook) -> None:
        self._settings, self._notebook = settings, notebook
        self._local: dict[str, int] = {}  # process ids

    def pytest_xdist_make_scheduler(self, config: pytest.Config, log: Any) -> Any:
        """Jobs that share graphs go to one worker, so that each graph is compiled once."""
        if self._settings.terms.mode != COMPILED or config.getoption("dist") != "load":
            return None
        selection = self._settings.selection
        numbers = groups(selection.spec)

        class ByGroup(LoadScopeScheduling):  # type: ignore[misc]
            def _split_scope(self, nodeid: str) -> str:
                return str(numbers[selection.jobs[nodeid].family])

        return ByGroup(config, log)

    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["array_api_seed"] = str(self._settings.terms.seed)
        node.workerinput["array_api_library"] = json.dumps(vars(self._settings.library))
        node.workerinput["array_api_notebook"] = str(self._notebook.folder)
        node.workerinput["array_api_parent"] = os.getpid()
        if node.gateway.spec.popen:
            self._local[node.gateway.id] = node.gateway._rinfo().pid

    def pytest_testnodedown(self, node: Any) -> None:
        self._local.pop(node.gateway.id, None)

    def pytest_keyboard_interrupt(self) -> None:
        """A signal to this process alone does not reach them, and they would finish their jobs first."""
        for pid in self._local.values():
            with suppress(OSError):
                os.kill(pid, signal.SIGTERM)
