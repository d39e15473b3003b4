"""Compiled mode with real compilers, through the command line."""

import re

import pytest

from array_api_tests.results import tested
from array_api_tests.results.baseline import read_baseline
from array_api_tests.results.report import read_report

from ..harness import command, python, suite

MODE = "--array-api-mode=compiled"


def test_workers_take_whole_groups(tmp_path):
    pytest.importorskip("mlx.core")
    options = "--array-api-function=all,any,tril,triu", "--array-api-profile=quick", "-k", "truth or triangle"
    done = suite("mlx.core", MODE, *options, "-n2", "-v", isolated=True, report=tmp_path / "report.json")
    workers = dict(map(reversed, re.findall(r"\[(gw\d)\].*::test_\w+\[(\w+)\]", done.output)))
    assert workers["all"] == workers["any"] != workers["tril"] and done.report["complete"]


@pytest.mark.parametrize(
    ("module", "env", "words"),
    [
        ("numpy", {}, "numpy has no compiler"),
        ("mlx.core", {"PATH": ""}, "needs a C++ compiler, and g++ was not found"),
        ("mlx.core", {"MLX_DISABLE_COMPILE": "1"}, "mlx.core.compile is turned off"),
    ],
)
def test_run_that_cannot_compile_is_refused(module, env, words):
    pytest.importorskip(module)
    done = suite(module, MODE, env=env)
    assert done.code == 4 and words in done.output


def test_inductors_lost_copy_is_found(tmp_path):
    options = "--array-api-function=asarray", "-k", "test_copy_written_back"
    done = suite("array_api_compat.torch", MODE, *options, report=tmp_path / "report.json")
    (failure,) = done.results["asarray/forced-copy-in-programs"]["failures"]
    assert "x[1:, ...] = xp.asarray(x[:-1, ...], copy=True)" in failure["repro"]


def test_inductors_remainder_is_found_listed_and_accepted(tmp_path):
    eager, compiled, baseline = (tmp_path / name for name in ("eager.json", "compiled.json", "baseline.toml"))
    options = ["torch", "--array-api-function=remainder", "--array-api-profile=quick"]
    options += ["-k", "test_special_cases and not alone and not scalars"]
    done = suite(*options, MODE, report=compiled, env={"OMP_WAIT_POLICY": "passive"})
    assert done.code == 1 and done.report["options"]["mode"] == "compiled"
    failure = done.results["remainder/positive-finite-and-plus-inf"]["failures"][0]
    assert failure["when"] == {"mode": ["compiled"]} and failure["repro"].count("xp.remainder(") == 1
    assert "AssertionError" in python("-c", failure["repro"]).output

    suite(*options, report=eager)
    listed = command("diff", eager, compiled)
    assert listed.code == 1 and "remainder/positive-finite-and-plus-inf (must): wrong value" in listed.output
    both = suite_failures(eager) & suite_failures(compiled)
    assert both and not any(f"{name} " in listed.output for name in both - {"remainder/exact-multiple"})

    assert command("baseline", compiled, "-o", baseline).code == 0
    entries = read_baseline(baseline).entries
    assert all(entry.applies_to(facts_of(compiled)) for entry in entries)
    assert entries and not any(entry.applies_to(facts_of(eager)) for entry in entries)


def facts_of(path):
    return tested.Tested.of(read_report(path)).facts


def suite_failures(path):
    return {result.id for result in read_report(path).results if result.is_failure}
