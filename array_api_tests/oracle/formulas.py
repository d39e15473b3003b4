"""A proposal's formula for an element-wise function. It is parsed and interpreted, and never run."""

import ast
import operator
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import gmpy2

from ..errors import UsageError, unknown
from ..inputs import dtypes as dt
from .functions import EITHER_ZERO, Function

Evaluator = Callable[[Sequence[Any]], Any]

# Enough for (1 - cos(x)) / x**2 at the least float64, so that a formula need not avoid cancellation.
_BITS = 2304
_LONGEST = 300
REACH = 1000.0  # MPC takes very long over a larger part
OPERANDS = {1: ("x",), 2: ("x1", "x2")}


def _power(base: Any, exponent: Any) -> Any:
    """MPC's own takes very long over an exact result, and a real logarithm keeps the sign of a zero."""
    if isinstance(exponent, gmpy2.mpc) and base != 0:
        return gmpy2.exp(exponent * gmpy2.log(base if base.imag == 0 < base.real else gmpy2.mpc(base)))
    return base**exponent


def _within_reach(function: Function) -> Function:
    """No value, for a complex argument that has grown too large on the way."""

    def guarded(z: Any) -> Any:
        is_far = isinstance(z, gmpy2.mpc) and any(REACH**2 < abs(p) < gmpy2.inf() for p in (z.real, z.imag))
        return gmpy2.mpc(gmpy2.nan(), gmpy2.nan()) if is_far else function(z)

    return guarded


def _extreme(choose: Function) -> Function:
    return lambda a, b: choose(a, b) if a == a and b == b else gmpy2.nan()


_UNARY = (
    "acos acosh asin asinh atan atanh cbrt ceil cos cosh digamma erf erfc exp exp10 exp2 expm1 floor gamma "
    "log log10 log1p log2 sin sinh sqrt tan tanh trunc"
)
# By name: how many arguments it takes, and the function.
_FUNCTIONS: dict[str, tuple[int, Function]] = {
    **{name: (1, _within_reach(getattr(gmpy2, name))) for name in _UNARY.split()},
    **{name: (2, getattr(gmpy2, name)) for name in ("atan2", "fmod", "hypot")},
    "abs": (1, abs),
    "copysign": (2, gmpy2.copy_sign),
    "imag": (1, lambda z: z.imag),
    "lgamma": (1, lambda x: gmpy2.lgamma(x)[0]),
    "max": (2, _extreme(max)),
    "min": (2, _extreme(min)),
    "real": (1, lambda z: z.real),
}
_CONSTANTS = {"e": lambda: gmpy2.exp(1), "inf": gmpy2.inf, "nan": gmpy2.nan, "pi": gmpy2.const_pi}
_OPERATORS: dict[type[ast.AST], Function] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
    ast.Pow: _power, ast.USub: operator.neg, ast.UAdd: operator.pos, ast.Not: operator.not_,
    ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Lt: operator.lt, ast.LtE: operator.le,
    ast.Gt: operator.gt, ast.GtE: operator.ge,
    ast.And: lambda *values: all(values), ast.Or: lambda *values: any(values),
}  # fmt: skip


def _applied(function: Function, terms: Sequence[Evaluator]) -> Evaluator:
    def term(operands: Sequence[Any]) -> Any:
        value = function(*[each(operands) for each in terms])
        return gmpy2.mpfr(value) if isinstance(value, int) else value

    return term


def _term(node: ast.expr, names: Sequence[str]) -> Evaluator:
    def of(function: Function, *parts: ast.expr) -> Evaluator:
        return _applied(function, [_term(part, names) for part in parts])

    match node:
        case ast.Name(id=name) if name in names:
            return operator.itemgetter(names.index(name))
        case ast.Name(id=name) if name in _CONSTANTS:
            return of(_CONSTANTS[name])
        case ast.Name(id=name):
            raise unknown("name", name, [*names, *_CONSTANTS])
        case ast.Constant(value=int() | float() as value):
            return of(lambda: gmpy2.mpfr(repr(+value)))  # through text, so that 0.1 is a tenth
        case ast.UnaryOp(op=op, operand=operand) if type(op) in _OPERATORS:
            return of(_OPERATORS[type(op)], operand)
        case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]) if type(op) in _OPERATORS:
            return of(_OPERATORS[type(op)], left, right)
        case ast.BoolOp(op=op, values=values):
            return of(_OPERATORS[type(op)], *values)
        case ast.IfExp(test=test, body=body, orelse=orelse):
            return of(lambda holds, a, b: a if holds else b, test, body, orelse)
        case ast.Call(func=ast.Name(id=name), args=args, keywords=[]):
            if name not in _FUNCTIONS:
                raise UsageError(f"unknown function {name!r}. Choose from: {', '.join(sorted(_FUNCTIONS))}.")
            count, function = _FUNCTIONS[name]
            if len(args) != count:
                raise UsageError(f"{name} takes {count} argument{'s' * (count > 1)}, not {len(args)}.")
            return of(function, *args)
    raise UsageError(
        f"{ast.unparse(node)!r} is not allowed. Use real numbers, + - * / **, one comparison at a time, "
        "and, or, not, 'A if CONDITION else B', and functions by their bare names, such as exp(x)."
    )


@cache
def precise(formula: str, operands: int) -> Function:
    """The formula on gmpy2's numbers. Raises `UsageError` for text that is no formula."""
    if operands not in OPERANDS:
        raise UsageError("a formula is for a function of one or two operands.")
    if len(formula) > _LONGEST:
        raise UsageError(f"a formula has at most {_LONGEST} characters.")
    try:
        term = _term(ast.parse(formula.strip(), mode="eval").body, OPERANDS[operands])
    except (SyntaxError, ValueError, RecursionError):
        raise UsageError('it must be an expression as in Python, such as "2 ** x".') from None

    def evaluate(*values: Any) -> Any:
        with gmpy2.context(precision=_BITS):
            return term(values)

    return evaluate


def lifted(value: complex) -> Any:
    return gmpy2.mpc(value) if isinstance(value, complex) else gmpy2.mpfr(value, _BITS)


@cache
def exact(formula: str, operands: int, result: str) -> Function:
    """The formula on Python's numbers. NaN and the sign of a zero are left to special cases."""
    evaluate = precise(formula, operands)

    def function(*values: Any) -> Any:
        y = evaluate(*map(lifted, values))
        if result == "bool":
            return bool(y)
        if y != y or any(value != value for value in values):
            return None
        if dt.is_floating(result):
            return complex(y) if dt.is_complex(result) else float(y) or EITHER_ZERO
        least, greatest = dt.bounds(result)
        return int(y) if gmpy2.is_integer(y) and least <= y <= greatest else None

    return function
