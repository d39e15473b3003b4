"""The memory of a process: whether any is left, and a garbage collector that takes little of a run."""

import gc
import time
from collections.abc import Iterator
from contextlib import contextmanager

_ROOM = 2**28  # bytes
_SECONDS_BETWEEN_COLLECTIONS, _SECONDS_BETWEEN_FULL_COLLECTIONS = 1, 90


def has_room() -> bool:
    """False near a cap on memory. The pages are never touched, so asking costs none."""
    try:
        bytes(_ROOM)
    except MemoryError:
        return False
    return True


@contextmanager
def kept_for_good() -> Iterator[None]:
    """Modules and spec data are never garbage. Searching them for it takes a quarter of a short run."""
    # Not gc.disable(): Dask notes at import whether collection is on, and later restores what it noted.
    gc.set_threshold(0)
    try:
        yield
    finally:
        gc.freeze()
        # Cases make many small objects and few cycles. The oldest objects are plans and tables, which stay.
        gc.set_threshold(400_000, 4, 40)


class Collector:
    """What outlives a few jobs is mostly plans and tables, which need not be searched again and again."""

    def __init__(self) -> None:
        self._last = self._last_full = time.process_time()

    def after_job(self) -> None:
        now = time.process_time()
        if now - self._last_full > _SECONDS_BETWEEN_FULL_COLLECTIONS:
            gc.unfreeze()  # a library's caches hold cycles, and it may since have dropped some
            self._last_full = now
        if now - self._last > _SECONDS_BETWEEN_COLLECTIONS:
            gc.collect()
            gc.freeze()
            self._last = now
