"""Everything that decides a run's results."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..results.known import Known
from ..spaces.planner import PROFILES, Profile
from ..spec import Spec
from ..target.library import Device, Target
from .check import Job
from .crashes import PendingCall


@dataclass(frozen=True)
class Context:
    spec: Spec
    target: Target
    device: Device
    profile: Profile = PROFILES["default"]
    seed: int = 0
    skipped_dtypes: frozenset[str] = frozenset()
    disabled: frozenset[str] = frozenset()  # extensions and capabilities that the user turned off
    max_size: int | None = None  # cases with a larger input are left out
    known: Known = field(default_factory=Known)
    timeout: float = 0  # for a reproducer of a hang
    extra_dtypes: tuple[str, ...] = ()  # outside the standard, as the user asked for them
    examples_folder: Path | None = None  # where Hypothesis keeps this library's failing examples, if it does
    executor_for: Callable[[Job, "Context"], Any] | None = None  # a job's `Executor`, unless that is eager
    # Told of each call, so that a crash can be filed. It raises `Crashed` for one that is known to crash.
    before_call: Callable[[PendingCall], None] = lambda call: None
