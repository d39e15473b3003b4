"""A proposal's formula. It is parsed and interpreted, and never run."""

import ast
import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import gmpy2

from ..errors import UsageError, unknown
from ..inputs import dtypes as dt
from .functions import EITHER_ZERO, Function

# Enough for (1 - cos(x)) / x**2 at the least float64, so that a formula need not avoid cancellation.
_BITS = 2304
_LONGEST = 300
REACH = 1000.0  # MPC takes very long over a larger part
OPERANDS = {1: ("x",), 2: ("x1", "x2")}
_LANE = ("x", "n")  # in a reduction: each element, and their number
_REDUCTIONS = ("sum", "prod", "mean", "max", "min")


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


@dataclass(frozen=True)
class Term:
    """A formula, or a part of one. A name such as `x`, and a reduction, have no function."""

    name: str  # of an operand, a function or a class of `ast`; or "number"
    function: Function | None = None
    parts: tuple["Term", ...] = ()

    @cached_property
    def reduces(self) -> bool:
        return self.function is None and bool(self.parts)

    @cached_property
    def varies(self) -> bool:
        """Whether it has a value for each element of `x`."""
        return self.name == "x" or (not self.reduces and any(part.varies for part in self.parts))

    def apply(self, *values: Any) -> Any:
        assert self.function
        value = self.function(*values)
        return gmpy2.mpfr(value) if isinstance(value, int) else value

    def value(self, operands: Mapping[str, Any]) -> Any:
        return (
            self.apply(*[part.value(operands) for part in self.parts])
            if self.function
            else operands[self.name]
        )


def _is_reduction(node: ast.AST) -> bool:
    match node:
        case ast.Call(func=ast.Name(id=name), args=[_], keywords=[]):
            return name in _REDUCTIONS
    return False


def _term(node: ast.expr, names: Sequence[str]) -> Term:
    def of(name: str | ast.AST, function: Function | None, *parts: ast.expr) -> Term:
        name = name if isinstance(name, str) else type(name).__name__
        return Term(name, function, tuple(_term(part, names) for part in parts))

    match node:
        case ast.Name(id=name) if name in names or name in _CONSTANTS:
            return of(name, _CONSTANTS.get(name))
        case ast.Name(id=name):
            raise unknown("name", name, [*names, *_CONSTANTS])
        case ast.Constant(value=int() | float() as value):
            return of("number", lambda: gmpy2.mpfr(repr(+value)))  # through text, so that 0.1 is a tenth
        case ast.UnaryOp(op=op, operand=operand) if type(op) in _OPERATORS:
            return of(op, _OPERATORS[type(op)], operand)
        case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]) if type(op) in _OPERATORS:
            return of(op, _OPERATORS[type(op)], left, right)
        case ast.BoolOp(op=op, values=values):
            return of(op, _OPERATORS[type(op)], *values)
        case ast.IfExp(test=test, body=body, orelse=orelse):
            return of(node, lambda holds, a, b: a if holds else b, test, body, orelse)
        case ast.Call(func=ast.Name(id=name), args=args) if names == _LANE and _is_reduction(node):
            return of(name, None, *args)
        case ast.Call(func=ast.Name(id=name)) if name in _REDUCTIONS and name not in _FUNCTIONS:
            raise UsageError(f"{name} is for a reduction, and takes one argument and no axis: {name}(x).")
        case ast.Call(func=ast.Name(id=name), args=args, keywords=[]):
            if name not in _FUNCTIONS:
                raise UsageError(f"unknown function {name!r}. Choose from: {', '.join(sorted(_FUNCTIONS))}.")
            count, function = _FUNCTIONS[name]
            if len(args) != count:
                raise UsageError(f"{name} takes {count} argument{'s' * (count > 1)}, not {len(args)}.")
            return of(name, function, *args)
    raise UsageError(
        f"{ast.unparse(node)!r} is not allowed. Use real numbers, + - * / **, one comparison at a time, "
        "and, or, not, 'A if CONDITION else B', and functions by their bare names, such as exp(x)."
    )


def _parsed(formula: str, names: Sequence[str]) -> Term:
    if len(formula) > _LONGEST:
        raise UsageError(f"a formula has at most {_LONGEST} characters.")
    try:
        return _term(ast.parse(formula.strip(), mode="eval").body, names)
    except (SyntaxError, ValueError, RecursionError):
        raise UsageError('it must be an expression as in Python, such as "2 ** x".') from None


def reduces(formula: str) -> bool:
    """Whether the text calls a reduction, be it a sound formula or not."""
    try:
        return any(map(_is_reduction, ast.walk(ast.parse(formula.strip()[:_LONGEST]))))
    except (SyntaxError, ValueError, RecursionError):
        return False


@cache
def reduction(formula: str) -> Term:
    """Raises `UsageError` for text that is not the formula of one."""
    term = _parsed(formula, _LANE)
    if term.varies or not reduces(formula):
        raise UsageError(
            f"a reduction has x only inside {', '.join(_REDUCTIONS)}. For an element-wise function, "
            'write like = "exp", or the name of another.'
        )
    return term


@cache
def precise(formula: str, operands: int) -> Function:
    """The formula on gmpy2's numbers. Raises `UsageError` for text that is no formula."""
    if operands not in OPERANDS:
        raise UsageError("a formula is for a function of one or two operands.")
    term = _parsed(formula, OPERANDS[operands])

    def evaluate(*values: Any) -> Any:
        with gmpy2.context(precision=_BITS):
            return term.value(dict(zip(OPERANDS[operands], values, strict=False)))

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
