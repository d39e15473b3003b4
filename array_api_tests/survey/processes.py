"""Gives each library a process, and says what became of one that gave no answer."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from ..disk import require_scratch_room
from ..workers import Library, run_worker
from .answer import Answer


def ask_each(libraries: Iterable[Library], source: str, timeout: float) -> Iterator[Answer]:
    """The answers come in the order of the libraries."""
    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        yield from pool.map(lambda library: _ask(library, source, timeout), libraries)


def _ask(library: Library, source: str, timeout: float) -> Answer:
    require_scratch_room()
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "answer.json")
        output.write_text(Answer(library.module).to_json(), encoding="utf-8")
        arguments = [library.to_json(), source, str(output)]
        ending = run_worker(library.python, f"{__package__}.worker", arguments, timeout)
        answer = Answer.from_json(output.read_text(encoding="utf-8"))
        if not answer.is_complete:
            require_scratch_room()
            answer.error = ending
    return replace(answer, label=library.label)
