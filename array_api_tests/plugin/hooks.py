"""The hooks of a conformance run."""

import gc
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pytest

from ..errors import UsageError, plain
from ..results.markup import printable
from ..results.report import Report, write_report
from .options import add_options


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    add_options(parser)
    # No check has an assert to rewrite, and rewriting Hypothesis costs a second where it cannot be cached.
    rewriter: object = pluginmanager.rewrite_hook
    sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not rewriter]


def pytest_configure(config: pytest.Config) -> None:
    if config.option.help or config.option.markers:
        return
    # Like `python -m`, find a library in the current folder, but let an installed one win.
    sys.path.append(str(config.invocation_params.dir))
    try:
        with warnings.catch_warnings(action="ignore"), _kept_for_good():
            _start(config)
    except UsageError as error:
        raise pytest.UsageError(printable(str(error))) from None
    # Paths only choose among our checks: pytest must not collect what it finds there.
    config.args = []
    # Cases make many small objects and few cycles, so Python's default collects far too often.
    config.add_cleanup(partial(gc.set_threshold, *gc.get_threshold()))
    gc.set_threshold(20_000)


def pytest_sessionfinish() -> None:
    gc.freeze()  # else pytest and Python each search all of a large library's modules on the way out


@contextmanager
def _kept_for_good() -> Iterator[None]:
    """Modules and spec data are never garbage. Searching them for it takes a quarter of a short run."""
    # Not gc.disable(): Dask notes at import whether collection is on, and later restores what it noted.
    thresholds = gc.get_threshold()
    gc.set_threshold(0)
    try:
        yield
    finally:
        gc.freeze()
        gc.set_threshold(*thresholds)


def _start(config: pytest.Config) -> None:
    is_worker = hasattr(config, "workerinput")
    report = None if is_worker or config.option.collectonly else _claim_report(config)

    from .items import Collection
    from .recorder import Recorder
    from .settings import read_settings

    settings = read_settings(config)
    config.pluginmanager.register(Collection(settings, config))
    if not is_worker:
        config.pluginmanager.register(Recorder(settings, report))
        if config.getoption("dist", "no") != "no" and config.option.tx:
            from .workers import Supervisor

            config.pluginmanager.register(Supervisor(settings, config))


def _claim_report(config: pytest.Config) -> Path | None:
    """Replace an older report before anything can go wrong, so that it is never taken for this run's."""
    option = config.option
    if option.array_api_report is None:
        return None
    path = config.invocation_params.dir / Path(option.array_api_report).expanduser()
    for name in filter(
        None,
        [
            option.array_api_baseline,
            *(option.array_api_skips_file or ()),
            *(option.array_api_xfails_file or ()),
        ],
    ):
        if os.path.realpath(path) == os.path.realpath(config.invocation_params.dir / Path(name).expanduser()):
            raise UsageError(f"the report would overwrite {name}. Give it another path.")
    if os.path.isfile(path) or os.path.isdir(path) or not os.path.exists(path):  # noqa: PTH110, PTH112, PTH113
        module = option.array_api_module or os.environ.get("ARRAY_API_TESTS_MODULE", "")
        write_report(Report("", 0, {"module": plain(module), "version": "unknown"}, complete=False), path)
    return path
