"""Where the clauses on mixed devices and in-place targets apply, and where they must keep quiet."""

import pytest

from array_api_tests.spec import load_spec, releases, versions
from faults.catalogue import Plant, plants
from faults.reference import planted
from faults.scoring import results_of


def outcomes(clause, apis=None, **options):
    results = results_of(apis, clause=clause, **options)
    return {result.outcome for name, result in results.items() if name.endswith(f"/{clause}")}


def refuses(real, *args, **kwargs):
    raise TypeError("refused")


@pytest.mark.parametrize("version", [releases()[0], releases()[-1]])
def test_every_sample_call_is_valid_and_refused_across_devices(version):
    assert outcomes("mixed-devices", version=version) == {"passed"}


def test_every_api_of_two_arrays_has_the_clause():
    for api in load_spec(versions()[-1]).apis.values():
        if {"x2", "other", "arrays", "indices"} & set(api.parameters) and api.syntax[:3] != "{1}":
            assert "mixed-devices" in api.clauses, api.name


def test_an_error_on_one_device_earns_no_pass():
    with planted(Plant("add", refuses)):
        assert outcomes("mixed-devices", ["add"]) == {"skipped"}


def test_results_may_stay_on_their_own_devices():
    with planted(plants()["broadcast_arrays:leaves_each_on_its_device"]):
        assert outcomes("mixed-devices", ["broadcast_arrays"]) == {"passed"}


def test_only_a_library_with_mutation_has_to_alter_the_target():
    assert outcomes("alters-target") == {"passed"}
    with planted(plants()["__isub__:rebinds"]):
        assert outcomes("alters-target", ["__isub__"], version="2023.12") == set()
        with planted(Plant("__setitem__", refuses)):
            assert outcomes("alters-target", ["__isub__"]) == {"skipped"}
