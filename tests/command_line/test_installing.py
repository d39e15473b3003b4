"""Installing the suite leaves the library under test as it was, and nothing is lost for that."""

from importlib.metadata import requires

import pytest
from packaging.requirements import Requirement

from ..harness import ROOT, command, suite
from ..lowest.pins import floors
from ..running import assert_refused


def needed_by(names):
    for name in names:
        needs = [Requirement(text) for text in requires(name) or ()]
        needs = [need for need in needs if not need.marker or need.marker.evaluate({"extra": ""})]
        yield from ((name, need) for need in needs)
        yield from needed_by(need.name for need in needs)


def test_no_dependency_replaces_the_oldest_numpy():
    oldest = floors()["numpy"]
    refusing = [
        name for name, need in needed_by(floors()) if need.name == "numpy" and oldest not in need.specifier
    ]
    assert not refusing


@pytest.fixture
def bare(tmp_path):
    """Options for a process that has no ml_dtypes, and a library with bfloat16 that needs none."""
    pytest.importorskip("torch")
    (tmp_path / "ml_dtypes.py").write_text("raise ModuleNotFoundError(\"No module named 'ml_dtypes'\")\n")
    return {"env": {"PYTHONPATH": f"{tmp_path}:{ROOT}"}}


def test_bfloat16_is_refused_at_once_without_ml_dtypes(bare):
    chosen = ["--array-api-function=flip", "--array-api-extra-dtypes=bfloat16"]
    done = suite("array_api_compat.torch", *chosen, **bare)
    assert_refused(done, "bfloat16 needs ml_dtypes", "pip install ml_dtypes numpy==")
    assert "passed" not in done.output


def test_derivatives_have_bfloat16_without_ml_dtypes(bare, tmp_path):
    (tmp_path / "widening.py").write_text(
        "import torch\nimport array_api_compat.torch as xp\n"
        "def sin(x, /):\n"
        "    if x.dtype == torch.bfloat16 and x.requires_grad:\n"
        "        x.register_hook(lambda gradient: gradient.float())\n"
        "    return torch.sin(x)\n"
        "xp.sin = sin\n"
    )
    chosen = ["--array-api-function=sin", "--array-api-topic=autodiff"]
    done = suite("widening:xp", *chosen, report=tmp_path / "report.json", **bare)
    assert [each["dtypes"] for each in done.results["sin/cotangent-dtype"]["failures"]] == [["bfloat16"]]


def test_survey_shows_bfloat16_without_ml_dtypes(bare):
    source = "xp.asarray([1.5], dtype=xp.bfloat16)"
    assert "| `[1.5]` | `bfloat16` |" in command("survey", source, "--module", "torch", **bare).output
