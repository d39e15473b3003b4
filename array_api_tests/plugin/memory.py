"""Keeps Python's garbage collector from taking much of a run."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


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
