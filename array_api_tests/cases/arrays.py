"""An input array as a host value, and the memory layouts that it can be given."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

Data = NDArray[Any]
Shape = tuple[int, ...]


@dataclass(frozen=True)
class Layout:
    """A view that the library takes of a base array, chosen so that the view shows the wanted values."""

    fits: Callable[[Shape], bool]
    base: Callable[[Data], Data]
    view: str
    kinds: str = "biufc"  # NumPy's letters for the kinds of dtype that can have it
    repeats: bool = False  # it shows its base many times, so it cannot hold just any values
    host: str = "{data}"  # how the base is handed over

    def source(self, base: str, shape: Shape, conjugate: str) -> str:
        """The view as source, given that of the base and the library's way to conjugate."""
        base, rank = base.replace("{data}", self.host), len(shape)
        return self.view.format(
            base=base,
            shape=shape,
            reverse=tuple(range(rank))[::-1],
            backward=", ".join(["::-1"] * rank),
            conjugate=conjugate.format(base),
        )


def _inside(data: Data, axis: int, side: int, part: slice) -> Data:
    """A base of another length along the first or last axis, in which `part` is the data."""
    shape = list(data.shape)
    shape[axis] = side
    base = np.ones(shape, data.dtype)
    base[(..., part) if axis else part] = data
    return base


def _as_negated_imaginary(data: Data) -> Data:
    base = np.zeros(data.shape, f"c{2 * data.itemsize}")
    base.imag = -data
    return base


def _has_axes(count: int) -> Callable[[Shape], bool]:
    return lambda shape: len(shape) >= count and 0 not in shape


_BROADCAST = "xp.broadcast_to({base}, {shape})"
LAYOUTS = {
    "plain": Layout(lambda shape: True, lambda data: data, "{base}"),
    "strided": Layout(
        _has_axes(1), lambda d: _inside(d, -1, 2 * d.shape[-1], slice(1, None, 2)), "{base}[..., 1::2]"
    ),
    "transposed": Layout(lambda shape: len(shape) > 1, lambda d: d.T, "xp.permute_dims({base}, {reverse})"),
    "reversed": Layout(_has_axes(1), lambda d: d[::-1], "{base}[::-1, ...]"),
    "all reversed": Layout(_has_axes(2), lambda d: d[(slice(None, None, -1),) * d.ndim], "{base}[{backward}]"),
    "offset": Layout(_has_axes(1), lambda d: _inside(d, 0, len(d) + 1, slice(1, None)), "{base}[1:, ...]"),
    "block": Layout(_has_axes(2), lambda d: _inside(d, -1, d.shape[-1] + 3, slice(1, -2)), "{base}[..., 1:-2]"),
    "broadcast": Layout(_has_axes(1), lambda d: d[:1], _BROADCAST, repeats=True),
    "all broadcast": Layout(_has_axes(2), lambda d: d[(0,) * d.ndim], _BROADCAST, repeats=True),
    # Each element is still aligned for its own type, as C requires, but no vector load is.
    "unaligned": Layout(_has_axes(1), lambda d: d, "{base}", host="unaligned({data})"),
    # Some libraries only set a flag for these two.
    "conjugated": Layout(_has_axes(0), lambda data: data.conj(), "{conjugate}", "c"),
    "negated": Layout(_has_axes(0), _as_negated_imaginary, "xp.imag({conjugate})", "f"),
}
WRITABLE = [name for name, layout in LAYOUTS.items() if not layout.repeats]
VIEWS = ("strided", "reversed", "transposed", "broadcast")


@dataclass(frozen=True, eq=False)
class Array:
    """An array that the library is given. The library only ever sees a copy of `data`."""

    data: Data
    layout: str = "plain"
    device: Any = None  # a Place; None is wherever the case runs
    cast: str | None = None  # a dtype that NumPy cannot hold

    @property
    def dtype(self) -> str:
        return self.cast or dtype_name(self.data)

    @property
    def shape(self) -> Shape:
        return self.data.shape

    def viewed(self, layout: str) -> "Array":
        """This array in a layout, if that fits. A broadcast layout changes the data: it repeats its start.

        Any other name than those of `LAYOUTS` is one of an adapter's representations.
        """
        how = LAYOUTS.get(layout)
        if layout == self.layout or (how and not (how.fits(self.shape) and self.data.dtype.kind in how.kinds)):
            return self
        data = self.data
        if how and how.repeats:
            data = np.empty(self.shape, data.dtype)
            data[...] = how.base(self.data)
        return Array(data, layout, self.device, self.cast)

    def holding(self, data: Data) -> "Array":
        """An array like this with other data. Read `.data` again afterwards: the layout may change it."""
        return Array(np.asarray(data), "plain", self.device).viewed(self.layout)

    def on(self, device: Any) -> "Array":
        return replace(self, device=device)


@dataclass(frozen=True, eq=False)
class HostArray:
    """A NumPy array that is passed as it is, starting `offset` bytes after a 64-byte boundary."""

    data: Data
    offset: int = 0


def placed(data: Any, offset: int) -> Any:
    """A copy of `data` that starts `offset` bytes after a 64-byte boundary."""
    memory = np.zeros(data.nbytes + 128, "uint8")
    start = -memory.ctypes.data % 64 + offset
    copy = memory[start : start + data.nbytes].view(data.dtype).reshape(data.shape)
    copy[...] = data
    return copy


def unaligned(data: Any) -> Any:
    return placed(data, data.itemsize)


_NAMES: dict[Any, str] = {}


def dtype_name(data: Data) -> str:
    # NumPy computes `name` anew each time, and slowly.
    return _NAMES.get(data.dtype) or _NAMES.setdefault(data.dtype, data.dtype.name)
