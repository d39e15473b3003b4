"""An input array as a host value."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .layouts import LAYOUTS

Data = NDArray[Any]
Shape = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Array:
    """An array that the library is given. The library only ever sees a copy of `data`."""

    data: Data
    layout: str = "plain"
    device: Any = None  # a Device; None is wherever the case runs
    cast: str | None = None  # a dtype whose values are not judged, so that `data` can have another

    @property
    def dtype(self) -> str:
        return self.cast or _NAMES.get(self.data.dtype) or dtype_name(self.data)

    @cached_property
    def key(self) -> tuple[Any, Shape, bytes, str, str | None]:
        """The same for arrays that a library cannot tell apart, if they are on one device."""
        return self.data.dtype, self.data.shape, self.data.tobytes(), self.layout, self.cast

    @property
    def shape(self) -> Shape:
        return self.data.shape

    def viewed(self, layout: str) -> "Array":
        """This array in a layout, if that fits. A broadcast layout changes the data: it repeats its start.

        Any other name than those of `LAYOUTS` is one of an adapter's representations.
        """
        how = LAYOUTS.get(layout)
        if layout == self.layout or (how and not (how.fits(self.shape) and kind_of(self.data) in how.kinds)):
            return self
        data = self.data
        if how and how.repeated:
            data = np.empty(self.shape, data.dtype)
            data[...] = how.repeated(self.data)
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


_NAMES: dict[Any, str] = {}


def dtype_name(data: Data) -> str:
    # NumPy computes `name` anew each time, and slowly.
    return _NAMES.get(data.dtype) or _NAMES.setdefault(data.dtype, data.dtype.name)


def kind_of(data: Data) -> str:
    """NumPy takes bfloat16 for a record."""
    kind = data.dtype.kind
    return "f" if kind == "V" and dtype_name(data) == "bfloat16" else kind
