"""What was written for an earlier release, or saved with it, still works. tests/released/ never changes."""

import json
import os
import shutil
import tomllib
from dataclasses import fields, replace
from pathlib import Path

from array_api_tests import api
from array_api_tests.engine.check import built_in_checks, jobs
from array_api_tests.files import comments_in
from array_api_tests.results.baseline import read_baseline
from array_api_tests.results.report import read_report
from array_api_tests.spec import load_spec
from array_api_tests.target.adapters import Adapter

from ..harness import RELEASED, ROOT, command, suite
from ..running import assert_refused, entries

NAMES = """AllOf Array Call Case Code DType Equals HasDtype HasShape Holds HostArray
Independent Near Obeys OnDevice Raises Run Shares check exactly over arrays one_array dtypes PROMOTING
partner_dtypes dtype_keyword SHAPES ELEMENT_SHAPES SMALL_SHAPES FEW_SHAPES PARTNER_SHAPES ANY_VALUES
ORDERED_VALUES MODERATE_VALUES patterns choice keyword flag axes devices filled file_under Declaration
MayDecline dt kind_of"""
ADAPTER_FIELDS = """name to_host put address use_device release devices streams autodiff conjugate has_buffers
has_views"""
PORTED = """
from array_api_tests.api import *

{rules}
X = arrays(shape=SMALL_SHAPES.only("matrix", "rank 3"), values=MODERATE_VALUES.only("distinct"))
MODE = keyword(["largest", "smallest"])


@check("top_k", clauses=["values", "indices", "dtype", "fields"])
@over(x=X, k=choice([2, 1]), axis=choice([-1, 0]), mode=MODE)
def test_along(run, x, k, axis, **mode):
    if not x.shape or not 0 < k <= x.shape[axis] or 0 in x.shape:
        return None
    expect = rules(x.data, k, axis, mode) | dict(
        dtype=HasDtype(x.dtype, "out[0]"), fields=Holds("out.values is out[0]")
    )
    return Case(Call("top_k", x, k, axis=axis, **mode), expect)


@check("top_k", clauses=["flattened"])
@over(x=one_array(values=MODERATE_VALUES))
def test_flat(run, x):
    return Case(Call("top_k", x, 2), dict(flattened=AllOf(*rules(x.data.reshape(-1), 2, 0, dict()).values())))
"""


def test_every_result_id_is_still_judged():
    judged = {clause.id for job in jobs(load_spec("2025.12"), built_in_checks()) for clause in job.clauses}
    lines = map(str.split, (RELEASED / "ids.txt").read_text().splitlines())
    ids = {f"{name}/{clause}" for name, *clauses in lines for clause in clauses}
    assert len(ids) > 4000
    assert ids - judged == set()


def test_the_names_of_the_api_and_the_fields_of_an_adapter_remain():
    assert [name for name in NAMES.split() if not hasattr(api, name)] == []
    assert [field.name for field in fields(Adapter)][:12] == ADAPTER_FIELDS.split()
    assert Adapter("named", setup=["a"], notes=["b"], cost="slow").setup == ["a"]


def test_a_report_gets_the_fields_that_it_has_only_as_words():
    results = {result.id: result for result in read_report(RELEASED / "report.json").results}
    failure = results["sort/descending"].failures[0]
    assert (failure.keyword, failure.raises) == ("descending", True)
    assert "descending" in failure.keywords and failure.call.startswith("out = xp.sort(")
    assert failure.error.startswith("TypeError: ") and failure.inputs[0].dtype == failure.dtypes[0]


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
    generated = {each for each in comments_in(old) if each.startswith(("# must: ", "# should: "))}
    assert set(comments_in(old)) - set(comments_in(new)) == generated  # the examples replace them
    assert sorted(entries(Path(path)), key=repr) == sorted(entries(RELEASED / "baseline.toml"), key=repr)
    assert len(tomllib.loads(new)["known"]) == 2  # the keyword and the signature have one cause


def test_a_baseline_of_format_2_excuses_what_it_did_and_is_upgraded_whole(tmp_path):
    path = shutil.copy(RELEASED / "baseline-2.toml", tmp_path)
    module, report = "tests.libraries.worsening:flip_refuses_negative_axes", tmp_path / "report.json"
    chosen = ["--array-api-function=flip", "--array-api-topic=values", f"--array-api-baseline={path}"]
    done = suite(module, *chosen, report=report)
    assert (done.code, done.failed) == (0, {"flip/values"}), done.output
    assert suite(module.replace("negative_axes", "any_axis"), *chosen).code == 1

    assert command("baseline", report, "-o", path).code == 0
    old, new = read_baseline(RELEASED / "baseline-2.toml"), read_baseline(Path(path))
    assert tomllib.loads(new.text)["format"] == 3
    assert set(comments_in(old.text)) < set(comments_in(new.text))
    # The old entries stay for the job that made them.
    kept = [replace(entry, seen_in=[]) for entry in new.entries]
    assert [entry for entry in kept if entry in old.entries] == old.entries
    [today] = [entry for entry in kept if entry not in old.entries]
    assert (today.reason, [*today.when]) == ("Negative axes are not normalised", ["axis"])
    assert [record.ids for record in new.tested[:2]] == [record.ids for record in old.tested]
    assert len(old.tested[0].ids) == 7


def test_a_proposal_opens_and_gives_its_verdicts_once_its_checks_follow_the_changelog(tmp_path):
    folder = shutil.copytree(RELEASED / "proposal", tmp_path / "proposal")
    modules = [f"--module=tests.libraries.adopting:{name}" for name in ("top_k", "top_k_with_wrong_values")]
    assert_refused(command("proposal", "try", folder, *modules), "line 1: api.Blueprint", "CHANGELOG.md")

    old = (folder / "checks.py").read_text()
    rules = old[old.index("def lanes") : old.index("@check")]
    (folder / "checks.py").write_text(PORTED.format(rules=rules))
    done = command("proposal", "try", folder, *modules)
    assert "| **Verdict** | **already conforms** | **would have to change** |" in done.output


def test_an_adapter_is_found_and_used_once_it_follows_the_changelog(tmp_path):
    folder = shutil.copytree(RELEASED / "adapter", tmp_path / "adapter")
    path = {"PYTHONPATH": os.pathsep.join(map(str, [ROOT, folder]))}
    assert_refused(suite("torch", "--array-api-function=sin", env=path), 'cost="compiles"', "CHANGELOG.md")

    source = folder / "old_adapter.py"
    source.write_text(source.read_text().replace("slow_calls=True", 'cost="compiles"'))
    done = suite("torch", "--array-api-function=sin,sign", report=tmp_path / "report.json", env=path)
    assert "A note from the adapter." in done.output
    assert done.results["sin/values"]["outcome"] == done.results["sin/cotangent-dtype"]["outcome"] == "passed"
    scripts = [failure["repro"] for name in done.failed for failure in done.results[name]["failures"]]
    assert any(".detach().numpy(" in script for script in scripts)


def test_an_entry_for_one_scalar_still_covers_it_and_no_other(tmp_path):
    path, report = tmp_path / "known.toml", tmp_path / "report.json"
    entry = 'id = "pow/scalars-special-cases"\nkind = "wrong value"\nwhen = {value = ["0.5"]}'
    path.write_text(f"format = 2\n[[known]]\n{entry}\n")
    chosen = "--array-api-function=pow", "-k", "with_scalars", f"--array-api-baseline={path}"
    done = suite("numpy", *chosen, report=report)
    assert (done.code, done.failed) == (0, {"pow/scalars-special-cases"}), done.output
    assert command("baseline", report, "-o", path).code == 0
    (updated,) = entries(path)
    assert updated["when"]["value"] == ["0.5"]
