"""Keeps track of the call in progress, so that a crash or a hang can be blamed on it."""

import mmap
import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ..errors import Death

NOTE_SIZE = 4096


class Hung(BaseException):
    """Raised inside a call that took too long. It is no `Exception`, so that nothing there catches it."""


class Note(NamedTuple):
    """A call, in a form that outlives its process. Empty before a job's first."""

    key: int = 0
    clauses: Sequence[str] = ()
    source: str = ""
    probe: str = ""  # its name in the notebook, if the call is part of one


class Died(BaseException):
    """A process did not survive a call."""

    def __init__(self, note: Note, death: Death) -> None:
        super().__init__(note, death)
        self.note, self.death = note, death


class Exhausted(Died):
    """It ran out of memory, which any earlier call may have used up."""


def hang(timeout: float) -> Death:
    return Death("hang", f"no answer within {timeout:g} s (--array-api-timeout sets the limit)")


class Watch:
    """Within one process an alarm interrupts a hang, unless that is in native code."""

    def __init__(self) -> None:
        self.is_on, self._timeout = True, 0.0

    @property
    def can_cut_off(self) -> bool:
        return hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()

    @contextmanager
    def over_job(self, timeout: float) -> Iterator[None]:
        if not (timeout and self.is_on and self.can_cut_off):
            yield
            return
        before, self._timeout = signal.signal(signal.SIGALRM, _raise_hung), timeout
        try:
            self.before(Note())
            yield
        finally:
            self.stand_down()
            signal.signal(signal.SIGALRM, before or signal.SIG_DFL)

    def before(self, note: Note) -> None:
        if self._timeout:
            signal.setitimer(signal.ITIMER_REAL, self._timeout, self._timeout)

    def stand_down(self) -> None:
        if self._timeout:
            self._timeout = 0
            signal.setitimer(signal.ITIMER_REAL, 0)


def _raise_hung(*_: object) -> None:
    raise Hung


class SharedWatch(Watch):
    """The library's process writes each call into memory that the process which started it can read."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        with path.open("r+b") as stream:
            self._memory = mmap.mmap(stream.fileno(), NOTE_SIZE)
        self._count = 0

    @contextmanager
    def over_job(self, timeout: float) -> Iterator[None]:
        self.before(Note())
        yield

    def before(self, note: Note) -> None:
        self._count += 1
        text = f"{self._count}\0{note.probe}\0{note.key}\0{' '.join(note.clauses)}\0{note.source[:400]}\0"
        data = text.encode(errors="replace")[:NOTE_SIZE]
        self._memory[: len(data)] = data

    def read(self) -> tuple[str, Note]:
        """A mark that changes with every call, and the last call."""
        text = self._memory[:].decode(errors="replace") + "\0" * 4
        count, probe, key, clauses, source, *_ = text.split("\0", 5)
        return count, Note(int(key) if key.isdecimal() else 0, clauses.split(), source, probe)

    def close(self) -> None:
        self._memory.close()
