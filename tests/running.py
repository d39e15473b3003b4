"""Runs the real command on the troubled library, in a folder of its own."""

import json
import tomllib

from .harness import command

TROUBLED = "tests.libraries.troubled"
# Compiling the suite anew would double the time of each run.
CACHED = {"PYTHONDONTWRITEBYTECODE": ""}


def run(folder, trouble, *args, functions="flip", env=None, report="report.json"):
    options = [f"--array-api-module={TROUBLED}", f"--array-api-report={report}"]
    options += [f"--array-api-function={functions}"] if functions else []
    done = command("run", *options, *args, cwd=folder, env=CACHED | {"TROUBLE": trouble} | (env or {}))
    if (folder / report).is_file():
        done.report = json.loads((folder / report).read_text())
    return done


def tool(folder, *args, env=None):
    return command(*args, cwd=folder, env=CACHED | (env or {}))


def entries(path):
    return tomllib.loads(path.read_text(encoding="utf-8")).get("known", [])


def failing_dtypes(result):
    return [" & ".join(failure["dtypes"]) for failure in result["failures"]]


def assert_refused(done, *words):
    assert done.code == 4, done.output
    assert "Traceback" not in done.output
    for word in words:
        assert word in done.output, done.output
