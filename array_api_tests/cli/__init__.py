"""The `array-api-tests` command. Each subcommand is a module of this package with a `main(arguments)`."""

import importlib
import io
import sys

from ..disk import full_disk_refused
from ..errors import UsageError, unknown
from ..results.markup import printable

COMMANDS = {
    "run": "run the checks on a library; takes pytest's options",
    "coverage": "list the clauses of a version and the checks that enforce them",
    "baseline": "write or update a file of known failures from the reports of one job or many",
    "merge": "join the reports of shards",
    "summary": "print one report as Markdown, for the summary of a CI job",
    "compare": "write a Markdown table or an HTML page from reports",
    "findings": "write the most serious findings of a report as Markdown, to be filed upstream",
    "diff": "list regressions, fixes and new checks between two reports",
    "show": "print the failures and reproducers of one API, from a report or the published results",
    "impact": "list the gaps of libraries that the source of a package can meet",
    "survey": "evaluate an expression in several libraries, and print a Markdown table",
    "proposal": "start a proposal, or try one on several libraries",
    "spec": "compare versions of the standard, or our data with its source",
}
USAGE = "usage: array-api-tests COMMAND [--help] ...\n\n" + "\n".join(
    f"  {name:<9} {text}" for name, text in COMMANDS.items()
)


def main(argv: list[str] | None = None) -> int:
    command, *arguments = (sys.argv[1:] if argv is None else argv) or [""]
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a library's message may not fit the terminal's encoding
            # On Windows a file or a pipe would get the locale's code page.
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        with full_disk_refused():
            return _run(command, arguments)
    except UsageError as error:
        print(f"ERROR: {printable(str(error))}", file=sys.stderr)
        return 4


def _run(command: str, arguments: list[str]) -> int:
    if command in ("", "-h", "--help"):
        print(USAGE, file=sys.stdout if command else sys.stderr)
        return 0 if command else 4
    if command not in COMMANDS:
        raise unknown("command", command, COMMANDS)
    return int(importlib.import_module(f"{__name__}.{command}").main(arguments))
