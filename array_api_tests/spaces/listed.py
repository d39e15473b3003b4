"""The very elements that a pattern gave a failing case, and the ways to fewer and more ordinary ones."""

import math
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from ..errors import Inapplicable
from ..inputs import dtypes as dt
from ..inputs.arrays import Data, dtype_name
from ..inputs.lanes import Fill
from .sizes import below
from .values import Size

Part = Literal["start", "end", "both ends"]
PARTS: tuple[Part, ...] = ("start", "end", "both ends")
_ORDINARY = (0, 1, -1, 0.5, 1j, 2)


class Recorder:
    """A fill that notes what another gives."""

    def __init__(self, fill: Fill) -> None:
        self._fill, self.lanes = fill, dict[int, Data]()

    def __call__(self, dtype: str, size: Size, seed: int) -> Data:
        lanes = self._fill(dtype, size, seed)
        if lanes.size:
            self.lanes[seed] = lanes.copy()
        return lanes


def _places(had: int, wanted: int, kept: Part) -> Data:
    first = {"start": wanted, "end": 0, "both ends": wanted // 2}[kept] if wanted < had else wanted
    return np.array(np.hstack([np.arange(first), np.arange(had - wanted + first, had)]) % had, int)


def _cast(values: Data, dtype: str) -> Data | None:
    """None unless the dtype holds them, up to rounding. Any other value may be outside the domain."""
    if dtype_name(values) == dtype:
        return values
    wide = values.astype("complex128")
    cast = (values if dt.is_complex(dtype) else values.real).astype(dtype)
    error = abs(cast.astype("complex128") - wide)
    allowed = abs(wide) * (dt.eps(dtype) if dt.is_floating(dtype) else 0)
    is_held = (error <= allowed) & (error < math.inf) | (cast == values) | (cast != cast)
    return cast if is_held.all() else None


@dataclass(frozen=True, eq=False)
class Listed:
    """A fill with these lanes for each array that it serves. A smaller array gets the part that is `kept`."""

    lanes: Mapping[int, Data]  # by the array's seed, which changes with its rank
    # False for a pattern with no domain: its check may count on the zeros and non-finite elements.
    is_free: bool
    kept: Part = "start"

    def __call__(self, dtype: str, size: Size, seed: int) -> Data:
        lanes = self.lanes[min(self.lanes, key=lambda own: abs(own - seed))]
        if lanes.shape != size:
            lanes = lanes[
                np.ix_(*(_places(*sides, self.kept) for sides in zip(lanes.shape, size, strict=True)))
            ]
        if (cast := _cast(lanes, dtype)) is None:
            raise Inapplicable(f"{dtype} does not hold the values")
        return cast.copy()

    def __repr__(self) -> str:
        return f"{self.kept} of {[zlib.crc32(lanes.tobytes()) for lanes in self.lanes.values()]}"

    @property
    def places(self) -> list[tuple[int, int]]:
        return [(seed, index) for seed, lanes in self.lanes.items() for index in range(lanes.size)]

    @property
    def size(self) -> int:
        return sum(lanes.size for lanes in self.lanes.values())

    @property
    def is_all_ones(self) -> bool:
        return all((lanes == 1).all() for lanes in self.lanes.values())

    @property
    def largest(self) -> float:
        return max(map(largest_of, self.lanes.values()))

    def plainer(self) -> Iterator["Listed"]:
        """With ones for all the elements, or for all the ordinary ones, or with their ranks, or rounded."""
        changes = (
            (np.ones_like, _ordinary_as_ones, _ranks, _rounded) if self.is_free else (_ordinary_as_ones,)
        )
        for change in changes:
            lanes = {seed: change(each) for seed, each in self.lanes.items()}
            if repr(plainer := replace(self, lanes=lanes)) != repr(self):
                yield plainer
            elif change is np.ones_like:
                return

    def plainer_at(self, place: tuple[int, int]) -> Iterator["Listed"]:
        seed, index = place
        own = self.lanes[seed]
        old = own.item(index)
        for value in _plainer(old, dtype_name(own)) if self.is_free or _is_ordinary(old) else ():
            if (cast := _cast(np.array([value]), dtype_name(own))) is not None:
                lanes = own.copy()
                lanes.flat[index] = cast[0]
                if lanes.tobytes() != own.tobytes():
                    yield replace(self, lanes={**self.lanes, seed: lanes})


def largest_of(data: Data) -> float:
    """The greatest magnitude of a part of an element."""
    wide = data.astype("complex128")
    sizes = abs(np.hstack([wide.real.reshape(-1), wide.imag.reshape(-1)]))
    return float(sizes[sizes == sizes].max(initial=0))


def _is_ordinary(values: Any) -> Any:
    return (abs(values) < math.inf) & (values != 0)


def _ordinary_as_ones(lanes: Data) -> Data:
    return np.where(_is_ordinary(lanes), np.ones_like(lanes), lanes)


def _ranks(lanes: Data) -> Data:
    """Small whole numbers in the same order, with the same ties."""
    values = lanes.reshape(-1).tolist() if lanes.size < 99 and lanes.dtype.kind in "iuf" else []
    order = sorted({value for value in values if math.isfinite(value)})
    ranks = [order.index(value) if math.isfinite(value) else value for value in values]
    return np.array(ranks, lanes.dtype).reshape(lanes.shape) if ranks else lanes


def _rounded(lanes: Data) -> Data:
    if not dt.is_floating(dtype_name(lanes)):
        return lanes
    return np.where(abs(lanes) >= 1, lanes.round(), lanes).astype(lanes.dtype)


def _plainer(value: Any, dtype: str) -> Iterator[Any]:
    """Each is nearer the start of this order than the value is, so that shrinking comes to an end."""
    for each in _ORDINARY:
        yield each
        if each == value:
            return
    if isinstance(value, complex):
        real = dt.real_of(dtype)
        yield from (complex(each, value.imag) for each in _plainer(value.real, real) if each != 1j)
        yield from (complex(value.real, each) for each in _plainer(value.imag, real) if each != 1j)
    elif value == value:
        sign, size = (1 if value > 0 else -1), abs(value)
        yield from [size] if sign < 0 else ()
        if size == math.inf:
            yield sign * dt.largest(dtype)
        elif size >= 1:
            whole = [int(size)] if size % 1 else below(int(size))
            yield from (sign * (float(each) if dt.is_floating(dtype) else each) for each in whole)
        else:
            yield from (sign * 2.0**-bits for bits in below(2 - math.frexp(size)[1]))
