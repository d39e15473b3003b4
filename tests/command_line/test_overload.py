"""Input that is too deep, and a disk that is full, get exit code 4 with the cause, and lose nothing."""

import os
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from array_api_tests.errors import UsageError
from array_api_tests.files import parse_toml

from ..harness import ROOT, Finished, command
from ..running import TROUBLED, assert_refused, run

RUN = [f"--array-api-module={TROUBLED}", "--array-api-function=flip"]


@pytest.mark.parametrize("source", ["0" + "+0" * 50_000, "0" + "**0" * 40_000, " " + "-" * 50_000 + "0"])
def test_a_deep_expression(source):
    assert_refused(command("survey", source, "--module", "numpy"), "nested too deeply")


def test_a_key_with_many_dots_in_a_proposal(tmp_path):
    (tmp_path / "proposal.toml").write_text("format = 1\n" + "a." * 20_000 + "a = 1\n")
    assert_refused(command("proposal", "try", tmp_path, "--module", "numpy"), "line 2", "dotted parts")


@pytest.mark.parametrize(
    "text",
    [
        "[" + '"a" . ' * 99 + "a]",
        "x = {" + "'#'." * 99 + "a = 1}",
        'x = """\\""""\n' + "a." * 99 + "a = 1",
        "x = " + "{a.a.a = " * 20 + "1" + "}" * 20,
    ],
)
def test_deep_toml_is_refused_however_it_is_written(text):
    with pytest.raises(UsageError, match="more than 32"):
        parse_toml(text, Path("file"))


def test_dots_that_are_in_no_key_are_harmless():
    dots = "a." * 99
    lines = [
        f"# {dots}",
        f'a = "\\"{dots}"',
        f"b = '{dots}'",
        f'c = """\n"{dots}"""""',
        f"d = '''\n'{dots}'''",
    ]
    assert len(parse_toml("\n".join([*lines, f"e = [{'0.5, ' * 99}]"]), Path("file"))) == 5


def cramped(folder, *args, stdout=subprocess.PIPE, room=resource.RLIM_INFINITY):
    """Runs Python with room for so many bytes in each file, as on a disk that is all but full."""
    done = subprocess.run(
        [sys.executable, "-m", *args],
        cwd=folder,
        # Python would cache a module cut short, and fail on it ever after.
        env=os.environ | {"PYTHONPATH": str(ROOT), "PYTHONUNBUFFERED": "", "PYTHONDONTWRITEBYTECODE": "1"},
        stdout=stdout,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    return Finished(done.returncode, (done.stdout or "") + done.stderr)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    run(folder, "flip:wrong")
    return folder / "report.json"


@pytest.fixture
def folder(tmp_path, report):
    shutil.copy(report, tmp_path)
    return tmp_path


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize(
    "line",
    [
        "array_api_tests --help",
        "array_api_tests diff --help",
        "array_api_tests summary report.json",
        "array_api_tests show report.json flip",
        "array_api_tests diff report.json report.json",
        "array_api_tests baseline report.json -o known.toml",
        "array_api_tests proposal list",
        f"array_api_tests run -n0 {' '.join(RUN)}",
        f"pytest {' '.join(RUN)}",
    ],
)
def test_a_full_standard_output(folder, line):
    with Path("/dev/full").open("w") as full:
        done = cramped(folder, *line.split(), stdout=full)
    assert_refused(done, "No space left on device")
    assert "Exception ignored" not in done.output


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("option", ["--array-api-report", "--junitxml"])
def test_a_run_whose_file_is_full(folder, option):
    assert_refused(cramped(folder, "pytest", "-n0", *RUN, f"{option}=/dev/full"), "No space left on device")


@pytest.mark.parametrize(
    "line",
    [
        "array_api_tests compare report.json -o kept.md",
        "array_api_tests findings report.json -o kept.md",
        "array_api_tests baseline report.json -o new.toml",
        "array_api_tests proposal new mine",
        "array_api_tests proposal try top-k --module numpy -o kept.md",
        "array_api_tests survey 1 --module numpy -o kept.md",
        f"array_api_tests run {' '.join(RUN)}",
        f"pytest {' '.join(RUN)}",
    ],
)
def test_a_full_disk_leaves_the_folder_as_it_was(folder, line):
    (folder / "kept.md").write_text("as it was")
    assert_refused(cramped(folder, *line.split(), room=20), "cannot write", "File too large")
    assert {path.name for path in folder.iterdir()} == {"kept.md", "report.json"}
    assert (folder / "kept.md").read_text() == "as it was"
