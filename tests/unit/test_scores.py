"""The counts of APIs."""

from dataclasses import replace

from array_api_tests.results.report import Report
from array_api_tests.results.scores import ApiScore, WrapperScore

from ..made_reports import result


def present(api, outcome="passed"):
    return replace(result(f"{api}/present", outcome), topic="signature")


def test_an_api_of_which_only_the_name_was_seen_does_not_conform():
    results = [
        *(present("sin"), result("sin/values")),
        *(present("finfo"), result("finfo/values", "skipped")),
        *(present("iinfo", "failed"), result("iinfo/values", "skipped")),
        *(present("fft.fft", "skipped"), result("fft.fft/values", "skipped")),
    ]
    assert ApiScore.of(results) == ApiScore(ordinary=1, full=1, total=2, untested=1)


def test_a_wrapper_has_the_members_of_the_wrapped_array_counted_apart():
    results = [result("add/values"), result("__add__/values", "failed"), result("mT/values")]
    report = Report("2025.12", 0, {"module": "m", "version": "1"}, results=results)
    assert WrapperScore.of(report) is None
    report.library["wraps"] = "torch 2"
    assert WrapperScore.of(report) == WrapperScore(own=ApiScore(1, 1, 1), wrapped=ApiScore(1, 1, 2))
