"""Makes reports/gpu/ on a machine with an NVIDIA GPU. It installs nothing and needs no network.

Each library is a step. A step whose complete report exists is not run again, so delete a report to renew it.
"""

import argparse
import os
from pathlib import Path

from array_api_tests.errors import UsageError
from array_api_tests.results.comparison import read_finished

from .publish import REPORTS, RUNS, run_for_report, write_reports

# The two CuPy steps share CuPy's cache of kernels, so the second is the faster.
STEPS = {
    "array_api_compat.cupy": [],
    "cupy": [],
    "array_api_compat.torch": ["--array-api-device=cuda:0"],
    "torch": ["--array-api-device=cuda:0"],
    "jax.numpy": [],
}
VARIABLES = {
    "JAX_ENABLE_X64": "1",
    "JAX_DEFAULT_MATMUL_PRECISION": "highest",  # or float32 products are made in TF32
    "XLA_PYTHON_CLIENT_PREALLOCATE": "false",  # or the first process takes most of the memory
    "CUPY_NVRTC_USE_PCH": "1",
    **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"),
}


def is_done(path: Path) -> bool:
    """A library that finds no GPU may fall back on the CPU, and that run does not count."""
    try:
        return "gpu" in read_finished(path).environment
    except UsageError:
        return False


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", nargs="*", help=f"by default all: {', '.join(STEPS)}")
    parser.add_argument("--runs", type=Path, default=RUNS / "gpu", help="the folder of the JSON reports")
    parser.add_argument("--output", type=Path, default=REPORTS / "gpu", help="written once all are there")
    parser.add_argument("--workers", type=int, default=min(15, max(1, (os.cpu_count() or 1) - 1)))
    options = parser.parse_args(arguments)
    if unknown := [step for step in options.steps if step not in STEPS]:
        parser.error(f"unknown step {unknown[0]!r}. Choose from: {', '.join(STEPS)}.")
    options.runs.mkdir(parents=True, exist_ok=True)
    saved = {step: options.runs.resolve() / f"{step}.json" for step in STEPS}
    for step in options.steps or STEPS:
        if not is_done(saved[step]):
            run_for_report(
                step, saved[step], *STEPS[step], "--dist=worksteal", workers=options.workers, **VARIABLES
            )
        if not is_done(saved[step]):
            raise SystemExit(f"{step} did not finish, or found no GPU: see {saved[step]}")
    if left := [step for step in STEPS if not is_done(saved[step])]:
        print(f"Still to run: {' '.join(left)}")
    else:
        write_reports(saved, options.output)


if __name__ == "__main__":
    main()
