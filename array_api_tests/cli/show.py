"""`array-api-tests show REPORT API`, or `show LIBRARY API` for the published results."""

import os
from dataclasses import replace
from pathlib import Path

from ..errors import UsageError, unknown
from ..results.comparison import is_whole
from ..results.markup import one_line
from ..results.published import published_choices, published_names, read_published
from ..results.report import Report, read_report
from ..results.terminal import failure_text, score_lines
from .arguments import parser_for
from .output import emit


def main(arguments: list[str]) -> int:
    parser = parser_for("show")
    parser.add_argument("report", nargs="?", metavar="REPORT", help="a file, or the name of a library")
    parser.add_argument(
        "--library", metavar="NAME", help="its published results, even if a file has the name"
    )
    parser.add_argument("api", metavar="API", help="a name such as linalg.svd, or a result's id")
    parser.add_argument("--all", action="store_true", help="a reproducer for every failing dtype, not one")
    options = parser.parse_intermixed_args(arguments)
    if (options.report is None) == (options.library is None):
        parser.error("give an API, and either a report or --library")
    name = options.library if options.report is None else options.report
    report = read_published([name])[name] if options.report is None else _file_or_published(name)
    results = [result for result in report.results if options.api in (result.function, result.id)]
    if not results:
        names = {result.id if "/" in options.api else result.function for result in report.results}
        raise UsageError(f"{name}: {unknown('API', options.api, sorted(map(one_line, names)))}")
    library = f"{report.library['module']} {report.library['version']}"
    unfinished = "" if report.complete else " (the run did not finish)"
    blocks = [f"{options.api} in {library}, array API {report.spec_version}{unfinished}"]
    for result in results:
        if result.is_failure:
            groups = [[failure] for failure in result.failures] if options.all else [result.failures]
            blocks += [failure_text(replace(result, failures=group)).rstrip() for group in groups]
    blocks.append(
        "\n".join(f"{r.id} {r.outcome}: {r.reason}" for r in results if r.outcome in ("blocked", "skipped"))
    )
    blocks.append(
        "\n".join(f"observed: {o.name}: {o.value}" for o in report.observations if o.function == options.api)
    )
    blocks.append("\n".join(score_lines(results, is_whole(report))))
    emit("\n\n".join(block for block in blocks if block))
    return 0


def _file_or_published(name: str) -> Report:
    """A folder is passed over, since a checkout of a library has one of its name."""
    is_file = os.path.exists(name) and not os.path.isdir(name)  # noqa: PTH110, PTH112 - these never raise
    if is_file or name.endswith(".json") or os.sep in name:
        return read_report(Path(name))
    if name not in published_names():
        raise UsageError(f"{name!r} is neither a file nor a published library. {published_choices()}")
    return read_published([name])[name]
