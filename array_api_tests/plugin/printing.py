"""Gives pytest what the library prints, in amounts that it can keep for every item."""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from ..workers.output import Printed
from .watch import Note, Watch

_FLOOD = 2**20  # bytes


class Flood(UserWarning):
    """The library printed more than anyone reads. The standard allows that, so no clause fails."""


def pass_on(printed: Printed) -> None:
    sys.stdout.write(printed.text)
    if printed.size > _FLOOD:
        with warnings.catch_warnings(action="always"):
            words = f"the library printed {printed.size / 2**20:.0f} MB, most of which is not kept"
            warnings.warn(words, Flood, stacklevel=1)


class CapturedWatch(Watch):
    """For a library in pytest's own process: empties the files that capture its output, once large."""

    _dropped = 0

    @contextmanager
    def over_job(self, timeout: float) -> Iterator[None]:
        self._dropped = 0
        try:
            with super().over_job(timeout):
                yield
        finally:
            self._drop()
            pass_on(Printed(size=self._dropped))

    def before(self, note: Note) -> None:
        self._drop()
        super().before(note)

    def _drop(self) -> None:
        for descriptor in (1, 2):
            status = os.fstat(descriptor)
            if status.st_size > _FLOOD and not status.st_nlink:  # a file with a name is somebody's own
                self._dropped += status.st_size
                os.ftruncate(descriptor, 0)
                os.lseek(descriptor, 0, os.SEEK_SET)
