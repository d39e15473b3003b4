"""Adapters hold what the standard gives no way to ask. One is chosen by the type of a library's arrays."""

import importlib
from importlib.metadata import entry_points
from typing import Any, cast

from .base import Adapter, CudaStreams, Representation
from .compilers import Compiler
from .foreign import foreign_adapter

ENTRY_POINTS = "array_api_conformance.adapters"

# The package that defines the array type, and our module for it.
_BUILT_IN = {
    "numpy": "numpy",
    "cupy": "cupy",
    "torch": "torch",
    "jax": "jax",
    "jaxlib": "jax",
    "dask": "dask",
    "sparse": "sparse",
    "ndonnx": "ndonnx",
    "blosc2": "blosc2",
    "cubed": "cubed",
    "dpnp": "dpnp",
    "mlx": "mlx",
}


def choose_adapter(xp: Any, sample: Any) -> Adapter:
    packages = [cls.__module__.partition(".")[0] for cls in type(sample).__mro__]
    registered = {point.name: point for point in entry_points(group=ENTRY_POINTS)}
    for package in packages:
        if package in registered:
            return foreign_adapter(f"the adapter registered for {package}", registered[package].load, xp)
        if package in _BUILT_IN:
            return cast(Adapter, importlib.import_module(f"{__name__}.{_BUILT_IN[package]}").adapt(xp))
    return Adapter("generic")


__all__ = ["Adapter", "Compiler", "CudaStreams", "Representation", "choose_adapter"]
