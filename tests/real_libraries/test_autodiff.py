"""The checks of derivatives fail on broken libraries and on real bugs, and pass what is only different."""

from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pytest

from array_api_tests.engine.check import built_in_checks, jobs
from array_api_tests.engine.context import Context
from array_api_tests.engine.dry_run import in_compiled_mode
from array_api_tests.engine.extra import extra_checks
from array_api_tests.engine.running import run_job
from array_api_tests.oracle.differences import jacobian
from array_api_tests.programs.differentiable import forms
from array_api_tests.results.model import combine
from array_api_tests.spaces.planner import PROFILES
from array_api_tests.spec import load_spec
from array_api_tests.target.adapters import autograd
from array_api_tests.target.adapters.base import Autodiff
from array_api_tests.target.graphs import working_compiler
from array_api_tests.target.library import Target
from array_api_tests.target.loading import load_namespace

from ..harness import reproduces, suite
from ..libraries.broken_gradients import PLANTED

BROKEN, SPEC = "tests.libraries.broken_gradients", load_spec("2025.12")


def judged(module, apis, profile="default", only="", extra=(), compiled=False):
    target = Target(load_namespace(module))
    context = Context(SPEC, target, target.default_device, profile=PROFILES[profile], extra_dtypes=extra)
    checks = extra_checks(SPEC, built_in_checks()) if extra else built_in_checks()
    chosen = [job for job in jobs(SPEC, checks, apis) if job.declared[0].topic == "autodiff"]
    if compiled:
        compiler = working_compiler(target, target.default_device)
        context = in_compiled_mode(
            context, [*{job.check.name: job.check for job in chosen}.values()], compiler
        )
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
        ("nan at a zero", "cotangent-value", {"values": ["small", "one zero", "two zeros", "all zeros"]}),
        ("two zeros", "cotangent-value", {"values": ["two zeros"]}),
        ("vanishing", "cotangent-value", {"values": ["all zeros"]}),
        # The fault of the tangent is PyTorch's own.
        (
            "power of zero",
            "cotangent-value tangent-value",
            {"operands": ["array and int"], "values": ["zeros"]},
        ),
        ("singular", "cotangent-value", {"values": ["singular", "zero column"]}),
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
    # That of det is zero at a singular matrix.
    wrong = ("pow", "__pow__", "__rpow__", "linalg.det")
    assert at_moderate_values == {f"{name}/tangent-value" for name in wrong}


def test_a_derivative_that_vanishes_is_judged_at_a_low_rank(monkeypatch):
    monkeypatch.setenv("GRADIENT_FAULT", "rank one")
    failures = judged(BROKEN, ["linalg.det"], only="cotangent_values")["linalg.det/cotangent-value"].failures
    assert any("nan" in failure.message and "rank one" in failure.when["values"] for failure in failures)


@pytest.mark.parametrize(("fault", "dtype"), [("square on the way", "float16"), ("one binade", "bfloat16")])
def test_a_fault_of_half_precision_alone_is_found_in_one_element(monkeypatch, fault, dtype):
    monkeypatch.setenv("GRADIENT_FAULT", fault)
    api = PLANTED[fault][0]
    result = judged(BROKEN, [api], only="cotangent", extra=(dtype,))[f"{api}/half-precision-cotangent"]
    assert [(each.dtypes, each.when) for each in result.failures] == [([dtype], {"values": ["every binade"]})]
    assert "shape (1,)" in result.failures[0].message
    assert_only_the_fault_reproduces(result, monkeypatch)


def test_a_fault_that_float32_has_too_is_not_reported_again(monkeypatch):
    monkeypatch.setenv("GRADIENT_FAULT", "seed ignored")
    (result,) = judged(BROKEN, ["flip"], only="cotangent", extra=("float16",)).values()
    assert result.outcome == "blocked" and "in float32" in result.reason


def test_sound_derivatives_pass_in_half_precision():
    apis = ["exp", "logaddexp", "pow", "remainder", "prod", "std", "matmul", "astype"]
    results = judged("array_api_compat.torch", apis, only="cotangent", extra=("float16", "bfloat16"))
    assert [result.outcome for result in results.values()] == ["passed"] * len(apis)


def test_pytorch_overflows_in_the_gradient_of_atan2_in_float16(tmp_path):
    chosen = ["--array-api-function=atan2", "--array-api-topic=autodiff", "--array-api-extra-dtypes=float16"]
    done = suite("array_api_compat.torch", *chosen, report=tmp_path / "report.json")
    (failure,) = done.results["atan2/half-precision-cotangent"]["failures"]
    assert [*failure["values"].values()].count("[0.0019531]") == 2 and "inf, not" in failure["message"]
    assert reproduces(failure["repro"])


@pytest.mark.parametrize(
    ("clause", "spoil"), [("cotangent-value", lambda d: d * 1.01), ("cotangent-dtype", lambda d: d + 0j)]
)
def test_a_cotangent_that_is_wrong_only_under_jit(monkeypatch, clause, spoil):
    import jax

    def vjp(f, *inputs, sound=jax.vjp):
        y, pull_back = sound(f, *inputs)
        is_traced = isinstance(y, jax.core.Tracer)
        return y, lambda seed: tuple(spoil(each) if is_traced else each for each in pull_back(seed))

    monkeypatch.setattr(jax, "vjp", vjp)
    results = judged("jax.numpy", ["sin"], "quick", compiled=True)
    assert failed(results) == {f"sin/{clause}"} and results["sin/tangent-value"].outcome == "skipped"
    failure = results[f"sin/{clause}"].failures[0]
    assert failure.when == {"mode": ["compiled"]} and reproduces(failure.repro)
    monkeypatch.undo()
    assert not reproduces(failure.repro)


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


def test_a_slope_that_vanishes_is_known_but_one_at_a_cone_is_not():
    assert slopes("prod", [0, 2, 0]) == 0 and slopes("linalg.det", np.ones((3, 3))) == 0
    assert np.isnan(slopes("std", [0, 0, 0])) and np.isnan(slopes("linalg.vector_norm", [0, 0, 0]))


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
