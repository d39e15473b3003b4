"""`array-api-tests diff OLD NEW`."""

from pathlib import Path

from ..errors import UsageError
from ..results.comparison import read_finished
from ..results.diff import BY_COMPILING, REGRESSIONS, differences, notes
from .arguments import parser_for
from .output import emit


def main(arguments: list[str]) -> int:
    parser = parser_for("diff")
    parser.add_argument("old", type=Path, metavar="OLD")
    parser.add_argument("new", type=Path, metavar="NEW")
    parser.add_argument(
        "--across-versions", action="store_true", help="allow different versions of the standard"
    )
    options = parser.parse_args(arguments)
    old, new = read_finished(options.old), read_finished(options.new)
    if old.spec_version != new.spec_version and not options.across_versions:
        raise UsageError(
            f"{options.old} tests version {old.spec_version!r} of the standard and {options.new} tests "
            f"{new.spec_version!r}. Run both with one --array-api-version, or give --across-versions."
        )
    if not {result.id for result in old.results} & {result.id for result in new.results}:
        raise UsageError(f"{options.old} and {options.new} have no result in common.")
    found = differences(old, new)
    sections = [
        "\n  ".join([f"{heading} ({len(lines)})", *lines]) for heading, lines in found.items() if lines
    ]
    totals = ", ".join(f"{heading.lower()}: {len(lines)}" for heading, lines in found.items())
    emit("\n\n".join(["\n".join(notes(old, new)), *sections, totals]))
    return int(bool(found.get(REGRESSIONS) or found.get(BY_COMPILING)))
