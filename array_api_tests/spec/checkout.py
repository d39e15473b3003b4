"""Reads names, signatures and special cases from a checkout of the standard, and runs none of it."""

import ast
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..errors import UsageError, describe
from ..files import read_text

STUBS = Path("src", "array_api_stubs")
_PREFIXED = ("linalg", "fft", "info")
_SPECIAL_CASES = re.compile(
    r"^\*\*Special cases\*\*$(.*?)(?=^\w[\w ]*\n---|^\*\*[\w ]+\*\*$|\Z)", re.I | re.M | re.S
)
_BULLET = re.compile(r"^[-*] ", re.M)
_DEFERS = re.compile(r"including special cases, \**must\** equal")
# Only the prose names these: reflected and in-place operators in lists, dtypes in a table or as headings.
_PROSE = {
    "array_object.rst": re.compile(r"^- .*``(__[ri]\w+__)``\.?$", re.M),
    "data_types.rst": re.compile(r"^(?:\| )?(bool|[a-z]+\d+)(?: +\||\n---)", re.M),
}


@dataclass(frozen=True)
class Stub:
    signature: str | None = None  # None where the source gives none
    special_cases: int | None = None  # None where the source refers to those of another API


def folders(checkout: Path) -> dict[str, Path]:
    """The stubs of each version in a checkout."""
    found = {
        path.name[1:].replace("_", "."): path
        for path in sorted((checkout / STUBS).glob("_*"))
        if re.fullmatch(r"_(\d{4}_\d\d|draft)", path.name) and path.is_dir()
    }
    if not found:
        raise UsageError(f"{checkout} is not a checkout of the standard: it has no version in {STUBS}.")
    return found


def read_stubs(checkout: Path, version: str) -> dict[str, Stub]:
    stubs: dict[str, Stub] = {}
    for name, pattern in _PROSE.items():
        page = checkout / "spec" / version / "API_specification" / name
        stubs |= dict.fromkeys(pattern.findall(read_text(page)), Stub())
    for path in sorted(folders(checkout)[version].glob("*.py")):
        # data_types.py holds only the `__eq__` of dtype objects, which is no name of its own.
        if path.stem not in ("_types", "data_types"):
            prefix = f"{path.stem}." if path.stem in _PREFIXED else ""
            for name, stub in _definitions(_parse(path).body, method=False):
                stubs[name if name.startswith("__") else prefix + name] = stub
    return stubs


def _parse(path: Path) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(read_text(path), path.name)
    except (SyntaxError, ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not valid Python: {describe(error)}") from None


def _definitions(body: list[ast.stmt], method: bool) -> Iterator[tuple[str, Stub]]:
    for node in body:
        match node:
            case ast.ClassDef():
                yield from _definitions(node.body, method=True)
            case ast.FunctionDef(name=name) if _is_public(name):
                is_property = any(ast.unparse(decorator) == "property" for decorator in node.decorator_list)
                yield name, Stub("" if is_property else _signature(node.args, method), _special_cases(node))
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
                if _is_public(name):
                    yield name, Stub("", 0)


def _is_public(name: str) -> bool:
    return name not in ("__init__", "__all__", "array") and (name.endswith("__") or not name.startswith("_"))


def _signature(arguments: ast.arguments, method: bool) -> str:
    if method:
        del (arguments.posonlyargs or arguments.args)[:1]
    for node in ast.walk(arguments):
        if isinstance(node, ast.arg):
            node.annotation = None
    return f"({ast.unparse(arguments)})"


def normal_form(signature: str) -> str:
    """A signature as `read_stubs` would spell it."""
    function = ast.parse(f"def f{signature or '()'}: pass").body[0]
    assert isinstance(function, ast.FunctionDef)
    return signature and _signature(function.args, method=False)


def _special_cases(function: ast.FunctionDef) -> int | None:
    text = ast.get_docstring(function) or ""
    if lists := _SPECIAL_CASES.findall(text):
        return sum(len(_BULLET.findall(section)) for section in lists)
    return None if _DEFERS.search(text) else 0
