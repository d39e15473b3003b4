"""`array-api-tests impact PATH... [--report FILE]... [--library NAME]...`."""

import gc
from pathlib import Path

from ..errors import UsageError
from ..impact.listing import listing
from ..impact.meeting import impact_of
from ..impact.sources import TESTS, read_package
from ..results.comparison import Column, Comparison
from ..results.published import published_names, read_published
from ..spec import LEVELS
from .arguments import Parser, parser_for
from .output import emit


def _parser() -> Parser:
    parser = parser_for("impact")
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a Python file, or a folder")
    for option, metavar, words in [
        ("--report", "FILE", "a report of a run"),
        ("--library", "NAME", "published results; with neither option, a summary of them all"),
        ("--namespace", "NAME", "another variable, attribute or function that gives the namespace"),
        ("--exclude", "GLOB", "files and folders to leave out"),
    ]:
        parser.add_argument(option, action="append", default=[], metavar=metavar, help=words)
    parser.add_argument("--tests", action="store_true", help="also read the tests in a folder")
    parser.add_argument("--level", choices=LEVELS, default="must", help="the weakest to list (default: must)")
    parser.add_argument("--all", action="store_true", help="every gap and place, not the first few of each")
    return parser


def main(arguments: list[str]) -> int:
    options = _parser().parse_intermixed_args(arguments)
    for pattern in options.exclude:
        if not Path(pattern).parts:
            raise UsageError(f"--exclude needs a name or a pattern, not {pattern!r}.")
    is_brief = not options.report and not options.library
    names = published_names() if is_brief else options.library
    columns = Comparison.of(list(map(Path, options.report))).columns
    own = {column.name for column in columns}
    for name, report in read_published(names).items() if names else ():
        columns.append(Column(f"{name} (published)" if name in own else name, report))
    gc.freeze()  # or else the parsing of each file sets off collections that walk all the reports
    excluded = [*options.exclude, *(() if options.tests else TESTS)]
    package = read_package(options.paths, excluded, options.namespace)
    levels = LEVELS[: LEVELS.index(options.level) + 1]
    impacts = [impact_of(column, package.uses, levels) for column in columns]
    text = listing(package, impacts, is_brief, options.all)
    emit(f"{text}\n\nFor the places, choose libraries with --library NAME." if is_brief else text)
    return 0
