"""A proposal's clauses are judged by its own checks, so these hand them to the draft's."""

from array_api_tests.api import check
from array_api_tests.checks import test_axis_errors, test_top_k


@check("top_k", clauses=test_top_k.CLAUSES)
def test_values_and_indices(run):
    run.cover(test_top_k.test_top_k.space, test_top_k.test_top_k.function)


@check("top_k", clauses=["invalid-axis"])
def test_invalid_axis(run):
    built_in = test_axis_errors.test_invalid_axis_is_refused
    run.cover(built_in.space, built_in.function)
