"""Our options, the official suite's, pytest's own, and what each refuses."""

import json

import pytest

from ..harness import python
from ..running import TROUBLED, assert_refused, failing_dtypes, run


def test_the_official_command_line_works_in_a_checkout(tmp_path):
    variables = {
        "MODULE": f"exec('import {TROUBLED} as library; xp = library')",
        "VERSION": "2023.12",
        "SKIP_DTYPES": "uint16, uint32",
        "MAX_ARRAY_SIZE": "64",
    }
    done = python(
        *("-m", "pytest", "-p", "no:cacheprovider", "-v", "-rxXfE", "--ci", "--max-examples", "3"),
        *("--derandomize", "--hypothesis-disable-deadline", "--hypothesis-seed=text", "--disable-dds"),
        *(
            "--array-api-function=flip,unique_values,linalg.det,fft.fft",
            f"--array-api-report={tmp_path / 'r.json'}",
        ),
        *("--json-report", f"--json-report-file={tmp_path / 'pytest.json'}"),
        *("--disable-extension", "linalg,fft", "array_api_tests/"),
        env={f"ARRAY_API_TESTS_{name}": value for name, value in variables.items()}
        | {"TROUBLE": "flip:wrong:uint16+int8"},
    )
    done.report = json.loads((tmp_path / "r.json").read_text())
    assert (done.code, done.report["spec_version"]) == (1, "2023.12"), done.output
    assert failing_dtypes(done.results["flip/values"]) == ["int8"]
    assert {r["function"] for r in done.results.values() if r["outcome"] != "skipped"} == {"flip"}
    assert (done.report["options"]["examples"], done.report["options"]["max_size"]) == (3, 64)
    assert json.loads((tmp_path / "pytest.json").read_text())["summary"]["failed"] >= 1


def test_an_official_id_selects_checks(tmp_path):
    test = "array_api_tests/test_manipulation_functions.py::test_flip"
    options = ("--hypothesis-max-examples=0", "--hypothesis-derandomize", "--disable-deadline")
    done = run(tmp_path, "", test, *options, "--disable-data-dependent-shapes", functions=None)
    assert done.code == 0
    assert {result["function"] for result in done.results.values()} == {"flip"}
    assert "flip/signature" not in done.results


def test_stopping_early_and_running_the_last_failures(tmp_path):
    stopped = run(tmp_path, "flip:wrong roll:wrong", "-x", functions="flip,roll")
    assert (stopped.code, stopped.report["complete"], stopped.failed) == (1, False, {"flip/values"})
    again = run(tmp_path, "flip:wrong roll:wrong", "--lf", functions="flip,roll")
    assert (again.code, again.failed) == (1, {"flip/values"})
    assert {result["function"] for result in again.results.values()} == {"flip"}


def test_the_debugger_opens_on_a_failure(tmp_path):
    (tmp_path / ".pdbrc").write_text("p 'in ' + self.job.api.name\ncontinue\n")
    done = run(tmp_path, "flip:wrong", "--pdb", "--array-api-topic=shape,values")
    assert "'in flip'" in done.output
    assert "flip/values" in done.failed


def test_a_run_that_verified_nothing_is_not_green(tmp_path):
    done = run(tmp_path, "", "--disable-extension=fft", functions="fft.fft")
    assert done.code == 5
    assert "Nothing was verified" in done.output


def test_a_proposal_is_recorded_and_fails_the_run_only_on_request(tmp_path):
    lacking = {"functions": "top_k", "env": {"PLANTED": "top_k:missing"}}
    done = run(tmp_path, "", "--array-api-proposal=top-k", **lacking)
    assert (done.code, done.report["options"]["proposals"]) == (0, ["top-k"]), done.output
    assert {done.results[name]["level"] for name in done.failed} == {"proposal"}
    assert (
        run(tmp_path, "", "--array-api-proposal=top-k", "--array-api-fail-on=proposal", **lacking).code == 1
    )


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("--array-api-module=nunpy", ["unknown module 'nunpy'", "numpy"]),
        ("--array-api-module=json", ["json is not an array library"]),
        ("--array-api-module=", ["no library is named"]),
        ("--array-api-version=2024.21", ["'2024.21'", "2024.12"]),
        ("--array-api-function=svd", ["'svd'", "linalg.svd"]),
        ("--array-api-topic=value", ["'value'", "Did you mean values"]),
        ("--array-api-device=third", ["'third'", "first, second"]),
        ("--array-api-profile=thorogh", ["Did you mean thorough"]),
        ("--array-api-seed=x", ["seed", "'x'"]),
        ("--array-api-shard=0/2", ["I/N", "'0/2'"]),
        ("--array-api-timeout=nan", ["timeout", "'nan'"]),
        ("--array-api-report=no/such/folder.json", ["cannot write", "there is no folder"]),
        ("--array-api-baseline=report.json", ["would overwrite"]),
        ("--max-examples=-1", ["--max-examples", "'-1'"]),
        ("--disable-extension=linalg,ftt", ["'ftt'", "fft"]),
        ("array_api_tests/checks/test_astyp.py", ["Did you mean array_api_tests/checks/test_astype.py"]),
        ("flip", ["no file or folder flip", "--array-api-function"]),
        ("ARRAY_API_TESTS_SKIP_DTYPES=unit16", ["ARRAY_API_TESTS_SKIP_DTYPES", "uint16"]),
        ("ARRAY_API_TESTS_XFAIL_MARK=skips", ["ARRAY_API_TESTS_XFAIL_MARK", "skip"]),
        ("ARRAY_API_TESTS_MAX_ARRAY_SIZE=big", ["ARRAY_API_TESTS_MAX_ARRAY_SIZE", "'big'"]),
        ("TROUBLE=import:memory", [f"importing '{TROUBLED}' raised MemoryError"]),
    ],
)
def test_bad_usage_exits_4_with_one_message_before_any_check(tmp_path, option, words):
    is_variable = option[0].isupper()
    done = run(tmp_path, "", *[option] * (not is_variable), env=dict([option.split("=")] * is_variable))
    assert_refused(done, *words)
    assert len(done.output.strip().splitlines()) == 1
