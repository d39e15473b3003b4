"""NumPy, and the namespaces that make NumPy arrays."""

from typing import Any

from ..routes import buffer_address, through_buffer
from . import autograd
from .base import Adapter


def unchanged(data: Any, device: Any) -> Any:
    return data


def adapt(xp: Any) -> Adapter:
    # Autograd has no array type of its own; its functions give it away.
    autodiff = autograd.AUTODIFF if autograd.wraps(xp) else ()
    name = "autograd" if autodiff else "numpy"
    return Adapter(name, through_buffer, unchanged, buffer_address, autodiff=autodiff)
