"""One broken API fails its own checks and no others."""

import numpy as np
import pytest

from array_api_tests.spaces.planner import PROFILES
from faults.catalogue import Plant
from faults.reference import planted
from faults.scoring import results_of

from ..harness import reproduces, suite

# Between them these use every route, layout and expectation.
BYSTANDERS = [
    "add",
    "astype",
    "concat",
    "linalg.qr",
    "reshape",
    "sort",
    "sum",
    "take",
    "to_device",
    "zeros_like",
]


def _garbled(real, *args, **kwargs):
    result = real(*args, **kwargs)
    if isinstance(result, np.dtype):
        return np.dtype("float16")
    if not isinstance(result, np.ndarray | np.generic):
        return (7, 7)
    return np.asarray(~result if result.dtype == bool else result + result.dtype.type(1))


def _raises(real, *args, **kwargs):
    raise RuntimeError("broken")


def _failing(results):
    return {result.function for result in results.values() if result.is_failure and result.level == "must"}


@pytest.mark.parametrize("how", ["garbled", "raises", "missing"])
@pytest.mark.parametrize(
    "api",
    ["all", "isnan", "equal", "reshape", "astype", "__getitem__", "permute_dims", "asarray", "info.dtypes"],
)
def test_only_the_broken_api_fails(api, how):
    plants = {
        "garbled": Plant(api, _garbled),
        "raises": Plant(api, _raises),
        "missing": Plant(api, lambda real: NotImplemented, replaces=True),
    }
    with planted(plants[how]):
        results = results_of({api, *BYSTANDERS[:: 1 if how == "garbled" else 3]}, profile=PROFILES["quick"])
    assert _failing(results) == {api}
    assert all(api in result.reason for result in results.values() if result.outcome == "blocked")


@pytest.mark.parametrize("attribute", ["dtype", "shape"])
def test_a_wrong_attribute_blocks_what_relies_on_it(attribute):
    with planted(Plant(attribute, _garbled)):
        results = results_of([attribute, "flip"])
    assert _failing(results) == {attribute}
    assert results[f"flip/{attribute}"].outcome == "blocked"
    assert f"needs {attribute}" in results[f"flip/{attribute}"].reason


@pytest.mark.parametrize("api", ["roll", "linalg.solve", "fft.fft", "isnan"])
def test_a_fault_in_numpy_itself_is_caught(tmp_path, api):
    chosen = f"--array-api-function={api},flip,linalg.inv,sqrt"
    done = suite(
        "tests.libraries.patched_numpy:xp", chosen, report=tmp_path / "report.json", env={"PATCHED": api}
    )
    assert done.failed & {f"{name}/values" for name in (api, "flip", "linalg.inv", "sqrt")} == {
        f"{api}/values"
    }


def test_a_library_with_only_the_barest_routes():
    results = results_of(["astype", "flip", "roll"], "tests.libraries.bare", profile=PROFILES["quick"])
    assert results["astype/values"].outcome == results["astype/no-op-identity"].outcome == "passed"
    assert results["astype/forced-copy"].outcome == "skipped"  # no write and no address: no evidence
    assert results["roll/values"].outcome == "blocked"
    assert {tuple(failure.dtypes) for failure in results["flip/values"].failures} == {
        ("bool",),
        ("int32",),
        ("float32",),
    }
    assert reproduces(results["flip/values"].failures[0].repro)
