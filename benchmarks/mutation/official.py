"""Runs the official suite on mutants, as a black box: this module is also the pytest plugin that drives it.

The two suites have the same package name, so the mutants cross over as JSON, and a fork for each
mutant saves collecting the tests again. A mutant is caught if a test whose id names its API passes on the
sound library and fails with the mutant planted.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import astuple
from pathlib import Path
from typing import Any

import pytest

from faults.mutants.triggered import Mutant

ROOT = Path(__file__).parents[2]
# Import our package for the reference library, then hand its name over to the official suite.
_LAUNCH = """
import os, sys, pytest
import faults.reference, benchmarks.mutation.official as driver
for name in [name for name in sys.modules if name.partition(".")[0] == "array_api_tests"]:
    del sys.modules[name]
os.chdir(sys.argv[1])
sys.path.insert(0, sys.argv[1])
sys.exit(pytest.main(sys.argv[2:], plugins=[driver]))
"""


def caught_by_official(checkout: Path, mutants: list[Mutant]) -> dict[Mutant, bool]:
    with tempfile.TemporaryDirectory() as folder:
        exchange = Path(folder, "mutants.json")
        exchange.write_text(json.dumps([astuple(mutant) for mutant in mutants]))
        options = [
            "array_api_tests",
            "-q",
            "--disable-warnings",
            "--disable-deadline",
            "--derandomize",
            "-p",
            "benchmarks.no_shrinking",
        ]
        variables = {"ARRAY_API_TESTS_MODULE": "faults.reference", "MUTANTS": str(exchange)}
        subprocess.run(
            [sys.executable, "-c", _LAUNCH, str(checkout.resolve()), *options, "-p", "no:cacheprovider"],
            env=os.environ | variables | {"PYTHONPATH": str(ROOT)},
            check=True,
        )
        return dict(zip(mutants, json.loads(exchange.read_text()), strict=True))


def _passing(items: list[Any], mutant: Mutant | None) -> list[bool]:
    from _pytest.runner import runtestprotocol

    from faults.reference import planted

    reader, writer = os.pipe()
    if os.fork() == 0:
        kept = planted(mutant.plant()) if mutant else None
        if kept:
            kept.__enter__()
        passed = [not any(report.failed for report in runtestprotocol(item, log=False)) for item in items]
        os.write(writer, bytes(passed))
        os._exit(0)
    os.close(writer)
    os.wait()
    with os.fdopen(reader, "rb") as pipe:
        return [bool(byte) for byte in pipe.read()] or [False] * len(items)


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session: pytest.Session) -> bool:
    exchange = Path(os.environ["MUTANTS"])
    sound: dict[str, list[Any]] = {}
    caught = []
    for mutant in (Mutant(*row) for row in json.loads(exchange.read_text())):
        if mutant.api not in sound:
            word = re.escape(mutant.api.rpartition(".")[2].strip("_"))
            named = [item for item in session.items if re.search(rf"(?<![a-z]){word}(?![a-z0-9])", item.name)]
            sound[mutant.api] = [item for item, ok in zip(named, _passing(named, None), strict=True) if ok]
        caught.append(not all(_passing(sound[mutant.api], mutant)))
    exchange.write_text(json.dumps(caught))
    return True
