"""Keeps text from a library or a file as text, in a terminal and in Markdown."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import quote

# GitHub makes a mention, reference, emoji or link of these even if escaped. A word joiner stops it.
_AUTOMATIC = re.compile(r"(?<=[@#])(?=\w)|(?<=:)(?=//|\w+:)|(?<=www)(?=\.)", re.IGNORECASE)
_MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])")
# A name or a call, with nothing that could end the code, a table's cell, or a tag around it.
_PLAIN_CODE = re.compile(r"""[\w.~(+-][\w .,:;=/()\[\]'"*%&^~+!-]*""", re.ASCII)


def printable(value: str) -> str:
    """Control characters other than line ends are spelled out."""
    if value.replace("\n", "").isprintable():
        return value
    return "".join(char if char.isprintable() or char == "\n" else ascii(char)[1:-1] for char in value)


def one_line(value: str) -> str:
    return printable(" ".join(value.split()))


def safe_url(url: str) -> str:
    """The address if it is a web address, else nothing."""
    return quote(url, safe=":/?#&=%+@,;", errors="replace") if re.match(r"https?://", url) else ""


def text(value: str) -> str:
    parts = [
        _MARKUP.sub(r"\\\g<0>", part).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        for part in _AUTOMATIC.split(one_line(value))
    ]
    return "&#8288;".join(parts)


def code(name: str) -> str:
    return f"`{name}`" if _PLAIN_CODE.fullmatch(name) else text(name)


def link(label: str, url: str) -> str:
    """`label` is Markdown already."""
    return f"[{label}]({safe_url(url)})" if safe_url(url) else label


def block(value: str, language: str) -> str:
    fence = "`" * max([2, *map(len, re.findall("`+", value))]) + "`"
    return f"{fence}{language}\n{printable(value).rstrip()}\n{fence}"


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The cells are Markdown already."""
    return "\n".join(f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *rows])
