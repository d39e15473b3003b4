"""Reads names, signatures, special cases and wording from a checkout of the standard, and runs none of it."""

import ast
import re
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path

from ..errors import UsageError, describe, unknown
from ..files import read_text
from .wording import digest

STUBS = Path("src", "array_api_stubs")
_PREFIXED = ("linalg", "fft", "info")
_NORMATIVE = ("API_specification", "design_topics", "extensions")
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
    digest: str | None = None  # of the docstring; None where only a page names it
    kind: str = ""
    file: str = ""
    line: int = 0


@dataclass(frozen=True)
class Source:
    """One version in a checkout."""

    stubs: Mapping[str, Stub]
    pages: Mapping[str, str]  # the digest of each page of prose, by its path

    @property
    def digests(self) -> dict[str, str]:
        docstrings = {name: stub.digest for name, stub in sorted(self.stubs.items()) if stub.digest}
        return docstrings | dict(self.pages)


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


def read_source(checkout: Path, version: str) -> Source:
    if version not in (available := folders(checkout)):
        raise unknown("version in the checkout", version, available)
    return Source(_stubs(checkout, version), _pages(checkout, version))


def _pages(checkout: Path, version: str) -> dict[str, str]:
    root = checkout / "spec" / version
    paths = sorted(path for folder in _NORMATIVE for path in (root / folder).glob("*.rst"))
    texts = {path.relative_to(root).as_posix(): read_text(path) for path in paths}
    # The docstring of a dtype's `__eq__` belongs to no name of ours, so it counts with its page.
    for path in folders(checkout)[version].glob("data_types.py"):
        for _, stub in _definitions(_parse(path).body, method=False):
            texts["API_specification/data_types.rst"] += f"\n{stub.digest}"
    return {name: digest(text) for name, text in texts.items()}


def _stubs(checkout: Path, version: str) -> dict[str, Stub]:
    stubs: dict[str, Stub] = {}
    for name, pattern in _PROSE.items():
        page = checkout / "spec" / version / "API_specification" / name
        stubs |= dict.fromkeys(pattern.findall(read_text(page)), Stub())
    for path in sorted(folders(checkout)[version].glob("*.py")):
        # data_types.py holds only the `__eq__` of dtype objects, which is no name of its own.
        if path.stem not in ("_types", "data_types"):
            prefix = f"{path.stem}." if path.stem in _PREFIXED else ""
            for name, stub in _definitions(_parse(path).body, method=False):
                stubs[name if name.startswith("__") else prefix + name] = replace(stub, file=path.name)
    return stubs


def _parse(path: Path) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(read_text(path), path.name)
    except (SyntaxError, ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not valid Python: {describe(error)}") from None


def _definitions(body: list[ast.stmt], method: bool) -> Iterator[tuple[str, Stub]]:
    for node, following in zip_longest(body, body[1:]):
        match node:
            case ast.ClassDef():
                yield from _definitions(node.body, method=True)
            case ast.FunctionDef(name=name) if _is_public(name):
                is_property = any(ast.unparse(decorator) == "property" for decorator in node.decorator_list)
                kind = "attribute" if is_property else "method" if method else "function"
                text = ast.get_docstring(node) or ""
                signature = "" if is_property else _signature(node.args, method)
                yield name, Stub(signature, _special_cases(text), digest(text), kind, line=node.lineno)
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
                if _is_public(name):
                    yield name, Stub("", 0, digest(_string(following)), "constant", line=node.lineno)


def _string(node: ast.stmt | None) -> str:
    """A constant is described by the string that follows it."""
    match node:
        case ast.Expr(value=ast.Constant(value=str(text))):
            return text
    return ""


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
    """A signature as a stub spells it."""
    function = ast.parse(f"def f{signature or '()'}: pass").body[0]
    assert isinstance(function, ast.FunctionDef)
    return signature and _signature(function.args, method=False)


def _special_cases(text: str) -> int | None:
    if lists := _SPECIAL_CASES.findall(text):
        return sum(len(_BULLET.findall(section)) for section in lists)
    return None if _DEFERS.search(text) else 0
