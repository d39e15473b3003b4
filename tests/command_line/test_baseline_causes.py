"""A baseline has a table for each cause, and an update changes no more of it than the library did."""

import difflib
import tomllib

import pytest

from array_api_tests import cli
from array_api_tests.errors import UsageError

from ..made_reports import failed, failure, result, saved
from ..running import entries, run

REFUSAL = "raised TypeError: f() got an unexpected keyword argument 'descending'"
ALL = ("float32", "float64", "int8")


def refusing(api, dtypes=ALL, name="x"):
    call = f"xp.{api}({name}, descending=True)"
    return failed(
        f"{api}/descending", *(failure(call, "raises TypeError", [d], REFUSAL, "descending") for d in dtypes)
    )


def library(*results):
    return [failed("sin/nan", failure("xp.sin(x)", got="out is 0.0, not nan")), *results]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "known.toml"


def update(path, results, **options):
    """The lines that change."""
    before = path.read_text() if path.exists() else ""
    report = saved(path.with_name("report.json"), results, options=options)
    assert cli.main(["baseline", report, "-o", str(path)]) == 0
    return [
        row for row in difflib.ndiff(before.splitlines(), path.read_text().splitlines()) if row[0] in "+-"
    ]


def causes(path):
    return {table["covers"]: table for table in tomllib.loads(path.read_text())["known"]}


def explain(path):
    """Gives each cause a title, a reason and a comment."""
    rows = path.read_text().replace('reason = ""', 'reason = "mine"  # ask').splitlines()
    path.write_text("".join("[[known]] # Ours\n" if "[[known]]" in row else f"{row}\n" for row in rows))


def test_a_cause_has_one_reason_and_an_example_and_eager_and_compiled_runs_share_it(path):
    update(path, library(refusing("sort"), refusing("argsort")))
    compiled = [refusing(api, ["int8"], "x2") for api in ("sort", "argsort")]
    update(path, compiled, mode="compiled")
    line = "{argsort sort}/descending: raises TypeError; in int8|float; compiled in int8"
    assert set(causes(path)) == {line, "sin/nan: wrong value; in float32"}
    assert causes(path)[line]["example"].endswith(f"sort(x, descending=True): {REFUSAL}")
    assert "[[known]] # `xp.sin(x)` " in path.read_text()


def test_a_small_change_in_the_library_changes_one_line(path):
    passing = result("argsort/descending")
    update(path, library(refusing("sort"), passing))
    explain(path)
    assert update(path, library(refusing("sort"), passing)) == []
    assert update(path, library(refusing("sort"), refusing("argsort"))) == [
        '- covers = "sort/descending: raises TypeError; in int8|float"',
        '+ covers = "{argsort sort}/descending: raises TypeError; in int8|float"',
    ]
    # The example follows, once it is mended.
    changed = update(path, library(result("sort/descending"), refusing("argsort", ["int8"])))
    assert [row.partition(" =")[0] for row in sorted(changed)] == [
        "+ covers",
        "+ example",
        "- covers",
        "- example",
    ]
    table = causes(path)["argsort/descending: raises TypeError; in int8"]
    assert (table["reason"], table["example"][:11]) == ("mine", "xp.argsort(")
    assert [path.read_text().count(comment) for comment in ("# Ours", "# ask")] == [2, 2]


def test_a_new_cause_comes_after_the_known_ones_and_has_no_reason(path):
    update(path, library())
    explain(path)
    update(path, library(refusing("sort"), refusing("argsort")))
    assert [table["reason"] for table in causes(path).values()] == ["mine", ""]


def test_causes_stay_as_the_user_arranged_them(path):
    path.write_text(
        'format = 3\n\n[[known]]\nreason = "one"\nplatform = ["linux", "darwin"]\nkind = "raises TypeError"\n'
        "covers = '''\n    sort/descending;\n        in float32 | float64\n'''\n\n"
        '[[known]]\nreason = "two"\ncovers = "sort/descending: raises TypeError; in int8"\n'
    )
    results = [refusing("sort")]
    report = saved(path.with_name("report.json"), results, environment={"platform": "linux"})
    before = path.read_text()
    assert cli.main(["baseline", report, "-o", str(path)]) == 0
    assert path.read_text().startswith(before)
    assert [entry.get("platform") for entry in entries(path)] == [["linux", "darwin"], None]


def test_flat_entries_join_their_cause_and_none_gets_the_reason_of_another(path):
    tables = [("sort", "mine"), ("argsort", "mine"), ("unique_values", "")]
    path.write_text(
        "format = 1\n"
        + "".join(
            f'# on {api}\n[[known]]\nid = "{api}/descending"\nreason = "{why}"\n' for api, why in tables
        )
    )
    update(path, [refusing(api) for api, _ in tables])
    assert {covers.partition("/")[0]: table["reason"] for covers, table in causes(path).items()} == {
        "{argsort sort}": "mine",
        "unique_values": "",
    }
    assert all(f"# on {api}\n" in path.read_text() for api, _ in tables)


def test_an_entry_that_another_makes_needless_leaves_its_comment(path):
    exact = '[[known]]\nid = "sin/nan"\ndtypes = ["float32"]\nkind = "wrong value"\n'
    path.write_text(f'format = 2\n{exact}\n# mine\n[[known]]\nid = "sin/nan"\n')
    update(path, library())
    assert list(causes(path)) == ["sin/nan: wrong value; in float32"]
    assert "# mine\n" in path.read_text()


def test_a_fixed_or_stale_entry_is_listed_with_its_own_line(tmp_path, path):
    path.write_text(
        'format = 3\n[[known]]\ncovers = """\nflip/values: wrong value;\n  in uint16\n\n'
        'flip/{dtype shape}: wrong value; in signed\nflip/valeus"""\n'
    )
    done = run(tmp_path, "flip:wrong:uint16+int8", "--array-api-baseline=known.toml")
    excused = {each["dtypes"][0]: each["expected"] for each in done.results["flip/values"]["failures"]}
    assert (done.code, excused) == (1, {"int8": False, "uint16": True})
    assert "Stale: known.toml, line 8: no check has the id flip/valeus" in done.output
    assert [row for row in done.output.splitlines() if row.startswith("Fixed")] == [
        f"Fixed: known.toml, line 7: flip/{clause} (wrong value)" for clause in ("dtype", "shape")
    ]


def test_an_old_generated_comment_goes_only_if_nobody_can_have_edited_it(path):
    ours = f"# must: {REFUSAL}\n"
    above = {"sort": f"{ours}# mine\n", "argsort": ours.replace("\n", " (ask)\n"), "take": "# must: fix\n"}
    tables = [f'{comments}[[known]]\nid = "{api}/descending"\n' for api, comments in above.items()]
    path.write_text("\n".join(["format = 1\n", *tables]))
    update(path, [refusing(api) for api in above])
    assert ours not in path.read_text()
    assert all(comment in path.read_text() for comment in ("# mine\n", above["argsort"], above["take"]))


def test_an_update_names_the_reasons_that_it_drops(path, capsys):
    update(path, library())
    explain(path)
    update(path, library())
    assert "mine" not in capsys.readouterr().out
    path.write_text(path.read_text().replace("wrong value; in", "wrong value in"))
    update(path, library())
    assert "This reason went with its last entry: mine\n" in capsys.readouterr().out


def test_ids_that_lose_the_row_with_their_kind_do_not_excuse_everything(path):
    results = [failed(f"f{n}/clause-{n}", *refusing("sort").failures) for n in range(12)]
    update(path, results)
    [covers] = causes(path)
    path.write_text(path.read_text().replace(covers, covers.partition("\n")[0]))
    with pytest.raises(UsageError, match="the line ends in ','"):
        entries(path)


@pytest.mark.parametrize(
    ("rest", "words"),
    [
        ("; compiled in float32", "line 3: 'compiled in' needs the eager dtypes"),
        ("; in float32;\naxis is first", "line 3: the line ends in ';'. Indent"),
        ("; axis is first |", "line 3: the line ends in '|'"),
        ("; axis is first\n  prod/values: crash", "line 3: two lines run together"),
        ("\n<<<<<<< HEAD\nprod/values\n=======\n>>>>>>> theirs", "line 4: a merge conflict"),
    ],
)
def test_a_slip_in_a_line_is_refused_and_changes_nothing(path, capsys, rest, words):
    text = f'format = 3\n[[known]]\ncovers = """sum/values: wrong value{rest}"""\n'
    path.write_text(text)
    assert cli.main(["baseline", saved(path.with_name("report.json"), library()), "-o", str(path)]) == 4
    assert words in capsys.readouterr().err
    assert path.read_text() == text


def test_a_misspelt_covers_is_named(path):
    path.write_text('format = 3\n[[known]]\nexample = "x"\ncover = "sum/values"\n')
    with pytest.raises(UsageError, match="line 2: the key 'covers' is missing"):
        entries(path)
