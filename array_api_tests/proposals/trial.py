"""Runs a proposal on several libraries, each in a process of its own."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from ..errors import UsageError, describe, plain
from ..results.model import Result
from .overlay import Proposed
from .standing import Trial


@dataclass(frozen=True)
class Library:
    module: str
    python: str = sys.executable


def try_on(
    libraries: Sequence[Library],
    proposed: Proposed,
    profile: str,
    timeout: float,
    tell: Callable[[str], None],
) -> list[Trial]:
    arguments = [str(proposed.proposals[0].folder.resolve()), proposed.spec.version, profile]

    def one(number: int, library: Library) -> Trial:
        label, start = f"[{number}/{len(libraries)}] {plain(library.module)}", time.monotonic()
        tell(f"{label}: running")
        trial = _run(library, arguments, timeout)
        tell(f"{label}: {trial.trouble or 'done'} ({time.monotonic() - start:.1f} s)")
        return trial

    pool = ThreadPoolExecutor(min(4, os.cpu_count() or 1))
    try:
        return list(pool.map(one, range(1, len(libraries) + 1), libraries))
    finally:
        pool.shutdown(cancel_futures=True)


def _run(library: Library, arguments: list[str], timeout: float) -> Trial:
    with tempfile.TemporaryDirectory() as scratch:
        output, log = Path(scratch, "answer.json"), Path(scratch, "log")
        command = [library.python, "-m", f"{__package__}.worker", library.module, *arguments, str(output)]
        try:
            with log.open("wb") as stream:
                done = subprocess.run(
                    command, stdin=subprocess.DEVNULL, stdout=stream, stderr=stream, timeout=timeout
                )
        except subprocess.TimeoutExpired:
            return Trial(library.module, trouble=f"timed out: no answer within {timeout:g} s")
        except OSError as error:
            return Trial(library.module, trouble=f"cannot start: {describe(error)}")
        if not output.is_file():
            return Trial(library.module, trouble=_last_words(done.returncode, log))
        answer = json.loads(output.read_text(encoding="utf-8"))
    if "faulty" in answer:
        raise UsageError(f"a check raised while it tried {plain(library.module)}. {answer['faulty']}")
    for key in ("proposed", "today"):
        answer[key] = {name: Result.from_json(result) for name, result in answer[key].items()}
    return Trial(**answer | {"trouble": plain(answer["trouble"])})


def _last_words(code: int, log: Path) -> str:
    last = "".join(log.read_text(encoding="utf-8", errors="replace").strip().splitlines()[-1:])
    if f"{__package__}.worker" in last:
        return "cannot start: array-api-conformance is not installed for its interpreter"
    ending = f"signal {-code}" if code < 0 else f"exit code {code}"
    return plain(f"crashed: its process ended with {ending}. {last}")
