"""On the mock CUDA, importing this appends each source that CuPy compiles to the file KERNEL_LOG.

On a GPU, reductions compile kernels of CUB too. The mock cannot run those, so each reduction is first made
with CUB on and an empty kernel in its place. That counts too many: the wheel has some of them compiled.
"""

import json
import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import Any

import cupy
from cupy_backends.cuda.libs import nvrtc

from array_api_tests.mock_cuda.nvrtc import NvrtcProgram

REDUCTIONS = "all any argmax argmin count_nonzero max mean min prod std sum var".split()  # noqa: SIM905
_compile = nvrtc.compileProgram


def compile_and_log(program: NvrtcProgram, options: Sequence[str]) -> None:
    is_cub = "cub::" in program.source
    entry = {
        "source": program.source,
        "expressions": program.expressions,
        "options": options,
        "is_cub": is_cub,
    }
    if program.source:
        with Path(os.environ["KERNEL_LOG"]).open(
            "ab", buffering=0
        ) as log:  # one write, beside other workers'
            log.write(f"{json.dumps(entry)}\n".encode())
    if is_cub:
        program.source = re.findall(r"__global__ void \w+", program.source)[-1].join(['extern "C" ', "() {}"])
    _compile(program, options)


def first_through_cub(reduction: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(reduction)
    def reduce(*args: Any, **keywords: Any) -> Any:
        cupy._core.set_reduction_accelerators(["cub"])
        with suppress(Exception):
            reduction(*args, **keywords)
        cupy._core.set_reduction_accelerators([])
        return reduction(*args, **keywords)

    return reduce


nvrtc.compileProgram = compile_and_log
for name in REDUCTIONS:
    setattr(cupy, name, first_through_cub(getattr(cupy, name)))
