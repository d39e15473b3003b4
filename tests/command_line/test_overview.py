"""A run ends with each cause once, and then one screen."""

import os
import re
import subprocess
import sys

import pytest

from array_api_tests.results.model import Failure
from array_api_tests.results.overview import Overview
from array_api_tests.results.report import Report
from array_api_tests.results.scores import ApiScore

from ..harness import ROOT, command, python, suite
from ..made_reports import result
from ..running import run


def failing(name, kind, *dtypes, when=None, message="got: wrong"):
    failures = [Failure(list(each), message, "assert False\n", False, kind, when or {}) for each in dtypes]
    return result(name, "failed", failures=failures)


def overview_of(*results, **library):
    return Overview(Report("2025.12", 0, {"module": "m", "version": "1", **library}, results=list(results)))


def causes(*results):
    return [cause.apis for cause in overview_of(*results).causes]


def test_failures_are_grouped_by_cause_and_ranked_by_harm_and_then_extent():
    refusal, reversed_only = (
        "got: raised TypeError: unexpected keyword argument 'device'",
        {"layout": ["reversed"]},
    )
    assert causes(
        failing("sin/values", "wrong value", ["float32"]),
        failing("sort/stable", "wrong value", ["float32"]),
        *(failing(f"{api}/nan", "wrong value", ["float32"]) for api in ("pow", "__pow__", "__ipow__")),
        *(failing(f"{api}/values", "wrong value", ["int8"], when=reversed_only) for api in ("flip", "roll")),
        *(
            failing(f"{api}/device", "raises TypeError", [], message=refusal)
            for api in ("eye", "full", "ones", "zeros")
        ),
        *(
            failing(f"{api}/values", "raises RuntimeError", ["uint16", "uint16"], ["int32", "uint16"])
            for api in ("add", "less", "max", "min", "where")
        ),
        failing("tile/present", "raises AttributeError", []),
        result("tile/values", "blocked", reason="needs tile, which is missing"),
    ) == [
        ["flip", "roll"],
        ["pow", "__ipow__", "__pow__"],
        ["sin"],
        ["sort"],
        ["eye", "full", "ones", "zeros"],
        ["tile"],
        ["add", "less", "max", "min", "where"],
    ]


def test_one_fault_is_not_split_by_its_conditions_dtypes_or_clauses():
    error = "got: raised AttributeError: '{}' object has no attribute '_values'"
    assert causes(
        failing("sum/values", "wrong value", ["uint8"], when={"shape": ["long"]}),
        failing("sum/accuracy", "wrong value", ["uint8"], when={"values": ["extremes"]}),
        failing("sum/dtype", "wrong dtype", ["uint8"]),
        failing("tile/values", "wrong value", ["uint8"], when={"shape": ["empty"]}),
        failing("add/scalars", "raises AttributeError", ["int32"], message=error.format("int")),
        failing("add/scalars-complex", "raises AttributeError", ["float32"], message=error.format("complex")),
        result(
            "less/scalars",
            "failed",
            failures=[
                Failure(["uint64"], "got: raised OverflowError", "", False, "raises OverflowError", when)
                for when in ({}, {"scalar": ["greatest"]})
            ],
        ),
        *(failing(f"equal/{name}", "wrong result", ["bool"]) for name in ("dtype", "nan", "values")),
        *(failing(f"not_equal/{name}", "wrong result", ["bool"]) for name in ("dtype", "values")),
    ) == [["equal", "not_equal"], ["sum"], ["tile"], ["add"], ["less"]]


def test_unlike_faults_of_one_function_stay_apart():
    assert (
        causes(
            failing("sum/values", "wrong value", ["float32"], when={"layout": ["strided"]}, message="got: a"),
            failing("sum/accuracy", "wrong value", ["float32"], when={"axis": ["last"]}, message="got: b"),
            failing(
                "sum/shape", "raises ValueError", ["int8"], message="got: raised ValueError: no such axis"
            ),
            failing(
                "sum/empty", "raises ValueError", ["int8"], message="got: raised ValueError: it is empty"
            ),
        )
        == [["sum"]] * 4
    )


def test_what_a_wrapper_cannot_mend_is_shown_apart():
    results = [failing("__getitem__/values", "crash", ["int8"]), failing("sum/values", "raises E", ["int8"])]
    assert [cause.apis for cause in overview_of(*results).causes] == [["__getitem__"], ["sum"]]
    *_, own, heading, wrapped = overview_of(*results, wraps="torch 2.13").screen()
    assert "`sum` raises E" in own and "`__getitem__` crashes" in wrapped
    assert heading == "1 cause in the array type of torch 2.13, which a wrapper cannot mend:"


def test_an_api_that_is_only_blocked_is_not_named_as_failing():
    blocked = result("abs/device", "blocked", reason="needs device, which is missing")
    results = [failing("device/present", "raises AttributeError", []), blocked]
    overview = Overview(Report("2025.12", 0, {"module": "m", "version": "1"}, results=results))
    assert "APIs:     device; it blocks clauses of 1 other\n" in overview.details()[0]
    assert list(overview.screen())[-1].endswith("2 APIs  `device` is missing")


def test_an_api_conforms_if_every_must_that_applies_holds():
    assert ApiScore.of(
        [
            result("sin/values"),
            result("sin/accuracy", "failed", level="should"),
            result("sin/nan", "skipped"),
            result("cos/values"),
            result("cos/nan", "blocked"),
            result("tan/values", "failed"),
            result("fft.fft/values", "skipped"),
        ]
    ) == ApiScore(1, 1, 3)


def test_a_new_library_gets_under_200_lines_that_end_on_one_screen(tmp_path):
    done = suite("tests.libraries.tiny", report=tmp_path / "report.json")
    lines = done.output.splitlines()
    assert (done.code, done.report["complete"]) == (1, True)
    assert len(lines) < 200
    screen = lines[next(i for i, line in enumerate(lines) if "= array API conformance =" in line) :]
    assert len(screen) <= 24
    assert re.match(r"APIs +\d+ of \d+ +work on ordinary inputs", screen[2])
    assert re.match(r"APIs +\d+ of \d+ +conform in full", screen[3])
    assert any(re.search(r"\d{3} APIs  `abs` is missing, and so are acos", line) for line in screen)

    script = re.search(
        r"^\d+\. `x1 > x2` .*?^((?:    \S.*?\n)(?:    .*?\n)*)", done.output, re.DOTALL | re.MULTILINE
    )[1]
    assert "TypeError" in python("-c", f"if True:\n{script}").output
    _, *next_command = next(line for line in screen if line.startswith("Next: ")).split()[1:]
    assert "reproducer:" in command(*next_command).output
    summary = command("summary", tmp_path / "report.json").output
    assert all(line in summary for line in screen[2:10])


def test_the_full_text_is_behind_v(tmp_path):
    brief, full = (run(tmp_path, "flip:wrong", "--array-api-profile=quick", *more) for more in ([], ["-v"]))
    assert "flip/values failed (must)" in full.output
    assert "FAILED" not in brief.output and "required:" not in brief.output


@pytest.mark.skipif(os.name != "posix", reason="it needs a pseudo-terminal")
def test_a_long_run_shows_the_time_left_in_a_log_and_on_a_terminal(tmp_path):
    (tmp_path / "hurry.py").write_text("from array_api_tests.plugin import progress\nprogress._FIRST = 0\n")
    words = [sys.executable, "-m", "array_api_tests", "run", "-n0", "--array-api-module=numpy"]
    words += ["--array-api-function=flip,roll", "-p", "hurry"]
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(ROOT)}}
    progress = rb"\d+ of \d+ checks in \d+ s, 0 failed"
    assert re.search(progress + rb"; about \d+ s left\n", subprocess.check_output(words, **options))
    reader, terminal = os.openpty()
    subprocess.run(words, stdout=terminal, check=True, **options)
    assert re.search(rb"\r" + progress, os.read(reader, 4096))
