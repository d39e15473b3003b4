"""`spec diff`, and `spec check` on a made-up checkout."""

import pytest

from array_api_tests.cli import main
from array_api_tests.spec import load_spec
from array_api_tests.spec.drift import bullets

from .harness import command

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


def test_check_exits_0_on_a_checkout_that_agrees(tmp_path, capsys):
    stubs = checkout(tmp_path, "draft")
    for path in stubs.iterdir():
        path.write_text("")
    for page in (tmp_path / "spec" / "draft" / "API_specification").iterdir():
        page.write_text("")
    for api in load_spec("draft").apis.values():
        module, _, name = api.name.rpartition(".")
        docstring = repr("**Special cases**\n" + "- A case.\n" * bullets(api))
        with (stubs / f"{module or 'functions'}.py").open("a") as file:
            file.write(f"def {name}{api.signature}: {docstring}\n" if api.signature else f"{name} = 0\n")
    assert main(["spec", "check", str(tmp_path)]) == 0
    assert "draft: no differences" in capsys.readouterr().out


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


def test_diff_of_an_unknown_version_exits_4():
    done = command("spec", "diff", "2023.12", "2024")
    assert done.code == 4 and "2024.12" in done.output
