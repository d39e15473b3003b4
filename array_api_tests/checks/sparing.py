"""Parts of a sweep that a lean run goes without, as some libraries pay for each new shape and dtype."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from ..api import ARRAYS, Blueprint, Run
from ..engine.trials import Body as Build
from ..spaces.sweeps import Parameters

T = TypeVar("T")


def leading(run: Run, items: Sequence[T], count: int) -> Sequence[T]:
    """All of the items, or in a lean run the first few."""
    return items[:count] if run.lean else items


def spread(run: Run, items: Sequence[T], count: int) -> Sequence[T]:
    """All of the items, or in a lean run a few from far apart, the last among them."""
    return items[:: -max(-(-len(items) // count), 1)] if run.lean else items


def some_arrays(run: Run) -> list[Blueprint]:
    """`ARRAYS`, or in a lean run the first and one that is 0-d, empty, long or transposed."""
    kept = ((), (2, 0, 3), (1031,))
    return [
        a for a in ARRAYS if not run.lean or a is ARRAYS[0] or a.shape in kept or a.layout == "transposed"
    ]


def drawn(run: Run, strategy: Callable[[], T]) -> T | None:
    """No draws in a lean run: they would find what its shorter sweep leaves out, but only with some seeds."""
    return None if run.lean else strategy()


def _scattered(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_scattered, value))
    return replace(value, fill="scattered") if isinstance(value, Blueprint) else value


def explore_precision(run: Run, build: Build, sweep: Sequence[Parameters]) -> None:
    """Repeat a sweep with doubles that use their whole significand, so that lost bits show anywhere."""
    if not run.lean and run.dtypes("float64"):
        run.explore(build, ["float64"], [{k: _scattered(v) for k, v in each.items()} for each in sweep])
