"""Jobs as pytest items."""

import inspect
import json
from collections.abc import Generator, Iterable
from pathlib import Path
from typing import Any

import pytest

from ..engine.check import Job
from ..errors import SuiteError, UsageError
from ..official.lists import node_id
from .ending import Ending
from .hosts import Host, OwnProcess
from .settings import Settings


class Departure(AssertionError):
    """The library departs from the standard. The message is the whole story."""


class CheckItem(pytest.Item):
    def __init__(self, *, job: Job, owner: "Collection", **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.job, self.owner = job, owner
        self.payload: str | None = None

    def runtest(self) -> None:
        try:
            ending = Ending.of(self.job, self.owner.host.run(self.job), self.owner.settings)
        except UsageError as error:  # a new process could not load the library
            self.payload, self.session.shouldstop = json.dumps({"trouble": str(error)}), "no library"
            raise pytest.skip.Exception(str(error), _use_item_location=True) from None
        self.payload = ending.payload
        if self.owner.host.is_lost:
            self.session.shouldstop = "the library is unusable; without -n 0, a new process carries on"
        if ending.outcome == "failed":
            raise Departure(ending.text)
        if ending.outcome == "xfailed":
            pytest.xfail(ending.text)
        if ending.outcome == "skipped":
            raise pytest.skip.Exception(ending.text, _use_item_location=True)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, Departure | SuiteError | pytest.xfail.Exception):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.job.check.function.__code__.co_firstlineno - 1, self.name


class CheckFile(pytest.File):
    def __init__(self, *, jobs: list[Job], owner: "Collection", **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.jobs, self.owner = jobs, owner

    def collect(self) -> Iterable[CheckItem]:
        # Left to derive an id itself, pytest does not see the parameter in it, and --lf finds nothing.
        return [
            CheckItem.from_parent(self, name=job.name, nodeid=node_id(job), job=job, owner=self.owner)
            for job in self.jobs
        ]


class Collection:
    """The plugin that puts the selected jobs in place of whatever pytest would collect."""

    def __init__(self, settings: Settings, host: Host) -> None:
        self.settings, self.host = settings, host

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> pytest.CollectReport | None:
        if not isinstance(collector, pytest.Session):
            return None
        by_file: dict[str, list[Job]] = {}
        for nodeid, job in self.settings.selection.jobs.items():
            by_file.setdefault(nodeid.partition("::")[0], []).append(job)
        files: list[pytest.Item | pytest.Collector] = [
            CheckFile.from_parent(
                collector,
                path=Path(inspect.getfile(jobs[0].check.function)),
                nodeid=nodeid,
                jobs=jobs,
                owner=self,
            )
            for nodeid, jobs in by_file.items()
        ]
        return pytest.CollectReport(collector.nodeid, "passed", None, files)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, config: pytest.Config, items: list[CheckItem]) -> None:
        """Run API by API. Progress by file would then be a line for each item."""
        items.sort(key=lambda item: (item.job.family, item.job.api.name))
        if reporter := config.pluginmanager.get_plugin("terminalreporter"):
            reporter.showfspath = False

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if isinstance(item, CheckItem) and report.when == "call":
            report.array_api, item.payload = item.payload, None  # type: ignore[attr-defined]
        return report

    @pytest.hookimpl(optionalhook=True, tryfirst=True)
    def pytest_timeout_set_timer(self) -> bool | None:
        """Our watch takes the place of pytest-timeout's, because it can name the call."""
        return isinstance(self.host, OwnProcess) or self.host.watch.can_cut_off or None

    def pytest_enter_pdb(self) -> None:
        self.host.watch.stand_down()
