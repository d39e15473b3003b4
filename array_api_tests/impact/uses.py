"""Where one module uses the namespace. Names are followed in order within a scope, and never across files."""

import ast
import re
from collections import deque
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from .guards import Guard, family_of, is_reached, last_name

NAMES = ("xp", "_xp")  # a variable or an attribute of such a name holds a namespace
GETTERS = ("array_namespace", "get_namespace", "get_namespace_and_device", "__array_namespace__")
# The members of an array that hardly any other object has.
MEMBERS = ("mT", "to_device", "__array_namespace__", "__dlpack__", "__dlpack_device__")
COMPUTED = "*"  # stands for the name in `getattr(xp, name)`
_INFO = "__array_namespace_info__"
_PARTS = ("", "linalg", "fft", "info")  # those that hold APIs
_MODULE = re.compile(
    r"(?:^|\.)(array_api_strict|array_api_compat\.(?:numpy|cupy|torch|dask\.array))\b\.?(.*)"
)
_Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


@dataclass(frozen=True, eq=False)
class Use:
    file: str
    api: str
    node: ast.expr  # a call, or a mention such as `xp.sum` in `map(xp.sum, arrays)`
    attribute: str  # of its result, if one is read at once
    scope: ast.AST  # the function or module that it is in
    guards: tuple[Guard, ...]
    family: str  # the only library that it can be, if it was imported by name
    is_probe: bool  # `getattr` has a default for it

    @property
    def call(self) -> ast.Call | None:
        node = self.node
        return node if isinstance(node, ast.Call) and last_name(node.func) != "getattr" else None

    def reaches(self, module: str, lacks_it: bool = False) -> bool:
        family = family_of(module)
        if self.family not in ("", family) or (lacks_it and self.is_probe):
            return False
        return is_reached(self.guards, family, self.api if lacks_it else "")


class _Name(NamedTuple):
    """What an expression stands for: the namespace itself, or something in it."""

    path: str = ""
    family: str = ""

    def member(self, name: str) -> "_Name":
        return _Name(f"{self.path}.{name}" if self.path else name, self.family)


_Scope = dict[str, _Name | None]  # None for what is known to be something else


def _in_module(full_name: str) -> _Name | None:
    found = _MODULE.search(full_name)
    return _Name(found[2], family_of(found[1])) if found and found[2].rpartition(".")[0] in _PARTS else None


def uses_in(tree: ast.Module, file: str = "", names: Collection[str] = ()) -> list[Use]:
    """`names` are more variables, attributes and functions that give a namespace."""
    reader = _Reader(tree, file, names)
    reader.block(tree.body)
    while reader.waiting:
        reader.enter(*reader.waiting.popleft())
    return sorted(reader.uses, key=lambda use: (use.node.lineno, use.node.col_offset))


class _Reader(ast.NodeVisitor):
    def __init__(self, tree: ast.Module, file: str, names: Collection[str]) -> None:
        self.file, self.names, self.getters = file, {*NAMES, *names}, {*GETTERS, *names}
        self.uses: list[Use] = []
        self.function: ast.AST = tree
        self.scope: _Scope = {}
        self.read_from: dict[ast.expr, str] = {}  # the attribute that follows an expression
        self.attributes: _Scope = {}  # of `self`, in the class that is being read
        self.imported: dict[str, str] = {}  # each name with its full one
        self.guards: tuple[Guard, ...] = ()
        # A function is read after the scope around it, since it may use names that are bound further down.
        self.waiting: deque[tuple[_Function, _Scope, _Scope, tuple[Guard, ...]]] = deque()

    def meaning(self, node: ast.expr) -> _Name | None:
        match node:
            case ast.Name(name):
                return self.scope.get(name, _Name() if name in self.names else None)
            case ast.Attribute(ast.Name("self"), name) if name in self.attributes:
                return self.attributes[name]
            case ast.Attribute(owner, name):
                found = self.member(owner, name) or _in_module(self.full_name(node))
                return found or (_Name() if name in self.names else None)
            case ast.Call(ast.Name("getattr"), [owner, name, *_]):
                return self.member(owner, str(name.value) if isinstance(name, ast.Constant) else COMPUTED)
            case ast.Call(function) if last_name(function) in self.getters:
                return _Name()
            case ast.Call(function) if last_name(function) == _INFO and (found := self.meaning(function)):
                return _Name("info", found.family)
            case ast.Subscript(ast.Call(function), ast.Constant(0)) if last_name(function) in self.getters:
                return _Name()
            case ast.NamedExpr(_, value):
                return self.meaning(value)
            case ast.IfExp(_, first, second) | ast.BoolOp(ast.Or(), [first, second]):
                found_in = {
                    each for each in map(self.meaning, (first, second)) if each and each.path in _PARTS
                }
                return min(found_in, default=None)  # any library comes before a single one
        return None

    def full_name(self, node: ast.expr) -> str:
        """Of something in a module that was imported."""
        if isinstance(node, ast.Attribute):
            return f"{owner}.{node.attr}" if (owner := self.full_name(node.value)) else ""
        return self.imported.get(node.id, "") if isinstance(node, ast.Name) else ""

    def member(self, owner: ast.expr, name: str) -> _Name | None:
        found = self.meaning(owner)
        return found.member(name) if found and found.path in _PARTS else None

    def note(self, named: ast.expr, node: ast.expr) -> None:
        """`node` is `named` itself, or a call of it."""
        found = self.meaning(named)
        if not found and isinstance(named, ast.Attribute) and named.attr in MEMBERS:
            found = None if self.full_name(named) else _Name(named.attr)  # not `compat.to_device`
        if found and found.path not in _PARTS:
            is_probe = isinstance(named, ast.Call) and len(named.args) == 3
            place = self.read_from.get(node, ""), self.function, self.guards
            self.uses.append(Use(self.file, found.path, node, *place, found.family, is_probe))

    def visit_Name(self, node: ast.Name) -> None:
        if isinstance(node.ctx, ast.Load):
            self.note(node, node)
        else:  # by a loop, for example
            self.scope.pop(node.id, None)

    def visit_Attribute(self, node: ast.Attribute) -> None:
        if isinstance(node.ctx, ast.Load):
            self.note(node, node)
        self.read_from[node.value] = node.attr
        self.visit(node.value)

    def visit_Call(self, node: ast.Call) -> None:
        function = node.func
        if last_name(function) == "getattr":
            self.note(node, node)
        else:
            self.note(function, node)
        if isinstance(function, ast.Attribute):
            self.visit(function.value)
        elif isinstance(function, ast.Call) and last_name(function.func) == "getattr":
            self.visit_all(function.args)
        elif not isinstance(function, ast.Name):
            self.visit(function)
        self.visit_all([*node.args, *node.keywords])

    def visit_Constant(self, node: ast.Constant) -> None:
        """The inherited method is slow."""

    def visit_all(self, nodes: Iterable[ast.AST | None]) -> None:
        for node in filter(None, nodes):
            self.visit(node)

    def visit_Assign(self, node: ast.Assign) -> None:
        self.visit(node.value)
        for target in node.targets:
            self.bind(target, node.value)

    def visit_AnnAssign(self, node: ast.AnnAssign | ast.NamedExpr) -> None:
        if node.value:
            self.visit(node.value)
            self.bind(node.target, node.value)

    visit_NamedExpr = visit_AnnAssign

    def bind(self, target: ast.expr, value: ast.expr) -> None:
        match target, value:
            case ((ast.Tuple(targets) | ast.List(targets)), ast.Tuple(values)) if len(targets) == len(values):
                for pair in zip(targets, values, strict=True):
                    self.bind(*pair)
            case ((ast.Tuple([first, *rest]) | ast.List([first, *rest])), ast.Call()):
                self.bind(first, value)  # as in `xp, _ = get_namespace(x)`
                self.visit_all(rest)
            case ast.Name(name), _:
                self.scope[name] = self.bound(name, value)
            case ast.Attribute(ast.Name("self"), name), _:
                self.attributes[name] = self.attributes.get(name) or self.bound(name, value)
            case _:
                self.visit(target)

    def bound(self, name: str, value: ast.expr) -> _Name | None:
        """An alias of a function is not followed: its mention already stands for any call."""
        if name in self.names:
            return None if self.is_data(value) else _Name()
        found = self.meaning(value)
        return found if found and found.path in _PARTS else None

    def is_data(self, value: ast.expr) -> bool:
        """In numerical code `xp` is also a name for points, as in `interp(x, xp, fp)`."""
        if isinstance(value, ast.Call) and isinstance(value.func, ast.Attribute) and not self.meaning(value):
            return last_name(value.func.value) in ("np", "numpy") or bool(self.meaning(value.func))
        return isinstance(value, ast.BinOp | ast.UnaryOp | ast.List | ast.ListComp)

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> None:
        prefix = f"{node.module or ''}." if isinstance(node, ast.ImportFrom) else ""
        for alias in node.names:
            name = alias.asname or alias.name.partition(".")[0]
            self.imported[name] = prefix + (alias.name if alias.asname else name)
            if alias.name in self.getters:
                self.getters.add(name)
            # Whatever is imported as `xp` is meant to be swapped for another library.
            self.scope[name] = _Name() if name in self.names else _in_module(self.imported[name])

    visit_ImportFrom = visit_Import

    def visit_FunctionDef(self, node: _Function) -> None:
        self.visit_all([*getattr(node, "decorator_list", []), *node.args.defaults, *node.args.kw_defaults])
        self.waiting.append((node, self.scope, self.attributes, self.guards))

    visit_AsyncFunctionDef = visit_Lambda = visit_FunctionDef

    def enter(self, node: _Function, outer: _Scope, attributes: _Scope, guards: tuple[Guard, ...]) -> None:
        parameters = {each.arg for each in ast.iter_child_nodes(node.args) if isinstance(each, ast.arg)}
        self.scope = {name: found for name, found in outer.items() if name not in parameters}
        self.function, self.attributes, self.guards = node, attributes, guards
        self.block([node.body] if isinstance(node, ast.Lambda) else node.body)

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        outer, self.attributes = self.attributes, {}
        self.visit_all(node.decorator_list)
        self.block(sorted(node.body, key=lambda each: getattr(each, "name", "") != "__init__"))
        self.attributes = outer

    def block(self, body: Iterable[ast.AST], *guards: Guard) -> None:
        before = self.guards
        self.guards += guards
        self.visit_all(body)
        self.guards = before

    def visit_If(self, node: ast.If) -> None:
        self.visit(node.test)
        for holds, body in ((True, node.body), (False, node.orelse)):
            self.block(body, Guard(node.test, holds))
        if isinstance(node.body[-1], ast.Return | ast.Raise | ast.Continue | ast.Break):
            self.guards += (Guard(node.test, False),)  # until the end of the block that it is in

    def visit_IfExp(self, node: ast.IfExp) -> None:
        self.visit(node.test)
        self.block([node.body], Guard(node.test, True))
        self.block([node.orelse], Guard(node.test, False))

    def visit_For(self, node: ast.For | ast.While | ast.Try) -> None:
        for _, value in ast.iter_fields(node):
            self.block(value if isinstance(value, list) else [value])

    visit_While = visit_Try = visit_For
