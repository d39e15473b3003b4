"""The conditions by which code keeps a call from a library, such as `if not is_torch(xp)`."""

import ast
import re
from collections.abc import Iterable
from typing import NamedTuple

# As array-api-compat, SciPy and scikit-learn name them.
_PREDICATE = re.compile(
    r"_?is_(?:pydata_)?(numpy|cupy|torch|jax|dask|ndonnx|sparse|array_api_strict)(?:_namespace)?"
)


class Guard(NamedTuple):
    test: ast.expr
    holds: bool


def family_of(module: str) -> str:
    """The library as those predicates know it: "torch" for array_api_compat.torch."""
    return module.removeprefix("array_api_compat.").partition(".")[0]


def last_name(node: ast.expr) -> str:
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def is_reached(guards: Iterable[Guard], family: str, missing: str = "") -> bool:
    """Whether a library may get there. `missing` is a name that it lacks, which `hasattr` would tell."""
    return all(_value(guard.test, family, missing) in (guard.holds, None) for guard in guards)


def _value(test: ast.expr, family: str, missing: str) -> bool | None:
    """None if that depends on more than the library."""
    match test:
        case ast.UnaryOp(ast.Not(), operand):
            value = _value(operand, family, missing)
            return None if value is None else not value
        case ast.BoolOp(operator, operands):
            decisive = isinstance(operator, ast.Or)
            values = {_value(operand, family, missing) for operand in operands}
            return decisive if decisive in values else None if None in values else not decisive
        case ast.Call(ast.Name("hasattr"), [_, ast.Constant(name)]) if missing and name in missing.split("."):
            return False
        case ast.Call(function, [_]) if found := _PREDICATE.fullmatch(last_name(function)):
            return found[1] == family
    return None
