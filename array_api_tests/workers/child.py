"""The one way to start a process that holds a library."""

import socket
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from .output import Output

_KEEPER = [sys.executable, "-I", "-S", str(Path(__file__).with_name("keeper.py"))]


class Child:
    """It runs under a keeper, so it does not outlive this process. Windows has no keeper.

    With `talks`, its standard input and output are pipes, and `output` only has its standard error.
    """

    def __init__(self, command: Sequence[str], folder: Path | None = None, talks: bool = False) -> None:
        self._line, theirs = socket.socketpair()
        self._is_kept = sys.platform != "win32"
        self._code: int | None = None
        with theirs:
            self._process = subprocess.Popen(
                [*_KEEPER, str(theirs.fileno()), *command] if self._is_kept else command,
                cwd=folder,
                stdin=subprocess.PIPE if talks else subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE if talks else subprocess.STDOUT,
                pass_fds=[theirs.fileno()] if self._is_kept else [],
            )
        self.requests, self.replies = self._process.stdin, self._process.stdout
        printed = self._process.stderr or self._process.stdout
        assert printed
        self.output = Output(printed)

    def wait(self, timeout: float | None) -> int | None:
        """Its exit code, or None if it still runs. Once there is one, its own children are gone too."""
        with suppress(subprocess.TimeoutExpired):
            if self._code is None:
                own = self._process.wait(timeout)
                with self._line:
                    self._code = int(self._line.recv(16) or own)
        return self._code

    def end(self) -> None:
        """It gets SIGTERM, and soon after that SIGKILL."""
        if self._code is None:
            with suppress(OSError):
                self._line.shutdown(socket.SHUT_WR)
            if not self._is_kept:
                self._process.kill()
            self.wait(None)
