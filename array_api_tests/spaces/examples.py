"""Numbered examples of a Hypothesis strategy, which depend on nothing but the seed and their number.

Hypothesis's own search spends most examples on small changes to earlier ones, which suits a test that runs
for long. Its entry for fuzzers spreads a few examples evenly over a domain.
"""

from functools import lru_cache
from random import Random
from typing import Any

from hypothesis import given, settings
from hypothesis import strategies as st

_BYTES = 512  # more than any of the strategies needs
_asked: list[st.SearchStrategy[Any]] = []
_given: list[Any] = []


@settings(database=None, deadline=None)
@given(st.composite(lambda draw: draw(_asked.pop()))())
def _collect(value: Any) -> None:
    _given.append(value)


@lru_cache(
    maxsize=2**14
)  # drawing costs more than most calls, so all spaces share their strategies' examples
def example(strategy: st.SearchStrategy[Any], seed: int, number: int) -> tuple[Any, ...]:
    """One value, or none if the strategy rejects what it drew."""
    _asked[:], _given[:] = [strategy], []
    _collect.hypothesis.fuzz_one_input(Random(f"{seed} {number}").randbytes(_BYTES))  # type: ignore[attr-defined]
    return tuple(_given)
