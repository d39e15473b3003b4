"""Reads the text files that users give us, however their editor or shell saved them."""

import codecs
import re
import tomllib
from pathlib import Path
from typing import Any

from .errors import UsageError, plain

MEGABYTE = 2**20

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)

_DEEPEST = 32  # levels of TOML; our formats have fewer than 10
# No quantifier gives anything back, and no end is required, so that the time is linear for any text.
_STRING_OR_COMMENT = re.compile(
    r'''"""(?:[^"\\]++|\\.|"(?!""))*+"{0,5}|"(?:[^"\\\n]++|\\.)*+"?'''
    r"""|'''(?:[^']++|'(?!''))*+'{0,5}|'[^'\n]*+'?|#[^\n]*+""",
    re.DOTALL,
)
_LONG_KEY = re.compile(rf"(?:\.[\w \t-]*+){{{_DEEPEST}}}")


def read_text(path: Path, limit: int = 16 * MEGABYTE) -> str:
    """The text of a UTF-8 or UTF-16 file of at most `limit` bytes, with no BOM and with "\\n" line ends."""
    try:
        too_large = path.stat().st_size > limit
        with path.open("rb") as stream:
            data = b"" if too_large else stream.read(limit + 1)  # a pipe has no size to ask for
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None
    if too_large or len(data) > limit:
        raise UsageError(f"{path} is larger than the limit of {limit / MEGABYTE:g} MB.")
    text = _decode(data, path).replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        raise UsageError(f"{path} is not a text file, or mixes encodings. Save it as UTF-8.")
    return text.replace("\n\ufeff", "\n")  # files that were joined keep their marks


def _decode(data: bytes, path: Path) -> str:
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), "utf-8-sig")
    if encoding == "utf-8-sig" and data[:2].count(0) == 1:
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{path}, line {line}: not UTF-8 or UTF-16 text. Save it as UTF-8.") from None


def comments_in(toml: str) -> list[str]:
    return [text for text in _STRING_OR_COMMENT.findall(toml) if text.startswith("#")]


def read_toml(path: Path) -> dict[str, Any]:
    return parse_toml(read_text(path), path)


def parse_toml(text: str, path: Path) -> dict[str, Any]:
    """Every TOML text of a user's comes through here, also one that another parser reads afterwards."""
    # A parser's time and memory grow with the square of the number of dots in a key.
    bare = _STRING_OR_COMMENT.sub(lambda match: "\n" * match[0].count("\n"), text)
    if key := _LONG_KEY.search(bare):
        line = bare.count("\n", 0, key.start()) + 1
        raise UsageError(f"{path}, line {line}: a key has more than {_DEEPEST} dotted parts.")
    try:
        data = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not valid TOML: {plain(str(error))}") from None
    level: list[Any] = [data]
    for _ in range(_DEEPEST):
        inner = (x for each in level for x in (each.values() if isinstance(each, dict) else each))
        level = [x for x in inner if isinstance(x, dict | list)]
    if level:
        raise UsageError(f"{path} nests tables or arrays more than {_DEEPEST} deep.")
    return data
