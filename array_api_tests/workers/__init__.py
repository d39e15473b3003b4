"""Runs one of our modules under a library's own interpreter."""

import json
import signal
from dataclasses import dataclass, field
from typing import Self

from ..errors import describe, plain
from .child import Child
from .keeper import CANNOT_START

# The current folder comes last, as in a run: it may hold the library, but also another package of our name.
_BOOT = (
    "import os, runpy, sys; sys.path.append(os.getcwd()); "
    "runpy.run_module(sys.argv.pop(1), run_name='__main__')"
)

LONGEST_TROUBLE = 1500  # characters, of why a library cannot start: the remedy comes last


@dataclass(frozen=True)
class Library:
    module: str
    python: str
    adapter: str | None = None  # MODULE:FUNCTION
    label: str = ""
    names: dict[str, str] = field(default_factory=dict)  # where it keeps APIs that its namespace lacks

    def to_json(self) -> str:
        return json.dumps(vars(self))

    @classmethod
    def from_json(cls, text: str) -> Self:
        return cls(**json.loads(text))


def run_worker(python: str, worker: str, arguments: list[str], timeout: float) -> str:
    """How the process ended, in words for the case that it left no answer."""
    try:
        child = Child([python, "-P", "-c", _BOOT, worker, *arguments])
    except OSError as error:
        return f"cannot start: {describe(error)}"
    try:
        code = child.wait(timeout)
    finally:
        child.end()
    if code is None:
        return f"timed out: no answer within {timeout:g} s"
    last = "".join(child.output.take().text.strip().splitlines()[-1:])
    if code == CANNOT_START:
        return plain(f"cannot start: {last}")
    if worker in last:
        return "cannot start: array-api-conformance is not installed for its interpreter"
    cause = f"signal {-code} ({signal.strsignal(-code)})" if code < 0 else f"exit code {code}"
    return plain(f"crashed: its process ended with {cause}. {last}")
