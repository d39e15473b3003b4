"""Runs a proposal on several libraries, each in a process of its own."""

import json
import os
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from ..disk import require_scratch_room
from ..errors import UsageError, plain
from ..results.model import Result
from ..workers import LONGEST_TROUBLE, Library, run_worker
from .overlay import Proposed
from .status import LibraryResults


def try_on(
    libraries: Sequence[Library],
    proposed: Proposed,
    profile: str,
    timeout: float,
    tell: Callable[[str], None],
) -> list[LibraryResults]:
    arguments = [str(proposed.proposals[0].folder.resolve()), proposed.spec.version, profile]

    def one(number: int, library: Library) -> LibraryResults:
        label, start = (
            f"[{number}/{len(libraries)}] {library.label or plain(library.module)}",
            time.monotonic(),
        )
        tell(f"{label}: running")
        trial = _run(library, arguments, timeout)
        tell(f"{label}: {trial.trouble or 'done'} ({time.monotonic() - start:.1f} s)")
        return replace(trial, label=library.label, names=library.names)

    pool = ThreadPoolExecutor(min(4, os.cpu_count() or 1))
    try:
        return list(pool.map(one, range(1, len(libraries) + 1), libraries))
    finally:
        pool.shutdown(cancel_futures=True)


def _run(library: Library, arguments: list[str], timeout: float) -> LibraryResults:
    require_scratch_room()
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "answer.json")
        arguments = [library.to_json(), *arguments, str(output)]
        ending = run_worker(library.python, f"{__package__}.worker", arguments, timeout)
        if not output.is_file():
            require_scratch_room()
            return LibraryResults(library.module, trouble=ending)
        answer = json.loads(output.read_text(encoding="utf-8"))
    if "faulty" in answer:
        raise UsageError(f"a check raised while it tried {plain(library.module)}. {answer['faulty']}")
    for key in ("proposed", "today"):
        answer[key] = {name: Result.from_json(result) for name, result in answer[key].items()}
    return LibraryResults(**answer | {"trouble": plain(answer["trouble"], LONGEST_TROUBLE)})
