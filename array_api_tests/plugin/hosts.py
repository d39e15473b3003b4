"""Where the library runs: in a process of its own that is replaced when it dies, or in this one."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

from ..disk import require_scratch_room
from ..engine.check import Job
from ..engine.running import JobResult
from ..errors import UsageError, plain
from ..official.lists import node_id
from ..target.attempts import set_lookout
from .execution import JobRunner
from .notebook import Fate, Notebook
from .printing import CapturedWatch, pass_on
from .process import Process
from .reporting import Description
from .terms import Launch, Terms
from .watch import Died, Exhausted, Watch

# The engine keeps well within these, unless crashes come at random.
_MOST_DEATHS, _MOST_HANGS = 24, 4
_LAST_WORDS = 12  # lines of its output that are shown if a process dies as it starts


class Host:
    def __init__(self, notebook: Notebook) -> None:
        self.watch, self._notebook = Watch(), notebook
        self._had_earlier_jobs = False  # the process that was last asked had, and is now replaced
        self.is_lost = False  # no later job can run

    def start(self, launch: Launch) -> Description:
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
            except Died as died:
                if not self.is_lost and self._can_start_over(died):
                    continue
                deaths.append(died)
                is_traceable = died.note.key or died.death.way == "unusable"
                hangs = sum(each.death.way == "hang" for each in deaths)
                is_hopeless = self.is_lost or not is_traceable or died.death.way == "out of memory"
                if is_hopeless or len(deaths) >= _MOST_DEATHS or hangs >= _MOST_HANGS:
                    return self._ask("give_up", job.api.name, node_id(job), died)

    def _can_start_over(self, died: Died) -> bool:
        """A death in a probe is noted for the whole run. Memory may have gone to earlier jobs."""
        probe, is_inherited = died.note.probe, isinstance(died, Exhausted) and self._had_earlier_jobs
        if not probe or self._notebook.read(probe):
            return is_inherited
        if is_inherited:
            self._notebook.release(probe)
        else:
            self._notebook.write(probe, Fate(died.note.key, died.death))
        return True


class ThisProcess(Host):
    def __init__(self, notebook: Notebook, cuts_off: bool, is_captured: bool) -> None:
        super().__init__(notebook)
        self.watch = CapturedWatch() if is_captured else Watch()
        self._runner = JobRunner(self.watch, is_careful=True)
        self.watch.is_on = cuts_off

    def stop(self) -> None:
        set_lookout(nullcontext)

    def start(self, launch: Launch) -> Description:
        return self._runner.start(launch, self._notebook)

    def prepare(self, terms: Terms) -> None:
        self._runner.prepare(terms)

    def _ask(self, method: str, *arguments: Any) -> JobResult:
        try:
            done: JobResult = getattr(self._runner, method)(*arguments)
        except Died as died:
            self.is_lost |= died.death.way == "unusable" or isinstance(died, Exhausted)
            raise
        return done


class OwnProcess(Host):
    """`first` is already starting. With a `description`, the library is not loaded until a job needs it."""

    def __init__(
        self,
        notebook: Notebook,
        first: Process,
        spawn: Callable[[], Process],
        description: Description | None,
    ) -> None:
        super().__init__(notebook)
        self._jobs_done = 0  # by the present process
        self._process: Process | None = first
        self._spawn, self._description, self._is_prepared = spawn, description, False

    def start(self, launch: Launch) -> Description:
        self._launch = launch
        self._is_started = False
        return self._description or self._started()

    def prepare(self, terms: Terms) -> None:
        self._terms = terms

    def _started(self) -> Description:
        process = self._process = self._process or self._spawn()
        # An import may well take longer than the limit that was chosen for a call.
        limit = max(self._launch.timeout, min(10 * self._launch.timeout, 60))
        try:
            process.ask("ready", timeout=0)
            description: Description = process.ask("start", self._launch, self._notebook, timeout=limit)
        except Died as died:
            require_scratch_room()
            cause = died.death.text
            if self._can_start_over(Died(died.note, died.death)):
                self.stop()
                return self._started()
            said = [f"  {plain(line)}" for line in process.printed.text.strip().splitlines()[-_LAST_WORDS:]]
            raise UsageError("\n".join([f"{self._launch.module} cannot start: {cause}.", *said])) from None
        self._is_started, self._greeting = True, process.printed
        return description

    def _ask(self, method: str, *arguments: Any) -> JobResult:
        if not self._is_started:
            self._started()
        process = self._process
        assert process
        try:
            if not self._is_prepared:
                pass_on(self._greeting)
                process.ask("prepare", self._terms, timeout=0)
                self._is_prepared = True
            done: JobResult = process.ask(method, *arguments, timeout=self._launch.timeout)
        except Died:
            self._had_earlier_jobs = bool(self._jobs_done)
            self.stop()
            raise
        finally:
            pass_on(process.printed)
        self._jobs_done += method == "run"
        return done

    def stop(self) -> None:
        if self._process:
            self._process.end()
        self._process, self._is_started, self._is_prepared = None, False, False
        self._jobs_done = 0
