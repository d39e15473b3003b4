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

    fits: Callable[[Data], bool]
    base: Callable[[Data], Data]
    view: str

    def source(self, base: str, shape: Shape, conjugate: str) -> str:
        """The view as source, given that of the base and the library's way to conjugate."""
        reverse = tuple(range(len(shape)))[::-1]
        return self.view.format(base=base, shape=shape, reverse=reverse, conjugate=conjugate.format(base))


def _interleave(data: Data) -> Data:
    base = np.ones((*data.shape[:-1], 2 * data.shape[-1]), data.dtype)
    base[..., 1::2] = data
    return base


def _as_negated_imaginary(data: Data) -> Data:
    base = np.zeros(data.shape, f"c{2 * data.itemsize}")
    base.imag = -data
    return base


LAYOUTS = {
    "plain": Layout(lambda data: True, lambda data: data, "{base}"),
    "strided": Layout(lambda data: data.ndim > 0 < data.size, _interleave, "{base}[..., 1::2]"),
    "reversed": Layout(lambda data: data.ndim > 0 < data.size, lambda d: d[::-1], "{base}[::-1, ...]"),
    "transposed": Layout(lambda data: data.ndim > 1, lambda d: d.T, "xp.permute_dims({base}, {reverse})"),
    "broadcast": Layout(
        lambda data: data.ndim > 0 < data.size, lambda data: data[:1], "xp.broadcast_to({base}, {shape})"
    ),
    # Some libraries only set a flag for these two.
    "conjugated": Layout(lambda data: data.dtype.kind == "c", lambda data: data.conj(), "{conjugate}"),
    "negated": Layout(lambda data: data.dtype.kind == "f", _as_negated_imaginary, "xp.imag({conjugate})"),
}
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
        """This array in a layout, if that fits. "broadcast" changes the data: it repeats the first row."""
        if layout == self.layout or not LAYOUTS[layout].fits(self.data):
            return self
        data = self.data[:1].repeat(len(self.data), axis=0) if layout == "broadcast" else self.data
        return replace(self, data=data, layout=layout)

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


_NAMES: dict[Any, str] = {}


def dtype_name(data: Data) -> str:
    # NumPy computes `name` anew each time, and slowly.
    return _NAMES.get(data.dtype) or _NAMES.setdefault(data.dtype, data.dtype.name)
