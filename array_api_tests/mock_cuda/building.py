"""Runs g++, and keeps what it builds."""

import hashlib
import os
import subprocess
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from filelock import FileLock

from ..errors import UsageError, plain

INCLUDE, NATIVE = Path(__file__).parent / "include", Path(__file__).parent / "native"
_COMMAND = ["g++", "-std=c++17", "-fPIC", "-pipe", "-w", f"-I{INCLUDE}"]
_OLDEST_COMPILER = 12  # the first with _Float16 on x86-64
_LOCKS = 256


class BuildFailed(Exception):
    """The message is the compiler's."""


@cache
def cache_folder() -> Path:
    """One for each compiler and state of our own sources, so that nothing stale is found."""
    version = subprocess.run(["g++", "-dumpfullversion"], capture_output=True, text=True).stdout.strip()
    major = version.partition(".")[0]
    if not major.isdigit() or int(major) < _OLDEST_COMPILER:
        raise UsageError(f"the mock CUDA needs g++ {_OLDEST_COMPILER} or later, not {plain(version)!r}.")
    sources = [path.read_bytes() for path in sorted([*INCLUDE.iterdir(), *NATIVE.iterdir()])]
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute()
    folder = caches / "array-api-conformance" / "mock-cuda" / digest(version, *sources)
    try:
        (folder / "locks").mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise UsageError(
            f"cannot write to {caches}: {error.strerror}. XDG_CACHE_HOME can name another."
        ) from None
    return folder


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def build(source: str, options: Sequence[str], suffix: str = ".so") -> Path:
    """A shared library, or with the suffix ".h.gch" a precompiled header."""
    name = digest(source, *options)
    target = cache_folder() / f"{name}{suffix}"
    if not target.exists():
        # Workers ask for the same kernels at much the same time.
        with FileLock(cache_folder() / "locks" / str(int(name, 16) % _LOCKS), poll_interval=0.002):
            if not target.exists():
                _compile(source, options, target)
    return target


def _compile(source: str, options: Sequence[str], target: Path) -> None:
    language = "c++-header" if target.suffix == ".gch" else "c++"
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        Path(folder, "source").write_text(source, "utf-8")
        command = [*_COMMAND, "-x", language, "source", *options, "-o", "built"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise BuildFailed(done.stderr)
        Path(folder, "built").replace(target)
