"""The part of a report that says what was run, on what, and how."""

import platform
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import hypothesis
import numpy as np
import pytest

from ..results.report import CAPABILITIES, MAX_RANK, Report
from ..target.layouts import IMPOSSIBLE
from ..target.library import DTYPES, Device, Target
from ..target.processor import processor_facts
from .selection import Selection
from .terms import Terms


@dataclass(frozen=True)
class Description:
    """All that a process which never loads the library knows of it."""

    identity: dict[str, str]
    claimed_version: str | None
    device: str
    devices: list[str]
    dtypes: list[str]
    layouts: dict[str, str]
    environment: dict[str, str]
    notes: list[str]
    extra_dtypes: list[str]
    capabilities: dict[str, bool | int]
    slowness: str = ""  # a notice that holds a time, and so stays out of the report


def description_of(target: Target, device: Device) -> Description:
    namespace, adapter, layouts = target.namespace, target.adapter, target.layouts(device)
    notes, gpus = [*adapter.notes, *target.transfer.notes], ", ".join(sorted(set(adapter.gpus)))
    if lacking := ", ".join(name for name, word in layouts.items() if word == IMPOSSIBLE):
        notes.append(f"Layouts that cannot be made in this library, and are not tested: {lacking}.")
    identity = {"module": namespace.name, "version": namespace.version, "adapter": adapter.name}
    identity["name"] = namespace.library
    if target.adapter_source:
        identity["adapter_from"] = target.adapter_source
    for package, release in target.array_package.items():
        # One that is released in step with the library, as jaxlib is, is part of it.
        if package != namespace.library.partition(".")[0] and release != namespace.version:
            identity["wraps"] = f"{package} {release}"
    capabilities: dict[str, bool | int] = {name: target.claims(name) for name in CAPABILITIES}
    if target.max_rank:
        capabilities[MAX_RANK] = target.max_rank
    return Description(
        identity,
        target.claimed_version,
        device.label,
        [each.label for each in target.devices if each.dtypes],
        device.dtypes,
        layouts,
        _environment() | processor_facts(adapter) | target.array_package | ({"gpu": gpus} if gpus else {}),
        notes,
        target.extra_dtypes(device),
        capabilities,
    )


def blank_report(
    library: Description,
    terms: Terms,
    selection: Selection,
    config: pytest.Config,
    extra: Sequence[str],
    **more: Any,
) -> Report:
    filters = [
        f"{flag} {text}"
        for flag, text in (("-k", config.option.keyword), ("-m", config.option.markexpr))
        if text
    ]
    filters += ["--deselect"] if config.option.deselect else []
    filters += ["--lf"] if config.getoption("lf", False) else []
    return Report(
        spec_version=selection.spec.version,
        seed=terms.seed,
        library=library.identity,
        complete=False,
        options={
            "profile": terms.profile.name,
            "mode": terms.mode,
            "extra_dtypes": list(extra),
            "examples": terms.profile.examples,
            "device": library.device,
            "devices": library.devices,
            "dtypes": [d for d in (*library.dtypes, *terms.extra_dtypes) if d not in terms.skipped_dtypes],
            "absent_dtypes": [
                d for d in (*DTYPES, *extra) if d not in (*library.dtypes, *terms.extra_dtypes)
            ],
            "layouts": library.layouts,
            "skipped_dtypes": sorted(terms.skipped_dtypes),
            "disabled": sorted(terms.disabled),
            "max_size": terms.max_size,
            "functions": selection.functions,
            "topics": selection.topics,
            "selection": [path for path in selection.paths if "/" in path] + filters,
            "shard": None,
            **more,
        },
        environment=library.environment,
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
