"""A run on the mock CUDA: says so, and keeps what the mock decides out of the verdicts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from .. import mock_cuda
from ..engine.check import Job
from ..engine.context import Context
from ..engine.crashes import PendingCall
from ..engine.running import JobResult, run_job
from ..errors import Blocked, UsageError
from ..mock_cuda.settings import given_variables
from ..mock_cuda.usage import Usage, usage
from ..results.model import Result
from ..spec.model import BARE
from ..target.library import Target
from ..target.loading import load_namespace

_NOTE = "CUDA is mocked: CuPy's kernels run on the CPU, and clauses that only a GPU can judge are skipped."
# By the end of a result's id. Whatever the call gives, it says nothing of a GPU.
_UNJUDGED = {
    "accuracy": "the accuracy is that of the CPU's maths library",
    "half-precision-accuracy": "the accuracy is that of the CPU's maths library",
    "wide-shifts": "C++ leaves such a shift undefined, and a GPU may differ from the CPU",
}
_ABOUT_NUMBERS = ("values", "special-cases", "accuracy")  # topics
# Clauses of those topics that ask how CuPy takes an argument, whatever computes the numbers.
_ABOUT_ARGUMENTS = {
    *("empty", "wide", "whole-axis", "repeated-axes", "negative-axes", "descending", "invert"),
    *("rtol", "rtol-array", "default-rtol", "scalars", "promotion", "unpromotable"),
}


def load(module: str, adapter: str | None) -> Target:
    mock_cuda.install()
    target = Target(load_namespace(module), adapter)
    if not mock_cuda.is_in_use():
        raise UsageError(f"{module} does not make its arrays with CuPy, so leave out {mock_cuda.OPTION}.")
    command = " ".join([*given_variables(), f"python -m {mock_cuda.__name__} FILE"])
    target.adapter = replace(
        target.adapter,
        notes=[_NOTE, *target.adapter.notes],
        setup=[*target.adapter.setup, f"# Found on a mock CUDA. With no GPU: {command}"],
    )
    return target


def run_on_mock(job: Job, context: Context) -> JobResult:
    """As `run_job`, with a note of what the mock does for the calls of each clause."""
    by_clause: dict[str, Usage] = defaultdict(Usage)
    current: Sequence[str] = ()

    def turn_to(clauses: Sequence[str]) -> None:
        nonlocal current
        used = usage.taken()
        for name in current:
            by_clause[name].add(used)
        current = clauses

    def before_call(call: PendingCall) -> None:
        turn_to(())
        context.before_call(call)  # it may make calls of its own, as may another job that is asked for blame
        turn_to(call.purpose.clauses if call.job == job.name else ())

    done = run_job(job, replace(context, before_call=before_call))
    turn_to(())
    results = {result.id: result for result in done.results}
    for clause in job.clauses:
        if clause.id in results:
            results[clause.id] = _sifted(results[clause.id], clause.name, by_clause[clause.name])
    return replace(done, results=list(results.values()))


def _sifted(result: Result, clause: str, used: Usage) -> Result:
    if used.lacking:  # not skipped, which would leave the run green
        return _withheld(result.blocked(Blocked(min(used.lacking), "the mock CUDA lacks")))
    if (why := _UNJUDGED.get(result.clause_name)) and result.outcome in ("passed", "failed"):
        return _withheld(result.ending("skipped", f"CUDA is mocked: {why}"))
    # NumPy's numbers are right, so a failure is in what CuPy does around them, and stands.
    is_about_numbers = result.topic in _ABOUT_NUMBERS and clause not in (*_ABOUT_ARGUMENTS, *BARE)
    if is_about_numbers and used.played and result.outcome == "passed":
        parts = " and ".join(sorted(used.played))
        why = f"NumPy computes the numbers in place of {parts}"
        return _withheld(result.ending("skipped", f"CUDA is mocked: {why}"))
    return result


def _withheld(result: Result) -> Result:
    return replace(result, failures=[], expected=False, details={"mocked": True})
