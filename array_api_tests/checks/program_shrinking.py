"""The smaller forms of a program. Each may cost a compilation, so they are few and bold."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..inputs.arrays import Data
from ..inputs.data import cycled
from ..spaces.values import Pattern, Size
from .program_writer import Recipe


def _counting(dtype: str, size: Size, seed: int) -> Data:
    return cycled(np.array([1, 0, 0] if dtype == "bool" else [1, 2, 3, 4, 5, 6, 7][seed:], dtype), size)


PLAIN_VALUES = Pattern(_counting)


def _on_axes(recipe: Recipe, kept: list[int], longest: int) -> Recipe:
    """Only these axes, none of them longer than that. Steps keep the axes that they work on."""
    steps = [step._replace(axis=sum(a < (step.axis or 0) for a in kept)) for step in recipe.steps]
    return replace(recipe, shape=tuple(min(recipe.shape[a], longest) for a in kept), steps=tuple(steps))


def _smaller_shapes(recipe: Recipe) -> Iterator[Recipe]:
    shape, every = recipe.shape, list(range(len(recipe.shape)))
    longest = max(shape, default=0)
    worked = [a for a in every if a in {step.axis for step in recipe.steps}]
    yield _on_axes(recipe, worked, 3)
    yield _on_axes(recipe, every, 3)
    yield _on_axes(recipe, worked, longest)
    yield _on_axes(recipe, [a for a in every if shape[a] > 1], longest)
    # A fault in vector code needs a side that is past the vector's width.
    for side in (17, math.isqrt(longest) + 1, (longest + 1) // 2, 2):
        yield _on_axes(recipe, every, side)


def smaller_recipes(recipe: Recipe) -> Iterator[Recipe]:
    shapes = {each.shape: each for each in _smaller_shapes(recipe) if each.shape != recipe.shape}
    steps = list(recipe.steps)
    is_plain = recipe.values is PLAIN_VALUES
    if shapes and not is_plain:
        yield replace(next(iter(shapes.values())), values=PLAIN_VALUES)
    for place in reversed(range(len(steps))) if len(steps) > 1 else ():
        yield replace(recipe, steps=(*steps[:place], *steps[place + 1 :]))
    if not is_plain:
        yield replace(recipe, values=PLAIN_VALUES)
    yield from shapes.values()
