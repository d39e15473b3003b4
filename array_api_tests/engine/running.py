"""Runs one job from start to end, and gives its results."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from ..errors import Blocked, FailsInFloat32, Inapplicable
from ..results.model import Observation, Result, combine
from ..spec.model import ELSEWHERE, SEQUENCED
from ..target.state import afresh
from .blaming import Blame
from .check import Job
from .compiling import FROM_OUTSIDE, SEQUENCES_ARE_EAGER, CompilingExecutor
from .context import Context
from .controls import WithoutCompiler
from .failures import blank_result
from .judge import Judge
from .not_run import job_not_run
from .records import Finding
from .run import Run
from .shrinking import shrunk
from .trials import Trials


@dataclass
class JobResult:
    results: list[Result]
    observations: list[Observation] = field(default_factory=list)
    failing_in_float32: frozenset[str] = frozenset()  # ids, whose failures in half precision are left out
    handed_over: Sequence[tuple[str, str]] = ()  # ids, each with the one that a fault of it went to


def run_job(job: Job, context: Context, consults_others: bool = True) -> JobResult:
    """Raises only if the suite itself is at fault."""
    if stand_in := job.check.stand_in():
        done: JobResult = stand_in(job, context)
        return done
    if job.check.is_extra and job.subject == "programs" and context.executor_for is None:
        return JobResult([])  # its skip would stand in the way of the reasons that the same ids have
    if entry := context.known.withholding([clause.id for clause in job.declared]):
        return JobResult(job_not_run(job, context, entry))
    # Warnings never decide a verdict, whatever filters the caller has set.
    with warnings.catch_warnings(action="ignore"), afresh(), context.target.on_device(context.device):
        context.target.bound_memory(job.family, context.profile.families_kept)
        judge = Judge(job, context)
        shrinker = _set_up_mode(judge)
        run = Run(judge, _blame(judge) if consults_others else None)
        try:
            _require_runnable(judge)
            if job.check.space:
                run.cover(job.check.space, job.check.function)
            else:
                job.check.function(run)
        except (Blocked, Inapplicable) as reason:
            judge.record.skip(reason)
        _explain_skips(run, judge)
        results = {name: judge.record.result(name, shrinker) for name in judge.record.counts}
    if job.check.is_extra:
        return _of_extra_dtypes(judge, [result for result in results.values() if result])
    if unreached := [clause.name for clause in job.declared if results[clause.name] is None]:
        if not judge.guard.has_intervened and all(not r or r.outcome == "passed" for r in results.values()):
            raise AssertionError(f"{job.name} compared nothing for {', '.join(unreached)}")
        for name in unreached:
            results[name] = blank_result(job.api, job.api.clauses[name], "skipped", "no case of it could run")
    amended = [judge.guard.amended(result) for result in results.values() if result]
    return JobResult(amended, run.observations, handed_over=sorted(judge.record.handed_over))


def trials_of(job: Job, context: Context, *, if_runnable: bool = False) -> Trials:
    """The cases of a job that has a space, to be run one by one."""
    assert job.check.space
    judge = Judge(job, context)
    if if_runnable:
        _require_runnable(judge)
    return Run(judge).trials(job.check.space, job.check.function)


def _blame(judge: Judge) -> Blame:
    context = judge.context

    def results_of(other: Job) -> list[Result]:
        return run_job(other, context, consults_others=False).results

    return Blame(judge, results_of, lambda other: trials_of(other, context))


def _require_runnable(judge: Judge) -> None:
    judge.conditions.require_job()
    judge.executor.require_job()
    judge.conditions.require_api()


def _set_up_mode(judge: Judge) -> Callable[[Finding], Finding]:
    """Gives the way to shrink a finding."""
    if not isinstance(judge.executor, CompilingExecutor):
        return partial(shrunk, judge)
    judge.record.skip(Inapplicable(SEQUENCES_ARE_EAGER), SEQUENCED)
    judge.record.skip(Inapplicable(FROM_OUTSIDE), [ELSEWHERE])
    judge.controls.append(control := WithoutCompiler(judge, judge.executor))
    return control.shrunk


def _explain_skips(run: Run, judge: Judge) -> None:
    """Reasons for the clauses that may have met no case, without any fault of the suite."""
    job, declared = judge.job, [clause.name for clause in judge.job.declared]
    if not job.check.is_extra:
        for clause, why in job.check.skips.items():
            run.skip(why, clause)
        if job.api.like or job.api.dropped or len(run.dtypes("all")) < len(judge.context.spec.dtypes("all")):
            run.skip("no case of it fits the dtypes that are tested", *declared)
    if not judge.executor.is_eager:
        run.skip("none of its cases is among those that a compiled run can afford", *declared)


def _of_extra_dtypes(judge: Judge, results: list[Result]) -> JobResult:
    """Many clauses share an id here, and those that no case with an extra dtype is for say nothing."""
    api, counts = judge.job.api.as_checked.name, judge.record.counts.values()
    return JobResult(
        [judge.guard.amended(replace(result, details={})) for result in combine(results)],
        [Observation(api, f"kernel for {dtype}", "none") for dtype in sorted(judge.conditions.refused)],
        frozenset(each.clause.id for each in counts if isinstance(each.blocked, FailsInFloat32)),
    )
