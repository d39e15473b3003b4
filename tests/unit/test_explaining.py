"""Each failure has a kind and a condition, hides no other, and is not repeated under another clause."""

import numpy as np
import pytest
from hypothesis import strategies as st

from array_api_tests.api import Array, Call, Case, Equals, arrays, check, choice, dtypes, over
from faults.catalogue import Plant
from faults.reference import planted
from faults.scoring import results_of

from ..harness import reproduces, run_one


def results_with(api, function, **options):
    with planted(Plant(api, function)):
        return results_of([api], **options)


def causes(result):
    return {(failure.kind, str(failure.when)) for failure in result.failures}


def failing(results):
    return {name for name, result in results.items() if result.is_failure}


def test_a_condition_names_only_the_factors_that_matter():
    def wrong(real, x, **options):
        is_reversed = x.ndim and x.strides[0] < 0
        out = real(x, **options)
        return out * np.nan if x.dtype.kind == "f" and is_reversed and options.get("keepdims") else out

    failures = results_with("max", wrong)["max/values"].failures
    assert {tuple(failure.dtypes) for failure in failures} == {("float32",), ("float64",)}
    for failure in failures:
        assert failure.when == {"layout": ["reversed", "all reversed"], "keepdims": ["True"]}
        assert "when:     the input is a reversed view, and keepdims= is True" in failure.message


@pytest.mark.parametrize(
    ("change", "clause", "kind"),
    [
        (lambda out: out * (1 + 1e-5), "values", "near miss of about 1e-5"),
        (lambda out: out * 3, "values", "wrong value"),
        (lambda out: out.astype("complex128"), "dtype", "wrong dtype"),
        (lambda out: out[None], "shape", "wrong shape"),
        (lambda out: {}[0], "values", "raises KeyError"),
    ],
)
def test_kinds(change, clause, kind):
    def wrong(real, x, **options):
        return change(np.asarray(real(x, **options))) if x.dtype == "float64" else real(x, **options)

    failures = results_with("max", wrong, clause=clause)[f"max/{clause}"].failures
    assert (kind, ("float64",)) in {(failure.kind, tuple(failure.dtypes)) for failure in failures}


@pytest.mark.parametrize("dtype", ["int8", "int16", "uint16", "uint32", "uint64", "float32"])
def test_a_broad_fault_does_not_hide_a_narrow_one(dtype):
    def wrong(real, x, **options):
        if "keepdims" in options:
            raise RuntimeError("no")
        out = real(x, **options)
        return np.ones_like(out) if x.dtype == dtype and x.ndim == 5 else out

    assert causes(results_with("max", wrong, clause="values")["max/values"]) == {
        ("raises RuntimeError", "{'keepdims': ['True', 'False']}"),
        ("wrong value", "{'shape': ['rank 5']}"),
    }


def test_a_dtype_that_always_raises_fails_one_clause():
    def wrong(real, x, **options):
        if x.dtype == "float32":
            raise RuntimeError("not for float32")
        return real(x, **options)

    assert failing(results_with("sum", wrong)) == {"sum/values"}


def test_a_clause_that_cannot_be_reached_is_blocked():
    results = results_with("max", lambda real, x, **options: {}[0])
    assert failing(results) == {"max/values"}
    assert results["max/nan"].outcome == results["max/no-axes"].outcome == "blocked"
    assert "max/values" in results["max/nan"].reason


def test_a_refused_keyword_fails_only_its_own_clause():
    def wrong(real, x, axis=None, keepdims=False):
        return real(x, axis=axis, keepdims=keepdims)

    results = results_with("sum", wrong)
    assert failing(results) == {"sum/dtype-keyword"}
    assert results["sum/cast-first"].outcome == "blocked"


def test_a_refused_keyword_with_no_clause_fails_only_the_signature():
    def narrower(real):
        return lambda x, /, *, axis=None: real(x, axis=axis)

    with planted(Plant("max", narrower, replaces=True)):
        assert failing(results_of(["max"])) == {"max/signature"}


def test_a_sweep_with_a_refused_keyword_does_not_fail_the_values():
    def without_ends(real):
        return lambda x, /, *, axis=-1, n=1: real(x, axis=axis, n=n)

    with planted(Plant("diff", without_ends, replaces=True)):
        assert failing(results_of(["diff"])) == {"diff/signature"}


def test_the_reproducer_of_a_large_input_is_short():
    def wrong(real, x, **options):
        return real(x.reshape(-1)[: 2**16], **options) if x.ndim == 1 else real(x, **options)

    with planted(Plant("max", wrong)):
        failures = results_of(["max"], clause="values")["max/values"].failures
        assert all(reproduces(failure.repro) and len(failure.repro) < 3000 for failure in failures)
    assert len({tuple(failure.dtypes) for failure in failures}) == 10
    assert not any(reproduces(failure.repro) for failure in failures)


def test_draws_go_on_past_a_known_failure_and_shrink():
    @check("positive", clauses=["values"], implicit=False)
    @over(dtype=dtypes("float32", "float64"), length=choice([1, 2], st.integers(1, 500)))
    def drawn(run, dtype, length):
        x = Array(np.ones(length, dtype))
        return Case(Call("positive", x), {"values": Equals(x.data)})

    with planted(Plant("positive", lambda real, x: {}[0] if x.size == 1 else x + (x.size >= 9))):
        failures = run_one(drawn)["positive/values"].failures
    wrong = [failure for failure in failures if failure.kind == "wrong value"]
    assert [failure.dtypes for failure in wrong] == [["float32"], ["float64"]]
    assert all("shape (9,)" in failure.message and failure.when == {"length": ["drawn"]} for failure in wrong)


def test_hypothesis_draws_elements():
    seen = set()

    @check("positive", clauses=["values"], implicit=False)
    @over(x=arrays(dtypes("float64")))
    def noting(run, x):
        seen.update(x.data.flat[:6].tolist())
        return Case(Call("positive", x), {"values": Equals(x.data)})

    run_one(noting, seed=1)
    first = {value for value in seen if value == value}
    run_one(noting, seed=2)
    assert {value for value in seen if value == value} > first
