"""`array-api-tests run`: pytest with the suite loaded, and the folder's own configuration ignored."""

import os
from pathlib import Path

import pytest

from array_api_conformance_plugin import NAME


def main(arguments: list[str]) -> int:
    return int(
        pytest.main(["-c", os.devnull, f"--rootdir={Path.cwd()}", "--noconftest", "-p", NAME, *arguments])
    )
