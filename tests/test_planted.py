"""Each planted fault is caught with a working reproducer, and each freedom is allowed."""

import gc
from functools import cache

import pytest

from array_api_tests.engine.check import built_in_checks
from array_api_tests.spec import load_spec, releases

from .faults import plants
from .harness import reproduces, results_of
from .libraries.reference import planted

FAULTS = {name: plant for name, plant in plants().items() if plant.clause}
FREEDOMS = {name: plant for name, plant in plants().items() if not plant.clause}


@cache
def sound_failures(api, version, clause=None):
    return failures(results_of([api], version=version, clause=clause))


def failures(results):
    return {(name, tuple(f.dtypes)): f for name, result in results.items() for f in result.failures}


@pytest.mark.parametrize("name", FAULTS)
def test_fault_is_caught_and_reproduced(name):
    plant = FAULTS[name]
    gc.freeze()  # some checks collect garbage in every case, and would search all that other tests have left
    known = sound_failures(plant.api, plant.version, plant.clause)
    with planted(plant):
        new = {
            k: f
            for k, f in failures(results_of([plant.api], version=plant.version, clause=plant.clause)).items()
            if k not in known
        }
        assert f"{plant.api}/{plant.clause}" in {result_id for result_id, _ in new}
        scripts = {result_id: failure.repro for (result_id, _), failure in new.items()}.values()
        for script in scripts:
            assert reproduces(script), script
    for script in scripts:
        assert not reproduces(script), script


@pytest.mark.parametrize("name", FREEDOMS)
def test_freedom_fails_no_must(name):
    plant = FREEDOMS[name]
    known = sound_failures(plant.api, plant.version)
    with planted(plant):
        results = results_of([plant.api], version=plant.version)
    alarms = [
        f.message
        for key, f in failures(results).items()
        if key not in known and results[key[0]].level == "must"
    ]
    assert not alarms
    assert any(result.outcome == "passed" for result in results.values())


def test_every_check_has_a_fault():
    """Conventions and programs need autodiff, another spelling or a compiler, and have their own tests."""
    clauses = [(load_spec(p.version or releases()[-1]).apis[p.api], p.clause) for p in FAULTS.values()]
    spec = load_spec(releases()[-1])
    unproved = [
        check.name
        for check in built_in_checks()
        if not any(clause.name == name for api, name in clauses for clause in check.declared(api))
        and any(
            clause.level != "convention" and clause.topic != "programs"
            for api in spec.apis.values()
            for clause in check.declared(api)
        )
    ]
    assert unproved == ["test_can_cast_to_a_missing_dtype"]  # it needs a narrower device: see test_basics
