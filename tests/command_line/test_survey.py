"""`survey`: through the command line, and the many kinds of result in this process."""

import re

import pytest

from array_api_tests.cli import main
from array_api_tests.survey.answer import Answer
from array_api_tests.survey.table import as_markdown
from array_api_tests.survey.worker import evaluate
from array_api_tests.target.loading import load_namespace
from faults.scoring import REFERENCE

from ..harness import command


def rows(markdown):
    head, _, *body = (re.split(r"(?<!\\)\|", line)[1:-1] for line in markdown.splitlines() if line[:1] == "|")
    return [{h.strip(): c.strip() for h, c in zip(head, row, strict=True) if c.strip()} for row in body]


def surveyed(source, module="numpy"):
    pytest.importorskip(module)
    answer = Answer(module)
    evaluate(source, load_namespace(module), answer)
    return rows(as_markdown(source, [answer]))


def test_each_library_gets_a_row_whatever_becomes_of_it(tmp_path):
    (tmp_path / "dying.py").write_text(
        "import os\n__version__ = '7'\n"
        "def ones(*a, **k): os.write(1, b'| last | words'); os.kill(os.getpid(), 9)"
    )
    modules = ["--module", "numpy", "dying", "--module=numpy", "--python=nowhere"]
    done = command("survey", "xp.ones(2, dtype='float32') / 0", *modules, cwd=tmp_path)
    assert done.code == 0, done.output
    sound, dying, absent = rows(done.output)
    assert (sound["Value"], sound["Dtype"], sound["Shape"]) == ("`[inf, inf]`", "`float32`", "`(2,)`")
    assert re.match(r"`numpy` \d", sound["Library"]) and "RuntimeWarning: divide" in sound["Warnings"]
    assert dying["Library"] == "`dying` 7" and re.match(r"crashed: .*signal 9.*words", dying["Error"])
    assert absent["Error"].startswith("cannot start") and "nowhere" in absent["Error"]


def test_it_exits_4_if_no_library_starts(tmp_path, capsys):
    hanging = "--module=exec('import time; time.sleep(600)')"
    assert main(["survey", "1", hanging, "--timeout=0.1", f"--output={tmp_path / 'table.md'}"]) == 4
    assert rows((tmp_path / "table.md").read_text())[0]["Error"] == "timed out: no answer within 0.1 s"
    assert main(["survey", "1", "--module=numpi"]) == 4
    assert "Did you mean numpy" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["xp.ones(", "--module=numpy"], "not valid Python"),
        (["x = 1", "--module=numpy"], "must end with an expression"),
        (["", "--module=numpy"], "must end with an expression"),
        (["1"], "--module"),
        (["1", "--python=python", "--module=numpy"], "the --module before it"),
        (["1", "--module=numpy", "--timeout=soon"], "--timeout"),
    ],
)
def test_bad_usage_exits_4(capsys, arguments, words):
    assert main(["survey", *arguments]) == 4
    assert words in capsys.readouterr().err


def test_a_result_is_taken_apart():
    source = "x = xp.asarray([0.1, -0.0], dtype=xp.float32); xp.unique_counts(x[:1]), x[1], x.shape, x.dtype"
    found = [[row.get(key, "").strip("`") for key in ("Part", "Value", "Dtype")] for row in surveyed(source)]
    assert found == [
        ["", "4 items", ""],
        ["[0]", "2 items", ""],
        ["[0].values", "[0.1]", "float32"],
        ["[0].counts", "[1]", "int64"],
        ["[1]", "-0.0", "float32"],
        ["[2]", "(2,)", ""],
        ["[3]", "float32", ""],
    ]


def test_what_only_equals_a_dtype_is_not_shown_as_one():
    found = surveyed("xp.float32, 'float32', xp.finfo(xp.float32), None", REFERENCE)
    assert [row["Type"] == "`dtype`" for row in found[1:]] == [True, False, False, False]


def test_a_long_or_endless_result_is_cut_short():
    assert surveyed("xp.arange(10**5)")[0]["Value"] == "`[0, 1, 2, ..., 99997, 99998, 99999]`"
    assert len(surveyed("x = []; x.append(x); x")) == 4


def test_a_lazy_result_is_computed():
    source = "x = xp.arange(3); x[x > 0], x.map_blocks(lambda block: 1 / 0, dtype=x.dtype, meta=np.ones(0))"
    _, masked, broken = surveyed(source, "dask.array")
    assert (masked["Value"], masked["Shape"]) == ("`[1, 2]`", "`(nan,), read as (2,)`")
    assert broken["Error"].startswith("when read: ZeroDivisionError") and broken["Shape"] == "`(3,)`"


def test_text_from_a_library_stays_text():
    text = r"'<b>a|b\n`c` @d \x1b'"
    _, value = surveyed(f"[{{1: {text}}}]")
    (raised,) = surveyed(f"import sys, warnings; print({text}); warnings.warn({text}); sys.exit({text})")
    assert raised["Error"].startswith("SystemExit")
    for cell in (value["Value"], raised["Printed"], raised["Warnings"], raised["Error"]):
        assert r"&lt;b&gt;a\|b" in cell and r"\`c\` @&#8288;d" in cell and "\x1b" not in cell
