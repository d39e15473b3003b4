"""Failures are marked as ordinary or at an edge, and that decides counts, order and conventions."""

import pytest

from ..running import run

EDGES = "--array-api-module=tests.libraries.edges:faulty"


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    functions = "max,abs,negative,roll,tril,flip,sum,prod,sqrt,exp,cos"
    return run(
        tmp_path_factory.mktemp("edges"), "", EDGES, "--array-api-version=2025.12", functions=functions
    )


def failures_of(done, api):
    return [
        f
        for r in done.results.values()
        if r["function"] == api and r["level"] == "must"
        for f in r["failures"]
    ]


@pytest.mark.parametrize("api", ["max", "sqrt", "flip"])
def test_a_fault_that_shows_on_ordinary_inputs_is_not_an_edge(done, api):
    plainest = {}
    for failure in failures_of(done, api):
        plainest.setdefault(tuple(failure["dtypes"]), []).append(failure["edge"])
    assert plainest and not any(map(all, plainest.values()))


@pytest.mark.parametrize("api", ["abs", "negative", "roll", "tril", "sum", "exp"])
def test_a_fault_that_needs_a_limit_a_nan_a_signed_zero_or_an_invalid_call_is_an_edge(done, api):
    assert {failure["edge"] for failure in failures_of(done, api)} == {True}


def test_neither_a_gross_error_at_an_edge_nor_an_infinite_ord_hides_an_ordinary_fault(tmp_path):
    options = "--array-api-module=tests.libraries.edges:ordinary_too", "--array-api-topic=values"
    done = run(tmp_path, "", *options, "--array-api-profile=quick", functions="sqrt,linalg.vector_norm")
    assert "0 of 2    work on ordinary inputs" in done.output
    assert done.results["sqrt/values"]["failures"][0]["got"].endswith("; ordinary inputs fail too")


def test_a_run_leads_with_both_counts_and_with_ordinary_faults(done):
    assert "7 of 11   work on ordinary inputs" in done.output
    assert "1 of 11   conform in full" in done.output
    lines = [line for line in done.output.splitlines() if " API  " in line]
    assert ["edge:" in line for line in lines] == sorted("edge:" in line for line in lines)
    assert "edge:" in lines[-1]
    assert any("`xp.max(x)` gives wrong values at x = [0, 51]" in line for line in lines[:4])


@pytest.mark.parametrize(
    ("api", "options", "code"),
    [("linalg.det", [], 1), ("atan2", [], 0), ("atan2", ["--array-api-fail-on=must,convention"], 1)],
)
def test_by_default_a_convention_fails_the_run_only_on_ordinary_inputs(tmp_path, api, options, code):
    """PyTorch's derivative of `det` is wrong at a singular matrix, and of `atan2` where squares overflow."""
    torch = "--array-api-module=array_api_compat.torch"
    done = run(tmp_path, "", torch, "--array-api-topic=autodiff", *options, functions=api)
    assert f"{api}/cotangent-value" in done.failed
    assert done.code == code


def test_a_wrong_zero_where_only_a_sign_is_asked_for_is_an_edge(tmp_path):
    done = run(tmp_path, "", EDGES, "--array-api-topic=special-cases", functions="floor_divide")
    assert {failure["edge"] for failure in done.results["floor_divide/same-signs"]["failures"]} == {True}


def test_an_exception_is_total_only_if_no_call_in_its_dtypes_works(done):
    (failure, *_) = done.results["flip/values"]["failures"]
    assert failure["spares_some_calls"] and failure["in_all_dtypes"]
    assert not any(each["spares_some_calls"] for each in done.results["prod/values"]["failures"])
    assert [each["in_all_dtypes"] for each in done.results["prod/values"]["failures"]] == [False]
