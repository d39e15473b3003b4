"""In-place operators and assignment whose operands share memory."""

import operator
from dataclasses import replace
from typing import Any

import numpy as np

from ..api import (
    SHAPES,
    AllOf,
    Array,
    Call,
    Case,
    Equals,
    HasDtype,
    HasShape,
    MayDecline,
    Near,
    Run,
    check,
    choice,
    dt,
    over,
)
from ..errors import Inapplicable
from ..expectations.basic import Expectation
from ..inputs.arrays import Data, Shape
from ..inputs.data import scattered
from ..oracle.products import product
from ..spaces.declaring import dtype_factor
from ..target.outcome import Unreadable

# The target and the operand, as views of one array.
_VIEWS = {
    "first column": ("{0}", "{0}[..., :1]", 1),
    "same object": ("{0}", "{0}", 0),
    "first row": ("{0}", "{0}[:1, ...]", 2),
    "first element": ("{0}", "{0}[{zeros}, ...]", 1),
    "whole view": ("{0}", "{0}[...]", 0),
    "operand behind": ("{0}[1:, ...]", "{0}[:-1, ...]", 1),
    "operand ahead": ("{0}[:-1, ...]", "{0}[1:, ...]", 1),
    "columns behind": ("{0}[..., 1:]", "{0}[..., :-1]", 2),
    "reversed": ("{0}", "{0}[::-1, ...]", 1),
    "transposed": ("{0}", "{0}.mT", 2),
    "spread out": ("{0}[:{even}:2, ...]", "{0}[:{half}, ...]", 1),
    "packed": ("{0}[:{half}, ...]", "{0}[:{even}:2, ...]", 1),
    "last element beside the rest": ("{0}[:-1, ...]", "{0}[{lasts}]", 1),
    "interleaved": ("{0}[1:{even}:2, ...]", "{0}[:{even}:2, ...]", 1),
}
_SHAPES = replace(
    SHAPES.only("matrix", "vector", "equal sides", "long", "past 32", "past 2**12", "past 2**16"), draw=None
)
_GREATEST = 5


def overlapping_views(shape: Shape) -> dict[str, tuple[str, str]]:
    blanks = {"zeros": ", ".join("0" * len(shape)), "half": shape[0] // 2, "even": shape[0] // 2 * 2}
    blanks["lasts"] = ", ".join(["-1"] * len(shape))
    return {
        name: (target.format("{0}", **blanks), operand.format("{0}", **blanks))
        for name, (target, operand, rank) in _VIEWS.items()
        if len(shape) >= rank and (name != "transposed" or shape[-1] == shape[-2])
    }


def viewed_as(view: str, data: Data) -> Data:
    viewed: Data = eval(view.format("x").replace(".mT", ".swapaxes(-1, -2)"), {"x": data})
    return viewed


def _result(name: str, dtype: str, target: Data, operand: Data) -> Expectation | None:
    """By Python's own operator, on whole numbers so small that few results overflow."""
    if name == "__setitem__":
        return Equals((target * 0 + operand).astype(dtype))
    if name == "__imatmul__":
        if target.ndim < 2 or operand.shape != (*target.shape[:-2], *[target.shape[-1]] * 2):
            return None
        exact = product(target, operand)
    else:
        numbers = range(_GREATEST + 1)
        exact = np.array([[getattr(operator, name)(a, b or 1) for b in numbers] for a in numbers])[
            target, operand
        ]
        if dtype == "bool":
            exact = getattr(operator, name.replace("__i", "__"))(target, operand)
    if dt.is_floating(dtype):
        return Near(exact.astype(dtype), abs(exact) * 1e-4)
    least, greatest = dt.bounds(dtype)
    return Equals(exact.astype(dtype), where=(exact >= least) & (exact <= greatest))


def _dtypes(run: Run) -> Any:
    return dtype_factor(*run.dtypes(*(["floating"] if run.api.name == "__itruediv__" else [])))


@check(clauses=["overlap"], implicit=False)
@over(dtype=_dtypes, shape=_SHAPES, operands=choice(overlapping_views))
def test_overlap(run: Run, dtype: str, shape: Shape, operands: tuple[str, str]) -> Case | None:
    name = run.api.name
    numbers = scattered("int64", shape, 1, *((0, 1) if dtype == "bool" else (1, _GREATEST)))
    old = [viewed_as(view, numbers) for view in operands]
    if (values := _result(name, dtype, *old)) is None:
        return None
    right = AllOf(HasShape(old[0].shape), HasDtype(dtype), values)
    statement = run.api.syntax.format("target", *(["..."] if name == "__setitem__" else []), "operand")
    views = f"target, operand = {operands[0]}, {operands[1].replace('{0}', '{1}')}"
    x = Array(numbers.astype(dtype))
    # Other clauses answer for a view, or an operator, that does not work on separate arrays.
    apart = run.peek(Call(name, x, Array(x.data)).written(f"{views}\n{statement}\ntarget"))
    try:
        if apart.error is not None or right.fault(apart):
            raise Inapplicable("the same call fails on separate arrays")
    except Unreadable:
        raise Inapplicable("the same call fails on separate arrays") from None
    # Be the target a view or a copy, the rest of the array keeps its values.
    outside = np.ones(shape, bool)
    viewed_as(operands[0], outside)[...] = False
    right = AllOf(right, *([Equals(x.data, "x", where=outside)] if outside.any() else []))
    call = Call(name, x, x).written(f"{views}\n{statement}\ntarget")
    return Case(call, {"overlap": right if operands == ("{0}", "{0}") else MayDecline(Exception, right)})
