"""The checks of derivatives fail on broken libraries and on real bugs, and pass what is only different."""

from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pytest

from array_api_tests.engine.check import built_in_checks, jobs
from array_api_tests.engine.context import Context
from array_api_tests.engine.running import run_job
from array_api_tests.oracle.differences import jacobian
from array_api_tests.programs.differentiable import forms
from array_api_tests.results.model import combine
from array_api_tests.spaces.planner import PROFILES
from array_api_tests.spec import load_spec
from array_api_tests.target.adapters import autograd
from array_api_tests.target.adapters.base import Autodiff
from array_api_tests.target.library import Target
from array_api_tests.target.loading import load_namespace

from ..harness import reproduces, suite
from ..libraries.broken_gradients import PLANTED

BROKEN, SPEC = "tests.libraries.broken_gradients", load_spec("2025.12")


def judged(module, apis, profile="default", only=""):
    target = Target(load_namespace(module))
    context = Context(SPEC, target, target.default_device, profile=PROFILES[profile])
    chosen = [job for job in jobs(SPEC, built_in_checks(), apis) if job.declared[0].topic == "autodiff"]
    done = [run_job(job, context) for job in chosen if only in job.check.name]
    return {result.id: result for result in combine(each for job in done for each in job.results)}


def failed(results):
    return {name for name, result in results.items() if result.is_failure}


def assert_only_the_fault_reproduces(result, monkeypatch):
    assert reproduces(result.failures[0].repro)
    monkeypatch.delenv("GRADIENT_FAULT")
    assert not reproduces(result.failures[0].repro)


@pytest.mark.parametrize(
    ("fault", "check", "failing"),
    [
        ("detaches", "no_op", "astype/gradient-flows"),
        ("tangent-not-cast", "cast", "astype/tangent-dtype"),
        ("only-after-arithmetic", "chains", "astype/chain-dtypes"),
    ],
)
def test_broken_derivatives_of_astype(monkeypatch, fault, check, failing):
    monkeypatch.setenv("GRADIENT_FAULT", fault)
    assert_only_the_fault_reproduces(judged(BROKEN, ["astype"], only=check)[failing], monkeypatch)


@pytest.mark.parametrize(
    ("fault", "clauses", "when"),
    [
        ("a thousandth off", "cotangent-value tangent-value", {}),
        ("single precision", "cotangent-value tangent-value", {}),
        ("lost when huge", "cotangent-value tangent-value", {"values": ["huge"]}),
        ("lost when tiny", "cotangent-value tangent-value", {"values": ["tiny"]}),
        ("no conjugate", "cotangent-value", {}),
        ("forward only", "tangent-value", {}),
        ("nan at a zero", "cotangent-value", {"values": ["small"]}),
        ("not transposed", "cotangent-value", {}),
        ("hermitian input", "cotangent-value", {}),
        ("phase", "cotangent-value", {}),
        ("norm forgotten", "cotangent-value", {"operands": ["norm=ortho"]}),
        ("seed ignored", "cotangent-value", {}),
    ],
)
def test_a_fault_in_the_value_alone_fails_its_own_mode(monkeypatch, fault, clauses, when):
    monkeypatch.setenv("GRADIENT_FAULT", fault)
    api = PLANTED[fault][0]
    results = judged(BROKEN, [api], only="values")
    # PyTorch's own prod has faults of dtype.
    assert {name for name in failed(results) if "-value" in name} == {f"{api}/{c}" for c in clauses.split()}
    result = results[f"{api}/{clauses.split()[0]}"]
    assert when.items() <= result.failures[0].when.items()
    assert (result.failures[0].kind == "modes disagree") == (fault == "phase")
    assert_only_the_fault_reproduces(result, monkeypatch)


@pytest.mark.parametrize(
    ("fault", "dtype", "value"),
    [
        ("raises", "failed", "blocked"),
        ("declines", "skipped", "skipped"),
        ("wrong result", "passed", "skipped"),
        ("raising call", "skipped", "skipped"),
        *((each, "passed", "passed") for each in PLANTED if each.startswith("other")),
    ],
)
def test_what_is_no_wrong_value_is_told_apart(monkeypatch, fault, dtype, value):
    monkeypatch.setenv("GRADIENT_FAULT", fault)
    api = PLANTED[fault][0]
    results = judged(BROKEN, [api], only="cotangent")
    assert [results[f"{api}/cotangent-{what}"].outcome for what in ("dtype", "value")] == [dtype, value]


def test_the_oracle_agrees_with_pytorch_on_every_api():
    results = judged("array_api_compat.torch", None, "quick", "tangent_values")
    values = {name: result for name, result in results.items() if name.endswith("-value")}
    unjudged = {name.partition("/")[0] for name, r in values.items() if r.outcome in ("skipped", "blocked")}
    assert len(values) > 270
    assert unjudged == {"nextafter", "floor_divide", "__floordiv__", "__rfloordiv__"}
    at_moderate_values = {
        name
        for name, result in values.items()
        for failure in result.failures
        if not set(failure.when.get("values", ["moderate"])) <= {"large", "huge", "tiny"}
    }
    # For a real base and a complex exponent, PyTorch drops the imaginary part of the tangent.
    assert at_moderate_values == {f"{name}/tangent-value" for name in ("pow", "__pow__", "__rpow__")}


def slopes(name, *operands, dtype="float32"):
    api, inputs = SPEC.apis[name], [np.array(each, dtype) for each in operands]
    form = replace(forms(api, (dtype,), "int64")["arrays"], shapes=tuple(x.shape for x in inputs))
    return jacobian(api, form, inputs, dtype).tangent([np.ones(x.shape) for x in inputs])[0].real


def test_differences_reach_the_ends_of_the_range():
    assert slopes("asinh", [1e25, 0]) == pytest.approx([1e-25, 1], rel=1e-7, abs=0)
    assert slopes("cos", [1e-300], dtype="float64") == pytest.approx([-1e-300], rel=1e-15, abs=0)
    assert slopes("tanh", [300], dtype="float64") == pytest.approx([4 * np.exp(-600)], rel=1e-14, abs=0)


@pytest.mark.parametrize(
    ("name", "operands"),
    [
        ("abs", [[0]]),
        ("maximum", [[2], [2]]),
        ("floor", [[3, 3 - 2**-22, 1e25]]),
        ("floor_divide", [[2], [1e-18]]),
        ("sin", [[1e25]]),
        ("sqrt", [[0, -1]]),
        ("max", [[1, 3, 3]]),
        ("sort", [[2, 1, 2]]),
    ],
)
def test_nothing_is_judged_at_a_kink_a_step_or_a_tie(name, operands):
    assert np.isnan(slopes(name, *operands)).all()


def test_an_adapter_without_the_later_fields_keeps_its_verdicts(monkeypatch):
    modes = {mode: getattr(autograd, mode) for mode in ("vjp", "jvp")}
    monkeypatch.setattr(autograd, "AUTODIFF", [Autodiff("old", modes, None, None)])
    results = judged("autograd.numpy", ["broadcast_to"])
    assert results["broadcast_to/cotangent-dtype"].outcome == "passed"
    assert "Autodiff.conjugates" in results["broadcast_to/cotangent-value"].reason


def test_jax_loses_the_derivative_of_asinh(tmp_path):
    chosen = ["--array-api-function=asinh", "--array-api-topic=autodiff"]
    done = suite("jax.numpy", *chosen, report=tmp_path / "report.json", env={"JAX_ENABLE_X64": "0"})
    assert done.failed == {"asinh/cotangent-value", "asinh/tangent-value"}
    failure = next(f for f in done.results["asinh/cotangent-value"]["failures"] if f["dtypes"] == ["float32"])
    assert failure["when"] == {"values": ["huge"]} and "0.0, not" in failure["message"]
    assert reproduces(failure["repro"])


@pytest.mark.parametrize(
    ("module", "result", "kind", "operands"),
    [
        ("array_api_compat.torch", "sum/cotangent-dtype", "raises RuntimeError", "dtype=complex128"),
        ("autograd.numpy", "broadcast_to/cotangent-dtype", "raises AssertionError", "vector"),
        ("mlx.core", "fft.irfft/tangent-dtype", "wrong result", "n=5"),
    ],
)
def test_a_class_of_input_finds_a_broken_derivative(module, result, kind, operands):
    if not find_spec(module.partition(".")[0]):
        pytest.skip(f"{module} has no build for this platform")
    failure = judged(module, [result.partition("/")[0]], only="dtypes")[result].failures[0]
    assert failure.kind == kind and operands in failure.when["operands"]
    assert reproduces(failure.repro)


@pytest.mark.skipif(not find_spec("mlx"), reason="MLX has no build for this platform")
def test_mlx_has_derivatives_and_says_which_it_lacks():
    results = judged("mlx.core", ["square", "linalg.inv"])
    assert {r.outcome for name, r in results.items() if name.startswith("square")} == {"passed"}
    assert "Not implemented for Inverse" in results["linalg.inv/tangent-value"].reason
