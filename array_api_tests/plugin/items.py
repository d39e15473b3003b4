"""Jobs as pytest items. Their ids are the same in a checkout and in an installed package."""

import inspect
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pytest

from ..engine.check import Job, built_in_checks, jobs
from ..engine.run import run_job
from ..results.terminal import failure_text
from .options import Settings


class Departure(AssertionError):
    """The library departs from the standard. The message is the whole story."""


class CheckItem(pytest.Item):
    def __init__(self, *, job: Job, settings: Settings, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.job, self.settings = job, settings
        self.payload: dict[str, Any] | None = None  # plain data, so that it can cross from a worker
        self.tolerated = ""

    def runtest(self) -> None:
        done = run_job(self.job, self.settings.context)
        results = [result for result in done.results if result.topic in self.settings.topics]
        self.payload = {
            "results": [asdict(result) for result in results],
            "observations": [asdict(observation) for observation in done.observations],
        }
        failed = [result for result in results if result.is_failure]
        if fatal := [r for r in failed if r.level in self.settings.fail_on and not r.expected]:
            raise Departure("\n".join(failure_text(result) for result in fatal))
        if failed:
            pytest.xfail(", ".join(f"{r.id} ({'known' if r.expected else r.level})" for r in failed))
        if not any(result.outcome == "passed" for result in results):
            pytest.skip(results[0].reason if results else "nothing of the chosen topics applies")

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, Departure):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.job.check.function.__code__.co_firstlineno - 1, self.name


class CheckFile(pytest.File):
    def __init__(self, *, jobs: list[Job], settings: Settings, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.jobs, self.settings = jobs, settings

    def collect(self) -> Iterable[CheckItem]:
        return [
            CheckItem.from_parent(self, name=job.name, job=job, settings=self.settings) for job in self.jobs
        ]


def file_id(job: Job) -> str:
    return f"array_api_tests/checks/{job.module}.py"


def collect_files(session: pytest.Session, settings: Settings, arguments: list[str]) -> list[CheckFile]:
    by_file: dict[str, list[Job]] = {}
    for job in jobs(settings.context.spec, built_in_checks(), settings.functions):
        on_topic = any(clause.topic in settings.topics for clause in job.clauses)
        if on_topic and (not arguments or any(_selects(argument, job) for argument in arguments)):
            by_file.setdefault(file_id(job), []).append(job)
    return [
        CheckFile.from_parent(
            session,
            path=Path(inspect.getfile(jobs[0].check.function)),
            nodeid=nodeid,
            jobs=jobs,
            settings=settings,
        )
        for nodeid, jobs in by_file.items()
    ]


def _selects(argument: str, job: Job) -> bool:
    """Whether a path or node id from the command line covers a job."""
    text = argument.replace("\\", "/")
    wanted = text[text.rindex("array_api_tests") :].rstrip("/") if "array_api_tests" in text else None
    nodeid = f"{file_id(job)}::{job.name}"
    return wanted is None or any(f"{nodeid}/".startswith(wanted + end) for end in ("/", "::", "["))
