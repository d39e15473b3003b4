"""What the planted faults cannot show: differences between versions, and NumPy as the broken library."""

import numpy as np
import pytest

from array_api_tests.spaces.planner import PROFILES
from faults.scoring import results_of


def failed(api, **options):
    return {name for name, result in results_of([api], **options).items() if result.outcome == "failed"}


@pytest.mark.parametrize(
    ("result_id", "version"), [("broadcast_arrays/container", "2024.12"), ("sum/dtype", "2022.12")]
)
def test_todays_behaviour_breaks_an_older_version(result_id, version):
    api = result_id.partition("/")[0]
    assert result_id in failed(api, version=version)
    assert result_id not in failed(api)


@pytest.mark.parametrize("api", ["roll", "flip", "argmax", "sum", "cumulative_sum", "var", "where"])
def test_a_fault_in_numpy_itself_is_caught(api, monkeypatch):
    if not hasattr(np, "__array_api_version__"):
        pytest.skip("this NumPy does not follow the standard")
    assert f"{api}/values" not in failed(api, module="numpy")
    real = getattr(np, api)

    def of_reversed_rows(x, *args, **kwargs):
        return real(x[::-1] if x.ndim > 1 else x, *args, **kwargs)

    monkeypatch.setattr(np, api, of_reversed_rows)
    assert f"{api}/values" in failed(api, module="numpy")


def test_array_repeats_are_skipped_without_data_dependent_shapes():
    results = results_of(["repeat"], disabled=frozenset(["data-dependent shapes"]))
    assert results["repeat/array-repeats"].outcome == "skipped"
    assert "data-dependent shapes" in results["repeat/array-repeats"].reason
    assert results["repeat/values"].outcome == "passed"


@pytest.mark.parametrize("api", ["concat", "diff", "expand_dims", "isin", "max", "roll", "sort", "var"])
def test_the_quick_profile_reaches_every_clause(api):
    outcomes = {result.outcome for result in results_of([api], profile=PROFILES["quick"]).values()}
    assert "failed" not in outcomes
    assert results_of([api]).keys() == results_of([api], profile=PROFILES["quick"]).keys()
