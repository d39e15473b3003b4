"""Chooses a few kernels for a space, where one is compiled for each dtypes, rank and contiguity.

The checks of one operation share its kernels as far as they choose alike, so the rules are rigid.
"""

from collections.abc import Hashable, Iterator, Sequence
from functools import reduce
from itertools import product
from operator import or_
from typing import Any

import numpy as np

from ..cases.arrangements import Form
from ..cases.dtypes import STANDARD
from .covering import Row, Search, members
from .factors import Space

# For each factor, a mask of classes. A kernel serves all the rows that stay within them.
Kernel = tuple[int, ...]
_CONTIGUOUS = ("plain", "offset", "unaligned")
_COMPUTED = ("conjugated", "negated")  # making one takes a kernel
_LIKE_BYTES = {"int16", "uint16"}  # C widens these to int, as it does the 8-bit ones
_EMPTY = -1  # in place of a rank
_MANY_SHAPES = 4  # a space with fewer main ones leaves ranks and layouts to another check


class Chooser:
    def __init__(self, space: Space, main: Sequence[int]) -> None:
        """`main` has the main classes of each factor."""
        self._space, self._main, self._factors = space, main, list(space.factors.values())
        self._traits = [[_trait(space, name, each) for each in space.classes[name]] for name in space.names]
        self._shapes = [n for n, traits in enumerate(self._traits) if type(traits[0]) is int]

    def choose(self, openings: Sequence[Row], shared: bool) -> dict[Row, Kernel]:
        """The kernels, each by one of its rows. `shared` ones serve many checks, so more are worth having."""
        first, kept = openings[0], dict[Hashable, Row]()
        # The values of a cast differ for every pair of dtypes. A space with no arrays has no kernels.
        of_values = [name for name in self._space.having("values") if not self._space.factors[name].keyword]
        has_values = any(len(self._space.classes[name]) > 1 for name in of_values)
        every = shared and (has_values or not self._shapes)
        for row in openings:
            if shared or row == first or not _LIKE_BYTES & {dtype.name for dtype in self._dtypes(row)}:
                kept.setdefault(row if every else self._kind(row) or row, row)
        found = {row: self._kernel(row, pinned=not shared) for row in kept.values()}
        found |= {row: self._kernel(row) for row in (first, *self._other_forms(first))}
        found |= {row: self._kernel(row, pinned=True) for row in self._emptied(openings) if row not in found}
        if shared:
            roles = [factor.role for factor in self._factors]
            found[first] = tuple(
                1 << first[n] if role == "dtype" else self._mask(n, *self._traits[n])
                for n, role in enumerate(roles)
            )
        return found

    def _mask(self, number: int, *wanted: Hashable) -> int:
        return sum(1 << index for index, trait in enumerate(self._traits[number]) if trait in wanted)

    def _kernel(self, row: Row, pinned: bool = False) -> Kernel:
        """`pinned` holds the arguments that are no keywords, since they may be arrays or decide a rank."""
        return tuple(
            1 << choice
            if pinned and factor.role == "argument" and not factor.keyword
            else self._mask(number, self._traits[number][choice])
            for number, (factor, choice) in enumerate(zip(self._factors, row, strict=True))
        )

    def _kind(self, row: Row) -> Hashable:
        """None for whole arrays of one dtype, which most checks use. Of each other kind one row is kept."""
        space, values = self._space, self._space.point(row).values
        dtypes = self._dtypes(row)
        kinds = frozenset(dtype.kind for dtype in dtypes)
        if any(_has_one_value(values[name]) for name in space.having("shape")):
            return "one value", len(dtypes) == 1 and kinds <= {"i", "u"}
        if len(dtypes) < 2:
            return None
        if "c" in kinds:
            return "complex"
        if len(kinds) > 1:
            return kinds
        return "widens" if dtypes[0] < dtypes[1] else ("narrows", "f" in kinds)

    def _dtypes(self, row: Row) -> list[np.dtype[Any]]:
        """Those that vary. A factor of dtypes may hold a name, several, or a keyword's value."""
        space, values = self._space, self._space.point(row).values
        held = (values[name] for name in space.having("dtype") if len(space.classes[name]) > 1)
        listed = (each for value in held for each in (value if isinstance(value, tuple) else (value,)))
        return [np.dtype(name) for each in listed if (name := getattr(each, "name", each)) in STANDARD]

    def _emptied(self, openings: Sequence[Row]) -> Iterator[Row]:
        """An empty element-wise call takes no kernel, and still shows a refusal or a wrong dtype."""
        is_elementwise = any(
            isinstance(each, Form) for each in self._space.point(openings[0]).values.values()
        )
        for shape, row in product(self._shapes[:1], openings):
            if is_elementwise:
                domains = [1 << choice for choice in row]
                domains[shape] = self._mask(shape, _EMPTY)
                yield from self._plainest(domains)

    def _plainest(self, domains: Sequence[int]) -> list[Row]:
        return Search(domains, self._space.constraints, [], rotate=False).row([None] * len(domains))

    def _other_forms(self, first: Row) -> Iterator[Row]:
        """In the first dtype: 0-d, 1-d and empty arrays, and at the highest rank each layout and form."""
        shape = self._shapes[0] if self._shapes and not self._kind(first) else None
        is_broad = shape is not None and self._main[shape].bit_count() >= _MANY_SHAPES
        domains, groups = list(self._main), []
        for number, factor in enumerate(self._factors):
            if factor.role == "dtype" or (
                not is_broad and (factor.role == "layout" or number in self._shapes)
            ):
                domains[number] = 1 << first[number]
            elif factor.role in ("shape", "layout"):  # of the classes that compile alike, the first will do
                alike = (domains[number] & self._mask(number, trait) for trait in self._traits[number])
                domains[number] = reduce(or_, (mask & -mask for mask in alike))
                groups.append((number,))
        if shape is not None and is_broad:
            ranks = {self._traits[shape][index]: 1 << index for index in members(domains[shape])}
            for rank in (0, 1, _EMPTY):
                domains[shape] = ranks.get(rank, 0)
                yield from self._plainest(domains)
            domains[shape] = ranks[max(rank for rank in ranks if isinstance(rank, int))]
        search = Search(domains, self._space.constraints, groups, rotate=False)
        search.mark(first)
        yield from search.rows()


def _trait(space: Space, name: str, each: str) -> Hashable:
    """What the compiler sees of a class. Only a rank is an int."""
    factor = space.factors[name]
    if factor.role == "layout":
        return each if each in _COMPUTED else "plain" if each in _CONTIGUOUS else "strided"
    if factor.role == "shape" and not factor.needs and isinstance(shape := factor.fitting({})[each], tuple):
        return _EMPTY if 0 in shape else len(shape)
    return each if factor.role in ("dtype", "shape") else None


def _has_one_value(shape: Any) -> bool:
    return shape.broadcasts if isinstance(shape, Form) else isinstance(shape, tuple) and not shape
