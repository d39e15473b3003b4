"""One baseline serves all the jobs of a CI matrix, and no job's update takes what another needs."""

import copy
import json
import resource
import shutil
import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest

from ..harness import ROOT
from ..running import assert_refused, entries, run, tool, worsening

BASELINE = "--array-api-baseline=known.toml"
STRICT = ("-o", "xfail_strict=true")
VALUES = ("--array-api-topic=values", "-k", "not sequence and not script")
JOBS = {"old": "1.0 1.26.4 int8 int16", "middle": "1.0 2.1.3 int16 float32", "new": "1.0 2.4.6"}


def wrapper(folder, job, *args):
    module = "--array-api-module=tests.libraries.wrapper:xp"
    return run(folder, "", module, *VALUES, *args, env={"WRAPPER": job})


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    return {name: wrapper(tmp_path_factory.mktemp(name), job).report for name, job in JOBS.items()}


def update(folder, *reports, options=()):
    names = [f"{number}.json" for number in range(len(reports))]
    for name, report in zip(names, reports, strict=True):
        (folder / name).write_text(json.dumps(report))
    return tool(folder, "baseline", *names, "-o", "known.toml", *options)


def record(folder, *reports, options=()):
    """Write the baseline, and give every entry a reason."""
    done, path = update(folder, *reports, options=options), folder / "known.toml"
    assert done.code == 0, done.output
    path.write_text(path.read_text().replace('reason = ""', 'reason = "mine"'))
    return known(folder)


def known(folder):
    """What the entries excuse and why, wherever they were seen."""
    found = entries(folder / "known.toml")
    return {(e["id"], dtype, e["reason"]) for e in found for dtype in e.get("dtypes", [""])}


def wrong(*dtypes):
    return {("flip/values", dtype, "mine") for dtype in dtypes}


def changed(report, failing=None, **parts):
    report = copy.deepcopy(report)
    for key, part in parts.items():
        report[key] = report[key] | part if isinstance(part, dict) else part
    for result in report["results"] if failing is not None else ():
        result["failures"] = [each for each in result["failures"] if set(each["dtypes"]) <= set(failing)]
        if result["outcome"] == "failed" and not result["failures"]:
            result["outcome"] = "passed"
    return report


def test_every_job_is_green_and_stays_so_after_an_update_from_any_one(tmp_path, reports):
    assert record(tmp_path, *reports.values()) == wrong("int8", "int16", "float32")
    seen = {entry["dtypes"][0]: entry["seen_in"] for entry in entries(tmp_path / "known.toml")}
    assert seen == {
        "int8": ["numpy 1.26.4"],
        "int16": ["numpy 1.26.4", "numpy 2.1.3"],
        "float32": ["numpy 2.1.3"],
    }
    text = (tmp_path / "known.toml").read_text()
    for job in JOBS.values():
        done = wrapper(tmp_path, job, BASELINE, *STRICT)
        assert done.code == 0, done.output
        assert update(tmp_path, done.report).code == 0
        assert (tmp_path / "known.toml").read_text() == text

    # A job that did not have a failure may not gain it. One that the baseline does not know has them all.
    assert wrapper(tmp_path, "1.0 2.4.6 int8", BASELINE).code == 1
    unknown = wrapper(tmp_path, "1.0 2.2.0 int8", BASELINE, *STRICT)
    assert unknown.code == 0
    assert "2 entries do not fail here" in unknown.output


def test_a_fix_in_a_later_release_is_listed_and_goes_once_no_job_has_the_failure(tmp_path, reports):
    record(tmp_path, reports["old"], reports["middle"])
    done = wrapper(tmp_path, "1.1 1.26.4", BASELINE, *STRICT)
    assert (done.code, done.output.count("Fixed: known.toml")) == (1, 2)
    update(tmp_path, done.report)
    assert known(tmp_path) == wrong("int16", "float32")
    update(tmp_path, changed(reports["middle"], ["float32"], library={"version": "1.1"}))
    assert known(tmp_path) == wrong("float32")
    assert len(tomllib.loads((tmp_path / "known.toml").read_text())["tested"]) == 2
    update(tmp_path, done.report, options=["--retire"])
    assert known(tmp_path) == set()


def test_releases_that_are_recorded_side_by_side_keep_their_entries(tmp_path, reports):
    def release(version, *failing):
        return changed(reports["old"], failing, library={"version": version})

    record(tmp_path, release("2.0", "int16"), release("1.0", "int8"))
    for version in ("1.5", "0.9"):
        update(tmp_path, release(version))
        assert known(tmp_path) == wrong("int8", "int16")
    update(tmp_path, release("2.1.dev3"))
    assert known(tmp_path) == wrong("int8")
    update(tmp_path, release("1.0.1"))
    assert known(tmp_path) == set()


@pytest.mark.parametrize("limit", [[], ["--limit=library-version"]])
def test_another_release_of_the_wrapped_library_removes_nothing(tmp_path, reports, limit):
    before = record(tmp_path, reports["middle"], options=limit)
    assert "kept for other jobs" in update(tmp_path, reports["new"], options=limit).output
    assert known(tmp_path) == before == wrong("int16", "float32")


def test_reports_of_one_job_count_together(tmp_path, reports):
    record(tmp_path, reports["old"])
    update(tmp_path, changed(reports["old"], ["int8"]), changed(reports["old"], ["int16"], seed=1))
    assert known(tmp_path) == wrong("int8", "int16")


def test_another_device_removes_nothing(tmp_path):
    options = ("flip_zeros_on_device_1", "flip", *VALUES)
    before = record(tmp_path, worsening(tmp_path, *options, "--array-api-device=1").report)
    default = worsening(tmp_path, *options, BASELINE)
    assert "Fixed" not in default.output
    update(tmp_path, default.report)
    assert known(tmp_path) >= before >= wrong("int8")


def test_an_older_standard_removes_nothing_and_another_library_is_refused(tmp_path):
    options = ("flip_refuses_complex", "flip", *VALUES)
    before = record(tmp_path, worsening(tmp_path, *options).report)
    older = worsening(tmp_path, *options, BASELINE, "--array-api-version=2021.12", *STRICT)
    assert older.code == update(tmp_path, older.report).code == 0
    assert known(tmp_path) == before == wrong("complex64", "complex128")
    other = run(tmp_path, "", "--array-api-module=numpy", *VALUES, BASELINE, *STRICT)
    assert other.code == 0
    assert_refused(update(tmp_path, other.report), "tests.libraries.worsening", "a report of numpy")
    assert known(tmp_path) == before


def test_what_draws_found_is_removed_only_by_the_same_draws(tmp_path):
    options = ("flip", *VALUES, "--max-examples=100")
    found = worsening(tmp_path, "flip_refuses_six_axes", *options).report
    before = record(tmp_path, found)
    missed = worsening(
        tmp_path, "flip_refuses_six_axes", "flip", *VALUES, "--max-examples=0", BASELINE, *STRICT
    )
    assert (missed.code, missed.failed) == (0, set())
    passing = changed(found, [])
    for other in (missed.report, passing | {"seed": 1}, changed(passing, environment={"hypothesis": "7"})):
        update(tmp_path, other)
        assert known(tmp_path) == before != set()
    update(tmp_path, passing)
    assert known(tmp_path) == set()


def test_another_instruction_set_removes_nothing(tmp_path):
    published = ROOT / "reports" / "baselines" / "torch.toml"
    before = entries(shutil.copy(published, tmp_path / "known.toml"))
    options = ("--array-api-module=torch", "--array-api-topic=special-cases", BASELINE)
    done = run(tmp_path, "", *options, functions="remainder", env={"ATEN_CPU_CAPABILITY": "default"})
    assert done.report["environment"]["cpu"] == "DEFAULT"
    assert "Fixed" not in done.output
    assert "entries do not fail here" in done.output
    assert " 0 fixed" in update(tmp_path, done.report).output
    before, after = (
        [{k: v for k, v in e.items() if k not in ("seen_in", "draws")} for e in each]
        for each in (before, entries(tmp_path / "known.toml"))
    )
    assert [e for e in before if e["id"].startswith("remainder/") and e not in after] == []


@pytest.mark.parametrize("environment", [{"cpu": "VSX3"}, {"cpu-settings": "NPY_DISABLE_CPU_FEATURES=AVX2"}])
def test_another_processor_removes_nothing(tmp_path, reports, environment):
    before = record(tmp_path, reports["old"])
    update(tmp_path, changed(reports["old"], [], environment=environment))
    assert known(tmp_path) == before


def test_entries_can_be_limited_to_a_wrapped_version_a_device_and_an_instruction_set(tmp_path, reports):
    limits = [f"--limit={name}" for name in ("wrapped-version", "device", "cpu")]
    record(tmp_path, reports["old"], options=limits)
    [entry], cpu = entries(tmp_path / "known.toml"), reports["old"]["environment"]["cpu"]
    assert (entry["wrapped_version"], entry["device"], entry["cpu"]) == ("1.26.4", ["cpu"], [cpu])

    limited = {
        "int8": f'wrapped_version = "<2"\ndevice = "cpu"\ncpu = ["VSX3", "{cpu.lower()}"]',
        "int16": 'wrapped_version = ">=2"',
        "int32": 'device = "cuda:0"',
        "int64": 'cpu = "VSX3"',
    }
    tables = [f'[[known]]\nid = "flip/values"\ndtypes = "{name}"\n{text}\n' for name, text in limited.items()]
    (tmp_path / "known.toml").write_text("format = 3\n" + "".join(tables))
    failures = wrapper(tmp_path, f"1.0 1.26.4 {' '.join(limited)}", BASELINE).results["flip/values"][
        "failures"
    ]
    assert {each["dtypes"][0]: each["expected"] for each in failures} == {n: n == "int8" for n in limited}


def test_a_limit_to_an_unknown_version_is_refused(tmp_path, reports):
    for version in ("unknown", "3fa2 (local)"):
        report = changed(reports["old"], library={"version": version})
        assert_refused(update(tmp_path, report, options=["--limit=library-version"]), "--limit", version)
    assert not (tmp_path / "known.toml").exists()


def test_a_known_crash_stays_as_it_is_written(tmp_path, reports):
    guard = (
        '[[known]]\nid = "flip/*"\ndtypes = ["uint8"]\nreason = "mine"\noutcome = "crashed"\nrun = false\n'
    )
    update(tmp_path, reports["new"])
    with (tmp_path / "known.toml").open("a") as stream:
        stream.write(guard)
    for job in (JOBS["new"], "1.0 2.2.0"):
        done = wrapper(tmp_path, job, BASELINE)
        assert done.code == update(tmp_path, done.report).code == 0
        assert entries(tmp_path / "known.toml") == tomllib.loads(guard)["known"]


def test_a_retired_job_takes_its_known_crash_with_it(tmp_path, reports):
    update(tmp_path, reports["old"], reports["new"])
    with (tmp_path / "known.toml").open("a") as stream:
        stream.write('[[known]]\nid = "flip/values"\nrun = false\nseen_in = "numpy 1.26.4"\n')
    update(tmp_path, reports["new"], options=["--retire"])
    assert known(tmp_path) == set()


def test_updates_at_once_lose_nothing_and_thousands_of_wildcards_take_seconds(tmp_path, reports):
    wide = "".join(f'[[known]]\nid = "*{number}/val*"\nreason = "mine"\n\n' for number in range(3000))
    (tmp_path / "known.toml").write_text(f"format = 1\n{wide}")
    for name in ("old", "middle"):
        (tmp_path / f"{name}.json").write_text(json.dumps(reports[name]))
    start = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    with ThreadPoolExecutor() as pool:
        done = [
            pool.submit(tool, tmp_path, "baseline", f"{n}.json", "-o", "known.toml")
            for n in ("old", "middle")
        ]
    assert [each.result().code for each in done] == [0, 0]
    assert resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - start < 30
    found = known(tmp_path)
    assert len(found) == 3003
    assert {dtype for name, dtype, _ in found if name == "flip/values"} == {"int8", "int16", "float32"}
    assert sorted(path.name for path in tmp_path.iterdir()) == ["known.toml", "middle.json", "old.json"]
