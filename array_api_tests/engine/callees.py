"""The APIs that some lines of source call, and the dtypes that they name."""

import re
from functools import cache, lru_cache

from ..spec import load_spec

_FUNCTION = re.compile(r"\bxp\.([\w.]+)\(")
_DTYPE = re.compile(r"\bxp\.(bool|(?:u?int|float|complex)\d+)\b")
_OPERATOR = re.compile(r"(?<=[\w)\]])( [-+*/%@&|^<>=!]{1,3} )|(?:^|(?<=\w = ))([-+~])[a-z]", re.MULTILINE)
_OTHER_SPELLINGS = {".to_device(": "to_device", "round_trip(": "to_device", " = abs(": "__abs__"}


@lru_cache(maxsize=1024)
def functions_in(source: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_FUNCTION.findall(source)))


@lru_cache(maxsize=1024)
def apis_in(source: str) -> tuple[str, ...]:
    """Operators too, although one may only be between Python's numbers."""
    operators = (_operators().get(binary or unary) for binary, unary in _OPERATOR.findall(source))
    others = (api for text, api in _OTHER_SPELLINGS.items() if text in source)
    return tuple(dict.fromkeys([*functions_in(source), *filter(None, operators), *others]))


def dtypes_in(source: str) -> list[str]:
    return _DTYPE.findall(source)


@cache
def _operators() -> dict[str, str]:
    apis = load_spec("draft").apis.values()
    return {api.syntax.format("", "", ""): api.name for api in apis if not api.syntax.startswith("{1}")}
