"""Runs this suite on planted faults."""

from dataclasses import replace
from functools import cache

from array_api_tests.engine.check import Job, built_in_checks, jobs
from array_api_tests.engine.context import Context
from array_api_tests.engine.run import run_job
from array_api_tests.spaces.planner import Cost
from array_api_tests.spec import load_spec, releases
from array_api_tests.target.library import Target
from array_api_tests.target.loading import load_namespace
from tests.faults import Plant
from tests.harness import REFERENCE
from tests.libraries.reference import planted

from .mutants import Mutant, mutants_of

SPEC = load_spec(releases()[-1])


def _context(cost: Cost) -> Context:
    target = Target(load_namespace(REFERENCE))
    target.adapter = replace(target.adapter, cost=cost)
    return Context(SPEC, target, target.default_place)


def _fails_a_must(job: Job, context: Context) -> bool:
    return any(result.is_failure and result.level == "must" for result in run_job(job, context).results)


@cache
def _jobs(api: str, cost: Cost) -> list[Job]:
    found = list(jobs(SPEC, built_in_checks(), [api]))
    assert not any(_fails_a_must(job, _context(cost)) for job in found), f"the sound {api} fails"
    return found


def catches(plant: Plant, cost: Cost = "cheap") -> bool:
    """Whether the default profile fails a `must` of the fault's own API, given what a call costs."""
    found = _jobs(plant.api, cost)
    with planted(plant):
        context = _context(cost)
        return any(_fails_a_must(job, context) for job in found)


def is_caught(mutant: Mutant, cost: Cost = "cheap") -> bool:
    return catches(mutant.plant(), cost)


def all_mutants(api: str, triggers: int = 1) -> list[Mutant]:
    return mutants_of(SPEC.apis[api], SPEC, triggers)
