"""The options of a run, and their validation."""

import os
import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import pytest

from ..engine.context import PROFILES, Context
from ..errors import UsageError, unknown
from ..spec import LEVELS, TOPICS, Spec, load_spec, releases, versions
from ..target.library import Target
from ..target.loading import load_namespace

_OPTIONS = {
    "module": ("M", "namespace to test: pkg.mod or pkg.mod:attr (else ARRAY_API_TESTS_MODULE)"),
    "version": ("V", "version of the standard (else ARRAY_API_TESTS_VERSION, else what the library claims)"),
    "function": ("F,...", "only the checks of these APIs"),
    "topic": ("T,...", f"only these topics: {', '.join(TOPICS)}"),
    "device": ("D", "make inputs on this device, as devices() prints it or by index"),
    "profile": ("P", f"how much to try: {', '.join(PROFILES)}"),
    "seed": ("N", "seed for drawn inputs: a number, or random (default 0)"),
    "report": ("PATH", "write the JSON report"),
    "fail-on": ("L,...", "levels that fail the run (default must,convention)"),
}
_REPEATABLE = ("function", "topic", "fail-on")


def add_options(parser: pytest.Parser) -> None:
    group = parser.getgroup("array-api", "array API conformance")
    for name, (metavar, text) in _OPTIONS.items():
        action = "append" if name in _REPEATABLE else "store"
        group.addoption(f"--array-api-{name}", metavar=metavar, help=text, action=action)


@dataclass(frozen=True)
class Settings:
    context: Context
    functions: list[str] | None
    topics: list[str]
    fail_on: list[str]
    report: Path | None
    notes: list[str]


def read_settings(config: pytest.Config) -> Settings:
    option = config.option
    module = option.array_api_module or os.environ.get("ARRAY_API_TESTS_MODULE")
    if not module:
        raise UsageError("no library is named. Give --array-api-module=M or set ARRAY_API_TESTS_MODULE.")
    # Whatever can be refused without the library comes first: importing one can take seconds.
    topics = _names(option.array_api_topic, "topic", TOPICS) or list(TOPICS)
    fail_on = _names(option.array_api_fail_on, "level", LEVELS) or ["must", "convention"]
    profile = option.array_api_profile or "default"
    if profile not in PROFILES:
        raise unknown("profile", profile, PROFILES)
    seed = _seed(config)
    version = option.array_api_version or os.environ.get("ARRAY_API_TESTS_VERSION")
    if version:
        load_spec(version)
    target = Target(load_namespace(module))
    notes = list(target.adapter.notes)
    if not version:
        claimed = target.claimed_version
        version = claimed if claimed and claimed in versions() else releases()[-1]
        if claimed and claimed != version:
            notes.append(f"The library claims version {claimed}, which this suite does not know.")
    spec = load_spec(version)
    device = option.array_api_device
    place = target.default_place if device is None else target.find_place(device)
    report = config.invocation_params.dir / option.array_api_report if option.array_api_report else None
    context = Context(spec, target, place, PROFILES[profile], seed)
    return Settings(context, _functions(option.array_api_function, spec), topics, fail_on, report, notes)


def _split(values: list[str] | None) -> list[str]:
    return [name.strip() for value in values or [] for name in value.split(",") if name.strip()]


def _names(values: list[str] | None, what: str, known: Iterable[str]) -> list[str] | None:
    names = _split(values)
    for name in names or ([""] if values else []):
        if name not in known:
            raise unknown(what, name, known)
    return sorted(set(names)) or None


def _functions(values: list[str] | None, spec: Spec) -> list[str] | None:
    for name in _split(values):
        if name not in spec.apis and (having := [v for v in versions() if name in load_spec(v).apis]):
            raise UsageError(
                f"{name} is not in version {spec.version}. Give --array-api-version={having[0]}."
            )
    return _names(values, "function", spec.apis)


def _seed(config: pytest.Config) -> int:
    if worker := getattr(config, "workerinput", None):
        return int(worker["array_api_seed"])
    text = config.option.array_api_seed or "0"
    if text == "random":
        return secrets.randbelow(2**32)
    try:
        return int(text)
    except ValueError:
        raise UsageError(f"the seed must be a whole number or random, not {text!r}.") from None
