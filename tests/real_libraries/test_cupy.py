"""The real CuPy through the command line, on the mock CUDA. Few APIs, since each kernel is compiled."""

import shutil
from importlib.util import find_spec

import pytest

from array_api_tests.results.baseline import read_baseline

from ..harness import ROOT, command, python, suite
from ..running import assert_refused

pytest.importorskip("array_api_compat")
pytestmark = pytest.mark.skipif(not find_spec("cupy") or not shutil.which("g++"), reason="needs CuPy and g++")

MOCK, COMPAT = "--array-api-mock-cuda", "array_api_compat.cupy"
BROKEN = "tests.libraries.broken_cupy:xp"
QUICK = "--array-api-profile=quick"
DEVICES, PEERS = "ARRAY_API_TESTS_MOCK_DEVICES", "ARRAY_API_TESTS_MOCK_PEER_ACCESS"
EXCHANGE = "--array-api-function=from_dlpack,__dlpack__,device,zeros,__int__"
# What CuPy's source does against the standard in these APIs.
REFUSALS = {"__dlpack__/forced-copy", "__dlpack__/no-copy", "from_dlpack/not-a-producer"}


def mocked(folder, module, *options, **variables):
    return suite(module, MOCK, QUICK, *options, report=folder / "report.json", env=variables)


def outcomes(done, names):
    return {name: done.results[name]["outcome"] for name in names.split()}


def reproduces(folder, failure, **variables):
    (folder / "reproducer.py").write_text(failure["repro"])
    done = python("-m", "array_api_tests.mock_cuda", folder / "reproducer.py", env=variables)
    assert done.code in (0, 1) and "NameError" not in done.output, done.output
    return bool(done.code)


@pytest.mark.parametrize(
    ("chosen", "variables"), [("0", {DEVICES: "1"}), ("<CUDA Device 1>", {DEVICES: "2", PEERS: "0"})]
)
def test_raw_cupy_on_a_chosen_device_fails_only_what_it_does_wrong(tmp_path, chosen, variables):
    options = [EXCHANGE, f"--array-api-device={chosen}", "--array-api-extra-dtypes=float16"]
    done = mocked(tmp_path, "cupy", *options, **variables)
    assert done.failed == REFUSALS | {"zeros/device", "zeros/signature"}
    held = """from_dlpack/values device/comparable zeros/values zeros/new-array zeros/half-precision
        __int__/minus-zero __dlpack__/host-export __dlpack__/outlives-array __dlpack__/stream-order
        __dlpack__/host-export-waits"""
    assert set(outcomes(done, held).values()) == {"passed"}, outcomes(done, held)
    assert done.results["from_dlpack/device"]["outcome"] == "skipped"  # every device= is refused


def test_through_array_api_compat_creation_is_blamed_for_ignoring_the_device(tmp_path):
    done = mocked(tmp_path, COMPAT, f"{EXCHANGE},to_device")
    assert done.failed == REFUSALS | {"to_device/present", "zeros/device"}
    held = "device/values device/comparable to_device/cpu-string"
    assert set(outcomes(done, held).values()) == {"passed"}, outcomes(done, held)


def test_writes_from_another_device_are_waited_for(tmp_path):
    done = suite(COMPAT, MOCK, "-k", "test_move_to_the_host and asarray", report=tmp_path / "report.json")
    kinds = {failure["kind"] for failure in done.results["asarray/device"]["failures"]}
    assert kinds == {"raises NotImplementedError"}  # for an array with gaps


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sample")
    chosen = "--array-api-function=remainder,sort,fft.fft,linalg.det,bitwise_right_shift,sin"
    left_out = "not (promotion or scalar or mixed or alone)"
    return folder, suite(
        "cupy", MOCK, QUICK, chosen, "-k", left_out, isolated=True, report=folder / "report.json"
    )


def test_a_fault_in_a_kernel_is_found_and_reproduced(sample):
    folder, done = sample
    (failure, *_) = done.results["remainder/positive-finite-and-plus-inf"]["failures"]
    assert "nan for 1.5 and np.inf, not 1.5" in failure["message"]
    assert "With no GPU: python -m array_api_tests.mock_cuda FILE" in failure["repro"]
    assert reproduces(folder, failure)


def test_what_the_mock_would_decide_is_skipped_and_the_rest_is_judged(sample):
    _, done = sample
    for name, words in {
        "sin/accuracy": "maths library",
        "bitwise_right_shift/wide-shifts": "undefined",
        "sort/values": "Thrust",
        "fft.fft/values": "cuFFT",
        "linalg.det/values": "cuBLAS",
    }.items():
        result = done.results[name]
        assert (result["outcome"], result["failures"]) == ("skipped", [])
        assert result["reason"].startswith("CUDA is mocked") and words in result["reason"]
    held = "sin/values sort/descending sort/inputs-unaltered fft.fft/shape linalg.det/dtype linalg.det/stacks"
    assert set(outcomes(done, held).values()) == {"passed"}, outcomes(done, held)


def test_every_output_says_that_cuda_was_mocked(sample):
    folder, done = sample
    report = folder / "report.json"
    assert "seed 0, on a mock CUDA" in done.output
    assert done.report["options"]["mock_cuda"] is True
    assert command("baseline", report, "-o", folder / "known.toml").code == 0
    assert read_baseline(folder / "known.toml").tested[0].setup["gpu"] == "Mock CUDA device"
    for name, words in {
        "summary": "on a mock CUDA",
        "findings": "on a mock CUDA",
        "compare": "CUDA was mocked",
    }.items():
        output = command(name, report).output
        assert words in output and "on a GPU" not in output, name


@pytest.mark.parametrize(
    ("fault", "chosen", "failing"),
    [
        ("export_ignores_the_stream", ["-k", "test_streams and __dlpack__"], "__dlpack__/stream-order"),
        ("host_export_does_not_wait", ["-k", "test_streams and __dlpack__"], "__dlpack__/host-export-waits"),
        ("flip_ignores_strides", ["--array-api-function=flip", "--array-api-device=1"], "flip/values"),
        (
            "sort_takes_the_last_axis",
            ["--array-api-function=sort", "--array-api-topic=values"],
            "sort/values",
        ),
    ],
)
def test_a_planted_fault_is_caught(tmp_path, fault, chosen, failing):
    done = mocked(tmp_path, BROKEN, *chosen, BROKEN=fault)
    assert failing in done.failed, done.output
    failure = done.results[failing]["failures"][0]
    assert reproduces(tmp_path, failure, BROKEN=fault)
    assert not reproduces(tmp_path, failure, BROKEN="nothing")


@pytest.mark.parametrize(
    ("fault", "code"), [("astype_gives_a_view", 1), ("astype_works_in_another_stream", 0)]
)
def test_a_view_shows_through_pointers_and_queued_work_is_waited_for(tmp_path, fault, code):
    chosen = ["--array-api-function=astype", "--array-api-version=2022.12", "--array-api-topic=copy"]
    done = mocked(tmp_path, BROKEN, *chosen, "--array-api-device=1", BROKEN=fault)
    assert done.code == code, done.output
    assert ("astype/forced-copy" in done.failed) == bool(code)


@pytest.mark.parametrize("workers", [0, 1])
def test_a_lost_device_is_blamed_on_the_call_that_lost_it(tmp_path, workers):
    fault = "flip_reads_misaligned_memory"
    chosen = ["--array-api-function=flip,zeros", "--array-api-topic=values", f"-n{workers}"]
    done = mocked(tmp_path, BROKEN, *chosen, BROKEN=fault)
    assert done.failed == {"flip/values"}, done.output
    (failure,) = done.results["flip/values"]["failures"]
    assert (done.results["flip/values"]["outcome"], failure["dtypes"]) == ("crashed", ["bool"])
    assert "left the library unusable: CUDARuntimeError: cudaErrorMisalignedAddress" in failure["message"]
    assert reproduces(tmp_path, failure, BROKEN=fault)
    assert (done.code, done.report["complete"]) == ((1, True) if workers else (2, False))
    assert not workers or done.results["zeros/values"]["outcome"] == "passed"


@pytest.mark.parametrize(
    ("fault", "words"),
    [("flip_needs_managed_memory", "cudaMallocManaged"), ("flip_needs_a_texture", "tex1D")],
)
def test_what_the_mock_lacks_is_no_failure_of_the_library_but_is_not_green(tmp_path, fault, words):
    done = mocked(tmp_path, BROKEN, "--array-api-function=flip", BROKEN=fault)
    assert (done.code, done.failed) == (1, set())
    result = done.results["flip/values"]
    assert result["outcome"] == "blocked" and words in result["reason"]


@pytest.mark.parametrize("module", ["cupy", COMPAT])
def test_without_a_gpu_the_error_names_the_option(module):
    if python("-c", "import cupy; assert cupy.is_available()").code == 0:
        pytest.skip("this machine has a GPU")
    assert_refused(suite(module), "cannot make an array", "CUDA", MOCK)


def test_nothing_of_it_is_loaded_without_the_option(tmp_path):
    (tmp_path / "watched.py").write_text(
        "import sys, numpy as xp\nassert 'array_api_tests.mock_cuda' not in sys.modules"
    )
    assert suite("watched:xp", "--array-api-function=pi", cwd=tmp_path).code == 0


@pytest.mark.parametrize(
    ("files", "variables", "words"),
    [
        ({}, {"PATH": ""}, "g++, which is not on the PATH"),
        ({"g++": "#!/bin/sh\necho 11.4.0"}, {"PATH": "."}, "needs g++ 12 or later, not '11.4.0'"),
        ({}, {DEVICES: "many"}, f"unknown value of {DEVICES} 'many'"),
        ({"file": ""}, {"XDG_CACHE_HOME": "file"}, "XDG_CACHE_HOME can name another"),
        ({"conftest.py": "import cupy"}, {}, "CuPy was imported before the mock"),
        ({"conftest.py": "import platform\nplatform.machine = lambda: 'arm64'"}, {}, "this is arm64 Linux"),
        (
            {"conftest.py": "import cuda.bindings.cyruntime as c\ndel c.__pyx_capi__"},
            {},
            "does not fit cupy-cuda",
        ),
    ],
)
def test_where_it_cannot_work_it_exits_4_and_says_why(tmp_path, files, variables, words):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o755)
    assert_refused(suite("cupy", MOCK, cwd=tmp_path, env=variables), words)


def test_it_is_refused_for_another_library():
    assert_refused(suite("numpy", MOCK), "numpy does not make its arrays with CuPy")


def test_the_parts_of_the_mock_do_as_cuda_documents():
    done = python("-m", "array_api_tests.mock_cuda", ROOT / "tests/libraries/cuda_behaviour.py")
    assert (done.code, done.output) == (0, "all held\n")
