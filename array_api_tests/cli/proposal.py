"""`array-api-tests proposal new|try|list`."""

import argparse
import shlex
import sys
from dataclasses import replace
from pathlib import Path

from ..errors import UsageError
from ..proposals import apply_proposals, folder
from ..proposals.summary import summary
from ..proposals.trial import Library, try_on
from ..results.markup import one_line
from ..results.report import write_atomically
from ..spaces.planner import PROFILES
from ..spec import releases
from .arguments import parser_for
from .output import emit

_SKELETON = Path(folder.__file__).parent / "templates"


class _Interpreter(argparse.Action):
    def __call__(
        self,
        parser: argparse.ArgumentParser,
        options: argparse.Namespace,
        value: object,
        flag: str | None = None,
    ) -> None:
        if not options.libraries:
            parser.error("--python names the interpreter of the --module before it, and there is none")
        options.libraries[-1] = replace(options.libraries[-1], python=str(value))


def main(arguments: list[str]) -> int:
    parser = parser_for("proposal")
    actions = parser.add_subparsers(required=True, metavar="new|try|list")
    new = actions.add_parser("new", help="write a folder with a small proposal that runs")
    new.add_argument("name", type=Path, metavar="NAME", help="the folder to make")
    new.set_defaults(act=_new)
    trying = actions.add_parser(
        "try", help="run a proposal on libraries, and print Markdown for its discussion"
    )
    trying.add_argument("proposal", metavar="NAME_OR_PATH")
    trying.add_argument(
        "--module", action="append", type=Library, dest="libraries", required=True, metavar="M",
        help="a library's namespace; repeatable",
    )  # fmt: skip
    trying.add_argument(
        "--python", action=_Interpreter, metavar="PATH", help="interpreter for the --module before it"
    )
    trying.add_argument("--version", default=releases()[-1], help="of the standard (default %(default)s)")
    trying.add_argument("--profile", choices=PROFILES, default="default")
    trying.add_argument(
        "--timeout", type=float, default=600, metavar="SECONDS", help="for each library (default 600)"
    )
    trying.add_argument("-o", "--output", type=Path, metavar="FILE", help="write the Markdown here")
    trying.set_defaults(act=_try)
    actions.add_parser("list", help="list the shipped proposals").set_defaults(act=_list)
    options = parser.parse_args(arguments)
    return int(options.act(options))


def _new(options: argparse.Namespace) -> int:
    path: Path = options.name
    try:
        path.mkdir(parents=True)
    except FileExistsError:
        raise UsageError(f"{path} exists already. Choose another name.") from None
    except OSError as error:
        raise UsageError(f"cannot make {path}: {error.strerror}") from None
    for name, source in ((folder.OVERLAY, "proposal.toml"), (folder.CHECKS, "checks.py.txt")):
        write_atomically(path / name, (_SKELETON / source).read_text(encoding="utf-8"))
    print(f"Wrote {path / folder.OVERLAY} and {path / folder.CHECKS}. Try it with:")
    print(f"  array-api-tests proposal try {shlex.quote(str(path))} --module numpy")
    return 0


def _try(options: argparse.Namespace) -> int:
    if not 0 < options.timeout <= 1e6:
        raise UsageError(
            f"--timeout must be a positive number of seconds up to a million, not {options.timeout:g}."
        )
    proposed = apply_proposals(options.version, [options.proposal], Path.cwd())
    trials = try_on(options.libraries, proposed, options.profile, options.timeout, _progress)
    if options.output:
        write_atomically(options.output, summary(proposed, trials))
    else:
        emit(summary(proposed, trials))
    if all(trial.trouble for trial in trials):
        raise UsageError("no library could be tried.")
    return 0


def _progress(line: str) -> None:
    sys.stderr.write(f"{line}\n")
    sys.stderr.flush()


def _list(options: argparse.Namespace) -> int:
    for name in folder.shipped_names():
        proposal = folder.read_proposal(folder.SHIPPED / name)
        print(f"{name}\n  {one_line(proposal.title)}\n  {proposal.link}")
    return 0
