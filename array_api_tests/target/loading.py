"""From the name that a user gives to a namespace, and to the source that imports it."""

import ast
import importlib
import importlib.metadata
import importlib.util
import keyword
import pkgutil
import sys
from contextlib import suppress
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from ..errors import LIBRARY_ERRORS, UsageError, describe, plain, unknown


@dataclass(frozen=True)
class Namespace:
    name: str
    xp: Any
    source: str  # binds `xp`
    version: str

    @property
    def library(self) -> str:
        """The module that it is or comes from, however that was reached."""
        if ":" in self.name or self.name.startswith("exec("):
            for name, module in list(sys.modules.items()):
                if module is self.xp:
                    return plain(name)
        return "exec" if self.name.startswith("exec(") else self.name.partition(":")[0]


def load_namespace(name: str) -> Namespace:
    """Accepts `pkg.mod`, `pkg.mod:attr` (called if it is a factory) and `exec('...; xp = ...')`."""
    name = name.strip()
    scope: dict[str, Any] = {}
    try:
        source = _exec_source(name) if name.startswith("exec(") else _import_source(name)
        exec(source, scope)
    except UsageError:
        raise
    except LIBRARY_ERRORS as error:
        raise UsageError(f"importing {name!r} raised {describe(error)}") from error
    if "xp" not in scope:
        raise UsageError(f"{name!r} does not define xp")
    return Namespace(name, scope["xp"], source, _version(name, scope["xp"]))


def _exec_source(name: str) -> str:
    try:
        return str(ast.literal_eval(name.removeprefix("exec")))
    except (SyntaxError, ValueError):
        raise UsageError(f"{name!r} is not of the form exec('...')") from None


def _import_source(name: str) -> str:
    path, colon, attribute = name.partition(":")
    if not is_dotted_name(f"{path}.{attribute}" if colon else path):
        raise UsageError(f"{name!r} is not a module name. Give pkg.mod or pkg.mod:attr.")
    try:
        module = imported(path)
    except UsageError:
        parent, _, last = path.rpartition(".")
        if not colon and hasattr(sys.modules.get(parent), last):
            return _import_source(f"{parent}:{last}")
        raise
    if not colon:
        return f"import {path} as xp"
    found = attribute_of(module, path, attribute)
    is_factory = callable(found) and not hasattr(found, "asarray")
    return f"import {path}\nxp = {path}.{attribute}{'()' * is_factory}"


def module_holding(path: str) -> str:
    """Imports the module that holds a name such as `jax.scipy.special.erf`, and says which it is."""
    module, *rest = path.split(".")
    try:
        found = imported(module)
        while rest and hasattr(found, "__path__") and importlib.util.find_spec(f"{module}.{rest[0]}"):
            module += f".{rest.pop(0)}"
            found = imported(module)
        if rest:
            attribute_of(found, module, ".".join(rest))
    except UsageError:
        raise
    except LIBRARY_ERRORS as error:
        raise UsageError(f"importing {path!r} raised {describe(error)}") from error
    return module


def is_dotted_name(text: str) -> bool:
    return all(word.isidentifier() and not keyword.iskeyword(word) for word in text.split("."))


def imported(path: str) -> ModuleType:
    """Only a module that does not exist is a `UsageError`. What its import raises passes through."""
    try:
        return importlib.import_module(path)
    except ModuleNotFoundError as error:
        if not f"{path}.".startswith(f"{error.name}."):
            raise
        raise unknown("module", path, _modules_beside(error.name or path, path)) from None


def attribute_of(found: Any, path: str, attribute: str) -> Any:
    for word in attribute.split("."):
        if not hasattr(found, word):
            raise unknown(f"attribute of {path}", word, [n for n in dir(found) if not n.startswith("__")])
        found = getattr(found, word)
    return found


def _modules_beside(missing: str, path: str) -> list[str]:
    parent = missing.rpartition(".")[0]
    folders = getattr(sys.modules.get(parent), "__path__", []) if parent else None
    prefix, suffix = f"{parent}." if parent else "", path.removeprefix(missing)
    return [f"{prefix}{module.name}{suffix}" for module in pkgutil.iter_modules(folders)]


def _version(name: str, xp: Any) -> str:
    package = name.replace(":", ".").partition(".")[0]
    # The namespace comes last: one that wraps another library may carry that one's version.
    for find in (
        lambda: sys.modules[package].__version__,
        lambda: importlib.metadata.version(package),
        lambda: xp.__version__,
    ):
        with suppress(*LIBRARY_ERRORS):
            return plain(str(find()))
    return "unknown"
