"""What a GPU needs of the suite, as far as that shows without one."""

import json
from types import SimpleNamespace

import pytest

from array_api_tests.target.adapters import jax as jax_adapter
from benchmarks import gpu, publish
from faults.reference import planted
from faults.scoring import REFERENCE, results_of

from ..harness import suite


def plant(api, function):
    return planted(SimpleNamespace(api=api, function=function, raw=True, replaces=False))


@pytest.mark.parametrize(("device_type", "outcome"), [(2, "passed"), (1, "failed")])
def test_only_a_library_with_no_host_device_may_refuse_host_memory_with_any_error(
    monkeypatch, device_type, outcome
):
    from array_api_tests.checks import test_dlpack

    def refuses(real, x, **kwargs):
        if type(x).__name__ == "Producer":
            raise TypeError("host memory cannot be imported")
        return real(x, **kwargs)

    read = test_dlpack.read_capsule
    monkeypatch.setattr(test_dlpack, "read_capsule", lambda c: read(c) | {"device": (device_type, 0)})
    with plant("from_dlpack", refuses):
        assert results_of(["from_dlpack"], clause="values")["from_dlpack/values"].outcome == outcome


def test_a_producer_that_refuses_to_copy_is_not_the_fault_of_the_consumer():
    def refuses(real, x, copy=None, **kwargs):
        if copy:
            raise BufferError("cannot copy")
        return real(x, copy=copy, **kwargs)

    with plant("from_dlpack", refuses):
        assert (
            results_of(["from_dlpack"], clause="forced-copy")["from_dlpack/forced-copy"].outcome == "failed"
        )
        with plant("__dlpack__", refuses):
            results = results_of(["from_dlpack", "__dlpack__"], clause="forced-copy")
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


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    path = tmp_path_factory.mktemp("sample") / "report.json"
    return suite(REFERENCE, "--array-api-function=pi", report=path).report


@pytest.fixture
def machine(sample, monkeypatch):
    """In place of the suite, each step copies a report that names `gpu`, unless it is one that `hangs`."""
    state = SimpleNamespace(gpu="A real one", is_mocked=False, hangs=None, steps=[])

    def command(module, shard, *options, report):
        index, count = map(int, shard.partition("=")[2].split("/"))
        state.steps.append((module, index, options))
        changes = {
            "library": sample["library"] | {"module": module},
            "environment": {"gpu": state.gpu} if state.gpu else {},
            "options": sample["options"]
            | {"shard": {"index": index, "count": count}, "mock_cuda": state.is_mocked},
        }
        if state.hangs == (module, index):
            return ["sleep", "60"]
        report.write_text(json.dumps(sample | changes))
        return ["true"]

    monkeypatch.setattr(gpu, "suite_command", command)
    return state


def test_steps_resume_after_the_time_limit_and_are_published_once_done(tmp_path, machine):
    options = [f"--runs={tmp_path}", f"--output={tmp_path / 'out'}", "--shards=2"]
    machine.hangs = "array_api_compat.cupy", 2
    assert gpu.main([*options, "--minutes=0.02"]) == gpu.OUT_OF_TIME
    assert not (tmp_path / "out").exists()
    machine.hangs = None
    assert gpu.main(options) == 0
    every = [(module, index) for module in gpu.LIBRARIES for index in (1, 2)]
    assert [step[:2] for step in machine.steps] == [*every[:2], *every[1:]]
    assert "--array-api-device=cuda:0" in next(step[2] for step in machine.steps if step[0] == "torch")
    kept = publish.unpacked(tmp_path / "out", tmp_path)
    assert json.loads(kept["cupy-gpu"].read_text())["environment"]["gpu"] == "A real one"
    assert {path.stem for path in (tmp_path / "out/baselines").iterdir()} == set(gpu.LIBRARIES)


@pytest.mark.parametrize(("name", "is_mocked"), [(None, False), ("Mock CUDA device", True)])
def test_a_run_without_a_gpu_is_not_published(tmp_path, machine, capsys, name, is_mocked):
    machine.gpu, machine.is_mocked = name, is_mocked
    assert gpu.main([f"--runs={tmp_path}", f"--output={tmp_path / 'out'}"]) == 1
    assert capsys.readouterr().out.count("found no GPU") == len(gpu.LIBRARIES)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "option", ["--output=reports/gpu", f"--runs={gpu.REPORTS / 'gpu'}", "--shards=0", "cuppy"]
)
def test_a_rehearsal_cannot_be_pointed_at_the_published_reports_and_bad_usage_runs_nothing(machine, option):
    with pytest.raises(SystemExit, match="2"):
        gpu.main([option, "--rehearse"])
    assert not machine.steps


def test_a_rehearsal_runs_real_shards_and_merges_them(tmp_path):
    options = [
        f"--runs={tmp_path}",
        "--shards=2",
        "--workers=0",
        "--rehearse=--array-api-function=sin,cos --array-api-profile=quick",
    ]
    assert gpu.main(["cupy", *options]) == 0
    merged = json.loads((tmp_path / "rehearsal/cupy.json").read_text())
    assert {"sin/values", "cos/values"} <= {
        each["id"] for each in merged["results"] if each["outcome"] == "passed"
    }
