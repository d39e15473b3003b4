"""Chooses a few kernels for a space, where one is compiled for each dtypes, rank and contiguity.

The checks of one operation share its kernels as far as they choose alike, so the rules are rigid:
a dtype gets one kernel, and only the first gets more.
"""

from collections.abc import Hashable, Iterator, Sequence
from functools import reduce
from operator import or_
from typing import Any, Literal

import numpy as np

from ..cases.arrangements import Form
from ..cases.dtypes import STANDARD
from .covering import Row, Search, members
from .factors import Space

# For each factor, a mask of classes. A kernel serves all the rows that stay within them.
Kernel = tuple[int, ...]
# "side": the API's values have another check. "shared": the kernels are copies, which serve many checks.
Reach = Literal["side", "main", "shared"]
_CONTIGUOUS = ("plain", "offset", "unaligned")
_COMPUTED = ("conjugated", "negated")  # making one takes a kernel
# One template serves all integers, and one both complex dtypes, so the others stand for these.
STOOD_FOR = {"int8", "int16", "uint16", "int32", "uint32", "complex128"}
_SPARE = {"uint64", "uint8"}  # each one's only kernel can be of another rank or layout
_FLAG = 4  # a keyword with at most this many classes is taken to choose no kernel
# These sequences only give an input other strides, which the plan has tried at a higher rank.
RESTRIDING = frozenset(["input from a flip", "input from a real FFT"])
_EMPTY = -1  # in place of a rank
_MANY_SHAPES = 4  # a space with fewer main ones leaves ranks and layouts to another check


class Chooser:
    def __init__(self, space: Space, main: Sequence[int], reach: Reach) -> None:
        """`main` has the main classes of each factor."""
        self._space, self._main, self._reach = space, main, reach
        self._factors = list(space.factors.values())
        self._traits = [[_trait(space, name, each) for each in space.classes[name]] for name in space.names]
        self._shape = next((n for n, traits in enumerate(self._traits) if type(traits[0]) is int), None)

    def choose(self, openings: Sequence[Row]) -> dict[Row, Kernel]:
        """The kernels, each by one of its rows, given the plainest row in every combination of dtypes."""
        first, shared = openings[0], self._reach == "shared"
        plain, formed = self._in_dtypes(openings), [first]
        spare = [row for row in plain[1:] if not shared and self._is_spare(row)]
        for row in self._other_forms(first):
            if spare and (moved := self._in_dtype_of(spare[-1], row)):
                plain.remove(spare.pop())
                row = moved[0]
            formed.append(row)
        found = {row: self._kernel(row, pinned=not shared) for row in plain}
        found |= {row: self._kernel(row) for row in formed}
        found |= {row: self._kernel(row, pinned=True) for row in self._emptied(openings) if row not in found}
        if shared:
            found[first] = tuple(
                1 << first[n] if factor.role == "dtype" else self._mask(n, *self._traits[n])
                for n, factor in enumerate(self._factors)
            )
        return found

    def _mask(self, number: int, *wanted: Hashable) -> int:
        return sum(1 << index for index, trait in enumerate(self._traits[number]) if trait in wanted)

    def _kernel(self, row: Row, pinned: bool = False) -> Kernel:
        """`pinned` holds the arguments that may be arrays or decide a rank."""
        masks = []
        for number, (factor, choice) in enumerate(zip(self._factors, row, strict=True)):
            is_flag = factor.keyword and len(self._traits[number]) <= _FLAG
            is_held = pinned and factor.role == "argument" and not is_flag
            # A broadcast operand has too few axes for some layouts, and is then plain: another kernel.
            is_held |= factor.role == "layout" and self._has_few_values(row)
            masks.append(1 << choice if is_held else self._mask(number, self._traits[number][choice]))
        return tuple(masks)

    def _has_few_values(self, row: Row) -> bool:
        """Whether an operand is 0-d, empty or broadcast."""
        values = self._space.point(row).values
        return any(
            shape.broadcasts
            if isinstance(shape, Form)
            else isinstance(shape, tuple) and (not shape or 0 in shape)
            for shape in map(values.get, self._space.having("shape"))
        )

    def _in_dtypes(self, openings: Sequence[Row]) -> list[Row]:
        space, kept = self._space, dict[Hashable, Row]()
        # The values of a cast differ for every pair of dtypes. A space with no arrays has no kernels.
        has_values = any(len(space.classes[n]) > 1 for n in space.having("values") if n != "copy")
        if self._reach == "shared" and (has_values or self._shape is None):
            return list(openings)
        for row in openings:
            dtypes = self._dtypes(row)
            if self._has_few_values(row):
                kept.setdefault("few values", row)
            elif len(dtypes) > 1:
                kept.setdefault(_kind_of_mix(dtypes), row)
            elif self._reach == "side":
                kept.setdefault("one dtype", row)
            elif self._reach == "shared" or not STOOD_FOR & {dtype.name for dtype in dtypes}:
                kept[row] = row
        return list(kept.values())

    def _is_spare(self, row: Row) -> bool:
        return len(dtypes := self._dtypes(row)) == 1 and dtypes[0].name in _SPARE

    def _in_dtype_of(self, opening: Row, row: Row) -> list[Row]:
        """The row in another's dtype, unless it has too few elements to stand for that dtype."""
        if self._has_few_values(row):
            return []
        choices = zip(self._factors, opening, row, strict=True)
        return self._plainest([1 << (a if f.role == "dtype" else b) for f, a, b in choices])

    def _dtypes(self, row: Row) -> list[np.dtype[Any]]:
        """Those that vary. A factor of dtypes may hold a name, several, or a keyword's value."""
        space, values = self._space, self._space.point(row).values
        held = (values[name] for name in space.having("dtype") if len(space.classes[name]) > 1)
        listed = (each for value in held for each in (value if isinstance(value, tuple) else (value,)))
        return [np.dtype(name) for each in listed if (name := getattr(each, "name", each)) in STANDARD]

    def _emptied(self, openings: Sequence[Row]) -> Iterator[Row]:
        """An empty element-wise call takes no kernel, and still shows a refusal or a wrong dtype."""
        values = self._space.point(openings[0]).values.values()
        if self._shape is not None and any(isinstance(each, Form) for each in values):
            for row in openings:
                domains = [1 << choice for choice in row]
                domains[self._shape] = self._mask(self._shape, _EMPTY)
                yield from self._plainest(domains)

    def _plainest(self, domains: Sequence[int]) -> list[Row]:
        return Search(domains, self._space.constraints, [], rotate=False).row([None] * len(domains))

    def _other_forms(self, first: Row) -> Iterator[Row]:
        """In the first dtype: 0-d, 1-d and empty arrays, and at the highest rank each layout and form."""
        shape, domains, groups = self._shape, list(self._main), []
        is_broad = shape is not None and self._main[shape].bit_count() >= _MANY_SHAPES
        is_broad &= self._reach != "side"
        for number, factor in enumerate(self._factors):
            if factor.role == "dtype" or (not is_broad and (factor.role == "layout" or number == shape)):
                domains[number] = 1 << first[number]
            elif factor.role in ("shape", "layout"):  # of the classes that compile alike, the first will do
                alike = (domains[number] & self._mask(number, trait) for trait in self._traits[number])
                domains[number] = reduce(or_, (mask & -mask for mask in alike))
                if factor.role == "shape" and number != shape:  # of the other forms, only the last
                    domains[number] = 1 << first[number] | 1 << members(domains[number])[-1]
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


def _kind_of_mix(dtypes: Sequence[np.dtype[Any]]) -> Hashable:
    """Mixed dtypes are cast on the way into the same loops, so one mix of each kind is kept."""
    kinds = frozenset(dtype.kind for dtype in dtypes)
    return "complex" if "c" in kinds else kinds if len(kinds) > 1 else "one kind"
