"""The JSON report."""

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from ..errors import UsageError
from .model import Observation, Result

FORMAT = 1


@dataclass
class Report:
    spec_version: str
    seed: int
    library: dict[str, Any]  # "module" and "version", at least
    complete: bool = True
    options: dict[str, Any] = field(default_factory=dict)  # what else decides the results
    environment: dict[str, str] = field(default_factory=dict)
    results: list[Result] = field(default_factory=list)
    observations: list[Observation] = field(default_factory=list)
    suite_errors: list[str] = field(default_factory=list)


def write_report(report: Report, path: Path) -> None:
    write_atomically(path, json.dumps({"format": FORMAT, **asdict(report)}, indent=1, allow_nan=False) + "\n")


def write_atomically(path: Path, text: str) -> None:
    """Replace a file in one step, so that a reader sees the old text or the new."""
    real = Path(os.path.realpath(path))
    scratch = real.with_name(f".{real.name}.{os.getpid()}.tmp")
    try:
        if path.exists() and not path.is_file():  # a device or a pipe must not be replaced
            path.write_text(text, encoding="utf-8")
            return
        scratch.write_text(text, encoding="utf-8", newline="\n")
        scratch.replace(real)
    except OSError as error:
        if os.path.isfile(scratch):  # noqa: PTH113 - unlike Path.is_file, never raises
            scratch.unlink()
        cause = error.strerror if os.path.isdir(real.parent) else f"there is no folder {path.parent}"  # noqa: PTH112
        raise UsageError(f"cannot write {path}: {cause}") from None
