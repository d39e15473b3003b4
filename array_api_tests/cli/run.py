"""`array-api-tests run`: pytest with the suite loaded, and the folder's own configuration ignored."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from array_api_conformance_plugin import NAME

from ..disk import require_scratch_room
from ..errors import UsageError
from ..files import read_text

_NO_SETTINGS = Path(__file__).with_name("empty.ini")


def main(arguments: list[str]) -> int:
    require_scratch_room()  # pytest needs it before it loads a plugin
    own = [
        "-c",
        str(_NO_SETTINGS),
        f"--rootdir={Path.cwd()}",
        "--noconftest",
        "--assert=plain",
        "-p",
        NAME,
    ]
    return int(pytest.main([*own, *_expanded(arguments)]))


def _expanded(arguments: list[str], within: tuple[Path, ...] = ()) -> Iterator[str]:
    """With the lines of each `@file` in its place. pytest would take a BOM for part of the first."""
    for argument in arguments:
        if not argument.startswith("@"):
            yield argument
        elif (path := Path(argument[1:])) in within:
            raise UsageError(f"{path} includes itself.")
        else:
            yield from _expanded(read_text(path).splitlines(), (*within, path))
