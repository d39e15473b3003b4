"""The options of a conformance run. Declaring them imports nothing heavy."""

import argparse
from typing import Any

import pytest

from array_api_conformance_plugin import declared, expanded

from ..errors import UsageError
from ..spec import TOPICS

DEFAULT_TIMEOUT = 120
_GROUP = "array-api"

_OURS = {
    "module": ("M", "namespace to test: pkg.mod or pkg.mod:attr (else ARRAY_API_TESTS_MODULE)"),
    "adapter": ("MODULE:FUNCTION", "a function that takes the namespace and returns its Adapter"),
    "version": ("V", "version of the standard (else ARRAY_API_TESTS_VERSION, else what the library claims)"),
    "function": ("F,...", "only the checks of these APIs"),
    "topic": ("T,...", f"only these topics: {', '.join(TOPICS)}"),
    "device": ("D", "make inputs on this device, as devices() prints it or by index"),
    "profile": ("P", "how much to try: quick, default or thorough"),
    "mode": ("MODE", "eager (default), or compiled: make each call through the library's compiler"),
    "extra-dtypes": ("D,...", "also judge these dtypes outside the standard: float16, bfloat16"),
    "mock-cuda": ("", "run the real CuPy with no GPU, on a mock CUDA; needs x86-64 Linux and g++"),
    "seed": ("N", "seed for drawn inputs: a number, or random (default 0)"),
    "report": ("PATH", "write the JSON report"),
    "baseline": ("PATH", "known failures; with -o xfail_strict=true, fixed and stale entries fail the run"),
    "fail-on": ("L,...", "levels that fail the run (default must,convention; under a baseline, all)"),
    "proposal": ("NAME_OR_PATH", "lay a proposal over the version; repeatable"),
    "shard": ("I/N", "run part I of N, from 1"),
    "timeout": ("SECONDS", f"cut off a call after this long (default {DEFAULT_TIMEOUT}; 0 is never)"),
}
_REPEATABLE = ("function", "topic", "fail-on", "proposal", "extra-dtypes")
_SHARED: dict[str, dict[str, Any]] = {
    "--max-examples --hypothesis-max-examples": {"metavar": "N", "help": "inputs to draw, after the sweep"},
    "--disable-extension": {
        "metavar": "EXT",
        "nargs": "+",
        "action": "extend",
        "help": "skip these extensions",
    },
    "--disable-dds --disable-data-dependent-shapes": {
        "action": "store_true",
        "help": "skip data-dependent shapes",
    },
    "--skips-file": {"metavar": "LIST", "action": "append", "help": "ids not to run (default skips.txt)"},
    "--xfails-file": {
        "metavar": "LIST",
        "action": "append",
        "help": "ids that may fail (default xfails.txt)",
    },
    "--derandomize --hypothesis-derandomize": {
        "action": "store_true",
        "help": "always so: the seed is fixed",
    },
    "--disable-deadline --hypothesis-disable-deadline": {"action": "store_true", "help": "always so"},
    "--ci": {"action": "store_true", "help": "accepted, and has no effect"},
}


def _attributes(name: str) -> dict[str, Any]:
    metavar, text = _OURS[name]
    if not metavar:
        return {"help": text, "action": "store_true"}
    return {"metavar": metavar, "help": text, "action": "append" if name in _REPEATABLE else "store"}


def add_options(parser: pytest.Parser) -> None:
    # The user's conftest.py may have options of the same names, and then they stay its own.
    taken = declared(parser)
    add = parser.getgroup(_GROUP, "array API conformance").addoption
    for name in _OURS:
        if f"--array-api-{name}" not in taken:
            add(f"--array-api-{name}", **_attributes(name))

    add = parser.getgroup("array-api-tests", "options shared with data-apis/array-api-tests").addoption
    for spellings, attributes in _SHARED.items():
        names = spellings.split()
        own = f"array-api-{names[0].removeprefix('--')}"
        add(
            *([name for name in names if name not in taken] or [f"--{own}"]),
            dest=own.replace("-", "_"),
            **attributes,
        )


def run_options(config: pytest.Config) -> argparse.Namespace:
    """`config.option` as the suite reads it.

    An `--array-api-` option that the project has declared too reaches the suite only from the command line:
    the project's default for it, and what its `addopts` say, are meant for its own tests.
    """
    taken = declared(config._parser, apart_from=_GROUP)
    reader = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    for name in _OURS:
        if f"--array-api-{name}" in taken:
            reader.add_argument(f"--array-api-{name}", **_attributes(name))
    try:
        given, _ = reader.parse_known_args(expanded(config.invocation_params.args))
    except argparse.ArgumentError as error:
        raise UsageError(f"{error}, in a run of the suite.") from None
    return argparse.Namespace(**vars(config.option) | vars(given))
