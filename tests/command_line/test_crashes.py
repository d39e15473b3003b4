"""A library that crashes, hangs, exits or is interrupted leaves a report that says so."""

import json
import os
import signal
import subprocess
import sys
import time
from xml.etree import ElementTree

import pytest

from ..harness import CACHED, ROOT, python, suite
from ..running import TROUBLED, assert_refused, entries, run, tool, worsening

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the troubles use signals and the C library")
# Selects one check for each API.
MAIN_CHECKS = "--array-api-topic=shape"
QUICK = "--array-api-profile=quick"
BASELINE = "--array-api-baseline=known.toml"


def message_of(done, api):
    result = done.results[f"{api}/values"]
    assert result["outcome"] == "crashed"
    return result["failures"][0]["message"]


def test_each_death_of_the_library_is_a_result_and_the_rest_still_runs(tmp_path):
    trouble = "flip:segfault:uint16 squeeze:freeze:bool"
    functions = "flip,squeeze,unstack"
    options = ("--array-api-timeout=1.5", "--junitxml=junit.xml", MAIN_CHECKS, QUICK)
    done = run(tmp_path, trouble, *options, functions=functions, isolated=True)
    assert (done.code, done.report["complete"]) == (1, True), done.output
    causes = {"flip": "segmentation fault", "squeeze": "within 1.5 s"}
    for api, cause in causes.items():
        assert f"out = xp.{api}(x" in message_of(done, api)
        assert cause in message_of(done, api)
    assert done.results["unstack/shape"]["outcome"] == "passed"
    assert len(ElementTree.parse(tmp_path / "junit.xml").findall(".//failure")) == len(done.failed) == 2

    [failure] = done.results["flip/values"]["failures"]
    assert failure["dtypes"] == ["uint16"]
    assert python("-c", failure["repro"], env=CACHED | {"TROUBLE": trouble}).code < 0
    assert python("-c", failure["repro"], env=CACHED).code == 0

    tool(tmp_path, "baseline", "report.json", "-o", "known.toml")
    assert {(e["outcome"], e["run"]) for e in entries(tmp_path / "known.toml")} == {("crashed", False)}
    again = run(tmp_path, trouble, BASELINE, MAIN_CHECKS, QUICK, functions=functions)
    assert again.code == 0, again.output
    assert (again.results["flip/shape"]["outcome"], again.results["flip/shape"]["partial"]) == (
        "passed",
        True,
    )


def test_the_entry_for_a_crash_leaves_the_rest_of_its_check_on(tmp_path):
    options = ("flip", "--array-api-topic=values", QUICK)
    done = worsening(tmp_path, "flip_dies_on_reversed_views", *options, isolated=True)
    assert done.failed == {"flip/values"}
    tool(tmp_path, "baseline", "report.json", "-o", "known.toml")
    [entry] = entries(tmp_path / "known.toml")
    assert "reversed" in entry["when"]["layout"] and "plain" not in entry["when"]["layout"]
    assert worsening(tmp_path, "flip_dies_on_reversed_views", *options, BASELINE).code == 0
    worse = worsening(tmp_path, "flip_dies_on_reversed_views_and_ignores_axis", *options, BASELINE)
    kinds = {(each["kind"], each["expected"]) for each in worse.results["flip/values"]["failures"]}
    assert (worse.code, kinds) == (1, {("crash", True), ("wrong value", False)})


@pytest.mark.parametrize("workers", [[], ["-n1"]])
def test_exit_0_in_the_library_does_not_end_pytest(tmp_path, workers):
    module, chosen = "tests.libraries.worsening:exits_quietly", "--array-api-function=sin,tan"
    done = suite(module, chosen, MAIN_CHECKS, QUICK, *workers, report=tmp_path / "r.json", isolated=True)
    assert (done.code, done.failed) == (1, {"sin/values"}), done.output
    assert "ended with exit code 0" in message_of(done, "sin")
    assert done.results["tan/shape"]["outcome"] == "passed"


@pytest.mark.parametrize(
    ("library", "cause"),
    [
        ("segfaults_at_import", "segmentation fault"),
        ("exits_at_import", "exit code 0"),
        ("hangs_at_import", "no answer within 2 s"),
    ],
)
def test_a_crash_or_hang_at_import_exits_4(tmp_path, library, cause):
    done = worsening(tmp_path, library, "sin", "--array-api-timeout=0.2", isolated=True)
    assert_refused(done, f"{library} cannot start", cause)


@pytest.mark.parametrize("library", ["poisoned_by_cos", "silently_poisoned_by_cos"])
def test_a_poisoned_process_is_blamed_on_the_call_and_replaced(tmp_path, library):
    done = worsening(tmp_path, library, "cos,cosh", MAIN_CHECKS, QUICK, isolated=True)
    assert (done.code, done.failed, done.report["complete"]) == (1, {"cos/values"}, True), done.output
    [failure] = done.results["cos/values"]["failures"]
    assert (failure["dtypes"], failure["when"]["dtype"]) == (["float64"], ["float64"])
    assert done.results["cosh/shape"]["outcome"] == "passed"
    assert "illegal memory access" in python("-c", failure["repro"]).output


def test_only_a_process_of_its_own_loads_the_library_and_conftest_sets_it_up(tmp_path):
    (tmp_path / "conftest.py").write_text(
        "import sys\nsys.configured = True\ndef pytest_unconfigure(): assert 'fussy' not in sys.modules\n"
    )
    (tmp_path / "fussy.py").write_text(
        "import sys\nfrom numpy import *\nassert sys.configured\nprint('hi')\n"
    )
    done = suite("fussy", "--array-api-function=pi", cwd=tmp_path, isolated=True)
    assert done.code == 0, done.output


def test_only_an_entry_for_a_crash_excuses_one(tmp_path):
    (tmp_path / "known.toml").write_text(
        'format = 1\n[[known]]\nid = "flip/*"\n[[known]]\nid = "roll/*"\noutcome = "crashed"\n'
    )
    options = ("-n1", "--dist=loadfile", BASELINE, MAIN_CHECKS, QUICK)
    done = run(tmp_path, "flip:abort:int8 roll:abort:int8", *options, functions="flip,roll")
    assert done.code == 1
    assert {name: done.results[name]["expected"] for name in done.failed} == {
        "flip/values": False,
        "roll/values": True,
    }
    assert "1 failed" in done.output.splitlines()[-1]


def test_in_one_process_a_run_survives_all_but_native_trouble(tmp_path):
    trouble = "flip:exit roll:memory tile:recurse squeeze:panic moveaxis:sleep"
    functions = "flip,roll,tile,squeeze,moveaxis"
    done = run(
        tmp_path,
        trouble,
        "--timeout=1",
        QUICK,
        "--array-api-topic=values",
        "-k",
        "not error",
        functions=functions,
    )
    assert (done.code, done.report["complete"]) == (1, True), done.output
    for api, error in (("flip", "SystemExit"), ("roll", "MemoryError"), ("tile", "RecursionError")):
        result = done.results[f"{api}/values"]
        assert result["outcome"] == "failed"
        assert error in result["failures"][0]["message"]
    assert "Panic: boom" in message_of(done, "squeeze")
    assert "within 1 s" in message_of(done, "moveaxis")


@pytest.mark.parametrize("trouble", ["import:abort", "flip:vanish", "import:raise"])
def test_a_run_that_dies_leaves_no_older_report(tmp_path, trouble):
    (tmp_path / "report.json").write_text('{"complete": true, "results": ["old"]}')
    done = run(tmp_path, trouble)
    assert (done.report["complete"], done.report["results"]) == (False, [])
    assert "incomplete" in tool(tmp_path, "summary", "report.json").output


@pytest.mark.parametrize("workers", ["-n0", "-q", "-n1"])
def test_ctrl_c_leaves_a_valid_report_marked_incomplete(tmp_path, request, workers):
    # A shell's background job ignores SIGINT, and the run would inherit that.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, previous))
    options = [
        f"--array-api-module={TROUBLED}",
        "--array-api-function=flip,roll",
        "--array-api-report=r.json",
    ]
    done = subprocess.run(
        [sys.executable, "-m", "array_api_tests", "run", workers, MAIN_CHECKS, *options],
        cwd=tmp_path,
        env=os.environ | CACHED | {"PYTHONPATH": str(ROOT), "TROUBLE": "roll:interrupt"},
        start_new_session=True,
        capture_output=True,
        timeout=100,
    )
    report = json.loads((tmp_path / "r.json").read_text())
    assert (done.returncode, report["complete"]) == (2, False)
    assert "crashed" not in {result["outcome"] for result in report["results"]}
    assert workers == "-n1" or {result["id"] for result in report["results"]} == {"flip/shape"}


@pytest.mark.parametrize("workers", ["-q", "-n1"])
def test_sigterm_leaves_an_incomplete_report_and_no_process(tmp_path, workers):
    options = [
        f"--array-api-module={TROUBLED}",
        "--array-api-function=flip,roll",
        "--array-api-report=r.json",
    ]
    process = subprocess.Popen(
        [sys.executable, "-m", "array_api_tests", "run", workers, MAIN_CHECKS, QUICK, *options],
        cwd=tmp_path,
        env=os.environ | CACHED | {"PYTHONPATH": str(ROOT), "TROUBLE": "roll:announce-and-freeze"},
        start_new_session=True,
        stdout=subprocess.DEVNULL,
    )
    while not (tmp_path / "called").exists() and process.poll() is None:
        time.sleep(0.05)
    process.send_signal(signal.SIGTERM)
    assert process.wait(8) == 2
    report = json.loads((tmp_path / "r.json").read_text())
    assert (report["complete"], [result["id"] for result in report["results"]]) == (False, ["flip/shape"])
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)


def test_a_crash_in_another_step_of_a_sequence_is_not_blamed_on_the_api(tmp_path):
    done = run(tmp_path, "flip:abort", "-k", "test_values", QUICK, functions="sqrt", isolated=True)
    assert not [result["id"] for result in done.results.values() if result["outcome"] == "crashed"]
    assert done.results["sqrt/after-other-calls"]["outcome"] == "passed"
