"""A disk that is full is the user's to mend: it gets exit code 4, and is never blamed on a library."""

import errno
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from .errors import UsageError

_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_ROOM = 2**18  # bytes: more than a process needs to leave its notes, its answer or its last words


def is_disk_full(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in _FULL


@contextmanager
def full_disk_refused() -> Iterator[None]:
    """Around a whole command. It covers the standard output, which else fails only as Python exits."""
    try:
        yield
        sys.stdout.flush()
    except OSError as error:
        if not is_disk_full(error):
            raise
        target = error.filename or "the output"
        try:
            sys.stdout.flush()
        except OSError:
            discard_output()
            target = "the standard output"
        raise UsageError(f"cannot write {target}: {error.strerror}") from None


def discard_output() -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def require_scratch_room() -> None:
    """Call it before using the temporary folder, and before blaming a process that left no answer there."""
    folder = "any temporary folder"
    try:
        folder = tempfile.gettempdir()
        with tempfile.TemporaryFile() as probe:
            probe.write(bytes(_ROOM))
    except OSError as error:
        raise UsageError(f"cannot write to {folder}: {error.strerror}. TMPDIR can name another.") from None
