"""Runs one of our modules under a library's own interpreter."""

import signal
import subprocess
import tempfile
from dataclasses import dataclass

from .errors import describe, plain


@dataclass(frozen=True)
class Library:
    module: str
    python: str


def run_worker(python: str, worker: str, arguments: list[str], timeout: float) -> str:
    """How the process ended, in words for the case that it left no answer."""
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
        command = [python, "-m", worker, *arguments]
        try:
            done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, timeout=timeout)
        except subprocess.TimeoutExpired:
            return f"timed out: no answer within {timeout:g} s"
        except OSError as error:
            return f"cannot start: {describe(error)}"
        log.seek(0)
        last, code = "".join(log.read().strip().splitlines()[-1:]), done.returncode
    if worker in last:
        return "cannot start: array-api-conformance is not installed for its interpreter"
    cause = f"signal {-code} ({signal.strsignal(-code)})" if code < 0 else f"exit code {code}"
    return plain(f"crashed: its process ended with {cause}. {last}")
