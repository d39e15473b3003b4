"""What the commands share that run several libraries and print Markdown about them."""

import argparse
import sys
from contextlib import suppress
from pathlib import Path
from typing import Literal, cast

from ..errors import UsageError, plain
from ..workers import Library


class _OfLastModule(argparse.Action):
    """Keeps the values that are given after each --module, by the number of that."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        options: argparse.Namespace,
        value: object,
        flag: str | None = None,
    ) -> None:
        if not options.module:
            parser.error(f"{flag} is for the --module before it, and there is none")
        getattr(options, self.dest).setdefault(len(options.module) - 1, []).append(value)


def add_module_option(parser: argparse.ArgumentParser, flag: str, metavar: str, what: str) -> None:
    text = f"for the --module before it: {what}"
    parser.add_argument(flag, action=_OfLastModule, default={}, metavar=metavar, help=text)


def add_library_options(parser: argparse.ArgumentParser, modules: Literal[1, "+"], timeout: int) -> None:
    """`modules` is how many names one --module takes."""
    parser.add_argument(
        "--module", action="append", nargs=modules, required=True, metavar="M",
        help="a library's namespace; repeatable",
    )  # fmt: skip
    add_module_option(parser, "--python", "PATH", "its interpreter")
    add_module_option(parser, "--adapter", "MODULE:FUNCTION", "its adapter")
    add_module_option(parser, "--label", "TEXT", "what to call it")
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
    libraries = []
    for index, modules in enumerate(options.module):
        python, adapter, label = (_only(options, name, index) for name in ("python", "adapter", "label"))
        if label is not None and not label.strip():
            raise UsageError(f"the --label of {modules[0]} is empty.")
        if label and len(modules) > 1:
            raise UsageError(f"--label is for one library, so give {modules[-1]} a --module of its own.")
        python = sys.executable if python is None else python
        libraries += [Library(module, python, adapter, plain(label or "")) for module in modules]
    return libraries


def _only(options: argparse.Namespace, name: str, index: int) -> str | None:
    first, *rest = getattr(options, name).get(index, [None])
    if rest:
        module = options.module[index][-1]
        raise UsageError(f"--{name} is given twice for {module}. Put each after the --module that it is for.")
    return cast(str | None, first)


def progress(line: str) -> None:
    sys.stderr.write(f"{line}\n")
    sys.stderr.flush()
