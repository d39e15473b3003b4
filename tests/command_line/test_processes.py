"""Whatever a library does to its process, the suite judges on, and leaves the machine as it was."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from ..harness import CACHED, ROOT, suite
from ..running import tool

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="processes are looked up in /proc")
UNRULY = "tests.libraries.unruly"
BRIEF = ("--array-api-topic=shape", "--array-api-profile=quick")


def unruly(folder, library, functions, *args, isolated=True, report="report.json"):
    chosen = f"--array-api-function={functions}"
    return suite(f"{UNRULY}:{library}", chosen, *args, cwd=folder, report=folder / report, isolated=isolated)


def lines(path):
    return path.read_text().split() if path.exists() else []


def verdicts(done, *without):
    return {name: r["outcome"] for name, r in done.results.items() if r["function"] not in without}


def survivors(folder):
    assert lines(folder / "pids")
    return [pid for pid in lines(folder / "pids") if Path("/proc", pid).exists()]


def soon(holds, seconds=30):
    deadline = time.monotonic() + seconds
    while not holds() and time.monotonic() < deadline:
        time.sleep(0.05)
    return holds()


def started(folder, *args):
    """The command, once the library hangs in it."""
    process = subprocess.Popen(
        [sys.executable, "-m", "array_api_tests", *args],
        cwd=folder,
        env=os.environ | CACHED | {"PYTHONPATH": str(ROOT), "TMPDIR": str(folder)},
        start_new_session=True,
        # A shell's background job ignores SIGINT, and the run would inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    assert soon((folder / "deaths").exists, 60)
    return process


def run_of(library, *args):
    return "run", f"--array-api-module={UNRULY}:{library}", "--array-api-function=flip", *BRIEF, *args


@pytest.mark.parametrize("workers", ["-q", "-n1"])
def test_a_run_ends_with_atexit_and_leaves_no_process(tmp_path, workers):
    done = unruly(tmp_path, "keeps_a_pool", "flip", *BRIEF, workers, "--junitxml=junit.xml")
    assert done.code == 0, done.output
    assert not survivors(tmp_path)
    assert not list(tmp_path.glob("*.spill"))


def test_the_wait_for_atexit_is_bounded(tmp_path):
    assert unruly(tmp_path, "never_exits", "flip", *BRIEF).code == 0
    assert not survivors(tmp_path)


def test_ctrl_c_in_a_call_still_runs_atexit(tmp_path):
    process = started(tmp_path, *run_of("keeps_a_pool_and_sleeps", "--array-api-report=r.json"))
    os.killpg(process.pid, signal.SIGINT)
    assert process.wait(20) == 2
    assert not survivors(tmp_path)
    assert not list(tmp_path.glob("*.spill"))
    assert json.loads((tmp_path / "r.json").read_text())["complete"] is False


FROZEN = "keeps_a_pool_and_holds_the_gil"


@pytest.mark.parametrize(
    ("arguments", "kill"),
    [
        (run_of(FROZEN), os.kill),
        (run_of(FROZEN), os.killpg),
        (run_of(FROZEN, "-n1"), os.kill),
        (("survey", "xp.flip(xp.ones(2))", f"--module={UNRULY}:{FROZEN}"), os.kill),
        (("proposal", "try", "astype-default-no-copy", f"--module={UNRULY}:freezes_at_import"), os.kill),
    ],
    ids=["run", "whole group", "workers", "survey", "proposal"],
)
def test_nothing_outlives_a_controller_that_is_killed(tmp_path, arguments, kill):
    process = started(tmp_path, *arguments)
    kill(process.pid, signal.SIGKILL)
    process.wait()
    assert soon(lambda: not survivors(tmp_path), 5)


def test_an_error_state_that_a_call_sets_is_the_librarys_alone(tmp_path):
    done = unruly(tmp_path, "sin_sets_error_state", "sin,sinh")
    assert (done.code, done.failed, done.report["suite_errors"]) == (0, set(), []), done.output
    assert "raise" in lines(tmp_path / "states")


def test_an_error_state_that_the_import_sets_is_the_librarys_alone(tmp_path):
    done = unruly(tmp_path, "raises_on_underflow", "flip,abs", isolated=False)
    assert (done.code, done.report["suite_errors"]) == (0, []), done.output
    assert set(lines(tmp_path / "states")) == {"raise"}


def test_flush_to_zero_is_the_librarys_alone(tmp_path):
    pytest.importorskip("array_api_compat.torch")
    done = unruly(tmp_path, "torch_that_flushes", "exp", "--array-api-topic=values")
    assert (done.report["complete"], done.report["suite_errors"]) == (True, []), done.output
    assert done.results["exp/values"]["outcome"] == "passed"
    assert set(lines(tmp_path / "states")) == {"True"}


@pytest.mark.parametrize("isolated", [True, False])
def test_a_keyboard_interrupt_that_the_library_raises_is_its_crash(tmp_path, isolated):
    done = unruly(tmp_path, "interrupts", "flip,roll", *BRIEF, isolated=isolated)
    assert (done.code, done.failed, done.report["complete"]) == (1, {"flip/values"}, True), done.output
    assert "raised KeyboardInterrupt" in done.results["flip/values"]["failures"][0]["message"]


def test_a_leak_is_blamed_on_the_api_that_leaks(tmp_path):
    done = unruly(tmp_path, "leaks_under_a_cap", "flip,floor", "--array-api-topic=values")
    assert (done.code, done.failed, done.report["complete"]) == (1, {"flip/values"}, True), done.output
    assert "ran out of memory" in done.results["flip/values"]["failures"][0]["message"]


@pytest.mark.parametrize("isolated", [True, False])
def test_a_flood_of_output_is_named_and_not_kept(tmp_path, isolated):
    (tmp_path / "conftest.py").write_text(
        "import pathlib, re\n"
        "def pytest_unconfigure():\n"
        "    status = pathlib.Path('/proc/self/status').read_text()\n"
        "    pathlib.Path('peak').write_text(re.search(r'VmHWM:\\s*(\\d+)', status)[1])\n"
    )
    done = unruly(tmp_path, "floods", "flip", "-k", "test_flip", "-rP", isolated=isolated)
    assert done.code == 0
    assert "test_flip[flip]: the library printed 300 MB" in done.output
    assert len(done.output) < 2**21
    assert int(lines(tmp_path / "peak")[0]) < 200_000  # kB


def test_a_run_with_an_error_of_the_suite_has_no_count_of_apis_that_conform(tmp_path):
    (tmp_path / "conftest.py").write_text(
        "def pytest_collection_finish(session):\n"
        "    [item] = [each for each in session.items if each.name == 'test_flip[flip]']\n"
        "    item.runtest = lambda: 1 / 0\n"
    )
    done = unruly(tmp_path, "sound", "flip", "--array-api-profile=quick", isolated=False)
    assert "Error in the suite itself" in done.output
    assert done.results["flip/present"]["outcome"] == "passed"
    readers = [("summary",), ("findings",), ("show", "flip"), ("compare",)]
    outputs = [tool(tmp_path, name, "report.json", *rest).output for name, *rest in readers]
    assert not [text for text in (done.output, *outputs) if "conform in full" in text]
    assert "the suite itself had errors" in outputs[-1]
