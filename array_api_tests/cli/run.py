"""`array-api-tests run`: pytest with the suite loaded, and the folder's own configuration ignored."""

from pathlib import Path

import pytest

from array_api_conformance_plugin import NAME

from ..disk import require_scratch_room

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
    return int(pytest.main([*own, *arguments]))
