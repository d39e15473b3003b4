"""A library that has got worse is red under its old baseline, and so is one whose answers vary."""

import json
import shutil

import pytest

from ..harness import ROOT, python, suite
from ..running import entries, tool, worsening

BASELINE = "--array-api-baseline=known.toml"
QUICK = "--array-api-profile=quick"
VALUES = "--array-api-topic=values"


def record(folder, library, functions, *args):
    done = worsening(folder, library, functions, *args)
    assert tool(folder, "baseline", "report.json", "-o", "known.toml").code == 0
    return done


def new_kinds(done, result_id):
    return {failure["kind"] for failure in done.results[result_id]["failures"] if not failure["expected"]}


def test_an_entry_excuses_only_its_condition_and_kind(tmp_path):
    record(tmp_path, "flip_refuses_negative_axes", "flip")
    [entry] = entries(tmp_path / "known.toml")
    assert entry["kind"] == "raises ValueError"
    assert all("negative" in name for name in entry["when"]["axis"])
    for library, option in (
        ("flip_refuses_negative_axes", "--array-api-seed=5"),
        ("flip_refuses_negative_axes", QUICK),
        ("flip_refuses_the_last_axis", "--array-api-seed=0"),
    ):
        assert worsening(tmp_path, library, "flip", BASELINE, option).code == 0, (library, option)
    other = worsening(tmp_path, "flip_refuses_with_another_error", "flip", BASELINE)
    assert (other.code, new_kinds(other, "flip/values")) == (1, {"raises IndexError"})
    wider = worsening(tmp_path, "flip_refuses_any_axis", "flip", BASELINE)
    assert wider.code == 1
    assert "axis=-" not in wider.output  # the reproducer shows what is new

    tool(tmp_path, "baseline", "report.json", "-o", "known.toml")
    [widened] = entries(tmp_path / "known.toml")
    assert set(entry["when"]["axis"]) < set(widened["when"]["axis"])


def test_other_draws_do_not_make_an_entry_excuse_another_kind_or_other_dtypes(tmp_path):
    options = ("roll", VALUES, "--max-examples=300")
    record(tmp_path, "roll_refuses_uint32", *options)
    path = tmp_path / "known.toml"
    path.write_text(path.read_text().replace("Hypothesis 6.", "Hypothesis 5."))
    assert worsening(tmp_path, "roll_refuses_uint32", *options, BASELINE, "--array-api-seed=1").code == 0
    done = worsening(tmp_path, "roll_refuses_uint32_and_zeros_a_drawn_shape", *options, BASELINE)
    assert (done.code, new_kinds(done, "roll/values")) == (1, {"wrong value"})


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sound")
    record(folder, "sound", "flip,clip,repeat", VALUES, QUICK)
    return folder


@pytest.mark.parametrize(
    ("library", "api", "wrong", "claim"),
    [
        ("flip_zeros_complex_and_claims_2021", "flip", {"wrong value"}, "a version after 2021.12"),
        ("clip_zeros_and_claims_2022", "clip", {"wrong value"}, "a version after 2022.12"),
        ("disclaims_array_repeats_and_claims_2025", "repeat", set(), "data-dependent shapes"),
        ("flip_zeros_from_3d_and_claims_2_dimensions", "flip", {"wrong value"}, "more than 2 dimensions"),
    ],
)
def test_claiming_less_is_red_and_the_answers_are_still_judged(sound, library, api, wrong, claim):
    done = worsening(sound, library, api, VALUES, QUICK, BASELINE)
    assert (done.code, new_kinds(done, f"{api}/values")) == (1, wrong), done.output
    assert done.report["lost"] == [f"the claim of {claim}"]


def test_an_older_version_can_be_chosen_and_its_claim_accepted(sound, tmp_path):
    shutil.copy(sound / "known.toml", tmp_path)
    options = ("claims_2023", "flip", VALUES, QUICK, BASELINE)
    assert worsening(tmp_path, *options, "--array-api-version=2023.12").code == 0
    assert record(tmp_path, *options).code == 1
    accepted = worsening(tmp_path, *options)
    assert accepted.code == 0
    assert accepted.report["spec_version"] > "2023.12"


def test_under_a_baseline_a_new_failure_of_any_level_is_red_but_for_last_digits(sound):
    options = ("sort_reverses_equal_zeros", "sort", "-k", "zeros")
    free = worsening(sound, *options)
    assert (free.code, {free.results[name]["level"] for name in free.failed}) == (0, {"should"})
    assert worsening(sound, *options, BASELINE).code == 1
    assert worsening(sound, *options, BASELINE, "--array-api-fail-on=must").code == 0
    near = worsening(sound, "sin_last_digits", "sin", "--array-api-topic=accuracy", QUICK, BASELINE)
    assert (near.code, near.failed) == (0, {"sin/accuracy"})


def test_a_known_refusal_does_not_excuse_wrong_values(tmp_path):
    record(tmp_path, "roll_refuses_none", "roll", QUICK)
    (tmp_path / "report.json").rename(tmp_path / "before.json")
    done = worsening(tmp_path, "roll_gives_zeros", "roll", BASELINE, QUICK)
    assert (done.code, new_kinds(done, "roll/values")) == (1, {"wrong value"})
    compared = tool(tmp_path, "diff", "before.json", "report.json")
    assert compared.code == 1
    assert "roll/values (must): now fails in another way: wrong value" in compared.output


def test_a_wrong_shape_that_hides_the_values_is_red_when_only_those_are_chosen(tmp_path):
    done = worsening(tmp_path, "flip_adds_an_axis_to_int8", "flip", VALUES, QUICK)
    assert (done.code, done.failed) == (1, {"flip/shape"})


def test_a_fault_that_goes_to_a_clause_that_is_not_selected_is_red_unless_known(tmp_path):
    options = ("flip_has_no_axis", "flip", QUICK)
    record(tmp_path, *options)
    for selection in ([VALUES], ["-k", "test_flip"]):
        done = worsening(tmp_path, *options, *selection)
        assert (done.code, done.results["flip/values"]["blocked_by"]) == (1, "flip/signature")
        assert worsening(tmp_path, *options, *selection, BASELINE).code == 0


def test_a_known_signature_does_not_excuse_a_keyword_that_one_dtype_refuses(tmp_path):
    record(tmp_path, "sum_has_no_dtype", "sum", QUICK)
    done = worsening(tmp_path, "sum_has_no_dtype_nor_keepdims_for_float32", "sum", QUICK, BASELINE)
    assert (done.code, new_kinds(done, "sum/values")) == (1, {"raises TypeError"})


def test_a_near_miss_does_not_excuse_a_much_larger_error(tmp_path):
    record(tmp_path, "sqrt_last_digit", "sqrt", QUICK)
    assert worsening(tmp_path, "sqrt_last_digit", "sqrt", BASELINE, QUICK).code == 0
    for library, kind in (("sqrt_fourth_digit", "near miss of about 1e-4"), ("sqrt_halved", "wrong value")):
        done = worsening(tmp_path, library, "sqrt", BASELINE, QUICK)
        assert done.code == 1
        assert kind in new_kinds(done, "sqrt/values")


@pytest.mark.parametrize(
    ("module", "api", "fault"),
    [("torch", "sqrt", "real(*a, **k) * 1000"), ("sparse", "take", "int('always raises')")],
)
def test_a_published_baseline_does_not_excuse_a_gross_fault(tmp_path, module, api, fault):
    baseline = ROOT / "reports" / "baselines" / f"{module}.toml"
    assert f"{api}/values" in {entry["id"] for entry in entries(baseline)}
    source = f"import {module} as xp; real = xp.{api}; xp.{api} = lambda *a, **k: {fault}"
    options = [f"--array-api-function={api}", f"--array-api-baseline={baseline}", "--array-api-topic=values"]
    done = suite(
        f"exec({source!r})", *options, "--array-api-version=2025.12", "-x", report=tmp_path / "r.json"
    )
    assert done.code == 1
    assert new_kinds(done, f"{api}/values")


def test_format_1_keeps_its_meaning_until_it_is_upgraded(tmp_path):
    (tmp_path / "known.toml").write_text('format = 1\n[[known]]\nid = "flip/*"\nreason = "mine"\n')
    assert worsening(tmp_path, "flip_refuses_any_axis", "flip", BASELINE).code == 0
    record(tmp_path, "flip_refuses_negative_axes", "flip", BASELINE)
    [entry] = entries(tmp_path / "known.toml")
    assert (entry["id"], entry["kind"], entry["reason"]) == ("flip/values", "raises ValueError", "mine")
    assert worsening(tmp_path, "flip_refuses_any_axis", "flip", BASELINE).code == 1


def test_testing_less_is_red_unless_the_user_chose_it(tmp_path):
    chosen = "sin,linalg.trace"
    record(tmp_path, "sound", chosen, QUICK)
    for library, words in (("no_extensions", "no linalg extension"), ("no_int16", "tested: dtype int16")):
        done = worsening(tmp_path, library, chosen, BASELINE, QUICK)
        assert (done.code, done.failed) == (1, set()), done.output
        assert words in done.output
        assert words in tool(tmp_path, "summary", "report.json").output
    assert worsening(tmp_path, "no_extensions", chosen, BASELINE).code == 1  # with another profile too
    assert worsening(tmp_path, "sound", chosen, BASELINE, QUICK, "--disable-extension=linalg").code == 0
    fewer = {"ARRAY_API_TESTS_SKIP_DTYPES": "int16,complex64,complex128"}
    assert worsening(tmp_path, "sound", chosen, BASELINE, QUICK, env=fewer).code == 0

    record(tmp_path, "no_extensions", chosen, QUICK)
    assert worsening(tmp_path, "no_extensions", chosen, BASELINE, QUICK).code == 0


def test_a_lost_device_is_red(tmp_path):
    record(tmp_path, "sound", "flip", QUICK, "--array-api-module=faults.reference")
    done = worsening(tmp_path, "one_device_of_two", "flip", BASELINE, QUICK)
    assert (done.code, done.report["lost"]) == (1, ["device second"]), done.output


def test_a_blocked_must_is_red_unless_it_or_its_cause_is_known(tmp_path):
    options = ("sin,cos", "--array-api-topic=values", QUICK)
    done = worsening(tmp_path, "no_sin", *options)
    assert (done.code, done.failed, done.results["sin/values"]["lost"]) == (1, set(), True)
    tool(tmp_path, "baseline", "report.json", "-o", "known.toml")
    assert {entry["outcome"] for entry in entries(tmp_path / "known.toml")} == {"blocked"}
    assert worsening(tmp_path, "no_sin", *options, BASELINE).code == 0
    (tmp_path / "known.toml").write_text('format = 1\n[[known]]\nid = "sin/present"\n')
    assert worsening(tmp_path, "no_sin", *options, BASELINE).code == 0


@pytest.mark.parametrize(
    ("library", "api", "kind"),
    [("stale_sum", "sum", "history-dependent"), ("racy_add", "add", "intermittent")],
)
def test_a_wrong_answer_is_kept_though_a_second_try_is_right(tmp_path, library, api, kind):
    done = worsening(tmp_path, library, api, "--array-api-topic=values")
    failures = [failure for name in done.failed for failure in done.results[name]["failures"]]
    assert done.code == 1
    assert kind in {failure["kind"] for failure in failures}
    script = next(failure["repro"] for failure in failures if failure["kind"] == kind)
    assert "AssertionError" in python("-c", script).output
    assert python("-c", script.replace(library, "sound")).code == 0

    # Such a fault strikes anywhere, and a run without it does not show that it is gone.
    tool(tmp_path, "baseline", "report.json", "-o", "known.toml")
    before = entries(tmp_path / "known.toml")
    assert not any("dtypes" in entry for entry in before if entry["kind"] == kind)
    report = done.report | {
        "results": [r | {"outcome": "passed", "failures": []} for r in done.results.values()]
    }
    (tmp_path / "report.json").write_text(json.dumps(report))
    tool(tmp_path, "baseline", "report.json", "-o", "known.toml")
    assert entries(tmp_path / "known.toml") == before


def test_a_known_missing_keyword_does_not_excuse_another(tmp_path):
    worsening(tmp_path, "sum_without_dtype", "sum")
    tool(tmp_path, "baseline", "report.json", "-o", "known.toml")
    assert worsening(tmp_path, "sum_without_dtype", "sum", "--array-api-baseline=known.toml").code == 0
    done = worsening(tmp_path, "sum_without_dtype_or_keepdims", "sum", "--array-api-baseline=known.toml")
    new = [each["keyword"] for each in done.results["sum/signature"]["failures"] if not each["expected"]]
    assert (done.code, new) == (1, ["keepdims"])
