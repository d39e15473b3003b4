"""How the suite is reached: in a checkout, from a wheel in any folder, and beside another project's names."""

import importlib.util
import json
import os

import pytest

from array_api_conformance_plugin import OPTIONS

from ..harness import ROOT, command, python, suite
from ..running import TROUBLED, assert_refused, run

PYTEST = ("-m", "pytest", "-p", "no:cacheprovider", "-q")
# Without the entry point, as in a fresh clone that was never installed.
UNINSTALLED = (*PYTEST, "-p", "no:array_api_conformance", "--collect-only")


def test_in_a_checkout_the_variable_runs_the_checks():
    done = python(*UNINSTALLED, env={"ARRAY_API_TESTS_MODULE": "numpy"})
    nodeids = [line for line in done.output.splitlines() if "::" in line]
    assert len(nodeids) > 300
    assert all(nodeid.startswith("array_api_tests/checks/") for nodeid in nodeids)


def test_in_a_checkout_bare_pytest_runs_the_projects_own_tests():
    done = python(*UNINSTALLED, "-o", "python_files=test_front_doors.py")
    assert done.output.startswith("tests/command_line/test_front_doors.py::")


def test_in_a_checkout_the_checks_need_a_library():
    assert_refused(python(*UNINSTALLED, "array_api_tests/"), "no library is named")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A folder with the wheel installed in it."""
    folder = tmp_path_factory.mktemp("site")
    offline = ["--no-build-isolation"] if importlib.util.find_spec("hatchling") else []
    done = python(
        "-m", "pip", "install", "--no-deps", *offline, "--target", folder, ROOT, env={"PYTHONPATH": ""}
    )
    assert done.code == 0, done.output
    return folder


@pytest.fixture
def project(tmp_path):
    """Someone else's project, which has a library that warns, and tests and settings of its own."""
    (tmp_path / "pytest.ini").write_text("[pytest]\nfilterwarnings = error\ntestpaths = .\n")
    (tmp_path / "conftest.py").write_text(
        "def pytest_addoption(parser):\n"
        "    parser.addoption('--ci')\n"
        "    parser.addoption('--max-examples', default=1)\n"
    )
    (tmp_path / "test_theirs.py").write_text("def test_theirs():\n    assert False\n")
    (tmp_path / "noisy.py").write_text(
        "import warnings\nimport numpy\nfrom numpy import *\nfrom numpy import __array_namespace_info__\n"
        "warnings.warn('imported')\n"
        "def flip(x, /, *, axis=None):\n    warnings.warn('called')\n    return numpy.flip(x, axis)\n"
    )
    return tmp_path


def test_installed_both_doors_run_only_the_suite_and_agree_with_a_checkout(site, project):
    options = ["--array-api-function=flip", "--array-api-seed=3"]
    installed = {"cwd": project, "env": {"PYTHONPATH": str(site)}}
    where = python("-c", "import array_api_tests.spec.loader as m; print(m.DATA)", **installed)
    assert where.output.startswith(str(site))

    by_pytest = suite("noisy", *options, "-W", "error", report=project / "pytest.json", **installed)
    assert by_pytest.code == 0, by_pytest.output
    assert "test_theirs" not in by_pytest.output
    assert by_pytest.results["flip/values"]["outcome"] == "passed"

    (project / "pytest.ini").write_text("[pytest]\naddopts = --no-such-option\n")
    (project / "conftest.py").write_text("raise RuntimeError\n")
    command = [
        site / "bin" / "array-api-tests",
        "run",
        "--array-api-module=noisy",
        "--array-api-report=own.json",
    ]
    assert python(*command, *options, "-n1", **installed).code == 0
    assert json.loads((project / "own.json").read_text()) == by_pytest.report
    assert run(project, "", "--array-api-module=noisy", "--array-api-seed=3").results == by_pytest.results


def test_installed_the_variable_and_pyargs_run_the_checks(site, project):
    installed = {"cwd": project, "env": {"PYTHONPATH": str(site), "ARRAY_API_TESTS_MODULE": "noisy"}}
    done = python(*PYTEST, "--pyargs", "array_api_tests", "-k", "flip", **installed)
    assert done.code == 0, done.output
    assert "1 of 1    conform in full" in done.output
    one = python(*PYTEST, "--pyargs", "array_api_tests.checks.test_sorting", "--collect-only", **installed)
    files = {line.partition("::")[0] for line in one.output.splitlines() if "::" in line}
    assert files == {"array_api_tests/checks/test_sorting.py"}


def test_installed_the_plugin_is_inert_in_other_runs(site, tmp_path):
    # As the official suite does, this project has our package's name, our variable and our options.
    (tmp_path / "array_api_tests").mkdir()
    (tmp_path / "array_api_tests" / "__init__.py").write_text("THEIRS = True\n")
    (tmp_path / "conftest.py").write_text(
        "def pytest_addoption(parser):\n"
        "    for name in ('--max-examples', '--ci', '--xfails-file', '--disable-extension'):\n"
        "        parser.addoption(name)\n"
    )
    (tmp_path / "array_api_tests" / "test_theirs.py").write_text(
        "import sys\nfrom . import THEIRS\n\n"
        "def test_theirs(pytestconfig):\n"
        "    assert pytestconfig.pluginmanager.has_plugin('array_api_conformance')\n"
        "    assert not {'numpy', 'hypothesis'} & set(sys.modules)\n"
        "    assert not [name for name in vars(pytestconfig.option) if 'array_api' in name]\n"
    )
    env = {"PYTHONPATH": str(site), "ARRAY_API_TESTS_MODULE": "numpy"}
    for where in (["array_api_tests/"], ["--pyargs", "array_api_tests"]):
        done = python(*PYTEST, "-p", "no:hypothesispytest", "--max-examples=2", *where, cwd=tmp_path, env=env)
        assert done.code == 0, done.output
        assert "1 passed" in done.output


def installed_command(site, folder, *args, path=()):
    """Runs the command as it is installed, which does not put the current folder on the path."""
    env = {"PYTHONPATH": os.pathsep.join(map(str, [*path, site]))}
    return python(site / "bin" / "array-api-tests", *args, cwd=folder, env=env)


@pytest.fixture
def namesake(tmp_path):
    """A checkout of a suite whose package has our name, with a library in it."""
    (tmp_path / "array_api_tests").mkdir()
    (tmp_path / "array_api_tests" / "__init__.py").write_text("")
    (tmp_path / "conftest.py").write_text("import array_api_tests\n")
    (tmp_path / "local.py").write_text("from numpy import *\nfrom numpy import __array_namespace_info__\n")
    return tmp_path


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["survey", "xp.ones(2) + 6", "--module", "local"], "[7.0, 7.0]"),
        (["proposal", "try", "full-array-fill", "--module", "local", "--profile", "quick"], "local: done"),
        (["run", "--array-api-module=local", "--array-api-function=flip", "-n1"], "1 of 1    conform"),
    ],
    ids=["survey", "proposal", "run"],
)
def test_the_command_works_beside_a_package_of_our_name(site, namesake, arguments, words):
    done = installed_command(site, namesake, *arguments)
    assert done.code == 0, done.output
    assert words in done.output


def test_a_package_that_hides_ours_is_named(site, namesake):
    cause = f"{namesake / 'array_api_tests'} hides the package of array-api-conformance"
    assert_refused(installed_command(site, namesake, "coverage", path=[namesake]), cause)
    options = {"cwd": namesake, "env": {"PYTHONPATH": str(site)}}
    assert_refused(python("-P", *PYTEST, "--array-api-module=numpy", **options), cause, "array-api-tests run")


@pytest.fixture
def rival(site, tmp_path):
    """Runs pytest in a project that has options of all our names but two, with defaults that we refuse."""
    names = sorted(OPTIONS - {"--array-api-module", "--array-api-function"})
    (tmp_path / "conftest.py").write_text(
        f"def pytest_addoption(parser):\n    for name in {names}:\n"
        "        parser.addoption(name, default='no/such/thing')\n"
    )
    (tmp_path / "test_theirs.py").write_text(
        "import sys\n\ndef test_theirs(pytestconfig):\n"
        "    assert pytestconfig.getoption('--array-api-device') == 'gpu'\n"
        "    assert 'array_api_tests' not in sys.modules\n"
    )
    return lambda *args: python(*PYTEST, *args, cwd=tmp_path, env={"PYTHONPATH": f"{site}{os.pathsep}{ROOT}"})


def test_a_project_keeps_its_options_of_our_names(rival):
    done = rival("--array-api-device", "gpu")
    assert done.code == 0, done.output
    assert "1 passed" in done.output


def test_of_a_projects_options_the_suite_takes_only_what_the_command_line_gives(rival, tmp_path):
    chosen = [f"--array-api-module={TROUBLED}", "--array-api-function=flip", "--array-api-report=report.json"]
    done = rival(*chosen, "--array-api-device", "second")
    assert done.code == 0, done.output
    report = json.loads((tmp_path / "report.json").read_text())
    assert (report["options"]["device"], report["options"]["profile"]) == ("second", "default")


@pytest.mark.parametrize("is_checkout", [False, True])
def test_options_come_from_a_file(site, tmp_path, is_checkout):
    (tmp_path / "outer").write_text(f"--array-api-function=flip\n@{tmp_path / 'inner'}\n")
    (tmp_path / "inner").write_text("--array-api-module\nnumpy\n")
    if is_checkout:
        done = python(*PYTEST, "-p", "no:array_api_conformance", f"@{tmp_path / 'outer'}", "-n0")
    else:
        done = python(*PYTEST, "@outer", "-n1", cwd=tmp_path, env={"PYTHONPATH": str(site)})
    assert done.code == 0, done.output
    assert "1 of 1    conform in full" in done.output


def test_the_command_reads_files_of_options_as_windows_saves_them(tmp_path):
    (tmp_path / "outer").write_text("--array-api-function=flip\n@inner\n", "utf-8-sig", newline="\r\n")
    (tmp_path / "inner").write_text("--array-api-module\nnumpy\n", "utf-16", newline="\r\n")
    done = command("run", "@outer", "-n0", "--array-api-profile=quick", cwd=tmp_path)
    assert done.code == 0, done.output
    assert "1 of 1    conform in full" in done.output
    assert_refused(command("run", "@absent", cwd=tmp_path), "cannot read absent")
    (tmp_path / "inner").write_text("@outer\n")
    assert_refused(command("run", "@outer", cwd=tmp_path), "outer includes itself")
