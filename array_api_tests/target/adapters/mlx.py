"""MLX."""

from typing import Any

from . import compilers
from .base import Adapter


def adapt(xp: Any) -> Adapter:
    return Adapter("mlx", compiler=compilers.mlx_compiler)
