"""Where the library runs: in a process of its own that is replaced when it dies, or in this one."""

import sys
from collections.abc import Callable
from typing import Any

from ..engine.check import Job
from ..engine.crash import UNUSABLE, hang_cause, kind_of
from ..engine.run import JobResult
from ..errors import UsageError, plain
from ..official.lists import node_id
from ..results.kinds import HANG
from .execution import Executor
from .process import Process, Silent
from .reporting import Description
from .terms import Terms
from .watch import Died, Watch

# The engine keeps well within these, unless crashes come at random.
_MOST_DEATHS, _MOST_HANGS = 24, 4
_LAST_WORDS = 12  # lines of its output that are shown if a process dies as it starts


class Host:
    def __init__(self) -> None:
        self.watch = Watch()
        self.is_lost = False  # no later job can run

    def start(self, module: str, device: str | None, mode: str, timeout: float) -> Description:
        raise NotImplementedError

    def prepare(self, terms: Terms) -> None:
        raise NotImplementedError

    def _ask(self, method: str, *arguments: Any) -> JobResult:
        raise NotImplementedError

    def stop(self) -> None:
        pass

    def run(self, job: Job) -> JobResult:
        """After each death the job starts again, knowing which calls not to make."""
        deaths: list[Died] = []
        while True:
            try:
                return self._ask("run", job.api.name, node_id(job), deaths)
            except Died as death:
                deaths.append(death)
                is_traceable = death.note.key or death.cause.startswith(UNUSABLE)
                hangs = sum(kind_of(each.cause) == HANG for each in deaths)
                if self.is_lost or not is_traceable or len(deaths) >= _MOST_DEATHS or hangs >= _MOST_HANGS:
                    return self._ask("give_up", job.api.name, node_id(job), death)


class ThisProcess(Host):
    def __init__(self, cuts_off: bool) -> None:
        super().__init__()
        self._executor = Executor(self.watch, is_careful=True)
        self.watch.is_on = cuts_off

    def start(self, module: str, device: str | None, mode: str, timeout: float) -> Description:
        return self._executor.start(module, device, mode)

    def prepare(self, terms: Terms) -> None:
        self._executor.prepare(terms)

    def _ask(self, method: str, *arguments: Any) -> JobResult:
        try:
            done: JobResult = getattr(self._executor, method)(*arguments)
        except Died as death:
            self.is_lost = death.cause.startswith(UNUSABLE)
            raise
        return done


class OwnProcess(Host):
    """`first` is already starting. With a `description`, the library is not loaded until a job needs it."""

    def __init__(self, first: Process, spawn: Callable[[], Process], description: Description | None) -> None:
        super().__init__()
        self._process: Process | None = first
        self._spawn, self._description, self._is_prepared = spawn, description, False

    def start(self, module: str, device: str | None, mode: str, timeout: float) -> Description:
        self._module, self._device, self._mode, self._timeout = module, device, mode, timeout
        self._is_started = False
        return self._description or self._started()

    def prepare(self, terms: Terms) -> None:
        self._terms = terms

    def _started(self) -> Description:
        process = self._process = self._process or self._spawn()
        # An import may well take longer than the limit that was chosen for a call.
        limit = max(self._timeout, min(10 * self._timeout, 60))
        try:
            process.ask("ready", timeout=0)
            process.output()  # pytest's own header
            description: Description = process.ask(
                "start", self._module, self._device, self._mode, timeout=limit
            )
        except Died as death:
            cause = hang_cause(limit) if isinstance(death, Silent) else death.cause
            said = [f"  {plain(line)}" for line in process.output().strip().splitlines()[-_LAST_WORDS:]]
            raise UsageError("\n".join([f"{self._module} cannot start: {cause}.", *said])) from None
        self._is_started = True
        return description

    def _ask(self, method: str, *arguments: Any) -> JobResult:
        if not self._is_started:
            self._started()
        process = self._process
        assert process
        try:
            if not self._is_prepared:
                process.ask("prepare", self._terms, timeout=0)
                self._is_prepared = True
            done: JobResult = process.ask(method, *arguments, timeout=self._timeout)
        except Died as death:
            sys.stdout.write(process.output())
            self.stop()
            raise (
                Died(death.note, hang_cause(self._timeout)) if isinstance(death, Silent) else death
            ) from None
        sys.stdout.write(process.output())
        return done

    def stop(self) -> None:
        if self._process:
            self._process.end()
        self._process, self._is_started, self._is_prepared = None, False, False
