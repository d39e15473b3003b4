"""The options of a conformance run. Declaring them imports nothing heavy."""

from typing import Any

import pytest

from ..spec import TOPICS

DEFAULT_TIMEOUT = 120

_OURS = {
    "module": ("M", "namespace to test: pkg.mod or pkg.mod:attr (else ARRAY_API_TESTS_MODULE)"),
    "version": ("V", "version of the standard (else ARRAY_API_TESTS_VERSION, else what the library claims)"),
    "function": ("F,...", "only the checks of these APIs"),
    "topic": ("T,...", f"only these topics: {', '.join(TOPICS)}"),
    "device": ("D", "make inputs on this device, as devices() prints it or by index"),
    "profile": ("P", "how much to try: quick, default or thorough"),
    "mode": ("MODE", "eager (default), or compiled: make each call through the library's compiler"),
    "extra-dtypes": ("D,...", "also judge these dtypes outside the standard: float16, bfloat16"),
    "seed": ("N", "seed for drawn inputs: a number, or random (default 0)"),
    "report": ("PATH", "write the JSON report"),
    "baseline": ("PATH", "known failures; with -o xfail_strict=true, fixed and stale entries fail the run"),
    "fail-on": ("L,...", "levels that fail the run (default must,convention)"),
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


def add_options(parser: pytest.Parser) -> None:
    add = parser.getgroup("array-api", "array API conformance").addoption
    for name, (metavar, text) in _OURS.items():
        add(
            f"--array-api-{name}",
            metavar=metavar,
            help=text,
            action="append" if name in _REPEATABLE else "store",
        )

    # The user's conftest.py may have options of these names, and then they stay its own.
    taken = {
        name for group in (parser._anonymous, *parser._groups) for o in group.options for name in o.names()
    }
    add = parser.getgroup("array-api-tests", "options shared with data-apis/array-api-tests").addoption
    for spellings, attributes in _SHARED.items():
        names = spellings.split()
        own = f"array-api-{names[0].removeprefix('--')}"
        add(
            *([name for name in names if name not in taken] or [f"--{own}"]),
            dest=own.replace("-", "_"),
            **attributes,
        )
