"""The hooks of a conformance run."""

import gc
import json
import os
import sys
import tempfile
import warnings
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pytest

from ..disk import require_scratch_room
from ..errors import UsageError, plain
from ..results.markup import printable
from ..results.report import Report, write_report
from ..target import fenv
from .memory import kept_for_good
from .notebook import Notebook
from .options import add_options, run_options
from .process import Process
from .serving import Server
from .signals import end_with, interruptible

pytest_plugins = [f"{__package__}.disk"]
# Between calls, the threads of OpenMP and OpenBLAS would spin, which can double a run's CPU time.
_RESTING_THREADS = {"OMP_WAIT_POLICY": "PASSIVE", "OPENBLAS_THREAD_TIMEOUT": "4"}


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
    fenv.set_aside()
    for name, value in _RESTING_THREADS.items():
        os.environ.setdefault(name, value)
    if config.pluginmanager.has_plugin(Server.NAME):
        return
    config.add_cleanup(partial(gc.set_threshold, *gc.get_threshold()))
    stack = ExitStack()
    config.add_cleanup(stack.close)
    stack.enter_context(interruptible())
    try:
        with warnings.catch_warnings(action="ignore"), kept_for_good():
            _start(config)
    except UsageError as error:
        raise pytest.UsageError(printable(str(error))) from None
    # Paths only choose among our checks: pytest must not collect what it finds there.
    config.args = []


def pytest_sessionfinish() -> None:
    gc.freeze()  # else pytest and Python each search all of a large library's modules on the way out


def _start(config: pytest.Config) -> None:
    worker, option = getattr(config, "workerinput", None), config.option
    if worker:
        end_with(worker["array_api_parent"])
    report = None if worker or option.collectonly else _claim_report(config)
    is_traced = config.getoption("trace", False)
    stays = config.getoption("numprocesses", None) == 0 or config.getoption("usepdb", False) or is_traced
    spawn = partial(Process, [*map(str, config.invocation_params.args)], config.invocation_params.dir)
    # It starts up while this process imports the rest.
    first = None if stays else spawn()
    if first:
        config.add_cleanup(first.end)

    from .hosts import Host, OwnProcess, ThisProcess
    from .items import Collection
    from .progress import Progress
    from .recorder import Recorder
    from .reporting import Description
    from .settings import read_settings
    from .workers import Workers

    description = Description(**json.loads(worker["array_api_library"])) if worker else None
    notebook = _notebook(config, worker["array_api_notebook"] if worker else None)
    host: Host
    if first:
        host = OwnProcess(notebook, first, spawn, description)
    else:
        is_captured = config.getoption("capture", "no") == "fd" and not is_traced
        host = ThisProcess(notebook, cuts_off=not is_traced, is_captured=is_captured)
    config.add_cleanup(host.stop)
    settings = read_settings(config, host)
    config.pluginmanager.register(Collection(settings, host))
    if not worker:
        config.pluginmanager.register(Recorder(settings, report, config))
        config.pluginmanager.register(Progress(config, settings.library.slowness))
        if config.getoption("dist", "no") != "no" and option.tx:
            host.stop()
            config.pluginmanager.register(Workers(settings, notebook))


def _notebook(config: pytest.Config, shared: str | None) -> Notebook:
    """A worker on another machine has one of its own."""
    if shared and Path(shared).is_dir():
        return Notebook(Path(shared))
    require_scratch_room()
    folder = tempfile.TemporaryDirectory(prefix="array-api-", ignore_cleanup_errors=True)
    config.add_cleanup(folder.cleanup)
    return Notebook(Path(folder.name))


def _claim_report(config: pytest.Config) -> Path | None:
    """Replace an older report before anything can go wrong, so that it is never taken for this run's."""
    option = run_options(config)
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
