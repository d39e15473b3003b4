"""Devices and systems that CI lacks, as far as their code can be run without them."""

import ctypes
from types import SimpleNamespace

import pytest

from array_api_tests.inputs.capsules import consume, read_capsule
from array_api_tests.inputs.producers import make_capsule
from array_api_tests.spaces.memory import matrix

from ..harness import command, python, suite
from ..made_reports import result, saved

UNIFIED = "tests.libraries.unified"


def exports(folder, kind=""):
    chosen = ["--array-api-function=__dlpack__", "--array-api-profile=quick"]
    return suite(UNIFIED, *chosen, report=folder / "report.json", env={"EXPORTS": kind})


def test_a_handle_is_not_compared_with_an_address(tmp_path):
    done = exports(tmp_path)
    assert not done.failed, done.output
    for clause in ("no-copy", "forced-copy", "reuses-memory", "host-export"):
        assert done.results[f"__dlpack__/{clause}"]["outcome"] == "passed"


def test_a_later_major_version_is_allowed_and_not_read(tmp_path):
    assert read_capsule(make_capsule(matrix().data, (2, 0), 0, 0, True, True)) == {"version": (2, 0)}
    done = exports(tmp_path, "later")
    assert not done.failed, done.output
    assert done.results["__dlpack__/max-version"]["outcome"] == "passed"
    assert "DLPack (2, 0)" in done.results["__dlpack__/no-copy"]["reason"]


def test_null_strides_fail_from_version_1_2(tmp_path):
    done = exports(tmp_path, "null")
    (failure, *_) = done.results["__dlpack__/max-version"]["failures"]
    assert "strides are null" in failure["message"]
    assert (
        "AssertionError: the capsule's strides"
        in python("-c", failure["repro"], env={"EXPORTS": "null"}).output
    )


def test_memory_that_rocm_has_pinned_is_read():
    data = matrix().data
    capsule = make_capsule(data, None, 0, 0, True, True)
    ctypes.c_int.from_address(read_capsule(capsule)["deleter"][1] + 8).value = 11
    assert consume(capsule).tolist() == data.tolist()


def test_torch_lists_each_accelerator_and_waits_only_for_those_in_use(monkeypatch):
    torch = pytest.importorskip("torch")
    from array_api_tests.target.adapters.torch import adapt

    waited = []

    def accelerator(kind, in_use):
        return SimpleNamespace(
            is_available=lambda: True,
            is_initialized=lambda: True,
            device_count=lambda: 2,
            get_device_name=lambda index: kind.upper(),
            memory_reserved=lambda index: index == in_use,
            synchronize=lambda index: waited.append(f"{kind}:{index}"),
        )

    monkeypatch.setattr(torch, "cuda", accelerator("cuda", 1))
    monkeypatch.setattr(torch, "xpu", accelerator("xpu", 0))
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(torch.mps, "driver_allocated_memory", lambda: 1)
    monkeypatch.setattr(torch.mps, "synchronize", lambda: waited.append("mps:0"))
    adapter = adapt(torch)
    assert [str(eval(each)) for each in adapter.devices] == [
        "cpu",
        "mps:0",
        "cuda:0",
        "cuda:1",
        "xpu:0",
        "xpu:1",
    ]
    adapter.synchronize()
    assert waited == ["cuda:1", "xpu:0", "mps:0"]


def test_torch_settings_are_in_the_header_and_the_reproducers(tmp_path):
    pytest.importorskip("torch")
    (tmp_path / "coarse.py").write_text("import torch as xp\nxp.backends.cuda.matmul.allow_tf32 = True\n")
    done = suite("coarse:xp", "--array-api-function=astype", cwd=tmp_path, report=tmp_path / "report.json")
    assert "PyTorch may multiply float32 matrices in TF32" in done.output
    (failure,) = done.results["astype/present"]["failures"]
    assert "torch.backends.cuda.matmul.fp32_precision = 'tf32'" in failure["repro"]


def test_torch_names_its_default_device():
    torch = pytest.importorskip("torch")
    from array_api_tests.target.adapters.torch import adapt

    with torch.device("meta"):
        adapter = adapt(torch)
    assert adapter.notes == ["PyTorch's default device is meta."]
    assert adapter.setup == ["import torch", "torch.set_default_device('meta')"]


def test_dynamo_leaves_a_user_error_to_eager_execution():
    torch = pytest.importorskip("torch")
    from torch._dynamo.exc import UserError, UserErrorType

    from array_api_tests.target.adapters.torch import adapt

    declines = adapt(torch).compiler().declines
    assert declines(UserError(UserErrorType.STANDARD_LIBRARY, "no")) and not declines(RuntimeError("no"))


def test_mlx_on_a_gpu_names_tf32_and_needs_no_cpp_compiler(monkeypatch):
    mx = pytest.importorskip("mlx.core")
    from array_api_tests.target.adapters.mlx import adapt

    assert not adapt(mx).notes
    monkeypatch.setattr(mx, "default_device", lambda: mx.gpu)
    monkeypatch.delenv("MLX_ENABLE_TF32", raising=False)
    assert "MLX_ENABLE_TF32=0" in adapt(mx).notes[0] and adapt(mx).compiler().cpp is None
    monkeypatch.setenv("MLX_ENABLE_TF32", "0")
    assert not adapt(mx).notes and "os.environ['MLX_ENABLE_TF32'] = '0'" in adapt(mx).setup


def test_redirected_output_is_utf_8_whatever_the_code_page(tmp_path):
    report = saved(tmp_path / "report.json", [result("sum/values")])
    assert "✓" in command("compare", report, env={"PYTHONIOENCODING": "cp1252"}).output
