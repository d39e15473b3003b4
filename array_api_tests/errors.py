"""The exceptions that steer a run, and safe wording for anyone else's."""

import difflib
import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

# What a library may raise without ending the run.
LIBRARY_ERRORS = (Exception, SystemExit)

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_FOLDERS = re.compile(r"(?<![\w:/.)\]])(?:[A-Za-z]:)?(?:[/\\][\w.@+~-]+)+[/\\](?=[\w.-])")
_ADDRESS = re.compile(r"\b(?:0x[0-9a-fA-F]{6,}|[0-9a-f]{32}\b)")


class UsageError(Exception):
    """Bad input from the user, or a library that cannot start. Exit code 4."""


class SuiteError(Exception):
    """The suite itself was at fault in another process. The message is the traceback."""


class Inapplicable(Exception):
    """The question cannot be put to this library. The message is the reason."""


class Blocked(Exception):
    """An API or a clause that the question depends on is broken. It may be that it refuses `keyword`."""

    def __init__(self, needs: str, why: str, keyword: str = "") -> None:
        super().__init__(f"needs {needs}, which {why}")
        self.needs, self.keyword = needs, keyword


class FailsInFloat32(Blocked):
    """What goes wrong in half precision does so in the standard's dtypes too."""

    def __init__(self, api: str) -> None:
        super().__init__(api, "fails in the same way in float32")


class Death(NamedTuple):
    """How a call ended its process, or made it useless."""

    way: Literal["crash", "hang", "unusable", "out of memory"]
    text: str


def unknown(what: str, name: str, known: Iterable[str]) -> UsageError:
    """The error for a name that is not one of `known`, with near misses."""
    choices = list(known)
    near = difflib.get_close_matches(name, choices, n=3)
    near += [choice for choice in choices if choice.endswith(f".{name}") and choice not in near]
    hint = f" Did you mean {' or '.join(near)}?" if near else ""
    if 0 < len(choices) <= 15:
        hint += f" Choose from: {', '.join(choices)}."
    return UsageError(f"unknown {what} {name!r}.{hint}")


def plain(text: str, limit: int = 300) -> str:
    """One printable line, without the folders, addresses and hashes that differ between runs."""
    line = _ADDRESS.sub("0x...", _FOLDERS.sub("", " ".join(text[: 8 * limit].split())))
    line = _CONTROL.sub(lambda match: ascii(match[0])[1:-1], line)
    return line if len(line) <= limit else line[: limit - 3] + "..."


def show(value: object, limit: int = 120) -> str:
    """A safe `repr` of something that a library returned."""
    try:
        return plain(repr(value), limit)
    except LIBRARY_ERRORS:
        return f"<{plain(type(value).__name__)}>"


def describe(error: BaseException) -> str:
    try:
        text = plain(f"{type(error).__name__}: {error}".replace("====", ""), 4000)
        return text if len(text) <= 300 else f"{text[:190]} ... {text[-105:]}"  # the cause often comes last
    except LIBRARY_ERRORS:
        return plain(type(error).__name__)
