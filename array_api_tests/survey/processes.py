"""Gives each library a process, and says what became of one that gave no answer."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..workers import run_worker
from .answer import Answer


def ask_each(libraries: Iterable[tuple[str, str]], source: str, timeout: float) -> Iterator[Answer]:
    """`libraries` are pairs of a module and an interpreter. The answers come in their order."""
    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        yield from pool.map(lambda pair: _ask(pair[0], pair[1], source, timeout), libraries)


def _ask(module: str, python: str, source: str, timeout: float) -> Answer:
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "answer.json")
        output.write_text(Answer(module).to_json(), encoding="utf-8")
        ending = run_worker(python, f"{__package__}.worker", [module, source, str(output)], timeout)
        answer = Answer.from_json(output.read_text(encoding="utf-8"))
    if not answer.is_complete:
        answer.error = ending
    return answer
