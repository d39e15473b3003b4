"""Runs checks on the reference library through the stand-in compiler."""

from dataclasses import replace

from array_api_tests.engine.check import built_in_checks, jobs
from array_api_tests.engine.context import Context
from array_api_tests.engine.dry_run import in_compiled_mode
from array_api_tests.engine.running import run_job
from array_api_tests.results.model import combine
from array_api_tests.spec import load_spec, releases
from array_api_tests.target.library import Target
from array_api_tests.target.loading import load_namespace
from faults.scoring import REFERENCE

from ..harness import reproduces
from ..libraries.compiling import COMPILER

SPEC, ONLY_COMPILED = load_spec(releases()[-1]), ["compiled"]


def compiled_results(*apis, clause=None, compiler=COMPILER, **options):
    """The graphs hold only the calls of these APIs, in the checks of this clause, which is quicker."""
    target = Target(load_namespace(REFERENCE))
    chosen = [
        j for j in jobs(SPEC, built_in_checks(), apis) if clause in (None, *(c.name for c in j.declared))
    ]
    checks = {
        j.check.function: replace(j.check, apis=frozenset(k.api.name for k in chosen if k.check is j.check))
        for j in chosen
    }
    context = in_compiled_mode(
        Context(SPEC, target, target.default_device, **options), list(checks.values()), compiler
    )
    return {r.id: r for r in combine(r for job in chosen for r in run_job(job, context).results)}


def by_compiling(results):
    return {
        name: failure
        for name, result in results.items()
        for failure in result.failures
        if failure.when.get("mode") == ONLY_COMPILED
    }


def assert_caught(fault, apis, clause):
    with fault:
        found = by_compiling(compiled_results(*apis, clause=clause))
        assert {name.partition("/")[2] for name in found} >= {clause}
        assert all(reproduces(failure.repro) for failure in found.values())
    assert not any(reproduces(failure.repro) for failure in found.values())
    return found
