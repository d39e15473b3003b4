"""Runs a proposal on several libraries, and says where each one stands."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import UsageError, describe, plain
from ..results.model import Result
from .overlay import Proposed

CONFORMS, CHANGES, BREAKS, UNTESTED = (
    "already conforms",
    "would have to change",
    "would stop conforming",
    "not tested",
)


@dataclass(frozen=True)
class Library:
    module: str
    python: str = sys.executable


@dataclass
class Trial:
    module: str
    version: str = ""
    trouble: str = ""  # why there are no results
    proposed: dict[str, Result] = field(default_factory=dict)
    today: dict[str, Result] = field(default_factory=dict)  # of the clauses that the proposal replaces

    def unmet(self, ids: Sequence[str]) -> list[Result]:
        """Failures first. A blocked clause is unmet too: something that it needs is missing or broken."""
        results = [self.proposed[name] for name in ids if name in self.proposed]
        return [r for r in results if r.is_failure] + [r for r in results if r.outcome == "blocked"]

    def verdict(self, ids: Sequence[str]) -> str:
        """Where the library stands if these of the proposal's clauses are adopted."""
        if self.trouble:
            return UNTESTED
        if self.unmet(ids):
            today = {r.outcome for r in self.today.values() if r.level != "convention"} - {"skipped"}
            return BREAKS if today == {"passed"} else CHANGES
        # A signature alone says nothing about behaviour that could not be observed.
        outcomes = {self.proposed[name].outcome for name in ids if name in self.proposed}
        return UNTESTED if "skipped" in outcomes else CONFORMS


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
    if "trouble" in answer:
        return Trial(library.module, trouble=plain(answer["trouble"]))
    proposed, today = ({r["id"]: Result.from_json(r) for r in answer[key]} for key in ("proposed", "today"))
    return Trial(library.module, answer["version"], "", proposed, today)


def _last_words(code: int, log: Path) -> str:
    last = "".join(log.read_text(encoding="utf-8", errors="replace").strip().splitlines()[-1:])
    if f"{__package__}.worker" in last:
        return "cannot start: array-api-conformance is not installed for its interpreter"
    ending = f"signal {-code}" if code < 0 else f"exit code {code}"
    return plain(f"crashed: its process ended with {ending}. {last}")
