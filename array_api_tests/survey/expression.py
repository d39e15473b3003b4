"""Compiles what the user asks: an expression, after any statements that prepare for it."""

import ast
from types import CodeType

from ..errors import UsageError, describe


def compile_expression(source: str) -> tuple[CodeType, CodeType]:
    """The statements, and the expression."""
    try:
        match ast.parse(source.strip(), "EXPR").body:
            case [*statements, ast.Expr(value=last)]:
                setup = compile(ast.Module(statements, []), "EXPR", "exec")
                return setup, compile(ast.Expression(last), "EXPR", "eval")
    except (RecursionError, MemoryError):  # the parser's own stack overflows with a MemoryError
        raise UsageError("EXPR is nested too deeply for Python to compile.") from None
    except (SyntaxError, ValueError) as error:
        raise UsageError(f"EXPR is not valid Python: {describe(error)}") from None
    raise UsageError('EXPR must end with an expression, as in "x = xp.ones(2); x + 1".')
