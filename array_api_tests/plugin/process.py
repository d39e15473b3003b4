"""The library's own process, as the one that starts it sees it. This imports nothing heavy."""

import json
import math
import pickle
import queue
import signal
import sys
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from ..disk import require_scratch_room
from ..errors import Death
from ..workers.child import Child
from ..workers.output import Printed
from .watch import NOTE_SIZE, Died, Exhausted, SharedWatch, hang

_BOOT = (
    "import json, sys; sys.path[:] = json.loads(sys.argv.pop(1)); "
    f"from {__package__}.serving import main; main()"
)
_POLL = 0.1
TIME_TO_EXIT = 10  # seconds for the library's `atexit` functions and threads
_KILLED = -9  # as the kernel does to a process that is over its cap on memory


class Process:
    """A second pytest with the same arguments, so that the user's conftest.py sets the library up there."""

    def __init__(self, arguments: Sequence[str], folder: Path) -> None:
        require_scratch_room()
        self._scratch = tempfile.TemporaryDirectory(prefix="array-api-", ignore_cleanup_errors=True)
        notes = Path(self._scratch.name, "notes")
        notes.write_bytes(bytes(NOTE_SIZE))
        self._watch = SharedWatch(notes)
        command = [sys.executable, "-P", "-u", "-c", _BOOT, json.dumps(sys.path), str(notes), *arguments]
        self._child = Child(command, folder, talks=True)
        self._is_idle = False
        self.printed = Printed()  # while it was last asked
        self._replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        threading.Thread(target=relay, args=(self._child.replies, self._replies), daemon=True).start()

    def ask(self, method: str, *arguments: Any, timeout: float) -> Any:
        """Call a method of its `JobRunner`. Raises what that does, or `Died`."""
        assert self._child.requests
        self._is_idle, self.printed = False, Printed()
        with suppress(OSError):  # its death shows below
            pickle.dump((method, arguments), self._child.requests)
            self._child.requests.flush()
        try:
            reply = self._reply(timeout)
            self._is_idle = True
        except Died as died:
            reply = died
            self._child.end()
        self.printed = self._child.output.take()
        if isinstance(reply, BaseException):
            raise reply
        return reply

    def _reply(self, timeout: float) -> Any:
        mark, polls = "", 0  # not the clock, which goes on while the run is suspended
        while True:
            code = self._child.wait(0)
            with suppress(queue.Empty):
                return self._replies.get(timeout=_POLL)
            count, note = self._watch.read()
            if code is not None:
                raise (Exhausted if code == _KILLED else Died)(note, Death("crash", _ending(code)))
            mark, polls = count, polls + 1 if count == mark else 0
            if polls * _POLL > (timeout or math.inf):
                raise Died(note, hang(timeout))

    def end(self) -> None:
        """With no more requests it exits as any Python program does, unless it is in the middle of one."""
        assert self._child.requests
        try:
            with suppress(OSError):
                self._child.requests.close()
            if self._is_idle:
                self._child.wait(TIME_TO_EXIT)
        finally:
            self._child.end()
            self._watch.close()
            self._scratch.cleanup()


def relay(stream: IO[bytes], messages: "queue.SimpleQueue[Any]") -> None:
    """Returns when the other side is gone."""
    with stream, suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            messages.put(pickle.load(stream))


def _ending(code: int) -> str:
    if code < 0:
        return f"the process died: {(signal.strsignal(-code) or f'signal {-code}').lower()}"
    return f"the process ended with exit code {code}"
