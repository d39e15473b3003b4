"""Input arrays that a case left unaltered, kept for the next case that needs the same one.

That saves making them, and shows a library that remembers something wrong about an array.
"""

from collections import OrderedDict
from collections.abc import Hashable, Iterable

from ..programs.program import Program
from .transfer import MadeInput

MOST_ELEMENTS = 2100
_MOST_ARRAYS, _MOST_USERS = 1000, 6


class CachedInput:
    __slots__ = ("key", "made", "users")

    def __init__(self, key: Hashable, made: MadeInput) -> None:
        self.key, self.made = key, made
        self.users: list[Program] = []  # the last that were given it, in case one makes a later call fail


class InputCache(OrderedDict[Hashable, CachedInput]):
    """An input is popped for a case, and only comes back once it is seen to be unaltered."""

    def keep(self, inputs: Iterable[CachedInput], user: Program | None) -> None:
        for cached in inputs:
            self[cached.key], users = cached, cached.users
            if user is not None and not (users and users[-1].source == user.source):
                users.append(user)
                del users[:-_MOST_USERS]
            if len(self) > _MOST_ARRAYS:
                self.popitem(last=False)
