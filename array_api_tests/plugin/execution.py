"""Runs one job under a run's settings, and says what pytest should make of its results."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

import pytest

from ..cases.arrays import Array
from ..cases.calls import Program
from ..engine.check import Job
from ..engine.crash import Step, crash_results
from ..engine.findings import blank_result
from ..engine.run import JobResult, run_job
from ..errors import LIBRARY_ERRORS, Inapplicable, describe, plain
from ..results.known import Cover
from ..results.model import Result
from ..results.terminal import failure_text
from ..target.library import Place
from .settings import Settings
from .watch import DeviceLost, Hung, Watch, hang_cause


def execute(job: Job, settings: Settings, watch: Watch) -> JobResult:
    known, ids = settings.expected.known, {clause.name: clause.id for clause in job.declared}
    if ban := known.withholding(list(ids.values())):
        return JobResult([_not_run(blank_result(job.api, clause, "skipped"), ban) for clause in job.clauses])
    has_bans = any(not cover.run for cover in known.covers)
    withheld: set[str] = set()

    def require_device() -> None:
        """Asked between calls, so that the blame falls on the last one."""
        try:
            if synchronize := settings.context.target.adapter.synchronize:
                synchronize()
        except LIBRARY_ERRORS as error:
            watch.lose_device(describe(error))

    def before_call(program: Program, place: Place, clauses: Sequence[str], dtypes: Sequence[str]) -> None:
        require_device()
        if not clauses:  # a look at the library outside any case could be for any clause
            clauses = list(ids)
            dtypes = list(dict.fromkeys(x.dtype for x in program.inputs.values() if isinstance(x, Array)))
        if has_bans and (ban := known.withholding([ids[name] for name in clauses if name in ids], dtypes)):
            withheld.update(f"{job.api.name}/{name}" for name in clauses)
            raise Inapplicable(_reason(ban))
        watch.before(Step(program.source, program.inputs, program.functions, place, clauses, dtypes))

    try:
        with watch.over_job():
            try:
                done = run_job(job, replace(settings.context, before_call=before_call))
            except Exception:
                require_device()
                raise
            require_device()
    except DeviceLost as error:
        return crashed(job, settings, watch.step, str(error))
    except (Exception, KeyboardInterrupt, pytest.exit.Exception):
        raise
    except BaseException as error:  # a hang, or such a thing as a panic in Rust
        cause = hang_cause(watch.timeout) if isinstance(error, Hung) else f"raised {describe(error)}"
        return crashed(job, settings, watch.step, cause)
    for index, result in enumerate(done.results):
        result.partial = result.id in withheld
        if bans := known.banning(result.id):
            done.results[index] = _not_run(result, bans[0])
    return done


def crashed(job: Job, settings: Settings, step: Step | None, cause: str) -> JobResult:
    results = crash_results(job, settings.context.target, step, cause, settings.timeout)
    result, failure = results[0], results[0].failures[0]
    result.expected = failure.expected = settings.expected.known.expects_crash(result.id, failure.dtypes)
    return JobResult(results)


def _reason(ban: Cover) -> str:
    return f"not run, by {ban.origin}" + (f": {plain(ban.reason)}" if ban.reason else "")


def _not_run(result: Result, ban: Cover) -> Result:
    return replace(
        result, outcome="skipped", reason=_reason(ban), failures=[], details={}, partial=True, expected=False
    )


@dataclass(frozen=True)
class Ending:
    outcome: str  # passed, failed, xfailed or skipped
    text: str
    payload: str  # the results as JSON, which crosses from a worker faster than nested data

    @classmethod
    def of(cls, job: Job, done: JobResult, settings: Settings) -> "Ending":
        topics = settings.selection.topics
        results = [r for r in done.results if r.topic in topics or r.outcome == "crashed"]
        payload = json.dumps({"results": results, "observations": done.observations}, default=vars)
        if fatal := [result for result in results if result.is_fatal(settings.fail_on)]:
            texts = [failure_text(result) for result in fatal]
            if settings.context.seed:
                texts.append(f"repeat with: {settings.command} --array-api-function={job.api.name}")
            return cls("failed", "\n".join(texts), payload)
        if failed := [result for result in results if result.is_failure]:
            return cls(
                "xfailed",
                ", ".join(f"{r.id} ({'known' if r.expected else r.level})" for r in failed),
                payload,
            )
        if any(result.outcome == "passed" for result in results):
            return cls("passed", "", payload)
        return cls(
            "skipped", results[0].reason if results else "nothing of the chosen topics applies", payload
        )
