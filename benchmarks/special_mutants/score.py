"""Runs the checks of special cases on a mutant."""

from contextlib import suppress
from dataclasses import replace
from functools import cache
from unittest.mock import patch

from array_api_tests.engine.check import built_in_checks, jobs
from array_api_tests.engine.context import Context
from array_api_tests.engine.judge import Judge
from array_api_tests.engine.running import run_job
from array_api_tests.spec import load_spec
from array_api_tests.target.library import Target
from array_api_tests.target.loading import load_namespace
from tests.harness import REFERENCE
from tests.libraries.reference import planted

from .freedoms import ZEROS, freedom

MIRRORED, SCALARS = "complex-mirrored-zeros", "scalars-special-cases"
SURVIVED, WRONGLY_FAILED = "a fault that passes", "conforms, but fails"
_ROTATED = ("as-asinh-", "as-atanh-", "as-cosh-", "as-sinh-", "as-tanh-")


class _Caught(BaseException):
    pass


@cache
def _context(version):
    target = Target(load_namespace(REFERENCE))
    return Context(load_spec(version), target, target.default_device)


@cache
def _jobs(version, api, clause):
    found = jobs(load_spec(version), built_in_checks(), [api])
    chosen = [job for job in found if clause in (each.name for each in job.declared)]
    results = [result for job in chosen for result in run_job(job, _context(version)).results]
    failed = [result.id for result in results if result.is_failure]
    assert f"{api}/{clause}" not in failed, f"the sound library fails {api}/{clause}"
    return chosen


def fails(mutant, clause):
    """A wrong answer is always reported, so the run stops at the first, and explains no other clause's."""
    judge_case = Judge.judge_case

    def judge_or_stop(*args, **options):
        verdict = judge_case(*args, **options)
        if verdict and clause in verdict.findings:
            assert not verdict.findings[clause].raised, f"{mutant} raises"
            raise _Caught
        return verdict and replace(verdict, findings={})

    chosen = _jobs(mutant.version, mutant.api, clause)
    with planted(mutant.plant()), patch.object(Judge, "judge_case", judge_or_stop), suppress(_Caught):
        for job in chosen:
            run_job(job, _context(mutant.version))
        return False
    return True


def own_clause(mutant):
    return mutant.clause if mutant.scalar is None else SCALARS


def verdict(mutant):
    is_caught = fails(mutant, own_clause(mutant))
    if why := freedom(mutant):
        return WRONGLY_FAILED if is_caught or fails(mutant, MIRRORED) else f"conforms and passes: {why}"
    if is_caught:
        return "fails its own clause"
    # The symmetries say "equal", which the two zeros are.
    is_image = mutant.is_mirrored or mutant.clause.startswith(_ROTATED)
    if (
        is_image
        and mutant.spoil.answer in ZEROS
        and mutant.spoil.change == "sign"
        and fails(mutant, MIRRORED)
    ):
        return f"fails {MIRRORED}"
    return SURVIVED
