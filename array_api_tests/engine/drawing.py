"""Hypothesis, set up so that a seed alone decides what is drawn and shrinking is bounded."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Generic, NoReturn, TypeVar

from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings
from hypothesis import strategies as st
from hypothesis.database import DirectoryBasedExampleDatabase, ExampleDatabase
from hypothesis.errors import HypothesisException
from hypothesis.internal.conjecture import providers

T = TypeVar("T")
_SHRINKS = 40


class _Stop(BaseException):
    """Leaves Hypothesis at once: it does not catch what is not an `Exception`."""


class Search(Generic[T]):
    """One run of a Hypothesis test, which tells this of each example and of what fails."""

    def __init__(self, shrinks: int) -> None:
        self.smallest: T | None = None
        self.examples = 0  # before the first failure
        self._shrinks, self._error = shrinks, list[Exception]()

    def begin_example(self) -> None:
        self.examples += self.smallest is None
        self._shrinks -= self.smallest is not None
        if self._shrinks < 0:
            raise _Stop

    def fail(self, example: T) -> NoReturn:
        self.smallest = example
        raise _Fails

    @contextmanager
    def trusted(self) -> Iterator[None]:
        """Any other exception in here is a fault of the suite, which is not worth shrinking."""
        try:
            yield
        except (_Fails, HypothesisException):
            raise
        except Exception as error:
            self._error.append(error)
            raise _Stop from None

    def run(self, test: Callable[[], None]) -> T | None:
        with _without_local_constants(), suppress(_Stop):
            try:
                test()
            except Exception:
                if self.smallest is None:  # else it is our own signal, or a fault that comes and goes
                    raise
        if self._error:
            raise self._error[0]
        return self.smallest


class _Fails(AssertionError):
    pass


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


class Examples(ExampleDatabase):
    """Keeps failing examples in a folder, if there is one, to be tried first the next time.

    A test is run again past each failure. Each turn has its own examples, or a later one would delete them.
    """

    def __init__(self, folder: Path | None, test: str) -> None:
        super().__init__()
        self._kept = DirectoryBasedExampleDatabase(folder) if folder else None
        self._test, self.turn = test, 0

    def _own(self, key: bytes) -> bytes:
        return f"{self._test} {self.turn} ".encode() + key

    def fetch(self, key: bytes) -> Iterable[bytes]:
        return self._kept.fetch(self._own(key)) if self._kept else ()

    def save(self, key: bytes, value: bytes) -> None:
        if self._kept:
            self._kept.save(self._own(key), value)

    def delete(self, key: bytes, value: bytes) -> None:
        if self._kept:
            self._kept.delete(self._own(key), value)


def limits(examples: int, database: Examples | None = None) -> settings:
    return settings(
        settings.get_profile("default"),
        max_examples=examples,
        database=database,
        deadline=None,
        derandomize=False,
        phases=[Phase.reuse, Phase.generate, Phase.shrink],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )


def smallest_failing(strategy: st.SearchStrategy[T], fails: Callable[[T], bool], examples: int) -> T | None:
    """Draw up to `examples` values. If one fails, return the simplest failing one that shrinking reaches."""
    search = Search[T](_SHRINKS)

    @limits(examples)
    @seed(0)
    @given(strategy)
    def holds(value: T) -> None:
        search.begin_example()
        with search.trusted():
            if fails(value):
                search.fail(value)

    return search.run(holds)
