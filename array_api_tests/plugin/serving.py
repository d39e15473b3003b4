"""The library's own process: a pytest that collects nothing, and runs the jobs that it is sent."""

import faulthandler
import os
import pickle
import queue
import sys
import threading
import traceback
from pathlib import Path
from typing import IO, Any, NoReturn

import pytest

from ..errors import SuiteError, UsageError
from .memory import kept_for_good
from .process import relay
from .watch import Died, SharedWatch


class Server:
    __name__ = NAME = "array-api-server"

    def __init__(self, notes: Path, requests: "queue.SimpleQueue[Any]", replies: IO[bytes]) -> None:
        self._notes, self._requests, self._replies = notes, requests, replies

    @pytest.hookimpl(wrapper=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Any:
        config.option.numprocesses = 0
        return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self) -> NoReturn:
        """Never returns, so that no other plugin writes its files from here."""
        faulthandler.disable()
        with kept_for_good():
            from ..engine.check import built_in_checks
            from .execution import Executor

            built_in_checks()
            executor = Executor(SharedWatch(self._notes), is_careful=False)
            self._answer(None)  # ready
            for _ in ("start", "prepare"):
                self._answer(executor)
        while True:
            self._answer(executor)

    def _answer(self, executor: Any) -> None:
        try:
            method, arguments = self._requests.get()
            reply = executor and getattr(executor, method)(*arguments)
        except (UsageError, Died) as error:
            reply = error
        except KeyboardInterrupt:
            reply = KeyboardInterrupt()
        except BaseException:
            reply = SuiteError(traceback.format_exc())
        pickle.dump(reply, self._replies)
        self._replies.flush()


def main() -> None:
    # The pipes are taken out of reach of whatever the library reads and prints.
    incoming, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def listen() -> None:
        relay(incoming, requests)
        os._exit(1)  # nobody is left to answer

    threading.Thread(target=listen, daemon=True).start()
    notes = Path(sys.argv.pop(1))
    sys.exit(pytest.main(sys.argv[1:], plugins=[Server(notes, requests, replies)]))
