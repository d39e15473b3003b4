"""The memory layouts that an input can be given. Reproducers carry the functions here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from .views import View, embedded


@dataclass(frozen=True)
class Layout:
    """A view that the library takes of a base array, chosen so that the view shows the wanted values."""

    rank: int  # the least that it needs
    base: str  # the base as a NumPy array, from the wanted values
    view: str
    kinds: str = "biufc"  # NumPy's letters for the kinds of dtype that can have it
    repeated: Callable[[Any], Any] | None = None  # the part of the values that it shows over and over

    def fits(self, shape: tuple[int, ...]) -> bool:
        return not self.rank or (len(shape) >= self.rank and 0 not in shape)

    def source(self, made: str, shape: tuple[int, ...], conjugate: str) -> str:
        """The view as source, given how an array is made from {data} and the library's way to conjugate."""
        rank = len(shape)
        blanks = {"reverse": tuple(range(rank))[::-1], "backward": ", ".join(["::-1"] * rank), "shape": shape}
        base = made.replace("{data}", self.base.format(data="{data}", **blanks))
        return self.view.format(base=base, conjugate=conjugate.format(base), **blanks)


def placed(data: Any, offset: int) -> Any:
    """A copy of `data` that starts `offset` bytes after a 64-byte boundary."""
    memory = np.zeros(data.nbytes + 128, "uint8")
    start = -memory.ctypes.data % 64 + offset
    copy = memory[start : start + data.nbytes].view(data.dtype).reshape(data.shape)
    copy[...] = data
    return copy


def unaligned(data: Any) -> Any:
    """Each element is still aligned for its own type, as C requires, but no vector load is."""
    return placed(data, data.itemsize)


def padded(data: Any, axis: int, start: int, step: int = 1, after: int = 0) -> Any:
    """Ones, with `data` at every `step`-th place from `start` on along the first or the last axis."""
    shape = list(data.shape)
    stop = start + step * (shape[axis] - 1) + 1
    shape[axis] = stop + after
    base = np.ones(shape, data.dtype)
    base[(..., slice(start, stop, step)) if axis else slice(start, stop, step)] = data
    return base


def as_column(data: Any) -> Any:
    """Ones, with `data` in the second of nine columns: a stride of double precision passes a cache line."""
    base = np.ones((*data.shape, 9), data.dtype)
    base[..., 1] = data
    return base


def negated_imaginary(data: Any) -> Any:
    base = np.zeros(data.shape, f"c{2 * data.itemsize}")
    base.imag = -data
    return base


BASE_MAKERS: tuple[Callable[..., Any], ...] = (unaligned, padded, as_column, negated_imaginary, embedded)
_BROADCAST = "xp.broadcast_to({base}, {shape})"
LAYOUTS = {
    "plain": Layout(0, "{data}", "{base}"),
    "strided": Layout(1, "padded({data}, -1, 1, step=2)", "{base}[..., 1::2]"),
    "transposed": Layout(2, "{data}.T.copy()", "xp.permute_dims({base}, {reverse})"),
    "reversed": Layout(1, "{data}[::-1].copy()", "{base}[::-1, ...]"),
    "all reversed": Layout(2, "{data}[{backward}].copy()", "{base}[{backward}]"),
    "offset": Layout(1, "padded({data}, 0, 1)", "{base}[1:, ...]"),
    "block": Layout(2, "padded({data}, -1, 1, after=2)", "{base}[..., 1:-2]"),
    "column": Layout(1, "as_column({data})", "{base}[..., 1]"),
    "broadcast": Layout(1, "{data}[:1]", _BROADCAST, repeated=lambda data: data[:1]),
    "all broadcast": Layout(2, "{data}.reshape(-1)[:1]", _BROADCAST, repeated=lambda data: data.flat[0]),
    "unaligned": Layout(1, "unaligned({data})", "{base}"),
    # Some libraries only set a flag for these two.
    "conjugated": Layout(1, "{data}.conj()", "{conjugate}", "c"),
    "negated": Layout(1, "negated_imaginary({data})", "xp.imag({conjugate})", "f"),
}
# One of those names, the name of an adapter's representation, or any other view.
AnyLayout = str | View


def view_of(layout: AnyLayout) -> Layout | View:
    """A representation has the values of a plain array, whatever its shape and dtype."""
    return layout if isinstance(layout, View) else LAYOUTS.get(layout) or LAYOUTS["plain"]


def has_room_for(
    layout: AnyLayout, shape: tuple[int, ...], usable: Mapping[str, Callable[[Any], bool]]
) -> bool:
    """`usable` has a test for each name that the library has."""
    return layout.fits(shape) if isinstance(layout, View) else usable[layout](shape)


def repeats(layout: AnyLayout) -> bool:
    """Whether elements share memory, so that such an array may refuse a write."""
    return view_of(layout).repeated is not None
