"""`findings`, and the folder that benchmarks/publish.py makes with it."""

import json
import lzma
import re
from pathlib import Path

import pytest

from array_api_tests.cli import main
from array_api_tests.errors import UsageError
from benchmarks import publish

from ..harness import ROOT, python
from ..made_reports import altered, failed, failure, hostile, result, runs_of_sum, saved
from ..running import entries

RELEASED = ROOT / "tests" / "released" / "report.json"


@pytest.fixture
def findings(capsys):
    def run(*arguments, code=0):
        assert main(["findings", *map(str, arguments)]) == code
        return "".join(capsys.readouterr())

    return run


def titles(page):
    return re.findall(r"^## \d+\. (.*)", page, re.M)


def apis(page):
    return re.findall(r"\(\[`(\w+)/", page)


def test_what_hurts_most_comes_first_however_few_apis_it_touches(tmp_path, findings):
    zero = "out is complex(1.0, 0.0) for 0.0, not complex(1.0, -0.0)"
    worst_first = [
        failed("tile/values", failure("f(x)", "crash"), level="should"),
        failed("sort/inputs-unaltered", failure("f(x)")),
        failed("sum/values", failure("f(x)")),
        failed("prod/dtype", failure("f(x)", "wrong dtype")),
        failed("flip/present", failure("f", "raises AttributeError"), topic="signature"),
        failed("roll/values", failure("f(x)", "raises ValueError")),
        failed("std/accuracy", failure("f(x)"), level="should"),
        failed("exp/values", failure("f(x)", "near miss of about 1e-7")),
        failed("max/values", failure("f(x)")),
        *(failed(f"{api}/zeros", failure("f(x)", got=zero), clause="Z.") for api in ("cos", "cosh", "sin")),
    ]
    worst_first[8].failures[0].edge = True
    report = saved(tmp_path / "a.json", worst_first[::-1])
    page = findings(report)
    assert apis(page) == ["tile", "sort", "sum", "prod", "flip", "roll", "std", "exp", "max", "cos"]
    assert titles(page)[0] == "`f(x)` crashes the process for float32"
    assert titles(page)[2] == "`f(x)` gives wrong values for float32: out is 1.0, not 2.0"
    assert "**APIs with a like symptom:** `cos`, `cosh`, `sin`" in page
    short = findings(report, "--limit=2")
    assert apis(short) == ["tile", "sort"] and "all 10 in full" in short and "- `flip` is missing" in short


def test_a_finding_has_all_that_an_issue_needs_even_if_a_baseline_expects_it(tmp_path, findings):
    known = failure("xp.sum(x, axis=())", axis=["empty tuple"], shape=["past 2**16"])
    known.expected = True
    report = saved(tmp_path / "a.json", [failed("sum/values", known)], environment={"python": "3.11.7"})
    assert findings(report, "-o", tmp_path / "out.md") == ""
    page = (tmp_path / "out.md").read_text()
    for text in (
        "when axis= is an empty tuple, for some shapes, such as the example's; seen in float32",
        "**The standard requires, in our words:** What sum/values requires. ([`sum/values`](https://example.org/page))",
        "`alpha` 1.0; standard 2025.12, seed 0, python 3.11.7",
        f"```python\n{known.repro}```",
    ):
        assert text in page


def test_a_compiled_or_gpu_run_can_leave_out_what_the_plain_run_has(tmp_path, findings):
    shared = failed("sum/values", failure("f(x)"))
    plain = saved(tmp_path / "plain.json", [shared, failed("max/values", failure("f(x)")), result("abs/a")])
    others = [
        shared,
        failed("max/values", failure("f(x)", dtypes=["int8"])),
        failed("abs/a", failure("f(x)", "crash")),
    ]
    gpu = saved(tmp_path / "gpu.json", others, environment={"gpu": "A card"})
    assert apis(findings(gpu, "--not-in", plain)) == ["abs", "max"]
    # Without `mode` in its condition, a failure was seen in an eager call too.
    others.append(failed("min/values", failure("f(x)", mode=["compiled"])))
    compiled = saved(tmp_path / "compiled.json", others, options={"mode": "compiled"})
    assert apis(findings(compiled, "--not-in", plain)) == ["abs", "min"]
    assert "Nothing else fails." in findings(plain, "--not-in", plain)


def test_a_report_of_the_first_release_gives_every_failure_and_a_reproducer_that_runs(tmp_path, findings):
    page = findings(RELEASED)
    for each in json.loads(RELEASED.read_text())["results"]:
        assert not each["failures"] or f"{each['id'].partition('/')[2]}`" in page
    assert titles(page)[0].endswith("descending=True, stable=True)` fails: sort does not take descending=")
    script = re.search(r"does not take descending=\n.*?```python\n(.*?)```", page, re.S)[1]
    # Whether NumPy takes the keyword depends on its version, so this one never does.
    (tmp_path / "old.py").write_text("from numpy import *\nsort = lambda x, axis=-1, stable=True: x\n")
    done = python("-c", script.replace("import numpy as xp", "import old as xp"), cwd=tmp_path)
    assert "unexpected keyword argument 'descending'" in done.output


def test_text_from_a_report_stays_text(tmp_path, findings):
    page = findings(hostile(tmp_path))
    prose = re.sub(r"^(`{3,})\w+\n.*?^\1$", "", page, flags=re.M | re.S)
    assert "onerror" in prose and page.replace("\n", "").isprintable()
    assert not re.search(r"<|\*\*b|\[l\]|http://|``|@you|javascript", prose)


def test_bad_usage_exits_4_and_an_unfinished_run_says_so(tmp_path, findings):
    report, other = (saved(tmp_path / name, [result(f"{name}/values")]) for name in ("sin", "cos"))
    for arguments, cause in [
        ([report, "--limit=0"], "at least 1"),
        ([report, "-o", tmp_path / "out.html"], "with .md"),
        ([report, "--not-in", other], "no result in common"),
        ([saved(tmp_path / "empty", [])], "no results"),
    ]:
        assert cause in findings(*arguments, code=4)
    altered(tmp_path / "sin", complete=False)
    assert "did not finish" in findings(report)


def test_published_reports_link_their_findings_and_take_in_kept_gpu_runs(tmp_path):
    cpu, compiled, _, _ = map(Path, runs_of_sum(tmp_path))
    archive, out = tmp_path / "alpha.json.xz", tmp_path / "out"
    on_gpu = json.loads(cpu.read_text()) | {"environment": {"gpu": "A card"}}
    archive.write_bytes(lzma.compress(json.dumps(on_gpu).encode()))
    altered(compiled, results=on_gpu["results"])
    publish.write_reports(
        {"alpha": cpu, "alpha-compiled": compiled}, out, publish.unpacked(tmp_path, tmp_path)
    )
    links = re.findall(r"\((findings/.*?)\)", (out / "README.md").read_text())
    assert links == [f"findings/alpha{suffix}.md" for suffix in ("", "-compiled", "-gpu")]
    assert [bool(titles((out / link).read_text())) for link in links] == [True, False, False]
    (baseline,) = (out / "baselines").iterdir()
    assert {entry.get("mode") for entry in entries(baseline)} == {None, "compiled"}
    archive.write_text("not an archive")
    with pytest.raises(UsageError, match="cannot unpack"):
        publish.unpacked(tmp_path, tmp_path)
