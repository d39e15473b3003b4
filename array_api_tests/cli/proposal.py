"""`array-api-tests proposal new|try|list`."""

import argparse
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

from ..errors import UsageError, unknown
from ..files import read_text
from ..proposals import apply_proposals, folder
from ..proposals.outline import outline
from ..proposals.overlay import Proposed
from ..proposals.summary import summary
from ..proposals.trial import try_on
from ..results.markup import one_line
from ..results.report import write_atomically
from ..spaces.planner import PROFILES
from ..spec import load_spec, releases
from ..spec.branch import branch_edits
from ..target.loading import is_dotted_name
from .arguments import parser_for
from .libraries import add_library_options, add_module_option, chosen_libraries, progress
from .output import deliver, emit

_SKELETON = Path(folder.__file__).parent / "templates"


def main(arguments: list[str]) -> int:
    parser = parser_for("proposal")
    actions = parser.add_subparsers(required=True, metavar="new|try|list")
    new = actions.add_parser("new", help="write a folder with a small proposal that runs")
    new.add_argument("name", type=Path, metavar="NAME", help="the folder to make")
    new.add_argument(
        "--from", type=Path, dest="checkout", metavar="CHECKOUT",
        help="start from what this checkout of the standard changes in the draft; it is parsed, never run",
    )  # fmt: skip
    new.add_argument(
        "--base", metavar="BRANCH", help="with --from: count only what changed since it left this git branch"
    )
    new.set_defaults(act=_new)
    trying = actions.add_parser(
        "try", help="run a proposal on libraries, and print Markdown for its discussion"
    )
    trying.add_argument("proposal", metavar="NAME_OR_PATH")
    add_library_options(trying, modules=1, timeout=600)
    add_module_option(trying, "--name", "API=PATH", "where it keeps a new API, as in erf=torch.special.erf")
    trying.add_argument("--version", default=releases()[-1], help="of the standard (default %(default)s)")
    trying.add_argument("--profile", choices=PROFILES, default="default")
    trying.set_defaults(act=_try)
    actions.add_parser("list", help="list the shipped proposals").set_defaults(act=_list)
    options = parser.parse_args(arguments)
    return int(options.act(options))


def _new(options: argparse.Namespace) -> int:
    path: Path = options.name
    if options.checkout:
        edits = branch_edits(options.checkout, options.base)
        overlay, checks = outline(path.name, edits)
    elif options.base is not None:
        raise UsageError("--base names a branch in the checkout of --from, and there is none.")
    else:
        edits = []
        overlay, checks = (read_text(_SKELETON / name) for name in ("proposal.toml", "checks.py.txt"))
    try:
        path.mkdir(parents=True)
    except FileExistsError:
        raise UsageError(f"{path} exists already. Choose another name.") from None
    except OSError as error:
        raise UsageError(f"cannot make {path}: {error.strerror}") from None
    try:
        write_atomically(path / folder.OVERLAY, overlay)
        write_atomically(path / folder.CHECKS, checks)
    except UsageError:
        shutil.rmtree(path)  # half a proposal would stand in the way of the next attempt
        raise
    for edit in edits:
        emit(f"{edit.name}: {', '.join(edit.changes)}")
    if edits and options.base is None:
        emit("If the branch did not change all of these, it is behind: start again with --base main.")
    if edits:
        emit("What is left to write is marked TODO.")
    emit(f"Wrote {path / folder.OVERLAY} and {path / folder.CHECKS}. Try it with:")
    emit(f"  array-api-tests proposal try {shlex.quote(str(path))} --module numpy")
    return 0


def _try(options: argparse.Namespace) -> int:
    proposed = apply_proposals(options.version, [options.proposal], Path.cwd())
    libraries = [
        replace(library, names=_names(options.name.get(index, []), proposed))
        for index, library in enumerate(chosen_libraries(options))
    ]
    trials = try_on(libraries, proposed, options.profile, options.timeout, progress)
    deliver(summary(proposed, trials), options.output)
    if all(trial.trouble for trial in trials):
        raise UsageError("no library could be tried.")
    return 0


def _names(given: list[str], proposed: Proposed) -> dict[str, str]:
    today, names = load_spec(proposed.spec.version).apis, {}
    new = [
        n for n, api in proposed.spec.apis.items() if n not in today and api.kind in ("function", "constant")
    ]
    for text in given:
        api, _, path = (part.strip() for part in text.partition("="))
        if "." not in path or not is_dotted_name(path):
            raise UsageError(f"--name takes API=PATH, such as erf=torch.special.erf, not {text!r}.")
        if api not in new:
            rule = "--name is for a function or a constant that the proposal adds."
            raise UsageError(f"{unknown('new API', api, new)} {rule}")
        if api in names:
            raise UsageError(f"--name gives {api} twice. Put each after the --module that it is for.")
        names[api] = path
    return names


def _list(options: argparse.Namespace) -> int:
    for name in folder.shipped_names():
        proposal = folder.read_proposal(folder.SHIPPED / name)
        print(f"{name}\n  {one_line(proposal.title)}\n  {proposal.link}")
    return 0
