"""A library that crashes, hangs, exits or is interrupted leaves a report that says so."""

import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from .harness import ROOT, python
from .running import CACHED, TROUBLED, entries, run, tool

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the troubles use signals and the C library")
# Selects one check for each API.
MAIN_CHECKS = "--array-api-topic=shape"


def message_of(done, api):
    result = done.results[f"{api}/values"]
    assert result["outcome"] == "crashed"
    return result["failures"][0]["message"]


def test_each_death_of_a_worker_is_a_result_and_the_rest_still_runs(tmp_path):
    # Five deaths are more than pytest-xdist allows one worker by default.
    trouble = "flip:segfault:uint16 roll:abort tile:vanish squeeze:freeze moveaxis:segfault"
    functions = "flip,roll,tile,squeeze,moveaxis,unstack"
    options = ("-n1", "--array-api-timeout=3", "--junitxml=junit.xml", MAIN_CHECKS)
    done = run(tmp_path, trouble, *options, functions=functions)
    assert (done.code, done.report["complete"]) == (1, True), done.output
    causes = {"flip": "segmentation fault", "roll": "aborted", "tile": "ended", "squeeze": "within 3 s"}
    for api, cause in causes.items():
        assert f"out = xp.{api}(x" in message_of(done, api)
        assert cause in message_of(done, api)
    assert done.results["unstack/shape"]["outcome"] == "passed"
    assert len(ElementTree.parse(tmp_path / "junit.xml").findall(".//failure")) == len(done.failed) >= 5

    [failure] = done.results["flip/values"]["failures"]
    assert failure["dtypes"] == ["uint16"]
    assert python("-c", failure["repro"], env=CACHED | {"TROUBLE": trouble}).code < 0
    assert python("-c", failure["repro"], env=CACHED).code == 0

    tool(tmp_path, "baseline", "report.json", "-o", "known.toml")
    assert {(e["outcome"], e["run"]) for e in entries(tmp_path / "known.toml")} == {("crashed", False)}
    again = run(tmp_path, trouble, "--array-api-baseline=known.toml", MAIN_CHECKS, functions=functions)
    assert again.code == 0, again.output
    assert "known.toml, line" in again.results["flip/shape"]["reason"]


def test_only_an_entry_for_a_crash_excuses_one(tmp_path):
    (tmp_path / "known.toml").write_text(
        'format = 1\n[[known]]\nid = "flip/*"\n[[known]]\nid = "roll/*"\noutcome = "crashed"\n'
    )
    options = ("-n1", "--dist=loadfile", "--array-api-baseline=known.toml", MAIN_CHECKS)
    done = run(tmp_path, "flip:abort roll:abort", *options, functions="flip,roll")
    assert done.code == 1
    assert {name: done.results[name]["expected"] for name in done.failed} == {
        "flip/values": False,
        "roll/values": True,
    }
    assert "1 failed" in done.output.splitlines()[-1]


def test_without_workers_a_run_survives_all_but_native_trouble(tmp_path):
    trouble = "flip:exit roll:memory tile:recurse squeeze:panic moveaxis:sleep"
    functions = "flip,roll,tile,squeeze,moveaxis"
    done = run(
        tmp_path, trouble, "--timeout=2", "--array-api-topic=values", "-k", "not error", functions=functions
    )
    assert (done.code, done.report["complete"]) == (1, True), done.output
    for api, error in (("flip", "SystemExit"), ("roll", "MemoryError"), ("tile", "RecursionError")):
        result = done.results[f"{api}/values"]
        assert result["outcome"] == "failed"
        assert error in result["failures"][0]["message"]
    assert "Panic: boom" in message_of(done, "squeeze")
    assert "within 2 s" in message_of(done, "moveaxis")


@pytest.mark.parametrize("trouble", ["import:abort", "flip:vanish", "import:raise"])
def test_a_run_that_dies_leaves_no_older_report(tmp_path, trouble):
    (tmp_path / "report.json").write_text('{"complete": true, "results": ["old"]}')
    done = run(tmp_path, trouble)
    assert (done.report["complete"], done.report["results"]) == (False, [])
    assert "incomplete" in tool(tmp_path, "summary", "report.json").output


@pytest.mark.parametrize(("kind", "workers"), [("interrupt", 0), ("interrupt", 1), ("interrupt-worker", 1)])
def test_ctrl_c_leaves_a_valid_report_marked_incomplete(tmp_path, kind, workers):
    options = [
        f"--array-api-module={TROUBLED}",
        "--array-api-function=flip,roll",
        "--array-api-report=r.json",
    ]
    done = subprocess.run(
        [sys.executable, "-m", "array_api_tests", "run", f"-n{workers}", MAIN_CHECKS, *options],
        cwd=tmp_path,
        env=os.environ | CACHED | {"PYTHONPATH": str(ROOT), "TROUBLE": f"roll:{kind}"},
        start_new_session=True,
        capture_output=True,
        timeout=100,
    )
    report = json.loads((tmp_path / "r.json").read_text())
    assert (done.returncode, report["complete"]) == (2, False)
    assert "crashed" not in {result["outcome"] for result in report["results"]}
    assert workers or {result["id"] for result in report["results"]} == {"flip/shape"}
