"""`array-api-tests merge`."""

from pathlib import Path

from ..results.comparison import is_whole
from ..results.merging import merge
from ..results.report import read_report, write_report
from ..results.terminal import score_lines
from .arguments import parser_for


def main(arguments: list[str]) -> int:
    parser = parser_for("merge")
    parser.add_argument("reports", nargs="+", type=Path, metavar="REPORT", help="the report of each shard")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="FILE", help="the whole report")
    options = parser.parse_args(arguments)
    report = merge([(path, read_report(path)) for path in options.reports])
    write_report(report, options.output)
    print(f"Merged {len(options.reports)} shards into {options.output}.")
    print(*score_lines(report.results, is_whole(report)), sep="\n")
    return 0
