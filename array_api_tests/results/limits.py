"""The platforms, versions, devices, processors and mode to which a table of a baseline applies."""

from dataclasses import dataclass, field, fields
from functools import cache
from typing import NamedTuple

from ..errors import UsageError, plain, unknown
from .report import EAGER, MODES
from .validation import Malformed

SYSTEMS = ("linux", "darwin", "windows", "freebsd", "openbsd", "netbsd", "sunos", "aix", "emscripten")
LIMITS = ("platform", "library-version", "wrapped-version", "spec-version", "device", "cpu")
LISTS = ("platform", "device", "cpu")
UNKNOWN = "unknown"
_VERSIONS = ("library_version", "wrapped_version", "spec_version")
_SYSTEM_ALIASES = {"macos": "darwin", "win32": "windows"}
_LAST_VERSION = "9999"  # where "draft" stands in a range


class Facts(NamedTuple):
    """What limits ask of a run. An empty fact is within any limit, and `UNKNOWN` within none."""

    platform: str  # with the machine
    library_version: str
    wrapped_version: str
    spec_version: str
    device: str
    cpu: str
    mode: str


@dataclass(kw_only=True)
class Limits:
    """An empty limit is no limit, but a table with no mode is for eager runs."""

    platform: list[str] = field(default_factory=list)
    library_version: str = ""
    wrapped_version: str = ""
    spec_version: str = ""
    device: list[str] = field(default_factory=list)
    cpu: list[str] = field(default_factory=list)
    mode: str = ""

    @property
    def limits(self) -> "Limits":
        return Limits(**{each.name: getattr(self, each.name) for each in fields(Limits)})

    def applies_to(self, facts: Facts) -> bool:
        # As with --array-api-device, the quoted part of a device's name will do.
        devices = [facts.device, *facts.device.split("'")[1::2]]
        return (
            facts.mode == (self.mode or EAGER)
            and _among([facts.platform, facts.platform.partition("-")[0]], self.platform)
            and _among(devices, self.device)
            and _among([facts.cpu], self.cpu)
            and all(_within(getattr(facts, key), getattr(self, key)) for key in _VERSIONS)
        )

    def validate(self, place: str) -> None:
        self.platform = [_platform(name, place) for name in self.platform]
        if self.mode and self.mode not in MODES:
            raise Malformed(place, "", str(unknown("mode", self.mode, MODES)))
        for key in _VERSIONS:
            try:
                _within("0", getattr(self, key))
            except ValueError:
                problem = f'{getattr(self, key)!r} is not a version or a range such as ">=2.1,<2.4".'
                raise Malformed(place, key, problem) from None


def limits_to(facts: Facts, chosen: list[str]) -> Limits:
    """The limits that `--limit` asks for. Each has to hold the run itself."""
    limits = Limits(mode="" if facts.mode == EAGER else facts.mode)
    for name in chosen:
        key = name.replace("-", "_")
        value = facts.platform.partition("-")[0] if key == "platform" else getattr(facts, key)
        setattr(limits, key, [value] if key in LISTS else value)
        try:
            limits.validate("")
            is_usable = value not in ("", UNKNOWN) and limits.applies_to(facts)
        except Malformed:
            is_usable = False
        if not is_usable:
            fact = name.replace("-", " ")
            raise UsageError(
                f"--limit {name} cannot be met: the report gives the {fact} as {plain(value)!r}."
            )
    return limits


def _platform(name: str, place: str) -> str:
    system, dash, machine = name.strip().lower().partition("-")
    system = _SYSTEM_ALIASES.get(system, system)
    if system not in SYSTEMS:
        raise Malformed(place, "", str(unknown("platform", name, SYSTEMS)))
    return system + dash + machine


def _among(spellings: list[str], wanted: list[str]) -> bool:
    if not wanted or not spellings[0]:
        return True
    return any(name.strip().lower() == spelling.lower() for name in wanted for spelling in spellings)


@cache
def _within(version: str, wanted: str) -> bool:
    """Raises `ValueError` if `wanted` is no range. A version that cannot be read is in no range."""
    if not wanted.strip() or not version:
        return True
    from packaging.specifiers import SpecifierSet  # few baselines need it, and it is slow to import
    from packaging.version import InvalidVersion, Version

    text = wanted.strip().replace("draft", _LAST_VERSION)
    allowed = SpecifierSet(f"=={text}" if text[0].isdigit() else text)
    try:
        return allowed.contains(Version(version.replace("draft", _LAST_VERSION)), prereleases=True)
    except InvalidVersion:
        return False
