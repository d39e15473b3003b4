"""`array-api-tests summary`: one report as short Markdown, for the summary of a CI job."""

import shlex
from pathlib import Path

from ..results.markup import block
from ..results.overview import Overview
from ..results.report import read_report
from ..results.terminal import counted
from .arguments import parser_for
from .output import emit

# GitHub refuses a summary of more than 1 MB.
_LONGEST = 20_000


def main(arguments: list[str]) -> int:
    parser = parser_for("summary")
    parser.add_argument("report", type=Path, metavar="REPORT")
    path = parser.parse_args(arguments).report
    report = read_report(path)
    overview = Overview(report)
    new = len(overview.fatal)
    verdict = counted(new, "new failure") if new else "no new failures"
    if report.has_losses and not new:
        verdict += ", but something was not tested"
    if not report.complete:
        verdict = f"the run is incomplete, with {verdict} so far"
    elif not any(result.is_verdict for result in report.results):
        verdict = "nothing was verified"
    library = f"{report.library['module']} {report.library['version']}"
    heading = f"{library}, array API {report.spec_version or 'unknown'}, seed {report.seed}"
    heading += ", on a mock CUDA" if report.is_mocked else ""
    screen = [heading, *overview.screen()]
    if overview.first_api:
        screen.append(f"Next: {shlex.join(['array-api-tests', 'show', str(path), overview.first_api])}")
    parts = [f"## Array API conformance: {verdict}", block("\n".join(screen), "text")]
    if details := overview.details():
        parts += ["### Causes", *(block(text[:_LONGEST], "text") for text in details)]
    emit("\n\n".join(parts))
    return 0
