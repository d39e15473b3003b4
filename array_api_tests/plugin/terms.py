"""What the library's process has to know of a run's options."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from ..engine.check import Check, built_in_checks
from ..engine.extra import extra_checks
from ..results.known import Known
from ..spaces.planner import Profile
from ..spec import Spec, load_spec

# The version with any proposals laid over it, the checks, and the names of the proposals.
Standard = tuple[Spec, list[Check], list[str]]


@dataclass(frozen=True)
class Launch:
    """What it takes to load the library."""

    module: str
    adapter: str | None  # MODULE:FUNCTION
    device: str | None
    mode: str
    timeout: float  # 0 is none
    mocks_cuda: bool


@dataclass(frozen=True)
class Terms:
    version: str
    proposals: tuple[str, ...]
    folder: Path
    profile: Profile
    seed: int
    skipped_dtypes: frozenset[str]
    disabled: frozenset[str]  # extensions and capabilities
    max_size: int | None
    timeout: float  # 0 is none
    mode: str = "eager"
    extra_dtypes: tuple[str, ...] = ()  # those that were asked for, and that the library has
    examples_folder: Path | None = None
    known: Known = field(default_factory=Known)

    @property
    def standard(self) -> Standard:
        spec, checks, names = _standard(self.version, self.proposals, self.folder)
        return spec, checks + (extra_checks(spec, built_in_checks()) if self.extra_dtypes else []), names


@cache
def _standard(version: str, proposals: tuple[str, ...], folder: Path) -> Standard:
    if not proposals:
        return load_spec(version), built_in_checks(), []
    from ..proposals import apply_proposals

    proposed = apply_proposals(version, list(proposals), folder)
    return proposed.spec, [*built_in_checks(), *proposed.checks], list(proposed.names)
