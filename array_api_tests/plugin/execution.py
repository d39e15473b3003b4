"""Loads the library and runs jobs on it, in whichever process is to hold it."""

import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import pytest

from ..engine.check import Job, jobs
from ..engine.context import Context
from ..engine.crashes import (
    Crashed,
    PendingCall,
    blamed_clause,
    crash_failure,
    unplaced_failure,
    with_crashes,
)
from ..engine.deadly import Deadly
from ..engine.dry_run import in_compiled_mode
from ..engine.failures import blank_result
from ..engine.running import JobResult, run_job
from ..errors import Blocked, Death, UsageError, describe
from ..official.lists import node_id
from ..results.report import COMPILED
from ..target import state
from ..target.attempts import set_lookout
from ..target.graphs import working_compiler
from ..target.health import complaint, witness
from ..target.library import Target
from ..target.loading import load_namespace
from ..target.speed import slowness
from .memory import has_room
from .notebook import Notebook
from .probing import Announcer
from .reporting import Description, description_of
from .signals import was_signalled
from .terms import Launch, Terms
from .watch import Died, Exhausted, Hung, Note, Watch, hang


class JobRunner:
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

            self._target, self._run_job = mocking.load(launch.module, launch.adapter), mocking.run_on_mock
        else:
            self._target = Target(load_namespace(launch.module), launch.adapter)

    def _describe(self, device: str | None, mode: str) -> Description:
        self._device = self._target.default_device if device is None else self._target.find_device(device)
        witness(self._target)
        self._compiler = working_compiler(self._target, self._device) if mode == COMPILED else None
        return replace(description_of(self._target, self._device), slowness=self._slowness())

    def _slowness(self) -> str:
        """If the timed call is deadly, the next process does without it, and its own check reports it."""
        with suppress(Blocked), self._calls.attempting("timing"):
            notice = slowness(self._target, self._device)
            if not self._is_careful:  # else there is no next process
                self._require_health(blames_last=True)
            return notice
        return ""

    def prepare(self, terms: Terms) -> None:
        spec, self._checks, _ = terms.standard
        limits = terms.skipped_dtypes, terms.disabled, terms.max_size, terms.known, terms.timeout
        self._context = Context(
            spec,
            self._target,
            self._device,
            terms.profile,
            terms.seed,
            *limits,
            terms.extra_dtypes,
            terms.examples_folder,
        )
        if self._compiler:
            self._context = in_compiled_mode(self._context, self._checks, self._compiler)
        prober = partial(self._calls.probe, require_health=self._require_health)
        # A probe is an eager call, which says nothing of a compiled one.
        self._deadly = None if self._compiler else Deadly(self._context, self._checks, prober)

    def run(self, api: str, nodeid: str, deaths: Sequence[Died]) -> JobResult:
        """The calls that `deaths` name are not made again. Raises `Died` for a new one."""
        job, causes, met = self._job(api, nodeid), {each.note.key: each.death for each in deaths}, set[int]()
        is_careful = self._is_careful or any(each.death.way == "unusable" for each in deaths)
        self._calls.announce(Note())

        def before_call(call: PendingCall) -> None:
            if state.LIBRARY.lacked_memory:
                self._require_memory()
            if is_careful and call.is_made:
                self._require_health(blames_last=True)
            if self._deadly:
                self._deadly.admit(api, call)
            if not call.is_made:
                return
            key = call.key
            if key in causes:
                met.add(key)
            if death := causes.get(key) or self._calls.deaths.get(key):
                raise Crashed(call, death)
            self._calls.announce(Note(key, call.purpose.clauses, call.program.source), call)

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
            raised = Death("crash", f"raised {describe(error)}")
            raise Died(
                self._calls.note, hang(self._context.timeout) if isinstance(error, Hung) else raised
            ) from None
        # A crash that did not come again is not forgotten.
        unmet = [each for each in deaths if each.note.key not in met and (each.note.key or not met)]
        return self._with_death(job, done, unmet[0]) if unmet else done

    def give_up(self, api: str, nodeid: str, died: Died) -> JobResult:
        """The results of a job that cannot be run to its end. The library is not called."""
        job = self._job(api, nodeid)
        reason = Blocked(blamed_clause(job, died.note.clauses).id, "crashed")
        blocked = [
            replace(blank_result(job.api, c, "blocked").blocked(reason), partial=True) for c in job.clauses
        ]
        return self._with_death(job, JobResult(blocked), died)

    def _job(self, api: str, nodeid: str) -> Job:
        if nodeid not in self._jobs:
            self._jobs.update((node_id(job), job) for job in jobs(self._context.spec, self._checks, [api]))
        return self._jobs[nodeid]

    def _exhausted(self) -> Exhausted:
        """The last call is a matter of chance, so its clauses are not the ones to blame."""
        death = Death("out of memory", "the process ran out of memory during this check's calls")
        return Exhausted(self._calls.note._replace(clauses=["values"]), death)

    def _require_memory(self) -> None:
        """With memory to spare, a MemoryError is a fault of the call like any other."""
        if state.LIBRARY.lacked_memory:
            state.LIBRARY.lacked_memory = False
            if not has_room():
                raise self._exhausted()

    def _require_health(self, blames_last: bool) -> None:
        if error := complaint(self._target):
            death = Death("unusable", f"the call left the library unusable: {error}")
            raise Died(self._calls.note if blames_last else Note(), death)

    def _with_death(self, job: Job, done: JobResult, died: Died) -> JobResult:
        clause, context = blamed_clause(job, died.note.clauses), self._context
        if self._calls.call and self._calls.note == died.note:
            failure = crash_failure(
                self._target, clause, Crashed(self._calls.call, died.death), {}, context.timeout
            )
        else:
            failure = unplaced_failure(job, self._target.namespace.name, died.note.source, died.death, {})
        failure.expected = context.known.expects(clause.id, failure.dtypes, failure.kind, {})
        results = [
            with_crashes(result, [failure] if result.id == clause.id else []) for result in done.results
        ]
        return replace(done, results=results)
