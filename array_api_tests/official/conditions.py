"""Finds our clause for an official special case, by which sample operands meet each of the two conditions.

The official condition looks like Python, but comes from a user's file: it is interpreted, never run.
"""

import ast
import math
import operator
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np

from ..inputs.arrays import Data
from ..oracle.answers import sign_bits
from ..oracle.conditions import Parts, SpecialCase
from ..spec import Api

_LONGEST = 400
_MAGNITUDES = (0.0, 0.25, 0.5, 1.0, 1.5, 2.0, 3.0, 3.25, math.inf, math.nan)
_SAMPLES = np.array([*_MAGNITUDES, *(-x for x in _MAGNITUDES)])
_CONSTANTS = {"infinity": math.inf, "NaN": math.nan}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": abs,
    "real": lambda x: x.real,
    "imag": lambda x: x.imag,
    "isfinite": lambda x: abs(x) < math.inf,
    "is_integer": lambda x: x % 1 == 0,
    "copysign": lambda one, x: one - 2 * one * sign_bits(x),
    "modf": lambda x: abs(x) % 1,  # only its first item is ever used
}
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.And: operator.and_,
    ast.Or: operator.or_,
    ast.Not: operator.invert,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
    ast.Mod: operator.mod,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


def clauses_for(api: Api, condition: str) -> list[str]:
    """The ids of the narrowest clauses that hold the operands of a condition. None if it cannot be read."""
    is_complex = "real(" in condition or "imag(" in condition
    count = len(api.parameters) + api.on_array
    if is_complex and count > 1:
        return []
    # Every combination of samples, for the operands or for the two parts of a complex one.
    shape = (len(_SAMPLES),) * (2 if is_complex else count)
    operands = [_SAMPLES[index.ravel()] for index in np.indices(shape)]
    if is_complex:
        operands = [np.array([complex(*parts) for parts in zip(*operands, strict=True)])]
    names = {"i": operands[0], "x_i": operands[0]} | {f"x{n}_i": x for n, x in enumerate(operands, 1)}
    wanted = _meeting(condition, names)
    rules = {
        c.id: SpecialCase.of(c.name, c.facts)
        for c in api.clauses.values()
        if "rule" in c.facts and not c.untestable
    }
    parts = Parts.of(operands)
    held = {name: _indices(parts.meeting(rule)) for name, rule in rules.items() if rule.complex == is_complex}
    chosen: list[str] = []
    half = len(wanted) / 2
    # Take the clause that holds the most of what is left, and of those the one that holds least else.
    # A small remainder is corners that belong to other cases, such as NaN under a rule about signs.
    while len(wanted) >= half and (touching := [name for name in held if held[name] & wanted]):
        ranks = {name: (-len(held[name] & wanted), len(held[name])) for name in touching}
        best = [name for name in touching if ranks[name] == min(ranks.values())]
        chosen += best
        wanted = wanted.difference(*(held[name] for name in best))
    return chosen


def _indices(mask: Data) -> frozenset[int]:
    return frozenset(mask.nonzero()[0].tolist())


def _meeting(condition: str, names: Mapping[str, Data]) -> frozenset[int]:
    if len(condition) > _LONGEST:
        return frozenset()
    try:
        with np.errstate(all="ignore"):
            return _indices(_value(ast.parse(condition.strip(), mode="eval").body, {**_CONSTANTS, **names}))
    except (ArithmeticError, AttributeError, LookupError, RecursionError, SyntaxError, TypeError, ValueError):
        return frozenset()


def _value(node: ast.expr, names: Mapping[str, Any]) -> Any:
    match node:
        case ast.Name(name):
            return names[name]
        case ast.Constant(int(number) | float(number)):
            return float(number)
        case ast.UnaryOp(op, operand):
            return _OPERATORS[type(op)](_value(operand, names))
        case ast.BinOp(left, op, right):
            return _OPERATORS[type(op)](_value(left, names), _value(right, names))
        case ast.BoolOp(op, values):
            return reduce(_OPERATORS[type(op)], (_value(value, names) for value in values))
        case ast.Compare(left, [ast.Is()], [right]) | ast.Compare(
            left, [ast.Eq()], [ast.UnaryOp(operand=ast.Constant()) as right]
        ):
            return _is(_value(left, names), _value(right, names), signed=isinstance(right, ast.UnaryOp))
        case ast.Compare(left, [op], [right]):
            return _OPERATORS[type(op)](_value(left, names), _value(right, names))
        case ast.Call(ast.Name(name), arguments):
            return _FUNCTIONS[name](*(_value(argument, names) for argument in arguments))
        case ast.Call(ast.Attribute(owner, name), []):
            return _FUNCTIONS[name](_value(owner, names))
        case ast.Subscript(owner):
            return _value(owner, names)
    raise ValueError("not a condition")


def _is(x: Data, value: float, signed: bool) -> Any:
    """A written sign counts, even that of a zero or a NaN."""
    same = x != x if math.isnan(value) else x == value
    return same & (sign_bits(x) == (math.copysign(1, value) < 0)) if signed else same
