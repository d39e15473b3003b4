"""The CuPy adapter's logic, against a stand-in, and the real CuPy where there is no GPU."""

import pytest

from .harness import ROOT, python, suite

STAND_IN = {"PYTHONPATH": f"{ROOT / 'tests/libraries/no_gpu'}"}
CHOSEN = ["--array-api-function=astype,to_device", "--array-api-version=2022.12"]


@pytest.mark.parametrize("device", [[], ["--array-api-device=<CUDA Device 1>"]])
def test_values_cross_explicitly_on_each_device(tmp_path, device):
    done = suite("cupy", *CHOSEN, *device, report=tmp_path / "report.json", env=STAND_IN)
    assert done.report["library"]["adapter"] == "cupy"
    assert done.code == 0, done.output
    for name in ("astype/values", "astype/forced-copy", "to_device/device", "to_device/cpu-string"):
        assert done.results[name]["outcome"] == "passed", name
    assert {
        "function": "to_device",
        "name": 'x.to_device("cpu")',
        "value": "changes to numpy",
    } in done.report["observations"]


@pytest.mark.parametrize(
    ("fault", "failing"), [("view", "astype/forced-copy"), ("cpu-stays", "to_device/cpu-string")]
)
def test_faults_show_through_pointers_and_devices(tmp_path, fault, failing):
    broken = STAND_IN | {"STAND_IN_FAULT": fault}
    done = suite("cupy", *CHOSEN, "--array-api-device=1", report=tmp_path / "report.json", env=broken)
    script = done.results[failing]["failures"][0]["repro"]
    assert python("-c", script, env=broken).code != 0
    assert python("-c", script, env=STAND_IN).code == 0


@pytest.mark.parametrize("device", [[], ["--array-api-device=0"], ["--array-api-device=1"]])
def test_a_missing_device_keyword_fails_only_its_own_clauses(tmp_path, device):
    chosen = "--array-api-function=zeros,device,asarray"
    done = suite("cupy", chosen, *device, report=tmp_path / "report.json", env=STAND_IN)
    assert done.report["environment"]["gpu"] == "Stand-in GPU"
    assert {"zeros/device", "asarray/buffer-to-device"} <= done.failed
    for name in ("zeros/values", "zeros/inferred-dtype", "asarray/from-numpy", "device/comparable"):
        assert done.results[name]["outcome"] == "passed", name


def test_views_are_made_on_a_chosen_device(tmp_path):
    broken = STAND_IN | {"STAND_IN_FAULT": "ignores-strides"}
    chosen = ["--array-api-function=flip", "--array-api-device=1"]
    assert "flip/values" in suite("cupy", *chosen, report=tmp_path / "report.json", env=broken).failed


@pytest.mark.parametrize("workers", [0, 1])
def test_a_lost_device_is_blamed_on_the_call_that_lost_it(tmp_path, workers):
    broken = STAND_IN | {"STAND_IN_FAULT": "illegal-access"}
    chosen = ["--array-api-function=flip,zeros", "--array-api-topic=values", f"-n{workers}"]
    done = suite("cupy", *chosen, report=tmp_path / "report.json", env=broken)
    assert done.failed == {"flip/values"}, done.output
    (failure,) = done.results["flip/values"]["failures"]
    assert (done.results["flip/values"]["outcome"], failure["dtypes"]) == ("crashed", ["int32"])
    assert "left the library unusable: RuntimeError: cudaErrorIllegalAddress" in failure["message"]
    assert python("-c", failure["repro"], env=broken).code != 0
    assert python("-c", failure["repro"], env=STAND_IN).code == 0
    assert (done.code, done.report["complete"]) == ((1, True) if workers else (2, False))
    assert not workers or done.results["zeros/values"]["outcome"] == "passed"


@pytest.mark.parametrize("module", ["cupy", "array_api_compat.cupy"])
def test_real_cupy_without_a_gpu_exits_4_with_the_cause(module):
    cupy = pytest.importorskip("cupy")
    if cupy.is_available():
        pytest.skip("this machine has a GPU")
    done = suite(module)
    assert done.code == 4
    (line,) = done.output.strip().splitlines()
    assert "cannot make an array" in line
    assert "CUDA" in line
