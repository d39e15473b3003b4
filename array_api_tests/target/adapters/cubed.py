"""Cubed, whose arrays are plans that are run through storage when they are read."""

from typing import Any

from .base import Adapter


def adapt(xp: Any) -> Adapter:
    return Adapter("cubed", has_buffers=False, has_views=False, cost="very slow")
