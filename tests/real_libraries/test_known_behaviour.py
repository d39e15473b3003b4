"""Known behaviour of real libraries, found through the real command line."""

from importlib.metadata import version

import pytest

from ..harness import command, python, suite

COPIES = "--array-api-function=astype,asarray,reshape,from_dlpack,__dlpack__,to_device"
TOPICS = "--array-api-topic=copy,host-transfer,device"
QUICK = "--array-api-profile=quick"
JAX = {"JAX_ENABLE_X64": "1", "JAX_NUM_CPU_DEVICES": "2"}


@pytest.fixture
def report(tmp_path):
    return tmp_path / "report.json"


def observed(done, name):
    return next(found["value"] for found in done.report["observations"] if found["name"] == name)


def assert_reproduces(done, *ids):
    """In a process that has none of the run's variables: the script must carry the configuration."""
    for name in ids:
        finished = python("-c", done.results[name]["failures"][0]["repro"])
        assert finished.code != 0 and "NameError" not in finished.output, name


def test_numpy_keeps_the_rules_for_copies_and_transfer(report):
    done = suite("numpy", COPIES, TOPICS, report=report)
    assert (done.code, done.failed) == (0, set())
    assert done.results["__dlpack__/copied-flag"]["outcome"] == "passed"
    assert observed(done, "same dtype, copy=None") == "same object"


def test_strict_on_its_several_devices(report):
    chosen = "-k", "test_astype and device or test_to_device or test_dlpack"
    done = suite("array_api_strict", COPIES, TOPICS, *chosen, report=report)
    assert {"astype/device-without-copy", "astype/device-none", "from_dlpack/device-inferred"} <= done.failed
    assert (
        done.results["to_device/device"]["outcome"]
        == done.results["__dlpack__/host-export"]["outcome"]
        == "passed"
    )
    assert_reproduces(done, "astype/device-without-copy")


def test_jax_copies_on_two_devices(report):
    checks = "test_same_dtype or test_device[ or test_method or test_reshape or test_from_dlpack["
    chosen = QUICK, "-k", f"{checks} or test_to_device["
    done = suite("jax.numpy", COPIES, TOPICS, *chosen, report=report, env=JAX, isolated=True)
    assert {
        "astype/default-copy",
        "from_dlpack/forced-copy",
        "astype/device",
        "reshape/forced-copy",
    } <= done.failed
    for name in ("astype/no-op-identity", "astype/forced-copy", "astype/method", "to_device/device"):
        assert done.results[name]["outcome"] == "passed", name
    assert_reproduces(done, "from_dlpack/forced-copy", "astype/device")


def test_jax_has_no_cotangent_fault(report):
    chosen = "--array-api-function=astype,multiply,__mul__,add,sum,linalg.svd,fft.rfft"
    done = suite(
        "jax.numpy", chosen, "--array-api-topic=autodiff", "-k", "not _values", report=report, env=JAX
    )
    assert {result["outcome"] for result in done.results.values()} == {"passed"}
    assert observed(done, "plain jacobian") == "reverse mode"


def test_jax_header_says_how_to_get_64_bits():
    done = suite("jax.numpy", "--array-api-function=pi", env={"JAX_ENABLE_X64": "0"})
    assert "JAX_ENABLE_X64=1" in done.output


def test_torch_tangents_and_dlpack(report):
    done = suite("array_api_compat.torch", "--array-api-function=__mul__,__dlpack__", report=report)
    assert {"__mul__/tangent-dtype", "__dlpack__/copied-flag", "__dlpack__/values"} <= done.failed
    assert done.results["__mul__/cotangent-dtype"]["outcome"] == "passed"
    tangent = next(f for f in done.results["__mul__/tangent-dtype"]["failures"] if f["dtypes"] == ["float32"])
    assert "x * 2.0" in tangent["message"] and "float64" in tangent["message"]
    assert "negated" in done.results["__dlpack__/values"]["failures"][0]["message"]
    assert_reproduces(done, "__mul__/tangent-dtype")


def test_raw_torch_lacks_astype(report):
    done = suite("torch", "--array-api-function=astype,abs", report=report)
    assert "astype/present" in done.failed
    assert done.results["astype/values"]["outcome"] == "blocked"
    assert done.results["abs/signature"]["outcome"] == "passed"  # a builtin: found by calling


def test_dask_method_disagrees_with_its_function(report):
    chosen = ["--array-api-function=astype", "-k", "test_method or test_same_dtype", QUICK]
    done = suite("array_api_compat.dask.array", *chosen, report=report)
    assert done.failed == {"astype/method"}
    assert_reproduces(done, "astype/method")


def test_dask_leaves_the_garbage_collector_on(tmp_path):
    """Without it, a whole run takes 5 GB."""
    (tmp_path / "probe.py").write_text(
        "import gc\ndef pytest_runtest_logfinish():\n    print('collecting:', gc.isenabled())\n"
    )
    chosen = ["--array-api-function=__getitem__", QUICK, "-s", "-p", "probe"]
    done = suite("array_api_compat.dask.array", *chosen, env={"PYTHONPATH": str(tmp_path)})
    assert "collecting: True" in done.output and "collecting: False" not in done.output


def test_autograd_cotangents(report):
    done = suite(
        "autograd.numpy", "--array-api-function=multiply,sin", "--array-api-topic=autodiff", report=report
    )
    assert done.failed == {"multiply/cotangent-dtype"}
    assert done.report["library"]["version"] == version("autograd")  # its namespace has NumPy's
    assert ["float32", "float64"] in [
        f["dtypes"] for f in done.results["multiply/cotangent-dtype"]["failures"]
    ]
    assert_reproduces(done, "multiply/cotangent-dtype")


@pytest.mark.parametrize("module", ["sparse", "ndonnx"])
def test_other_adapters_read_values_and_find_evidence(report, module):
    chosen = ["--array-api-function=astype", "-k", "test_same_dtype", QUICK]
    done = suite(module, *chosen, report=report)
    assert done.report["library"]["adapter"] == module
    assert done.results["astype/forced-copy"]["outcome"] == "passed"


@pytest.mark.parametrize(
    ("module", "result", "kind", "when"),
    [
        ("array_api_compat.torch", "arange/large-span", "wrong shape", {}),
        (
            "numpy",
            "pow/minus-inf-and-positive-not-odd",
            "wrong value",
            {"form": "0-d second", "value": "0.5"},
        ),
        ("array_api_compat.dask.array", "roll/empty", "raises NotImplementedError", {"axis": "omitted"}),
        ("array_api_strict", "reshape/copy-error", "raises AttributeError", {"shape": "empty leading axis"}),
    ],
)
def test_a_class_of_input_finds_a_real_bug(report, module, result, kind, when):
    done = suite(module, f"--array-api-function={result.partition('/')[0]}", report=report)
    failure = next(
        each
        for each in done.results[result]["failures"]
        if each["kind"] == kind and all(name in each["when"].get(factor, ()) for factor, name in when.items())
    )
    finished = python("-c", failure["repro"])
    assert finished.code != 0 and "NameError" not in finished.output


def test_torch_reads_an_operand_that_it_has_overwritten(report):
    done = suite("torch", "--array-api-function=__isub__", "-k", "test_overlap", report=report)
    failures = done.results["__isub__/overlap"]["failures"]
    failure = next(each for each in failures if "first column" in each["when"]["operands"])
    assert "same object" not in failure["when"]["operands"]
    assert "AssertionError" in python("-c", failure["repro"]).output


def test_torch_aborts_on_a_reversed_capsule(report):
    done = suite(
        "torch", "--array-api-function=from_dlpack", "-k", "any_capsule", report=report, isolated=True
    )
    [failure] = done.results["from_dlpack/any-capsule"]["failures"]
    assert (failure["kind"], failure["when"]) == ("crash", {"layout": ["reversed", "all reversed"]})
    assert python("-c", failure["repro"]).code < 0
    assert "[::-1])" in failure["call"] and len(failure["repro"].splitlines()) < 20


@pytest.mark.parametrize(
    ("module", "check", "result", "dtypes", "words"),
    [
        ("array_api_compat.torch", "of_0d", "__le__/promotion-0d", ["uint8", "int8"], "x2 = -96"),
        (
            "array_api_compat.torch",
            "requested",
            "__dlpack__/unknown-device",
            ["float32"],
            "raised ValueError",
        ),
        ("blosc2", "test_combination", "sum/own-array", ["float64"], "numpy.ndarray"),
        ("jax.numpy", "test_truth", "any/values", ["complex64"], "x = [complex(0.0, 1.0)]"),
        ("jax.numpy", "propagates", "max/nan", ["float32"], "has 4096 or more elements"),
        ("numpy", "test_eigenvalues", "linalg.eigvals/dtype", ["float64"], "the eigenvalues are real"),
        ("numpy", "test_sort", "argsort/stable", ["float64"], "stable= is left out"),
    ],
)
def test_a_domain_finds_a_real_bug_and_shrinking_words_it(report, module, check, result, dtypes, words):
    api = f"--array-api-function={result.partition('/')[0]}"
    done = suite(
        module, api, "--array-api-version=2025.12", "-k", check, report=report, env={"JAX_ENABLE_X64": "1"}
    )
    found = [each["message"] for each in done.results[result]["failures"] if each["dtypes"] == dtypes]
    assert any(words in message for message in found), found


def test_a_result_that_is_wrong_only_in_a_shared_graph_is_no_failure(report):
    """Dask gives 0-d NaNs of either sign one key, so in one graph they take each other's place."""
    done = suite("array_api_compat.dask.array", "--array-api-function=copysign", report=report)
    assert done.results["copysign/number-and-plus-nan"]["outcome"] == "passed"


def test_an_entry_from_a_sweep_excuses_the_same_failure_with_drawn_values(tmp_path, report):
    chosen, baseline = (
        ("array_api_compat.torch", "--array-api-function=__le__", "-k", "of_0d"),
        tmp_path / "known",
    )
    assert suite(*chosen, "--max-examples=0", report=report).code == 1
    command("baseline", report, "-o", baseline)
    done = suite(*chosen, "--max-examples=1000", f"--array-api-baseline={baseline}", report=report)
    failures = done.results["__le__/promotion-0d"]["failures"]
    assert {
        each["expected"] for each in failures if each["drawn"] and each["dtypes"] == ["uint8", "int8"]
    } == {True}


def test_a_known_exception_is_excused_in_dtypes_that_only_draws_reach(tmp_path, report):
    chosen, baseline = ("torch", "--array-api-function=result_type"), tmp_path / "known"
    clause = "result_type/from-array"
    planned = suite(*chosen, "--max-examples=0", report=report).results[clause]["failures"]
    listed = [each["dtypes"] for each in planned]
    command("baseline", report, "-o", baseline)

    def in_other_dtypes():
        done = suite(*chosen, f"--array-api-baseline={baseline}", report=report)
        failures = done.results[clause]["failures"]
        return {(each["kind"], each["expected"]) for each in failures if each["dtypes"] not in listed}

    found = in_other_dtypes()
    assert {kind for kind, is_expected in found if is_expected} == {"raises TypeError"}
    assert ("raises RuntimeError", False) in found
    assert ("raises TypeError", False) not in found
    baseline.write_text(baseline.read_text().replace("raises TypeError", "raises ValueError"))
    assert not any(is_expected for _, is_expected in in_other_dtypes())
