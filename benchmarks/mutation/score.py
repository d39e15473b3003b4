"""Runs this suite on mutants."""

from dataclasses import replace
from functools import cache

from array_api_tests.engine.check import Job, built_in_checks, jobs
from array_api_tests.engine.context import Context
from array_api_tests.engine.run import run_job
from array_api_tests.spec import load_spec, releases
from array_api_tests.target.library import Target
from array_api_tests.target.loading import load_namespace
from tests.harness import REFERENCE
from tests.libraries.reference import planted

from .mutants import Mutant, mutants_of

SPEC = load_spec(releases()[-1])


def _target(lean: bool) -> Target:
    target = Target(load_namespace(REFERENCE))
    target.adapter = replace(target.adapter, slow_calls=lean)
    return target


def _must_failures(job: Job, target: Target) -> set[tuple[str, ...]]:
    results = run_job(job, Context(SPEC, target, target.default_place)).results
    return {(r.id, *failure.dtypes) for r in results if r.level == "must" for failure in r.failures}


@cache
def _jobs(api: str, lean: bool) -> list[tuple[Job, set[tuple[str, ...]]]]:
    """An API's jobs, with what fails on the sound library."""
    target = _target(lean)
    return [(job, _must_failures(job, target)) for job in jobs(SPEC, built_in_checks(), [api])]


def is_caught(mutant: Mutant, lean: bool = False) -> bool:
    """Whether the default profile fails a `must` of the mutant's own API."""
    known = _jobs(mutant.api, lean)
    with planted(mutant.plant()):
        target = _target(lean)
        return any(_must_failures(job, target) - sound for job, sound in known)


def all_mutants(api: str) -> list[Mutant]:
    return mutants_of(SPEC.apis[api], SPEC)
