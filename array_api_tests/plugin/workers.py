"""In the main process of a run with pytest-xdist: tells the workers what it has settled, and ends them."""

import json
import os
import signal
from contextlib import suppress
from typing import Any

from .settings import Settings


class Workers:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._local: dict[str, int] = {}  # process ids

    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["array_api_seed"] = str(self._settings.terms.seed)
        node.workerinput["array_api_library"] = json.dumps(vars(self._settings.library))
        if node.gateway.spec.popen:
            self._local[node.gateway.id] = node.gateway._rinfo().pid

    def pytest_testnodedown(self, node: Any) -> None:
        self._local.pop(node.gateway.id, None)

    def pytest_keyboard_interrupt(self) -> None:
        """A signal to this process alone does not reach them, and they would finish their jobs first."""
        for pid in self._local.values():
            with suppress(OSError):
                os.kill(pid, signal.SIGTERM)
