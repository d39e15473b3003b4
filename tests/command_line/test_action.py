"""The steps of the GitHub action, run by bash as a runner would."""

import os
import shutil
import subprocess
import sys
import zipfile
from importlib.util import find_spec
from pathlib import Path

import pip
import pytest
import yaml

from ..harness import CACHED, ROOT, Finished, python
from ..running import TROUBLED, run

pytestmark = pytest.mark.skipif(not shutil.which("bash"), reason="the action's steps are bash")
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
INSTALL, CHECK = ACTION["runs"]["steps"]
PINNED = ACTION["inputs"]["hypothesis"]["default"]


def step(which, folder, inputs, env):
    given = {name: table.get("default") for name, table in ACTION["inputs"].items()} | inputs
    variables = {
        key: given[value.removeprefix("${{ inputs.").removesuffix(" }}")]
        for key, value in which["env"].items()
    }
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", which["run"]],
        cwd=folder,
        env=os.environ | CACHED | variables | env,
        capture_output=True,
        text=True,
    )
    return Finished(done.returncode, done.stdout + done.stderr)


def check(folder, trouble, **inputs):
    """The exit code and the job summary."""
    given = {"module": TROUBLED, "python": sys.executable, "workers": "0"} | inputs
    env = {"GITHUB_STEP_SUMMARY": "summary.md", "PYTHONPATH": str(ROOT), "TROUBLE": trouble}
    return step(CHECK, folder, given, env).code, (folder / "summary.md").read_text()


def test_it_runs_the_suite_and_writes_the_summary(tmp_path):
    (tmp_path / "my list.txt").write_text("roll/values\n")
    inputs = {"xfails-file": "my list.txt", "args": "--array-api-function 'flip, roll' -k 'not signature'"}
    code, summary = check(tmp_path, "flip:raise:int8 roll:wrong", workers="1", **inputs)
    assert code == 1
    assert summary.startswith("## Array API conformance: ")
    assert "(1 known)" in summary
    assert "roll/values" not in summary
    # The library's message has three backticks and an escape sequence in it.
    assert "````text\n2. `xp.flip(x)` raises" in summary
    assert "\x1b" not in summary


def test_it_passes_on_an_adapter(tmp_path):
    inputs = {"module": "numpy", "adapter": "absent:adapt", "python": sys.executable, "workers": "0"}
    done = step(CHECK, tmp_path, inputs, {"GITHUB_STEP_SUMMARY": "summary.md", "PYTHONPATH": str(ROOT)})
    assert done.code == 4 and "cannot use the adapter 'absent:adapt'" in done.output


def test_it_mocks_cuda_on_request(tmp_path):
    if not find_spec("cupy"):
        pytest.skip("needs CuPy")
    inputs = {"module": "cupy", "args": "--array-api-function=pi"}
    code, summary = check(tmp_path, "", **inputs, **{"mock-cuda": "true"})
    assert code == 0 and "on a mock CUDA" in summary
    assert check(tmp_path, "", **inputs, **{"mock-cuda": "yes"})[0] == 4


def test_it_reads_no_list_that_it_was_not_given(tmp_path):
    (tmp_path / "xfails.txt").write_text("flip/values\n")
    (tmp_path / "skips.txt").write_text("flip/values\n")
    assert check(tmp_path, "flip:wrong", args="--array-api-function=flip")[0] == 1


@pytest.mark.parametrize("args", ["--array-api-function=flip --array-api-report=other.json", "'unclosed"])
def test_an_older_report_is_never_summarised(tmp_path, args):
    assert run(tmp_path, "", report="array-api-report.json").code == 0
    code, summary = check(tmp_path, "flip:wrong", args=args)
    assert code == 1
    assert "wrote no report" in summary and "no new failures" not in summary
    assert not (tmp_path / "array-api-report.json").exists()


def test_a_baseline_that_is_named_as_the_report_is_kept(tmp_path):
    (tmp_path / "known.toml").write_text("format = 2\n")
    assert check(tmp_path, "", baseline="known.toml", report="known.toml")[0] == 4
    assert (tmp_path / "known.toml").read_text() == "format = 2\n"


def wheel(folder, name, version, *requires):
    path, info = folder / f"{name}-{version}-py3-none-any.whl", f"{name}-{version}.dist-info"
    lines = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(f"{info}/METADATA", "\n".join(lines + [f"Requires-Dist: {r}" for r in requires]))
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr(f"{info}/RECORD", "")
    return path


def test_it_pins_hypothesis_and_keeps_what_is_installed(tmp_path):
    """With pip itself, on empty stand-ins for the packages."""
    assert f"hypothesis=={PINNED}\n" in (ROOT / "requirements-test.txt").read_text()
    python("-m", "venv", "--without-pip", tmp_path / "env")
    (site,) = tmp_path.glob("env/lib/*/site-packages")
    (site / "pip").symlink_to(Path(pip.__file__).parent)
    for name, version in (("numpy", "1.26"), ("hypothesis", "6.0")):
        zipfile.ZipFile(wheel(tmp_path, name, version)).extractall(site)
    for name, version in (("numpy", "2.4"), ("hypothesis", PINNED), ("hypothesis", "99"), ("helper", "1")):
        wheel(tmp_path, name, version)
    wheel(tmp_path, "helper", "2", "numpy>=2")
    env = {
        "GITHUB_ACTION_PATH": str(wheel(tmp_path, "suite", "1", "helper", "hypothesis")),
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": str(tmp_path),
        "PYTHONPATH": "",
    }
    done = step(INSTALL, tmp_path, {"python": str(tmp_path / "env/bin/python")}, env)
    assert done.code == 0, done.output
    found = {path.parent.stem for path in site.glob("*.dist-info/METADATA")}
    assert found >= {"numpy-1.26", "helper-1", f"hypothesis-{PINNED}", "suite-1"}
