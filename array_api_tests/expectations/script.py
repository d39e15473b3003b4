"""Turns a failing case into a script that imports only the library, NumPy and the standard library.

One with bfloat16 also imports ml_dtypes.
"""

import ast
import inspect
import re
import textwrap
from collections.abc import Callable
from functools import cache, lru_cache
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from ..inputs.arrays import HostArray
from ..inputs.layouts import BASE_MAKERS, placed
from ..inputs.literals import array_literal, scalar_literal, with_marks
from ..programs.program import indented
from ..spec import Clause
from ..spec.extra import Refiled
from ..target.library import DEVICES
from ..target.outcome import Outcome

_WIDTH = 120
_STRING = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|#.*""")


class Script:
    """Collects the functions that a reproducer needs while its lines are written."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome
        self._functions: dict[str, Callable[..., Any]] = {}

    def use(self, function: Callable[..., Any], name: str | None = None) -> str:
        """Carry a function, and the functions that it calls, into the script. Returns its name there."""
        name = name or function.__name__
        if name not in self._functions:
            self._functions[name] = function
            for called in _global_names(function.__code__):
                value = function.__globals__.get(called)
                if isinstance(value, FunctionType) and value.__module__.split(".")[0] not in (
                    "numpy",
                    "math",
                ):
                    self.use(value, called)
        return name

    def host(self, part: str) -> str:
        """Source for the values of a part of the outcome, as a NumPy array."""
        readers = self.outcome.readers or self.outcome.target.transfer.readers[:1]
        return (len(readers) == 1 and _inlined(readers[0], part)) or f"{self.reader()}({part})"

    def reader(self) -> str:
        known = self.outcome.target.transfer.readers
        used = [reader for reader in known if reader in self.outcome.readers]
        if len(self.outcome.readers) > 1:
            # Each reader served some array of the case, so the script needs them all.
            names = ", ".join(self.use(reader) for reader in dict.fromkeys([*used, *self.outcome.readers]))
            return f"{self.use(first_that_works)}({names})"
        return self.use((self.outcome.readers or known)[0], "host")

    def literal(self, value: Any) -> str:
        if isinstance(value, np.ndarray):
            return array_literal(value)
        if isinstance(value, FunctionType):
            return self.use(value)
        if isinstance(value, list):
            return f"[{', '.join(map(self.literal, value))}]"
        if isinstance(value, tuple):
            return f"({', '.join(map(self.literal, value))}{',' if len(value) == 1 else ''})"
        if isinstance(value, dict):
            return "{" + ", ".join(f"{key!r}: {self.literal(item)}" for key, item in value.items()) + "}"
        return scalar_literal(value.item() if isinstance(value, np.generic) else value)

    def text(self, clause: Clause, body: str, tries: int = 1) -> str:
        """The whole script, given the lines that make the call and judge it, and how often to run them."""
        target, program, device = self.outcome.target, self.outcome.program, self.outcome.device
        lines = []
        if target.adapter.use_device and device.source:
            lines.append(f"{self.use(target.adapter.use_device)}({device.source}).__enter__()")
        for name, array in program.inputs.items():
            if isinstance(array, HostArray):
                lines.append(f"{name} = {self.use(placed)}({array_literal(array.data)}, {array.offset})")
            else:
                made = self.outcome.inputs[name]
                lines.append(f"{name} = {made.source.replace('{data}', array_literal(array.data))}")
        transfer = target.transfer
        steps = transfer.respelled("\n".join([*lines, body]), clause.id.partition("/")[0])
        for dtype, source in transfer.stand_ins.items():
            if re.search(rf"\b{transfer.dtype_source(dtype)}\b", steps):
                steps = f"{transfer.dtype_source(dtype)} = {source}  # there is no xp.{dtype}\n{steps}"
        if "devices[" in steps:
            steps = f"devices = {DEVICES}\n{steps}"
        if target.adapter.put and re.search(r"(?<![\w.])put\(", steps):
            self.use(target.adapter.put, "put")
        makers: list[Any] = [*BASE_MAKERS, with_marks]
        makers += [each.make for each in target.adapter.representations.values()]
        for function in makers:
            if re.search(rf"(?<![\w.]){function.__name__}\(", steps):
                self.use(function)
        for function in program.helpers:
            self.use(function)
        if tries > 1:
            steps = f"for attempt in range({tries}):\n{indented(steps)}"
        blocks = [*(_definition(function, name) for name, function in self._functions.items()), steps]
        code = "\n".join(map(_wrapped, "\n\n".join(blocks).split("\n")))
        modules = [f"import {name}" for name in ("math", "operator") if re.search(rf"\b{name}\.", code)]
        if isinstance(clause, Refiled) and "bfloat16" in code:
            modules.append("import ml_dtypes  # gives NumPy bfloat16")
        modules += ["import numpy as np"] if "np." in code else []
        heading = textwrap.wrap(
            f"{clause.id}: {clause.says}", _WIDTH, initial_indent="# ", subsequent_indent="# "
        )
        return "\n".join([*heading, *modules, *target.adapter.setup, target.namespace.source, "", code, ""])


def first_that_works(*readers: Any) -> Any:
    def read(x: Any) -> Any:
        for reader in readers[:-1]:
            try:
                return reader(x)
            except Exception:
                pass
        return readers[-1](x)

    return read


def _wrapped(line: str) -> str:
    """A long line, broken at spaces outside its strings."""
    if len(line) <= _WIDTH:
        return line
    indent = " " * (len(line) - len(line.lstrip()) + 4)
    kept_whole = _STRING.sub(lambda found: found[0].replace(" ", "\0"), line)
    parts = textwrap.wrap(
        kept_whole, _WIDTH - 2, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
    depth = 0
    for number, part in enumerate(parts[:-1]):
        bare = _STRING.sub("", part)
        depth += sum(map(bare.count, "([{")) - sum(map(bare.count, ")]}"))
        parts[number] += "" if depth > 0 else " \\"
    return "\n".join(parts).replace("\0", " ")


@lru_cache(maxsize=256)
def _inlined(function: Callable[..., Any], argument: str) -> str:
    """The body of a function in place of its call, if that is one expression that needs only NumPy."""
    node: Any = ast.parse(_definition(function, "f")).body[0]
    names = [each for each in ast.walk(node.body[0]) if isinstance(each, ast.Name) and each.id != "np"]
    if not isinstance(node.body[0], ast.Return) or [each.id for each in names] != [node.args.args[0].arg]:
        return ""
    names[0].id = argument if re.fullmatch(r"[\w.]+(\[.*\]|\(.*\))?", argument) else f"({argument})"
    return ast.unparse(node.body[0]).removeprefix("return ")


def _global_names(code: CodeType) -> list[str]:
    inner = [name for const in code.co_consts if isinstance(const, CodeType) for name in _global_names(const)]
    return [*code.co_names, *inner]


class _WithoutAnnotations(ast.NodeTransformer):
    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns, node.decorator_list = None, []
        node.body = node.body[1:] if ast.get_docstring(node) and node.body[1:] else node.body
        return self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        return ast.Assign([node.target], node.value, lineno=0) if node.value else ast.Pass()


@cache
def _definition(function: Callable[..., Any], name: str) -> str:
    node = _WithoutAnnotations().visit(ast.parse(textwrap.dedent(inspect.getsource(function))).body[0])
    node.name = name
    return ast.unparse(node)
