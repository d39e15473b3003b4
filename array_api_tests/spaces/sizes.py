"""The domain of shapes: short axes in any number, some of them long, and the way down to smaller ones."""

import math
from collections.abc import Iterator, Sequence
from functools import cache

from hypothesis import strategies as st

from ..inputs.arrays import Shape

# Repeats are weights, and the first of each is what Hypothesis shrinks to.
_RANKS = (1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 3, 3, 3, 3, 3, 3, 4, 4, 4, 4, 5, 5, 6, 7, 0)
_SHORT = st.sampled_from([1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6, 7, 8, 9])
_LONG_AXES = st.sampled_from([0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 3])
_BITS = (*[3, 4, 5, 6] * 6, *[7, 8] * 4, *[9, 10] * 2, 11, 12, 13, 14, 15, 16, 17)
_EMPTY = st.sampled_from([False] * 15 + [True])
_ROOM = 2**12  # any axes may be long together up to this size
_DIGITS = 20  # binary ones, to which a threshold is found
LARGEST = 2**18


@cache
def long_sides(most: int) -> st.SearchStrategy[int]:
    """From 7 on. Half are within one of a power of two, where blocks, vectors and narrow integers end."""
    binades = [bits for bits in _BITS if 2**bits < most]
    near = st.sampled_from([2**bits + step for bits in binades for step in (0, -1, 1)])
    anywhere = st.tuples(st.sampled_from(binades), st.integers(0, 2**16 - 1))
    return near | anywhere.map(lambda drawn: min((2**16 + drawn[1] << drawn[0]) >> 16, most))


@cache
def shapes(
    most: int = LARGEST, ranks: Sequence[int] = _RANKS, empty: bool = True
) -> st.SearchStrategy[Shape]:
    """Of at most so many elements, and one of these ranks."""
    any_rank, long = st.sampled_from(ranks), long_sides(most)

    @st.composite
    def shape(draw: st.DrawFn) -> Shape:
        sides = [draw(_SHORT) for _ in range(draw(any_rank))]
        if not sides:
            return ()
        axes = st.integers(0, len(sides) - 1)
        kept = 0
        for _ in range(draw(_LONG_AXES)):
            sides[kept := draw(axes)] = draw(long)
        while math.prod(sides) > min(most, max(_ROOM, 2 * sides[kept])):
            longest = max((axis for axis in range(len(sides)) if axis != kept), key=sides.__getitem__)
            sides[longest] = math.isqrt(sides[longest])
        if empty and draw(_EMPTY):
            sides[draw(axes)] = 0
        return tuple(sides)

    return shape()


def below(number: int, least: int = 1) -> Iterator[int]:
    """Smaller numbers. Taking the first that will do, over and over, bisects."""
    yield from range(least, min(number, least + 2))
    powers = [2**bits for bits in below((number - 1).bit_length())] if number > 4 else []
    gaps = [number >> shift for shift in range(2, min(number.bit_length(), _DIGITS))]
    yield from (each for each in (*powers, *(number - gap for gap in gaps), number - 1) if each >= least + 2)


def shorter_sides(shape: Shape) -> Iterator[Shape]:
    """No axis becomes empty, since libraries fail on those for reasons of their own."""
    for most in (1, 2):
        if max(shape, default=0) > most:
            yield tuple(min(side, most) for side in shape)
    for axis in sorted(range(len(shape)), key=lambda axis: -shape[axis]):
        yield from ((*shape[:axis], side, *shape[axis + 1 :]) for side in below(shape[axis]))


def smaller_shapes(shape: Shape) -> Iterator[Shape]:
    if len(shape) > 1:
        size = math.prod(shape)
        yield from ((side,) for side in sorted({min(size, 1), min(size, 2), size}))
        yield from dict.fromkeys(
            shape[:axis] + shape[axis + 1 :] for axis in range(len(shape)) if shape[axis]
        )
    yield from shorter_sides(shape)
