"""The shapes and kinds of matrix that factorisations, inverses and norms meet."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from hypothesis import strategies as st

from ..inputs.arrays import Shape
from ..inputs.layouts import AnyLayout, repeats
from ..inputs.matrices import Kind
from . import sizes
from .declaring import Declared, arrays
from .factors import Classes, Factor, Sweep, choice
from .keywords import keyword
from .magnitudes import MATRICES
from .shapes import PARTNER_SHAPES, SHAPES
from .values import Pattern, distinct, patterns

_SQUARE: dict[str, Shape] = {
    "matrix": (4, 4),
    "2x2": (2, 2),
    "stack": (3, 4, 4),
    "past 32": (33, 33),
    "empty stack": (0, 4, 4),
    "empty matrices": (2, 0, 0),
    "1x1": (2, 1, 1),
    "3x3": (3, 3),
    "equal sides": (3, 3, 3),
    "rank 5": (2, 1, 3, 2, 2),
    "past 64": (67, 67),
    "long stack": (263, 3, 3),
    "stack past 2**12": (4099, 2, 2),
}
_RECTANGULAR: dict[str, Shape] = {
    **_SQUARE,
    "matrix": (5, 4),
    "stack": (3, 5, 4),
    "past 32": (37, 33),
    "empty matrices": (2, 3, 0),
    "wide": (2, 4, 6),
    "column": (4, 1),
    "row": (1, 4),
    "no rows": (0, 3),
    "very tall": (131, 3),
    "very wide": (3, 131),
}


def _smaller(shape: Shape) -> Iterator[Shape]:
    stack, (rows, columns) = shape[:-2], shape[-2:]
    stacks = [(), *sizes.smaller_shapes(stack)] if stack else []
    yield from ((*each, rows, columns) for each in stacks)
    yield from ((*stack, side, side) for side in sizes.below(min(rows, columns) + (rows != columns)))
    yield from ((*stack, *sides) for sides in sizes.shorter_sides((rows, columns)))


def _shapes(classes: Mapping[str, Shape], sides: st.SearchStrategy[Shape]) -> Factor:
    def stacked(drawn: tuple[Shape, Shape]) -> Shape:
        return (*drawn[0], *drawn[1]) if math.prod(drawn[0]) * math.prod(drawn[1]) <= 2**13 else drawn[1]

    return Factor(
        classes,
        st.tuples(sizes.shapes(600, (0, 0, 0, 1, 1, 1, 2, 3), empty=False), sides).map(stacked),
        "shape",
        costly={"past 64": 0, "long stack": 0, "very tall": 0, "very wide": 0, "stack past 2**12": 2},
        minor=frozenset(classes) - {*list(_SQUARE)[:6], "rank 5", "wide"},
        degenerate=frozenset(name for name, shape in classes.items() if 0 in shape or shape[-2:] == (1, 1)),
        smaller=_smaller,
    )


_SIDE = st.sampled_from([*range(1, 10), *range(2, 7), *range(2, 7), 12, 16, 17, 24, 32, 41])
SQUARES = _shapes(_SQUARE, _SIDE.map(lambda side: (side, side))).such_that(
    lambda shape: shape[-1] == shape[-2]
)
RECTANGLES = _shapes(_RECTANGULAR, st.tuples(_SIDE, _SIDE))
RECTANGLES_WITH_SIDES = RECTANGLES.without("empty matrices", "no rows")

# Libraries look for most of these, and then choose another method.
KINDS = {
    "dense": Kind(),
    "diagonal": Kind("diagonal"),
    "nearly diagonal": Kind("nearly diagonal"),
    "identity": Kind("identity", "equal"),
    "upper triangular": Kind("upper"),
    "lower triangular": Kind("lower"),
    "hermitian indefinite": Kind("hermitian"),
    "symmetric indefinite": Kind("symmetric"),
    "permutation": Kind("permutation"),
    "small pivot": Kind("small pivot"),
    "tied": Kind(spectrum="tied"),
    "ill-conditioned": Kind(spectrum="ill"),
    "small": Kind(size=2.0**-16),
    "large": Kind(size=2.0**16, others=(Kind(size=2.0**-16),)),
    "mixed": Kind("diagonal", others=(Kind("upper"), Kind(), Kind("hermitian"), Kind("permutation"))),
    "singular": Kind(spectrum="deficient"),
    "mixed with singular": Kind(others=(Kind(spectrum="zero"), Kind("permutation", "deficient"))),
    "singular permutation": Kind("permutation", "deficient"),
}
_PIVOTED = ("symmetric indefinite", "small pivot", "singular permutation")
_ASYMMETRIC = (*_PIVOTED, "upper triangular", "lower triangular", "hermitian indefinite", "permutation")
HERMITIAN_KINDS = {name: kind for name, kind in KINDS.items() if name not in _ASYMMETRIC}
DIAGONALISABLE_KINDS = {name: kind for name, kind in KINDS.items() if name not in _PIVOTED} | {
    name: Kind(name) for name in ("real eigenvalues", "normal")
}
# No threshold, whether fixed or taken from the whole stack, suits all of these.
UNLIKE = Kind(others=(Kind(size=2.0**-28), Kind(size=2.0**-56)))
# For `structured`, which suits any values.
STRUCTURES = Factor(
    {name: name for name in ("dense", "diagonal", "upper", "lower", "symmetric", "identity")}, role="values"
)


_SPECTRA = ("spread", "tied", "clustered", "dominant")


def _varied(kind: Kind, spectrum: str, exponent: int) -> Kind:
    """Any structure has any spectrum and size, but close eigenvalues leave eigenvectors ill-conditioned."""
    if kind.others or kind.size != 1 or kind.spectrum != "spread" or kind.structure == "normal":
        return kind
    return replace(kind, spectrum=spectrum, size=2.0**exponent)


def kinds(classes: Mapping[str, Kind], sweep: Sweep | None) -> Declared:
    """These kinds, less those whose clause the API lacks."""

    @cache
    def factor(singular: bool, ill: bool) -> Factor:
        kept = {
            name: kind
            for name, kind in classes.items()
            if (singular or not kind.is_singular) and (ill or kind.spectrum != "ill")
        }
        draw = st.builds(replace, st.sampled_from(list(kept.values())), seed=st.integers(0, 999))
        if sweep:  # without one, the check relies on these very spectra
            draw = st.builds(_varied, draw, st.sampled_from(_SPECTRA), st.just(0) | st.integers(-16, 16))
        return Factor(kept, draw, "values", sweep=sweep)

    return lambda run: factor(run.has("rank-deficient"), run.has("accuracy"))


def can_be(shape: Shape, kind: Kind, layout: AnyLayout) -> bool:
    """A rule: matrices of this shape and layout have room for what makes the kind."""
    if repeats(layout) and (layout != "broadcast" or len(shape) == 2):
        return False
    if kind.others and kind.size == 1 and (math.prod(shape[:-2]) < 2 or layout == "broadcast"):
        return False
    if 0 in shape or min(shape[-2:]) == 1:
        return kind.structure == "dense" and kind.spectrum in ("spread", "deficient")[: 1 + (0 not in shape)]
    return shape[-1] == shape[-2] or kind.structure not in ("hermitian", "symmetric")


def _spectrum(shape: Shape, kind: Kind) -> Classes:
    """That of real matrices. A library may take another path for each."""
    members = kind.members[: math.prod(shape[:-2])]
    least_side = {"dense": 2, "normal": 2, "permutation": 3}
    has_pairs = any(
        shape[-1] >= least_side.get(each.structure, math.inf) and each.spectrum != "zero" for each in members
    )
    return {"complex" if has_pairs else "real": None}


SPECTRUM = Factor(_spectrum, role="values", describes=True)
PLAINEST = Pattern(distinct)
DISTINCT = patterns({"distinct": PLAINEST})


def matrices(
    shapes: Declared, classes: Mapping[str, Kind] = KINDS, sweep: Sweep | None = MATRICES, **options: Any
) -> dict[str, Any]:
    """The parts of a space: `kind`, and `x`, which has the dtype, shape and layout to make that kind in."""
    return {"x": arrays(shape=shapes, values=DISTINCT, **options), "kind": kinds(classes, sweep)}


FEW_SQUARES = arrays(
    shape=replace(SQUARES.only("stack", "2x2", "3x3"), draw=None), values=DISTINCT, layouts=["plain"]
)


def _ordinates(shape: Shape) -> Classes:
    *stack, _, side = shape
    shapes = {"two columns": (*stack, side, 2), "vector": (side,), "one column": (*stack, side, 1)}
    # The first, beside a stack of equal sides, could be misread as a stack of vectors.
    shapes |= {"one square": (side, side), "no columns": (*stack, side, 0)}
    if math.prod(shape) < 1000:
        shapes |= {"many columns": (*stack, side, 19), "crossed stack": (2, *[1] * len(stack), side, 2)}
    return shapes


def _drawn_ordinates(shape: Shape) -> st.SearchStrategy[Shape]:
    stacks = PARTNER_SHAPES.strategy({"shape": shape[:-2]})
    assert stacks is not None
    return st.builds(lambda stack, columns: (*stack, shape[-1], columns), stacks, st.integers(1, 9))


# The right-hand sides of a system of equations.
ORDINATE_SHAPES = Factor(
    _ordinates, _drawn_ordinates, role="shape", minor=frozenset(["one column", "many columns"])
)

# Only where one side is much the longer does it show which the default tolerance is from.
_FOUR = {"square": (4, 4), "tall stack": (2, 3, 40, 4), "wide": (2, 4, 40)}
FOUR_SINGULAR_VALUES = matrices(
    choice(_FOUR, role="shape"),
    {
        "scaled": Kind("diagonal", size=64),
        "dense": Kind(),
        "unlike sizes": UNLIKE,
        "marginal": Kind("permutation", "marginal"),
    },
    sweep=None,
    layouts=["plain"],
)


def _tolerances(shape: Shape) -> Classes:
    """A tuple stands for an array of that shape."""
    stack = shape[:-2]
    arrays = {"array": stack, "0-d array": (), "row": stack[1:], "column": (*stack[:1], 1)[: len(stack)]}
    return {"high": 0.625, "low": 0.375, "zero": 0.0, "None": None, **arrays}


TOLERANCES = replace(keyword(_tolerances), minor=frozenset(["low", "0-d array", "row", "column"]))

# For functions that only pick elements.
ANY_MATRICES = replace(
    SHAPES.such_that(lambda shape: len(shape) > 1)
    .without("columns past 2**18", "rows past 2**16", "columns past 2**16", "rank 7")
    .plus({"empty stack": (0, 3, 4), "past 32": (35, 33), "long stack": (1031, 2, 2)}),
    costly={**SHAPES.costly, "long stack": 0},
    minor=SHAPES.minor | {"past 32", "empty leading axis"},
    degenerate=SHAPES.degenerate | {"empty stack"},
)


def _offsets(shape: Shape) -> Classes:
    rows, columns = shape[-2:]
    within = {"above": 1, "below": -1, "zero": 0, "top corner": columns - 1, "bottom corner": 1 - rows}
    return within | {
        "just above": columns,
        "just below": -rows,
        "far above": columns + 5,
        "far below": -rows - 5,
    }


OFFSETS = replace(
    keyword(_offsets, lambda shape: st.integers(-shape[-2] - 1, shape[-1] + 1)),
    minor=frozenset(["zero", "top corner", "bottom corner", "just below", "far above", "far below"]),
    degenerate=frozenset(["just above", "just below", "far above", "far below"]),
)
