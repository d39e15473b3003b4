"""The library's own process, as the one that starts it sees it. This imports nothing heavy."""

import json
import math
import pickle
import queue
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from .watch import NOTE_SIZE, Died, SharedWatch

_BOOT = (
    "import json, sys; sys.path[:] = json.loads(sys.argv.pop(1)); "
    f"from {__package__}.serving import main; main()"
)
_POLL = 0.1


class Silent(Died):
    """It was ended because a call took too long."""


class Process:
    """A second pytest with the same arguments, so that the user's conftest.py sets the library up there."""

    def __init__(self, arguments: Sequence[str], folder: Path) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="array-api-", ignore_cleanup_errors=True)
        notes, log = Path(self._scratch.name, "notes"), Path(self._scratch.name, "log")
        notes.write_bytes(bytes(NOTE_SIZE))
        self._watch = SharedWatch(notes)
        with log.open("ab") as output:
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-u", "-c", _BOOT, json.dumps(sys.path), str(notes), *arguments],
                cwd=folder,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=output,
            )
        self._log = log.open(encoding="utf-8", errors="replace")
        self._replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        threading.Thread(target=relay, args=(self._child.stdout, self._replies), daemon=True).start()

    def ask(self, method: str, *arguments: Any, timeout: float) -> Any:
        """Call a method of its `Executor`. Raises what that does, or `Died`."""
        assert self._child.stdin
        with suppress(OSError):  # its death shows below
            pickle.dump((method, arguments), self._child.stdin)
            self._child.stdin.flush()
        mark, polls = "", 0  # not the clock, which goes on while the run is suspended
        while True:
            code = self._child.poll()
            with suppress(queue.Empty):
                reply = self._replies.get(timeout=_POLL)
                if isinstance(reply, BaseException):
                    raise reply
                return reply
            count, note = self._watch.read()
            if code is not None:
                raise Died(note, _ending(code))
            mark, polls = count, polls + 1 if count == mark else 0
            if polls * _POLL > (timeout or math.inf):
                raise Silent(note, "")

    def output(self) -> str:
        """What it has printed since this was last asked."""
        return self._log.read()

    def end(self) -> None:
        self._child.kill()
        self._child.wait()
        with suppress(OSError):
            assert self._child.stdin
            self._child.stdin.close()
        self._log.close()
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
