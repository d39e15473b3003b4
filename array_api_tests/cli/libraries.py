"""What the commands share that run several libraries and print Markdown about them."""

import argparse
import sys
from contextlib import suppress
from pathlib import Path
from typing import Literal

from ..errors import UsageError
from ..workers import Library


class _Interpreter(argparse.Action):
    def __call__(
        self,
        parser: argparse.ArgumentParser,
        options: argparse.Namespace,
        value: object,
        flag: str | None = None,
    ) -> None:
        if not options.module:
            parser.error("--python names the interpreter of the --module before it, and there is none")
        options.python = {**options.python, len(options.module) - 1: value}


def add_library_options(parser: argparse.ArgumentParser, modules: Literal[1, "+"], timeout: int) -> None:
    """`modules` is how many names one --module takes."""
    parser.add_argument(
        "--module", action="append", nargs=modules, required=True, metavar="M",
        help="a library's namespace; repeatable",
    )  # fmt: skip
    parser.add_argument(
        "--python", action=_Interpreter, default={}, metavar="PATH",
        help="interpreter for the --module before it",
    )  # fmt: skip
    parser.add_argument(
        "--timeout", type=_seconds, default=timeout, metavar="SECONDS",
        help="for each library (default %(default)s)",
    )  # fmt: skip
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="write the Markdown here")


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) <= 1e6:
            return float(text)
    raise UsageError(f"--timeout must be a positive number of seconds up to a million, not {text}.")


def chosen_libraries(options: argparse.Namespace) -> list[Library]:
    return [
        Library(module, options.python.get(index, sys.executable))
        for index, modules in enumerate(options.module)
        for module in modules
    ]


def progress(line: str) -> None:
    sys.stderr.write(f"{line}\n")
    sys.stderr.flush()
