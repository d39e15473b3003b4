"""A gross error for ordinary values fails a `must`, on every plan, and a baseline tells two of them apart."""

from dataclasses import replace

import numpy as np
import pytest

from array_api_tests.engine.check import built_in_checks, jobs
from array_api_tests.engine.context import Context
from array_api_tests.engine.running import run_job
from array_api_tests.inputs import magnitudes
from array_api_tests.results.kinds import meets, overlaps
from array_api_tests.target.library import Target
from array_api_tests.target.loading import load_namespace
from faults.catalogue import Plant
from faults.mutants.bands import drawn_bands
from faults.mutants.triggered import arrays_in
from faults.reference import planted
from faults.scoring import REFERENCE, SPEC, is_caught, results_of

from ..harness import command, reproduces, suite
from ..libraries.banded import TRANSFORMS

BANDED = "tests.libraries.banded"


def test_gross_errors_for_ordinary_values_fail_a_must(tmp_path):
    apis = ["log", "cos", "sqrt", "multiply", *(f"fft.{name}" for name in TRANSFORMS)]
    chosen = f"--array-api-function={','.join(apis)}", "--array-api-topic=values"
    done = suite(f"{BANDED}:wrong_in_many_bands", *chosen, report=tmp_path / "report.json")
    assert done.code == 1
    for api in apis:
        result = done.results[f"{api}/values"]
        assert (result["level"], result["outcome"]) == ("must", "failed"), api
        assert all(reproduces(failure["repro"]) for failure in result["failures"]), api
    assert done.results["log/values"]["failures"][0]["when"] == {"element": ["1e6 to inf"]}
    assert done.results["fft.fft/values"]["failures"][0]["when"] == {"magnitude": ["1e3 to 1e8", "mixed"]}


def test_a_baseline_tells_apart_errors_that_need_different_values(tmp_path):
    report, baseline = tmp_path / "report.json", tmp_path / "baseline.toml"
    chosen = "--array-api-function=round,sum,atan", "--array-api-topic=values"
    assert suite(f"{BANDED}:wrong_for_some_values", *chosen, report=report).code == 1
    assert command("baseline", report, "-o", baseline).code == 0
    chosen += (f"--array-api-baseline={baseline}",)
    assert suite(f"{BANDED}:wrong_for_some_values", *chosen).code == 0
    worse = suite(f"{BANDED}:wrong_for_other_values_too", *chosen, report=report)
    assert worse.code == 1
    new = {name for name in worse.failed if not worse.results[name]["expected"]}
    assert new == {"atan/values", "round/values", "sum/values"}


@pytest.mark.parametrize("cost", ["cheap", "compiles"])
def test_a_sample_of_band_faults_is_caught(cost):
    apis = ["__imul__", "argmin", "atan2", "cumulative_prod", "fft.irfft", "linalg.inv", "tanh", "vecdot"]
    assert [str(band) for band in drawn_bands(SPEC, 24, 0, apis) if not is_caught(band, cost)] == []


def binades_met(api, cost):
    """For each operand, dtype and part: the signs and exponents that the API is given."""
    met = {}

    def noting(real, *args, **options):
        for number, x in enumerate(arrays_in(args)):
            for part in ["real", "imag"][: 1 + (x.dtype.kind == "c")] if x.size < 2000 else ():
                values = getattr(x, part).astype("float64").ravel()
                pairs = zip(np.sign(values).tolist(), np.frexp(values)[1].tolist(), strict=True)
                met.setdefault((number, x.dtype.name, part), set()).update(pairs)
        return real(*args, **options)

    with planted(Plant(api, noting)):
        target = Target(load_namespace(REFERENCE))
        target.adapter = replace(target.adapter, cost=cost)
        for job in jobs(SPEC, built_in_checks(), [api]):
            run_job(job, Context(SPEC, target, target.default_device))
    return met


@pytest.mark.parametrize(
    "api",
    [
        "abs",
        "divide",
        "clip",
        "mean",
        "max",
        "sort",
        "isin",
        "matmul",
        "fft.fft",
        "linalg.det",
        "linalg.cholesky",
    ],
)
def test_each_operand_meets_every_binade_on_the_smallest_plan(api):
    met = binades_met(api, "very slow")
    accepted = set(SPEC.dtypes(*SPEC.apis[api].facts["accepts"])) - {"bool"}
    assert {dtype for _, dtype, _ in met} >= accepted
    for (number, dtype, part), found in met.items():
        if dtype in accepted:
            is_whole = "int" in dtype
            exponents = range(1, min(np.iinfo(dtype).bits, 24)) if is_whole else range(-19, 24)
            due = {(sign, exponent) for sign in magnitudes.signs(dtype) for exponent in exponents}
            assert sorted(due - found) == [], (number, dtype, part)


@pytest.mark.parametrize(
    ("api", "formula", "outcome"),
    [
        ("sinh", lambda x: (np.exp(x) - np.exp(-x)) / 2, "failed"),  # it cancels, and the text has no excuse
        ("log1p", lambda x: np.log(1 + x), "passed"),  # the text only advises against it
        ("hypot", lambda a, b: np.sqrt(a * a + b * b), "passed"),  # it overflows
        ("sin", lambda x: np.sin(np.fmod(x, x.dtype.type(2 * np.pi))), "passed"),  # ill-conditioned
    ],
)
def test_a_result_with_no_correct_digit_needs_an_excuse(api, formula, outcome):
    def far_from_one(real, *operands):
        size = abs(operands[0])
        if size.dtype != np.result_type(*operands) or size.dtype.kind != "f":
            return real(*operands)
        return np.where((size < 2.0**-11) | (size > 2.0**21), formula(*operands), real(*operands))

    with planted(Plant(api, far_from_one)):
        results = results_of([api], clause="values")
    assert results[f"{api}/values"].outcome == outcome
    assert results[f"{api}/accuracy"].outcome == "failed"


def test_the_last_number_before_the_edge_of_a_domain_is_ill_conditioned():
    def rounding_its_operand(real, x):
        return real(np.where(abs(x - 1) < 2.0**-52, x.dtype.type(1), x))

    with planted(Plant("acos", rounding_its_operand)):
        results = results_of(["acos"], clause="values")
    assert (results["acos/values"].outcome, results["acos/accuracy"].outcome) == ("passed", "failed")


def test_ranges_of_values_are_compared_by_what_they_hold():
    bands = magnitudes.bands_of(np.array([-3e-9, -0.0, 20, 300, 5e5, 1e30, np.inf, np.nan]))
    names = magnitudes.names_of(bands.tolist())
    assert names == ["-1e-7 to 0", "1e1 to 1e3", "1e5 to 1e6", "1e8 to inf", "0", "inf", "nan"]
    assert meets({"element": ["1e2 to 1e3", "nan"]}, {"element": names})
    assert not meets({"element": ["1e2 to 1e4"]}, {"element": names})
    assert overlaps({"element": ["1e2 to 1e4"]}, {"element": names})
    assert not overlaps({"element": ["-1e3 to -1e2"]}, {"element": names})
