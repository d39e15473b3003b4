"""The APIs that some lines of source call, and the dtypes that they name."""

import re
from functools import cache, lru_cache

from ..spec import load_spec

_FUNCTION = re.compile(r"xp\.([\w.]+)\(")
_DTYPE = re.compile(r"xp\.(bool|(?:u?int|float|complex)\d+)\b")
_OPERATOR = re.compile(r"(?<=[\w)\]])( [-+*/%@&|^<>=!]{1,3} )|(?:^|(?<=\w = ))([-+~])[a-z]")
_OTHER_SPELLINGS = {
    ".to_device(": "to_device",
    "round_trip(": "to_device",
    ".__dlpack__(": "__dlpack__",
    "from_dlpack(": "__dlpack__",
    " = abs(": "__abs__",
}


@lru_cache(maxsize=1024)
def functions_in(source: str) -> list[str]:
    return _FUNCTION.findall(source)


def dtypes_in(source: str) -> list[str]:
    return _DTYPE.findall(source)


def apis_in(source: str, version: str) -> list[str]:
    """Operators too, although one may only be between Python's numbers."""
    return list(dict.fromkeys(api for line in source.splitlines() for api in _apis_in_line(line, version)))


@lru_cache(maxsize=4096)
def _apis_in_line(line: str, version: str) -> list[str]:
    operators = (_operators(version).get(binary or unary) for binary, unary in _OPERATOR.findall(line))
    others = (api for text, api in _OTHER_SPELLINGS.items() if text in line)
    return [*functions_in(line), *filter(None, operators), *others]


@cache
def _operators(version: str) -> dict[str, str]:
    apis = load_spec(version).apis.values()
    return {api.syntax.format("", "", ""): api.name for api in apis if not api.syntax.startswith("{1}")}
