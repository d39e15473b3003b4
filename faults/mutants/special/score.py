"""Runs the checks of special cases on a mutant."""

from functools import cache

from array_api_tests.engine.check import built_in_checks, jobs
from array_api_tests.spec import load_spec

from ...reference import planted
from ...scoring import context_of, fails_any
from .freedoms import ZEROS, freedom

MIRRORED, SCALARS = "complex-mirrored-zeros", "scalars-special-cases"
SURVIVED, WRONGLY_FAILED = "a fault that passes", "conforms, but fails"
_ROTATED = ("as-asinh-", "as-atanh-", "as-cosh-", "as-sinh-", "as-tanh-")


_context = cache(context_of)


def _fails(chosen, version, clause):
    return fails_any(chosen, _context(version=version), lambda each: each.name == clause, sees_others=False)


@cache
def _jobs(version, api, clause):
    found = jobs(load_spec(version), built_in_checks(), [api])
    chosen = [job for job in found if clause in (each.name for each in job.declared)]
    assert not _fails(chosen, version, clause), f"the sound library fails {api}/{clause}"
    return chosen


def fails(mutant, clause):
    chosen = _jobs(mutant.version, mutant.api, clause)
    with planted(mutant.plant()):
        return _fails(chosen, mutant.version, clause)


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
