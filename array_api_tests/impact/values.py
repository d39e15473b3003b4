"""What the source of an expression tells of its value."""

import ast
from collections import Counter
from functools import lru_cache

from ..inputs.dtypes import STANDARD
from ..results.gaps import standard

# The sorts of value that gaps tell apart. None, a boolean, a string and a dtype are each a sort of their own.
COMPUTED, BUFFER = "computed", "buffer"
ZERO, WHOLE, FRACTION, HUGE = "zero", "whole number", "fraction", "huge number"
EMPTY, TUPLE, WITH_NEGATIVE = "empty tuple", "tuple", "tuple with a negative number"
NUMBERS = {ZERO, WHOLE, FRACTION, HUGE}
SEQUENCES = {EMPTY, TUPLE, WITH_NEGATIVE}
_GIVE_INDICES = ("argmax", "argmin", "argsort", "count_nonzero", "searchsorted")


def sorts_of(node: ast.expr) -> set[str]:
    """More than one where the source leaves a choice, as `a if test else b` does."""
    match node:
        case ast.IfExp(_, first, second):
            return sorts_of(first) | sorts_of(second)
        case ast.Constant(None | bool() | str() as value):
            return {repr(value)}
        case ast.Constant(int() | float() as value):
            return {ZERO if not value else HUGE if value >= 2**31 else FRACTION if value % 1 else WHOLE}
        case ast.Constant(bytes()):
            return {BUFFER}
        case ast.Call(
            ast.Name("memoryview" | "bytes" | "bytearray") | ast.Attribute(ast.Name("array"), "array")
        ):
            return {BUFFER}
        case ast.UnaryOp(ast.USub(), operand):
            return sorts_of(operand)
        case ast.Attribute(_, "inf"):
            return {HUGE}
        case ast.Attribute(_, name) if name in STANDARD:
            return {name}
        case ast.Tuple(items) | ast.List(items):
            inner = set().union(*map(sorts_of, items))
            if WITH_NEGATIVE in inner or any(isinstance(item, ast.UnaryOp) for item in items):
                return {WITH_NEGATIVE}
            return {TUPLE, WITH_NEGATIVE} if COMPUTED in inner else {TUPLE} if items else {EMPTY}
    return {COMPUTED}


def dtypes_of(node: ast.expr) -> set[str]:
    """The dtypes that an array may have. Empty if its source does not tell."""
    spec = standard("draft")
    match node:
        case ast.Compare():
            return {"bool"}
        case ast.UnaryOp(ast.Invert()) | ast.BinOp(_, ast.BitAnd() | ast.BitOr() | ast.BitXor()):
            return set(spec.dtypes("bool", "integral"))
        case ast.Call(ast.Attribute(_, name), positional, keywords):
            asked = [each.value for each in keywords if each.arg == "dtype"]
            if asked := asked or (positional[-1:] if name == "astype" else []):
                return sorts if (sorts := sorts_of(asked[0])) <= set(STANDARD) else set()
            if name in _GIVE_INDICES:
                return {"int32", "int64"}
            if name in ("all", "any", "isin"):
                return {"bool"}
            if name in spec.apis and (result := spec.apis[name].facts.get("result")):
                return set(spec.dtypes(result))
    return set()


def followed(node: ast.expr, scope: ast.AST) -> ast.expr:
    """For a variable that its function assigns only once, the value."""
    return _sole_values(scope).get(node.id, node) if isinstance(node, ast.Name) else node


@lru_cache(maxsize=4096)
def _sole_values(scope: ast.AST) -> dict[str, ast.expr]:
    bindings: Counter[str] = Counter()
    values = {}
    for node in ast.walk(scope):
        match node:
            case ast.Name(name, ast.Store()) | ast.arg(name) | ast.MatchAs(_, str(name)):
                bindings[name] += 1
            case ast.Global(names) | ast.Nonlocal(names):
                bindings.update(names)
            case ast.Assign([ast.Name(name)], value) if not isinstance(value, ast.List):  # a list may change
                values[name] = value
    return {name: value for name, value in values.items() if bindings[name] == 1}
