"""`array-api-tests compare REPORT... -o FILE`."""

from collections.abc import Callable
from pathlib import Path

from ..errors import UsageError
from ..results.comparison import Comparison
from ..results.matrix import markdown
from ..results.page import html
from .arguments import parser_for
from .output import deliver

_WRITERS: dict[str, Callable[[Comparison], str]] = {
    ".md": markdown,
    ".markdown": markdown,
    ".html": html,
    ".htm": html,
}


def main(arguments: list[str]) -> int:
    parser = parser_for("compare")
    parser.add_argument("reports", type=Path, nargs="+", metavar="REPORT")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help=".md or .html (default: print Markdown)"
    )
    options = parser.parse_args(arguments)
    write = _WRITERS.get(options.output.suffix.lower()) if options.output else markdown
    if write is None:
        raise UsageError(f"cannot tell the format of {options.output}. End its name with .md or .html.")
    deliver(write(Comparison.of(options.reports)), options.output)
    return 0
