"""Tells whether a failing call is an ordinary one, or at an edge of what the standard covers."""

import ast
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from ..expectations.basic import Expectation, IfAccepted, Raises
from ..inputs import dtypes as dt
from ..inputs.ordinary import are_ordinary
from ..programs.program import Program
from ..spec.model import Clause

_LARGE_ARGUMENT = 2**31 - 2  # where an index, a step or a shift meets the limit of a C int
_NOT_FINITE = ("inf", "nan")


def is_invalid(clause: Clause, expectation: Expectation) -> bool:
    """Whether the call had to be refused. A copy or a transfer is valid, though a library may decline it."""
    if clause.topic == "errors":
        return True
    if not isinstance(expectation, Raises) or isinstance(expectation, IfAccepted):
        return False
    return expectation.unless is None or clause.topic not in ("copy", "host-transfer")


def has_edge_inputs(program: Program, dtypes: Sequence[str]) -> bool:
    if _has_edge_literal(program.source, tuple(dtypes)):
        return True
    return not all(are_ordinary(x.data).all() for x in program.inputs.values())


@lru_cache(maxsize=256)
def _has_edge_literal(source: str, dtypes: tuple[str, ...]) -> bool:
    limits = {abs(bound) for dtype in dtypes if dt.is_integer(dtype) for bound in dt.bounds(dtype)} - {0}
    floating = [dtype for dtype in dtypes if dt.is_floating(dtype)] or ["float64"]
    for number in _numbers(ast.parse(source)):
        if isinstance(number, int):
            if abs(number) >= _LARGE_ARGUMENT or abs(number) in limits:
                return True
        elif not all(are_ordinary(np.asarray(number), dtype) for dtype in floating):
            return True
    return False


def _numbers(tree: ast.AST) -> Iterator[int | float | complex]:
    """Their signs do not matter, but for that of a zero."""
    match tree:
        case ast.keyword("ord"):  # an infinity there only names a norm
            return
        case ast.UnaryOp(ast.USub(), ast.Constant(float(value))):
            yield -value
        case ast.Constant(int() | float() | complex() as number):
            yield number
        case ast.Attribute(attr=name) | ast.Constant(str(name)) if name.lstrip("-") in _NOT_FINITE:
            yield float(name)
    for node in ast.iter_child_nodes(tree):
        yield from _numbers(node)
