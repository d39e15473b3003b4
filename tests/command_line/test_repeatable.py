"""The same options give the same results, however the run is divided."""

import json
import re
import shlex

import pytest

from ..running import assert_refused, run, tool

TROUBLE = "flip:wrong:uint16 tile:raise:int8"
FUNCTIONS = "flip,roll,tile,to_device"
SEED = "--array-api-seed=7"


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    done = run(
        tmp_path_factory.mktemp("whole"), TROUBLE, SEED, functions=FUNCTIONS, env={"PYTHONHASHSEED": "1"}
    )
    assert {"flip/values", "tile/values"} <= done.failed
    return done.report


@pytest.fixture(scope="module")
def shards(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shards")
    for index in (1, 2):
        run(
            folder, TROUBLE, SEED, f"--array-api-shard={index}/2", functions=FUNCTIONS, report=f"{index}.json"
        )
    return folder


def test_workers_and_the_hash_seed_change_nothing(tmp_path, whole):
    assert (
        run(tmp_path, TROUBLE, SEED, "-n2", functions=FUNCTIONS, env={"PYTHONHASHSEED": "2"}).report == whole
    )


def test_a_selection_changes_nothing(tmp_path, whole):
    done = run(tmp_path, TROUBLE, "--hypothesis-seed=7", functions="tile")
    assert done.report["results"] == [result for result in whole["results"] if result["function"] == "tile"]


def test_merged_shards_equal_the_whole_run(shards, whole):
    sizes = [len(json.loads((shards / f"{index}.json").read_text())["results"]) for index in (1, 2)]
    assert all(sizes)
    assert sum(sizes) == len(whole["results"])
    assert tool(shards, "merge", "2.json", "1.json", "-o", "all.json").code == 0
    assert json.loads((shards / "all.json").read_text()) == whole


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda r: r.update(seed=8), ["seed", "7 and 8"]),
        (lambda r: r.update(complete=False), ["incomplete"]),
        (lambda r: r["library"].update(version="2"), ["library.version"]),
        (lambda r: r["options"].update(profile="quick"), ["options.profile"]),
        (lambda r: r["options"].update(shard=None), ["not a shard"]),
        (lambda r: r["options"]["shard"].update(index=1), ["1/2 is repeated"]),
        (lambda r: r["options"]["shard"].update(count=3), ["number of shards"]),
        (lambda r: r["options"]["shard"].update(known="other"), ["baseline or lists"]),
    ],
)
def test_shards_of_different_runs_are_refused(tmp_path, shards, change, words):
    report = json.loads((shards / "2.json").read_text())
    change(report)
    (tmp_path / "other.json").write_text(json.dumps(report))
    assert_refused(
        tool(tmp_path, "merge", shards / "1.json", "other.json", "-o", "all.json"), "other.json", *words
    )
    assert not (tmp_path / "all.json").exists()


def test_a_missing_shard_is_named(tmp_path, shards):
    assert_refused(tool(tmp_path, "merge", shards / "1.json", "-o", "all.json"), "missing: 2/2")


def test_a_failure_with_a_random_seed_prints_the_command_that_repeats_it(tmp_path):
    first = run(tmp_path, TROUBLE, "--array-api-seed=random", "--max-examples=9", "-n1")
    program, *words = shlex.split(re.search(r"^repeat with: (.*)", first.output, re.MULTILINE)[1])
    assert program == "array-api-tests"
    assert f"--array-api-seed={first.report['seed']}" in words
    tool(tmp_path, *words, "--array-api-report=again.json", env={"TROUBLE": TROUBLE})
    assert json.loads((tmp_path / "again.json").read_text()) == first.report
