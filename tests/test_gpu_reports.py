"""What a GPU needs of the suite, as far as that shows without one."""

import json
from types import SimpleNamespace

import numpy as np
import pytest

from array_api_tests.target.adapters import jax as jax_adapter
from benchmarks import gpu

from .harness import REFERENCE, results_of, suite
from .libraries.reference import planted


def plant(api, function):
    return planted(SimpleNamespace(api=api, function=function, raw=True, replaces=False))


@pytest.mark.parametrize(("device_type", "outcome"), [(2, "passed"), (1, "failed")])
def test_only_a_library_with_no_host_device_may_refuse_host_memory_with_any_error(
    monkeypatch, device_type, outcome
):
    from array_api_tests.checks import test_dlpack

    def refuses(real, x, **kwargs):
        if isinstance(x, np.ndarray):
            raise TypeError("host memory cannot be imported")
        return real(x, **kwargs)

    read = test_dlpack.read_capsule
    monkeypatch.setattr(test_dlpack, "read_capsule", lambda c: read(c) | {"device": (device_type, 0)})
    with plant("from_dlpack", refuses):
        assert results_of(["from_dlpack"])["from_dlpack/values"].outcome == outcome


def test_a_producer_that_refuses_to_copy_is_not_the_fault_of_the_consumer():
    def refuses(real, x, copy=None, **kwargs):
        if copy:
            raise BufferError("cannot copy")
        return real(x, copy=copy, **kwargs)

    with plant("from_dlpack", refuses):
        assert results_of(["from_dlpack"])["from_dlpack/forced-copy"].outcome == "failed"
        with plant("__dlpack__", refuses):
            results = results_of(["from_dlpack", "__dlpack__"])
    assert results["from_dlpack/forced-copy"].outcome == "blocked"
    assert results["__dlpack__/forced-copy"].outcome == "failed"


def test_inspection_is_not_blamed_for_creation_functions_without_device():
    def refuses(real, *args, **kwargs):
        if "device" in kwargs:
            raise TypeError("unexpected keyword argument 'device'")
        return real(*args, **kwargs)

    with plant("zeros", refuses), plant("ones", refuses), plant("empty", refuses):
        results = results_of(["device", "info.devices", "info.default_device"])
    assert not [name for name, result in results.items() if result.is_failure]
    assert results["info.devices/usable"].outcome == "blocked"


def test_jax_on_a_gpu_says_what_it_needs_and_reproducers_carry_the_precision(monkeypatch):
    jax = pytest.importorskip("jax")
    monkeypatch.setattr(jax, "devices", lambda: [SimpleNamespace(platform="gpu", device_kind="Stand-in")])
    monkeypatch.delenv("XLA_PYTHON_CLIENT_PREALLOCATE", raising=False)
    notes = " ".join(jax_adapter.adapt(jax.numpy).notes)
    assert "XLA_PYTHON_CLIENT_PREALLOCATE=false" in notes
    assert "JAX_DEFAULT_MATMUL_PRECISION=highest" in notes
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    with jax.default_matmul_precision("highest"):
        adapter = jax_adapter.adapt(jax.numpy)
    assert adapter.gpus == ["Stand-in"]
    assert not [note for note in adapter.notes if "GPU" in note]
    assert "jax.config.update('jax_default_matmul_precision', 'highest')" in adapter.setup


def test_steps_resume_and_are_published_when_all_are_done(tmp_path, monkeypatch):
    report = suite(REFERENCE, "--array-api-function=pi", report=tmp_path / "sample.json").report
    ran, found = [], {}

    def run(module, path, *options, **variables):
        ran.append(module)
        library = report["library"] | {"module": module}
        path.write_text(json.dumps(report | {"library": library, "environment": found}))

    monkeypatch.setattr(gpu, "run_for_report", run)
    folders = [f"--runs={tmp_path / 'runs'}", f"--output={tmp_path / 'out'}"]
    with pytest.raises(SystemExit, match="found no GPU"):
        gpu.main(["torch", *folders])
    found["gpu"] = "Stand-in"
    gpu.main(["torch", *folders])
    assert not (tmp_path / "out").exists()
    gpu.main(folders)
    assert ran == ["torch", "torch", *(step for step in gpu.STEPS if step != "torch")]
    assert "gpu Stand-in" in (tmp_path / "out/README.md").read_text()
    assert {path.stem for path in (tmp_path / "out/baselines").iterdir()} == set(gpu.STEPS)
