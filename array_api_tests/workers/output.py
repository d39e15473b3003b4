"""What a process prints, of which only the end is kept: it may print without end."""

import os
import queue
import threading
from contextlib import suppress
from typing import IO, NamedTuple

MARK = b"\0end of a reply\0"  # a process may print it to divide its output into parts
_KEPT, _CHUNK = 2**14, 2**16  # bytes


class Printed(NamedTuple):
    text: str = ""
    size: int = 0  # of all that was printed


class Output:
    def __init__(self, stream: IO[bytes]) -> None:
        self._parts: queue.SimpleQueue[Printed] = queue.SimpleQueue()
        threading.Thread(target=self._read, args=(stream,), daemon=True).start()

    def take(self, patience: float = 2) -> Printed:
        """All up to the next mark, or to the end of the process."""
        with suppress(queue.Empty):
            return self._parts.get(timeout=patience)
        return Printed()

    def _read(self, stream: IO[bytes]) -> None:
        kept, dropped = b"", 0
        with stream, suppress(OSError):
            while chunk := os.read(stream.fileno(), _CHUNK):
                *parts, kept = (kept + chunk).split(MARK)
                for part in parts:
                    self._parts.put(_part(part, dropped))
                    dropped = 0
                dropped += max(len(kept) - _KEPT, 0)
                kept = kept[-_KEPT:]
        self._parts.put(_part(kept, dropped))


def _part(data: bytes, dropped: int) -> Printed:
    text, size = data[-_KEPT:].decode(errors="replace"), dropped + len(data)
    return Printed(f"[{size - _KEPT:,} bytes are left out]\n{text}" if size > _KEPT else text, size)
