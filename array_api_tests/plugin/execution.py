"""Loads the library and runs jobs on it, in whichever process is to hold it."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import pytest

from ..engine.check import Job, jobs
from ..engine.compiling import in_compiled_mode
from ..engine.context import Context
from ..engine.crash import (
    OUT_OF_MEMORY,
    UNUSABLE,
    Crashed,
    Step,
    blamed_clause,
    crash_failure,
    hang_cause,
    unplaced_failure,
    with_crashes,
)
from ..engine.deadly import Deadly
from ..engine.findings import blank_result
from ..engine.run import JobResult, run_job
from ..errors import UsageError, describe
from ..official.lists import node_id
from ..results.report import COMPILED
from ..target import state
from ..target.attempts import set_lookout
from ..target.graphs import working_compiler
from ..target.health import complaint, witness
from ..target.library import Target
from ..target.loading import load_namespace
from .memory import has_room
from .notebook import Notebook, digest
from .probing import Announcer
from .reporting import Description, description_of
from .signals import was_signalled
from .terms import Launch, Terms
from .watch import Died, Exhausted, Hung, Note, Watch


class Executor:
    """With `is_careful`, the library's health is checked after every call, and not only after each job."""

    def __init__(self, watch: Watch, is_careful: bool) -> None:
        self._watch, self._is_careful = watch, is_careful
        self._jobs: dict[str, Job] = {}  # by node id
        self._run_job: Callable[[Job, Context], JobResult] = run_job

    def start(self, launch: Launch, notebook: Notebook) -> Description:
        self._calls = Announcer(self._watch, notebook, launch.timeout)
        set_lookout(self._calls.attempting)
        try:
            with warnings.catch_warnings(action="ignore"), state.afresh():
                with state.loading():
                    self._load(launch)
                return self._describe(launch.device, launch.mode)
        except KeyboardInterrupt:
            if was_signalled():
                raise
            raise UsageError(f"{launch.module} cannot start: it raised KeyboardInterrupt.") from None

    def _load(self, launch: Launch) -> None:
        if launch.mocks_cuda:
            from . import mocking

            self._target, self._run_job = mocking.load(launch.module), mocking.run_on_mock
        else:
            self._target = Target(load_namespace(launch.module))

    def _describe(self, device: str | None, mode: str) -> Description:
        self._place = self._target.default_place if device is None else self._target.find_place(device)
        witness(self._target)
        self._compiler = working_compiler(self._target, self._place) if mode == COMPILED else None
        return description_of(self._target, self._place)

    def prepare(self, terms: Terms) -> None:
        spec, self._checks, _ = terms.standard
        limits = terms.skipped_dtypes, terms.disabled, terms.max_size, terms.known, terms.timeout
        self._context = Context(
            spec, self._target, self._place, terms.profile, terms.seed, *limits, terms.extra_dtypes
        )
        if self._compiler:
            self._context = in_compiled_mode(self._context, self._checks, self._compiler)
        prober = partial(self._calls.probe, require_health=self._require_health)
        # A probe is an eager call, which says nothing of a compiled one.
        self._deadly = None if self._compiler else Deadly(self._context, self._checks, prober)

    def run(self, api: str, nodeid: str, deaths: Sequence[Died]) -> JobResult:
        """The calls that `deaths` name are not made again. Raises `Died` for a new one."""
        job, causes, met = self._job(api, nodeid), {each.note.key: each.cause for each in deaths}, set[str]()
        is_careful = self._is_careful or any(each.cause.startswith(UNUSABLE) for each in deaths)
        self._calls.announce(Note())

        def before_call(step: Step) -> None:
            self._require_memory()
            if is_careful and step.is_made:
                self._require_health(blames_last=True)
            if self._deadly:
                self._deadly.admit(api, step)
            if not step.is_made:
                return
            key = digest(step.key)
            if key in causes:
                met.add(key)
            if cause := causes.get(key) or self._calls.causes.get(key):
                raise Crashed(step, cause)
            self._calls.announce(Note(key, step.setting.clauses, step.program.source), step)

        try:
            with self._watch.over_job(self._context.timeout), state.afresh():
                try:
                    done = self._run_job(job, replace(self._context, before_call=before_call))
                except Exception as error:
                    if isinstance(error, MemoryError) or not has_room():
                        raise self._exhausted() from None
                    self._require_health(is_careful)
                    raise
                self._require_memory()
                self._require_health(is_careful)
        except (Exception, pytest.exit.Exception, Died):
            raise
        except BaseException as error:  # a hang, or such a thing as a panic in Rust
            if isinstance(error, KeyboardInterrupt) and was_signalled():
                raise
            cause = (
                hang_cause(self._context.timeout) if isinstance(error, Hung) else f"raised {describe(error)}"
            )
            raise Died(self._calls.note, cause) from None
        # A crash that did not come again is not forgotten.
        unmet = [each for each in deaths if each.note.key not in met and (each.note.key or not met)]
        return self._with_death(job, done, unmet[0]) if unmet else done

    def give_up(self, api: str, nodeid: str, death: Died) -> JobResult:
        """The results of a job that cannot be run to its end. The library is not called."""
        job = self._job(api, nodeid)
        reason = f"needs {blamed_clause(job, death.note.clauses).id}, which crashed"
        blocked = [replace(blank_result(job.api, c, "blocked", reason), partial=True) for c in job.clauses]
        return self._with_death(job, JobResult(blocked), death)

    def _job(self, api: str, nodeid: str) -> Job:
        if nodeid not in self._jobs:
            self._jobs.update((node_id(job), job) for job in jobs(self._context.spec, self._checks, [api]))
        return self._jobs[nodeid]

    def _exhausted(self) -> Exhausted:
        """The last call is a matter of chance, so its clauses are not the ones to blame."""
        return Exhausted(self._calls.note._replace(clauses=["values"]), OUT_OF_MEMORY)

    def _require_memory(self) -> None:
        """With memory to spare, a MemoryError is a fault of the call like any other."""
        if state.LIBRARY.lacked_memory:
            state.LIBRARY.lacked_memory = False
            if not has_room():
                raise self._exhausted()

    def _require_health(self, blames_last: bool) -> None:
        if error := complaint(self._target):
            raise Died(self._calls.note if blames_last else Note(), f"{UNUSABLE}: {error}")

    def _with_death(self, job: Job, done: JobResult, death: Died) -> JobResult:
        clause, context = blamed_clause(job, death.note.clauses), self._context
        if self._calls.step and self._calls.note == death.note:
            failure = crash_failure(
                self._target, clause, Crashed(self._calls.step, death.cause), {}, context.timeout
            )
        else:
            failure = unplaced_failure(job, self._target.namespace.name, death.note.source, death.cause, {})
        failure.expected = context.known.expects(clause.id, failure.dtypes, failure.kind, {})
        results = [with_crashes(result, [failure] * (result.id == clause.id)) for result in done.results]
        return replace(done, results=results)
