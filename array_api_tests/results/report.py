"""The JSON report."""

import json
import os
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import UsageError, plain, unknown
from ..files import MEGABYTE, read_text
from ..spec import LEVELS, load_spec
from .kinds import size_of
from .model import OUTCOMES, Observation, Result
from .upgrading import upgrade
from .validation import Malformed, build, require_format

FORMAT = 1
MODES = EAGER, COMPILED = "eager", "compiled"
FATAL_LEVELS = ("must", "convention")  # by default
MAX_RANK = "max dimensions"
CAPABILITIES = ("boolean indexing", "data-dependent shapes")
SIZE_LIMIT = 512 * MEGABYTE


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
    lost: list[str] = field(default_factory=list)  # dtypes, layouts, devices and claims that the baseline had

    @property
    def mode(self) -> str:
        return str(self.options.get("mode") or EAGER)

    @property
    def is_mocked(self) -> bool:
        """Whether it was made on the mock CUDA."""
        return self.options.get("mock_cuda") is True

    def is_of_wrapped_array(self, api: str) -> bool:
        """Whether it is a member of an array type that the library only wraps, and so cannot mend."""
        apis = load_spec("draft").apis
        return bool(self.library.get("wraps")) and api in apis and apis[api].on_array

    def is_fatal(self, result: Result) -> bool:
        """Whether a result fails a run that has these options. A crash does at any level."""
        if not result.is_failure or result.expected:
            return False
        if result.outcome == "crashed":
            return True
        options, new = self.options, [failure for failure in result.failures if not failure.expected]
        if result.level in (options.get("fail_on") or FATAL_LEVELS):
            spares_edges = result.level == "convention" and options.get("spare_edge_conventions")
            return not (spares_edges and all(failure.edge for failure in new))
        is_of_last_digits = result.topic == "accuracy" and all(size_of(failure.kind) for failure in new)
        return bool(options.get("fail_on_new")) and not is_of_last_digits

    @property
    def has_losses(self) -> bool:
        return bool(self.lost) or any(result.lost for result in self.results)


def read_report(path: Path) -> Report:
    return parse_report(read_text(path, SIZE_LIMIT), path)


def parse_report(text: str, path: Path) -> Report:
    """Keys that a later release may add are passed over."""
    data = _parse(text, path)
    require_format(data, FORMAT, "report", path)
    for key in ("complete", "results"):
        if key not in data:
            raise Malformed(path, "", f"the key {key!r} is missing.")
    report = build(Report, data, path)
    for key in ("module", "version"):
        build(str, report.library.get(key), path, f"library.{key}")
    for key in ("name", "wraps", "adapter_from"):
        build(str, report.library.get(key, ""), path, f"library.{key}")
    require_claims(report.options.get("claims", {}), path, "options.claims")
    seen = set()
    for index, result in enumerate(report.results):
        for key, value, known in (("outcome", result.outcome, OUTCOMES), ("level", result.level, LEVELS)):
            if value not in known:
                raise Malformed(path, f"results[{index}]", str(unknown(key, value, known)))
        if result.id in seen:
            raise Malformed(path, f"results[{index}]", f"the id {result.id!r} is repeated.")
        if result.is_failure and not result.failures:
            raise Malformed(path, f"results[{index}]", f"it {result.outcome}, but lists no failure.")
        seen.add(result.id)
        upgrade(result)
    return report


def require_claims(claims: Any, path: Path | str, place: str) -> None:
    kinds: dict[str, type] = {"version": str, MAX_RANK: int}
    for name, claim in build(dict[str, Any], claims, path, place).items():
        build(kinds.get(name, bool), claim, path, f"{place}.{plain(name)}")


def _parse(text: str, path: Path) -> Any:
    def refuse(constant: str) -> None:
        raise ValueError(f"{constant} is not allowed")

    try:
        return json.loads(text, parse_constant=refuse)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise Malformed(path, place, f"not valid JSON ({error.msg}).") from None
    except (ValueError, RecursionError) as error:
        raise Malformed(path, "", f"not valid JSON ({plain(str(error))}).") from None


def write_report(report: Report, path: Path) -> None:
    text = json.dumps({"format": FORMAT, **vars(report)}, indent=1, allow_nan=False, default=vars)
    write_atomically(path, text + "\n")


def write_atomically(path: Path, text: str) -> None:
    """Replace a file in one step, so that a reader sees the old text or the new."""
    real = Path(os.path.realpath(path))
    scratch = real.with_name(f".{real.name}.{os.getpid()}.tmp")
    try:
        if path.exists() and not path.is_file():  # a device or a pipe must not be replaced
            path.write_text(text, encoding="utf-8")
            return
        scratch.write_text(text, encoding="utf-8", newline="\n")
        if real.exists():
            shutil.copymode(real, scratch)
        scratch.replace(real)
    except OSError as error:
        if os.path.isfile(scratch):  # noqa: PTH113 - unlike Path.is_file, never raises
            scratch.unlink()
        cause = error.strerror if os.path.isdir(real.parent) else f"there is no folder {path.parent}"  # noqa: PTH112
        raise UsageError(f"cannot write {path}: {cause}") from None
