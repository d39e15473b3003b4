"""dpnp, which compiles each kernel for its device on first use."""

from typing import Any

from .base import Adapter


def adapt(xp: Any) -> Adapter:
    return Adapter("dpnp", cost="compiles")
