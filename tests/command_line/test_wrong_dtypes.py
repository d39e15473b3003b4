"""A known wrong dtype excuses no other wrong dtype."""

import json
import shutil

import pytest

from array_api_tests.results.model import combine

from ..made_reports import failed, failure
from ..running import assert_refused, entries, tool, worsening

BASELINE = "--array-api-baseline=known.toml"
NARROW = ["int16", "int32", "int8"]


def run(folder, library, *args):
    return worsening(folder, library, "sum", "--array-api-topic=dtype", *args)


def update(folder, *reports):
    done = tool(folder, "baseline", *(reports or ["report.json"]), "-o", "known.toml")
    assert done.code == 0, done.output
    return done


def given(folder):
    found = [entry for entry in entries(folder / "known.toml") if entry["id"] == "sum/dtype"]
    return sorted((entry.get("gives", []), entry["dtypes"]) for entry in found)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recorded")
    for name, library in (("own", "sum_keeps_its_dtype"), ("int32", "sum_gives_int32")):
        run(folder, library)
        shutil.copy(folder / "report.json", folder / f"{name}.json")
    update(folder)
    edit(folder / "known.toml", 'reason = ""', 'reason = "mine"')
    return folder


@pytest.fixture
def folder(recorded, tmp_path):
    return shutil.copytree(recorded, tmp_path / "copy")


def test_another_wrong_dtype_is_red_until_an_update(folder):
    assert given(folder) == [(["int32"], NARROW)]
    assert run(folder, "sum_gives_int32", BASELINE, "--array-api-seed=3").code == 0
    done = run(folder, "sum_gives_int8_for_matrices", BASELINE)
    assert done.code == 1
    assert "out has dtype int8, not int64" in done.output
    assert "sum/dtype now gives int8, but the entry has int32" in done.output
    assert "Fixed" not in done.output
    compared = tool(folder, "diff", "int32.json", "report.json")
    assert compared.code == 1
    assert "sum/dtype (must): now gives another wrong dtype: int8" in compared.output

    update(folder)
    assert given(folder) == [(["int32", "int8"], NARROW)]
    assert run(folder, "sum_gives_int8_for_matrices", BASELINE).code == 0


def test_an_update_replaces_the_dtype_and_keeps_the_reason(folder):
    (folder / "known.toml").write_text(
        'format = 3\n[[known]]\nid = "sum/dtype"\nkind = "wrong dtype"\ngives = "int32"\nreason = "mine"\n'
    )
    update(folder, "own.json")
    assert given(folder) == [(["input"], ["int16", "int8"]), (["int32"], ["int32"])]
    assert {e["reason"] for e in entries(folder / "known.toml") if e["id"] == "sum/dtype"} == {"mine"}
    before = (folder / "known.toml").read_text()
    assert "0 added, 0 fixed, 0 rewritten" in update(folder, "own.json").output
    assert (folder / "known.toml").read_text() == before


def test_the_dtype_of_the_input_is_one_class(folder):
    (folder / "known.toml").unlink()
    update(folder, "own.json")
    assert given(folder) == [(["input"], NARROW)]
    assert run(folder, "sum_keeps_its_dtype", BASELINE).code == 0
    assert run(folder, "sum_gives_int32", BASELINE).code == 1


def test_an_entry_that_does_not_say_excuses_any_until_an_update(folder):
    edit(folder / "known.toml", "; gives = int32", "")
    assert run(folder, "sum_keeps_its_dtype", BASELINE).code == 0
    update(folder)
    assert given(folder) == [(["input"], NARROW)]


def test_a_report_that_does_not_say_widens_nothing(folder):
    edit(folder / "report.json", '"got_dtypes"', '"unknown"')
    update(folder)
    assert given(folder) == [(["int32"], NARROW)]
    assert tool(folder, "diff", "report.json", "int32.json").code == 0


def test_each_job_of_a_matrix_keeps_its_own_dtype(folder):
    report = json.loads((folder / "own.json").read_text())
    report["environment"]["platform"] = "darwin"
    (folder / "own.json").write_text(json.dumps(report))
    update(folder, "own.json")
    found = [entry for entry in entries(folder / "known.toml") if entry["id"] == "sum/dtype"]
    assert {entry["reason"] for entry in found} == {"mine"}
    assert sorted(len(e.get("seen_in", [])) for e in found if "int8" in e["dtypes"]) == [1, 1]
    assert run(folder, "sum_gives_int32", BASELINE).code == 0
    assert run(folder, "sum_keeps_its_dtype", BASELINE).code == 1


def test_two_checks_of_one_clause_keep_the_dtypes_of_both():
    one, other = (failure("xp.sum(x)", "wrong dtype") for _ in range(2))
    one.got_dtypes, other.got_dtypes = ["int8"], ["int16"]
    [result] = combine([failed("sum/dtype", one), failed("sum/dtype", other)])
    assert [each.got_dtypes for each in result.failures] == [["int16", "int8"]]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [("= int32", "= int33", "int33"), (": wrong dtype", ": wrong value", "of the kind 'wrong dtype'")],
)
def test_a_mistake_in_the_key_is_refused(folder, old, new, words):
    edit(folder / "known.toml", old, new)
    assert_refused(tool(folder, "baseline", "report.json", "-o", "known.toml"), "gives", words)
