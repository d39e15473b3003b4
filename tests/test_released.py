"""What was written for an earlier release, or saved with it, still works. tests/released/ never changes."""

import json
import os
import shutil
import tomllib
from dataclasses import fields
from pathlib import Path

from array_api_tests import api
from array_api_tests.engine.check import built_in_checks, jobs
from array_api_tests.results.report import read_report
from array_api_tests.spec import load_spec
from array_api_tests.target.adapters import Adapter

from .harness import ROOT, command, run_one, suite

RELEASED = Path(__file__).parent / "released"
NAMES = """ARRAYS AllOf Array Blueprint Call Case Code DType Equals HasDtype HasShape Holds HostArray
Independent Near Obeys OnDevice Raises Run Shares check exactly grid"""
ADAPTER_FIELDS = """name to_host put address use_device release devices streams autodiff conjugate has_buffers
has_views slow_calls setup notes"""


def test_every_result_id_is_still_judged():
    judged = {clause.id for job in jobs(load_spec("2025.12"), built_in_checks()) for clause in job.clauses}
    lines = map(str.split, (RELEASED / "ids.txt").read_text().splitlines())
    ids = {f"{name}/{clause}" for name, *clauses in lines for clause in clauses}
    assert len(ids) > 4000
    assert ids - judged == set()


def test_the_names_of_the_api_and_the_fields_of_an_adapter_remain():
    assert [name for name in NAMES.split() if not hasattr(api, name)] == []
    assert [field.name for field in fields(Adapter)][:15] == ADAPTER_FIELDS.split()
    assert Adapter("slow", slow_calls=True).call_cost == "compiles"


def test_a_check_that_lists_its_cases_meets_them_all():
    seen = set()

    @api.check("positive", clauses=["values"])
    def listed(run):
        def case(dtype, array):
            seen.add((dtype, array))
            return api.Case(
                api.Call("positive", array.of(dtype)), {"values": api.Equals(array.of(dtype).data)}
            )

        assert (run.lean, run.thorough, run.profile.name, run.failures) == (False, False, "default", 0)
        run.explore(case, run.dtypes("int8", "float32"), api.grid(array=api.ARRAYS), every=True)

    assert run_one(listed)["positive/values"].outcome == "passed"
    assert len(seen) == 2 * len(api.ARRAYS)


def test_a_report_opens_whole():
    saved, report = json.loads((RELEASED / "report.json").read_text()), read_report(RELEASED / "report.json")
    assert [[f.message for f in result.failures] for result in report.results] == [
        [failure["message"] for failure in result["failures"]] for result in saved["results"]
    ]
    shown = command("show", RELEASED / "report.json", "sort")
    assert shown.code == 0 and "unexpected keyword argument 'descending'" in shown.output


def test_a_baseline_still_covers_its_failures():
    # On some processors NumPy's sort also changes the sign of a zero, which the first release did not find.
    chosen = ["--array-api-function=sort", "--array-api-version=2025.12", "-k", "not signed_zeros"]
    assert suite("numpy", *chosen).code == 1
    assert suite("numpy", *chosen, f"--array-api-baseline={RELEASED / 'baseline.toml'}").code == 0


def test_a_baseline_is_upgraded_whole_from_a_report_of_the_release(tmp_path):
    path = shutil.copy(RELEASED / "baseline.toml", tmp_path)
    assert command("baseline", RELEASED / "report.json", "-o", path).code == 0
    old, new = (RELEASED / "baseline.toml").read_text(), Path(path).read_text()
    assert tomllib.loads(new)["format"] == 3
    assert set(old.splitlines()) - set(new.splitlines()) == {"format = 1"}


def test_a_baseline_of_format_2_excuses_what_it_did_and_is_upgraded_whole(tmp_path):
    path = shutil.copy(RELEASED / "baseline-2.toml", tmp_path)
    module, report = "tests.libraries.worsening:flip_refuses_negative_axes", tmp_path / "report.json"
    chosen = ["--array-api-function=flip", "--array-api-topic=values", f"--array-api-baseline={path}"]
    done = suite(module, *chosen, report=report)
    assert (done.code, done.failed) == (0, {"flip/values"}), done.output
    assert suite(module.replace("negative_axes", "any_axis"), *chosen).code == 1

    assert command("baseline", report, "-o", path).code == 0
    old, new = (tomllib.loads(Path(each).read_text()) for each in (RELEASED / "baseline-2.toml", path))
    assert new["format"] == 3
    assert [(e["id"], e["reason"]) for e in new["known"]] == [(e["id"], e["reason"]) for e in old["known"]]
    assert [e | {"seen_in": []} for e in new["known"][1:]] == [e | {"seen_in": []} for e in old["known"][1:]]
    assert new["tested"][1] == old["tested"][1]


def test_a_proposal_gives_its_verdicts():
    modules = [
        "--module=tests.libraries.adopting:top_k",
        "--module=tests.libraries.adopting:top_k_with_wrong_values",
    ]
    done = command("proposal", "try", RELEASED / "proposal", *modules)
    assert "| **Verdict** | **already conforms** | **would have to change** |" in done.output


def test_an_adapter_is_found_and_used(tmp_path):
    path = {"PYTHONPATH": os.pathsep.join(map(str, [ROOT, RELEASED / "adapter"]))}
    done = suite("torch", "--array-api-function=sin,sign", report=tmp_path / "report.json", env=path)
    assert "A note from the adapter." in done.output
    assert done.results["sin/values"]["outcome"] == done.results["sin/cotangent-dtype"]["outcome"] == "passed"
    scripts = [failure["repro"] for name in done.failed for failure in done.results[name]["failures"]]
    assert any("# from the adapter" in script and "x.detach().numpy(" in script for script in scripts)


def test_an_entry_for_one_scalar_still_covers_it_and_no_other(tmp_path):
    path, report = tmp_path / "known.toml", tmp_path / "report.json"
    entry = 'id = "pow/scalars-special-cases"\nkind = "wrong value"\nwhen = {value = ["0.5"]}'
    path.write_text(f"format = 2\n[[known]]\n{entry}\n")
    chosen = "--array-api-function=pow", "-k", "with_scalars", f"--array-api-baseline={path}"
    done = suite("numpy", *chosen, report=report)
    assert (done.code, done.failed) == (0, {"pow/scalars-special-cases"}), done.output
    assert command("baseline", report, "-o", path).code == 0
    (updated,) = tomllib.loads(path.read_text())["known"]
    assert updated["when"]["value"] == ["0.5"]
