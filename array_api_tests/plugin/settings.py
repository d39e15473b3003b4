"""Reads and validates the options and variables of a run."""

import math
import os
import re
import secrets
import shlex
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pytest

from ..engine.extra import prepare_host
from ..errors import UsageError, unknown
from ..inputs.dtypes import HALF_PRECISION
from ..results.losses import held_version
from ..results.merging import Shard
from ..results.report import CAPABILITIES, FATAL_LEVELS, MODES, Report
from ..results.tested import Tested
from ..spaces.planner import PROFILES, Profile
from ..spec import LEVELS, TOPICS, Spec, load_spec, releases, versions
from ..target.library import DTYPES
from .expected import Expected, Sources
from .hosts import Host
from .options import DEFAULT_TIMEOUT, run_options
from .reporting import Description, blank_report
from .selection import Selection
from .terms import Launch, Terms

PREFIX = "ARRAY_API_TESTS_"


@dataclass(frozen=True)
class Settings:
    library: Description
    terms: Terms
    selection: Selection
    expected: Expected
    blank: Report  # the report before any result
    notes: list[str]
    command: str  # repeats the run, apart from its selection


def read_settings(config: pytest.Config, host: Host) -> Settings:
    option, folder = run_options(config), config.invocation_params.dir
    module = option.array_api_module if option.array_api_module is not None else _variable("MODULE")
    if not module:
        raise UsageError(f"no library is named. Give --array-api-module=M or set {PREFIX}MODULE.")
    # Whatever can be refused without the library comes first: importing one can take seconds.
    topics = _names(option.array_api_topic, "topic", TOPICS) or list(TOPICS)
    fail_on = _names(option.array_api_fail_on, "level", LEVELS)
    profile, seed, shard, timeout = _profile(option), _seed(config), _shard(option), _timeout(config)
    skipped = _names(
        [text] if (text := _variable("SKIP_DTYPES")) else None, f"dtype in {PREFIX}SKIP_DTYPES", DTYPES
    )
    mode = option.array_api_mode if option.array_api_mode is not None else MODES[0]
    if mode not in MODES:
        raise unknown("mode", mode, MODES)
    extra = tuple(_names(option.array_api_extra_dtypes, "extra dtype", HALF_PRECISION) or ())
    max_size = _count(_variable("MAX_ARRAY_SIZE"), f"{PREFIX}MAX_ARRAY_SIZE", 1)
    disabled, paths = _disabled(option)
    sources = Sources.read(config, _xfail_mark())
    version = option.array_api_version or _variable("VERSION")
    if version:
        load_spec(version)

    adapter, device = option.array_api_adapter, option.array_api_device
    library = host.start(Launch(module, adapter, device, mode, timeout, option.array_api_mock_cuda))
    notes = list(library.notes)
    claims: dict[str, Any] = dict(library.capabilities)
    if not version:
        claims["version"], version = _unchosen_version(library, mode, sources.baseline.tested, notes)
    present = tuple(dtype for dtype in library.extra_dtypes if dtype in extra)
    prepare_host(present)
    if lacking := " or ".join(dtype for dtype in extra if dtype not in present):
        notes.append(f"The library has no {lacking}, so no check has that dtype.")
    proposed, limits = tuple(option.array_api_proposal or ()), (frozenset(skipped or ()), disabled, max_size)
    terms = Terms(version, proposed, folder, profile, seed, *limits, timeout, mode, present)
    spec, checks, proposals = terms.standard
    functions = _functions(option.array_api_function, spec)
    selection = Selection(spec, checks, functions, topics, shard, [*_chosen_paths(config), *paths], folder)
    blank = blank_report(
        library,
        terms,
        selection,
        config,
        extra,
        fail_on=fail_on or list(FATAL_LEVELS),
        fail_on_new=option.array_api_baseline is not None and not fail_on,
        spare_edge_conventions=option.array_api_baseline is None and not fail_on,
        proposals=proposals,
        claims=claims,
        mock_cuda=option.array_api_mock_cuda,
    )
    expected = sources.resolve(spec, blank)
    if shard:
        blank.options["shard"] = vars(replace(shard, known=sources.digest))
    terms = replace(terms, known=expected.known, examples_folder=_examples_folder(config, module))
    host.prepare(terms)
    command = _command(config, library.identity["module"], seed, sources)
    return Settings(library, terms, selection, expected, blank, notes + sources.notes, command)


def _examples_folder(config: pytest.Config, module: str) -> Path | None:
    """What earlier runs found must decide no verdict in CI, nor reach it through a report."""
    cache = getattr(config, "cache", None)
    if cache is None or os.environ.get("CI") or run_options(config).array_api_report:
        return None
    return Path(cache.mkdir("array-api-examples"), f"{zlib.crc32(module.encode()):08x}")


def _unchosen_version(
    library: Description, mode: str, records: list[Tested], notes: list[str]
) -> tuple[str, str]:
    """The version that the library's claim stands for, and the one to test."""
    claim = library.claimed_version
    claimed = claim if claim and claim in versions() else releases()[-1]
    if claim and claim != claimed:
        notes.append(f"The library claims version {claim}, which this suite does not know.")
    options = {"mode": mode, "device": library.device, "devices": library.devices}
    now = Tested.of(Report(claimed, 0, library.identity, options=options, environment=library.environment))
    version = held_version([record for record in records if record.version in versions()], now)
    if version != claimed:
        notes.append(f"The library claims version {claimed}, and is held to the baseline's {version}.")
    return claimed, version


def _chosen_paths(config: pytest.Config) -> list[str]:
    """With --pyargs, a module of the suite stands for its file."""
    dotted = re.compile(r"^array_api_tests(\.checks)?(\.test_\w+)?(?=::|$)")
    paths: list[str] = config.option.file_or_dir
    if not config.option.pyargs:
        return paths
    return [dotted.sub(lambda m: m[0].replace(".", "/") + (".py" if m[2] else ""), path) for path in paths]


def _variable(name: str) -> str | None:
    return os.environ.get(PREFIX + name, "").strip() or None


def _split(values: list[str] | None) -> list[str]:
    return [name for value in values or [] for name in re.split(r"[,\s]+", value) if name]


def _names(values: list[str] | None, what: str, known: Iterable[str]) -> list[str] | None:
    names = _split(values)
    for name in names or ([""] if values else []):
        if name not in known:
            raise unknown(what, name, known)
    return sorted(set(names)) or None


def _count(text: str | None, what: str, least: int) -> int | None:
    if text is None:
        return None
    try:
        if int(text) >= least:
            return int(text)
    except ValueError:
        pass
    raise UsageError(f"{what} must be a whole number, {least} or more, not {text!r}.")


def _functions(values: list[str] | None, spec: Spec) -> list[str] | None:
    for name in _split(values):
        if name not in spec.apis and (having := [v for v in versions() if name in load_spec(v).apis]):
            raise UsageError(
                f"{name} is not in version {spec.version}. Give --array-api-version={having[0]}."
            )
    return _names(values, "function", spec.apis)


def _profile(option: Any) -> Profile:
    name = option.array_api_profile or "default"
    if name not in PROFILES:
        raise unknown("profile", name, PROFILES)
    examples = _count(option.array_api_max_examples, "--max-examples", 0)
    return PROFILES[name] if examples is None else PROFILES[name].with_examples(examples)


def _seed(config: pytest.Config) -> int:
    if worker := getattr(config, "workerinput", None):
        return int(worker["array_api_seed"])
    ours, theirs = run_options(config).array_api_seed, config.getoption("hypothesis_seed", None)
    text = next((text for text in (ours, theirs) if text is not None), "0")
    if text == "random":
        if run_options(config).array_api_derandomize:
            raise UsageError("a random seed and --derandomize contradict each other.")
        return secrets.randbelow(2**32)
    try:
        return int(text)
    except ValueError:
        if ours is None:  # Hypothesis takes any text as a seed
            return zlib.crc32(text.encode(errors="replace"))
        raise UsageError(f"the seed must be a whole number or random, not {text!r}.") from None


def _shard(option: Any) -> Shard | None:
    if option.array_api_shard is None:
        return None
    match = re.fullmatch(r"\s*([0-9]{1,6})\s*/\s*([0-9]{1,6})\s*", option.array_api_shard)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise UsageError(f"the shard must be I/N, with I from 1 to N, not {option.array_api_shard!r}.")
    return Shard(int(match[1]), int(match[2]))


def _timeout(config: pytest.Config) -> float:
    given = (
        run_options(config).array_api_timeout,
        config.getoption("timeout", None),
        os.environ.get("PYTEST_TIMEOUT"),
    )
    text = next((value for value in given if value not in (None, "")), DEFAULT_TIMEOUT)
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds <= 10**6:
        raise UsageError(f"the timeout must be a number of seconds, or 0 for none, not {text!r}.")
    return seconds


def _xfail_mark() -> str:
    mark = _variable("XFAIL_MARK") or "xfail"
    if mark not in ("xfail", "skip"):
        raise unknown(f"value of {PREFIX}XFAIL_MARK", mark, ("xfail", "skip"))
    return mark


def _disabled(option: Any) -> tuple[frozenset[str], list[str]]:
    """What is turned off, and the paths that `--disable-extension a b` took for extensions."""
    values = option.array_api_disable_extension or []
    paths = [value for value in values if "array_api_tests" in value]
    names = _split([value for value in values if value not in paths])
    if names:
        _names(
            names,
            "extension",
            sorted({api.extension for api in load_spec("draft").apis.values() if api.extension}),
        )
    return frozenset([*names, *CAPABILITIES * option.array_api_disable_dds]), paths


def _command(config: pytest.Config, module: str, seed: int, sources: Sources) -> str:
    option = run_options(config)
    variables = [
        f"{PREFIX}{n}={shlex.quote(v)}"
        for n in ("SKIP_DTYPES", "MAX_ARRAY_SIZE", "XFAIL_MARK", "MOCK_DEVICES", "MOCK_PEER_ACCESS")
        if (v := _variable(n))
    ]
    values = [
        ("array-api-module", module),
        ("array-api-seed", seed),
        ("array-api-version", option.array_api_version or _variable("VERSION")),
        *(
            (f"array-api-{name}", getattr(option, f"array_api_{name}"))
            for name in ("adapter", "device", "profile", "mode")
        ),
        *(("array-api-extra-dtypes", names) for names in option.array_api_extra_dtypes or ()),
        *(("array-api-fail-on", levels) for levels in option.array_api_fail_on or ()),
        *(("array-api-proposal", proposal) for proposal in option.array_api_proposal or ()),
        ("max-examples", option.array_api_max_examples),
        *sources.options,
    ]
    words = [f"--{name}={value}" for name, value in values if value is not None]
    if option.array_api_mock_cuda:
        words.append("--array-api-mock-cuda")
    words += ["--disable-dds"] * option.array_api_disable_dds
    # The command `run` is the only front door that leaves conftest.py out.
    return " ".join([*variables, "array-api-tests run" if option.noconftest else "pytest", shlex.join(words)])
