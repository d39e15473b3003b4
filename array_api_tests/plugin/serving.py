"""The library's own process: a pytest that collects nothing, and runs the jobs that it is sent."""

import faulthandler
import gc
import os
import pickle
import queue
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, Any, NoReturn

import pytest

from ..errors import SuiteError, UsageError
from ..workers.output import MARK
from .memory import Collector, kept_for_good
from .process import TIME_TO_EXIT, relay
from .signals import interruptible, was_signalled
from .watch import Died, SharedWatch


class Server:
    __name__ = NAME = "array-api-server"

    def __init__(
        self, notes: Path, requests: "queue.SimpleQueue[Any]", replies: IO[bytes], output: int
    ) -> None:
        self._notes, self._requests, self._replies, self._output = notes, requests, replies, output

    @pytest.hookimpl(wrapper=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Any:
        config.option.numprocesses = 0
        return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> NoReturn:
        faulthandler.disable()
        with suppress(KeyboardInterrupt, EOFError, BrokenPipeError), interruptible():
            self._serve()
        for number in (signal.SIGINT, signal.SIGTERM):  # it is leaving already, and `atexit` has yet to run
            signal.signal(number, signal.SIG_IGN)
        plugins = session.config.pluginmanager
        for plugin in plugins.get_plugins():  # so that none writes its files from here
            plugins.unregister(plugin)
        gc.freeze()
        pytest.exit("no more requests", returncode=0)

    def _serve(self) -> NoReturn:
        with kept_for_good():
            from ..engine.check import built_in_checks
            from .execution import JobRunner

            built_in_checks()
            runner = JobRunner(SharedWatch(self._notes), is_careful=False)
            self._answer(None)  # ready
            for _ in ("start", "prepare"):
                self._answer(runner)
        collector = Collector()
        while True:
            self._answer(runner)
            collector.after_job()

    def _answer(self, runner: Any) -> None:
        if (request := self._requests.get()) is None:
            raise EOFError
        method, arguments = request
        try:
            reply = runner and getattr(runner, method)(*arguments)
        except (UsageError, Died) as error:
            reply = error
        except BaseException:
            if was_signalled():
                raise KeyboardInterrupt from None
            reply = SuiteError(traceback.format_exc())
        os.write(self._output, MARK)
        pickle.dump(reply, self._replies)
        self._replies.flush()


def main() -> None:
    # The pipes are taken out of reach of whatever the library reads and prints.
    incoming, replies, output = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"), os.dup(2)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    if hasattr(os, "register_at_fork"):  # the library's workers end on SIGTERM as it expects them to
        os.register_at_fork(after_in_child=partial(signal.signal, signal.SIGTERM, signal.SIG_DFL))
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def listen() -> None:
        relay(incoming, requests)
        requests.put(None)
        time.sleep(TIME_TO_EXIT)
        os._exit(1)  # where there is no keeper

    threading.Thread(target=listen, daemon=True).start()
    notes = Path(sys.argv.pop(1))
    sys.exit(pytest.main(sys.argv[1:], plugins=[Server(notes, requests, replies, output)]))
