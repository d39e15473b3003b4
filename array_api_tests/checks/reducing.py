"""What the checks of functions that work along axes share."""

from collections.abc import Mapping
from typing import Any

from ..api import OMITTED, Array, axes, flag, keyword
from ..inputs.arrays import Data, Shape
from ..inputs.lanes import from_lanes, lanes_shape, reduced_shape, with_side
from ..oracle.reductions import STEPS

USUAL = ["values", "dtype", "shape", "empty"]
REDUCTION = {"axis": keyword(axes(tuples=True, none=True)), "keepdims": flag()}
CUMULATION = {"axis": keyword(axes(none=True)), "include_initial": flag()}


def needs_no_axis(shape: Shape, axis: Any) -> bool:
    """A rule for the functions that work along one axis, which only a vector may leave unnamed."""
    return len(shape) == 1 or axis not in (OMITTED, None)


def has_an_answer(shape: Shape, axis: Any) -> bool:
    """A rule for the functions that the standard does not define for no elements."""
    return lanes_shape(shape, None if axis is OMITTED else axis)[1] > 0


def special_clause(x: Array, options: Mapping[str, Any]) -> str | None:
    """Libraries often refuse these calls, so they have clauses of their own."""
    return "no-axes" if options.get("axis") == () else "empty" if 0 in x.shape else None


def arranged(results: Data, x: Array, options: Mapping[str, Any], name: str = "") -> Data:
    """The results for the lanes of x, in the shape that the call gives them."""
    axis = options.get("axis")
    if name in STEPS:
        side = x.shape[axis or 0] + options.get("include_initial", False)
        return from_lanes(results, with_side(x.shape, axis or 0, side), axis)
    return results.reshape(reduced_shape(x.shape, axis, options.get("keepdims", False)))
