"""The compilers of libraries."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Compiler:
    name: str


JAX, TORCH, MLX = Compiler("jax.jit"), Compiler("torch.compile"), Compiler("mlx.core.compile")
