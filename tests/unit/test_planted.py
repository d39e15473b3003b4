"""Each planted fault is caught with a working reproducer, and each freedom is allowed."""

import gc
from functools import cache

import pytest

from array_api_tests.engine.check import built_in_checks
from array_api_tests.spec import load_spec, releases
from faults.catalogue import plants
from faults.reference import planted
from faults.scoring import results_of

from ..harness import reproduces

FAULTS = {name: plant for name, plant in plants().items() if plant.clause}
FREEDOMS = {name: plant for name, plant in plants().items() if not plant.clause}


@cache
def sound_failures(api, version, clause=None):
    return failures(results_of([api], version=version, clause=clause))


def failures(results):
    return {(name, tuple(f.dtypes)): f for name, result in results.items() for f in result.failures}


def scripts(found):
    return {result_id: failure.repro for (result_id, _), failure in found.items()}.values()


@pytest.mark.parametrize("name", FAULTS)
def test_fault_is_caught_and_reproduced(name):
    plant = FAULTS[name]
    gc.freeze()  # some checks collect garbage in every case, and would search all that other tests have left
    with planted(plant):
        found = failures(results_of([plant.api], version=plant.version, clause=plant.clause))
    if any(map(reproduces, scripts(found))):  # the reference library fails a few clauses by itself
        known = sound_failures(plant.api, plant.version, plant.clause)
        found = {key: failure for key, failure in found.items() if key not in known}
        assert [script for script in scripts(found) if reproduces(script)] == []
    assert f"{plant.api}/{plant.clause}" in {result_id for result_id, _ in found}
    with planted(plant):
        assert [script for script in scripts(found) if not reproduces(script)] == []


@pytest.mark.parametrize("name", FREEDOMS)
def test_freedom_fails_no_must(name):
    plant = FREEDOMS[name]
    with planted(plant):
        results = results_of([plant.api], version=plant.version)
    alarms = [
        f.message
        for key, f in failures(results).items()
        if results[key[0]].level == "must" and key not in sound_failures(plant.api, plant.version)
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
    # The first needs a narrower device, and is in test_basics. The others need streams, and are in test_cupy.
    assert unproved == [
        "test_can_cast_to_a_missing_dtype",
        "test_consumer_stream_waits",
        "test_host_export_waits",
    ]
