"""`array-api-tests spec diff|check`."""

import argparse
from pathlib import Path

from ..errors import unknown
from ..spec import load_spec, versions
from ..spec.changes import changes
from ..spec.checkout import folders, read_stubs
from ..spec.drift import drift
from .arguments import parser_for
from .output import emit


def main(arguments: list[str]) -> int:
    parser = parser_for("spec")
    actions = parser.add_subparsers(required=True, metavar="diff|check")
    diff = actions.add_parser("diff", help="show what changed between two versions")
    diff.add_argument("old", metavar="A", help=f"one of {', '.join(versions())}")
    diff.add_argument("new", metavar="B")
    diff.set_defaults(act=_diff)
    check = actions.add_parser("check", help="list what differs in a checkout of the standard; exit 1 if any")
    check.add_argument("checkout", type=Path, metavar="PATH", help="it is parsed, never run")
    check.add_argument("--version", action="append", help="repeatable (default: all that the checkout has)")
    check.set_defaults(act=_check)
    options = parser.parse_args(arguments)
    return int(options.act(options))


def _diff(options: argparse.Namespace) -> int:
    found = changes(load_spec(options.old), load_spec(options.new))
    sections = ["\n  ".join([f"{heading} ({len(lines)})", *lines]) for heading, lines in found.items()]
    emit("\n\n".join([f"From {options.old} to {options.new}", *(sections or ["No differences."])]))
    return 0


def _check(options: argparse.Namespace) -> int:
    available, differs = folders(options.checkout), False
    for version in options.version or ():
        if version not in available:
            raise unknown("version in the checkout", version, available)
    for version in options.version or available:
        ours = version if version in versions() else "draft"
        stubs = read_stubs(options.checkout, version)
        lines = list(drift(load_spec(ours), stubs))
        label = (
            version if version == ours else f"{version} (not in spec-versions, so compared with its draft)"
        )
        cases = sum(stub.special_cases or 0 for stub in stubs.values())
        count = f"{len(lines) or 'no'} difference{'s' * (len(lines) != 1)}"
        emit("\n  ".join([f"{label}: {count} in {len(stubs)} names and {cases} special cases", *lines]))
        differs |= bool(lines)
    return int(differs)
