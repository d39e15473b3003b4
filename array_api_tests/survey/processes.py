"""Gives each library a process, and says what became of one that gave no answer."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..errors import describe, plain
from .answer import Answer

_WORKER = f"{__package__}.worker"


def ask_each(libraries: Iterable[tuple[str, str]], source: str, timeout: float) -> Iterator[Answer]:
    """`libraries` are pairs of a module and an interpreter. The answers come in their order."""
    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        yield from pool.map(lambda pair: _ask(pair[0], pair[1], source, timeout), libraries)


def _ask(module: str, python: str, source: str, timeout: float) -> Answer:
    with tempfile.TemporaryDirectory() as scratch:
        output, log = Path(scratch, "answer.json"), Path(scratch, "log")
        output.write_text(Answer(module).to_json(), encoding="utf-8")
        command = [python, "-m", _WORKER, module, source, str(output)]
        try:
            with log.open("wb") as stream:
                done = subprocess.run(
                    command, stdin=subprocess.DEVNULL, stdout=stream, stderr=stream, timeout=timeout
                )
            ending = _ending(done.returncode, log)
        except subprocess.TimeoutExpired:
            ending = f"timed out: no answer within {timeout:g} s"
        except OSError as error:
            ending = f"cannot start: {describe(error)}"
        answer = Answer.from_json(output.read_text(encoding="utf-8"))
    if not answer.is_complete:
        answer.error = ending
    return answer


def _ending(code: int, log: Path) -> str:
    last = "".join(log.read_text(encoding="utf-8", errors="replace").strip().splitlines()[-1:])
    if _WORKER in last:
        return "cannot start: array-api-conformance is not installed for its interpreter"
    cause = f"signal {-code} ({signal.strsignal(-code)})" if code < 0 else f"exit code {code}"
    return plain(f"crashed: its process ended with {cause}. {last}")
