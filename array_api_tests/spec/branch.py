"""What a branch of the standard changes in the draft.

A branch may be older or newer than our draft. So something counts as its edit only if it differs both from
our data and from a base: the draft where the branch began, or else the last release in the checkout.
"""

import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from ..errors import UsageError, describe, plain
from .checkout import STUBS, Source, Stub, folders, normal_form, read_source
from .drift import bullets
from .loader import load_spec, releases, versions
from .wording import recorded

NEW, REMOVED, SIGNATURE, SPECIAL_CASES, WORDING = "new", "removed", "signature", "special cases", "wording"


@dataclass(frozen=True)
class Edit:
    name: str  # of an API, or the path of a page
    changes: list[str]
    where: str = ""  # in the checkout
    stub: Stub | None = None  # None for a page, and for what is removed
    neighbours: tuple[str, ...] = ()  # the APIs of our draft that its file defines


def branch_edits(checkout: Path, base_branch: str | None) -> list[Edit]:
    draft = read_source(checkout, "draft")
    if base_branch is None:
        last = max(set(folders(checkout)) - {"draft"}, default=None)
        base = read_source(checkout, last) if last else Source({}, {})
        # Wording that we know from that release or a later one is the work of the main branch.
        since = [version for version in versions() if version >= (last or releases()[-1])]
    else:
        base, since = _draft_at_fork(checkout, base_branch), ["draft"]
    known = {pair for digests in (base.digests, *map(recorded, since)) for pair in digests.items()}
    reworded = {name for name, _ in draft.digests.items() - known}
    edits = [*_api_edits(draft, base, reworded), *_page_edits(draft, reworded)]
    if not edits:
        raise UsageError(
            f"{checkout} changes nothing in the draft, or only what the suite has. Is the branch checked out?"
        )
    return edits


def _draft_at_fork(checkout: Path, branch: str) -> Source:
    fork = _git(checkout, "merge-base", "--end-of-options", branch, "HEAD").decode().strip()
    archive = _git(checkout, "archive", "--format=zip", fork, f"{STUBS.as_posix()}/_draft", "spec/draft")
    with TemporaryDirectory() as scratch:
        ZipFile(BytesIO(archive)).extractall(scratch)
        return read_source(Path(scratch), "draft")


def _git(checkout: Path, *arguments: str) -> bytes:
    try:
        done = subprocess.run(["git", *arguments], cwd=checkout, capture_output=True)
    except OSError as error:
        raise UsageError(f"--base needs git: {describe(error)}") from None
    if done.returncode:
        cause = plain(done.stderr.decode(errors="replace")) or "the branches share no commit"
        raise UsageError(f"--base: git {arguments[0]} failed in {checkout}: {cause}")
    return done.stdout


def _api_edits(draft: Source, base: Source, reworded: set[str]) -> Iterator[Edit]:
    apis = load_spec("draft").apis
    for name in sorted(apis.keys() & base.stubs.keys() - draft.stubs.keys()):
        yield Edit(name, [REMOVED])
    for name, stub in sorted(draft.stubs.items()):
        before = base.stubs.get(name, Stub())
        if api := apis.get(name):
            differs = {
                SIGNATURE: stub.signature not in (None, before.signature, normal_form(api.signature)),
                SPECIAL_CASES: stub.special_cases not in (None, before.special_cases, bullets(api)),
                WORDING: name in reworded,
            }
        else:
            differs = {NEW: name not in base.stubs}
        if changes := [change for change, is_so in differs.items() if is_so]:
            where = f"{STUBS.as_posix()}/_draft/{stub.file}, line {stub.line}" if stub.file else "spec/draft"
            yield Edit(name, changes, where, stub, _defined_in(draft, stub.file))


def _page_edits(draft: Source, reworded: set[str]) -> Iterator[Edit]:
    for page in sorted(reworded & draft.pages.keys()):
        neighbours = _defined_in(draft, f"{Path(page).stem}.py")
        yield Edit(page, [WORDING], f"spec/draft/{page}", neighbours=neighbours)


def _defined_in(draft: Source, file: str) -> tuple[str, ...]:
    return tuple(name for name in load_spec("draft").apis if draft.stubs.get(name, Stub()).file == file)
