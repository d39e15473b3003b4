"""Runs the real command on the troubled library, in a folder of its own."""

import json

from array_api_tests.results.baseline import Entry, read_baseline

from .harness import command

TROUBLED = "tests.libraries.troubled"


def run(folder, trouble, *args, functions="flip", env=None, report="report.json", isolated=False):
    options = [f"--array-api-module={TROUBLED}", f"--array-api-report={report}"]
    options += [f"--array-api-function={functions}"] if functions else []
    # A second process doubles the cost of a short run, so only the tests that are about it have one.
    options += ["-n0"] * (not isolated)
    done = command("run", *options, *args, cwd=folder, env={"TROUBLE": trouble} | (env or {}))
    if (folder / report).is_file():
        done.report = json.loads((folder / report).read_text())
    return done


def tool(folder, *args, env=None):
    return command(*args, cwd=folder, env=env)


def entries(path):
    """As flat tables, each with its reason and without the other defaults."""
    blank = vars(Entry("")) | {"reason": None}
    return [{k: v for k, v in vars(each).items() if v != blank[k]} for each in read_baseline(path).entries]


def failing_dtypes(result):
    return [" & ".join(failure["dtypes"]) for failure in result["failures"]]


def assert_refused(done, *words):
    assert done.code == 4, done.output
    assert "Traceback" not in done.output
    for word in words:
        assert word in done.output, done.output


def worsening(folder, library, functions, *args, **options):
    """As `run`, on one of the libraries in tests.libraries.worsening."""
    module = f"--array-api-module=tests.libraries.worsening:{library}"
    return run(folder, "", module, *args, functions=functions, **options)
