"""The memory of a process: whether any is left, and a garbage collector that takes little of a run."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_ROOM = 2**28  # bytes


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
        gc.set_threshold(20_000, 4, 40)
