"""The entries that say not to run something: which calls they reach, and the results that they stand for."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from ..errors import Blocked, Death, plain
from ..inputs.dtypes import HALF_PRECISION, STANDARD
from ..results.kinds import HANG, overlaps
from ..results.known import NO_DTYPE, Cover
from ..results.model import Failure, Result
from ..spec import Clause
from .check import Job
from .context import Context
from .crashes import Crashed, PendingCall, as_condition, crash_failure, unplaced_failure, with_crashes
from .failures import blank_result


def why_not_run(entry: Cover) -> str:
    return f"not run, by {entry.origin}" + (f": {plain(entry.reason)}" if entry.reason else "")


def is_crash(cover: Cover) -> bool:
    return not cover.run and cover.outcome == "crashed" and not cover.listed


def reaches(cover: Cover, classes: Mapping[str, str]) -> bool:
    """Whether it turns off some call that has these classes."""
    dtypes = [classes["dtype"]] if "dtype" in classes else []
    return reaches_dtypes(cover, dtypes) and overlaps(cover.when, as_condition(classes))


def reaches_dtypes(cover: Cover, dtypes: Collection[str]) -> bool:
    """Whether it turns off some call in any of these dtypes. No dtypes stand for all."""
    keys = cover.dtypes or cover.when.get("dtype", ())
    named = {name for key in keys for name in key.split(" & ")}
    is_elsewhere = named and dtypes and named <= {*STANDARD, *HALF_PRECISION} and named.isdisjoint(dtypes)
    return not cover.run and not is_elsewhere


def known_crash(
    job: Job, context: Context, clause: Clause, entry: Cover, call: PendingCall | None = None
) -> list[Failure]:
    """The crash as its entry has it. The first call that was left out for it serves as the example."""
    death = Death("hang" if entry.kind == HANG else "crash", why_not_run(entry))
    if call and call.is_made:
        failure = crash_failure(context.target, clause, Crashed(call, death), entry.when, context.timeout)
    else:
        failure = unplaced_failure(job, context.target.namespace.name, "", death, entry.when)
    listed = [[] if key == NO_DTYPE else key.split(" & ") for key in sorted(entry.dtypes or ())]
    return [replace(failure, dtypes=dtypes, expected=True) for dtypes in listed or [failure.dtypes]]


def not_run(result: Result, entry: Cover) -> Result:
    skipped = result.ending("skipped", why_not_run(entry))
    return replace(skipped, failures=[], details={}, partial=True, expected=False)


def job_not_run(job: Job, context: Context, entry: Cover) -> list[Result]:
    """The results of a job that makes no call at all. A known crash is still a crash, and blocks the rest."""
    results = [not_run(blank_result(job.api, clause, "skipped"), entry) for clause in job.clauses]
    crashes: dict[str, list[Failure]] = {}
    for clause in job.declared:
        for entry in filter(is_crash, context.known.not_running(clause.id)):
            crashes.setdefault(clause.id, known_crash(job, context, clause, entry))
    if not crashes:
        return results
    blocked = [result.blocked(Blocked(next(iter(crashes)), "crashed")) for result in results]
    return [with_crashes(result, crashes.get(result.id, ())) for result in blocked]
