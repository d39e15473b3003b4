"""Runs a command, and sees to it that neither it nor any process that it starts outlives whoever asked.

This is a script, and a process of its own: the one that asked may be killed, and the command's may be stuck
in native code. Its first argument is a socket. When that closes, the command has to end. When the command
has ended, its exit code is written there.
"""

import ctypes
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

CANNOT_START = 127
_TO_END, _FOR_ORPHANS = 1.5, 0.5  # seconds
_PR_SET_CHILD_SUBREAPER = 36


def main(line: int, command: list[str]) -> None:
    if sys.platform == "linux":  # orphans become ours, even those in a session of their own
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1), 0, 0, 0)
    try:
        child = subprocess.Popen(command)
    except OSError as error:
        print(f"{type(error).__name__}: {error}", file=sys.stderr)
        sys.exit(CANNOT_START)
    os.setpgid(0, 0)  # Ctrl-C and whatever else is sent to the whole group reach the command, and not us
    has_ended = threading.Event()
    threading.Thread(target=_end_on_close, args=(line, child.pid, has_ended), daemon=True).start()
    while (ended := os.wait())[0] != child.pid:
        pass
    has_ended.set()
    _end_orphans()
    with suppress(OSError):
        os.write(line, str(os.waitstatus_to_exitcode(ended[1])).encode())


def _end_on_close(line: int, pid: int, has_ended: threading.Event) -> None:
    with suppress(OSError):
        os.read(line, 1)
    for number in (signal.SIGTERM, signal.SIGKILL):
        if not has_ended.is_set():
            _send(pid, number)
            has_ended.wait(_TO_END)


def _end_orphans() -> None:
    """Some only stay to clean up, as multiprocessing's resource tracker does, so each gets a moment."""
    deadline, asked = time.monotonic() + _FOR_ORPHANS, set[int]()
    while _has_children() and time.monotonic() < deadline + _TO_END:
        for pid in _children():
            if time.monotonic() > deadline:
                _send(pid, signal.SIGKILL)
            elif pid not in asked:
                asked.add(pid)
                _send(pid, signal.SIGTERM)
        time.sleep(0.01)


def _has_children() -> bool:
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def _children() -> list[int]:
    found = []
    for path in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, ValueError):
            _, parent, *_ = (path / "stat").read_bytes().rpartition(b")")[2].split()
            if int(parent) == os.getpid():
                found.append(int(path.name))
    return found


def _send(pid: int, number: int) -> None:
    with suppress(OSError):
        os.kill(pid, number)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
    os._exit(0)
