"""Hypothesis, set up so that a seed alone decides what is drawn and shrinking is bounded."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from random import Random
from typing import Any, TypeVar

from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings
from hypothesis import strategies as st
from hypothesis.internal.conjecture import providers
from hypothesis.stateful import RuleBasedStateMachine, run_state_machine_as_test

T = TypeVar("T")
SHRINK_STEPS = 40
_BYTES, _TRIES = 512, 3  # for one example; the rules of a space reject some


class _Fails(Exception):
    pass


class _Stop(BaseException):
    """Leaves Hypothesis at once: it does not catch what is not an `Exception`."""


@contextmanager
def _without_local_constants() -> Iterator[None]:
    """Hypothesis mixes constants from imported source files into its draws, and has no setting for that.

    They would make results depend on the selection, the worker and where the suite is installed.
    """
    module: Any = providers
    collect = getattr(module, "_get_local_constants", None)
    if collect is None:
        yield
        return
    nothing = module.Constants()
    module._get_local_constants = lambda: nothing
    module.CONSTANTS_CACHE.cache.clear()
    try:
        yield
    finally:
        module._get_local_constants = collect


def _settings(examples: int) -> settings:
    return settings(
        settings.get_profile("default"),
        max_examples=examples,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[Phase.generate, Phase.shrink],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )


def run_machine(
    make: Callable[[], RuleBasedStateMachine], examples: int, steps: int, seed_value: int
) -> None:
    with _without_local_constants():
        limits = settings(_settings(examples), stateful_step_count=steps)
        seeded: Any = seed(seed_value)(lambda: make())
        run_state_machine_as_test(seeded, settings=limits)


def sample(strategy: st.SearchStrategy[T], count: int, seed_value: int) -> list[T]:
    """Independent examples. The first of a longer sample are those of a shorter one.

    Hypothesis's own search spends most examples on small changes to earlier ones, which suits a test that
    runs for long. Its entry for fuzzers spreads a few examples evenly, in half the time.
    """
    found: list[T] = []

    @_settings(1)
    @given(strategy)
    def collect(value: T) -> None:
        found.append(value)

    random, draw = Random(seed_value), collect.hypothesis.fuzz_one_input  # type: ignore[attr-defined]
    for _ in range(_TRIES * count):
        if len(found) < count:
            draw(random.randbytes(_BYTES))
    return found


def smallest_failing(
    strategy: st.SearchStrategy[T], fails: Callable[[T], bool | None], examples: int, seed_value: int
) -> T | None:
    """Draw up to `examples` values. If one fails, return the simplest failing one that shrinking reaches."""
    failing: list[T] = []
    errors: list[Exception] = []
    steps = 0

    @seed(seed_value)
    @_settings(examples)
    @given(strategy)
    def holds(value: T) -> None:
        nonlocal steps
        steps += bool(failing)
        if steps > SHRINK_STEPS:
            raise _Stop
        try:
            failed = fails(value)
        except Exception as error:  # a fault of the suite is not worth shrinking
            errors.append(error)
            raise _Stop from None
        if failed:
            failing.append(value)
            raise _Fails

    with _without_local_constants(), suppress(_Stop):
        try:
            holds()
        except Exception:
            if not failing:  # else it is our own signal, or a fault that comes and goes
                raise
    if errors:
        raise errors[0]
    return failing[-1] if failing else None
