"""docs/writing-checks.md, followed in a copy of the project."""

import re
import shlex
import shutil

import pytest

from array_api_tests import api

from ..harness import ROOT, python
from ..running import assert_refused

GUIDE = (ROOT / "docs" / "writing-checks.md").read_text(encoding="utf-8")
DATA = "spec-versions/draft/ptp.toml"
MODULES = {"array-api-tests": "array_api_tests", "pytest": "pytest"}


def blocks(language):
    return re.findall(rf"^```(?:{language})\n(.*?)^```", GUIDE, re.DOTALL | re.MULTILINE)


def named(block):
    first, _, rest = block.partition("\n")
    return first.removeprefix("# "), rest


@pytest.fixture
def project(tmp_path):
    for name in ("array_api_tests", "spec-versions", "faults", "tests"):
        shutil.copytree(ROOT / name, tmp_path / name)
    for path, text in map(named, blocks("toml|python")):
        (tmp_path / path).write_text(text, encoding="utf-8")
    return tmp_path


def typed(project, line):
    program, *arguments = shlex.split(line, comments=True)
    return python("-m", MODULES[program], *arguments, cwd=project, env={"PYTHONPATH": str(project)})


def test_the_example_works_step_by_step(project):
    coverage, run, planted = "".join(blocks("sh")).splitlines()
    assert typed(project, coverage).code == 0
    done = typed(project, f"{run} -rp")
    assert done.code == 0, done.output
    assert "test_ptp[ptp]" in done.output
    assert "1 failed" in typed(project, planted).output

    ((path, diff),) = map(named, blocks("diff"))
    kept, added = (line[1:] for line in diff.splitlines(keepends=True))
    source = (project / path).read_text(encoding="utf-8")
    (project / path).write_text(source.replace(kept, kept + added), encoding="utf-8")
    done = typed(project, planted)
    assert (done.code, "1 passed" in done.output) == (0, True), done.output


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('chapter = "statistics"', "", "[api.ptp]: it needs chapter"),
        ('"statistics"', '"Statistics"', "Did you mean statistics"),
        ("keepdims=False)", "keepdims=False", "[api.ptp]: the signature"),
        ("real floating", "real float", "Did you mean real floating"),
        ("[clauses.ptp]", "[clauses.ptpp]", "[clauses.ptpp]: unknown API 'ptpp'. Did you mean ptp"),
        ('topic = "dtype", ', "", "[clauses.ptp.dtype]: it needs topic"),
        ('topic = "dtype"', 'topic = "dtypes"', "unknown topic 'dtypes'"),
        ('topic = "dtype"', 'topic = "dtype", level = "shall"', "unknown level 'shall'"),
        ("[api.ptp]", "[api.ptp", "ptp.toml is not valid TOML"),
    ],
)
def test_bad_data_is_refused_with_its_cause(project, old, new, words):
    text = (project / DATA).read_text(encoding="utf-8")
    (project / DATA).write_text(text.replace(old, new), encoding="utf-8")
    for line in blocks("sh")[0].splitlines():
        assert_refused(typed(project, line), words)


def test_the_api_is_what_the_guide_names():
    words = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", GUIDE))))
    exported = {name for name in vars(api) if not name.startswith("_")}
    assert exported - words == set()
