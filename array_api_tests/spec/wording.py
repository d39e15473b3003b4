"""Digests of the standard's text. They show that wording changed, and let us keep none of it."""

import hashlib
import re
from collections.abc import Mapping
from functools import cache

import tomlkit

from ..files import read_toml
from .loader import DATA

RECORDED = DATA / "digests"
_BOLD = re.compile(r"\*\*([A-Za-z][A-Za-z ]*)\*\*")
# A release stamps its new APIs, and a new API or page joins an index. Neither changes what is asked.
_BOOKKEEPING = re.compile(
    r"^ *\.\. versionadded:: .*|^\.\. (?:autosummary|toctree)::.*(?:\n(?: .*)?$)*", re.M
)


def digest(text: str) -> str:
    """Line breaks, indentation and bold type do not count."""
    words = _BOLD.sub(r"\1", _BOOKKEEPING.sub("", text)).split()
    return hashlib.sha256(" ".join(words).encode(errors="replace")).hexdigest()[:12]


@cache
def recorded(version: str) -> Mapping[str, str]:
    """The digests of the text that a version's clauses were written from, by API and by page."""
    return read_toml(RECORDED / f"{version}.toml")


def as_file(digests: Mapping[str, str], version: str) -> str:
    return f"# Printed by: array-api-tests spec digests PATH {version}\n{tomlkit.dumps(digests)}"
