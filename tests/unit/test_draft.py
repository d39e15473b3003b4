"""The draft's rules for fewer dtypes, where one planted fault cannot show them."""

import pytest

from array_api_tests.spec import load_spec
from faults.catalogue import Plant
from faults.reference import planted
from faults.scoring import results_of

CLAUSE = "unsupported-dtype"
APIS = [name for name, api in load_spec("draft").apis.items() if CLAUSE in api.clauses]


def outcomes(apis=APIS, **options):
    results = results_of(apis, version="draft", clause=CLAUSE, **options)
    return {results[f"{api}/{CLAUSE}"].outcome for api in apis}


def test_only_a_device_that_lacks_a_dtype_is_asked_to_refuse_it():
    assert outcomes() == {"skipped"}
    with planted(Plant("flip", None, lacking="float64")):
        assert outcomes() == {"passed"}


def test_an_error_for_every_dtype_earns_no_pass():
    with planted(Plant("eye", lambda real, *args, **kwargs: 1 / 0, lacking="float64")):
        assert outcomes(["eye"]) == {"skipped"}


def test_a_real_library_with_a_narrow_device():
    pytest.importorskip("array_api_strict", "2.6")
    assert outcomes(["zeros", "asarray"], module="array_api_strict") == {"passed"}


@pytest.mark.parametrize(
    ("dtype", "version", "level"),
    [("uint16", "2025.12", "must"), ("uint16", "draft", "should"), ("bool", "draft", "must")],
)
def test_a_dtype_other_than_bool_may_now_be_left_out(dtype, version, level):
    with planted(Plant(dtype, lambda real: NotImplemented, replaces=True)):
        results = results_of([dtype], version=version)
    assert {result.level for result in results.values() if result.is_failure} == {level}
