"""Input arrays that a case left unaltered, kept for the next case that needs the same one.

Most inputs recur, and making one often costs more than the call that is tested.
"""

from collections import OrderedDict
from collections.abc import Hashable
from typing import TypeVar

from ..cases.arrays import Array
from ..cases.calls import Program
from .transfer import Placed

K = TypeVar("K")
V = TypeVar("V")
_MOST_ARRAYS, _MOST_ELEMENTS, _MOST_USERS = 3000, 2100, 6


class Spares:
    def __init__(self) -> None:
        # A plain dict is slow to find its oldest key once many have been removed.
        self._arrays: OrderedDict[Hashable, Placed] = OrderedDict()
        self._users: OrderedDict[Hashable, tuple[Placed, OrderedDict[str, Program]]] = OrderedDict()

    def take(self, array: Array, place: Hashable) -> Placed | None:
        return self._arrays.pop((identity(array), place), None) if _is_small(array) else None

    def keep(self, array: Array, place: Hashable, made: Placed, program: Program) -> None:
        """The call that was given it is remembered too, in case a later one fails because of that."""
        if not _is_small(array):
            return
        key = identity(array), place
        if not array.cast:
            _put(self._arrays, key, made, _MOST_ARRAYS)
        if all(each.data.size <= _MOST_ELEMENTS for each in program.inputs.values()):
            earlier = self._users.pop(key, None)
            users = earlier[1] if earlier and earlier[0] is made else OrderedDict()
            _put(users, program.source, program, _MOST_USERS)
            _put(self._users, key, (made, users), _MOST_ARRAYS)

    def users(self, array: Array, place: Hashable, made: Placed) -> list[Program]:
        earlier = self._users.get((identity(array), place))
        return list(earlier[1].values()) if earlier and earlier[0] is made else []


def identity(array: Array) -> Hashable:
    return array.data.dtype, array.cast, array.data.shape, array.layout, array.data.tobytes()


def _is_small(array: Array) -> bool:
    return array.data.size <= _MOST_ELEMENTS


def _put(table: OrderedDict[K, V], key: K, value: V, most: int) -> None:
    if len(table) >= most:
        table.popitem(last=False)
    table[key] = value
