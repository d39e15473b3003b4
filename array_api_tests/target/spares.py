"""Input arrays that a case left unaltered, kept for the next case that needs the same one.

Most inputs recur, and making one often costs more than the call that is tested.
"""

from collections.abc import Hashable

from ..cases.arrays import Array
from .transfer import Placed

_MOST_ARRAYS, _MOST_ELEMENTS = 3000, 2100


class Spares:
    def __init__(self) -> None:
        self._arrays: dict[Hashable, Placed] = {}

    def take(self, array: Array, place: Hashable) -> Placed | None:
        return self._arrays.pop(_key(array, place), None) if array.data.size <= _MOST_ELEMENTS else None

    def keep(self, array: Array, place: Hashable, made: Placed) -> None:
        if array.data.size <= _MOST_ELEMENTS and not array.cast:
            if len(self._arrays) >= _MOST_ARRAYS:
                del self._arrays[next(iter(self._arrays))]
            self._arrays[_key(array, place)] = made


def _key(array: Array, place: Hashable) -> Hashable:
    return array.data.dtype, array.cast, array.data.shape, array.layout, place, array.data.tobytes()
