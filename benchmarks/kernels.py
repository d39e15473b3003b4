"""Counts the kernels that CuPy would compile for a run, on the stand-in, and estimates their time.

Other options go to the suite. It exits 1 if a run would compile for twelve minutes.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

from .publish import VERSION
from .runs import STAND_IN, Measured, run_suite

MODULES = ["cupy", "array_api_compat.cupy"]
ONE_GPU = STAND_IN | {"STAND_IN_DEVICES": "1"}
# NVRTC 12.9 takes 0.15 s for a real kernel and 0.3 to 0.6 s for a complex one. This is a slow mix of them.
SECONDS_EACH = 35 * 60 / 8000
MOST_MINUTES = 12


def count(module: str, *options: str) -> tuple[Measured, set[str]]:
    with tempfile.NamedTemporaryFile() as log:
        run = run_suite(module, VERSION, "-n0", *options, **ONE_GPU, STAND_IN_KERNELS=log.name)
        return run, set(Path(log.name).read_text().splitlines())


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--module", choices=MODULES, help="only this one")
    parser.add_argument("--operations", type=int, default=0, help="list this many of the costliest")
    options, passed = parser.parse_known_args(arguments)
    longest = 0.0
    for module in [options.module] if options.module else MODULES:
        run, kernels = count(module, *passed)
        minutes, complex_ones = len(kernels) * SECONDS_EACH / 60, sum("complex" in each for each in kernels)
        print(f"{module} on the stand-in, {run.seconds:.0f} s: {run.last_line}")
        print(f"  {len(kernels):,} kernels, {complex_ones:,} of them complex: {minutes:.1f} minutes cold")
        for name, number in Counter(each.split()[0] for each in kernels).most_common(options.operations):
            print(f"  {name:<16} {number:>5}", flush=True)
        longest = max(longest, minutes)
    return int(longest >= MOST_MINUTES)


if __name__ == "__main__":
    raise SystemExit(main())
