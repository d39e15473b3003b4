"""Input arrays that a case left unaltered, kept for the next case that needs the same one.

That saves making them, and shows a library that remembers something wrong about an array.
"""

from collections import OrderedDict, deque
from collections.abc import Hashable
from typing import NamedTuple

from ..programs.program import Program
from .transfer import MadeInput

MOST_ELEMENTS = 2100
_MOST_ARRAYS, _MOST_USERS = 3000, 6


class CachedInput(NamedTuple):
    key: Hashable
    made: MadeInput
    users: deque[Program]  # the last that were given it, in case a later one fails because of them


class InputCache:
    def __init__(self) -> None:
        # A plain dict is slow to find its oldest key once many have been removed.
        self._inputs: OrderedDict[Hashable, CachedInput] = OrderedDict()

    def take(self, key: Hashable) -> CachedInput | None:
        """It is out of the cache until it is seen to be unaltered."""
        return self._inputs.pop(key, None)

    def keep(self, cached: CachedInput, user: Program | None) -> None:
        if len(self._inputs) >= _MOST_ARRAYS:
            self._inputs.popitem(last=False)
        self._inputs[cached.key] = cached
        users = cached.users
        if user is not None and not (users and users[-1].source == user.source):
            users.append(user)


def new_entry(key: Hashable, made: MadeInput) -> CachedInput:
    return CachedInput(key, made, deque(maxlen=_MOST_USERS))
