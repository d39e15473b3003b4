"""Counts the kernels that CuPy would compile for a run, on the stand-in, and estimates their time.

Other options go to the suite.
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from .runs import STAND_IN, run_suite

MODULES = ["cupy", "array_api_compat.cupy"]
ONE_GPU = STAND_IN | {"STAND_IN_DEVICES": "1"}
# Seconds that NVRTC 12.9 takes for a kernel: a real one, and a complex one at least, midway and at most.
REAL, COMPLEX = 0.15, (0.3, 0.45, 0.6)


def minutes(kernels: Collection[str]) -> list[float]:
    """For each price of a complex kernel, in one process with an empty cache."""
    count = sum("complex" in kernel for kernel in kernels)
    return [(REAL * (len(kernels) - count) + each * count) / 60 for each in COMPLEX]


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--module", choices=MODULES, help="only this one")
    parser.add_argument("--operations", type=int, default=0, help="list this many of the costliest")
    options, passed = parser.parse_known_args(arguments)
    for module in [options.module] if options.module else MODULES:
        with tempfile.NamedTemporaryFile() as log:
            run = run_suite(
                module, "--array-api-version=2025.12", "-n0", *passed, **ONE_GPU, STAND_IN_KERNELS=log.name
            )
            kernels = set(Path(log.name).read_text().splitlines())
        least, midway, most = minutes(kernels)
        print(f"{module} on the stand-in, {run.seconds:.0f} s: {run.last_line}")
        print(
            f"  {len(kernels):,} kernels, {sum('complex' in kernel for kernel in kernels):,} of them complex: "
            f"{midway:.1f} minutes cold ({least:.1f} to {most:.1f})"
        )
        for name, count in Counter(kernel.split()[0] for kernel in kernels).most_common(options.operations):
            print(f"  {name:<16} {count:>5}", flush=True)


if __name__ == "__main__":
    main()
