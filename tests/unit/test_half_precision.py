"""Extra dtypes: planted faults are caught, sound functions pass, and nothing else changes."""

import warnings
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from array_api_tests.engine.check import built_in_checks, jobs
from array_api_tests.engine.context import Context
from array_api_tests.engine.crashes import Crashed
from array_api_tests.engine.extra import extra_checks
from array_api_tests.engine.running import run_job
from array_api_tests.errors import Death
from array_api_tests.inputs import dtypes as dt
from array_api_tests.inputs.data import rounded
from array_api_tests.results.baseline import Baseline, read_baseline
from array_api_tests.results.diff import FIXES, REGRESSIONS, differences, notes
from array_api_tests.results.losses import Coverage
from array_api_tests.results.model import Failure, Result, combine
from array_api_tests.results.report import Report
from array_api_tests.results.updating import Update
from array_api_tests.spaces.planner import PROFILES
from array_api_tests.spec import load_spec, releases
from array_api_tests.target.library import Target
from array_api_tests.target.loading import load_namespace
from faults.reference import Array
from faults.scoring import REFERENCE

from ..harness import python, reproduces, suite
from ..libraries.halves import HALVES, cast_once, in_single, is_half, with_halves

SPEC = load_spec(releases()[-1])
RIGHT, ACCURATE = "half-precision", "half-precision-accuracy"
BFLOAT16 = HALVES["bfloat16"]


def half_results(api, only="", **options):
    """By clause: the results in the extra dtypes of the checks with `only` in their name."""
    with warnings.catch_warnings(action="ignore"):
        target = Target(load_namespace(REFERENCE))
    context = Context(
        SPEC, target, target.default_device, PROFILES["quick"], extra_dtypes=tuple(HALVES), **options
    )
    chosen = [job for job in jobs(SPEC, extra_checks(SPEC, built_in_checks()), [api]) if only in job.name]
    found = combine(result for job in chosen for result in run_job(job, context).results)
    # The reference library has no derivatives.
    return {result.id.partition("/")[2]: result for result in found if result.topic != "autodiff"}


def only_in_half(fault):
    return lambda real, *args, **kwargs: (
        fault(real, *args, **kwargs) if is_half(args[0]) else in_single(real, *args, **kwargs)
    )


def stalling_sum(real, x, axis=None, **options):
    if axis == 0 and x.ndim == 2 and len(x) and not options:
        return np.add.accumulate(x)[-1]
    return in_single(real, x, axis=axis, **options)


def mean_of_a_rounded_sum(real, x, **options):
    total = in_single(np.sum, x, **options)
    return (total.astype("float32") * np.float32(total.size / max(x.size, 1))).astype(x.dtype)


def norm_of_rounded_squares(real, x, **options):
    return in_single(real, x if "ord" in options else np.sqrt(x * x), **options)


def variance_of_rounded_squares(real, x, axis=None, **options):
    if options:
        return in_single(real, x, axis=axis, **options)
    deviations = x - in_single(np.mean, x, axis=axis, keepdims=True)
    return in_single(np.mean, deviations * deviations, axis=axis)


def product_in_rounded_blocks(real, a, b):
    parts = [in_single(real, a[..., i : i + 8], b[i : i + 8]) for i in range(0, len(b), 8)]
    return np.add.accumulate(np.array(parts))[-1]


def cast_through_single(real, x, dtype, **options):
    return real(x.astype("float32") if dtype in HALVES.values() else x, dtype, **options)


def cast_by_truncation(real, x, dtype, **options):
    if dtype == BFLOAT16 and x.dtype == "float32":
        x = np.asarray(x.view("uint32") & np.uint32(0xFFFF0000)).view("float32")
    return cast_once(real, x, dtype, **options)


def flip_through_float16(real, x, **options):
    return real(x.astype("float16"), **options).astype(x.dtype)


def maximum_by_bits(real, a, b):
    if is_half(b) and a.dtype == b.dtype:
        return np.where(a.view("int16") > b.view("int16"), a, b)
    return in_single(real, a, b)


def plus_zero(real, x, **options):
    return np.asarray(real(x, **options) + x.dtype.type(0))


# The API, the check, the clause that has to fail, and the fault.
FAULTS = {
    "a sum that stalls": ("sum", "accumulation", RIGHT, only_in_half(stalling_sum)),
    "a running sum that stalls": (
        "cumulative_sum", "accumulation", RIGHT, only_in_half(lambda real, x, **k: real(x, **k)),
    ),
    "a mean that overflows": ("mean", "accumulation", RIGHT, only_in_half(mean_of_a_rounded_sum)),
    "a variance that overflows": ("var", "accumulation", RIGHT, only_in_half(variance_of_rounded_squares)),
    "a norm that overflows": (
        "linalg.vector_norm", "accumulation", RIGHT, only_in_half(norm_of_rounded_squares),
    ),
    "a product that stalls": ("matmul", "contraction", RIGHT, only_in_half(product_in_rounded_blocks)),
    "a cast that rounds twice": ("astype", "rounding", ACCURATE, cast_through_single),
    "a cast that truncates": ("astype", "rounding", ACCURATE, cast_by_truncation),
    "log1p of a rounded sum": (
        "log1p", "test_values", RIGHT, only_in_half(lambda real, x: in_single(np.log, x + x.dtype.type(1))),
    ),
    "exp of a rounded product": (
        "exp", "test_values", ACCURATE,
        only_in_half(lambda real, x: in_single(np.exp2, x * x.dtype.type(1.442695))),
    ),
    "a maximum that compares bits": ("maximum", "test_values", RIGHT, only_in_half(maximum_by_bits)),
    "a result in float32": ("sqrt", "test_values", RIGHT, only_in_half(lambda real, x: real(x.astype("f4")))),
    "no promotion": (
        "add", "test_promotion_in", RIGHT,
        only_in_half(lambda real, a, b: in_single(real, a, b).astype(a.dtype)),
    ),
    "a move through float16": ("flip", "", RIGHT, only_in_half(flip_through_float16)),
    "a move that loses the sign of zero": ("tril", "", RIGHT, only_in_half(plus_zero)),
}  # fmt: skip


@pytest.mark.parametrize("name", FAULTS)
def test_fault_is_caught_and_the_sound_function_passes(name):
    api, only, clause, fault = FAULTS[name]
    with with_halves(**{api: fault}):
        result = half_results(api, only)[clause]
        assert (result.outcome, result.level) == ("failed", "convention")
        scripts = [failure.repro for failure in result.failures[:: 1 + len(result.failures) // 3]]
        assert all(map(reproduces, scripts))
    with with_halves():
        assert not any(map(reproduces, scripts))
        assert {each.outcome for each in half_results(api, only).values()} == {"passed"}


def sum_by_halves(real, x, axis=None):
    """In float32, but in another order than any loop's."""
    lanes = np.moveaxis(x, axis, (-2, -1) if isinstance(axis, tuple) else -1) if axis is not None else x
    lanes = lanes.astype("float32").reshape(*np.sum(np.zeros(x.shape), axis=axis).shape, -1)
    return np.asarray(lanes[..., 1::2][..., ::-1].sum(-1) + lanes[..., ::2].sum(-1)).astype(x.dtype)


def sum_one_by_one(real, x, axis=None):
    if isinstance(axis, tuple):
        return in_single(real, x, axis=axis)
    return np.asarray(x.astype("float32").cumsum(axis).take(-1, axis)).astype(x.dtype)


@pytest.mark.parametrize("freedom", [sum_by_halves, sum_one_by_one])
def test_any_order_of_work_in_single_precision_passes(freedom):
    with with_halves(sum=freedom):
        assert [each.outcome for each in half_results("sum", "accumulation").values()] == ["passed"] * 2


def without_keepdims(real, x, axis=None):
    return in_single(real, x, axis=axis)


@pytest.mark.parametrize(
    ("api", "fault"), [("max", without_keepdims), ("negative", lambda real, x: x.copy())]
)
def test_what_fails_in_float32_is_not_reported_again(api, fault):
    with with_halves(**{api: fault}):
        assert half_results(api)[RIGHT].outcome == "passed"
    with with_halves(**{api: only_in_half(fault)}):
        assert half_results(api)[RIGHT].outcome == "failed"


@pytest.mark.parametrize(
    ("error", "outcome"),
    [(RuntimeError("\"tanh\" not implemented for 'Half'"), "skipped"), (IndexError("lane 3"), "failed")],
)
def test_only_a_plain_refusal_is_a_skip(error, outcome):
    def refuse(real, x):
        if x.size:
            raise error
        return x.copy()

    with with_halves(tanh=only_in_half(refuse)):
        result = half_results("tanh")[RIGHT]
    assert result.outcome == outcome
    assert str(error) in (result.reason or result.failures[0].message)


@pytest.mark.parametrize(
    ("dtypes", "outcome"), [(["float16"], "crashed"), (["float16", "float32"], "passed")]
)
def test_only_a_crash_of_its_own_is_reported(dtypes, outcome):
    def before_call(step):
        if any(x.dtype in dtypes and x.data.ndim == 3 for x in step.program.inputs.values()):
            raise Crashed(step, Death("crash", "the process died: aborted"))

    with with_halves():
        assert half_results("flip", before_call=before_call)[RIGHT].outcome == outcome


def test_bfloat16_that_cannot_be_exported_is_read_through_float32(monkeypatch):
    def export(self, *args, **kwargs):
        if self._data.dtype == BFLOAT16:
            raise TypeError("no such type in NumPy")
        return self._data

    monkeypatch.setattr(Array, "__array__", export)
    with with_halves(flip=only_in_half(flip_through_float16)):
        (script, *_) = [failure.repro for failure in half_results("flip")[RIGHT].failures]
        assert "import ml_dtypes" in script and "xp.float32" in script and reproduces(script)
    with with_halves():
        assert not reproduces(script)


@pytest.mark.parametrize("dtype", HALVES)
def test_the_oracle_rounds_once(dtype):
    held = np.arange(0, int(np.array(np.inf, dtype).view("uint16")), 7, dtype="uint16")
    below, above = (bits.view(dtype).astype("float64") for bits in (held[:-1], held[:-1] + 1))
    ties = (below + above) / 2
    assert (rounded(ties * (1 + 2.0**-50), dtype) == above).all()
    assert (rounded(-ties * (1 - 2.0**-50), dtype) == -below).all()
    assert (rounded(ties, dtype).view("uint16") % 2 == 0).all()
    limit = float(Fraction(dt.largest(dtype)) + Fraction(2) ** (dt.max_exponent(dtype) - dt.precision(dtype)))
    with np.errstate(over="ignore"):
        ends = rounded(np.array([limit * (1 - 2.0**-50), limit, 1e300]), dtype)
    assert ends.tolist() == [dt.largest(dtype), np.inf, np.inf]


def test_numpy_stalls_and_no_other_result_changes(tmp_path):
    chosen = (
        "--array-api-function=sum,flip",
        "--array-api-version=2025.12",
        "-k",
        "flip or accumulation or test_nan_propagates",
    )
    plain = suite("numpy", *chosen, report=tmp_path / "plain.json")
    extra = suite(
        "numpy", *chosen, "--array-api-extra-dtypes=float16,bfloat16", report=tmp_path / "extra.json"
    )
    added = {name: result for name, result in extra.results.items() if name not in plain.results}
    assert {name: extra.results[name] for name in plain.results} == plain.results
    assert {name: (result["outcome"], result["level"]) for name, result in added.items()} == {
        "flip/half-precision-cotangent": ("skipped", "convention"),
        "flip/half-precision-tangent": ("skipped", "convention"),
        f"flip/{RIGHT}": ("passed", "convention"),
        f"sum/{RIGHT}": ("failed", "convention"),
        f"sum/{ACCURATE}": ("failed", "convention"),
    }
    assert extra.output.count("bfloat16") == 1 and "The library has no bfloat16" in extra.output
    assert extra.report["options"]["absent_dtypes"] == ["bfloat16"]
    (stall,) = [
        f for f in added[f"sum/{RIGHT}"]["failures"] if "[2048.0, 2048.0], not [4096.0" in f["message"]
    ]
    assert "AssertionError" in python("-c", stall["repro"]).output


def made_report(asked, failing=(), has=tuple(HALVES), outcome="passed"):
    def result(clause, level, outcome, failures=()):
        return Result(
            f"sum/{clause}", "sum", "statistics", "values", level, "", "", outcome, failures=[*failures]
        )

    tested = [dtype for dtype in asked if dtype in has]
    failures = [Failure([dtype], "got: 2048", "", kind="wrong value") for dtype in failing if dtype in tested]
    results = [result("values", "must", "passed")]
    results += [result(RIGHT, "convention", "failed" if failures else outcome, failures)] * bool(tested)
    options = {"profile": "default", "extra_dtypes": list(asked), "dtypes": ["float32", *tested]}
    return Report(SPEC.version, 0, {"module": "m", "version": "1"}, options=options, results=results)


def updated(path, report):
    old = read_baseline(path) if path.exists() else Baseline()
    path.write_text(Update(old, [report], prune=True).text())
    return read_baseline(path)


def test_a_baseline_keeps_what_a_run_was_not_asked_for(tmp_path):
    path, both = tmp_path / "baseline.toml", tuple(HALVES)
    first = updated(path, made_report(both, failing=both))
    for report in (made_report(()), made_report(["float16"], failing=both)):
        later = updated(path, report)
        assert later.entries == first.entries
        assert [replace(each, dtypes=sorted(each.dtypes)) for each in later.tested] == [
            replace(each, dtypes=sorted(each.dtypes)) for each in first.tested
        ]
    assert [entry.dtypes for entry in updated(path, made_report(["float16"])).entries] == [["bfloat16"]]


@pytest.mark.parametrize(
    ("report", "inputs", "ids"),
    [
        (made_report(()), [], set()),
        (made_report(["float16"], outcome="skipped"), [], set()),
        (made_report(HALVES, has=["float16"]), ["dtype bfloat16"], set()),
        (made_report(HALVES, outcome="skipped"), [], {f"sum/{RIGHT}"}),
    ],
)
def test_only_what_was_asked_for_can_be_lost(tmp_path, report, inputs, ids):
    coverage = Coverage(updated(tmp_path / "baseline.toml", made_report(HALVES)).tested, report)
    assert (coverage.lost_inputs(), coverage.lost_ids(report.results, ())) == (inputs, ids)


def test_asking_for_another_dtype_is_no_regression():
    one, both = (made_report(asked, failing=["bfloat16"]) for asked in (["float16"], HALVES))
    assert not differences(one, both)[REGRESSIONS] and not differences(both, one)[FIXES]
    assert differences(made_report(HALVES), both)[REGRESSIONS]
    assert "extra dtypes differs" in [*notes(one, both)][-1]
