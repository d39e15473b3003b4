"""Prints text that may hold a library's or a file's own words."""

import os
import sys

from ..results.markup import printable


def emit(text: str) -> None:
    """Control characters are spelled out."""
    try:
        print(printable(text).rstrip("\n"), flush=True)
    except BrokenPipeError:  # a reader such as `head` has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
