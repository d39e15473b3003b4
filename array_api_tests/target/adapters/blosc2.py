"""blosc2, whose arrays are compressed, and whose results are expressions that run when they are read."""

from typing import Any

from .base import Adapter


def adapt(xp: Any) -> Adapter:
    return Adapter("blosc2", cost="slow")
