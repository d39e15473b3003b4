"""How checks keep down the number of calls for a library that pays for each new shape and dtype."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from ..api import Run

T = TypeVar("T")


def leading(run: Run, items: Sequence[T], count: int) -> Sequence[T]:
    """All of the items, or in a lean run the first few."""
    return items[:count] if run.lean else items


def spread(run: Run, items: Sequence[T], count: int) -> Sequence[T]:
    """All of the items, or in a lean run a few from far apart, the last among them."""
    return items[:: -max(-(-len(items) // count), 1)] if run.lean else items


def drawn(run: Run, strategy: Callable[[], T]) -> T | None:
    """No draws in a lean run: they would find what its shorter sweep leaves out, but only with some seeds."""
    return None if run.lean else strategy()
