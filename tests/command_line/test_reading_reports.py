"""`compare`, `diff` and `show`."""

import re

import pytest

from array_api_tests.cli import main
from faults.scoring import REFERENCE

from ..harness import command, python, reproduces, suite
from ..made_reports import altered, hostile, result, saved, two_libraries


@pytest.fixture
def run(capsys):
    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        return code, "".join(capsys.readouterr())

    return run


def test_real_runs_can_be_compared_diffed_and_shown(tmp_path):
    sound, broken = tmp_path / "sound.json", tmp_path / "broken.json"
    (tmp_path / "flipless.py").write_text(f"from {REFERENCE} import *\nflip = lambda x, /, *, axis=None: x\n")
    for module, report in ((REFERENCE, sound), ("flipless", broken)):
        suite(module, "--array-api-function=flip", report=report, env={"PYTHONPATH": f"{tmp_path}"})
    worse, better = command("diff", sound, broken), command("diff", broken, sound)
    assert (worse.code, better.code) == (1, 0)
    assert "flip/values (must): passed -> failed" in worse.output
    assert "flip/values (must): failed -> passed" in better.output
    assert re.search(r"\| `flip` \| ✓ \| ✗ \d", command("compare", sound, broken).output)
    shown = command("show", broken, "flip/values").output.partition("\nAPIs")[0]
    script = "\n".join(
        line[4:] for line in shown.partition("reproducer:")[2].splitlines() if line[:4] == "    "
    )
    assert "AssertionError" in python("-c", script, cwd=tmp_path).output
    assert not reproduces(script.replace("flipless", REFERENCE))


def test_scores_state_their_denominators_and_skipped_never_counts_as_passed(tmp_path, run):
    assert run("compare", *two_libraries(tmp_path), "-o", tmp_path / "out.md") == (0, "")
    lines = (tmp_path / "out.md").read_text("utf-8").splitlines()
    for line in [
        "| `alpha` | 1.0 | 1 of 3 | 1 of 3 |",
        "| `alpha` | 2 of 4 (50.0%); 1 blocked, 1 skipped | 0 of 1 (0.0%); 0 blocked, 0 skipped |",
        "| `beta` | 4 of 4 (100%); 0 blocked, 0 skipped | not run |",
        "| linalg | 1 skipped | 1 of 1 |",
        "| `sin` | ✗ 1 | ✓ |",
        "| `cos` | △ 1 | ✓ |",
        "| `sort` | ⊘ 1 | not run |",
        "| `linalg.svd` | skipped | ✓ |",
        "| `astype` | copy omitted | copy | same object |",
    ]:
        assert line in lines


def test_one_failure_in_thousands_is_not_rounded_up_to_100_percent(tmp_path, run):
    results = [result("f/bad", "failed"), *(result(f"f/{n}") for n in range(2500))]
    assert "2500 of 2501 (99.9%)" in run("compare", saved(tmp_path / "a.json", results))[1]


def test_runs_that_are_not_alike_are_told_apart_and_flagged(tmp_path, run):
    old = saved(tmp_path / "old.json", [result("f/a")], spec_version="2023.12")
    new = saved(tmp_path / "new.json", [result("f/a")], options={"functions": ["f"]})
    code, output = run("compare", old, new)
    assert code == 0 and "alpha (old) to 2023.12, alpha (new) to 2025.12" in output
    assert "Only part of the suite was run on alpha (new)." in output


@pytest.mark.parametrize(
    ("before", "after", "heading"),
    [
        ("passed", "failed", "Regressions"),
        ("passed", "crashed", "Regressions"),
        ("passed", "blocked", "Regressions"),
        ("failed", "crashed", "Regressions"),
        ("failed", "passed", "Fixes"),
        ("blocked", "passed", "Fixes"),
        (None, "failed", "New checks"),
        ("skipped", "passed", "New checks"),
        ("blocked", "failed", "New checks"),
        ("failed", "blocked", "No longer checked"),
        ("failed", None, "No longer checked"),
        ("passed", "skipped", "No longer checked"),
        ("failed", "failed", None),
    ],
)
def test_diff_files_each_change_under_one_heading(tmp_path, run, before, after, heading):
    paths = [
        saved(tmp_path / name, [result("f/steady"), *([result("f/a", outcome)] if outcome else [])])
        for name, outcome in (("old", before), ("new", after))
    ]
    code, output = run("diff", *paths)
    assert re.findall(r"^(.*) \(1\)\n  f/a ", output, re.M) == ([heading] if heading else [])
    assert code == (heading == "Regressions") and "steady" not in output


def test_a_known_failure_that_spreads_to_another_dtype_is_a_regression(tmp_path, run):
    old = saved(tmp_path / "old", [result("f/a", "failed", ["int8", "int16"])])
    new = saved(tmp_path / "new", [result("f/a", "failed", ["int16", "int32"])])
    code, output = run("diff", old, new)
    assert code == 1 and "now also fails for int32" in output and "no longer fails for int8" in output


@pytest.mark.parametrize(
    ("subcommand", "change", "cause"),
    [
        ("diff", {"spec_version": "2022.12"}, "--across-versions"),
        ("diff", {"complete": False}, "did not finish"),
        ("compare", {"complete": False, "suite_errors": ["x"]}, "the suite itself had errors"),
        ("compare", {"format": 99}, "format"),
        ("compare", {"results": []}, "no results"),
        ("compare", {"results": [{"id": 3}]}, "results[0]"),
    ],
)
def test_reports_that_cannot_be_compared_exit_4(tmp_path, run, subcommand, change, cause):
    paths = two_libraries(tmp_path)
    altered(tmp_path / "b.json", **change)
    code, output = run(subcommand, *paths)
    assert code == 4 and cause in output and "b.json" in output


def test_other_bad_usage_exits_4(tmp_path, run):
    alpha, _ = two_libraries(tmp_path)
    for arguments, cause in [
        (["diff", alpha, saved(tmp_path / "c.json", [result("other/a")])], "no result in common"),
        (["compare", alpha, "-o", tmp_path / "out.pdf"], ".md or .html"),
        (["compare", alpha, "-o", tmp_path / "absent" / "out.md"], "there is no folder"),
        (["compare", tmp_path / "absent.json"], "cannot read"),
        (["show", alpha, "svd"], "linalg.svd"),
    ]:
        code, output = run(*arguments)
        assert code == 4 and cause in output


def test_show_prints_one_reproducer_for_a_result_or_all(tmp_path, run):
    alpha, _ = two_libraries(tmp_path)
    code, output = run("show", alpha, "sin")
    assert code == 0 and output.count("reproducer:") == 1 and "float32, float64" in output
    assert "What sin/nan requires." in output and "https://example.org/page" in output and "cos" not in output
    assert run("show", alpha, "sin", "--all")[1].count("reproducer:") == 2
    assert "sort/stable blocked: needs sort" in run("show", alpha, "sort")[1]


def test_text_from_a_report_stays_text_in_the_terminal(tmp_path, run):
    report, plain = hostile(tmp_path), saved(tmp_path / "plain.json", [result("bad/values")])
    for arguments in (
        ["show", report, "bad"],
        ["diff", "--across-versions", plain, report],
        ["show", report, "x"],
    ):
        output = run(*arguments)[1]
        assert "\\x1b[2J\\u202e" in output and output.replace("\n", "").isprintable()


def test_text_from_a_report_stays_text_in_markdown(tmp_path, run):
    assert run("compare", hostile(tmp_path), "-o", tmp_path / "out.md")[0] == 0
    markdown = (tmp_path / "out.md").read_text("utf-8")
    assert "onerror" in markdown and markdown.replace("\n", "").isprintable()
    assert not re.search(r"<|\*\*b|\[l\]|http://|``|@you", markdown)
    for table in re.findall(r"(?:^\|.*\n)+", markdown, re.M):
        assert len({len(re.findall(r"(?<!\\)\|", line)) for line in table.splitlines()}) == 1


def test_a_terminal_that_lacks_the_symbols_still_gets_the_table(tmp_path):
    done = command("compare", *two_libraries(tmp_path), env={"PYTHONIOENCODING": "ascii"})
    assert done.code == 0 and "2 of 4" in done.output
