"""Times real NVRTC on the kernels that a run on CuPy asks for. Neither needs a GPU.

It needs nvidia-cuda-nvrtc-cu12 and nvidia-cuda-runtime-cu12. Other options go to the suite. It exits 1 if
NVRTC refuses a kernel that the mock CUDA took, or if four workers would compile for five minutes.
"""

import argparse
import json
import random
import tempfile
import time
from multiprocessing import Pool
from pathlib import Path
from typing import Any

from cuda import pathfinder
from cuda.bindings import nvrtc

from array_api_tests.mock_cuda.building import INCLUDE

from .publish import VERSION
from .runs import MOCK_CUDA, run_suite

MODULES = ["cupy", "array_api_compat.cupy"]
WORKERS, MOST_MINUTES = 4, 5
Kernel = dict[str, Any]  # as `kernel_log` writes it


def asked_for(module: str, *options: str) -> list[Kernel]:
    with tempfile.NamedTemporaryFile() as log:
        logged = f"exec('import benchmarks.kernel_log; import {module} as xp')"
        run = run_suite(logged, VERSION, MOCK_CUDA, "-n2", *options, KERNEL_LOG=log.name)
        print(f"{module}, {run.seconds:.0f} s: {run.last_line}", flush=True)
        return list(map(json.loads, sorted(set(Path(log.name).read_text().splitlines()))))


def seconds_for(kernel: Kernel) -> float | None:
    """Of CPU time. None if NVRTC refuses it."""
    headers = pathfinder.find_nvidia_header_directory("cudart")
    options = [each.replace(str(INCLUDE), headers).encode() for each in kernel["options"]]
    start = time.process_time()
    _, program = nvrtc.nvrtcCreateProgram(kernel["source"].encode(), b"", 0, [], [])
    for expression in kernel["expressions"]:
        nvrtc.nvrtcAddNameExpression(program, expression.encode())
    (status,) = nvrtc.nvrtcCompileProgram(program, len(options), options)
    nvrtc.nvrtcDestroyProgram(program)
    return None if status else time.process_time() - start


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--module", choices=MODULES, default=MODULES[0])
    parser.add_argument("--sample", type=int, help="time only this many of each kind, chosen at random")
    options, passed = parser.parse_known_args(arguments)
    try:
        pathfinder.load_nvidia_dynamic_lib("nvrtc")
    except pathfinder.DynamicLibNotFoundError:
        parser.error("NVRTC is not installed: pip install nvidia-cuda-nvrtc-cu12 nvidia-cuda-runtime-cu12")
    kernels, total, refused = asked_for(options.module, *passed), 0.0, 0
    for name, is_cub in (("CuPy's own", False), ("through CUB", True)):
        group = [kernel for kernel in kernels if kernel["is_cub"] == is_cub]
        sample = random.Random(0).sample(group, min(options.sample or len(group), len(group)))
        with Pool(2) as pool:
            times = [each for each in pool.map(seconds_for, sample, 5) if each is not None]
        mean = sum(times) / max(len(times), 1)
        total, refused = total + mean * len(group), refused + len(sample) - len(times)
        print(f"  {name}: {len(group):,} kernels, {mean:.3f} s each over {len(times):,}", flush=True)
    minutes = total / 60 / WORKERS
    print(f"  {total:.0f} s in all, or {minutes:.1f} minutes on {WORKERS} workers; NVRTC refused {refused}")
    return int(refused > 0 or minutes >= MOST_MINUTES)


if __name__ == "__main__":
    raise SystemExit(main())
