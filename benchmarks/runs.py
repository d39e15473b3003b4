"""Runs a suite in a process of its own, and measures it."""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parent.parent
MOCK_CUDA = "--array-api-mock-cuda"


@dataclass
class Measured:
    seconds: float
    cpu_seconds: float  # of the process and all that it started
    megabytes: float
    code: int
    last_line: str
    report: dict[str, Any] | None = None


def measure(command: list[str], folder: Path = ROOT, **variables: str) -> Measured:
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        environment = {"JAX_ENABLE_X64": "1", **os.environ, **variables}
        process = subprocess.Popen(
            command, cwd=folder, env=environment, stdout=output, stderr=subprocess.STDOUT
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        output.seek(0)
        lines = output.read().strip().splitlines() or [""]
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Measured(seconds, cpu_seconds, usage.ru_maxrss / 1024, process.returncode, lines[-1])


def suite_command(module: str, *options: str, report: Path | None = None) -> list[str]:
    saving = [f"--array-api-report={report}"] if report else []
    return [sys.executable, "-m", "pytest", "-q", f"--array-api-module={module}", *saving, *options]


def run_suite(module: str, *options: str, report: Path | None = None, **variables: str) -> Measured:
    """Raises if the run did not get as far as verdicts."""
    measured = measure(suite_command(module, *options, report=report), ROOT, **variables)
    if measured.code not in (0, 1):
        raise SystemExit(f"{module} exited {measured.code}: {measured.last_line}")
    measured.report = json.loads(report.read_text()) if report else None
    return measured


def failing(report: dict[str, Any] | None) -> dict[tuple[str, ...], dict[str, Any]]:
    """Each failure of a report, by result id and dtypes."""
    results = report["results"] if report else []
    return {(r["id"], *failure["dtypes"]): failure for r in results for failure in r["failures"]}
