"""What a finding says of when its fault shows, and which failures it takes in."""

import subprocess
import sys

import pytest

from array_api_tests.results.causes import causes_of
from array_api_tests.results.conditions import Condition
from array_api_tests.results.report import read_report

from ..made_reports import failed, failure
from ..running import run


def causes_in(tmp_path, module, functions):
    report = tmp_path / "kept.json"
    options = f"--array-api-module={module}", "--array-api-version=2025.12", f"--array-api-report={report}"
    run(
        tmp_path,
        "",
        *options,
        "--array-api-topic=values,dtype,shape,special-cases,signature",
        functions=functions,
    )
    found = read_report(report)
    return causes_of(found.results, found.spec_version)


def cause_with(causes, result_id):
    return next(cause for cause in causes if any(gap.result.id == result_id for gap in cause.gaps))


@pytest.fixture(scope="module")
def of_torch(tmp_path_factory):
    return causes_in(tmp_path_factory.mktemp("torch"), "torch", "iinfo,std,sort,nonzero,argsort,full")


def test_a_condition_with_no_words_names_a_call_that_passes(of_torch):
    assert (
        cause_with(of_torch, "iinfo/from-array").gap.condition().endswith("but not with `xp.iinfo(xp.int64)`")
    )
    contrast = cause_with(of_torch, "full/values").gap.example.contrast.strip("`")
    assert (
        subprocess.run([sys.executable, "-c", f"import torch as xp; {contrast}"], check=False).returncode == 0
    )


def test_a_keyword_that_the_passing_call_has_too_is_no_condition(tmp_path):
    condition = cause_with(causes_in(tmp_path, "numpy", "diff"), "diff/order-zero").gap.condition()
    assert condition == "as in the example, but not with `xp.diff(x, n=0)`"


@pytest.mark.parametrize(
    ("narrow", "shown"), [("std/nan", "std/values"), ("sort/unordered-values", "sort/dtype")]
)
def test_a_general_fault_is_not_found_again_at_an_edge(of_torch, narrow, shown):
    cause = cause_with(of_torch, narrow)
    assert (cause.gap.result.id, cause.edge) == (shown, False)


def test_a_narrow_fault_that_the_general_one_cannot_explain_stays_apart(of_torch):
    assert cause_with(of_torch, "std/no-degrees-of-freedom").gap.result.id == "std/no-degrees-of-freedom"


def test_one_array_for_a_tuple_is_one_fault(of_torch):
    failing = {gap.result.id for cause in of_torch for gap in cause.gaps if gap.result.function == "nonzero"}
    assert "nonzero/container" in failing
    assert not failing & {"nonzero/shape", "nonzero/dtype"}


def test_an_unstable_order_has_a_short_reproducer_that_fails(of_torch):
    repro = cause_with(of_torch, "argsort/stable").gap.example.repro
    assert repro.count("\n") < 15
    assert (
        b"AssertionError"
        in subprocess.run([sys.executable, "-c", repro], capture_output=True, check=False).stderr
    )


@pytest.mark.parametrize(
    ("when", "words"),
    [
        ({"size": ["4096 or more"]}, "seen only where the input has 4096 or more elements"),
        ({"size": ["5 or more"]}, "for some shapes, such as the example's"),
        (
            {"element": ["-inf to -1e8", "1e8 to inf"]},
            "seen only where an element of the input is at least 1e8 in magnitude",
        ),
        (
            {"element": ["-1e-7 to 1e-7"]},
            "seen only where an element of the input is below 1e-7 in magnitude",
        ),
        ({"element": ["-inf to -1e7", "-1e1 to -1e-1"]}, "for some values, such as the example's"),
        ({"rank": ["1 or more"], "layout": ["strided"]}, "when the input is strided"),
    ],
)
def test_a_bound_that_was_only_sampled_is_not_told_as_a_rule(when, words):
    assert Condition.of(failure("xp.f(x)", **when)).phrase == words


def test_two_gaps_that_could_follow_from_each_other_are_one_cause():
    short, long = failure("xp.sum(x)", "wrong shape"), failure("xp.sum(x, axis=0)", "wrong shape")
    short.call, long.call = "out = xp.sum(x)", "out = xp.sum(x, axis=0)"
    (cause,) = causes_of([failed("sum/empty", short), failed("sum/shape", long)], "2025.12")
    assert len(cause.gaps) == 2
