"""Runs the real CuPy with no GPU. docs/mock-cuda.md says what is CuPy's own, and what is played here."""

import platform
import shutil
import sys
from importlib.metadata import distributions
from importlib.util import find_spec

from ..errors import LIBRARY_ERRORS, UsageError, describe
from .settings import MockSettings

OPTION = "--array-api-mock-cuda"
_TRIED_WITH = "cupy-cuda12x 14.3.0"


def install() -> None:
    """Call it before CuPy is imported. Raises `UsageError` if the mock cannot work here."""
    settings = MockSettings.read()
    _require_host()
    from . import wiring

    try:
        wiring.connect(settings)
    except UsageError:
        raise
    except LIBRARY_ERRORS as error:
        raise UsageError(
            f"the mock CUDA does not fit {_installed_cupy()}: {describe(error)}. It fits {_TRIED_WITH}."
        ) from error


def is_in_use() -> bool:
    """Whether an array has been made on it."""
    import cupy

    return bool(cupy.get_default_memory_pool().total_bytes())


def _require_host() -> None:
    host = f"{platform.machine()} {platform.system()}"
    if host != "x86_64 Linux":
        raise UsageError(f"{OPTION} needs x86-64 Linux, and this is {host}.")
    if not shutil.which("g++"):
        raise UsageError(f"{OPTION} compiles CuPy's kernels with g++, which is not on the PATH.")
    if "cupy" in sys.modules:
        raise UsageError(
            "CuPy was imported before the mock CUDA was in place, perhaps by a conftest.py. "
            "`array-api-tests run` leaves those out."
        )
    if find_spec("cupy") is None:
        raise UsageError(f"{OPTION} needs CuPy, which is not installed. It fits {_TRIED_WITH}.")


def _installed_cupy() -> str:
    found = [f"{each.name} {each.version}" for each in distributions() if str(each.name).startswith("cupy")]
    return found[0] if found else "this CuPy"
