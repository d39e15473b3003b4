"""Known failures are green, anything new is red, and an update loses nothing that it cannot disprove."""

import copy
import json
import platform
from collections import Counter

import pytest

from array_api_tests.files import comments_in

from ..running import assert_refused, entries, failing_dtypes, run, tool

BASELINE = "--array-api-baseline=known.toml"
STRICT = ("-o", "xfail_strict=true")
TWO_WRONG = "flip:wrong:uint16+int8"


@pytest.fixture(scope="module")
def failing_report(tmp_path_factory):
    done = run(tmp_path_factory.mktemp("failing"), TWO_WRONG)
    assert (done.code, done.failed) == (1, {"flip/values"})
    return done.report


def update(folder, report, text=None, *args):
    (folder / "report.json").write_text(json.dumps(report))
    if text is not None:
        (folder / "known.toml").write_text(text)
    return tool(folder, "baseline", "report.json", "-o", "known.toml", *args)


def baseline(*tables):
    return "format = 1\n" + "".join(f"\n[[known]]\n{table}\n" for table in tables)


def cause(*lines):
    return baseline("covers = '''\n" + "\n".join(lines) + "'''")


def test_known_failures_are_green_with_any_seed_and_a_new_dtype_is_red(tmp_path, failing_report):
    assert update(tmp_path, failing_report).code == 0
    [entry] = entries(tmp_path / "known.toml")
    assert (entry["id"], entry["dtypes"], entry["kind"]) == ("flip/values", ["int8", "uint16"], "wrong value")

    green = run(tmp_path, TWO_WRONG, BASELINE, "--array-api-seed=random", *STRICT)
    assert green.code == 0, green.output
    assert green.results["flip/values"]["expected"]
    assert "1 failed (1 known)" in green.output

    red = run(tmp_path, TWO_WRONG + "+float32", BASELINE)
    assert red.code == 1
    new = [f["dtypes"] for f in red.results["flip/values"]["failures"] if not f["expected"]]
    assert new == [["float32"]]
    assert "gives wrong values" in red.output and "dtypes:   float32\n" in red.output


def test_a_known_special_case_does_not_hide_another(tmp_path):
    first = run(tmp_path, "sin:minus-zero:float32", "--array-api-topic=special-cases", functions="sin")
    assert first.failed == {"sin/minus-zero"}
    update(tmp_path, first.report)
    second = run(
        tmp_path,
        "sin:minus-zero-and-nan:float32",
        "--array-api-topic=special-cases",
        BASELINE,
        functions="sin",
    )
    assert second.code == 1
    assert {name: second.results[name]["expected"] for name in second.failed} == {
        "sin/minus-zero": True,
        "sin/nan": False,
    }


def test_entries_hold_only_within_their_limits(tmp_path):
    here = platform.system().lower()
    limits = {
        "int8": f'platform = ["sunos", "{here}"]\nlibrary_version = ">=0.9,<2"\nspec_version = ">=2023.12"',
        "int16": 'platform = "sunos"',
        "int32": 'library_version = "<1.0"',
        "int64": 'spec_version = "2021.12"',
        "uint8": f'platform = "{here}-vax"',
    }
    tables = [f'id = "flip/*"\ndtypes = ["{dtype}"]\n{limit}' for dtype, limit in limits.items()]
    # Saved as Windows PowerShell would save it.
    (tmp_path / "known.toml").write_bytes(baseline(*tables).replace("\n", "\r\n").encode("utf-16"))
    done = run(tmp_path, f"flip:wrong:{'+'.join(limits)}", BASELINE)
    failures = done.results["flip/values"]["failures"]
    assert len(failures) == len(limits)
    assert [failure["dtypes"] for failure in failures if failure["expected"]] == [["int8"]]


def test_fixed_and_stale_entries_are_listed_and_fail_on_request(tmp_path):
    text = baseline(
        'id = "flip/values"\ndtypes = ["int8", "uint16"]', 'id = "flip/valeus"', 'id = "roll/values"'
    )
    (tmp_path / "known.toml").write_text(text)
    done = run(tmp_path, "flip:wrong:uint16", BASELINE)
    assert done.code == 0
    assert "Fixed: known.toml, line 3: flip/values for int8" in done.output
    assert "Stale: known.toml, line 7: no check has the id flip/valeus" in done.output
    assert "roll/values" not in done.output
    assert run(tmp_path, "flip:wrong:uint16", BASELINE, *STRICT).code == 1


def test_an_entry_can_keep_one_dtype_from_running(tmp_path):
    ban = 'id = "flip/*"\ndtypes = ["uint16"]\nrun = false'
    (tmp_path / "known.toml").write_text(baseline(ban))
    done = run(tmp_path, "flip:abort:uint16", BASELINE, *STRICT)
    assert done.code == 0
    assert (done.results["flip/values"]["outcome"], done.results["flip/values"]["partial"]) == (
        "passed",
        True,
    )


def test_an_update_keeps_reasons_comments_and_what_was_not_run(tmp_path, failing_report):
    text = "# Ours.\n" + baseline(
        'id = "flip/dtype"\nreason = "fixed by now"',
        'id = "flip/shape"\nplatform = "sunos"',
        'id = "flip/values"\n# See the tracker.\ndtypes = ["int8", "float64"]\nreason = "say \\"why\\" é"',
        'id = "gone/values"',
        'id = "roll/values"  # not run',
    )
    (tmp_path / "known.toml").write_text(text, encoding="utf-8")
    assert "1 added, 2 fixed" in update(tmp_path, failing_report).output
    kept = [(e["id"], e.get("dtypes"), e["reason"]) for e in entries(tmp_path / "known.toml")]
    assert kept == [
        ("flip/shape", None, ""),
        ("flip/values", ["int8", "uint16"], 'say "why" é'),  # one cause
        ("gone/values", None, ""),
        ("roll/values", None, ""),
    ]
    written = (tmp_path / "known.toml").read_text(encoding="utf-8")
    assert all(comment in written for comment in ("# Ours.", "# See the tracker.", "# not run"))
    update(tmp_path, failing_report)
    assert (tmp_path / "known.toml").read_text(encoding="utf-8") == written
    update(tmp_path, failing_report, None, "--prune")
    assert "gone/values" not in [entry["id"] for entry in entries(tmp_path / "known.toml")]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["known.toml", "report.json"]


COMMENTED = """\
# at the head
format = 1

# above an entry
[[known]]  # on a header
id = "flip/values"  # on an id
dtypes = [
    "int8",  # on a dtype
    # within a list
    "uint16",
    "float64",  # on a dtype that is fixed
]
reason = "Kernel bug # 1, café"  # on a reason
# under an entry

# after an entry

[[known]]
id = "flip/dtype"
reason = "fixed by now"

# ==== a heading after an entry that goes ====

[[known]]
id = "linalg.det/values"
kind = "any"

# at the foot"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_update_loses_no_comment(tmp_path, failing_report, newline):
    (tmp_path / "known.toml").write_bytes(COMMENTED.replace("\n", newline).encode())
    update(tmp_path, failing_report)
    written = (tmp_path / "known.toml").read_text(encoding="utf-8")
    assert Counter(comments_in(COMMENTED)) <= Counter(comments_in(written))
    assert (len(comments_in(COMMENTED)), written.count("Kernel bug # 1, café")) == (12, 1)
    assert (
        written.index("a heading after") < written.index("linalg.det/values") < written.index("at the foot")
    )
    assert [(e["id"], e.get("dtypes"), e["kind"]) for e in entries(tmp_path / "known.toml")] == [
        ("flip/values", ["int8", "uint16"], "wrong value"),
        ("linalg.det/values", None, "any"),
    ]
    update(tmp_path, failing_report)
    assert (tmp_path / "known.toml").read_text(encoding="utf-8") == written


@pytest.mark.parametrize(
    ("options", "result"),
    [
        ({"skipped_dtypes": ["float64"]}, {}),
        ({"absent_dtypes": ["float64"]}, {}),
        ({"profile": "quick"}, {}),
        ({"max_size": 4}, {}),
        ({}, {"partial": True}),
        ({}, {"outcome": "blocked"}),
        ({}, {"outcome": "skipped"}),
    ],
)
def test_an_update_keeps_what_a_reduced_run_cannot_disprove(tmp_path, failing_report, options, result):
    report = copy.deepcopy(failing_report)
    report["options"] |= options
    next(r for r in report["results"] if r["id"] == "flip/dtype").update(result)
    update(tmp_path, report, baseline('id = "flip/dtype"\ndtypes = ["float64"]'))
    assert entries(tmp_path / "known.toml")[0] == {"id": "flip/dtype", "dtypes": ["float64"], "reason": ""}


def test_a_result_is_partial_if_one_of_its_checks_was_left_out(tmp_path):
    done = run(tmp_path, "", "-k", "test_cast", functions="astype")
    assert done.results["astype/inputs-unaltered"]["partial"]
    assert failing_dtypes(done.results["astype/inputs-unaltered"]) == []


def test_new_entries_can_be_limited_and_take_reasons_from_a_list(tmp_path, failing_report):
    (tmp_path / "xfails.txt").write_text(
        "# Broad.\narray_api_tests/test_manipulation_functions.py\n\n"
        "# Small integers\n# are lost.\narray_api_tests/test_manipulation_functions.py::test_flip\nnonsense\n"
    )
    done = update(tmp_path, failing_report, None, "--xfails-file=xfails.txt", "--limit=library-version")
    assert "xfails.txt, line 7" in done.output
    [entry] = entries(tmp_path / "known.toml")
    assert (entry["reason"], entry["library_version"]) == ("Small integers are lost.", "1.0")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("format = 1\n[[known]\n", ["line 2"]),
        ("format = 4\n", ["4 is newer than 3"]),
        pytest.param("format = 3\n" + "a." * 20000 + "a = 1\n", ["line 2"], id="dots"),
        (baseline("id = 'flip/values'\nseen_in = 'gone'"), ["line 3", "seen_in", "'gone'"]),
        ("format = 3\n[[tested]]\nclaims = {version = 2024}\n", ["line 2", "claims.version"]),
        ("[[known]]\nid = 'flip/values'\n", ["'format'"]),
        ("format = 1\n[[knwon]]\n", ["'knwon'", "Did you mean known?"]),
        (
            baseline("id = 'flip/values'", "id = 'flip/values'\ndtype = ['int8']"),
            ["line 6", "Did you mean dtypes?"],
        ),
        (baseline("reason = 'why'"), ["line 3", "'id' is missing"]),
        (baseline("id = 'flip'"), ["line 3", "API/clause"]),
        (baseline("id = 'flip/values'\nrun = 'no'"), ["line 3", "run", "true or false"]),
        (baseline("id = 'flip/values'\ndtypes = 'int8, int16'"), ["line 3", "dtypes"]),
        (baseline("id = 'sin/inf'\ndtypes = ['Float32']"), ["line 3", "'Float32'", "Did you mean float32"]),
        (baseline("id = 'add/values'\ndtypes = ['int8 & flaot64']"), ["line 3", "'flaot64'"]),
        (baseline("id = 'flip/values'\nwhen = {axis = []}"), ["line 3", "axis", "empty"]),
        ("format = 2\n[[tested]]\nclauses = ['sin/values']\n", ["line 2", "API: clause"]),
        (cause("flip/values", "flip: crash"), ["line 6", "'flip' is not of the form"]),
        (cause("flip/values; in sined"), ["line 5", "'sined'"]),
        (cause("flip/values; axis first"), ["line 5", "FACTOR is CLASS"]),
        (cause("flip/values; in int8; in int16"), ["line 5", "'dtypes' is given twice"]),
        (cause("flip/values; in int8  # why"), ["line 5", "cannot hold a comment"]),
        (cause("flip/values; platfrom = linux"), ["line 5", "Did you mean platform?"]),
        (cause("flip/values; in " + " & ".join(["standard"] * 9)), ["line 5", "more than 20000"]),
        (cause(), ["line 3", "covers", "empty"]),
        ("format = 3\n[[tested]]\ncatalogue = 2\n", ["line 2", "catalogue", "Upgrade"]),
        ("format = 3\n[[tested]]\nwithout = 'sin'\n", ["line 2", "API/clause"]),
        (baseline("id = 'flip/values'\nplatform = 'linx'"), ["line 3", "Did you mean linux?"]),
        (baseline("id = 'flip/values'\nlibrary_version = 'old'"), ["line 3", "library_version"]),
    ],
)
def test_a_malformed_baseline_is_refused_and_left_alone(tmp_path, failing_report, text, words):
    assert_refused(update(tmp_path, failing_report, text), "known.toml", *words)
    assert (tmp_path / "known.toml").read_text() == text


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda text: text[:200], ["line 1", "not valid JSON"]),
        (lambda text: "[]", ["not a report"]),
        (lambda text: "[" * 10**5, ["not valid JSON"]),
        (lambda text: text.replace('"format": 1', '"format": 7'), ["7 is newer"]),
        (lambda text: text.replace('"outcome": "failed"', '"outcome": "faild"'), ["results[", "'faild'"]),
        (lambda text: text.replace('"dtypes": ["int8"]', '"dtypes": [8]'), ["].failures[0].dtypes[0]"]),
    ],
)
def test_a_malformed_report_is_refused(tmp_path, failing_report, damage, words):
    (tmp_path / "report.json").write_text(damage(json.dumps(failing_report)))
    assert_refused(tool(tmp_path, "baseline", "report.json", "-o", "known.toml"), "report.json", *words)
    assert not (tmp_path / "known.toml").exists()


def test_keys_that_a_later_release_adds_to_a_report_are_passed_over(tmp_path, failing_report):
    later = failing_report | {"new": 1, "results": [r | {"new": 2} for r in failing_report["results"]]}
    assert update(tmp_path, later).code == 0


def test_a_huge_baseline_is_refused_unread(tmp_path):
    with (tmp_path / "known.toml").open("wb") as stream:
        stream.truncate(17 * 2**20)
    assert_refused(run(tmp_path, "", BASELINE), "known.toml", "16 MB")
