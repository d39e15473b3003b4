"""The hooks of a conformance run."""

import sys
import warnings
from collections.abc import Generator

import pytest

from ..errors import UsageError
from .items import CheckItem, collect_files
from .options import Settings, add_options, read_settings
from .recorder import Recorder

SETTINGS = pytest.StashKey[Settings]()
ARGUMENTS = pytest.StashKey[list[str]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    add_options(parser)


def pytest_configure(config: pytest.Config) -> None:
    if config.option.help:
        return
    # Like `python -m`, find a library in the current folder, but let an installed one win.
    sys.path.append(str(config.invocation_params.dir))
    try:
        with warnings.catch_warnings(action="ignore"):
            settings = config.stash[SETTINGS] = read_settings(config)
        if not hasattr(config, "workerinput"):
            config.pluginmanager.register(Recorder(settings))
    except UsageError as error:
        raise pytest.UsageError(str(error)) from None
    # Paths only choose among our checks: pytest must not collect what it finds there.
    config.stash[ARGUMENTS] = list(config.option.file_or_dir or [])
    config.args = []


@pytest.hookimpl(tryfirst=True)
def pytest_make_collect_report(collector: pytest.Collector) -> pytest.CollectReport | None:
    if not isinstance(collector, pytest.Session):
        return None
    stash = collector.config.stash
    files = collect_files(collector, stash[SETTINGS], stash[ARGUMENTS])
    return pytest.CollectReport(collector.nodeid, "passed", None, list(files))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if isinstance(item, CheckItem) and report.when == "call":
        report.array_api, item.payload = item.payload, None  # type: ignore[attr-defined]
    return report
