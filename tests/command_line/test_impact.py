"""`impact`, and the published results that it and `show` read."""

import codecs
import os
import re
from pathlib import Path

import pytest

from array_api_tests.cli import main
from array_api_tests.results import published
from benchmarks import publish

from ..harness import ROOT, command, suite
from ..made_reports import failed, failure, hostile, result, runs_of_sum, saved

FAULTY = """
import array_api_strict as xp
sort = xp.sort
xp.sort = lambda x, /, *, axis=-1, descending=False, stable=True: sort(x, axis=axis, stable=stable)
del xp.flip
"""
USER = """raise SystemExit("it was run")
def f(x):
    xp = x.__array_namespace__()
    xp.sort(x, descending=False)
    xp.sort(x, descending=True)
    return xp.flip(x)
"""


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        return code, "".join(capsys.readouterr())

    return run


@pytest.fixture
def alpha(tmp_path, monkeypatch):
    """A report in which `sum` has gaps. It is also published, beside one of beta."""
    cpu, _, _, beta = map(Path, runs_of_sum(tmp_path))
    monkeypatch.setattr(published, "ARCHIVE", tmp_path / "published.tar.xz")
    published.ARCHIVE.write_bytes(published.packed({"alpha": cpu, "beta": beta}))
    return cpu.name


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def places(output):
    return re.findall(r"^  (\S+\.py:\d+): xp", output, re.MULTILINE)


def test_the_faults_of_a_real_run_are_listed_where_they_are_met(tmp_path):
    (tmp_path / "faulty.py").write_text(FAULTY)
    (tmp_path / "user.py").write_text(USER)
    chosen = "--array-api-function=sort,flip", "--array-api-profile=quick"
    suite("faulty:xp", *chosen, report=tmp_path / "run.json", env={"PYTHONPATH": f"{tmp_path}:{ROOT}"})
    done = command("impact", "user.py", "--report", "run.json", cwd=tmp_path)
    assert done.code == 0 and list(dict.fromkeys(places(done.output))) == ["user.py:6", "user.py:5"], (
        done.output
    )
    assert "Not seen: operators, indexing" in done.output


def test_the_shipped_results_are_of_every_published_run(run):
    write({"user.py": "xp.sum(x)"})
    assert set(publish.NAMES) <= set(published.published_names())
    assert published.ARCHIVE.stat().st_size < 2 * 2**20
    assert "sum in numpy " in run("show", "numpy", "sum")[1]
    code, output = run("impact", "user.py", "--library", "jax.numpy")
    assert code == 0 and output.splitlines()[-1].startswith("jax.numpy ")


def test_published_results_read_as_their_reports_do(run, alpha):
    write({"user.py": "xp.sum(x)", "alpha/__init__.py": ""})  # a checkout has a folder of the library's name
    assert (
        run("show", "alpha", "sum") == run("show", "--library", "alpha", "sum") == run("show", alpha, "sum")
    )
    assert run("show", alpha, "--all", "sum") == run("show", "alpha", "sum", "--all")
    assert run("impact", "user.py", "--library", "alpha") == run("impact", "user.py", "--report", alpha)
    assert "alpha (published)" in run("impact", "user.py", "--library", "alpha", "--report", alpha)[1]
    saved(Path("beta"), [result("sum/values")], "mine")
    assert "in mine" in run("show", "beta", "sum")[1] and "in beta" in run("show", "--library=beta", "sum")[1]


def test_publishing_packs_gpu_runs_too_and_gives_the_same_bytes_again(run, alpha, tmp_path, monkeypatch):
    for name, value in {"NAMES": ["cpu"], "RUNS": tmp_path, "REPORTS": tmp_path / "reports"}.items():
        monkeypatch.setattr(publish, name, value)
    monkeypatch.setattr("sys.argv", ["publish", "--no-runs"])
    publish.write_archives({"alpha": tmp_path / "gpu.json"}, tmp_path / "reports" / "gpu")
    publish.main()
    first = published.ARCHIVE.read_bytes()
    assert published.published_names() == ["alpha-gpu", "cpu"]
    os.utime(alpha, (0, 0))
    publish.main()
    assert published.ARCHIVE.read_bytes() == first


def test_without_a_library_each_published_one_gets_a_line(run, alpha):
    write({"user.py": "xp.sum(x, keepdims=True)\nxp.sum(x)\nxp.sum(y)"})
    code, output = run("impact", "user.py")
    assert code == 0 and not places(output) and "--library" in output
    assert re.search(r"alpha 1.0 +1 \(1\) +2 \(1\) +0 \(0\)\nbeta 1.0 +0 \(0\) +0 \(0\)", output)


def test_long_lists_are_cut_unless_all_is_asked_for(run, alpha):
    write({"user.py": "xp.sum(x)\n" * 50})
    short, whole = (run("impact", "user.py", "--report", alpha, *more)[1] for more in ([], ["--all"]))
    assert len(set(places(short))) == 5 and "45 more places" in short
    assert len(set(places(whole))) == 50 and "more place" not in whole


def test_tests_and_what_is_not_the_packages_own_are_left_out(run, alpha):
    names = ["a.py", "tests/b.py", "test_c.py", "old/d.py", ".venv/e.py", "array_api_compat/f.py", "g.txt"]
    write({f"p/{name}": "xp.sum(x)" for name in names})

    def read(*arguments):
        return {Path(each).stem for each in places(run("impact", *arguments, "--report", alpha)[1])}

    assert read("p") == read("p", "p/a.py") == {"a", "d"}
    assert read("p", "--tests", "--exclude", "old") == {"a", "b", "test_c"}
    assert read("p/tests", "p/test_c.py") == {"b", "test_c"}
    assert "p/tests" in run("impact", "p", "--report", alpha)[1]


def test_it_says_what_it_could_not_read_or_judge(run):
    results = [
        failed("__add__/values", failure("x1 + x2")),
        result("sin/nan", "blocked", reason="needs isnan, which is missing"),
        result("cos/values"),
    ]
    source = "xp.sin(xp.cos(x, out=y)); xp.tan(x); xp.median(x)\ngetattr(xp, name)"
    write({"p/a.py": source, "p/b.py": "\ndef f(:", "p/c.py": "x\0", "p/d.py": "x" + " + x" * 50_000})
    Path("p/e.py").symlink_to("gone.py")
    code, output = run("impact", "p", "--report", saved(Path("run.json"), results))
    assert code == 0
    for words in ["judged by this run: sin, tan.", "in source: __add__.", ": median.", ": cos(out=)."]:
        assert words in output
    assert "computed: p/a.py:2." in output and "Could not parse 4 files:\n  p/b.py:2: " in output


def test_a_namespace_may_have_any_name(run, alpha):
    write({"user.py": "ops.sum(x)\nb = backend_of(x)\nb.sum(x)"})
    assert "--namespace" in run("impact", "user.py", "--report", alpha)[1]
    assert (
        "2 uses"
        in run("impact", "user.py", "--report", alpha, "--namespace=ops", "--namespace=backend_of")[1]
    )


def test_source_may_be_saved_in_any_way_that_python_reads(run, alpha):
    source = "# coding: utf-8\n'é \\d'\nxp.sum(x)\n"
    outputs = set()
    for content in [
        source,
        codecs.BOM_UTF8 + source.replace("\n", "\r\n").encode(),
        source.replace("utf-8", "latin-1").encode("latin-1"),
    ]:
        write({"user.py": content})
        outputs.add(run("impact", "user.py", "--report", alpha))
    ((_, output),) = outputs
    assert set(places(output)) == {"user.py:3"}


def test_text_from_a_report_or_a_file_stays_text(run, tmp_path):
    write({"a\x1b[2J.py": "xp.bad('\x1b[2J')"})
    code, output = run("impact", ".", "--report", hostile(tmp_path))
    assert code == 0 and "[bad/values" in output and "\x1b" not in output and "\u202e" not in output


def test_bad_usage_exits_4_and_names_the_cause(run, alpha):
    write({"user.py": "xp.sum(x)", "broken.py": "def f(:", "empty/a.txt": "", "a.ipynb": "{}"})
    for arguments, cause in [
        (["impact", "user.py", "--library", "gamma"], "alpha, beta"),
        (["show", "gamma", "sum"], "alpha, beta"),
        (["show", "gone.json", "sum"], "cannot read gone.json"),
        (["show", "sum"], "--library"),
        (["impact", "gone"], "cannot read gone"),
        (["impact", "empty"], "no Python file in empty"),
        (["impact", "broken.py"], "broken.py:1"),
        (["impact", "a.ipynb"], "notebook"),
        (["impact", "user.py", "--exclude", ""], "--exclude"),
        (["impact", "user.py", "--report", "user.py"], "not valid JSON"),
        (["impact", "user.py", "--report", saved(Path("cut.json"), [], complete=False)], "not complete"),
    ]:
        code, output = run(*arguments)
        assert code == 4 and cause in output, arguments
    published.ARCHIVE.write_bytes(published.ARCHIVE.read_bytes()[:200])
    code, output = run("show", "beta", "sum")
    assert code == 4 and "Install" in output
