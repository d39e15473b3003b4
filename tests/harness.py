"""Ways for the tests to run the suite: in this process, and through the real command line."""

import json
import os
import subprocess
import sys
import warnings
from dataclasses import dataclass
from pathlib import Path

from array_api_tests.engine.check import jobs
from array_api_tests.engine.context import Context
from array_api_tests.engine.running import run_job
from array_api_tests.spec import load_spec, releases
from array_api_tests.target.library import Target
from array_api_tests.target.loading import load_namespace
from faults.scoring import REFERENCE

ROOT = Path(__file__).parent.parent
RELEASED = ROOT / "tests" / "released"
# Compiling the suite anew would double the time of each run.
CACHED = {"PYTHONDONTWRITEBYTECODE": ""}


def run_one(a_check, **options):
    """The results of a check of one API on the reference library, by id."""
    target = Target(load_namespace(REFERENCE))
    context = Context(load_spec(releases()[-1]), target, target.default_device, **options)
    (job,) = jobs(context.spec, [a_check])
    return {result.id: result for result in run_job(job, context).results}


def reproduces(script):
    """Whether a reproducer fails in this process. One that is itself broken raises."""
    try:
        with warnings.catch_warnings(action="ignore"):
            exec(compile(script, "<reproducer>", "exec"), {})
    except (NameError, SyntaxError):
        raise
    except (Exception, SystemExit):
        return True
    return False


@dataclass
class Finished:
    code: int
    output: str
    report: dict | None = None

    @property
    def results(self):
        return {result["id"]: result for result in self.report["results"]}

    @property
    def failed(self):
        return {name for name, result in self.results.items() if result["outcome"] in ("failed", "crashed")}


def python(*args, cwd=ROOT, env=None, timeout=600):
    """Run Python with none of the caller's ARRAY_API_TESTS_ variables."""
    clean = {key: value for key, value in os.environ.items() if not key.startswith(("ARRAY_API_", "PYTEST_"))}
    done = subprocess.run(
        [sys.executable, *map(str, args)],
        cwd=cwd,
        env=clean | CACHED | {"PYTHONPATH": str(ROOT)} | (env or {}),
        capture_output=True,
        text=True,
        timeout=timeout,
    )
    return Finished(done.returncode, done.stdout + done.stderr)


def command(*args, **options):
    """Run `array-api-tests`."""
    return python("-m", "array_api_tests", *args, **options)


def suite(module, *args, report=None, isolated=False, **options):
    """Run `pytest --array-api-module=module`, and read the report if a path for one is given."""
    extra = [f"--array-api-report={report}"] if report else []
    extra += ["-n0"] * (not isolated)
    done = python(
        "-m", "pytest", "-p", "no:cacheprovider", f"--array-api-module={module}", *extra, *args, **options
    )
    if report and Path(report).is_file():
        done.report = json.loads(Path(report).read_text())
    return done
