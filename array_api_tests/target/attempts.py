"""Calls with which the suite finds out what a library can do. One that kills it must not end the run."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

Lookout = Callable[[str], AbstractContextManager[object]]

_lookout: Lookout = nullcontext


def attempting(name: str) -> AbstractContextManager[object]:
    """Raises `Blocked` if an earlier process of the run died in the first attempt of this name."""
    return _lookout(name)


def set_lookout(lookout: Lookout) -> None:
    global _lookout
    _lookout = lookout
