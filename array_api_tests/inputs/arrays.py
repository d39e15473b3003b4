"""An input array as a host value."""

from dataclasses import dataclass
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from .layouts import AnyLayout, view_of

Data = NDArray[Any]
Shape = tuple[int, ...]


class Array:
    """An array that the library is given. The library only ever sees a copy of `data`.

    `device` is a `Device`, or None for wherever the case runs. `cast` is a dtype whose values are not judged,
    so that `data` can have another.
    """

    __slots__ = ("cast", "data", "device", "dtype", "layout", "shape")

    def __init__(
        self, data: Data, layout: AnyLayout = "plain", device: Any = None, cast: str | None = None
    ) -> None:
        self.data: Final = data
        self.layout: Final = layout
        self.device: Final = device
        self.cast: Final = cast
        self.dtype: Final[str] = cast or _NAMES.get(data.dtype) or dtype_name(data)
        self.shape: Final[Shape] = data.shape

    @property
    def key(self) -> tuple[Any, ...]:
        """The same for arrays that a library cannot tell apart, if they are on one device."""
        return self.dtype, self.shape, self.layout, self.data.tobytes()

    def viewed(self, layout: AnyLayout) -> "Array":
        """This array in a layout, if that fits. A broadcast layout changes the data: it repeats its start."""
        if layout == self.layout:
            return self
        how = view_of(layout)
        if not (how.fits(self.shape) and kind_of(self.data) in how.kinds):
            return self
        data = self.data
        if how.repeated:
            data = np.empty(self.shape, data.dtype)
            data[...] = how.repeated(self.data)
        return Array(data, layout, self.device, self.cast)

    def holding(self, data: Data) -> "Array":
        """An array like this with other data. Read `.data` again afterwards: the layout may change it."""
        return Array(np.asarray(data), "plain", self.device).viewed(self.layout)

    def on(self, device: Any) -> "Array":
        return Array(self.data, self.layout, device, self.cast)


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
