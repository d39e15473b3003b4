"""`array-api-tests summary`: one report as short Markdown, for the summary of a CI job."""

from collections.abc import Iterable
from pathlib import Path

from ..results.markup import block
from ..results.report import read_report
from ..results.terminal import failure_lines, failure_text, score_lines
from .arguments import parser_for

# GitHub refuses a summary of more than 1 MB.
_SHOWN, _LONGEST = 20, 20_000


def main(arguments: list[str]) -> int:
    parser = parser_for("summary")
    parser.add_argument("report", type=Path, metavar="REPORT")
    report = read_report(parser.parse_args(arguments).report)
    fail_on = report.options.get("fail_on") or ["must", "convention"]
    new = [result for result in report.results if result.is_fatal(fail_on)]
    verdict = f"{len(new)} new failure{'s' * (len(new) != 1)}" if new else "no new failures"
    if not report.complete:
        verdict = f"the run is incomplete, with {verdict} so far"
    elif not any(result.is_verdict for result in report.results):
        verdict = "nothing was verified"
    library = f"{report.library['module']} {report.library['version']}"
    heading = f"{library}, array API {report.spec_version or 'unknown'}, seed {report.seed}"
    errors = [f"Error in the suite itself: {nodeid}" for nodeid in report.suite_errors]
    parts = [
        f"## Array API conformance: {verdict}",
        _fenced([heading, *score_lines(report.results), *errors]),
    ]
    if new:
        parts += ["### Failures by API", _fenced(failure_lines(new))]
        parts += [f"### The first {_SHOWN} in full" if len(new) > _SHOWN else "### In full"]
        parts += [_fenced(failure_text(result)[:_LONGEST].splitlines()) for result in new[:_SHOWN]]
    print("\n\n".join(parts))
    return 0


def _fenced(lines: Iterable[str]) -> str:
    return block("\n".join(lines), "text")
