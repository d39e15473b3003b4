"""`array-api-tests baseline`."""

from pathlib import Path

from ..errors import UsageError
from ..official.lists import read_list
from ..results.baseline import Baseline, read_baseline
from ..results.known import Known, result_ids
from ..results.report import read_report, write_atomically
from ..results.updating import LIMITS, Update
from ..spec import load_spec
from .arguments import parser_for


def main(arguments: list[str]) -> int:
    parser = parser_for("baseline")
    parser.add_argument("report", type=Path, metavar="REPORT", help="written by --array-api-report")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="FILE", help="made, or updated")
    parser.add_argument(
        "--xfails-file",
        "--skips-file",
        dest="lists",
        action="append",
        default=[],
        type=Path,
        metavar="LIST",
        help="take reasons from the comments of a list; repeatable",
    )
    parser.add_argument(
        "--limit", action="append", default=[], choices=LIMITS, help="limit new entries to that of the report"
    )
    parser.add_argument("--prune", action="store_true", help="drop entries whose id does not exist")
    options = parser.parse_args(arguments)
    report, output = read_report(options.report), options.output
    if not report.results:
        raise UsageError(f"{options.report} has no results: its run died, or selected nothing.")
    spec = load_spec(report.spec_version)
    lists = [read_list(path, spec) for path in options.lists]
    old = read_baseline(output) if output.is_file() and output.stat().st_size else Baseline()
    ids = result_ids(spec) | {result.id for result in report.results}
    update = Update(report, ids, Known(cover for found in lists for cover in found.covers), options.limit)
    write_atomically(output, update.text(old, options.prune))
    counts = update.counts
    changes = ", ".join(f"{counts[name]} {name}" for name in ("added", "fixed", "rewritten"))
    print(f"{output}: {counts['entries']} entries; {changes}.")
    if counts["wide"]:
        print(
            f"{counts['wide']} entries have no kind, and excuse any failure. The report cannot narrow them."
        )
    if counts["untested"]:
        print(f"{counts['untested']} clauses that had a verdict have none now, and are no longer required.")
    if counts["stale"]:
        fate = "were dropped" if options.prune else "are kept; --prune drops them"
        print(f"{counts['stale']} stale entries name no check and {fate}.")
    if not report.complete:
        print("The report is incomplete. Entries for checks that it did not run are kept.")
    for found in lists:
        for line in found.unmapped:
            print(line)
    return 0
