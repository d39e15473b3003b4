"""Prints text that may hold a library's or a file's own words."""

from pathlib import Path

from ..disk import discard_output
from ..results.markup import printable
from ..results.report import write_atomically


def emit(text: str) -> None:
    """Control characters are spelled out."""
    try:
        print(printable(text).rstrip("\n"), flush=True)
    except BrokenPipeError:  # a reader such as `head` has had enough
        discard_output()


def deliver(text: str, path: Path | None) -> None:
    if path:
        write_atomically(path, text)
    else:
        emit(text)
