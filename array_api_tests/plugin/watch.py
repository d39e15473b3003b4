"""Keeps track of the call in progress, and cuts it off if it hangs."""

import faulthandler
import os
import pickle
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

from ..engine.crash import Step


class Hung(BaseException):
    """Raised inside a call that took too long. It is no `Exception`, so that nothing there catches it."""


class DeviceLost(BaseException):
    """After a device assert or an illegal access, every later call in the process would fail."""


_LOST = "the call left the device unusable: "


def hang_cause(timeout: float) -> str:
    return f"no answer within {timeout:g} s (--array-api-timeout sets the limit)"


class Watch:
    """In the main process an alarm interrupts a hang, unless that is in native code."""

    def __init__(self, timeout: float) -> None:
        self.timeout = timeout
        self.step: Step | None = None
        self.device_is_lost = False
        self._armed = False

    @property
    def can_cut_off(self) -> bool:
        return hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()

    @contextmanager
    def over_job(self) -> Iterator[None]:
        self.step = None
        if not (self.timeout and self.can_cut_off):
            yield
            return
        before = signal.signal(signal.SIGALRM, _raise_hung)
        self._armed = True
        try:
            self._restart_clock()
            yield
        finally:
            self.stand_down()
            signal.signal(signal.SIGALRM, before or signal.SIG_DFL)

    def before(self, step: Step) -> None:
        self.step = step
        self._restart_clock()

    def lose_device(self, error: str) -> NoReturn:
        self.device_is_lost = True
        raise DeviceLost(_LOST + error)

    def stand_down(self) -> None:
        if self._armed:
            self._armed = False
            signal.setitimer(signal.ITIMER_REAL, 0)

    def _restart_clock(self) -> None:
        if self._armed:
            signal.setitimer(signal.ITIMER_REAL, self.timeout, self.timeout)


def _raise_hung(*_: object) -> None:
    raise Hung


class WorkerWatch(Watch):
    """In a worker, each call is written down first, and a thread that needs no lock ends a hung process.

    `notes` is a path without a suffix, or None on another host than the main process.
    """

    can_cut_off = True

    def __init__(self, timeout: float, notes: Path | None) -> None:
        super().__init__(timeout)
        self._calls = notes.with_suffix(".call").open("wb", buffering=0) if notes else None
        self._log = notes.with_suffix(".log").open("w") if notes else 2
        self._restarted = 0.0

    @contextmanager
    def over_job(self) -> Iterator[None]:
        faulthandler.enable(self._log, all_threads=False)
        self._restarted = 0.0
        self._write(None)
        try:
            yield
        finally:
            faulthandler.cancel_dump_traceback_later()

    def before(self, step: Step) -> None:
        self._write(step)

    def lose_device(self, error: str) -> NoReturn:
        """Only a new process gets the device back."""
        log = self._log if isinstance(self._log, int) else self._log.fileno()
        os.write(log, f"{_LOST}{error}\n".encode())
        os._exit(1)

    def _write(self, step: Step | None) -> None:
        self.step = step
        if self._calls:
            self._calls.seek(0)
            self._calls.write(_pickled(step))
        # Restarting the clock starts a thread, so most calls share one, and the limit has some slack.
        slack = min(1, self.timeout / 10)
        if self.timeout and (now := time.monotonic()) > self._restarted + slack:
            self._restarted = now
            faulthandler.dump_traceback_later(self.timeout + slack, exit=True, file=self._log)


def _pickled(step: Step | None) -> bytes:
    try:
        return pickle.dumps(step, pickle.HIGHEST_PROTOCOL)
    except (pickle.PicklingError, AttributeError, TypeError):  # a local function is among the arguments
        return pickle.dumps(step and step._replace(inputs={}, functions=(), place=None))


def last_words(notes: Path, timeout: float) -> tuple[Step | None, str]:
    """The call that a dead worker was making, and why it died."""
    try:
        step: Step | None = pickle.loads(notes.with_suffix(".call").read_bytes())
    except Exception:  # the worker ran on another host, or died as it wrote
        step = None
    log = notes.with_suffix(".log")
    for line in log.read_text(errors="replace").splitlines() if log.exists() else ():
        if line.startswith(_LOST):
            return step, line
        if line.startswith("Timeout ("):
            return step, hang_cause(timeout)
        if line.startswith(("Fatal Python error: ", "Windows fatal exception: ")):
            return step, f"the process died: {line.partition(': ')[2].lower()}"
    return step, "the process ended or was killed"
