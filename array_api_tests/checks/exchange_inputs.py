"""What a DLPack producer may send."""

import math
from dataclasses import replace
from typing import Any

from ..api import Call, Case
from ..inputs.arrays import Shape
from ..programs.calls import Applied
from ..spaces.factors import Classes, Factor, choice
from ..spaces.shapes import SHAPES, SMALL_SHAPES

# Our producer never frees its memory, so the largest sizes are left out.
CAPSULE_SHAPES = replace(SHAPES, draw=SMALL_SHAPES.draw).only(
    "matrix", "vector", "0-d", "rank 3", "empty inner axis", "empty leading axis", "long", "one element",
    "axis of one", "rank 5", "past 2**12", "square past 2**16",
)  # fmt: skip


def row_major(shape: Shape) -> Shape:
    return tuple(math.prod(max(side, 1) for side in shape[axis + 1 :]) for axis in range(len(shape)))


def _strides(shape: Shape) -> Classes:
    """In elements. None leaves them out, which says that the array is contiguous."""
    plain = row_major(shape)
    found: dict[str, Shape | None] = {"plain": plain, "null strides": None}
    if shape:
        found["strided"] = tuple(2 * stride for stride in plain)
        found["reversed"] = (-plain[0], *plain[1:])
        found["broadcast"] = (0, *plain[1:])
    if len(shape) > 1:
        found["transposed"] = row_major(shape[::-1])[::-1]
        found["all reversed"] = tuple(-stride for stride in plain)
        found["block"] = row_major((*shape[:-1], shape[-1] + 3))
    if len(shape) > 2:
        *others, first = row_major((*shape[1:], shape[0]))
        found["permuted"] = (first, *others)
    if 1 in shape:
        found["any stride on an axis of one"] = tuple(
            7 if n == 1 else s for n, s in zip(shape, plain, strict=True)
        )
    return found


def _starts(dtype: str) -> Classes:
    """How far the first element is past a 64-byte boundary, and how much of its address is `byte_offset`."""
    width = 1 if dtype == "bool" else int(dtype.lstrip("abcdefghijklmnopqrstuvwxyz")) // 8
    return {"aligned": (0, 0), "byte offset": (0, 64), "unaligned": (width, 0), "odd offset": (width, width)}


# No consumer compiles anew for these, so even a small budget tries each with every call.
STRIDES = Factor(_strides, role="values")
MATRIX_STRIDES = Factor(_strides((4, 6)), role="values")
STARTS = Factor(_starts, role="values")
# Arguments of `producer`.
_PROTOCOLS: dict[str, dict[str, Any]] = {
    "versioned": {},
    "legacy": {"version": None},
    "no keywords": {"keywords": False},
    "later minor version": {"version": (1, 99)},
    "read-only": {"read_only": True},
    "null deleter": {"has_deleter": False},
}
PROTOCOLS = choice(_PROTOCOLS, role="values")
COUNTED_PROTOCOLS = PROTOCOLS.without("null deleter", "later minor version")
FEW_SHAPES = replace(CAPSULE_SHAPES.only("matrix", "0-d", "empty inner axis", "past 2**12"), draw=None)


def is_valid(layout: Shape | None, protocol: dict[str, Any]) -> bool:
    """Null strides are only known to be allowed up to DLPack 1.1."""
    return layout is not None or (protocol.get("version") or (1, 0)) < (1, 2)


# The same layouts in an array of NumPy's own, which needs no producer of ours in a reproducer.
NUMPY_VIEWS = choice(
    {
        "plain": "{0}",
        "strided": "{0}[:, ::2]",
        "reversed": "{0}[::-1]",
        "transposed": "{0}.T",
        "all reversed": "{0}[::-1, ::-1]",
        "block": "{0}[:, :2]",
    },
    role="values",
)


def or_from_numpy(case: Case) -> Case:
    """Its reproducer has NumPy's array in place of our producer, if that says nothing more and fails too."""
    call = case.call
    assert isinstance(call, Call)
    if not isinstance(source := call.args[0], Applied) or source.kwargs:
        return case
    plain = call.with_args(*source.args)
    return replace(case, smaller=lambda clause, outcome: [replace(case, call=plain)])
