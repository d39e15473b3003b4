"""`array-api-tests baseline`."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import SoftFileLock, Timeout

from ..errors import UsageError, plain
from ..official.lists import read_list
from ..results.baseline import Baseline, read_baseline
from ..results.known import Known
from ..results.limits import LIMITS
from ..results.report import read_report, write_atomically
from ..results.updating import Update
from ..spec import load_spec
from .arguments import Parser, parser_for

_PATIENCE = 120  # seconds


def _parser() -> Parser:
    parser = parser_for("baseline")
    add = parser.add_argument
    add("reports", nargs="+", type=Path, metavar="REPORT", help="from --array-api-report; one for each job")
    add("-o", "--output", required=True, type=Path, metavar="FILE", help="made, or updated")
    add(
        "--xfails-file",
        "--skips-file",
        dest="lists",
        action="append",
        default=[],
        type=Path,
        metavar="LIST",
        help="take reasons from the comments of a list; repeatable",
    )
    add(
        "--limit", action="append", default=[], choices=LIMITS, help="limit new entries to that of the report"
    )
    add("--prune", action="store_true", help="drop entries whose id does not exist")
    add("--retire", action="store_true", help="no other jobs run any more: drop what only they needed")
    return parser


def main(arguments: list[str]) -> int:
    options = _parser().parse_intermixed_args(arguments)
    reports, output = {path: read_report(path) for path in options.reports}, options.output
    for path, report in reports.items():
        if not report.results:
            raise UsageError(f"{path} has no results: its run died, or selected nothing.")
    specs = {report.spec_version: load_spec(report.spec_version) for report in reports.values()}
    lists = {version: [read_list(path, spec) for path in options.lists] for version, spec in specs.items()}
    with _locked(output):
        update = Update(
            read_baseline(output) if output.is_file() and output.stat().st_size else Baseline(),
            list(reports.values()),
            lambda version: Known(cover for found in lists[version] for cover in found.covers),
            options.limit,
            prune=options.prune,
            retire=options.retire,
        )
        write_atomically(output, update.text())
    print(*_summary(output, update.counts, options.prune), sep="\n")
    for reason in update.dropped_reasons:  # a misspelt kind or class looks fixed too
        print(f"This reason went with its last entry: {plain(reason)}")
    for path, report in reports.items():
        if not report.complete:
            print(f"{path}: the report is incomplete. Entries for checks that it did not run are kept.")
    for found in lists[max(lists)]:
        for line in found.unmapped:
            print(line)
    return 0


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """Another update waits, and then starts from what this one wrote."""
    real = Path(os.path.realpath(path))
    if not os.path.isdir(real.parent) or (path.exists() and not path.is_file()):  # noqa: PTH112 - never raises
        yield  # there is nothing to read, so nothing to lose
        return
    lock = SoftFileLock(real.with_name(f".{real.name}.lock"), timeout=_PATIENCE)
    try:
        lock.acquire()
    except Timeout:
        raise UsageError(f"another update has {path}. If none is running, delete {lock.lock_file}.") from None
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
    try:
        yield
    finally:
        lock.release()


def _summary(output: Path, counts: Counter[str], prune: bool) -> Iterator[str]:
    changes = ", ".join(f"{counts[name]} {name}" for name in ("added", "fixed", "rewritten"))
    yield f"{output}: {counts['causes']} causes with {counts['entries']} entries; {changes}."
    fate = "were dropped" if prune else "are kept; --prune drops them"
    notes = {
        "elsewhere": "entries pass here, and are kept for other jobs. If those are gone, give --retire.",
        "retired": "other jobs were retired.",
        "wide": "entries have no kind, and excuse any failure. The report cannot narrow them.",
        "untested": "clauses that had a verdict have none now, and are no longer required.",
        "stale": f"stale entries name no check and {fate}.",
    }
    yield from (f"{counts[name]} {note}" for name, note in notes.items() if counts[name])
