"""A function that crashes or hangs costs only its own checks, and a known crash is still a crash."""

import pytest

from ..harness import ROOT, python, suite
from ..running import tool
from .test_processes import lines, unruly, verdicts

BASELINE = "--array-api-baseline=known.toml"
# Each has sequences or scripts that call flip, roll or concat.
BYSTANDERS = "max,sort,squeeze"


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    return unruly(tmp_path_factory.mktemp("sound"), "sound", BYSTANDERS, isolated=False)


def test_a_function_that_always_hangs_is_waited_for_three_times_by_all_workers(tmp_path, sound):
    done = unruly(tmp_path, "roll_hangs", f"roll,{BYSTANDERS}", "--array-api-timeout=2", "-n2")
    assert len(lines(tmp_path / "deaths")) == 3
    assert verdicts(done, "roll") == verdicts(sound)
    assert [failure["kind"] for failure in done.results["roll/values"]["failures"]] == ["hang"]
    assert done.results["roll/present"]["outcome"] == "passed"


@pytest.mark.parametrize(
    "library", ["flip_crashes_in_float64", "roll_crashes_on_negative_axes", "concat_crashes"]
)
def test_other_apis_meet_a_crash_once(tmp_path, sound, library):
    done = unruly(tmp_path, library, BYSTANDERS)
    assert len(lines(tmp_path / "deaths")) == 1
    assert verdicts(done) == verdicts(sound)


def test_a_crash_in_making_a_layout_leaves_only_the_layout_out(tmp_path):
    done = unruly(tmp_path, "broadcast_to_crashes", "squeeze", "--array-api-topic=values")
    assert (done.code, done.results["squeeze/values"]["outcome"]) == (0, "passed"), done.output
    assert done.report["options"]["layouts"]["broadcast"] == "cannot be made"


def test_a_function_that_always_crashes_has_the_same_results_under_its_baseline(tmp_path):
    first = unruly(tmp_path, "flip_crashes", "flip,max")
    assert len(lines(tmp_path / "deaths")) == 6
    [failure] = first.results["flip/values"]["failures"]
    assert python("-c", failure["repro"], cwd=tmp_path).code < 0
    tool(tmp_path, "baseline", "report.json", "-o", "known.toml")
    again = unruly(tmp_path, "flip_crashes", "flip,max", BASELINE, isolated=False)
    assert (again.code, again.failed) == (0, first.failed), again.output
    assert verdicts(again, "flip") == verdicts(first, "flip")


def test_the_entry_for_a_crash_turns_off_only_that_and_keeps_it_a_crash(tmp_path):
    first = unruly(tmp_path, "negative_crashes_on_one_value", "negative", report="first.json")
    tool(tmp_path, "baseline", "first.json", "-o", "known.toml")
    again = unruly(tmp_path, "negative_crashes_on_one_value", "negative", BASELINE, isolated=False)
    assert (again.code, verdicts(again)) == (0, verdicts(first)), again.output
    result = again.results["negative/values"]
    assert (result["outcome"], result["expected"], result["partial"]) == ("crashed", True, True)
    assert [f["when"] for f in result["failures"]] == [
        f["when"] for f in first.results["negative/values"]["failures"]
    ]
    assert "negative/" not in tool(tmp_path, "diff", "first.json", "report.json").output

    worse = unruly(tmp_path, "negative_crashes_and_reuses_a_buffer", "negative", BASELINE, isolated=False)
    assert worse.code == 1
    assert worse.results["negative/result-lasts"]["outcome"] == "failed"


def test_several_crashes_of_one_check_do_not_turn_it_off(tmp_path):
    first = unruly(tmp_path, "negative_crashes_in_three_ways", "negative")
    conditions = [failure["when"] for failure in first.results["negative/values"]["failures"]]
    assert sorted(when["dtype"] for when in conditions) == [["complex64"], ["float32"], ["int8"]]
    tool(tmp_path, "baseline", "report.json", "-o", "known.toml")
    assert unruly(tmp_path, "negative_crashes_in_three_ways", "negative", BASELINE).code == 0
    assert unruly(tmp_path, "negative_crashes_in_three_ways_and_is_wrong", "negative", BASELINE).code == 1


def test_the_abort_of_torch_is_still_a_crash_under_its_published_baseline(tmp_path):
    pytest.importorskip("array_api_compat.torch")
    baseline = f"--array-api-baseline={ROOT / 'reports/baselines/array_api_compat.torch.toml'}"
    options = ("--array-api-function=from_dlpack", "-k", "capsule", baseline)
    done = suite("array_api_compat.torch", *options, report=tmp_path / "report.json")
    result = done.results["from_dlpack/any-capsule"]
    assert (result["outcome"], result["expected"]) == ("crashed", True)
    assert "0 of 1    conform in full" in done.output
    assert python("-c", result["failures"][0]["repro"]).code < 0
    assert "crashes the process" in tool(tmp_path, "findings", "report.json").output


@pytest.mark.parametrize(("crashing", "outcome"), [("concat/empty", "failed"), ("concat/values", "passed")])
def test_an_entry_stays_when_a_known_crash_may_hide_its_failure(tmp_path, crashing, outcome):
    library, path = "flip_gives_what_concat_refuses", tmp_path / "known.toml"
    unruly(tmp_path, library, "flip")
    tool(tmp_path, "baseline", "report.json", "-o", "known.toml")
    crash = f'[[known]]\nid = "{crashing}"\nkind = "crash"\noutcome = "crashed"\nrun = false\n\n'
    path.write_text(path.read_text().replace("[[tested]]", f"{crash}[[tested]]", 1))
    again = unruly(tmp_path, library, "flip", BASELINE)
    assert (again.code, again.results["flip/result-usable"]["outcome"]) == (0, outcome), again.output
    tool(tmp_path, "baseline", "report.json", "-o", "known.toml")
    assert "flip/result-usable" in path.read_text()
