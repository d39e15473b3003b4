"""Prints text that may hold a library's or a file's own words."""

import os
import sys

from ..results.markup import printable


def emit(text: str) -> None:
    """Control characters, and any that the terminal's encoding lacks, are spelled out."""
    encoding = sys.stdout.encoding or "utf-8"
    try:
        print(printable(text).rstrip("\n").encode(encoding, "backslashreplace").decode(encoding), flush=True)
    except BrokenPipeError:  # a reader such as `head` has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
