"""`array-api-tests run`: pytest with the suite loaded, and the folder's own configuration ignored."""

import os
from pathlib import Path

import pytest

from array_api_conformance_plugin import NAME

from ..disk import require_scratch_room


def main(arguments: list[str]) -> int:
    require_scratch_room()  # pytest needs it before it loads a plugin
    own = ["-c", os.devnull, f"--rootdir={Path.cwd()}", "--noconftest", "--assert=plain", "-p", NAME]
    return int(pytest.main([*own, *arguments]))
