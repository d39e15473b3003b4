"""The CuPy adapter's logic, against a stand-in, and the real CuPy where there is no GPU."""

import pytest

from benchmarks import kernels
from benchmarks.runs import STAND_IN

from .harness import python, suite

COMPAT = "array_api_compat.cupy"
EXCHANGE = "from_dlpack,__dlpack__,device,zeros,float32,mT"
# What CuPy's source does against the standard in these APIs.
REFUSALS = {"__dlpack__/forced-copy", "__dlpack__/no-copy", "from_dlpack/not-a-producer"}
NO_KEYWORD = {"zeros/device", "zeros/signature"}


@pytest.mark.parametrize(("devices", "chosen"), [("1", "0"), ("2", "<CUDA Device 1>")])
def test_raw_cupy_on_a_chosen_device_fails_only_what_it_does_wrong(tmp_path, devices, chosen):
    options = [f"--array-api-function={EXCHANGE}", f"--array-api-device={chosen}"]
    env = STAND_IN | {"STAND_IN_DEVICES": devices}
    done = suite("cupy", *options, report=tmp_path / "report.json", env=env)
    assert (done.report["library"]["adapter"], done.report["environment"]["gpu"]) == ("cupy", "Stand-in GPU")
    assert done.failed == REFUSALS | NO_KEYWORD
    held = "from_dlpack/values device/comparable zeros/values float32/supported mT/result-usable"
    for name in [*held.split(), "__dlpack__/host-export", "__dlpack__/outlives-array"]:
        assert done.results[name]["outcome"] == "passed", name


def test_through_array_api_compat_it_fails_only_what_it_does_wrong(tmp_path):
    pytest.importorskip("array_api_compat")
    chosen = f"--array-api-function={EXCHANGE},to_device,reshape,sign"
    done = suite(COMPAT, chosen, report=tmp_path / "report.json", env=kernels.ONE_GPU)
    assert done.failed == REFUSALS | {"to_device/present", "reshape/copy-error"}
    for name in ("from_dlpack/values", "device/comparable", "zeros/device", "to_device/cpu-string"):
        assert done.results[name]["outcome"] == "passed", name


@pytest.mark.parametrize(("fault", "code"), [("view", 1), ("other-stream", 0)])
def test_a_view_shows_through_pointers_and_queued_work_is_waited_for(tmp_path, fault, code):
    broken = STAND_IN | {"STAND_IN_FAULT": fault}
    chosen = ["--array-api-function=astype", "--array-api-version=2022.12", "--array-api-topic=copy"]
    done = suite("cupy", *chosen, "--array-api-device=1", report=tmp_path / "report.json", env=broken)
    assert done.code == code, done.output
    for failure in done.results["astype/forced-copy"]["failures"][:1]:
        assert python("-c", failure["repro"], env=broken).code != 0
        assert python("-c", failure["repro"], env=STAND_IN).code == 0
    assert ("astype/forced-copy" in done.failed) == bool(code)


def test_a_sample_of_apis_keeps_to_its_share_of_kernels():
    """A whole run takes a minute: `python -m benchmarks.kernels`."""
    _, compiled = kernels.count("cupy", "--array-api-function=subtract,__isub__,sin,sum,roll,linalg.inv")
    assert 100 < len(compiled) <= 175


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
    assert (done.results["flip/values"]["outcome"], failure["dtypes"]) == ("crashed", ["bool"])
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
