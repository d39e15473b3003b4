"""The platforms, versions and mode to which a table of a baseline applies."""

from dataclasses import dataclass, field, fields

from ..errors import unknown
from .report import EAGER, MODES, Report
from .validation import Malformed

SYSTEMS = ("linux", "darwin", "windows", "freebsd", "openbsd", "netbsd", "sunos", "aix", "emscripten")
_SYSTEM_ALIASES = {"macos": "darwin", "win32": "windows"}
_LAST_VERSION = "9999"  # where "draft" stands in a range


@dataclass(kw_only=True)
class Limits:
    """An empty limit is no limit, but a table with no mode is for eager runs."""

    platform: list[str] = field(default_factory=list)
    library_version: str = ""
    spec_version: str = ""
    mode: str = ""

    @property
    def limits(self) -> "Limits":
        return Limits(**{each.name: getattr(self, each.name) for each in fields(Limits)})

    def applies_to(self, report: Report) -> bool:
        system, machine = (report.environment.get(key, "") for key in ("platform", "machine"))
        return (
            (not self.platform or not {system, f"{system}-{machine}"}.isdisjoint(self.platform))
            and _within(report.library["version"], self.library_version)
            and _within(report.spec_version, self.spec_version)
            and report.mode == (self.mode or EAGER)
        )

    def validate(self, place: str) -> None:
        self.platform = [_platform(name, place) for name in self.platform]
        if self.mode and self.mode not in MODES:
            raise Malformed(place, "", str(unknown("mode", self.mode, MODES)))
        for key in ("library_version", "spec_version"):
            try:
                _within("0", getattr(self, key))
            except ValueError:
                problem = f'{getattr(self, key)!r} is not a version or a range such as ">=2.1,<2.4".'
                raise Malformed(place, key, problem) from None


def _platform(name: str, place: str) -> str:
    system, dash, machine = name.strip().lower().partition("-")
    system = _SYSTEM_ALIASES.get(system, system)
    if system not in SYSTEMS:
        raise Malformed(place, "", str(unknown("platform", name, SYSTEMS)))
    return system + dash + machine


def _within(version: str, wanted: str) -> bool:
    """Raises `ValueError` if `wanted` is no range. A version that cannot be read is in no range."""
    if not wanted.strip():
        return True
    from packaging.specifiers import SpecifierSet  # few baselines need it, and it is slow to import
    from packaging.version import InvalidVersion, Version

    text = wanted.strip().replace("draft", _LAST_VERSION)
    allowed = SpecifierSet(f"=={text}" if text[0].isdigit() else text)
    try:
        return allowed.contains(Version(version.replace("draft", _LAST_VERSION)), prereleases=True)
    except InvalidVersion:
        return False
