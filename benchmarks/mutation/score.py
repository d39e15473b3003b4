"""Runs this suite on planted faults."""

from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any
from unittest.mock import patch

from array_api_tests.engine.check import Job, built_in_checks, jobs
from array_api_tests.engine.context import Context
from array_api_tests.engine.judge import Judge, Verdict
from array_api_tests.engine.running import run_job
from array_api_tests.spaces.planner import PROFILES, Cost
from array_api_tests.spec import load_spec, releases
from array_api_tests.target.library import Target
from array_api_tests.target.loading import load_namespace
from tests.faults import Plant
from tests.harness import REFERENCE
from tests.libraries.reference import planted

from .bands import Band
from .mutants import Mutant, mutants_of

SPEC = load_spec(releases()[-1])


def _context(cost: Cost, profile: str) -> Context:
    target = Target(load_namespace(REFERENCE))
    target.adapter = replace(target.adapter, cost=cost)
    return Context(SPEC, target, target.default_device, PROFILES[profile])


def _fails_a_must(job: Job, context: Context) -> bool:
    return any(result.is_failure and result.level == "must" for result in run_job(job, context).results)


class _Caught(BaseException):
    pass


def _judge_or_stop(judge: Judge, *args: Any, real: Any = Judge.judge_case, **options: Any) -> Verdict | None:
    """A wrong answer is always reported, so there is no need to wait for its explanation."""
    verdict: Verdict | None = real(judge, *args, **options)
    for finding in verdict.findings.values() if verdict else ():
        if not finding.raised and judge.tallies[finding.clause].clause.level == "must":
            raise _Caught
    return verdict


@cache
def _jobs(api: str, cost: Cost, profile: str) -> list[Job]:
    found = list(jobs(SPEC, built_in_checks(), [api]))
    assert not any(_fails_a_must(job, _context(cost, profile)) for job in found), f"the sound {api} fails"
    return found


def catches(plant: Plant, cost: Cost = "cheap", profile: str = "default") -> bool:
    """Whether the profile fails a `must` of the fault's own API, given what a call costs."""
    found = _jobs(plant.api, cost, profile)
    with planted(plant), patch.object(Judge, "judge_case", _judge_or_stop), suppress(_Caught):
        context = _context(cost, profile)
        return any(_fails_a_must(job, context) for job in found)
    return True


def is_caught(mutant: Mutant | Band, cost: Cost = "cheap", profile: str = "default") -> bool:
    return catches(mutant.plant(), cost, profile)


def all_mutants(api: str, triggers: int = 1) -> list[Mutant]:
    return mutants_of(SPEC.apis[api], SPEC, triggers)
