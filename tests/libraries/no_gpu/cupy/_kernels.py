"""Counts what CuPy would compile: a kernel for each operation, dtypes, rank and contiguity.

Each new kernel is a line of the file that STAND_IN_KERNELS names. Like CuPy's cache, processes share it.
"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

# These allocate, or clear memory.
_NO_KERNEL = {"empty", "empty_like", "zeros", "zeros_like"}
# These write one value. They never read the array that they are like.
_FILLS = {"fill", "full", "full_like", "ones", "ones_like"}
compiled: set[str] = set()


def _describe(operand: Any) -> str:
    if not isinstance(operand, np.ndarray):
        return "scalar"
    return f"{operand.dtype}[{operand.ndim}{'' if operand.flags.c_contiguous else ', strided'}]"


def launch(operation: str, operands: Sequence[Any], results: Sequence[Any]) -> None:
    """`results` are the arrays that it wrote. A view or an empty array takes no kernel."""
    if operation in _NO_KERNEL or not any(result.size for result in results):
        return
    if operation in _FILLS:
        operation, operands = "fill", results
    described = list(map(_describe, operands))
    inputs = described if len(described) <= 3 else sorted(set(described))  # many arrays are taken in a loop
    kernel = f"{operation} {' '.join(inputs)} -> {' '.join(str(result.dtype) for result in results)}"
    if kernel not in compiled:
        compiled.add(kernel)
        if path := os.environ.get("STAND_IN_KERNELS"):
            with Path(path).open("a") as log:
                print(kernel, file=log)
