"""The instruction set that a library computes with. Its vector code differs in more than last digits."""

import os

import numpy as np

from ..errors import plain
from .adapters import Adapter

# These make a library, or the BLAS under it, pass over instructions that the processor has.
_VARIABLES = {
    "cpu-settings": ("ATEN_CPU_CAPABILITY", "NPY_DISABLE_CPU_FEATURES", "NPY_ENABLE_CPU_FEATURES"),
    "blas-settings": ("MKL_ENABLE_INSTRUCTIONS", "ONEDNN_MAX_CPU_ISA", "OPENBLAS_CORETYPE"),
}


def processor_facts(adapter: Adapter) -> dict[str, str]:
    """For a report's environment. Unless the adapter knows better, the best that NumPy uses stands for it."""
    extensions = np.show_config(mode="dicts").get("SIMD Extensions", {})
    used = ["generic", *extensions.get("baseline", ()), *extensions.get("found", ())]
    facts = {"cpu": plain(adapter.cpu or used[-1])}
    for key, names in _VARIABLES.items():
        if settings := [f"{name}={os.environ[name]}" for name in names if os.environ.get(name)]:
            facts[key] = plain("; ".join(settings), 1000)
    return facts
