"""An adapter with no entry point, the notice of slow calls, labels, and names that are kept elsewhere."""

import json
import re
import time
from dataclasses import replace

import numpy as np
import pytest

from array_api_tests.cli import main
from array_api_tests.errors import UsageError
from array_api_tests.target.library import Target
from array_api_tests.target.loading import Namespace, load_namespace
from array_api_tests.target.speed import slowness

from ..harness import command, python
from .test_proposals import HEAD, row, written

OPAQUE, PAGE = "tests.libraries.opaque", "docs/libraries.md#your-own-adapter"
ADAPTER = """
from array_api_tests.target.adapters import Adapter
from tests.libraries import opaque
from tests.libraries.opaque import Array

def to_host(x):
    assert isinstance(x, Array)
    return opaque.fetch(x)

def adapt(xp):
    return Adapter("mine", to_host=to_host)
"""


def test_a_named_adapter_serves_workers_new_processes_and_reproducers(tmp_path):
    (tmp_path / "mine.py").write_text(ADAPTER)
    (tmp_path / "options").write_text(f"--array-api-module={OPAQUE}\n--array-api-adapter=mine:adapt\n")
    options = ["--array-api-function=flip", "--array-api-profile=quick", "--array-api-report=r.json"]
    done = command("run", "@options", "-q", "-n1", *options, cwd=tmp_path, env={"DELAY": "0.001"})
    assert done.code == 1 and "adapter mine:adapt" in done.output
    assert done.output.index("A small call takes") < done.output.index("causes")
    text = (tmp_path / "r.json").read_text()
    report = json.loads(text)
    assert (report["library"]["adapter"], report["library"]["adapter_from"]) == ("mine", "mine:adapt")
    assert "A small call" not in text
    failures = {f["kind"]: f for r in report["results"] if r["id"] == "flip/values" for f in r["failures"]}
    assert "crash" in failures
    (tmp_path / "mine.py").unlink()
    (tmp_path / "repro.py").write_text(failures["wrong value"]["repro"])
    assert "AssertionError: 0.0" in python("repro.py", cwd=tmp_path).output


def test_a_library_that_cannot_be_read_gets_the_cause_and_the_page():
    with pytest.raises(UsageError, match=f"(?s)raised TypeError: call fetch.*needs an adapter.*{PAGE}"):
        Target(load_namespace(OPAQUE))


@pytest.fixture
def adapted(tmp_path, monkeypatch):
    def target(body, name="{}:adapt", module=OPAQUE):
        own = re.sub(r"\W", "_", tmp_path.name)
        (tmp_path / f"{own}.py").write_text(ADAPTER + body)
        monkeypatch.syspath_prepend(tmp_path)
        return Target(load_namespace(module), name.format(own))

    return target


@pytest.mark.parametrize(
    ("name", "body", "words"),
    [
        ("{}", "", "give MODULE:FUNCTION"),
        ("{}.py:adapt", "", "give MODULE:FUNCTION"),
        ("", "", "give MODULE:FUNCTION"),
        ("{}x:adapt", "", "unknown module"),
        ("{}:adap", "", "Did you mean adapt"),
        ("{}:adapt", "import not_there", "No module named 'not_there'"),
        ("{}:adapt", "adapt = adapt(None)", "must be a function that takes xp"),
        ("{}:adapt", "adapt = lambda: 1", "takes 0 positional arguments"),
        ("{}:adapt", "adapt = lambda xp: None", "must return an Adapter, not None"),
        ("{}:adapt", "adapt = lambda xp: Adapter(to_host)", "first argument of Adapter is its name"),
        ("{}:adapt", "adapt = lambda xp: Adapter('a', cost='sloow')", "Did you mean slow"),
        ("{}:adapt", "adapt = lambda xp: Adapter('a', notes='one')", "notes must be a list"),
        ("{}:adapt", "to_host = lambda x: x.data", "write it with def"),
        ("{}:adapt", "def f(k):\n def g(x): return k\n return g\nto_host = f(1)", "move k to the top"),
        ("{}:adapt", "def to_host(x): return x.data.tolist()", "to_host gave a list, not a NumPy array"),
        ("{}:adapt", "def to_host(x): return x.data.T", "to_host gave array("),
        ("{}:adapt", "def to_host(x): return x.numpy()", "to_host raised AttributeError"),
    ],
)
def test_a_mistake_in_an_adapter_is_named(adapted, name, body, words):
    with pytest.raises(UsageError, match=PAGE) as refusal:
        adapted(body, name)
    assert words in str(refusal.value)


def test_a_broken_to_host_is_not_passed_over_in_silence(adapted):
    assert "to_host raised AssertionError" in adapted("", module="numpy").transfer.notes[0]


def test_put_serves_where_asarray_does_not(adapted, monkeypatch):
    monkeypatch.setattr(f"{OPAQUE}.asarray", None)
    with pytest.raises(UsageError, match="needs an adapter with put"):
        Target(load_namespace(OPAQUE))
    body = "def put(data, device): return Array(data)\nadapt = lambda xp: Adapter('a', to_host, put)"
    assert "float32" in adapted(body).default_device.dtypes


@pytest.mark.parametrize(
    ("delays", "cost"),
    [
        ([0.001] * 10, "slow"),
        ([0.006] * 10, "very slow"),
        ([0.006] * 5 + [0] * 5, "compiles"),
        ([0.02, 0.02, 0, 0.02, 0.02] * 2, None),  # a quick library on a busy machine
    ],
)
def test_the_notice_names_a_cost(monkeypatch, delays, cost):
    target, add, clock, delays = Target(Namespace("numpy", np, "", "")), np.add, [0.0], iter(delays)

    def delayed(x1, x2):
        clock[0] += next(delays)
        return add(x1, x2)

    monkeypatch.setattr(time, "perf_counter", lambda: clock[0])
    monkeypatch.setattr(np, "add", delayed)
    notice = slowness(target, target.default_device)
    assert f'cost="{cost}"' in notice if cost else not notice
    target.adapter = replace(target.adapter, cost="cheap")
    assert not slowness(target, target.default_device)


def test_survey_takes_an_adapter_and_a_label(tmp_path):
    (tmp_path / "mine.py").write_text(ADAPTER)
    first, second = (["--module", OPAQUE, "--label", label] for label in ("bare", "a | b"))
    done = command("survey", "xp.asarray([1.5])", *first, *second, "--adapter", "mine:adapt", cwd=tmp_path)
    assert re.search(r"\| bare: .*call fetch.*your-own-adapter", done.output)
    assert re.search(r"\| a \\\| b: .*`\[1.5\]`", done.output)


def test_a_proposal_is_tried_under_labels_and_other_names(tmp_path):
    folder = written(tmp_path, HEAD + "[api.'special.range']\nformula = 'max(x) - min(x)'\n")
    tried = {"right": "numpy.ptp", "wrong": "numpy.max", "absent": "numpy.linalg.ptp"}
    options = [
        word
        for label, path in tried.items()
        for word in ("--module=numpy", f"--label={label}", f"--name=special.range={path}")
    ]
    output = command("proposal", "try", folder, "--profile=quick", *options).output
    assert row(output, "**Verdict**") == [
        "conforms under another name",
        "would have to change",
        "cannot start",
    ]
    assert row(output, "Proposed: `special.range/present`")[:2] == ["as `numpy.ptp`", "as `numpy.max`"]
    assert "**wrong: `numpy`" in output and "unknown attribute of numpy.linalg 'ptp'" in output
    script = re.search(r"```python\n(.*?)```", output, re.DOTALL)[1]
    assert "numpy.max(" in script and "AssertionError" in python("-c", script).output


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--label=a", "--module=numpy"], "--label is for the --module before it"),
        (["--module=numpy", "--label=a", "--label=b"], "given twice"),
        (["--module=numpy", "--label= "], "is empty"),
        (["--module=numpy", "--name=torch.topk"], "--name takes API=PATH"),
        (["--module=numpy", "--name=top_k=torch.topk()"], "--name takes API=PATH"),
        (["--module=numpy", "--name=topk=torch.topk"], "Did you mean top_k"),
        (["--module=numpy", "--name=sort=torch.sort"], "that the proposal adds"),
        (["--module=numpy", "--name=top_k=a.b", "--name=top_k=a.c"], "gives top_k twice"),
    ],
)
def test_a_misplaced_option_is_refused(capsys, options, words):
    assert main(["proposal", "try", "top-k", *options]) == 4
    assert words in capsys.readouterr().err
