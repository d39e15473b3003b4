"""Runs the suite's checks on the reference library, in this process."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any
from unittest.mock import patch

import numpy as np

from array_api_tests.engine.check import Job, built_in_checks, jobs
from array_api_tests.engine.context import Context
from array_api_tests.engine.judge import Judge, Verdict
from array_api_tests.engine.running import run_job
from array_api_tests.results.model import Result, combine
from array_api_tests.spaces.planner import PROFILES, Cost, Profile
from array_api_tests.spec import Clause, load_spec, releases
from array_api_tests.target.library import Target
from array_api_tests.target.loading import load_namespace

from .catalogue import Plant
from .mutants.bands import Band
from .mutants.triggered import Mutant, mutants_of
from .reference import Array, planted

REFERENCE = "faults.reference"
SPEC = load_spec(releases()[-1])


def on_zeros(f: Callable[..., Any], *inputs: Array) -> Any:
    """Stands in for a library that tells dtypes and shapes without computing, from no values or strides."""
    return f(*(Array(np.zeros(x._data.shape, x._data.dtype), x._device) for x in inputs))


def context_of(
    module: str = REFERENCE, version: str | None = None, cost: Cost | None = None, **options: Any
) -> Context:
    with warnings.catch_warnings(action="ignore"):
        target = Target(load_namespace(module))
    if cost:
        target.adapter = replace(
            target.adapter, cost=cost, abstractly=on_zeros if module == REFERENCE else None
        )
    return Context(load_spec(version or SPEC.version), target, target.default_device, **options)


def results_of(
    apis: Iterable[str] | None,
    module: str = REFERENCE,
    version: str | None = None,
    clause: str | None = None,
    **options: Any,
) -> dict[str, Result]:
    """The results for some APIs (None for all), by id. With `clause`, only of the checks that judge it."""
    context = context_of(module, version, **options)
    chosen = jobs(context.spec, built_in_checks(), apis)
    done = [run_job(job, context) for job in chosen if clause in (None, *(each.name for each in job.clauses))]
    return {result.id: result for result in combine(result for job in done for result in job.results)}


class _Caught(BaseException):
    pass


def fails_any(
    chosen: Sequence[Job], context: Context, counts: Callable[[Clause], bool], *, sees_others: bool = True
) -> bool:
    """Whether a clause that `counts` fails. A wrong answer is always reported, so the first ends the run.

    Without `sees_others`, no time goes to explaining the failures of other clauses.
    """
    real = Judge.verdict

    def verdict_or_stop(judge: Judge, *args: Any) -> Verdict | None:
        verdict = real(judge, *args)
        for finding in verdict.findings.values() if verdict else ():
            if not finding.fault.is_refusal and counts(judge.record.counts[finding.clause].clause):
                raise _Caught
        return verdict._replace(findings={}) if verdict and not sees_others else verdict

    with patch.object(Judge, "verdict", verdict_or_stop), suppress(_Caught):
        for job in chosen:
            counted = {clause.id for clause in job.clauses if counts(clause)}
            if any(result.is_failure and result.id in counted for result in run_job(job, context).results):
                return True
        return False
    return True


def _fails_a_must(chosen: Sequence[Job], cost: Cost, profile: Profile, seed: int) -> bool:
    return fails_any(
        chosen, context_of(cost=cost, profile=profile, seed=seed), lambda each: each.level == "must"
    )


@cache
def _jobs(api: str, cost: Cost, profile: Profile, seed: int) -> list[Job]:
    found = list(jobs(SPEC, built_in_checks(), [api]))
    assert not _fails_a_must(found, cost, profile, seed), f"the sound {api} fails"
    return found


def catches(
    plant: Plant, cost: Cost = "cheap", profile: Profile = PROFILES["default"], seed: int = 0
) -> bool:
    """Whether the profile fails a `must` of the fault's own API, given what a call costs."""
    found = _jobs(plant.api, cost, profile, seed)
    with planted(plant):
        return _fails_a_must(found, cost, profile, seed)


def is_caught(mutant: Mutant | Band, cost: Cost = "cheap", profile: str = "default") -> bool:
    return catches(mutant.plant(), cost, PROFILES[profile])


def all_mutants(api: str, triggers: int = 1) -> list[Mutant]:
    return mutants_of(SPEC.apis[api], SPEC, triggers)
