"""Any layout that indexing, a permutation of axes and broadcasting can give an array."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

Shape = tuple[int, ...]
_LARGEST_BASE = 2**20


def embedded(data: Any, shape: Any, key: Any) -> Any:
    base = np.ones(shape, data.dtype)
    base[key] = data
    return base


class Slicing(NamedTuple):
    """How one axis is taken from a longer one. `axis` wraps around, so that it suits any rank."""

    axis: int
    step: int = 1  # 0 repeats one element
    before: int = 0
    after: int = 0

    def taken(self, side: int) -> tuple[int, str]:
        """The length of the base's axis, and the slice of it, within the bounds that the standard defines."""
        step = self.step or 1
        last = self.before + (side - 1) * abs(step) * bool(self.step)
        start, stop = (self.before or "", last + 1 if self.after else "")
        if step < 0:
            start, stop = (last if self.after else "", self.before - 1 if self.before else "")
        return last + 1 + self.after, f"{start}:{stop}" + ("" if step == 1 else f":{step}")


@dataclass(frozen=True)
class View:
    """It does what a named `Layout` does, for an array of any shape that has elements."""

    slicings: tuple[Slicing, ...] = ()
    order: int = 0  # the number of a permutation of the axes in memory: 0 is row-major, and -1 column-major
    is_column: bool = False  # the base has one more axis, so that even a 0-d array is a view
    unit_step: int = 1  # on each axis of one, whose stride may be anything. 0 makes it a new axis
    kinds = "biufc"
    rank = 0

    def __str__(self) -> str:
        return "a view"

    def _of_axes(self, rank: int) -> list[Slicing]:
        given = {each.axis % rank: each for each in self.slicings if rank}
        return [given.get(axis, Slicing(axis)) for axis in range(rank)]

    def _memory_order(self, rank: int) -> Shape:
        left, number, order = list(range(rank)), self.order % math.factorial(rank), []
        while left:
            place, number = divmod(number, math.factorial(len(left) - 1))
            order.append(left.pop(place))
        return tuple(order)

    @property
    def repeated(self) -> Callable[[Any], Any] | None:
        return None if all(each.step for each in self.slicings) else self._first_of_repeats

    def _first_of_repeats(self, data: Any) -> Any:
        return data[(*(slice(None if each.step else 1) for each in self._of_axes(data.ndim)), ...)]

    def fits(self, shape: Shape) -> bool:
        return 0 not in shape and _templates(self, shape) is not None

    def source(self, made: str, shape: Shape, conjugate: str) -> str:
        templates = _templates(self, shape)
        assert templates
        return templates[1].format(made.replace("{data}", templates[0]))

    def plainer(self) -> Iterator["View"]:
        yield from (replace(self, order=order) for order in (0, -1) if self.order not in (0, order))
        yield from [replace(self, is_column=False)] if self.is_column else ()
        yield from [replace(self, unit_step=1)] if self.unit_step != 1 else ()
        for place, own in enumerate(self.slicings):
            others = self.slicings[:place] + self.slicings[place + 1 :]
            yield replace(self, slicings=others)
            steps = [step for step in (1, -1, 2) if own.step not in (0, 1) and step < abs(own.step) > -step]
            for each in (
                own._replace(before=0),
                own._replace(after=0),
                *(own._replace(step=s) for s in steps),
            ):
                if each != own:
                    yield replace(self, slicings=(*self.slicings[:place], each, *self.slicings[place + 1 :]))


@lru_cache(maxsize=64)
def _templates(view: View, shape: Shape) -> tuple[str, str] | None:
    """The base on the host, from {data}, and the view of the library's base {}. None if it is too large."""
    slicings, order = view._of_axes(len(shape)), view._memory_order(len(shape))
    units = [axis for axis, side in enumerate(shape) if side == 1 and view.unit_step != 1]
    taken = [
        (1, f"::{view.unit_step}" if view.unit_step else "0, None")
        if axis in units
        else slicings[axis].taken(shape[axis])
        for axis in order
    ]
    taken += [(3, "1" if shape else "1, ...")] if view.is_column else []
    sides, key = tuple(side for side, _ in taken), ", ".join(part for _, part in taken)
    if math.prod(sides) > _LARGEST_BASE:
        return None
    base, made = "{data}", "{}"
    is_repeated, is_permuted = not all(each.step for each in slicings), order != tuple(sorted(order))
    if is_repeated:
        base += f"[{', '.join(':' if each.step else ':1' for each in slicings)}]"
    if is_permuted:
        base += f".transpose{order}"
    if any(part != ":" for _, part in taken):
        base, made = f"embedded({base}, {sides}, np.s_[{key}])", f"{made}[{key}]"
    elif base != "{data}":
        base += ".copy()"
    if is_permuted:
        made = f"xp.permute_dims({made}, {tuple(map(order.index, range(len(shape))))})"
    return base, f"xp.broadcast_to({made}, {shape})" if is_repeated else made
