"""Keeps the floating-point state that a library sets apart from the one that the suite computes in.

Flush-to-zero and NumPy's error state hold for a whole thread, so they are swapped on each way in and out.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import copy_context
from typing import Any, NamedTuple

import numpy as np

from . import fenv


class State(NamedTuple):
    modes: fenv.Modes | None  # None: the usual ones
    errors: Any  # as `np.geterr` gives them

    def is_like(self, other: "State") -> bool:
        return self.errors == other.errors and (self.modes is None) == (other.modes is None)


_OURS = State(None, dict.fromkeys(np.geterr(), "ignore"))
_ARE_IN_CONTEXT = not np.__version__.startswith("1.")


def _current() -> State:
    return State(None if fenv.are_usual() else fenv.current(), np.geterr())


def _has_our_errors() -> bool:
    """Since NumPy 2 they are in a context variable, and comparing contexts is ten times as fast as asking."""
    context = copy_context()
    if _ARE_IN_CONTEXT and context == LIBRARY.our_context:
        return True
    if is_ours := np.geterr() == _OURS.errors:
        LIBRARY.our_context = context
    return bool(is_ours)


def _install(state: State) -> None:
    fenv.install(state.modes or fenv.USUAL)
    np.seterr(**state.errors)


class _Library:
    """The state of the one library that a process holds."""

    def __init__(self) -> None:
        self.at_start = self.now = _OURS
        self.depth = 0
        self.our_context: object = None  # one in which the error state was seen to be ours
        self.changes = 0  # how often it has set another state
        self.lacked_memory = False  # it has raised MemoryError


LIBRARY = _Library()


class _InLibrary:
    """A context in which the library's code runs. With `lasting`, what it sets is there the next time."""

    def __init__(self, lasting: bool) -> None:
        self._lasting = lasting

    def __enter__(self) -> None:
        LIBRARY.depth += 1
        if LIBRARY.now is not _OURS and LIBRARY.depth == 1:
            _install(LIBRARY.now)

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        LIBRARY.depth -= 1
        if kind and issubclass(kind, MemoryError):
            LIBRARY.lacked_memory = True
        if LIBRARY.depth:
            return
        left = _OURS if fenv.are_usual() and _has_our_errors() else _current()
        if left is not _OURS:
            _install(_OURS)
        if left is not LIBRARY.now and not left.is_like(LIBRARY.now):
            LIBRARY.changes += 1
        if self._lasting:
            LIBRARY.now = left


IN_LIBRARY, IN_CALL = _InLibrary(lasting=False), _InLibrary(lasting=True)


@contextmanager
def loading() -> Iterator[None]:
    """Around the import: every job starts from the state that this leaves."""
    LIBRARY.now = State(fenv.configured(), _OURS.errors)
    with np.errstate(all="ignore"), IN_CALL:
        yield
    LIBRARY.at_start = LIBRARY.now


@contextmanager
def afresh() -> Iterator[None]:
    """Around a job: what its calls set ends with it, so that the order of jobs changes no result."""
    before, LIBRARY.now = LIBRARY.now, LIBRARY.at_start
    fenv.install(fenv.USUAL)
    try:
        with np.errstate(all="ignore"):
            yield
    finally:
        LIBRARY.now = before
