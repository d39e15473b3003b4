"""Loads the library and runs jobs on it, in whichever process is to hold it."""

import hashlib
import warnings
from collections.abc import Sequence
from dataclasses import replace

import pytest

from ..engine.check import Job, jobs
from ..engine.compiling import in_compiled_mode
from ..engine.context import Context
from ..engine.crash import UNUSABLE, Crashed, Step, blamed_clause, crash_failure, hang_cause, unplaced_failure
from ..engine.findings import blank_result
from ..engine.guarding import with_crashes
from ..engine.run import JobResult, run_job
from ..errors import describe
from ..official.lists import node_id
from ..results.report import COMPILED
from ..target.graphs import working_compiler
from ..target.health import complaint, witness
from ..target.library import Target
from ..target.loading import load_namespace
from .reporting import Description, description_of
from .terms import Terms
from .watch import Died, Hung, Note, Watch


class Executor:
    """With `is_careful`, the library's health is checked after every call, and not only after each job."""

    def __init__(self, watch: Watch, is_careful: bool) -> None:
        self._watch, self._is_careful = watch, is_careful
        self._last: tuple[Note, Step] | None = None
        self._jobs: dict[str, Job] = {}  # by node id

    def start(self, module: str, device: str | None, mode: str) -> Description:
        with warnings.catch_warnings(action="ignore"):
            self._target = Target(load_namespace(module))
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

    def run(self, api: str, nodeid: str, deaths: Sequence[Died]) -> JobResult:
        """The calls that `deaths` name are not made again. Raises `Died` for a new one."""
        job, causes, met = self._job(api, nodeid), {each.note.key: each.cause for each in deaths}, set[str]()
        is_careful = self._is_careful or any(each.cause.startswith(UNUSABLE) for each in deaths)
        self._last = None

        def before_call(step: Step) -> None:
            if is_careful:
                self._require_health(blames_last=True)
            key = hashlib.blake2s(step.key.encode(errors="replace"), digest_size=8).hexdigest()
            if key in causes:
                met.add(key)
                raise Crashed(step, causes[key])
            self._last = Note(key, step.setting.clauses, step.program.source), step
            self._watch.before(self._last[0])

        try:
            with self._watch.over_job(self._context.timeout):
                try:
                    done = run_job(job, replace(self._context, before_call=before_call))
                except Exception:
                    self._require_health(is_careful)
                    raise
                self._require_health(is_careful)
        except (Exception, KeyboardInterrupt, pytest.exit.Exception, Died):
            raise
        except BaseException as error:  # a hang, or such a thing as a panic in Rust
            cause = (
                hang_cause(self._context.timeout) if isinstance(error, Hung) else f"raised {describe(error)}"
            )
            raise Died(self._last[0] if self._last else Note(), cause) from None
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

    def _require_health(self, blames_last: bool) -> None:
        if error := complaint(self._target):
            raise Died(self._last[0] if self._last and blames_last else Note(), f"{UNUSABLE}: {error}")

    def _with_death(self, job: Job, done: JobResult, death: Died) -> JobResult:
        clause, context = blamed_clause(job, death.note.clauses), self._context
        if self._last and self._last[0] == death.note:
            failure = crash_failure(
                self._target, clause, Crashed(self._last[1], death.cause), {}, context.timeout
            )
        else:
            failure = unplaced_failure(job, self._target.namespace.name, death.note.source, death.cause)
        failure.expected = context.known.expects(clause.id, failure.dtypes, failure.kind, {})
        results = [with_crashes(result, [failure] * (result.id == clause.id)) for result in done.results]
        return replace(done, results=results)
