"""`array-api-tests spec diff|check|digests`."""

import argparse
from pathlib import Path

from ..spec import load_spec, versions
from ..spec.changes import changes
from ..spec.checkout import folders, read_source
from ..spec.drift import drift
from ..spec.wording import as_file
from .arguments import parser_for
from .output import emit


def main(arguments: list[str]) -> int:
    parser = parser_for("spec")
    actions = parser.add_subparsers(required=True, metavar="diff|check|digests")
    diff = actions.add_parser("diff", help="show what changed between two versions")
    diff.add_argument("old", metavar="A", help=f"one of {', '.join(versions())}")
    diff.add_argument("new", metavar="B")
    diff.set_defaults(act=_diff)
    check = actions.add_parser("check", help="list what differs in a checkout of the standard; exit 1 if any")
    check.add_argument("checkout", type=Path, metavar="PATH", help="it is parsed, never run")
    check.add_argument("--version", action="append", help="repeatable (default: all that the checkout has)")
    check.set_defaults(act=_check)
    digests = actions.add_parser("digests", help="print the digests of a checkout's wording, to record them")
    digests.add_argument("checkout", type=Path, metavar="PATH")
    digests.add_argument("version", metavar="VERSION")
    digests.set_defaults(act=_digests)
    options = parser.parse_args(arguments)
    return int(options.act(options))


def _diff(options: argparse.Namespace) -> int:
    found = changes(load_spec(options.old), load_spec(options.new))
    sections = ["\n  ".join([f"{heading} ({len(lines)})", *lines]) for heading, lines in found.items()]
    emit("\n\n".join([f"From {options.old} to {options.new}", *(sections or ["No differences."])]))
    return 0


def _check(options: argparse.Namespace) -> int:
    sources = {v: read_source(options.checkout, v) for v in options.version or folders(options.checkout)}
    differs = False
    for version, source in sources.items():
        ours = version if version in versions() else "draft"
        lines = drift(load_spec(ours), source)
        label = (
            version if version == ours else f"{version} (not in spec-versions, so compared with its draft)"
        )
        cases = sum(stub.special_cases or 0 for stub in source.stubs.values())
        count = f"{len(lines) or 'no'} difference{'s' * (len(lines) != 1)}"
        extent = f"{len(source.stubs)} names, {cases} special cases and {len(source.pages)} pages"
        emit("\n  ".join([f"{label}: {count} in {extent}", *lines]))
        differs |= bool(lines)
    return int(differs)


def _digests(options: argparse.Namespace) -> int:
    emit(as_file(read_source(options.checkout, options.version).digests, options.version))
    return 0
