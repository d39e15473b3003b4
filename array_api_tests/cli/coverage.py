"""`array-api-tests coverage`: which checks enforce each clause of a version."""

from collections import Counter

from ..engine.coverage import coverage_of
from ..errors import unknown
from ..spec import LEVELS, load_spec, releases
from .arguments import parser_for
from .output import emit


def main(arguments: list[str]) -> int:
    parser = parser_for("coverage")
    parser.add_argument("version", nargs="?", help="of the standard (default: the latest release)")
    parser.add_argument(
        "--array-api-version", "--version", dest="named", metavar="V", help="the same, as an option"
    )
    parser.add_argument("--function", metavar="F", help="only this API, with the words of each clause")
    options = parser.parse_args(arguments)
    spec = load_spec(options.version or options.named or releases()[-1])
    if options.function and options.function not in spec.apis:
        raise unknown("function", options.function, spec.apis)
    entries = [entry for entry in coverage_of(spec) if options.function in (None, entry.clause.api)]
    for entry in entries:
        clause = entry.clause
        how = clause.untestable or ", ".join(entry.checks)
        emit(f"{clause.id:<48} {clause.level:<10} {entry.status:<10} {how}")
        if options.function:
            emit(f"    {clause.says}")
    emit(f"\n{spec.version}: {len(entries)} clauses")
    counts = Counter((entry.clause.level, entry.status) for entry in entries)
    for level in LEVELS:
        found = {status: counts[level, status] for status in ("enforced", "untestable", "uncovered")}
        if any(found.values()):
            emit(f"{level:<10} " + ", ".join(f"{count} {status}" for status, count in found.items()))
    return int(any(entry.status == "uncovered" for entry in entries))
