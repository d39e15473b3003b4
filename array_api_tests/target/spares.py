"""Input arrays that a case left unaltered, kept for the next case that needs the same one.

Most inputs recur, and making one often costs more than the call that is tested.
"""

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
        self._arrays: dict[Hashable, Placed] = {}
        self._users: dict[Hashable, tuple[Placed, dict[str, Program]]] = {}

    def take(self, array: Array, place: Hashable) -> Placed | None:
        return self._arrays.pop((identity(array), place), None) if _is_small(array) else None

    def keep(self, array: Array, place: Hashable, made: Placed) -> None:
        if _is_small(array) and not array.cast:
            _put(self._arrays, (identity(array), place), made, _MOST_ARRAYS)

    def note(self, array: Array, place: Hashable, made: Placed, program: Program) -> None:
        """Remember a call that was given a spare, in case a later one fails because of it."""
        if all(each.data.size <= _MOST_ELEMENTS for each in program.inputs.values()):
            key = identity(array), place
            earlier, users = self._users.pop(key, (None, {}))
            users = users if earlier is made else {}
            _put(users, program.source, program, _MOST_USERS)
            _put(self._users, key, (made, users), _MOST_ARRAYS)

    def users(self, array: Array, place: Hashable, made: Placed) -> list[Program]:
        earlier, users = self._users.get((identity(array), place), (None, {}))
        return list(users.values()) if earlier is made else []


def identity(array: Array) -> Hashable:
    return array.data.dtype, array.cast, array.data.shape, array.layout, array.data.tobytes()


def _is_small(array: Array) -> bool:
    return array.data.size <= _MOST_ELEMENTS


def _put(table: dict[K, V], key: K, value: V, most: int) -> None:
    if len(table) >= most:
        del table[next(iter(table))]
    table[key] = value
