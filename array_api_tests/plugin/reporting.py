"""The part of a report that says what was run, on what, and how."""

import platform
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import hypothesis
import numpy as np
import pytest

from ..engine.context import Context
from ..results.report import Report
from ..target.library import DTYPES
from .selection import Selection


def blank_report(context: Context, selection: Selection, config: pytest.Config, **more: Any) -> Report:
    namespace, place = context.target.namespace, context.place
    filters = [
        f"{flag} {text}"
        for flag, text in (("-k", config.option.keyword), ("-m", config.option.markexpr))
        if text
    ]
    filters += ["--deselect"] * bool(config.option.deselect) + ["--lf"] * bool(config.getoption("lf", False))
    gpus = ", ".join(sorted(set(context.target.adapter.gpus)))
    return Report(
        spec_version=context.spec.version,
        seed=context.seed,
        library={
            "module": namespace.name,
            "version": namespace.version,
            "adapter": context.target.adapter.name,
        },
        complete=False,
        options={
            "profile": context.profile.name,
            "examples": context.profile.examples,
            "device": place.label,
            "dtypes": [dtype for dtype in place.dtypes if dtype not in context.skipped_dtypes],
            "absent_dtypes": [dtype for dtype in DTYPES if dtype not in place.dtypes],
            "layouts": context.target.layouts(place),
            "skipped_dtypes": sorted(context.skipped_dtypes),
            "disabled": sorted(context.disabled),
            "max_size": context.max_size,
            "functions": selection.functions,
            "topics": selection.topics,
            "selection": [path for path in selection.paths if "/" in path] + filters,
            "shard": None,
            **more,
        },
        environment=_environment() | context.target.array_package | ({"gpu": gpus} if gpus else {}),
    )


def _environment() -> dict[str, str]:
    try:
        suite = version("array-api-conformance")
    except PackageNotFoundError:
        suite = "not installed"
    return {
        "python": platform.python_version(),
        "platform": platform.system().lower(),
        "machine": platform.machine().lower(),
        "array-api-conformance": suite,
        "numpy": np.__version__,
        "hypothesis": hypothesis.__version__,
    }
