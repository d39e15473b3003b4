"""A failure is shown by its smallest example, and its condition is what that example needs."""

import statistics

import numpy as np
import pytest

from array_api_tests.results.kinds import at_least, meets, overlaps
from faults.catalogue import Plant
from faults.reference import planted
from faults.scoring import results_of

from ..harness import reproduces


def failures_of(api, function, clause="values"):
    with planted(Plant(api, function)):
        failures = results_of([api], clause=clause)[f"{api}/{clause}"].failures
        assert failures and all(reproduces(failure.repro) for failure in failures)
    assert not any(reproduces(failure.repro) for failure in failures)
    return failures


def test_one_fault_gives_one_failure_for_each_dtype_and_the_least_elements():
    def min_above_50(real, x, **options):
        return np.min(x, **options) if x.dtype.kind == "f" and (x > 50).any() else real(x, **options)

    failures = failures_of("max", min_above_50)
    assert [failure.dtypes for failure in failures] == [["float32"], ["float64"]]
    for failure in failures:
        assert failure.when == {"size": ["2 or more"], "largest_element": ["51 or more"]}
        assert "[0.0, 51.0]" in failure.message or "[51.0, 0.0]" in failure.message
        assert (failure.call, [each.shape for each in failure.inputs]) == ("out = xp.max(x)", [[2]])


@pytest.mark.parametrize("threshold", [100, 4096, 5003])
def test_a_threshold_of_size_is_bisected(threshold):
    failures = failures_of("flip", lambda real, x, **kw: real(x, **kw) if x.size < threshold else {}[0])
    assert len(failures) == 13
    for failure in failures:
        assert failure.when == {"size": [f"{threshold} or more"]}
        assert failure.inputs[0].shape == [threshold]


def test_a_drawn_view_is_shrunk_to_what_matters():
    def wrong(real, x, **options):
        return real(x, **options) + (x.ndim and x.shape[-1] > 1 and x.strides[-1] == 3 * x.itemsize)

    for failure in failures_of("max", wrong):
        assert "layout" in failure.when and np.prod(failure.inputs[0].shape) <= 6
        assert "broadcast_to" not in failure.repro


def test_reproducers_are_short_and_narrow():
    results = results_of(["pow", "argsort", "std", "linalg.eigvals", "astype", "expm1"], "numpy").values()
    scripts = [failure.repro.splitlines() for result in results for failure in result.failures]
    assert len(scripts) > 50 and statistics.median(map(len, scripts)) <= 10
    assert max(len(line) for script in scripts for line in script) <= 120


def test_a_long_line_of_a_reproducer_is_broken_and_still_runs():
    def wrong(real, x):
        return real(x) * (1 + (x.shape == (4, 4) and x.dtype.kind == "c"))

    failures = failures_of("linalg.inv", wrong)
    assert all(len(line) <= 120 for failure in failures for line in failure.repro.splitlines())


def test_a_threshold_covers_all_that_is_past_it():
    known = {"size": [at_least(4096)]}
    assert meets({"size": [at_least(65539)]}, known) and overlaps({"size": [at_least(9)]}, known)
    assert not meets({"size": [at_least(4095)]}, known) and not meets({"size": [at_least(0)]}, known)
    assert meets({"largest_element": [at_least(3.4e38)]}, {"largest_element": [at_least(2.0**63)]})
