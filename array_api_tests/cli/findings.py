"""`array-api-tests findings REPORT -o FILE.md`."""

from pathlib import Path

from ..errors import UsageError
from ..results.comparison import read_finished
from ..results.findings import MOST, markdown
from ..results.report import read_report
from .arguments import parser_for
from .output import deliver


def main(arguments: list[str]) -> int:
    parser = parser_for("findings")
    parser.add_argument("report", type=Path, metavar="REPORT")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="Markdown (default: print it)")
    parser.add_argument(
        "--not-in",
        type=Path,
        metavar="REPORT",
        help="leave out what fails here too, such as the eager CPU run",
    )
    parser.add_argument("--limit", type=int, default=MOST, metavar="N", help=f"findings (default: {MOST})")
    options = parser.parse_args(arguments)
    if options.limit < 1:
        raise UsageError(f"--limit must be at least 1, not {options.limit}.")
    if options.output and options.output.suffix.lower() not in (".md", ".markdown"):
        raise UsageError(f"findings are Markdown, so end the name {options.output} with .md.")
    report, other = read_report(options.report), options.not_in and read_finished(options.not_in)
    if not report.results:
        raise UsageError(f"{options.report} has no results: its run died, or selected nothing.")
    if other and {each.id for each in report.results}.isdisjoint(each.id for each in other.results):
        raise UsageError(f"{options.report} and {options.not_in} have no result in common.")
    deliver(markdown(report, other, options.limit), options.output)
    return 0
