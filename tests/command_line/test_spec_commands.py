"""`spec diff`, and `spec check` and `proposal new --from` on a made-up checkout."""

import shutil
import subprocess
import tomllib

import pytest

from array_api_tests.cli import main
from array_api_tests.proposals import apply_proposals
from array_api_tests.spec import load_spec, versions, wording
from array_api_tests.spec.drift import bullets

from ..harness import command

PAGE = "design_topics/device_support.rst"
ARRAY_OBJECT = '''
class _array:
    def __init__(self): ...
    @property
    def ndim(self: array) -> int: ...
    def to_device(self: array, device: Device, /, *, stream: Optional[int] = None) -> array: ...
    def __abs__(self: array, /) -> array:
        """Its results, including special cases, must equal those of a function."""
array = _array
'''
FUNCTIONS = '''
raise SystemExit("the checkout was run")
pi = 3.14
def flip(x: array, /, *, axis: Optional[int] = 0) -> array: ...
def roll(x: array, /, shift: int, *, axis: int = None) -> array: ...
def juggle(x, /): ...
def _helper(): ...
def sqrt(x: array, /) -> array:
    """
    Notes
    -----

    - A note.

    **Special Cases**

    For some operands,

{bullets}
      - A nested point.

    Returns
    -------

    - Something.
    """
'''


def checkout(root, version="2021.12"):
    stubs = root / "src" / "array_api_stubs" / f"_{version.replace('.', '_')}"
    pages = root / "spec" / version / "API_specification"
    files = {
        stubs / "array_object.py": ARRAY_OBJECT,
        stubs / "functions.py": FUNCTIONS.format(bullets="    -   A case."),
        stubs / "linalg.py": 'def qr(x, /, *, mode: str = "reduced"): ...',
        pages / "array_object.rst": "-   ``+=``. Perhaps by ``__iadd__``.\n-   ``__radd__``\n",
        pages / "data_types.rst": "int8\n----\n\n| float32 | A float. |\n| float8  | A new one. |\n",
    }
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return stubs


def test_check_lists_what_differs_and_nothing_else_without_running_the_checkout(tmp_path):
    checkout(tmp_path)
    done = command("spec", "check", tmp_path)
    lines = [line.strip() for line in done.output.splitlines()[1:]]
    assert any(line.startswith("roll: wording changed; read again ") for line in lines)
    lines = [line for line in lines if ": wording changed; " not in line and ".rst: " not in line]
    ours = load_spec("2021.12").apis
    assert done.code == 1
    assert [line for line in lines if not line.endswith("only in spec-versions")] == [
        "flip: signature (x, /, *, axis=0) in the checkout, (x, /, *, axis=None) in spec-versions",
        "float8: only in the checkout",
        "juggle(x, /): only in the checkout",
        "sqrt: special cases 1 in the checkout, 5 in spec-versions",
    ]
    present = {"ndim", "to_device", "__abs__", "__iadd__", "__radd__", "int8", "float32"}
    present |= {"pi", "flip", "roll", "sqrt", "linalg.qr"}
    absent = {line.partition(":")[0] for line in lines if line.endswith("only in spec-versions")}
    assert absent == set(ours) - present


@pytest.fixture
def agreeing(tmp_path, monkeypatch, capsys):
    """A checkout whose last release and draft agree with our data, and whose wording is the recorded one."""
    root, digests = tmp_path / "standard", tmp_path / "digests"
    shutil.copytree(wording.RECORDED, digests)
    for version in versions()[-2:]:
        stubs = checkout(root, version)
        for path in [*stubs.iterdir(), *(root / "spec" / version / "API_specification").iterdir()]:
            path.write_text("")
        (root / "spec" / version / "design_topics").mkdir()
        (root / "spec" / version / PAGE).write_text(f"Devices of {version}.\n\n.. autosummary::\n\n   abs\n")
        for api in load_spec(version).apis.values():
            module, _, name = api.name.rpartition(".")
            text = repr(f"About {name}, it must be so.\n\n**Special cases**\n" + "- A case.\n" * bullets(api))
            with (stubs / f"{module or api.chapter}.py").open("a") as file:
                file.write(
                    f"def {name}{api.signature}: {text}\n" if api.signature else f"{name} = 0\n{text}\n"
                )
        assert main(["spec", "digests", str(root), version]) == 0
        (digests / f"{version}.toml").write_text(capsys.readouterr().out)
    monkeypatch.setattr(wording, "RECORDED", digests)
    wording.recorded.cache_clear()
    yield root
    wording.recorded.cache_clear()


def edit(root, old, new):
    """Change the draft."""
    paths = [*root.glob("src/*/_draft/*.py"), *root.glob("spec/draft/*/*.rst")]
    (path,) = [path for path in paths if old in path.read_text()]
    path.write_text(path.read_text().replace(old, new))


def test_check_exits_0_on_a_checkout_that_differs_only_in_layout(agreeing, capsys):
    edit(
        agreeing,
        "About flip, it must be so.",
        r"About  flip,\n it **must** be so.\n.. versionadded:: 2099.12",
    )
    edit(agreeing, "   abs\n", "   abs\n   acos\n")
    assert main(["spec", "check", str(agreeing)]) == 0
    assert "draft: no differences" in capsys.readouterr().out


def test_check_names_the_clauses_that_rest_on_changed_wording(agreeing, capsys):
    for name in ("add", "pi"):
        edit(agreeing, f"About {name}, it must", f"About {name}, it should")
    edit(agreeing, "Devices of draft", "Devices of tomorrow")
    assert main(["spec", "check", str(agreeing), "--version=draft"]) == 1
    found = dict(line.strip().split(": ", 1) for line in capsys.readouterr().out.splitlines()[1:])
    assert list(found) == ["add", "pi", PAGE]
    assert "add/values" in found["add"] and "__iadd__" in found["add"] and "add/present" not in found["add"]
    assert "read again pi/" in found["pi"] and "*/stays-on-device (" in found[PAGE]
    edit(agreeing, "tomorrow", versions()[-2])
    assert main(["spec", "check", str(agreeing), "--version=draft"]) == 1
    assert f"{PAGE}: the checkout still has the wording of {versions()[-2]}" in capsys.readouterr().out


def test_every_version_has_digests_of_its_own_names():
    for version in versions():
        names = {name for name in wording.recorded(version) if not name.endswith(".rst")}
        assert {"abs", "pi", "linalg.qr", "__add__"} <= names <= set(load_spec(version).apis)


def test_a_proposal_from_a_branch_has_its_edits_and_none_of_its_words(agreeing, tmp_path, capsys):
    new = "def cbrt(x: array, /):\n    'Borrowed words.'\ndef odd(x, *, fill=inf): ...\ndef sqrt("
    edit(agreeing, "def sqrt(", new)
    edit(agreeing, "def qr(x, /, *, mode='reduced')", "def qr(x, /, *, mode='complete', pivot=False)")
    edit(agreeing, "def tril(", "def _tril(")
    edit(agreeing, "\nint8 = 0", "")
    edit(agreeing, "About flip, it must", "Borrowed words, it must")
    edit(agreeing, "About sin, it must be so.\\n\\n**Special cases**", r"**Special cases**\n- Borrowed.")
    edit(agreeing, "Devices of draft", "Borrowed words")
    folder = tmp_path / "change"
    assert main(["proposal", "new", str(folder), "--from", str(agreeing)]) == 0
    assert not any("Borrowed" in path.read_text() for path in folder.iterdir())
    written = tomllib.loads((folder / "proposal.toml").read_text())
    assert written["api"] == {
        "cbrt": {"chapter": "elementwise", "signature": "(x, /)"},
        "odd": {"chapter": "elementwise", "signature": "(*args)"},
        "linalg.qr": {"signature": "(x, /, *, mode='complete', pivot=False)"},
        "tril": {"withdrawn": True},
    }
    clauses = {f"{api}/{name}": c for api, table in written["clauses"].items() for name, c in table.items()}
    assert all(clause["says"].startswith("TODO") for clause in clauses.values())
    assert {"linalg.qr/without-mode", "linalg.qr/with-pivot", "flip/new-wording"} <= set(clauses)
    assert {"cbrt/values", "sin/listed-cases", "__array_namespace__/no-int8"} <= set(clauses)
    assert any(name.endswith("/page-device-support") for name in clauses)
    assert set(clauses) <= {clause.id for clause in apply_proposals("draft", [str(folder)], folder).clauses}
    capsys.readouterr()
    assert main(["proposal", "try", str(folder), "--module=numpy", "--profile=quick"]) == 0
    output = capsys.readouterr().out
    assert "`cbrt/present` | ✓ holds" in output and "`cbrt/values` | skipped" in output
    assert "`linalg.qr/signature` | ✗ fails" in output


def test_a_base_leaves_out_what_the_branch_did_not_change(agreeing, tmp_path, capsys):
    def git(*arguments):
        identity = ["-c", "user.name=A", "-c", "user.email=a@example.org", "-c", "commit.gpgsign=false"]
        subprocess.run(["git", *identity, *arguments], cwd=agreeing, check=True, capture_output=True)

    def new(name, *options):
        code = main(["proposal", "new", str(tmp_path / name), *options])
        return code, "".join(capsys.readouterr())

    source = f"--from={agreeing}"
    code, output = new("nothing", source)
    assert code == 4 and "changes nothing in the draft" in output and not (tmp_path / "nothing").exists()
    edit(agreeing, "About roll,", "Of old, about roll,")
    git("init", "--initial-branch=main")
    git("add", ".")
    git("commit", "--message=An old draft")
    edit(agreeing, "About flip,", "Now, about flip,")
    assert "flip: wording\nroll: wording\n" in new("both", source)[1]
    code, output = new("one", source, "--base=main")
    assert code == 0 and "flip: wording" in output and "roll" not in output
    code, output = new("unknown", source, "--base=trunk")
    assert code == 4 and "trunk" in output
    assert new("alone", "--base=main")[0] == 4


def test_a_version_that_we_lack_is_compared_with_the_draft(tmp_path, capsys):
    checkout(tmp_path)
    checkout(tmp_path, "2099.12")
    assert main(["spec", "check", str(tmp_path), "--version=2099.12"]) == 1
    output = capsys.readouterr().out
    assert "compared with its draft" in output and "isin: only in" in output and "2021.12" not in output


def test_a_bad_checkout_exits_4(tmp_path, capsys):
    assert main(["spec", "check", str(tmp_path)]) == 4
    assert "is not a checkout of the standard" in capsys.readouterr().err
    (checkout(tmp_path) / "linalg.py").write_text("\ndef qr(:")
    assert main(["spec", "check", str(tmp_path)]) == 4
    assert "(linalg.py, line 2)" in capsys.readouterr().err
    assert main(["spec", "check", str(tmp_path), "--version=draft"]) == 4


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("2022.12", "2023.12", "+ unstack(x, /, *, axis=0)"),
        ("2023.12", "2022.12", "- unstack(x, /, *, axis=0)"),
        (
            "2022.12",
            "2023.12",
            "~ astype(x, dtype, /, *, copy=True) -> (x, dtype, /, *, copy=True, device=None)",
        ),
        ("2022.12", "2023.12", "+ astype/device (must): "),
        ("2023.12", "2022.12", "- astype/device (must): "),
        ("2021.12", "2022.12", "~ float64 with complex64: undefined -> complex128"),
        ("2024.12", "2024.12", "No differences."),
    ],
)
def test_diff_shows_what_changed(capsys, old, new, line):
    assert main(["spec", "diff", old, new]) == 0
    assert line in capsys.readouterr().out


def test_diff_of_an_unknown_version_exits_4(capsys):
    assert main(["spec", "diff", "2023.12", "2024"]) == 4
    assert "2024.12" in capsys.readouterr().err
