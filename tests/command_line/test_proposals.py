"""Writing a proposal, laying it over a version, and trying it on libraries."""

import re
import sys

import pytest

from array_api_tests.cli import main
from array_api_tests.proposals import apply_proposals
from array_api_tests.spec import load_spec
from faults.scoring import REFERENCE

from ..harness import ROOT, command, reproduces, suite

HEAD = 'format = 1\ntitle = "A change"\n'
NEW_CLAUSE = HEAD + '[clauses.astype]\nmine = { topic = "copy", says = "It is so." }\n'
EXP2 = HEAD + "[api.exp2]\nlike = 'exp'\n"
BY_NAME = HEAD + "[api.exp2]\nchapter = 'elementwise'\nsignature = '(x, /)'\n"
IMPORTS = "import numpy as np; from array_api_tests.api import *\n"


def written(folder, overlay, checks=None, encoding="utf-8"):
    folder.mkdir(exist_ok=True)
    (folder / "proposal.toml").write_text(overlay, encoding)
    if checks is not None:
        (folder / "checks.py").write_text(IMPORTS + checks)
    return str(folder)


def row(output, title):
    line = next(line for line in output.splitlines() if line.startswith(f"| {title} |"))
    return [cell.strip("* ") for cell in line.split("|")[2:-1]]


def test_a_new_proposal_runs_as_it_is_written(tmp_path):
    assert command("proposal", "new", "mine", cwd=tmp_path).code == 0
    (tmp_path / "aliasing.py").write_text("from numpy import *\npositive = lambda x, /: x\n")
    done = command(
        "proposal", "try", "mine", "--module=numpy", "--module=aliasing", "-o", "out.md", cwd=tmp_path
    )
    assert done.code == 0 and "[2/2] aliasing: done" in done.output
    markdown = (tmp_path / "out.md").read_text("utf-8")
    assert row(markdown, "**Verdict**") == ["already conforms", "would have to change"]
    assert "out is x itself" in markdown and "[2/2]" not in markdown
    again = command("proposal", "new", "mine", cwd=tmp_path)
    assert again.code == 4 and "exists already" in again.output


def test_the_example_in_the_docs_runs_and_is_under_30_lines(tmp_path):
    page = (ROOT / "docs" / "proposals.md").read_text("utf-8")
    overlay, checks = (re.search(rf"```{kind}\n(.*?)```", page, re.S)[1] for kind in ("toml", "python"))
    assert len((overlay + checks).splitlines()) < 30
    done = command("proposal", "try", written(tmp_path, overlay, checks), "--module=numpy", "--profile=quick")
    assert done.code == 0 and row(done.output, "**Verdict**") == ["would stop conforming"]


def test_try_tells_who_conforms_who_would_stop_and_who_cannot_be_tried(tmp_path):
    (tmp_path / "dying.py").write_text("import os\nos._exit(7)\n")
    (tmp_path / "noisy.py").write_text("print('| noise')\nraise OSError('<b>no</b> | \\x1b[2J driver')\n")
    done = command(
        *("proposal", "try", "astype-default-no-copy", "--profile=quick"),
        *("--module", REFERENCE, "--python", sys.executable),
        *("--module", "tests.libraries.adopting:astype_default_no_copy"),
        *("--module", "noisy", "--module", "dying", "--module", "numpy", "--python", tmp_path / "absent"),
        cwd=tmp_path,
    )
    assert done.code == 0, done.output
    verdicts = ["would stop conforming", "already conforms", "cannot start", "crashed", "cannot start"]
    assert row(done.output, "**Verdict**") == verdicts
    assert row(done.output, "Today: `astype/default-copy`")[:2] == ["✓ holds", "✗ fails"]
    assert "&lt;b&gt;no&lt;/b&gt; \\|" in done.output and "exit code 7" in done.output
    assert "\x1b" not in done.output and "| noise" not in done.output
    assert reproduces(re.search(r"```python\n(.*?)```", done.output, re.S)[1])


def test_try_exits_4_if_no_library_could_be_tried(tmp_path):
    (tmp_path / "hanging.py").write_text("import time\ntime.sleep(60)\n")
    done = command("proposal", "try", "top-k", "--module=hanging", "--timeout=0.5", cwd=tmp_path)
    assert done.code == 4 and row(done.output, "**Verdict**") == ["timed out"]


def test_a_check_that_raises_is_blamed_on_its_line_and_not_on_the_library(tmp_path):
    folder = written(
        tmp_path, NEW_CLAUSE, '@check("astype", clauses=["mine"])\ndef test_it(run):\n    1 / 0\n'
    )
    done = command("proposal", "try", folder, "--module=numpy")
    assert done.code == 4 and "checks.py, line 4: ZeroDivisionError" in done.output


def test_a_run_has_the_proposed_clauses_and_not_those_that_they_replace(tmp_path):
    overlay = (
        HEAD + '[clauses.astype]\ndefault-copy = { says = "No copy." }\ncast-copy = { withdrawn = true }'
    )
    checks = """
@check("astype", clauses=["default-copy"])
def test_no_copy(run):
    call = Call("astype", Array(np.arange(6, dtype="int8")), DType("int8"))
    run.verify(Case(call, {"default-copy": Holds("out is x")}))
"""
    done = suite(
        "tests.libraries.adopting:astype_default_no_copy",
        f"--array-api-proposal={written(tmp_path, overlay, checks)}",
        *("--array-api-function=astype", "--array-api-topic=copy", "--array-api-profile=quick"),
        report=tmp_path / "report.json",
    )
    changed = done.results["astype/default-copy"]
    assert (done.code, changed["level"], changed["outcome"]) == (0, "proposal", "passed"), done.output
    assert "astype/cast-copy" not in done.results and done.results["astype/forced-copy"]["level"] == "must"


def test_a_special_case_can_be_changed_with_no_python(tmp_path):
    overlay = HEAD + '[clauses.sqrt]\nminus-zero = { rule = "-0 -> +0", says = "The root of -0 is +0." }'
    (tmp_path / "unsigned.py").write_text(
        "import numpy\nfrom numpy import *\nsqrt = lambda x, /: numpy.sqrt(x + 0)"
    )
    done = command(
        "proposal", "try", written(tmp_path, overlay), "--module=numpy", "--module=unsigned", cwd=tmp_path
    )
    assert row(done.output, "**Verdict**") == ["would stop conforming", "already conforms"]
    assert row(done.output, "Today: `sqrt/minus-zero`") == ["✓ holds", "✗ fails"]


def test_withdrawing_an_api_or_a_shared_clause_leaves_the_version_itself_alone(tmp_path):
    overlay = HEAD + "[api.flip]\nwithdrawn = true\n[clauses.roll]\nstays-on-device = { withdrawn = true }"
    proposed = apply_proposals("2025.12", [written(tmp_path, overlay)], ROOT)
    assert not proposed.spec.apis["flip"].clauses
    assert {"flip/present", "roll/stays-on-device"} <= {clause.id for clause in proposed.replaced}
    assert "stays-on-device" in load_spec("2025.12").apis["roll"].clauses


def test_a_default_is_changed_in_whatever_signature_the_version_has():
    signatures = [
        apply_proposals(version, ["astype-default-no-copy"], ROOT).spec.apis["astype"].signature
        for version in ("2021.12", "2023.12")
    ]
    assert signatures == ["(x, dtype, /, *, copy=False)", "(x, dtype, /, *, copy=False, device=None)"]


def test_proposals_combine_unless_they_touch_the_same_thing(tmp_path):
    names = ["astype-tristate-copy", "astype-default-no-copy"]
    assert apply_proposals("2025.12", names * 2, ROOT).names == names
    rival = written(tmp_path, HEAD + "[clauses.astype]\ncast-copy = { withdrawn = true }")
    done = suite("numpy", f"--array-api-proposal={rival}", f"--array-api-proposal={names[0]}")
    assert done.code == 4 and "both have clauses.astype.cast-copy" in done.output


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_read(tmp_path, encoding):
    overlay = (HEAD + "[api.flip]\ndefaults = { axis = '0' }\n").replace("\n", "\r\n")
    proposed = apply_proposals("2025.12", [written(tmp_path, overlay, encoding=encoding)], ROOT)
    assert proposed.spec.apis["flip"].signature == "(x, /, *, axis=0)"


@pytest.mark.parametrize(
    ("overlay", "checks", "cause"),
    [
        ("format = ", None, "not valid TOML"),
        ('title = "x"', None, "'format' is missing"),
        ("format = 2", None, "has format 2"),
        ("format = 1", None, "'title' is missing"),
        (HEAD, None, "proposes nothing"),
        (HEAD + 'link = "javascript:alert(1)"', None, "http or https"),
        (HEAD + "[clause.astype]", None, "Did you mean clauses"),
        (HEAD + '[clauses.astype]\nmine = "It is so."', None, "must be a table"),
        (HEAD + "[clauses.astyp]\nvalues = {}", None, "Did you mean astype"),
        (HEAD + "[clauses.linalg.svd]\nvalues = {}", None, "quote a name with a dot"),
        (HEAD + "[clauses.isin]\nvalues = {}", None, "isin is not in version 2024.12"),
        (HEAD + "[clauses.astype]\ndefault-cpy = { withdrawn = true }", None, "Did you mean default-copy"),
        (HEAD + "[clauses.astype]\ndefault-cpy = { says = 'x' }", None, "unknown clause 'default-cpy'"),
        (HEAD + "[clauses.astype]\nvalues = { withdraw = true }", None, "Did you mean withdrawn"),
        (HEAD + "[clauses.astype]\nvalues = { withdrawn = 'no' }", None, "must be true or false"),
        (HEAD + "[clauses.astype]\nvalues = { level = 'should' }", None, "leave out level"),
        (HEAD + "[clauses.astype]\nvalues = { topic = 'value' }", None, "unknown topic 'value'"),
        (HEAD + "[clauses.sqrt]\nminus-zero = { rule = '-0 -> +0' }", None, "give says as well"),
        (HEAD + "[api.astype]\nsignature = 'x, dtype'", None, "cannot read the signature"),
        (HEAD + "[api.astype]\nsignature = '(x=print(1))'", None, "defaults must be literals"),
        (HEAD + "[api.astype]\ndefaults = { cpy = 'None' }", None, "unknown parameter 'cpy'"),
        (HEAD + "[api.astype]\ndefaults = { copy = false }", None, "as Python source in a string"),
        (HEAD + "[api.novel]\nchapter = 'sets'", None, "needs a signature"),
        (HEAD + "[api.'a;b']\nchapter = 'sets'\nsignature = '()'", None, "must be a Python name"),
        (HEAD + "[api.special.erf]\nlike = 'exp'", None, 'quote a name with a dot: [api."special.erf"]'),
        (HEAD + "[api.exp2]\nlike = 'expp'", None, "Did you mean exp"),
        (HEAD + "[api.exp]\nlike = 'log'", None, "like is for a new API"),
        (HEAD + "[api.plus]\nlike = '__add__'", None, "like is for functions"),
        (HEAD + "[api.amax]\nlike = 'max'\nsignature = '(x, /)'", None, "Keep those parameters"),
        (HEAD + "[api.ptp]\nlike = 'max'\nformula = 'x'", None, "a formula is for an element-wise function"),
        (EXP2 + "computes = 'two to the x'", None, "Write a formula too"),
        (EXP2 + "formula = '2 ^ x'", None, "is not allowed"),
        (EXP2 + "formula = '2 ** y'", None, "unknown name 'y'"),
        (EXP2 + "formula = '2 **'", None, "an expression as in Python"),
        (EXP2 + "formula = 'exp(x, 2)'", None, "exp takes 1 argument"),
        (EXP2 + "formula = 'open(x)'", None, "unknown function 'open'"),
        (EXP2 + "formula = 'x.__class__'", None, "is not allowed"),
        (EXP2 + "formula = 'erf(x)'", None, 'Write accepts = ["real floating"]'),
        (EXP2 + "accuracy = 'good'", None, "unknown accuracy 'good'"),
        (EXP2 + "[cases.exp2]\nnan = 'nan -> nan'", None, "must be a table"),
        (EXP2 + "[cases.exp2.float]\nnan = 'nan -> nan'", None, '[cases."exp2".real]'),
        (EXP2 + "[cases.exp2.real]\nnan = 'nan gives nan'", None, "has no ' -> '"),
        (EXP2 + "[cases.exp2.real]\nnan = 'NaN -> nan'", None, "unknown term 'NaN'"),
        (EXP2 + "[cases.exp2.real]\nnan = 'nan -> much'", None, "cannot judge the special case"),
        (EXP2 + "[cases.exp2.real]\nnan = 'nan, nan -> nan'", None, "needs 1 part"),
        (HEAD + "[cases.sort.real]\nnan = 'nan -> nan'", None, "only an element-wise function"),
        (BY_NAME + "[cases.exp2.real]\nnan = 'nan -> nan'", None, 'like = "exp"'),
        (EXP2 + "operands = 2", None, "leave out operands"),
        (HEAD + "[api.exp]\naccuracy = 'exact'", None, "no answer under exp.accuracy"),
        (HEAD + "[api.float16]\nlike = 'exp'", None, 'has only kind = "dtype"'),
        (HEAD + "[api.int4]\nkind = 'dtype'", None, "only these new dtypes: float16, bfloat16"),
        (HEAD + "[promotion]\nint32 = 'float32'", None, "must be a table"),
        (HEAD + "[promotion]\nint32.float = 'float32'", None, "unknown dtype 'float'"),
        (HEAD + "[promotion]\nint8.float16 = 'float16'", None, "add the dtype first"),
        (HEAD + "[promotion]\nint8.bool = 'int8'\nbool.int8 = 'bool'", None, "Write the rule once"),
        (NEW_CLAUSE, None, "no check judges this clause"),
        (NEW_CLAUSE, "def broken(:", "SyntaxError"),
        (NEW_CLAUSE, "import absent_module", "checks.py, line 2: ModuleNotFoundError"),
        (NEW_CLAUSE, '@check("astype", clauses=["mien"])\ndef test_it(run): ...', "unknown clause 'mien'"),
        (NEW_CLAUSE, '@check("astyp", clauses=["mine"])\ndef test_it(run): ...', "unknown API 'astyp'"),
        (NEW_CLAUSE, '@check("astype", clauses=["mine", "shape"])\ndef test_it(run): ...', "judges only"),
    ],
)
def test_a_malformed_proposal_exits_4_and_names_the_cause(tmp_path, capsys, overlay, checks, cause):
    arguments = ["proposal", "try", written(tmp_path, overlay, checks), "--module=numpy", "--version=2024.12"]
    assert main(arguments) == 4
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["try", "topk", "--module=numpy"], "Did you mean top-k"),
        (["try", str(ROOT / "docs"), "--module=numpy"], "a folder that holds proposal.toml"),
        (["try", "top-k"], "--module"),
        (["try", "top-k", "--python=python", "--module=numpy"], "the --module before it"),
        (["try", "top-k", "--module=numpy", "--version=2020.12"], "unknown version"),
        (["try", "top-k", "--module=numpy", "--timeout=0"], "--timeout"),
        ([], "required"),
    ],
)
def test_bad_usage_exits_4(capsys, arguments, cause):
    assert main(["proposal", *arguments]) == 4
    assert cause in capsys.readouterr().err


def test_list_gives_each_shipped_proposal_with_its_link(capsys):
    assert main(["proposal", "list"]) == 0
    assert capsys.readouterr().out.count("https://github.com/data-apis/array-api/") == 6
